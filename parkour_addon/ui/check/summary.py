"""A report in a few words: its headline, and each goal's verdict."""

from collections import Counter
from typing import Any, NamedTuple

from ...core.analysis.check.findings import Finding, FindingKind
from ...core.refusal import shown_length
from ...scene.check.report import CheckedGoal, Report
from ..common.panels import counted

_WARNINGS = {FindingKind.TRAP: "trap", FindingKind.CLOSE_CALL: "close call"}
_VERDICTS = {"REACHED": "Reached", "CLOSE_CALL": "Close Call", "OUT_OF_REACH": "Out of Reach"}


class Summary(NamedTuple):
    text: str
    icon: Any

    @property
    def is_good(self) -> bool:
        return bool(self.icon == "CHECKMARK")


def headline(report: Report) -> Summary:
    """Traps and close calls fail no check, but a level that has them is not called passed."""
    if not report.passed:
        return Summary("Failed", "CANCEL")
    counts = Counter(finding.kind for finding in report.findings)
    if found := [counted(counts[kind], noun) for kind, noun in _WARNINGS.items() if counts[kind]]:
        return Summary(", ".join(found), "ERROR")
    return Summary("Passed", "CHECKMARK")


def findings_about(report: Report, goal: CheckedGoal) -> list[Finding]:
    named = (each for each in report.findings if each.subject == goal.name)
    return [each for each in named if each.kind is not FindingKind.ROUTE_BROKEN]


def goal_summary(report: Report, goal: CheckedGoal) -> Summary:
    """The text is the verdict. The icon says whether that is what the designer wants."""
    findings, text = findings_about(report, goal), _VERDICTS[goal.verdict]
    if any(each.kind is FindingKind.GOAL_MISPLACED for each in findings):
        return Summary("Misplaced", "CANCEL")
    is_close = goal.verdict == "CLOSE_CALL"
    if is_close and (margins := [each.margin for each in findings if each.margin]):
        text += f", {shown_length(max(margins))}"
    return Summary(text, "CANCEL" if not goal.passed else "ERROR" if is_close else "CHECKMARK")
