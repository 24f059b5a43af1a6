"""The Climb Network panels of the sidebar."""

from typing import Any

from bpy.types import Context, Menu, UILayout

from ...core.features.network import Link, LinkKind
from ...scene.features.properties import climb_properties, is_editable
from ..common.access import parkour_operators
from ..common.jobs import draw_progress
from ..common.panels import SidebarPanel, counted, draw_paragraph
from .base import active_point
from .link_operators import ARROWS
from .overlay import watched_survey
from .settings import ui_settings
from .survey import Survey, survey_of
from .tool import TOOL, tool_is_active


def _button(layout: UILayout, name: str, text: str, icon: Any = "NONE", **values: Any) -> None:
    button = layout.operator(f"parkour.{name}", text=text, icon=icon)
    for key, value in values.items():
        setattr(button, key, value)


def _survey(context: Context) -> Survey:
    assert context.window is not None
    return watched_survey(context.window)


class PARKOUR_PT_climb(SidebarPanel):
    bl_label = "Climb Network"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, network = self.layout, _survey(context).network
        column = layout.column(align=True)
        column.scale_y = 1.25
        if not draw_progress(column, "parkour.generate_climb_points", "Generating"):
            _button(column, "generate_climb_points", "Generate for Level", "SHADERFX")
            text = "Generate for Selected"
            _button(column, "generate_climb_points", text, "RESTRICT_SELECT_OFF", scope="SELECTED")
        column = layout.column(align=True)
        tool: Any = column.operator(
            "wm.tool_set_by_id",
            text="Climb Tool",
            icon="IPO_LINEAR",
            depress=tool_is_active(context),
        )
        tool.name = TOOL
        _button(column, "add_climb_row", "Row Along Edges", "EDGESEL")
        if network.points:
            points, links = len(network.points), len(network.links)
            layout.label(text=f"{counted(points, 'point')}, {counted(links, 'link')}")


class ClimbSubPanel(SidebarPanel):
    bl_parent_id = "PARKOUR_PT_climb"


class PARKOUR_PT_climb_point(ClimbSubPanel):
    bl_label = "Active Point"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_point() is not None

    def draw(self, context: Context) -> None:
        layout, survey, point = self.layout, _survey(context), active_point()
        assert point is not None
        row = layout.row()
        row.enabled = is_editable(point)
        row.prop(point, "name", text="")
        row = row.row()
        row.ui_units_x = 3.4
        row.prop(climb_properties(point), "mount")
        index = survey.index_of(point.name)
        if index is None:
            draw_paragraph(layout, context, "Not in use while its wall is hidden", "INFO")
            return
        if note := survey.focus.note:
            draw_paragraph(layout, context, note.text, "ERROR" if note.is_warning else "CHECKMARK")
        leaving, arriving = survey.network.leaving(index), survey.arriving(index)
        if not (leaving or arriving):
            draw_paragraph(layout, context, "No links. Drag from it with the Climb tool", "INFO")
        for link in sorted(leaving, key=lambda each: (-each.direction[1], each.direction[0])):
            _draw_neighbour(layout, survey, link, link.target)
        if arriving:
            layout.label(text="Arriving From")
        for link in arriving:
            _draw_neighbour(layout, survey, link, link.source)


def _draw_neighbour(layout: UILayout, survey: Survey, link: Link, other: int) -> None:
    name, instancer = survey.owner(other)
    row = layout.row(align=True)
    if instancer:  # A link across a seam is worked out, not stored.
        row.label(text=f"{ARROWS[link.direction]}  {link.kind.name.title()} to {instancer}")
        return
    cell = _cell(row, 1.9)
    menu: Any = cell.operator_menu_enum(
        "parkour.climb_set_direction", "direction", text=ARROWS[link.direction]
    )
    menu.neighbour = name
    _button(row, "climb_select", name, point=name)
    other_kind = "JUMP" if link.kind is LinkKind.MOVE else "MOVE"
    kind = link.kind.name.title()
    _button(_cell(row, 2.0), "climb_set_kind", kind, kind=other_kind, neighbour=name)
    way = "ARROW_LEFTRIGHT" if link.two_way else "FORWARD" if other == link.target else "BACK"
    _button(row, "climb_set_two_way", "", way, two_way=not link.two_way, neighbour=name)
    _button(row, "climb_unlink", "", "X", neighbour=name)


def _cell(row: UILayout, width: float) -> UILayout:
    cell = row.row(align=True)
    cell.ui_units_x = width
    return cell


class PARKOUR_PT_climb_selection(ClimbSubPanel):
    bl_label = "Selected Points"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(survey_of(context.scene, context.view_layer).network.points)

    def draw(self, context: Context) -> None:
        layout = self.layout
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        _button(grid, "climb_link", "Link")
        _button(grid, "climb_chain", "Chain")
        _button(grid, "climb_auto_link", "Auto-Link")
        _button(grid, "climb_unlink", "Unlink")
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        _button(grid, "climb_set_kind", "Move", kind="MOVE")
        _button(grid, "climb_set_kind", "Jump", kind="JUMP")
        _button(grid, "climb_set_two_way", "Two-Way", two_way=True)
        _button(grid, "climb_set_two_way", "One-Way", two_way=False)
        menu = grid.row(align=True)
        menu.enabled = parkour_operators.climb_set_direction.poll()
        menu.operator_menu_enum("parkour.climb_set_direction", "direction", text="Direction")
        _button(grid, "climb_reverse", "Reverse")
        _button(grid, "climb_set_mount", "Mount", mount=True)
        _button(grid, "climb_set_mount", "No Mount", mount=False)


class PARKOUR_PT_climb_overlay(ClimbSubPanel):
    bl_label = "Overlay"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header(self, context: Context) -> None:
        self.layout.prop(ui_settings(), "show_network", text="")

    def draw(self, context: Context) -> None:
        column, settings = self.layout.column(), ui_settings()
        for name in ("show_jumps", "show_hidden", "show_ghost"):
            column.prop(settings, name)
        space: Any = context.space_data
        column.prop(space.overlay, "show_relationship_lines", text="Lines to Parents")


def draw_add_menu_entries(menu: Menu, context: Context) -> None:
    assert menu.layout
    menu.layout.separator()
    _button(menu.layout, "add_climb_point", "Climb Point", "SPHERE")
    _button(menu.layout, "add_climb_row", "Climb Points Along Curve", "CURVE_DATA")


def draw_edge_menu_entry(menu: Menu, context: Context) -> None:
    assert menu.layout
    menu.layout.separator()
    _button(menu.layout, "add_climb_row", "Climb Points Along Edges")
