"""The list of what is wrong with the network, with the buttons that check and fix it."""

from typing import TYPE_CHECKING, Any

from bpy.props import IntProperty
from bpy.types import Context, UILayout, UIList

from ...core.errors import ParkourError
from ...scene.data.access import current_scene, current_view_layer
from ...scene.features.checking import Problem, apply_fix, find_problems
from ..common.operators import Result
from ..common.panels import SidebarPanel, counted, draw_paragraph
from .base import ClimbOperator
from .settings import ParkourClimbProblem, ui_settings
from .survey import current_survey, survey_of, surveys


def list_problems() -> int:
    """Fills the list, and says how long it is."""
    settings, survey = ui_settings(), current_survey()
    survey.problems = problems = find_problems(current_scene(), current_view_layer())
    settings.problems.clear()
    for problem in problems:
        row = settings.problems.add()
        row.name, row.title = problem.text, _title(problem)
        row.point_name, row.position = problem.point_name, problem.position
        row.fix_label = problem.fix_label
    for each in surveys.values():  # There is one list, whatever the scene.
        each.changes_at_check = survey.changes if each is survey else None
    return len(problems)


def fix_listed(row: ParkourClimbProblem) -> None:
    """Only if the problem is still there: the scene may have changed since it was listed."""
    listed, survey = (row.name, row.point_name), current_survey()
    if survey.changes_at_check != survey.changes:
        list_problems()
    for problem in survey.problems:
        if (problem.text, problem.point_name) == listed:
            apply_fix(problem)
            return
    raise ParkourError("That problem has changed or gone, so the list was checked again")


def _title(problem: Problem) -> str:
    return problem.kind.name.replace("_", " ").capitalize()


class PARKOUR_OT_climb_check(ClimbOperator):
    """List the links that cannot be climbed, and the points that cannot be held or reached"""

    bl_idname = "parkour.climb_check"
    bl_label = "Check Climb Network"
    bl_options = set()

    def execute(self, context: Context) -> Result:
        count = list_problems()
        self.report({"INFO"}, f"Found {counted(count, 'problem')}" if count else "No problems")
        return {"FINISHED"}


class PARKOUR_OT_climb_fix(ClimbOperator):
    """Apply the fix for a problem in the list"""

    bl_idname = "parkour.climb_fix"
    bl_label = "Fix Climb Problem"
    bl_options = {"UNDO", "INTERNAL"}

    if TYPE_CHECKING:
        index: int
    else:
        index: IntProperty(name="Index", description="The problem's row in the list", min=0)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        rows = ui_settings().problems[properties.index : properties.index + 1]
        return "".join(f"{row.name}\nFix: {row.fix_label}" for row in rows)

    def execute(self, context: Context) -> Result:
        result = super().execute(context)
        if "FINISHED" in result:
            list_problems()
        return result

    def edit(self, context: Context) -> bool:
        rows = ui_settings().problems
        if self.index >= len(rows):
            raise ParkourError(f"The list has no row {self.index}. Check the network first")
        fix_listed(rows[self.index])
        return True


class PARKOUR_UL_climb_problems(UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Context,
        layout: UILayout,
        data: Any,
        item: ParkourClimbProblem,
        icon: int,
        active_data: Any,
        active_property: str,
        index: int,
    ) -> None:
        row = layout.row(align=True)
        row.label(text=f"{item.title} · {item.point_name.removeprefix('ClimbPoint.')}")
        if item.fix_label:
            fix: Any = row.operator("parkour.climb_fix", text="", icon="MODIFIER", emboss=False)
            fix.index = index


class PARKOUR_PT_climb_problems(SidebarPanel):
    bl_parent_id = "PARKOUR_PT_climb"
    bl_label = "Problems"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, ui_settings()
        survey = survey_of(context.scene, context.view_layer)
        layout.operator("parkour.climb_check", text="Check Network", icon="VIEWZOOM")
        if survey.changes_at_check is None:
            return
        count = len(settings.problems)
        if survey.changes_at_check != survey.changes:
            layout.label(text="Edited since the check", icon="TIME")
        else:
            text = counted(count, "problem") if count else "No problems"
            layout.label(text=text, icon="ERROR" if count else "CHECKMARK")
        if not count:
            return
        lists = ("PARKOUR_UL_climb_problems", "", settings, "problems", settings, "problem_index")
        layout.template_list(*lists, rows=min(max(count, 2), 5))
        if problem := settings.active_problem():
            draw_paragraph(layout, context, problem.name)
            if problem.fix_label:
                fix: Any = layout.operator(
                    "parkour.climb_fix", text=problem.fix_label, icon="MODIFIER"
                )
                fix.index = settings.problem_index


CLASSES = (PARKOUR_OT_climb_check, PARKOUR_OT_climb_fix, PARKOUR_UL_climb_problems)
