"""`parkour.generate_climb_points`: works a slice at a time, so that Esc can stop it."""

import time
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, ClassVar

import bpy
from bpy.props import EnumProperty
from bpy.types import Context, Event, Object, Timer, Window

from ...core.climb.progress import Steps
from ...core.errors import ParkourError
from ...scene.access import current_view_layer
from ...scene.climb.generation import Summary, generation_steps
from ...scene.properties import is_character
from ..access import window_manager
from ..results import Result
from .base import ClimbOperator
from .framing import hide_lines_to_parents, redraw_viewports
from .survey import survey_of

_SCOPES = [
    ("LEVEL", "Whole Level", "Put climb points on every ledge in the level"),
    ("SELECTED", "Selected", "Put climb points on the ledges of the selected objects"),
]
_SOLID_TYPES = ("MESH", "CURVE", "SURFACE", "FONT", "META")
_WORK_BETWEEN_DRAWS = 0.2  # seconds
_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF")


def is_solid(obj: Object) -> bool:
    has_geometry = obj.type in _SOLID_TYPES or obj.instance_type == "COLLECTION"
    return has_geometry and not (obj.parent and is_character(obj.parent))


class Job:
    """One run of the generator. It needs no window, so tests drive it."""

    current: ClassVar["Job | None"] = None

    def __init__(self, steps: Steps[Summary]) -> None:
        self._steps = steps
        self.way_out = ExitStack()
        self.progress = 0.0
        self.summary: Summary | None = None
        Job.current = self

    def work(self, seconds: float) -> None:
        """Takes at least one step. The job closes when it ends or fails."""
        deadline = time.perf_counter() + seconds
        try:
            self.progress = next(self._steps)
            while time.perf_counter() < deadline:
                self.progress = next(self._steps)
        except StopIteration as end:
            self.summary = end.value
            self.close()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if Job.current is self:
            Job.current = None
        self._steps.close()
        self.way_out.close()


class PARKOUR_OT_generate_climb_points(ClimbOperator):
    """Find ledges, and put linked climb points on them. Running it again keeps your edits"""

    bl_idname = "parkour.generate_climb_points"
    bl_label = "Generate Climb Points"
    bl_options = {"UNDO"}

    if TYPE_CHECKING:
        scope: str
    else:
        scope: EnumProperty(
            name="Scope", description="Where to look", items=_SCOPES, options={"SKIP_SAVE"}
        )

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        what = next(text for name, _, text in _SCOPES if name == properties.scope)
        return f"{what}, and link them. Running it again keeps your edits"

    @classmethod
    def problem(cls, context: Context) -> str | None:
        if Job.current:
            return "Climb points are being generated. Press Esc to stop"
        if not any(map(is_solid, current_view_layer().objects)):
            return "The scene has nothing to climb. Add a mesh first"
        return None

    def edit(self, context: Context) -> bool:
        job = self._start()
        job.work(float("inf"))
        assert job.summary is not None
        self._report(job.summary)
        return True

    def invoke(self, context: Context, event: Event) -> Result:
        try:
            self._job = self._start()
        except ParkourError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        timer = window_manager().event_timer_add(0.01, window=context.window)
        # With the job, since Blender does not cancel an operator whose add-on is disabled.
        self._job.way_out.callback(_hide_progress, context.window, timer)
        window_manager().progress_begin(0.0, 1.0)
        window_manager().modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        """Holds back all but navigation: the generator reads a scene that must not change."""
        if event.type == "ESC" or Job.current is not self._job:
            self.cancel(context)
            self.report({"INFO"}, "Generation was cancelled, and nothing has changed")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"} if event.type.startswith(_NAVIGATION) else {"RUNNING_MODAL"}
        try:
            return self._work(context)
        except ParkourError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}

    def cancel(self, context: Context) -> None:
        self._job.close()

    def _start(self) -> Job:
        if self.scope == "LEVEL":
            return Job(generation_steps(None))
        selected = list(filter(is_solid, current_view_layer().objects.selected))
        if not selected:
            raise ParkourError("No mesh is selected. Select the walls, or use Whole Level")
        return Job(generation_steps(selected))

    def _report(self, summary: Summary) -> None:
        if summary.points:
            hide_lines_to_parents(bpy.context)
        self.report({"INFO" if summary.points else "WARNING"}, str(summary))
        for notice in summary.notices:
            self.report({"WARNING"}, notice)

    def _work(self, context: Context) -> Result:
        job = self._job
        job.work(_WORK_BETWEEN_DRAWS)
        if job.summary is not None:
            survey_of(context.scene, context.view_layer).forget_network()
            self._report(job.summary)
            return {"FINISHED"}
        window_manager().progress_update(job.progress)
        assert context.workspace and context.screen
        status = f"Generating climb points: {job.progress:.0%}   |   Esc: Cancel"
        context.workspace.status_text_set(status)
        for area in context.screen.areas:  # The sidebar only: the level may be slow to draw.
            for region in area.regions:
                if area.type == "VIEW_3D" and region.type == "UI":
                    region.tag_redraw()
        return {"RUNNING_MODAL"}


def _hide_progress(window: Window | None, timer: Timer) -> None:
    manager = window_manager()
    manager.event_timer_remove(timer)
    manager.progress_end()
    if window and window in manager.windows[:]:
        with bpy.context.temp_override(window=window):
            window.workspace.status_text_set(None)
    redraw_viewports()


def _stop(*_: object) -> None:
    if Job.current:
        Job.current.close()


_EVENTS = (bpy.app.handlers.load_pre, bpy.app.handlers.undo_pre, bpy.app.handlers.redo_pre)


def register() -> None:
    for event in _EVENTS:
        event.append(bpy.app.handlers.persistent(_stop))


def unregister() -> None:
    _stop()
    for event in _EVENTS:
        event.remove(_stop)


CLASSES = (PARKOUR_OT_generate_climb_points,)
