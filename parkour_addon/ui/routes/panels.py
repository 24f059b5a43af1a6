"""The Routes panel of the sidebar."""

from typing import Any

from bpy.types import Context, UILayout

from ...scene.data.access import current_scene
from ...scene.data.route_properties import StoredRoute, scene_routes
from ...scene.routes.saved import active_route, parsed, read_route
from ..common.jobs import draw_progress
from ..common.panels import CharacterPanel, RowList, button, counted, labelled, paragraph
from .watching import is_out_of_date


def _status(stored: StoredRoute) -> tuple[str, str, Any]:
    """In brief, in full, and as an icon."""
    if problem := read_route(current_scene(), stored).problem:
        return "", problem, "ERROR"
    if (result := parsed(stored.result)) is None:
        return "", "Not solved yet", "RADIOBUT_OFF"
    if is_out_of_date(stored):
        return "", "Out of date. Solve it again", "TIME"
    if result.problem:
        return "", f"No route. {result.problem}", "CANCEL"
    seconds = f"{result.seconds:.1f} s"
    return seconds, f"{seconds}, {counted(len(result.moves), 'move')}", "CHECKMARK"


class PARKOUR_UL_routes(RowList):
    def draw_row(self, layout: UILayout, owner: Any, item: StoredRoute, index: int) -> None:
        brief, _, icon = _status(item)
        layout.prop(item, "name", text="", emboss=False, icon=icon)
        row = layout.row()
        row.alignment = "RIGHT"
        row.label(text=brief)


class PARKOUR_PT_routes(CharacterPanel):
    bl_label = "Routes"

    def draw(self, context: Context) -> None:
        layout, routes = self.layout, scene_routes(current_scene())
        if draw_progress(layout, "parkour.solve_route", "Searching"):
            return
        row = layout.row(align=True)
        row.scale_y = 1.25
        row.operator("parkour.click_route", icon="RESTRICT_SELECT_OFF")
        row.operator("parkour.add_route", text="", icon="CURSOR")
        if not routes.routes:
            return
        layout.template_list(
            "PARKOUR_UL_routes", "", routes, "routes", routes, "active_index", rows=2
        )
        row = layout.row(align=True)
        row.operator("parkour.solve_route", text="Solve")
        if len(routes.routes) > 1:
            button(row, "solve_route", "All", every=True)
        row.prop(routes, "show", text="", icon="HIDE_OFF" if routes.show else "HIDE_ON")
        row.operator("parkour.remove_route", text="", icon="TRASH")
        if stored := active_route(current_scene()):
            paragraph(layout, *_status(stored)[1:])
            _draw_markers(layout.column(align=True), stored)


def _draw_markers(column: UILayout, stored: StoredRoute) -> None:
    labelled(column, "Runner", stored, "character")
    row = column.split(factor=0.32, align=True)
    row.prop(stored, "use_start_frame", text="Frame")
    frame = row.row(align=True)
    frame.active = stored.use_start_frame
    frame.prop(stored, "start_frame", text="")
    column.separator()
    labelled(column, "Start", stored, "start")
    for index, waypoint in enumerate(stored.waypoints):
        row = column.row(align=True)
        row.prop(waypoint, "marker", text="")
        if index:
            button(row, "change_waypoint", "", "TRIA_UP", index=index, earlier=True)
        button(row, "change_waypoint", "", "REMOVE", index=index, earlier=False)
    labelled(column, "Goal", stored, "goal")
    column.separator()
    column.operator("parkour.add_waypoint", icon="ADD")
