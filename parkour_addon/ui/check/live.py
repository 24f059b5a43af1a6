"""Live Check: checks again after each edit, a slice at a time, while the user goes on working.

The handlers only note that something changed. All the work is done by a timer.
"""

import time
from collections.abc import Callable

import bpy
from bpy.types import Depsgraph, Object, Scene

from ...core.errors import ParkourError
from ...core.progress import Steps, between, finished
from ...scene.data.access import current_scene, current_view_layer
from ...scene.data.caches import caches
from ...scene.rig.characters import find_character
from ..common.access import in_window_of, redraw_viewports
from ..common.hooks import Hooks, start_timer, stop_timer
from ..common.jobs import lasting
from ..common.watching import census_steps, holds_an_edit, unwatched, watch_edits
from .background import AT_ONCE, IDLE, REDRAW, SLICE, explained, pause_reason
from .result import CheckResult, LastCheck, keep, result_for, unwatched_result_steps


class LiveCheck:
    """It is a cache, so loading a file or disabling the add-on switches it off."""

    def __init__(self) -> None:
        self.is_on = False
        self.problem = ""  # why the last check failed; the next edit tries again
        self.pause = ""  # why it is waiting
        self.progress = 0.0
        self._on_result: Callable[[CheckResult], None] = lambda result: None
        self._steps: Steps[CheckResult] | None = None
        self._scene_id = 0
        self._is_edited = False  # the level has changed
        self._is_touched = False  # something has, which may be only the selection
        self._showing: object = None  # the scene, the view layer and the frame
        self._census: object = None
        self._redrawn_at = 0.0

    @property
    def is_working(self) -> bool:
        return self._steps is not None

    def start(self, on_result: Callable[[CheckResult], None]) -> None:
        self.is_on = self._is_edited = True
        self._on_result, self._scene_id = on_result, current_scene().session_uid
        start_timer(tick)

    def stop(self) -> None:
        """The result stays, and from now on goes out of date like any other."""
        stop_timer(tick)
        result, rig = result_for(bpy.context.scene), find_character(bpy.context)
        if self.is_on and result and not result.is_watched:
            if rig and not (result.is_out_of_date or pause_reason() or self._has_changed()):
                result.watch(rig)
            else:
                result.is_out_of_date = True
        self.drop()
        self.is_on, self.problem, self.pause = False, "", ""

    def notice(self, depsgraph: Depsgraph | None) -> None:
        self._is_touched = True
        self._is_edited = self._is_edited or holds_an_edit(depsgraph)

    def drop(self) -> None:
        """Gives up the check in hand. The next slice starts again, from the tiles that are done."""
        steps, self._steps = self._steps, None
        if steps is not None:
            self._is_edited = True
            steps.close()

    def work(self, seconds: float) -> None:
        """Takes at least one step, if there is any to take. It never raises."""
        before = self._status()
        try:
            self.pause = pause_reason()
            if self.pause:
                self.drop()  # The other job may use the same tiles, and may move the character.
            else:
                with in_window_of(lambda scene: scene.session_uid == self._scene_id):
                    self._work(seconds)
        except Exception as error:
            self._steps, self._is_edited, self.problem = None, False, explained(error)
        now = time.perf_counter()
        if self._status() != before:
            redraw_viewports()
        elif self.is_working and now - self._redrawn_at > REDRAW:
            self._redrawn_at = now
            redraw_viewports(only="UI")

    def _status(self) -> object:
        return self.is_working, self.problem, self.pause, caches.of(LastCheck).result

    def _work(self, seconds: float) -> None:
        if self._has_changed():
            self._restart(find_character(bpy.context))
        if self._steps is None:
            return
        try:
            with unwatched():
                for _ in lasting(seconds):
                    self.progress = next(self._steps)
        except StopIteration as end:
            self._steps, self.problem = None, ""
            self._on_result(end.value)
            keep(end.value)

    def _has_changed(self) -> bool:
        scene, view_layer = current_scene(), current_view_layer()
        view_layer.update()  # Timers run before Blender has reported the latest edit.
        showing = (scene.session_uid, view_layer.name, scene.frame_current)
        is_touched, self._is_touched = self._is_touched, False
        if self._is_edited or showing != self._showing:
            self._showing = showing
            return True
        if not is_touched:
            return False
        # A check in hand may hold an object that has gone, so any change at all restarts it.
        rig = find_character(bpy.context)
        return self.is_working or rig is None or finished(census_steps(rig)) != self._census

    def _restart(self, rig: Object | None) -> None:
        self.drop()
        self._is_edited, self.progress, self._census = False, 0.0, None
        if result := result_for(current_scene()):
            result.is_out_of_date = True
        if rig is None:
            # The panel goes with the character, so the overlay could not be switched off.
            keep(None)
            raise ParkourError("There is no character to check the level for. Add one.")
        self._steps = self._checking(rig)

    def _checking(self, rig: Object) -> Steps[CheckResult]:
        self._census = yield from between(0.0, 0.0, census_steps(rig))
        return (yield from unwatched_result_steps(rig))


def live_check() -> LiveCheck:
    return caches.of(LiveCheck)


def tick() -> float | None:
    if not (live := live_check()).is_on:
        return None
    live.work(SLICE)
    return AT_ONCE if live.is_working else IDLE


def _notice(_scene: Scene, depsgraph: Depsgraph | None) -> None:
    if (live := live_check()).is_on:
        live.notice(depsgraph)


def _let_go(*_: object) -> None:
    """An undo ends every reference to Blender's data, and a check in hand holds some."""
    live_check().drop()


def register(hooks: Hooks) -> None:
    watch_edits(hooks, _notice)
    hooks.handler(_let_go, "undo_pre", "redo_pre")
    hooks.undo.callback(_let_go)
    hooks.undo.callback(stop_timer, tick)
