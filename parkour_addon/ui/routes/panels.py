"""The Routes panel of the sidebar."""

from typing import Any

from bpy.types import Context, UILayout, UIList

from ...scene.data.access import current_scene
from ...scene.routes.results import parsed
from ...scene.routes.saved import StoredRoute, active_route, read_route, scene_routes
from ..common.jobs import draw_progress
from ..common.panels import CharacterPanel, counted, draw_paragraph, labelled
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


class PARKOUR_UL_routes(UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Context,
        layout: UILayout,
        _routes: Any,
        stored: StoredRoute,
        _icon: int,
        _owner: Any,
        _index_name: str,
    ) -> None:
        brief, _, icon = _status(stored)
        layout.prop(stored, "name", text="", emboss=False, icon=icon)
        row = layout.row()
        row.alignment = "RIGHT"
        row.label(text=brief)


class PARKOUR_PT_routes(CharacterPanel):
    bl_label = "Routes"
    bl_options = {"DEFAULT_CLOSED"}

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
            button: Any = row.operator("parkour.solve_route", text="All")
            button.every = True
        row.prop(routes, "show", text="", icon="HIDE_OFF" if routes.show else "HIDE_ON")
        row.operator("parkour.remove_route", text="", icon="TRASH")
        if stored := active_route(current_scene()):
            draw_paragraph(layout, context, *_status(stored)[1:])
            _draw_markers(layout.column(align=True), stored)


def _draw_markers(column: UILayout, stored: StoredRoute) -> None:
    labelled(column, "Start", stored, "start")
    for index, waypoint in enumerate(stored.waypoints):
        row = column.row(align=True)
        row.prop(waypoint, "marker", text="")
        icons: list[Any] = ["TRIA_UP", "REMOVE"] if index else ["REMOVE"]
        for icon in icons:
            button: Any = row.operator("parkour.change_waypoint", text="", icon=icon)
            button.index, button.earlier = index, icon == "TRIA_UP"
    labelled(column, "Goal", stored, "goal")
    column.separator()
    column.operator("parkour.add_waypoint", icon="ADD")


CLASSES = (PARKOUR_UL_routes, PARKOUR_PT_routes)
