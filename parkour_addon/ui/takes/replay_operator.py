"""Replays the selected take in the viewport."""

import bpy
from bpy.types import Context, Event, Operator

from ...core.errors import ParkourError
from ...scene.takes.store import read_take
from ..common.access import parkour_operators, window_manager
from ..common.polls import allowed
from ..common.results import Result
from ..play.viewport import find_viewport
from .base import chosen_take, take_problem
from .viewing import Viewing

# Nothing can be edited meanwhile, here or in another window, so no undo step holds its pose.
_WAYS_OUT = ("ESC", "RET", "NUMPAD_ENTER", "RIGHTMOUSE", "WINDOW_DEACTIVATE")
_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "MOUSEROTATE", "NDOF_MOTION")
_STEPS = {"LEFT_ARROW": -1, "RIGHT_ARROW": 1}
_SKIPS = {"DOWN_ARROW": -1, "UP_ARROW": 1}


class PARKOUR_OT_replay_take(Operator):
    """Watch the selected take in the viewport. Nothing is keyed or changed"""

    bl_idname = "parkour.replay_take"
    bl_label = "Replay"
    bl_options = {"UNDO"}  # It always ends by cancelling, which leaves no step.

    @classmethod
    def poll(cls, context: Context) -> bool:
        if bpy.app.background or find_viewport(context) is None:
            return allowed(cls, "Open a 3D Viewport to replay in")
        return allowed(cls, take_problem(context))

    def execute(self, context: Context) -> Result:
        parkour_operators.replay_take("INVOKE_DEFAULT")
        return {"CANCELLED"}

    def invoke(self, context: Context, event: Event) -> Result:
        (rig, kept), window, space = chosen_take(context), context.window, find_viewport(context)
        assert window and space
        if window.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        try:
            self._viewing = Viewing(rig, read_take(kept), kept.name, window, space)
        except ParkourError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        window_manager().modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        if self._viewing.is_open:
            with self._viewing.closed_on_error():
                self._handle(event)
        is_shared = event.type.startswith(("TIMER", "WINDOW_DEACTIVATE", *_NAVIGATION))
        if not self._viewing.is_open:
            is_way_out = event.type in _WAYS_OUT and not is_shared
            return {"CANCELLED"} if is_way_out else {"CANCELLED", "PASS_THROUGH"}
        return {"PASS_THROUGH"} if is_shared else {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        self._viewing.close()

    def _handle(self, event: Event) -> None:
        viewing, replay = self._viewing, self._viewing.replay
        if event.type.startswith("TIMER"):
            viewing.refresh()
        elif event.value == "RELEASE":
            return
        elif event.type in _WAYS_OUT:
            viewing.close()
        elif event.type.startswith(_NAVIGATION):
            viewing.has_own_view = True
        elif event.type in _STEPS:
            replay.step(_STEPS[event.type])
        elif event.type in _SKIPS:
            replay.skip(_SKIPS[event.type])
        elif event.type == "SPACE" and not event.is_repeat:
            replay.is_paused = not replay.is_paused
        elif event.type == "C":
            viewing.has_own_view = False
