"""What the tab's panels share."""

from typing import Any

from bpy.types import Context, Panel, UILayout, UIList

from ...scene.data.fields import draw_field
from ...scene.rig.characters import find_character
from .access import drawn_region
from .canvas import Canvas

# Interface units that a paragraph's lines cannot use.
_MARGINS = 52  # of the tabs, the panel and a box
_ICON_WIDTH = 20


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Parkour"
    layout: UILayout


class CharacterPanel(SidebarPanel):
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return find_character(context) is not None


class RowList(UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Context,
        layout: UILayout,
        owner: Any,
        item: Any,
        _icon: int,
        _index_owner: Any,
        _index_name: str,
        index: int,
    ) -> None:
        self.draw_row(layout, owner, item, index)

    def draw_row(self, layout: UILayout, owner: Any, item: Any, index: int) -> None:
        raise NotImplementedError


def button(
    layout: UILayout, name: str, text: str, icon: Any = "NONE", emboss: bool = True, **values: Any
) -> None:
    """For `parkour.<name>`, with these values for its properties."""
    properties = layout.operator(f"parkour.{name}", text=text, icon=icon, emboss=emboss)
    for key, value in values.items():
        setattr(properties, key, value)


def paragraph(layout: UILayout, text: str, icon: Any = "NONE", width: float = 0.0) -> None:
    """Blender's labels do not wrap. `width` is the panel's, in pixels, if not its region's."""
    canvas = Canvas()
    room = (width or drawn_region().width) / canvas.scale - _MARGINS
    column = layout.column(align=True)
    column.scale_y = 0.8
    for row, line in enumerate(canvas.wrapped(text, room - _ICON_WIDTH * (icon != "NONE"))):
        column.label(text=line, icon=icon if row == 0 or icon == "NONE" else "BLANK1")


def label_split(layout: UILayout) -> UILayout:
    """Blender's own split gives the label 40%, which cuts off menus in a narrow sidebar."""
    return layout.split(factor=0.32, align=True)


def sized_cell(row: UILayout, units: float) -> UILayout:
    """A row stretches its cells in proportion. A split would put gaps between them."""
    cell = row.row(align=True)
    cell.ui_units_x = units
    return cell


def labelled_row(layout: UILayout, label: str) -> UILayout:
    row = label_split(layout)
    row.label(text=label)
    return row


def labelled(layout: UILayout, label: str, owner: Any, name: str) -> None:
    draw_field(labelled_row(layout, label), owner, name, text="")


def switched(layout: UILayout, label: str, owner: Any, switch: str, name: str) -> None:
    """Like `labelled`, for a value that counts only while its switch is on."""
    row = label_split(layout)
    row.prop(owner, switch, text=label)
    value = row.row(align=True)
    value.active = getattr(owner, switch)
    draw_field(value, owner, name, text="")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
