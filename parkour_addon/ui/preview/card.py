"""Draws a preview's report in the corner of the viewport, beside the sidebar."""

from collections.abc import Mapping

from ..common.canvas import (
    BACKGROUND,
    GAP,
    LINE_HEIGHT,
    MARGIN,
    PADDING,
    TEXT,
    WARNING,
    Canvas,
    Color,
)
from ..common.sketch import TARGET, Pen
from .report import Report, Row

FAULT: Color = (1.0, 0.42, 0.38, 1.0)
_DIM: Color = (0.72, 0.72, 0.72, 1.0)
# Interface units.
_WIDTH = 270  # of the text
_INDENT = 14  # of a row, after its dot
_DOT = 7
_SWATCH = 16


def draw_card(report: Report, legend: Mapping[str, Pen]) -> None:
    canvas = Canvas()
    reasons = [line for reason in report.reasons for line in canvas.wrapped(reason, _WIDTH)]
    title = canvas.wrapped(report.title, _WIDTH)
    notes = [canvas.wrapped(row.note, _WIDTH - _INDENT) for row in report.rows]
    parts = (len(title), len(reasons), len(report.rows) + sum(map(len, notes)), int(bool(legend)))
    height = sum(lines * LINE_HEIGHT + GAP for lines in parts if lines) - GAP + 2 * PADDING
    start, end = canvas.uncovered_span()
    left = max(start + MARGIN + PADDING, end - MARGIN - PADDING - _WIDTH)
    canvas.box(left - PADDING, MARGIN + height / 2, (_WIDTH + 2 * PADDING, height), BACKGROUND)

    middle = MARGIN + height - PADDING - LINE_HEIGHT / 2
    for lines, color in ((title, WARNING if reasons else TEXT), (reasons, TEXT)):
        middle = _draw_lines(canvas, lines, left, middle, color) - GAP * bool(lines)
    for row, note in zip(report.rows, notes, strict=True):
        _draw_row(canvas, row, left, middle)
        middle = _draw_lines(canvas, note, left + _INDENT, middle - LINE_HEIGHT, _DIM)
    for name, pen in legend.items():
        canvas.box(left, middle - GAP, (_SWATCH, 4), pen.color, radius=2)
        canvas.text(name, left + _SWATCH + GAP, middle - GAP, _DIM)
        left += _WIDTH / len(legend)


def _draw_lines(
    canvas: Canvas, lines: list[str], left: float, middle: float, color: Color
) -> float:
    """Returns the middle of the next line."""
    for index, line in enumerate(lines):
        canvas.text(line, left, middle - index * LINE_HEIGHT, color)
    return middle - len(lines) * LINE_HEIGHT


def _draw_row(canvas: Canvas, row: Row, left: float, middle: float) -> None:
    color = FAULT if row.is_good is False else TEXT
    if row.is_good is not None:
        canvas.box(left, middle, (_DOT, _DOT), TARGET.color if row.is_good else FAULT, _DOT / 2)
    canvas.text(row.label, left + _INDENT, middle, color)
    canvas.text(row.value, left + _WIDTH - canvas.width_of(row.value), middle, color)
