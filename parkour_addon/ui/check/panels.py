"""The Check Level panels of the sidebar."""

from typing import Any

from bpy.types import Context, UILayout

from ...core.analysis.check.findings import FindingKind, shown_area
from ...scene.check.goals import goal_objects, goal_properties
from ...scene.data.access import current_scene, current_view_layer
from ...scene.data.properties import is_character
from ..common.jobs import draw_progress, progress_bar
from ..common.panels import CharacterPanel, RowList, button, paragraph
from .legend import status_of
from .live import live_check
from .result import CheckResult, result_for
from .settings import check_settings
from .summary import goal_summary

_MOST_GOALS_SHOWN = 12
_MOST_NOTICES_SHOWN = 3  # Live Check has no other place for them
_ROWS: dict[FindingKind, tuple[str, Any]] = {
    FindingKind.GOAL_UNREACHABLE: ("Not reached", "CANCEL"),
    FindingKind.GOAL_MISPLACED: ("Misplaced", "CANCEL"),
    FindingKind.FORBIDDEN_REACHED: ("Shortcut", "CANCEL"),
    FindingKind.ROUTE_BROKEN: ("Broken", "CANCEL"),
    FindingKind.TRAP: ("No way out", "ERROR"),
    FindingKind.CLOSE_CALL: ("Close call", "ERROR"),
    FindingKind.NEAR_MISS: ("Near miss", "DRIVER_DISTANCE"),
    FindingKind.UNREACHABLE: ("Unreachable", "HIDE_ON"),
}


class PARKOUR_UL_findings(RowList):
    def draw_row(self, layout: UILayout, owner: Any, item: Any, index: int) -> None:
        if result := result_for(current_scene()):
            finding = result.report.findings[index]
            title, icon = _ROWS[finding.kind]
            about = finding.subject or finding.obstacle or "others"
            layout.label(text=f"{title}: {about}", icon=icon, translate=False)


class PARKOUR_PT_check(CharacterPanel):
    bl_label = "Check Level"

    def draw(self, context: Context) -> None:
        layout, result = self.layout, result_for(context.scene)
        column = layout.column(align=True)
        column.scale_y = 1.25
        if draw_progress(column, "parkour.check_level", "Checking"):
            return
        live, row = live_check(), column.row(align=True)
        row.operator("parkour.check_level", icon="VIEWZOOM")
        if result:
            row.operator("parkour.clear_check", text="", icon="X")
        column.prop(check_settings(), "live", toggle=True, icon="FILE_REFRESH")
        if live.pause:
            paragraph(layout, f"Paused {live.pause}", "PAUSE")
        if problem := live.problem or (result and result.moves.problem):
            paragraph(layout, problem, "ERROR")
        if result:
            _draw_result(layout, result)
        elif live.is_working:
            progress_bar(layout, "Checking", live.progress)


def _draw_result(layout: UILayout, result: CheckResult) -> None:
    report, settings, column = result.report, check_settings(), layout.column(align=True)
    if live_check().is_working:
        progress_bar(column, "Updating", live_check().progress)
    else:
        status = status_of(result)
        column.label(text=status.text, icon=status.icon)
    column.label(text=f"{shown_area(report.reachable_area)} reachable", icon="BLANK1")
    if report.unreachable_area:
        column.label(text=f"{shown_area(report.unreachable_area)} unreachable", icon="BLANK1")
    if report.findings:
        lists = ("PARKOUR_UL_findings", "", settings, "rows", settings, "row_index")
        layout.template_list(*lists, rows=min(max(len(report.findings), 2), 6))
    if finding := settings.chosen(result):
        paragraph(layout, finding.text)
        if finding.kind is FindingKind.FORBIDDEN_REACHED:
            button(layout, "show_me", "Show Me", "PLAY", goal=finding.subject)
    button(layout, "show_me", "Show Me (3D Cursor)", "CURSOR")
    for notice in report.notices[:_MOST_NOTICES_SHOWN]:
        paragraph(layout, notice, "INFO")


def _draw_verdict(layout: UILayout, result: CheckResult, name: str) -> None:
    if goal := next((each for each in result.report.goals if each.name == name), None):
        summary, row = goal_summary(result.report, goal), layout.row(align=True)
        row.active = not result.is_out_of_date
        row.label(text=summary.text, icon=summary.icon)
        if goal.verdict == "REACHED":
            button(row, "show_me", "Show Me", goal=name)


class CheckSubPanel(CharacterPanel):
    bl_parent_id = "PARKOUR_PT_check"


class PARKOUR_PT_check_goals(CheckSubPanel):
    bl_label = "Goals"
    bl_options = set()

    def draw(self, context: Context) -> None:
        layout, goals = self.layout, goal_objects(current_scene())
        column = layout.column(align=True)
        column.operator("parkour.add_goal", icon="ADD")
        button(column, "add_goal", "Add Forbidden", "ADD", forbidden=True)
        result = result_for(context.scene)
        for goal in goals[:_MOST_GOALS_SHOWN]:
            column = layout.column(align=True)
            row, stored = column.row(align=True), goal_properties(goal)
            row.prop(goal, "name", text="")
            icon: Any = "LOCKED" if stored.forbidden else "UNLOCKED"
            row.prop(stored, "forbidden", text="", icon=icon)
            if result:
                _draw_verdict(column, result, goal.name)
        if len(goals) > _MOST_GOALS_SHOWN:
            layout.label(text=f"and {len(goals) - _MOST_GOALS_SHOWN:,} more")
        active = current_view_layer().objects.active
        if active and not is_character(active):
            column, stored = layout.column(align=True), goal_properties(active)
            column.label(text=active.name, icon="OBJECT_DATA", translate=False)
            column.prop(stored, "is_goal")
            if stored.is_goal:
                column.prop(stored, "forbidden")
                if result and active not in goals[:_MOST_GOALS_SHOWN]:
                    _draw_verdict(column, result, active.name)


class PARKOUR_PT_check_overlay(CheckSubPanel):
    bl_label = "Overlay"

    def draw_header(self, context: Context) -> None:
        self.layout.prop(check_settings(), "show", text="")

    def draw(self, context: Context) -> None:
        settings, column = check_settings(), self.layout.column(align=True)
        column.active = settings.show
        for part in ("ground", "edges", "take_offs", "jumps", "findings", "legend"):
            column.prop(settings, f"show_{part}")
