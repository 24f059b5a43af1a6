"""Long work that an operator does a slice at a time, with its progress shown and Esc to stop."""

import time
from typing import Any, ClassVar

import bpy
from bpy.app import handlers
from bpy.types import Context, Event, Operator, Timer, UILayout, Window

from ...core.errors import ParkourError
from ...core.progress import Steps
from ...scene.data.app_handlers import attach, detach
from ...scene.data.jobs import Job, running_jobs
from .access import redraw_viewports, window_manager
from .operators import Result
from .polls import allowed, mode_problem

_WORK_BETWEEN_DRAWS = 0.2  # seconds
NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF")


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
        deadline = time.perf_counter() + seconds
        with self.closed_on_error():
            try:
                self.progress = next(self._steps)
                while time.perf_counter() < deadline:
                    self.progress = next(self._steps)
            except StopIteration as end:
                self.is_done, self.result = True, end.value
                self.close()


class JobOperator(Operator):
    """Invoked, it works between redraws. Executed, it works to the end."""

    activity: ClassVar[str]  # for the status bar, such as "Checking the level"
    cancelled: ClassVar[str]  # the report after Esc
    modes: ClassVar[tuple[str, ...]] = ("OBJECT",)

    @classmethod
    def poll(cls, context: Context) -> bool:
        problem = running_jobs.refusal() or mode_problem(context, *cls.modes)
        return allowed(cls, problem or cls.problem(context))

    @classmethod
    def problem(cls, context: Context) -> str | None:
        return None

    def steps(self, context: Context) -> Steps[Any]:
        raise NotImplementedError

    def finish(self, context: Context, result: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> Result:
        return self._work(context, float("inf")) if self._start(context) else {"CANCELLED"}

    def invoke(self, context: Context, event: Event) -> Result:
        return self.start_modal(context)

    def start_modal(self, context: Context) -> Result:
        if not self._start(context):
            return {"CANCELLED"}
        timer = window_manager().event_timer_add(0.01, window=context.window)
        # With the job, since Blender does not cancel an operator whose add-on is disabled.
        self._job.way_out.callback(_hide_progress, context.window, timer)
        window_manager().progress_begin(0.0, 1.0)
        window_manager().modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        """Holds back all but navigation: the work reads a scene that must not change."""
        if event.type == "ESC" or not self._job.is_open:
            self.cancel(context)
            self.report({"INFO"}, self.cancelled)
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"} if event.type.startswith(NAVIGATION) else {"RUNNING_MODAL"}
        return self._work(context, _WORK_BETWEEN_DRAWS)

    def cancel(self, context: Context) -> None:
        if job := getattr(self, "_job", None):  # A file browser is cancelled before there is one.
            job.close()

    def _start(self, context: Context) -> bool:
        try:
            self._job = SlicedJob(self.steps(context), type(self).bl_idname)
        except ParkourError as error:
            self.report({"ERROR"}, str(error))
            return False
        return True

    def _work(self, context: Context, seconds: float) -> Result:
        try:
            self._job.work(seconds)
            if self._job.is_done:
                self.finish(context, self._job.result)
                redraw_viewports()
                return {"FINISHED"}
        except ParkourError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        _show_progress(context, self.activity, self._job.progress)
        return {"RUNNING_MODAL"}


def draw_progress(layout: UILayout, operator: str, verb: str) -> bool:
    """Draws a bar if that operator is at work, and says whether it is."""
    job = running_jobs.find(SlicedJob)
    if job is None or job.operator != operator:
        return False
    layout.progress(factor=job.progress, text=f"{verb}: {job.progress:.0%}")
    layout.label(text="Esc cancels")
    return True


def _show_progress(context: Context, activity: str, progress: float) -> None:
    window_manager().progress_update(progress)
    assert context.workspace and context.screen
    context.workspace.status_text_set(f"{activity}: {progress:.0%}   |   Esc: Cancel")
    for area in context.screen.areas:  # The sidebar only: the level may be slow to draw.
        for region in area.regions:
            if area.type == "VIEW_3D" and region.type == "UI":
                region.tag_redraw()


def _hide_progress(window: Window | None, timer: Timer) -> None:
    manager = window_manager()
    manager.event_timer_remove(timer)
    manager.progress_end()
    if window and window in manager.windows[:]:
        with bpy.context.temp_override(window=window):
            window.workspace.status_text_set(None)
    redraw_viewports()


def _end_jobs(*_: object) -> None:
    """These events replace the data that a job points to."""
    running_jobs.end_all()


def _keep_jobs_out_of_the_file(*_: object) -> None:
    running_jobs.before_saving()


# They stay on between jobs: a handler that removes itself makes Blender skip the next add-on's.
_HANDLERS = [
    (handlers.load_pre, _end_jobs),
    (handlers.undo_pre, _end_jobs),
    (handlers.redo_pre, _end_jobs),
    (handlers.save_pre, _keep_jobs_out_of_the_file),
]
# Quitting writes a recovery file without save_pre, and only the newest releases announce it.
if hasattr(handlers, "exit_pre"):
    _HANDLERS.append((handlers.exit_pre, _end_jobs))


def register() -> None:
    attach(_HANDLERS)


def unregister() -> None:
    detach(_HANDLERS)
