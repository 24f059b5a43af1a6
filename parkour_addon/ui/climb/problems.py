"""Lists what is wrong with the network, and fixes it."""

from typing import Any

from bpy.types import Context

from ...core.errors import ParkourError
from ...scene.data.access import current_scene, current_view_layer
from ...scene.data.caches import caches
from ...scene.features.checking import apply_fix, find_problems
from ..common import props
from ..common.operators import Result, SceneCommand
from ..common.panels import counted
from .edits import ClimbOperator
from .settings import ui_settings
from .survey import Surveys, current_survey


def list_problems() -> int:
    """Fills the list, and says how long it is."""
    settings, survey = ui_settings(), current_survey()
    survey.problems = problems = find_problems(current_scene(), current_view_layer())
    settings.problems.clear()
    for problem in problems:
        row = settings.problems.add()
        row.name, row.title = problem.text, problem.kind.name.replace("_", " ").capitalize()
        row.point_name, row.position = problem.point_name, problem.position
        row.fix_label = problem.fix_label
    for each in caches.of(Surveys).values():  # There is one list, whatever the scene.
        each.changes_at_check = survey.changes if each is survey else None
    return len(problems)


class PARKOUR_OT_climb_check(SceneCommand):
    """List the links and rails that cannot be climbed, and the points that cannot be held"""

    bl_label = "Check Climb Network"
    bl_options = set()

    def run(self, context: Context) -> None:
        count = list_problems()
        self.report({"INFO"}, f"Found {counted(count, 'problem')}" if count else "No problems")


class PARKOUR_OT_climb_fix(ClimbOperator):
    """Apply the fix for a problem in the list"""

    bl_label = "Fix Climb Problem"
    bl_options = {"UNDO", "INTERNAL"}

    index: int = props.integer("Index", "The problem's row in the list", min=0)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        rows = ui_settings().problems[properties.index : properties.index + 1]
        return "".join(f"{row.name}\nFix: {row.fix_label}" for row in rows)

    def execute(self, context: Context) -> Result:
        result = super().execute(context)
        if "FINISHED" in result:
            list_problems()
        return result

    def run(self, context: Context) -> None:
        rows = ui_settings().problems
        if self.index >= len(rows):
            raise ParkourError(f"The list has no row {self.index}. Check the network first")
        listed, survey = (rows[self.index].name, rows[self.index].point_name), current_survey()
        if survey.changes_at_check != survey.changes:  # The problem may have gone since.
            list_problems()
        for problem in survey.problems:
            if (problem.text, problem.point_name) == listed:
                apply_fix(problem)
                return
        raise ParkourError("That problem has changed or gone, so the list was checked again")
