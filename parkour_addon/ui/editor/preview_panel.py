"""The preview's controls, and its report."""

from bpy.types import UILayout

from ...core.analysis.preview.measures import MISS, PENETRATION, SLIDE, Measure
from ...core.analysis.preview.run import unmet_condition
from ...core.sim.actions import Band
from ...scene.data.fields import draw_field
from ...scene.data.guards import is_deleted
from ...scene.data.jobs import running_jobs
from ...scene.run.preview import Preview
from ..common.panels import labelled, paragraph
from ..preview.driver import is_playing
from ..preview.options import preview_options

_ALWAYS_SHOWN = (MISS, SLIDE, PENETRATION)


def draw_preview(layout: UILayout) -> None:
    preview = running_jobs.find(Preview)
    row = layout.row(align=True)
    row.scale_y = 1.3
    if preview is None or preview.is_taken_away():
        row.operator("parkour.preview", icon="HIDE_OFF")
        return
    row.operator("parkour.preview_end", icon="HIDE_OFF", depress=True)
    row.operator("screen.animation_play", text="", icon="PAUSE" if is_playing() else "PLAY")
    _draw_options(layout, preview)
    report = layout.box()
    if preview.problem:
        paragraph(report, preview.problem, "ERROR")
    _draw_measures(report.column(align=True), preview)
    _draw_coverage(report, preview)


def _draw_options(layout: UILayout, preview: Preview) -> None:
    options, move = preview_options(), preview.move
    column = layout.column()
    if move and move.meets_obstacles:
        column.row(align=True).prop(options, "against", expand=True)
        if options.against == "SELECTED":
            obstacle = preview.request.obstacle
            name = obstacle.name if obstacle and not is_deleted(obstacle) else "Select an obstacle"
            column.label(text=name, icon="MESH_CUBE")
    if preview.adjustable and preview.setting and preview.setting.handle:
        draw_field(column, options, "extent", text=preview.adjustable.label)
    if move and move.is_approached:
        labelled(column, "Approach", options, "approach")


def _climbs(preview: Preview) -> bool:
    """Whether the action goes onto or over an obstacle, whose height then matters."""
    is_height = bool(preview.adjustable and preview.adjustable.label == "Height")
    return is_height and preview.move is not None and preview.move.meets_obstacles


def _draw_measures(layout: UILayout, preview: Preview) -> None:
    if (run := preview.run) is None:
        return
    for measure in preview.measures:
        if measure.is_broken or measure.limit in _ALWAYS_SHOWN:
            _draw_measure(layout, preview, measure)
    if _climbs(preview):
        label, icon = (
            ("Clip Raised", "SORT_DESC") if run.lift >= 0 else ("Clip Lowered", "SORT_ASC")
        )
        _value_row(layout, label, icon).label(text=f"{abs(run.lift):.2f} m")
    if run.obstacle and (unmet := unmet_condition(preview.action, run.obstacle, run.opening)):
        layout.separator()
        paragraph(layout, f"Play would not use it on this obstacle: {unmet}.", "INFO")


def _draw_measure(layout: UILayout, preview: Preview, measure: Measure) -> None:
    layout = layout.column(align=True)
    layout.alert = measure.is_broken
    row = _value_row(layout, measure.limit.label, "ERROR" if measure.is_broken else "CHECKMARK")
    row.label(text=_amount(measure.value, measure.limit.unit))
    if measure.is_broken:
        frame = round(preview.frame_of(measure.step))
        where = f"{measure.part.replace('_', ' ').title()}, frame {frame}"
        layout = layout.row()
        layout.alert = False
        layout.operator("parkour.show_frame", text=where).frame = frame


def _draw_coverage(layout: UILayout, preview: Preview) -> None:
    coverage, adjustable = preview.coverage, preview.adjustable
    if coverage is None or adjustable is None:
        return
    noun = f"{adjustable.label.lower()}s"
    if not coverage.is_done:
        text = f"Pause to try other {noun}" if is_playing() else f"Trying other {noun}"
        layout.progress(text=text, factor=coverage.progress)
        return
    column = layout.column(align=True)
    column.label(text=f"{adjustable.label}s within the limits:")
    for band in coverage.bands:
        column.label(text=f"{band.low:.2f} to {band.high:.2f} m", icon="CHECKMARK")
    if not coverage.bands:
        column.label(text="None", icon="ERROR")
    elif _climbs(preview):
        own = Band(*(end / preview.size for end in preview.action.height))
        tried = [max(own.low, adjustable.limits.low), min(own.high, adjustable.limits.high)]
        if not any(all(band.holds(round(end, 2)) for end in tried) for band in coverage.bands):
            paragraph(column, f"Its band, {own}, goes beyond these.", "ERROR")


def _value_row(layout: UILayout, label: str, icon: str) -> UILayout:
    split = layout.split(factor=0.62)
    split.label(text=label, icon=icon)  # type: ignore[arg-type]
    value = split.row()
    value.alignment = "RIGHT"
    return value


def _amount(value: float, unit: str) -> str:
    if unit == "m":
        return f"{value * 100:.1f} cm"
    return f"{value:.0f}{unit}" if unit.startswith("°") else f"{value:.1f} {unit}"
