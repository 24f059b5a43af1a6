"""Makes a route from clicks in the viewport. The scene is not touched until they are confirmed."""

from typing import Any

import bpy
from bpy.types import Context, Event, Object, Operator
from mathutils import Vector

from ...core.errors import ParkourError
from ...scene.data.access import current_scene
from ...scene.data.jobs import Job
from ...scene.routes.finder import finder_for
from ...scene.routes.saved import add_route
from ..common.access import redraw_viewports, window_manager
from ..common.jobs import NAVIGATION
from ..common.operators import Result
from ..common.polls import allowed
from ..common.viewport import Ray, ray_at
from .operators import PARKOUR_OT_add_route, PARKOUR_OT_solve_route, character_of

_PROMPT = (
    "Click: Go Here Next  |  Ctrl+Click: Start Here  |  Backspace: Take Back  |  "
    "Enter or Right Click: Solve  |  Esc: Cancel"
)
_CONFIRM = ("RET", "NUMPAD_ENTER", "SPACE", "RIGHTMOUSE")
_SNAP = 0.4  # metres at size 1: from a click on a wall to a climb point


class Draft(Job):
    """In Blender units. It needs no window, so tests drive it."""

    refusal = "A route is being clicked already"

    def __init__(self, rig: Object) -> None:
        with self.starting():
            finder = finder_for(rig)
            self._body, self._scale = finder.explorer.body, finder.metres_per_unit
            self.start = finder.rest.position.copy()
            self.stops: list[Vector] = []  # the waypoints, then the goal

    def pick(self, ray: Ray) -> Vector | None:
        """The ground that the ray meets, or a climb point near where it meets a wall."""
        body = self._body
        hit = body.world.ray(ray.origin * self._scale, ray.direction.normalized(), 1e6)
        if hit is None:
            return None
        if hit.normal.z > 0.0 and body.capsule.can_stand_on(hit.normal):
            return hit.point / self._scale
        near = body.network.near(hit.point, _SNAP * body.settings.size)
        return body.network.points[near[0]].position / self._scale if near else None


class PARKOUR_OT_click_route(Operator):
    """Click the places that the character should pass, and then its goal"""

    bl_idname = "parkour.click_route"
    bl_label = "Click a Route"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        in_view = context.area is not None and context.area.type == "VIEW_3D"
        return allowed(
            cls,
            PARKOUR_OT_add_route.edit_problem(context)
            or (None if in_view else "Use this in a 3D Viewport"),
        )

    def invoke(self, context: Context, event: Event) -> Result:
        try:
            self._draft = Draft(character_of(context))
        except ParkourError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        assert context.window and context.workspace
        context.window.cursor_modal_set("CROSSHAIR")
        context.workspace.status_text_set(_PROMPT)
        window_manager().modal_handler_add(self)
        redraw_viewports()
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        draft, key = self._draft, event.type if event.value == "PRESS" else ""
        is_done = key in _CONFIRM
        if key == "ESC" or not draft.is_open or (is_done and not draft.stops):
            self.cancel(context)
            return {"CANCELLED"}
        if is_done:
            self.cancel(context)
            add_route(current_scene(), draft.stops[-1], draft.stops[:-1], draft.start)
            if PARKOUR_OT_solve_route.poll(context):
                solve: Any = bpy.ops.parkour.solve_route  # type: ignore[attr-defined]
                solve("INVOKE_DEFAULT", True)
            return {"FINISHED"}
        if event.type.startswith((*NAVIGATION, "NUMPAD")) or event.alt:
            return {"PASS_THROUGH"}
        if key == "BACK_SPACE":
            del draft.stops[-1:]
        elif key == "LEFTMOUSE":
            self._click(context, event)
        if key:
            redraw_viewports()
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        self._draft.close()
        if context.window and context.workspace:
            context.window.cursor_modal_restore()
            context.workspace.status_text_set(None)
        redraw_viewports()

    def _click(self, context: Context, event: Event) -> None:
        ray = ray_at(context.area, (event.mouse_x, event.mouse_y)) if context.area else None
        point = self._draft.pick(ray) if ray else None
        if point is None:
            self.report({"INFO"}, "Click on walkable ground, or on the wall at a climb point")
        elif event.ctrl:
            self._draft.start = point
        else:
            self._draft.stops.append(point)


CLASSES = (PARKOUR_OT_click_route,)
