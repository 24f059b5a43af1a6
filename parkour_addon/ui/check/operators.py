"""Checks the level, clears the result, and adds goals."""

from typing import Any

from bpy.types import Context

from ...core.progress import Steps
from ...scene.check.goals import add_goal
from ...scene.data.access import current_scene
from ..common import props
from ..common.active import rig_of, select_only
from ..common.jobs import JobOperator
from ..common.operators import Command, SceneCommand, a_character, need
from ..common.panels import counted
from .result import CheckResult, keep, result_for, result_steps
from .settings import check_settings
from .summary import headline


class PARKOUR_OT_check_level(JobOperator):
    """Show what the character can reach from where it stands, and test goals and saved routes"""

    bl_label = "Check Level"
    activity = "Checking the level"
    cancelled = "The check was cancelled. The next one carries on where it stopped"
    needs = [*JobOperator.needs, a_character]

    def steps(self, context: Context) -> Steps[CheckResult]:
        return result_steps(rig_of(context))

    def finish(self, context: Context, result: CheckResult) -> None:
        report, settings = result.report, check_settings()
        settings.list_findings(result)
        settings.show = True
        keep(result)
        self.warn(report.notices)
        if not report.passed:
            self.report({"WARNING"}, f"The check failed. {report.findings[0]}")
        elif (summary := headline(report)).is_good:
            self.report(
                {"INFO"}, f"The check passed, with {counted(len(report.findings), 'finding')}"
            )
        else:
            self.report({"WARNING"}, f"Nothing fails the check, but it found {summary.text}")


class PARKOUR_OT_clear_check(Command):
    """Remove the check's overlay and its findings, and switch Live Check off"""

    bl_label = "Clear Check"
    needs = [need(lambda context: result_for(context.scene), "The level has not been checked")]

    def run(self, context: Context) -> None:
        check_settings().live = False
        keep(None)


class PARKOUR_OT_add_goal(SceneCommand):
    """Add a goal for Check Level at the 3D cursor"""

    bl_label = "Add Goal"

    forbidden: bool = props.switch(
        "Must Not Be Reachable",
        "The check fails if the character can get here",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        must = "must not" if properties.forbidden else "must"
        return f"Mark the 3D cursor's place as one that the character {must} be able to reach"

    def run(self, context: Context) -> None:
        select_only([add_goal(current_scene().cursor.location, self.forbidden)])
