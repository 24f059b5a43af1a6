"""What the tab's panels share."""

from typing import Any

from bpy.types import Context, Panel, UILayout

from ...scene.data.metric_fields import draw_field
from ...scene.rig.characters import find_character
from .canvas import Canvas


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Parkour"
    layout: UILayout


class CharacterPanel(SidebarPanel):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return find_character(context) is not None


def labelled(layout: UILayout, label: str, owner: Any, name: str) -> None:
    """Blender's own split gives the label 40%, which cuts off menus in a narrow sidebar."""
    row = layout.split(factor=0.32, align=True)
    row.label(text=label)
    draw_field(row, owner, name, text="")


_MARGINS = 44  # of the tabs, the panel and a box


def draw_paragraph(layout: UILayout, context: Context, text: str, icon: Any = "NONE") -> None:
    canvas = Canvas()
    assert context.region is not None
    width = context.region.width / canvas.scale - _MARGINS - (0 if icon == "NONE" else 20)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for row, line in enumerate(canvas.wrapped(text, width)):
        column.label(text=line, icon=icon if row == 0 or icon == "NONE" else "BLANK1")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
