"""One replay in a viewport, from its first frame to the way out."""

import time

import bpy
from bpy.types import Object, SpaceView3D, Window

from ...core.sim.frame import View
from ...scene.data.arguments import is_deleted
from ...scene.data.jobs import Job
from ...scene.data.properties import object_properties
from ...scene.data.units import metres_per_unit
from ...scene.run.take import Take
from ...scene.takes.replay import Replay
from ..common.access import window_manager
from ..play.first_person import HiddenHead
from ..play.viewport import BorrowedViewport

_HINTS = (
    "Esc: Leave    Space: Pause    Left, Right: Step    Down, Up: Previous, Next Move    "
    "Middle Mouse: Look Around    C: Take's Camera"
)


class Viewing(Job):
    refusal = "Leave the replay first"

    def __init__(
        self, rig: Object, take: Take, name: str, window: Window, space: SpaceView3D
    ) -> None:
        self.has_own_view = False  # the user has turned the view, which now only follows
        self._rig, self._name, self._scene = rig, name, window.scene
        self._head, self._shown_at = HiddenHead(rig), time.perf_counter()
        self._workspace = window.workspace
        self._last_seen: object = None
        with self.starting() as way_out:
            self.replay = Replay(rig, take)
            way_out.callback(self.replay.close)
            body_scale = object_properties(rig).size / metres_per_unit(self._scene)
            self._viewport = BorrowedViewport(space, body_scale)
            way_out.callback(self._viewport.give_back)
            timer = window_manager().event_timer_add(take.step, window=window)
            way_out.callback(window_manager().event_timer_remove, timer)
            self._workspace.status_text_set(_HINTS)
            way_out.callback(self._clear_texts)

    def refresh(self) -> None:
        area, replay = self._viewport.area(), self.replay
        if area is None or is_deleted(self._rig) or bpy.context.scene != self._scene:
            self.close()
            return
        now = time.perf_counter()
        replay.advance(now - self._shown_at)
        self._shown_at, seen = now, (replay.time, replay.is_paused, self.has_own_view)
        if seen == self._last_seen:
            return
        self._last_seen, frame = seen, replay.show()
        view = frame.view
        if self.has_own_view:
            own = self._viewport.space.region_3d
            assert own is not None
            view = View(view.focus, own.view_rotation, own.view_distance)
        self._head.set_hidden(view.mode == "FIRST_PERSON")
        self._viewport.show(view)
        place = f"{replay.time:.2f} of {replay.take.duration:.2f} s"
        parts = (self._name, place, "Paused" if replay.is_paused else None, frame.action)
        area.header_text_set("    ".join(filter(None, parts)))

    def before_saving(self) -> None:
        self.close()

    def _clear_texts(self) -> None:
        if area := self._viewport.area():
            area.header_text_set(None)
        if not is_deleted(self._workspace):
            self._workspace.status_text_set(None)
