"""Long work that an operator does a slice at a time, with its progress shown and Esc to stop."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import bpy
from bpy.types import Context, Event, UILayout

from ...core.progress import Steps
from ...scene.data.jobs import Job, running_jobs
from .access import hide_prompt, redraw_viewports, show_prompt, window_manager
from .hooks import Hooks
from .operators import NAVIGATION, ModalOperator, Result, no_job, object_or_pose_mode

_WORK_BETWEEN_DRAWS = 0.2  # seconds
_TIMER_INTERVAL = 0.01  # seconds: the work goes on as soon as Blender has drawn


def lasting(seconds: float) -> Iterator[None]:
    """To loop over for that long, and at least once."""
    deadline = time.perf_counter() + seconds
    yield
    while time.perf_counter() < deadline:
        yield


class SlicedJob(Job):
    """It needs no window, so tests drive it."""

    refusal = "Parkour is at work. Wait, or press Esc to stop it"

    def __init__(self, steps: Steps[Any], operator: str = "") -> None:
        self._steps, self.operator = steps, operator
        self.progress = 0.0
        self.is_done = False
        self.result: Any = None
        with self.starting() as way_out:
            way_out.callback(steps.close)

    def work(self, seconds: float) -> None:
        """Takes at least one step. The job closes when it ends or fails."""
        with self.closed_on_error():
            try:
                for _ in lasting(seconds):
                    self.progress = next(self._steps)
            except StopIteration as end:
                self.is_done, self.result = True, end.value
                self.close()


class JobOperator(ModalOperator):
    """Invoked, it works between redraws. Executed, it works to the end."""

    activity: ClassVar[str]  # for the status bar, such as "Checking the level"
    cancelled: ClassVar[str]  # the report after Esc
    needs = [no_job, object_or_pose_mode]

    def steps(self, context: Context) -> Steps[Any]:
        raise NotImplementedError

    def finish(self, context: Context, result: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> Result:
        return self.attempt(self._work_to_the_end, context)

    def begin(self, context: Context, event: Event) -> None:
        self._job = job = SlicedJob(self.steps(context), type(self).bl_idname)
        # They end with the job, since Blender does not cancel an operator whose add-on is disabled.
        job.way_out.callback(redraw_viewports)
        job.way_out.callback(hide_prompt, context.window)
        self._show_on_pointer = job.way_out.enter_context(pointer_progress())
        Hooks(job.way_out).timer_events(context.window, _TIMER_INTERVAL)

    def modal(self, context: Context, event: Event) -> Result:
        """Holds back all but navigation: the work reads a scene that must not change."""
        if event.type == "ESC" or not self._job.is_open:
            self.cancel(context)
            self.report({"INFO"}, self.cancelled)
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"} if event.type.startswith(NAVIGATION) else {"RUNNING_MODAL"}
        return self.attempt(self._work, context, _WORK_BETWEEN_DRAWS)

    def cancel(self, context: Context) -> None:
        if job := getattr(self, "_job", None):  # A file browser is cancelled before there is one.
            job.close()

    def _work_to_the_end(self, context: Context) -> Result:
        self._job = SlicedJob(self.steps(context))
        return self._work(context, math.inf)

    def _work(self, context: Context, seconds: float) -> Result:
        job = self._job
        job.work(seconds)
        if job.is_done:
            self.finish(context, job.result)
            redraw_viewports()
            return {"FINISHED"}
        self._show_on_pointer(job.progress)
        show_prompt(context.window, f"{self.activity}: {job.progress:.0%}   |   Esc: Cancel")
        redraw_viewports(only="UI")
        return {"RUNNING_MODAL"}


@contextmanager
def pointer_progress() -> Iterator[Callable[[float], None]]:
    """Gives a function that shows progress, from 0 to 1, on the mouse pointer."""
    manager, shown = window_manager(), 0

    def show(progress: float) -> None:
        nonlocal shown
        if (percent := int(100 * progress)) != shown:  # The pointer shows whole percents.
            manager.progress_update(shown := percent)

    manager.progress_begin(0, 100)
    try:
        yield show
    finally:
        manager.progress_end()


def progress_bar(layout: UILayout, verb: str, progress: float) -> None:
    layout.progress(factor=progress, text=f"{verb}: {progress:.0%}")


def draw_progress(layout: UILayout, operator: str, verb: str) -> bool:
    """Draws a bar if that operator is at work, and says whether it is."""
    job = running_jobs.find(SlicedJob)
    if job is None or job.operator != operator:
        return False
    progress_bar(layout, verb, job.progress)
    layout.label(text="Esc cancels")
    return True


def _end_jobs(*_: object) -> None:
    """These events replace the data that a job points to."""
    running_jobs.end_all()


def _keep_jobs_out_of_the_file(*_: object) -> None:
    running_jobs.before_saving()


def register(hooks: Hooks) -> None:
    hooks.handler(_end_jobs, "undo_pre", "redo_pre")
    hooks.handler(_keep_jobs_out_of_the_file, "save_pre")
    # Quitting writes a recovery file without save_pre, and only the newest releases announce it.
    if hasattr(bpy.app.handlers, "exit_pre"):
        hooks.handler(_end_jobs, "exit_pre")
