"""Checks the level, clears the result, and adds goals."""

from typing import TYPE_CHECKING, Any

from bpy.props import BoolProperty
from bpy.types import Context, Operator

from ...core.progress import Steps
from ...scene.check.goals import add_goal
from ...scene.data.access import current_scene
from ...scene.rig.characters import find_character
from ..climb.base import ClimbOperator
from ..common.access import redraw_viewports
from ..common.jobs import JobOperator
from ..common.operators import Result
from ..common.panels import counted
from ..common.polls import allowed
from ..common.selection import select_only
from .result import CheckResult, result_for, result_steps
from .settings import check_settings


class PARKOUR_OT_check_level(JobOperator):
    """Show what the character can reach from where it stands, and test goals and saved routes"""

    bl_idname = "parkour.check_level"
    bl_label = "Check Level"
    activity = "Checking the level"
    cancelled = "The check was cancelled. The next one carries on where it stopped"
    modes = ("OBJECT", "POSE")

    @classmethod
    def problem(cls, context: Context) -> str | None:
        return None if find_character(context) else "Add a character first"

    def steps(self, context: Context) -> Steps[CheckResult]:
        rig = find_character(context)
        assert rig is not None
        return result_steps(rig)

    def finish(self, context: Context, result: CheckResult) -> None:
        CheckResult.latest, report = result, result.report
        check_settings().list_findings(result)
        for notice in report.notices:
            self.report({"WARNING"}, notice)
        if report.passed:
            self.report(
                {"INFO"}, f"The check passed, with {counted(len(report.findings), 'finding')}"
            )
        else:
            self.report({"WARNING"}, f"The check failed. {report.findings[0]}")


class PARKOUR_OT_clear_check(Operator):
    """Remove the check's overlay and its findings"""

    bl_idname = "parkour.clear_check"
    bl_label = "Clear Check"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return allowed(cls, None if result_for(context.scene) else "The level has not been checked")

    def execute(self, context: Context) -> Result:
        CheckResult.latest = None
        redraw_viewports()
        return {"FINISHED"}


class PARKOUR_OT_add_goal(ClimbOperator):
    """Add a goal for Check Level at the 3D cursor"""

    bl_idname = "parkour.add_goal"
    bl_label = "Add Goal"

    if TYPE_CHECKING:
        forbidden: bool
    else:
        forbidden: BoolProperty(
            name="Must Not Be Reachable",
            description="The check fails if the character can get here",
            options={"SKIP_SAVE"},
        )

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        must = "must not" if properties.forbidden else "must"
        return f"Mark the 3D cursor's place as one that the character {must} be able to reach"

    def edit(self, context: Context) -> bool:
        select_only([add_goal(current_scene().cursor.location, self.forbidden)])
        return True


CLASSES = (PARKOUR_OT_check_level, PARKOUR_OT_clear_check, PARKOUR_OT_add_goal)
