"""`WindowManager.parkour_check`: the overlay's switches and the list of findings."""

from typing import Any

from bpy.types import Context

from ...core.analysis.check.findings import Finding
from ..common import props
from ..common.access import window_manager
from ..common.props import overlay_switch
from .framing import show_finding
from .result import CheckResult, result_for


def _show_chosen(settings: "ParkourCheckSettings", context: Context) -> None:
    if (result := result_for(context.scene)) and (finding := settings.chosen(result)):
        show_finding(context, result, finding)


class ParkourCheckRow(props.Settings):
    """Its name is its finding's text, so that the list's search finds it."""


class ParkourCheckSettings(props.Settings):
    show: bool = overlay_switch("Check Overlay", "Draw the check's result in the viewport", True)
    show_ground: bool = overlay_switch(
        "Ground", "Draw where the character can and cannot get", True
    )
    show_edges: bool = overlay_switch("Ways Up", "Colour each edge by the move that takes it", True)
    show_take_offs: bool = overlay_switch("Take-Offs", "Mark where drops and jumps begin", True)
    show_jumps: bool = overlay_switch("Jump Arcs", "Draw each jump, to where it lands", False)
    show_findings: bool = overlay_switch(
        "Findings", "Mark near misses, failures and shortcuts", True
    )
    show_legend: bool = overlay_switch("Legend", "List what the colours mean", True)
    rows: Any = props.rows("Findings", "", type=ParkourCheckRow)
    row_index: int = props.integer("Finding", "Click to frame it", default=-1, update=_show_chosen)

    def chosen(self, result: CheckResult) -> Finding | None:
        findings = result.report.findings
        return findings[self.row_index] if 0 <= self.row_index < len(findings) else None

    def list_findings(self, result: CheckResult) -> None:
        self.rows.clear()
        for finding in result.report.findings:
            self.rows.add().name = finding.text
        self.row_index, self.show = -1, True


def check_settings() -> ParkourCheckSettings:
    return window_manager().parkour_check  # type: ignore[attr-defined, no-any-return]
