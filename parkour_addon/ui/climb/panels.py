"""The Climb Network panels of the sidebar."""

from itertools import islice
from typing import Any

from bpy.types import Context, UILayout

from ...core.features.network import Link, LinkKind
from ...core.features.rails import RailKind
from ...scene.data.access import current_view_layer
from ...scene.features.properties import climb_properties, is_editable
from ..common.access import parkour_operators
from ..common.jobs import draw_progress
from ..common.panels import RowList, SidebarPanel, button, counted, paragraph, sized_cell
from .add_operators import is_solid
from .edits import active_point, selected_points
from .link_operators import ARROWS
from .overlay import watched_survey
from .settings import ParkourClimbProblem, ui_settings
from .survey import Survey, survey_of
from .tool import TOOL, tool_is_active

RAIL_ICONS = {
    RailKind.LADDER: "ALIGN_JUSTIFY",
    RailKind.PIPE: "MESH_CYLINDER",
    RailKind.BAR: "REMOVE",
    RailKind.ZIP_LINE: "IPO_EASE_IN",
    RailKind.ROPE: "MOD_SCREW",
}


def _survey(context: Context) -> Survey:
    assert context.window is not None
    return watched_survey(context.window)


class PARKOUR_PT_climb(SidebarPanel):
    bl_label = "Climb Network"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, survey = self.layout, _survey(context)
        network = survey.network
        if survey.stale:
            _draw_stale(layout.box(), len(survey.stale))
        column = layout.column(align=True)
        column.scale_y = 1.25
        if not draw_progress(column, "parkour.generate_climb_points", "Generating"):
            button(column, "generate_climb_points", "Generate for Level", "SHADERFX", grouped=True)
            if any(map(is_solid, current_view_layer().objects.selected)):
                text, icon = "Generate for Selected", "RESTRICT_SELECT_OFF"
                button(column, "generate_climb_points", text, icon, scope="SELECTED", grouped=True)
        column = layout.column(align=True)
        tool: Any = column.operator(
            "wm.tool_set_by_id",
            text="Climb Tool",
            icon="IPO_LINEAR",
            depress=tool_is_active(context),
        )
        tool.name = TOOL
        if parkour_operators.add_climb_row.poll():
            button(column, "add_climb_row", "Row Along Edges", "EDGESEL")
        if parkour_operators.add_rail_from_selected.poll():
            button(column, "add_rail_from_selected", "Rail from Selected", "CURVE_PATH")
        if network.points:
            points, links = len(network.points), len(network.links)
            layout.label(text=f"{counted(points, 'point')}, {counted(links, 'link')}")
        if network.rails:
            layout.label(text=counted(len(network.rails), "rail"))


def _draw_stale(layout: UILayout, count: int) -> None:
    lost = "has lost its edge" if count == 1 else "have lost their edge"
    paragraph(layout, f"{counted(count, 'point')} {lost}", "ERROR")
    if not draw_progress(layout, "parkour.mend_climb_points", "Mending"):
        button(layout, "mend_climb_points", "Mend Points", "MODIFIER")


class ClimbSubPanel(SidebarPanel):
    bl_parent_id = "PARKOUR_PT_climb"
    bl_order = 1


class PARKOUR_UL_climb_problems(RowList):
    def draw_row(self, layout: UILayout, owner: Any, item: ParkourClimbProblem, index: int) -> None:
        row = layout.row(align=True)
        row.label(text=f"{item.title} · {item.point_name}")
        if item.fix_label:
            button(row, "climb_fix", "", "MODIFIER", emboss=False, index=index)


# It is above the active point, whose height changes with each click.
class PARKOUR_PT_climb_problems(ClimbSubPanel):
    bl_label = "Problems"

    @classmethod
    def poll(cls, context: Context) -> bool:
        survey = survey_of(context.scene, context.view_layer)
        return bool(survey.network.points or survey.network.rails or survey.rails.unusable)

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, ui_settings()
        survey = survey_of(context.scene, context.view_layer)
        layout.operator("parkour.climb_check", text="Check Network", icon="VIEWZOOM")
        if survey.changes_at_check is None:
            return
        count = len(settings.problems)
        if survey.changes_at_check != survey.changes:
            layout.label(text="Edited since the check", icon="TIME")
        else:
            text = counted(count, "problem") if count else "No problems"
            layout.label(text=text, icon="ERROR" if count else "CHECKMARK")
        if not count:
            return
        lists = ("PARKOUR_UL_climb_problems", "", settings, "problems", settings, "problem_index")
        layout.template_list(*lists, rows=min(max(count, 2), 5))
        if problem := settings.active_problem():
            paragraph(layout, problem.name)
            if problem.fix_label:
                button(
                    layout, "climb_fix", problem.fix_label, "MODIFIER", index=settings.problem_index
                )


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
        row = layout.row()
        row.enabled = is_editable(point)
        row.prop(climb_properties(point), "needs_edge")
        index = survey.index_of(point.name)
        if index is None:
            paragraph(layout, "Not in use while its wall is hidden", "INFO")
            return
        if note := survey.focus.note:
            paragraph(layout, note.text, note.icon)
        leaving = survey.network.leaving(index)
        arriving = [e for e in survey.network.links if e.target == index and not e.two_way]
        if not (leaving or arriving):
            paragraph(layout, "No links. Drag from it with the Climb tool", "INFO")
        for link in sorted(leaving, key=lambda each: (-each.direction[1], each.direction[0])):
            _draw_neighbour(layout, survey, link, link.target)
        if arriving:
            layout.label(text="Arriving From")
        for link in arriving:
            _draw_neighbour(layout, survey, link, link.source)
        if survey.network.points[index].id not in survey.stale:
            for fault in sorted(set(survey.faults.values()) - {note and note.text}):
                paragraph(layout, fault, "UNLINKED")


