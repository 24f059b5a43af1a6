"""One replay in a viewport, from its first frame to the way out."""

import time
from contextlib import ExitStack
from typing import ClassVar

import bpy
from bpy.app import handlers
from bpy.types import Object, SpaceView3D, Window

from ...core.sim.frame import View
from ...scene.data.app_handlers import attach, detach
from ...scene.data.arguments import is_deleted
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


class Viewing:
    """Whatever a replay changes is undone by `close`, however it ends."""

    current: ClassVar["Viewing | None"] = None

    def __init__(
        self, rig: Object, take: Take, name: str, window: Window, space: SpaceView3D
    ) -> None:
        self.has_own_view = False  # the user has turned the view, which now only follows
        self._rig, self._name, self._scene = rig, name, window.scene
        self._head, self._shown_at = HiddenHead(rig), time.perf_counter()
        self._workspace = window.workspace
        self._last_seen: object = None
        with ExitStack() as way_out:
            self.replay = Replay(rig, take)
            way_out.callback(self.replay.close)
            body_scale = object_properties(rig).size / metres_per_unit(self._scene)
            self._viewport = BorrowedViewport(space, body_scale)
            way_out.callback(self._viewport.give_back)
            timer = window_manager().event_timer_add(take.step, window=window)
            way_out.callback(window_manager().event_timer_remove, timer)
            self._workspace.status_text_set(_HINTS)
            way_out.callback(self._clear_texts)
            self._way_out = way_out.pop_all()
        Viewing.current = self

    @property
    def is_open(self) -> bool:
        return Viewing.current is self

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

    def close(self) -> None:
        if self.is_open:
            Viewing.current = None
        self._way_out.close()

    def _clear_texts(self) -> None:
        if area := self._viewport.area():
            area.header_text_set(None)
        if not is_deleted(self._workspace):
            self._workspace.status_text_set(None)


def end_viewing(*_: object) -> None:
    if Viewing.current:
        Viewing.current.close()


# They stay on between replays: a handler that removes itself makes Blender skip the next one.
_HANDLERS = [
    (getattr(handlers, name), end_viewing)
    for name in ("load_pre", "save_pre", "undo_pre", "redo_pre", "exit_pre")
    if hasattr(handlers, name)
]


def register() -> None:
    attach(_HANDLERS)


def unregister() -> None:
    end_viewing()
    detach(_HANDLERS)
