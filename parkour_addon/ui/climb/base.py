"""What the climbing operators share."""

from collections.abc import Iterator

from bpy.types import Context, Object, Operator

from ...core.errors import ParkourError
from ...scene.data.access import current_scene, current_view_layer
from ...scene.data.editable import edit_problem
from ...scene.data.jobs import running_jobs
from ...scene.features.editing import is_point
from ..common.access import redraw_viewports
from ..common.operators import Result
from ..common.polls import allowed, mode_problem
from .survey import survey_of


def selected_points() -> Iterator[Object]:
    return filter(is_point, current_view_layer().objects.selected)


def active_point() -> Object | None:
    active = current_view_layer().objects.active
    return active if active and is_point(active) and active.select_get() else None


class ClimbOperator(Operator):
    """One undo step, or none if `edit` raises a ParkourError or returns False."""

    bl_options = {"REGISTER", "UNDO"}
    modes: tuple[str, ...] = ("OBJECT",)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return allowed(cls, cls.edit_problem(context))

    @classmethod
    def edit_problem(cls, context: Context) -> str | None:
        return (
            running_jobs.refusal()
            or mode_problem(context, *cls.modes)
            or edit_problem(current_scene())
            or cls.problem(context)
        )

    @classmethod
    def problem(cls, context: Context) -> str | None:
        return None

    def execute(self, context: Context) -> Result:
        try:
            changed = self.edit(context)
        except ParkourError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if not changed:
            return {"CANCELLED"}
        survey_of(context.scene, context.view_layer).forget_network()
        redraw_viewports()
        return {"FINISHED"}

    def edit(self, context: Context) -> bool:
        raise NotImplementedError
