"""`WindowManager.parkour_check`: Live Check, the overlay's switches and the chosen finding."""

import math
from typing import Any

import bpy
from bpy.types import Context
from mathutils import Vector

from ...core.analysis.check.findings import Finding
from ...core.geometry import UP, heading
from ...scene.data.access import current_view_layer
from ...scene.data.lists import row_at
from ..common import props
from ..common.access import redraw_viewports, window_manager
from ..common.props import overlay_switch
from ..common.viewport import view_to_frame
from .live import live_check
from .result import CheckResult, result_for

_DISTANCE, _NEAREST, _AIM = 12.0, 2.0, 0.5  # metres, at size 1
_SHORT_OF_A_WALL = 0.9  # the share of the way to a wall at which the view stops

# Directions to look from: twelve headings at each of three slopes, the best slope first.
_SIDES = [
    (heading(index * math.tau / 12) + UP * slope).normalized()
    for slope in (0.6, 1.5, 0.15)
    for index in range(12)
]


_is_listing = False  # the add-on, and not the user, is choosing the row


def _switch_live(settings: "ParkourCheckSettings", is_on: bool) -> None:
    if is_on:
        settings.show = True
        live_check().start(lambda result: check_settings().list_findings(result))
    else:
        live_check().stop()
    redraw_viewports()


def _show_chosen(settings: "ParkourCheckSettings", context: Context) -> None:
    if _is_listing:
        return
    if (result := result_for(context.scene)) and (finding := settings.chosen(result)):
        _show_finding(context, result, finding)


class ParkourCheckRow(props.WindowGroup):
    """Its name is its finding's text, so that the list's search finds it."""


class ParkourCheckSettings(props.WindowGroup):
    live: bool = props.switch(
        "Live Check",
        "Check again after every edit, in the background, so that the result stays current",
        get=lambda _: live_check().is_on,
        set=_switch_live,
    )
    show: bool = overlay_switch("Check Overlay", "Draw the check's result in the viewport", True)
    show_ground: bool = overlay_switch(
        "Ground", "Draw where the character can and cannot get", True
    )
    show_edges: bool = overlay_switch(
        "Ways Up", "Colour each edge by the kind of move that takes it", True
    )
    show_take_offs: bool = overlay_switch("Take-Offs", "Mark where drops and jumps begin", True)
    show_jumps: bool = overlay_switch("Jump Arcs", "Draw each jump, to where it lands", False)
    show_findings: bool = overlay_switch(
        "Findings", "Mark near misses, close calls, failures and shortcuts", True
    )
    show_legend: bool = overlay_switch("Legend", "List what the colours mean", True)
    rows: Any = props.rows("Findings", "", type=ParkourCheckRow)
    row_index: int = props.integer("Finding", "Click to frame it", default=-1, update=_show_chosen)

    def chosen(self, result: CheckResult) -> Finding | None:
        return row_at(result.report.findings, self.row_index)

    def list_findings(self, result: CheckResult) -> None:
        """Call it before the result is kept. A chosen finding that still stands stays chosen."""
        global _is_listing
        last, findings = result_for(bpy.context.scene), result.report.findings
        chosen = last and self.chosen(last)
        self.rows.clear()
        for finding in findings:
            self.rows.add().name = finding.text
        same = {
            index: (each.position - chosen.position).length
            for index, each in enumerate(findings)
            if chosen and _about(each) == _about(chosen)
        }
        _is_listing = True
        try:
            self.row_index = min(same, key=same.__getitem__, default=-1)
        finally:
            _is_listing = False


def _about(finding: Finding) -> object:
    return finding.kind, finding.subject or finding.obstacle


def check_settings() -> ParkourCheckSettings:
    return window_manager().parkour_check  # type: ignore[attr-defined, no-any-return]


def _show_finding(context: Context, result: CheckResult, finding: Finding) -> None:
    """Looks at it from a side where no wall hides it, and selects its obstacle or else its goal."""
    objects = current_view_layer().objects
    view = view_to_frame(context, objects.get(finding.obstacle) or objects.get(finding.subject))
    if view is None:
        return
    size, scale = result.context.settings.size, result.metres_per_unit
    focus = finding.position * scale + UP * (_AIM * size)

    def room(side: Vector) -> float:
        hit = result.context.world.ray(focus, side, _DISTANCE * size)
        return hit.distance * _SHORT_OF_A_WALL if hit else _DISTANCE * size

    present = view.view_rotation @ UP
    side = max(sorted(_SIDES, key=lambda each: -each.dot(present)), key=room)
    view.view_location = focus / scale
    view.view_rotation = side.to_track_quat("Z", "Y")
    view.view_distance = max(room(side), _NEAREST * size) / scale
    view.view_perspective = "PERSP"
