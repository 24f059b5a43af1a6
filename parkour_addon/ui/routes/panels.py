"""The Routes panel of the sidebar."""

from typing import Any

from bpy.types import Context, UILayout

from ...scene.data.access import current_scene
from ...scene.data.caches import caches
from ...scene.data.route_properties import StoredRoute, scene_routes
from ...scene.routes.results import parsed
from ...scene.routes.saved import active_route, read_route
from ...scene.takes.route_strips import is_hidden
from ...scene.takes.store import character_takes
from ..common.jobs import draw_progress
from ..common.panels import (
    CharacterPanel,
    RowList,
    button,
    counted,
    label_split,
    labelled,
    paragraph,
    switched,
)
from .direction import shown_stop
from .watching import RouteWatch, is_out_of_date


def _status(stored: StoredRoute) -> tuple[str, str, Any]:
    """In brief, in full, and as an icon."""
    if problem := read_route(current_scene(), stored).problem:
        return "", problem, "ERROR"
    result, error = parsed(stored.result), caches.of(RouteWatch).errors.get(stored.uid)
    if error and (result is None or is_out_of_date(stored)):
        return "", error, "CANCEL"
    if result is None:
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
        row.operator("parkour.add_follower", text="", icon="COMMUNITY")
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
            result = None if is_out_of_date(stored) else parsed(stored.result)
            for notice in result.notices if result else ():
                paragraph(layout, notice, "ERROR")
            _draw_auto_update(layout.column(align=True), stored)
            _draw_markers(layout.column(align=True), stored)


def _draw_auto_update(column: UILayout, stored: StoredRoute) -> None:
    row = column.row(align=True)
    row.prop(stored, "auto_update", toggle=True)
    if not stored.auto_update:
        return
    row.prop(stored, "blend")
    watch = caches.of(RouteWatch)
    if stored.uid in watch.edited:
        paragraph(column, "You have edited its strip, so that is left as it is.", "LOCKED")
        column.operator("parkour.new_route_strip", icon="NLA")
    elif stored.character and is_hidden(stored.character, stored):
        paragraph(column, "A bake plays over its strip. Remove that to see the updates.", "ERROR")
    elif (error := watch.errors.get(stored.uid)) and not is_out_of_date(stored):
        paragraph(column, error, "CANCEL")


def _draw_markers(column: UILayout, stored: StoredRoute) -> None:
    labelled(column, "Runner", stored, "character")
    if stored.leader or not stored.goal:
        labelled(column, "Follow", stored, "leader")
    if stored.leader:
        row = label_split(column)
        row.label(text="Take")
        row.prop_search(stored, "leader_take", character_takes(stored.leader), "takes", text="")
        labelled(column, "Delay", stored, "delay")
        labelled(column, "Start", stored, "start")
        return
    switched(column, "Frame", stored, "use_start_frame", "start_frame")
    column.separator()
    labelled(column, "Start", stored, "start")
    shown, last = shown_stop(stored), len(stored.waypoints)
    for index, waypoint in enumerate(stored.waypoints):
        row = _stop_row(column, str(index + 1), index, shown)
        row.prop(waypoint, "marker", text="")
        if index:
            button(row, "change_waypoint", "", "TRIA_UP", index=index, earlier=True)
        button(row, "change_waypoint", "", "REMOVE", index=index, earlier=False)
    _stop_row(column, "Goal", last, shown).prop(stored, "goal", text="")
    column.separator()
    column.operator("parkour.add_waypoint", icon="ADD")


def _stop_row(column: UILayout, label: str, index: int, shown: int) -> UILayout:
    """Its label is a button, which shows its direction."""
    row = label_split(column)
    chosen: Any = row.operator("parkour.direct_waypoint", text=label, depress=index == shown)
    chosen.index = index
    return row.row(align=True)
