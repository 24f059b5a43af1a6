"""Replays the selected take in a viewport."""

import math
import time
from typing import Any

import bpy
from bpy.types import Context, Event, Object, SpaceView3D, Window

from ...core.errors import ParkourError
from ...core.sim.frame import View
from ...scene.data.access import current_scene, present
from ...scene.data.guards import is_deleted
from ...scene.data.units import frames_per_second
from ...scene.run.take import Take
from ...scene.takes.replay import Replay
from ...scene.takes.store import first_frame, read_take, start_frame_of
from ..common.access import parkour_operators
from ..common.active import rig_of
from ..common.hooks import Hooks
from ..common.operators import Command, ModalOperator, Result, call_operator, need
from ..common.viewport import find_viewport
from ..play.viewport import BorrowedViewport, paused_viewport
from .operators import A_READABLE_TAKE, take_of

_HINTS = (
    "Esc: Leave    Space: Pause    Left, Right: Step    Down, Up: Previous, Next Move    "
    "Middle Mouse: Look Around    C: Take's Camera    T: Take Over"
)
# Going to another window ends it too. So nothing is edited meanwhile, and no undo step holds the
# replay's pose.
_WAYS_OUT = ("ESC", "RET", "NUMPAD_ENTER", "RIGHTMOUSE", "WINDOW_DEACTIVATE")
_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "MOUSEROTATE", "NDOF_MOTION")
_STEPS = {"LEFT_ARROW": -1, "RIGHT_ARROW": 1}
_SKIPS = {"DOWN_ARROW": -1, "UP_ARROW": 1}

a_viewport_to_replay_in = need(
    lambda context: not bpy.app.background and find_viewport(context),
    "Open a 3D Viewport to replay in",
)


class Viewing(Replay):
    """A replay that is seen through a viewport, in real time."""

    def __init__(
        self,
        rig: Object,
        take: Take,
        name: str,
        window: Window,
        space: SpaceView3D,
        start_frame: int | None = None,
    ) -> None:
        super().__init__(rig, take, start_frame)
        self.has_own_view = False  # the user has turned the view, which now only follows
        self.is_taken_over = False  # it has closed, for Play to go on from here
        self._name, way_out = name, self.way_out
        self._shown_at = time.perf_counter()
        self._last_seen: object = None
        with self.closed_on_error():
            self._viewport = BorrowedViewport(space, rig)
            way_out.callback(self._viewport.give_back)
            hooks = Hooks(way_out)
            hooks.timer_events(window, take.step)
            hooks.prompt(window, _HINTS)
            way_out.callback(self._clear_header)

    def refresh(self) -> None:
        area = self._viewport.area()
        if area is None or is_deleted(self.rig) or bpy.context.scene != self.scene:
            self.close()
            return
        now = time.perf_counter()
        self.advance(now - self._shown_at)
        self._shown_at, seen = now, (self.time, self.is_paused, self.has_own_view)
        if seen == self._last_seen:
            return
        self._last_seen, frame = seen, self.show()
        view = frame.view
        if self.has_own_view:
            own = present(self._viewport.space.region_3d)
            view = View(view.focus, own.view_rotation, own.view_distance)
        self._viewport.show(view)
        place = f"{self.time:.2f} of {self.take.duration:.2f} s"
        parts = (self._name, place, "Paused" if self.is_paused else None, frame.action)
        area.header_text_set("    ".join(filter(None, parts)))

    def handle(self, event: Event) -> Result:
        """Gives what its modal operator should return."""
        if self.is_open:
            with self.closed_on_error():
                self._obey(event)
        is_shared = event.type.startswith(("TIMER", "WINDOW_DEACTIVATE", *_NAVIGATION))
        if not self.is_open:
            is_way_out = (event.type in _WAYS_OUT or self.is_taken_over) and not is_shared
            return {"CANCELLED"} if is_way_out else {"CANCELLED", "PASS_THROUGH"}
        return {"PASS_THROUGH"} if is_shared else {"RUNNING_MODAL"}

    def _obey(self, event: Event) -> None:
        if event.type.startswith("TIMER"):
            self.refresh()
        elif event.value == "RELEASE":
            return
        elif event.type in _WAYS_OUT:
            self.close()
        elif event.type.startswith(_NAVIGATION):
            self.has_own_view = True
        elif event.type in _STEPS:
            self.step(_STEPS[event.type])
        elif event.type in _SKIPS:
            self.skip(_SKIPS[event.type])
        elif event.type == "SPACE" and not event.is_repeat:
            self.is_paused = not self.is_paused
        elif event.type == "T":
            self.is_taken_over = True
            self.close()
        elif event.type == "C":
            self.has_own_view = False

    def _clear_header(self) -> None:
        if area := self._viewport.area():
            area.header_text_set(None)


def _take_over(seconds: float) -> None:
    call_operator("play", "INVOKE_DEFAULT", take_over_at=seconds)


class PARKOUR_OT_take_over(Command):
    """Play from where the selected take is on the current frame, and record the rest anew"""

    bl_label = "Take Over"
    bl_options: set[Any] = set()  # Play makes the undo step, when it keeps a take
    needs = [a_viewport_to_replay_in, *A_READABLE_TAKE]

    def run(self, context: Context) -> None:
        kept, scene = take_of(context), current_scene()
        first, rate = first_frame(kept), frames_per_second(scene)
        last = first + math.ceil(kept.duration * rate)
        if not first <= scene.frame_current <= last:
            raise ParkourError(
                f'"{kept.name}" runs from frame {first} to {last}. Go to one of those, or press T '
                "during its Replay."
            )
        _take_over((scene.frame_current - first) / rate)


class PARKOUR_OT_replay_take(ModalOperator):
    """Watch the selected take in the viewport. Nothing is keyed or changed"""

    bl_label = "Replay"
    bl_options = {"UNDO"}  # It always ends by cancelling, which leaves no step.
    needs = [a_viewport_to_replay_in, *A_READABLE_TAKE]

    def execute(self, context: Context) -> Result:
        parkour_operators.replay_take("INVOKE_DEFAULT")
        return {"CANCELLED"}

    def begin(self, context: Context, event: Event) -> None:
        kept, viewport = take_of(context), paused_viewport(context)
        self._viewing = Viewing(
            rig_of(context), read_take(kept), kept.name, *viewport, start_frame_of(kept)
        )

    def modal(self, context: Context, event: Event) -> Result:
        result = self._viewing.handle(event)
        if self._viewing.is_taken_over:
            self.attempt(_take_over, self._viewing.time)
        return result

    def cancel(self, context: Context) -> None:
        self._viewing.close()
