"""Auto Update: solves routes again once an edit is over, and refreshes their strips."""

import bpy
from bpy.types import Context, Event

from ...core.progress import Steps, without_long_pauses
from ...scene.data.access import current_scene
from ...scene.data.caches import caches
from ...scene.data.route_properties import scene_routes
from ...scene.rig.characters import find_character
from ...scene.takes.shots import Solved, solving_shot
from ..common.access import parkour_operators, window_manager
from ..common.hooks import start_timer
from ..common.jobs import JobOperator
from ..common.operators import Result
from .watching import RouteWatch, compare, note_outcomes

_RETRY_SECONDS = 0.1
_DRAGS = ("TRANSFORM_OT", "GIZMOGROUP_OT")
_HELD_IN_A_DRAG = ("LEFTMOUSE", "LEFT_SHIFT", "RIGHT_SHIFT", "LEFT_CTRL", "RIGHT_CTRL")


class PARKOUR_OT_update_routes(JobOperator):
    """Solve the routes with Auto Update that are out of date, and refresh their strips"""

    bl_label = "Update Routes"
    # Without UNDO: undoing such a step would leave a route out of date, and make the step again.
    bl_options = {"INTERNAL"}
    activity = "Updating the shot"
    cancelled = "The update was cancelled. The next edit starts it again"

    def invoke(self, context: Context, event: Event) -> Result:
        """From a timer, the event is the window's last press or release.

        A toggle or a field that is held would lose its release to the update, and stay held.
        """
        if event.value == "PRESS" and event.type in _HELD_IN_A_DRAG:
            return {"PASS_THROUGH"}
        return super().invoke(context, event)

    def steps(self, context: Context) -> Steps[Solved]:
        watch = caches.of(RouteWatch)
        if not watch.due:
            compare()
        listed = scene_routes(current_scene()).routes
        routes = [each for each in listed if each.auto_update and each.uid not in watch.edited]
        current, watch.due = {each.uid for each in routes} - watch.due, set()
        return without_long_pauses(solving_shot(routes, find_character(context), current))

    def finish(self, context: Context, result: Solved) -> None:
        note_outcomes(result)
        current_scene().update_tag()


def compare_and_update() -> bool:
    is_new = compare()
    if caches.of(RouteWatch).due:
        start_timer(start_when_idle)
    return is_new


def start_when_idle() -> float | None:
    """A drag that has only paused must not lose the mouse to the update."""
    due, windows = caches.of(RouteWatch).due, window_manager().windows
    shows = (w for w in windows if any(each.uid in due for each in scene_routes(w.scene).routes))
    if (window := next(shows, None)) is None:
        return None
    is_dragging = any(each.bl_idname.startswith(_DRAGS) for each in window.modal_operators)
    with bpy.context.temp_override(window=window):
        if is_dragging or not parkour_operators.update_routes.poll():
            return _RETRY_SECONDS
        is_held = "PASS_THROUGH" in parkour_operators.update_routes("INVOKE_DEFAULT")
    return _RETRY_SECONDS if is_held else None
