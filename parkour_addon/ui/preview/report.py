"""What a preview found, in words. It needs no window; `card` draws it."""

from collections.abc import Iterator
from typing import NamedTuple

from ...core.analysis.preview.measures import MISS, PENETRATION, SLIDE, Measure
from ...core.sim.actions import Band
from ...scene.run.preview import Preview
from ..common.access import is_playing

_ALWAYS_SHOWN = (MISS, SLIDE, PENETRATION)


class Row(NamedTuple):
    label: str
    value: str
    is_good: bool | None = None  # None for a figure that has no limit
    note: str = ""  # what is wrong, and where


class Report(NamedTuple):
    title: str
    reasons: list[str]  # why the action does not play, or why Play would not choose it
    rows: list[Row]


def report_of(preview: Preview) -> Report:
    name = preview.request.action.name
    rows = [*_measures(preview), *_coverage(preview)]
    if preview.problem:
        return Report(f"{name} cannot play", [preview.problem], rows)
    title = f"Play would not use {name} here" if preview.objections else name
    return Report(title, preview.objections, rows)


def place_of(preview: Preview, measure: Measure) -> str:
    """The part of the body and the frame at which a measure is at its worst."""
    return f"{measure.part.replace('_', ' ')}, frame {round(preview.frame_of(measure.step))}"


def _climbs(preview: Preview) -> bool:
    """Whether the action goes onto or over an obstacle, whose height then matters."""
    is_height = bool(preview.adjustable and preview.adjustable.label == "Height")
    return is_height and preview.move is not None and preview.move.meets_obstacles


def _measures(preview: Preview) -> Iterator[Row]:
    for measure in preview.measures:
        label, _, unit = measure.limit
        if measure.is_broken:
            note = f"Over {_amount(measure.allowed, unit)}: {place_of(preview, measure)}"
            yield Row(label, _amount(measure.value, unit), False, note)
        elif measure.limit in _ALWAYS_SHOWN:
            yield Row(label, _amount(measure.value, unit), True)
    if preview.run and _climbs(preview):
        lift = preview.run.lift
        yield Row("Clip Raised" if lift >= 0 else "Clip Lowered", f"{abs(lift):.2f} m")


def _coverage(preview: Preview) -> Iterator[Row]:
    coverage, adjustable = preview.coverage, preview.adjustable
    if coverage is None or adjustable is None:
        return
    label = f"Good {adjustable.label}s"
    if not coverage.is_done:
        yield Row(label, "Pause to find them" if is_playing() else "Finding them...")
        return
    bands = [f"{band.low:.2f} to {band.high:.2f} m" for band in coverage.bands]
    note = ""
    if bands and _climbs(preview):
        own = Band(*(end / preview.size for end in preview.action.height))
        tried = [max(own.low, adjustable.limits.low), min(own.high, adjustable.limits.high)]
        if not any(all(band.holds(round(end, 2)) for end in tried) for band in coverage.bands):
            note = f"Its band, {own}, goes beyond these"
    values = bands or ["None"]
    for index, value in enumerate(values):
        is_first, is_last = index == 0, index == len(values) - 1
        is_good = bool(bands) and not note
        yield Row(label * is_first, value, is_good if is_first else None, note * is_last)


def _amount(value: float, unit: str) -> str:
    if unit == "m":
        return f"{value * 100:.1f} cm"
    return f"{value:.0f}{unit}" if unit.startswith("°") else f"{value:.1f} {unit}"
