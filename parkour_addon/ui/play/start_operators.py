"""Play From Here and Resume: Play, from somewhere else than where the character stands."""

from bpy.types import Context, Event, Operator, SpaceView3D

from ...core.errors import ParkourError
from ...scene.rig.characters import find_character
from ..common.access import parkour_operators, window_manager
from ..common.operators import Result
from ..common.polls import allowed
from ..common.viewport import ray_at, view_at
from .operators import play_problem
from .starts import Start, last_stop, start_along

_NO_CHARACTER = "Add a character first"
_PROMPT = "Click: Play From This Ground  |  Esc: Cancel"
_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "MOUSEROTATE", "TIMER")


def _play(operator: Operator, start: Start) -> Result:
    try:
        parkour_operators.play("INVOKE_DEFAULT", location=start.position, facing=start.facing)
    except RuntimeError as error:  # This is how an operator's report reaches its caller.
        operator.report({"ERROR"}, str(error).removeprefix("Error: ").strip())
        return {"CANCELLED"}
    return {"FINISHED"}


class PARKOUR_OT_play_from_here(Operator):
    """Play from the ground under the mouse, or from the ground that you click next. \
The character keeps its place in the scene"""

    bl_idname = "parkour.play_from_here"
    bl_label = "Play From Here"

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not isinstance(context.space_data, SpaceView3D):
            return allowed(cls, "Use this in a 3D Viewport")
        return allowed(cls, play_problem(context) if find_character(context) else _NO_CHARACTER)

    def invoke(self, context: Context, event: Event) -> Result:
        assert context.area and context.window
        # From a button or a menu, the mouse is not yet pointing at anything.
        is_shortcut = event.value == "PRESS" and event.type not in ("LEFTMOUSE", "RET")
        if is_shortcut and view_at(context.area, (event.mouse_x, event.mouse_y)):
            start = self._pick(context, event)
            return _play(self, start) if start else {"CANCELLED"}
        context.window.cursor_modal_set("CROSSHAIR")
        context.window.workspace.status_text_set(_PROMPT)
        window_manager().modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        if event.type.startswith(_NAVIGATION):
            return {"PASS_THROUGH"}
        if event.value != "PRESS":
            return {"RUNNING_MODAL"}
        if event.type in ("ESC", "RIGHTMOUSE") or not self.poll(context):
            self.cancel(context)
            return {"CANCELLED"}
        if event.type == "LEFTMOUSE" and (start := self._pick(context, event)):
            self.cancel(context)
            return _play(self, start)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if context.window:
            context.window.cursor_modal_restore()
            context.window.workspace.status_text_set(None)

    def _pick(self, context: Context, event: Event) -> Start | None:
        rig, pixel = find_character(context), (event.mouse_x, event.mouse_y)
        assert rig and context.area
        region, ray = view_at(context.area, pixel), ray_at(context.area, pixel)
        if region is None or region.data is None or ray is None:
            return None
        try:
            return start_along(rig, ray, region.data)
        except ParkourError as error:
            self.report({"WARNING"}, str(error))
            return None


class PARKOUR_OT_resume(Operator):
    """Play from the ground where the last run stopped. \
The character keeps its place in the scene"""

    bl_idname = "parkour.resume"
    bl_label = "Resume"

    @classmethod
    def poll(cls, context: Context) -> bool:
        rig = find_character(context)
        if rig is None:
            return allowed(cls, _NO_CHARACTER)
        if last_stop(rig) is None:
            return allowed(cls, f"{rig.name} has no run to resume. Press Play first")
        return allowed(cls, play_problem(context))

    def execute(self, context: Context) -> Result:
        rig = find_character(context)
        start = last_stop(rig) if rig else None
        assert start is not None
        return _play(self, start)


CLASSES = (PARKOUR_OT_play_from_here, PARKOUR_OT_resume)
