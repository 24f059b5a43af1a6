"""Makes a route from clicks in the viewport. The scene is not touched until they are confirmed."""

from bpy.types import Context, Event, Object
from mathutils import Vector

from ...core.geometry import FAR
from ...scene.data.access import current_scene
from ...scene.data.jobs import Job
from ...scene.routes.finder import finder_for
from ...scene.routes.saved import add_route
from ..common.access import parkour_operators, redraw_viewports
from ..common.active import rig_of
from ..common.hooks import Hooks
from ..common.operators import NAVIGATION, ModalOperator, Result, in_viewport
from ..common.viewport import Ray, ray_at
from .operators import PARKOUR_OT_add_route, PARKOUR_OT_solve_route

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
            self._context, self._scale = finder.explorer.context, finder.metres_per_unit
            self.rig, self.start = rig, finder.rest.position.copy()
            self.stops: list[Vector] = []  # the waypoints, then the goal

    def pick(self, ray: Ray) -> Vector | None:
        """The ground that the ray meets, or a climb point near where it meets a wall."""
        context = self._context
        hit = context.world.ray(ray.origin * self._scale, ray.direction.normalized(), FAR)
        if hit is None:
            return None
        if hit.normal.z > 0.0 and context.capsule.can_stand_on(hit.normal):
            return hit.point / self._scale
        near = context.network.near(hit.point, _SNAP * context.settings.size)
        return context.network.points[near[0]].position / self._scale if near else None


class PARKOUR_OT_click_route(ModalOperator):
    """Click the places that the character should pass, and then its goal"""

    bl_label = "Click a Route"
    bl_options = {"UNDO"}
    needs = [*PARKOUR_OT_add_route.needs, in_viewport]

    def begin(self, context: Context, event: Event) -> None:
        self._draft = Draft(rig_of(context))
        self._draft.way_out.callback(redraw_viewports)
        Hooks(self._draft.way_out).prompt(context.window, _PROMPT, "CROSSHAIR")
        redraw_viewports()

    def modal(self, context: Context, event: Event) -> Result:
        draft, key = self._draft, event.type if event.value == "PRESS" else ""
        is_done = key in _CONFIRM
        if key == "ESC" or not draft.is_open or (is_done and not draft.stops):
            self.cancel(context)
            return {"CANCELLED"}
        if is_done:
            self.cancel(context)
            add_route(
                current_scene(), draft.stops[-1], draft.stops[:-1], draft.start, character=draft.rig
            )
            if PARKOUR_OT_solve_route.poll(context):
                parkour_operators.solve_route("INVOKE_DEFAULT", True)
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

    def _click(self, context: Context, event: Event) -> None:
        ray = ray_at(context.area, (event.mouse_x, event.mouse_y)) if context.area else None
        point = self._draft.pick(ray) if ray else None
        if point is None:
            self.report({"INFO"}, "Click on walkable ground, or on the wall at a climb point")
        elif event.ctrl:
            self._draft.start = point
        else:
            self._draft.stops.append(point)
