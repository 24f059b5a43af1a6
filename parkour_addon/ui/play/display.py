"""The bar at the foot of the viewport: the state, the way out, and the last refusal above them."""

from ...core.geometry import clamp
from ...core.sim.mode import GROUND
from ..common.access import drawn_region
from ..common.canvas import (
    BACKGROUND,
    BAR_HEIGHT,
    GAP,
    LINE_HEIGHT,
    MARGIN,
    PADDING,
    TEXT,
    WARNING,
    Canvas,
    Color,
)
from .clock import StepClock
from .hints import Hint, Hints
from .readout import Readout

_DIM_TEXT: Color = (0.68, 0.68, 0.70, 1.0)
_KEYCAP: Color = (0.30, 0.30, 0.33, 1.0)
_STATE_COLORS: dict[str, Color] = {
    "GROUND": (0.42, 0.82, 0.48, 1.0),
    "AIR": (0.42, 0.70, 1.0, 1.0),
    "ACTION": (1.0, 0.58, 0.22, 1.0),
    "HANG": (0.78, 0.55, 1.0, 1.0),
}

# Interface units.
_DOT = 8
_TITLE_WIDTH = 76  # at least; the bar keeps its size as the state changes
_SPEED_WIDTH = 62
_MESSAGE_WIDTH = 440


def draw_display(readout: Readout, clock: StepClock, keys: Hints) -> None:
    hints = keys.way_out()
    canvas = Canvas()
    left, right = canvas.uncovered_span()
    room = right - left - 2 * MARGIN
    # Under the character, unless a panel is in the way.
    reach = min(_MESSAGE_WIDTH / 2 + PADDING, room / 2) + MARGIN
    centre = clamp(drawn_region().width / canvas.scale / 2, left + reach, right - reach)
    hints_width = _row_width(canvas, hints)
    title_width = max(_TITLE_WIDTH, canvas.width_of(readout.title) + GAP)
    state_width = PADDING + _DOT + GAP + title_width + _SPEED_WIDTH

    middle = MARGIN + BAR_HEIGHT / 2
    if state_width + GAP + hints_width <= room:
        state_left = centre - (state_width + GAP + hints_width) / 2
        _draw_hints(canvas, hints, state_left + state_width + GAP, middle)
    else:
        _draw_hints(canvas, hints, max(left, centre - hints_width / 2), middle)
        state_left = centre - state_width / 2
        middle += BAR_HEIGHT + GAP
    _draw_state(canvas, readout, state_left, middle, state_width)
    for row in _extra_rows(readout, clock, keys):
        middle += BAR_HEIGHT + GAP
        _draw_hints(canvas, row, max(left, centre - _row_width(canvas, row) / 2), middle)
    if toast := readout.toast or ("Paused" if clock.is_paused else ""):
        middle += BAR_HEIGHT + GAP
        canvas.message([toast], centre, middle - BAR_HEIGHT / 2, TEXT)
    if readout.message:
        lines = canvas.wrapped(readout.message, min(_MESSAGE_WIDTH, room - 2 * PADDING))
        canvas.message(lines, centre, middle + BAR_HEIGHT / 2 + GAP, WARNING)


def _extra_rows(readout: Readout, clock: StepClock, keys: Hints) -> list[list[Hint]]:
    timing = keys.while_paused() if clock.is_paused else []
    if clock.speed < 1.0:
        timing += keys.while_slow(clock.speed)
    return [
        row for row in (timing, [] if readout.mode == GROUND else keys.for_now(readout.mode)) if row
    ]


def _draw_state(canvas: Canvas, readout: Readout, left: float, middle: float, width: float) -> None:
    canvas.box(left, middle, (width, BAR_HEIGHT), BACKGROUND)
    color = _STATE_COLORS.get(readout.state, TEXT)
    canvas.box(left + PADDING, middle, (_DOT, _DOT), color, radius=_DOT / 2)
    canvas.text(readout.title, left + PADDING + _DOT + GAP, middle, TEXT)
    speed = f"{readout.speed:.1f} m/s"
    canvas.text(speed, left + width - PADDING - canvas.width_of(speed), middle, _DIM_TEXT)


def _hint_width(canvas: Canvas, hint: Hint) -> float:
    return canvas.width_of(hint.keys) + 3 * GAP + canvas.width_of(hint.label) + PADDING


def _row_width(canvas: Canvas, hints: list[Hint]) -> float:
    return PADDING + sum(_hint_width(canvas, hint) for hint in hints)


def _draw_hints(canvas: Canvas, hints: list[Hint], x: float, middle: float) -> None:
    canvas.box(x, middle, (_row_width(canvas, hints), BAR_HEIGHT), BACKGROUND)
    x += PADDING
    for hint in hints:
        keycap = canvas.width_of(hint.keys) + 2 * GAP
        canvas.box(x, middle, (keycap, LINE_HEIGHT + 1), _KEYCAP, radius=3)
        canvas.text(hint.keys, x + GAP, middle, TEXT)
        canvas.text(hint.label, x + keycap + GAP, middle, _DIM_TEXT)
        x += _hint_width(canvas, hint)