def _draw_neighbour(layout: UILayout, survey: Survey, link: Link, other: int) -> None:
    name, instancer = survey.owner(other)
    row = layout.row(align=True)
    row.alert = other in survey.faults
    if instancer:  # A link across a seam is worked out, not stored.
        row.label(text=f"{ARROWS[link.direction]}  {link.kind.name.title()} to {instancer}")
        return
    cell = sized_cell(row, 1.9)
    menu: Any = cell.operator_menu_enum(
        "parkour.climb_set_direction", "direction", text=ARROWS[link.direction]
    )
    menu.neighbour = name
    button(row, "climb_select", _short(name), point=name)
    other_kind = "JUMP" if link.kind is LinkKind.MOVE else "MOVE"
    kind = link.kind.name.title()
    button(sized_cell(row, 2.0), "climb_set_kind", kind, kind=other_kind, neighbour=name)
    way = "ARROW_LEFTRIGHT" if link.two_way else "FORWARD" if other == link.target else "BACK"
    button(row, "climb_set_two_way", "", way, two_way=not link.two_way, neighbour=name)
    button(row, "climb_unlink", "", "X", neighbour=name)


def _short(name: str) -> str:
    """A narrow button cuts off the end of a name, which is what tells a wall's points apart."""
    return name.replace(" Point.", " ")


class PARKOUR_PT_climb_selection(ClimbSubPanel):
    bl_label = "Selected Points"

    @classmethod
    def poll(cls, context: Context) -> bool:
        """A single point is edited in Active Point."""
        return len(list(islice(selected_points(), 2))) == 2

    def draw(self, context: Context) -> None:
        layout = self.layout
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        button(grid, "climb_link", "Link")
        button(grid, "climb_chain", "Chain")
        button(grid, "climb_auto_link", "Auto-Link")
        button(grid, "climb_unlink", "Unlink")
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        button(grid, "climb_set_kind", "Move", kind="MOVE")
        button(grid, "climb_set_kind", "Jump", kind="JUMP")
        button(grid, "climb_set_two_way", "Two-Way", two_way=True)
        button(grid, "climb_set_two_way", "One-Way", two_way=False)
        menu = grid.row(align=True)
        menu.enabled = parkour_operators.climb_set_direction.poll()
        menu.operator_menu_enum("parkour.climb_set_direction", "direction", text="Direction")
        button(grid, "climb_reverse", "Reverse")
        button(grid, "climb_set_mount", "Mount", mount=True)
        button(grid, "climb_set_mount", "No Mount", mount=False)


class PARKOUR_PT_climb_overlay(ClimbSubPanel):
    bl_label = "Overlay"
    bl_order = 2
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header(self, context: Context) -> None:
        self.layout.prop(ui_settings(), "show_network", text="")

    def draw(self, context: Context) -> None:
        column, settings = self.layout.column(), ui_settings()
        for name in ("show_jumps", "show_hidden", "show_ghost"):
            column.prop(settings, name)
        space: Any = context.space_data
        column.prop(space.overlay, "show_relationship_lines", text="Lines to Parents")


def draw_add_menu_entries(menu: Any, context: Context) -> None:
    menu.layout.separator()
    button(menu.layout, "add_climb_point", "Climb Point", "SPHERE")
    button(menu.layout, "add_climb_row", "Climb Points Along Curve", "CURVE_DATA")
    menu.layout.separator()
    for kind, icon in RAIL_ICONS.items():
        button(menu.layout, "add_rail", kind.label.title(), icon, kind=kind.name)
    button(menu.layout, "add_rail_from_selected", "Rail from Selected", "RESTRICT_SELECT_OFF")


def draw_edge_menu_entry(menu: Any, context: Context) -> None:
    menu.layout.separator()
    button(menu.layout, "add_climb_row", "Climb Points Along Edges")
    button(menu.layout, "add_rail_from_selected", "Rail Along Edges")
