"""The bar at the foot of the viewport: the state, the way out, and the last refusal above them."""

from bpy.types import Area, Region
from mathutils import Vector

from ...core.geometry import clamp
from ..common.canvas import BACKGROUND, TEXT, WARNING, Canvas, Color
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

_MARGIN = 12
_PADDING = 12
_GAP = 6
_BAR_HEIGHT = 32
_LINE_HEIGHT = 17
_DOT = 8
_TITLE_WIDTH = 76  # at least; the bar keeps its size as the state changes
_SPEED_WIDTH = 62
_MESSAGE_WIDTH = 440
_NOTE_WIDTH = 340


def draw_display(area: Area, view: Region, readout: Readout, clock: StepClock, keys: Hints) -> None:
    hints = keys.way_out()
    canvas = Canvas()
    left, right = (x / canvas.scale for x in uncovered_span(area, view))
    room = right - left - 2 * _MARGIN
    # Under the character, unless a panel is in the way.
    reach = min(_MESSAGE_WIDTH / 2 + _PADDING, room / 2) + _MARGIN
    centre = clamp(view.width / canvas.scale / 2, left + reach, right - reach)
    hints_width = _PADDING + sum(_hint_width(canvas, hint) for hint in hints)
    title_width = max(_TITLE_WIDTH, canvas.width_of(readout.title) + _GAP)
    state_width = _PADDING + _DOT + _GAP + title_width + _SPEED_WIDTH

    middle = _MARGIN + _BAR_HEIGHT / 2
    if state_width + _GAP + hints_width <= room:
        state_left = centre - (state_width + _GAP + hints_width) / 2
        _draw_hints(canvas, hints, state_left + state_width + _GAP, middle, hints_width)
    else:
        _draw_hints(canvas, hints, max(left, centre - hints_width / 2), middle, hints_width)
        state_left = centre - state_width / 2
        middle += _BAR_HEIGHT + _GAP
    _draw_state(canvas, readout, state_left, middle, state_width)
    for row in _extra_rows(readout, clock, keys):
        middle += _BAR_HEIGHT + _GAP
        width = _PADDING + sum(_hint_width(canvas, hint) for hint in row)
        _draw_hints(canvas, row, max(left, centre - width / 2), middle, width)
    if toast := readout.toast or ("Paused" if clock.is_paused else ""):
        middle += _BAR_HEIGHT + _GAP
        _draw_message(canvas, [toast], centre, middle - _BAR_HEIGHT / 2, TEXT)
    if readout.message:
        lines = canvas.wrapped(readout.message, min(_MESSAGE_WIDTH, room - 2 * _PADDING))
        _draw_message(canvas, lines, centre, middle + _BAR_HEIGHT / 2 + _GAP)


def draw_note(area: Area, view: Region, text: str, pixel: Vector, is_warning: bool) -> None:
    """A label that hangs from a place in the view, and keeps clear of the panels."""
    canvas = Canvas()
    left, right = (x / canvas.scale for x in uncovered_span(area, view))
    x, top = pixel.x / canvas.scale, pixel.y / canvas.scale
    if left <= x <= right:
        lines = canvas.wrapped(text, _NOTE_WIDTH)
        reach = max(map(canvas.width_of, lines)) / 2 + _PADDING + _GAP
        bottom = max(_MARGIN, top - _BAR_HEIGHT - (len(lines) - 1) * _LINE_HEIGHT)
        color = WARNING if is_warning else TEXT
        _draw_message(canvas, lines, clamp(x, left + reach, right - reach), bottom, color)


def _extra_rows(readout: Readout, clock: StepClock, keys: Hints) -> list[list[Hint]]:
    timing = keys.while_paused() if clock.is_paused else []
    if clock.speed < 1.0:
        timing += keys.while_slow(clock.speed)
    return [row for row in (timing, keys.on_wall() if readout.is_on_wall else []) if row]


def uncovered_span(area: Area, view: Region) -> tuple[int, int]:
    """The region's left and right, less the toolbar and sidebar that float over it."""
    left, right = 0, view.width
    for region in area.regions:
        if region.type in ("TOOLS", "UI") and region.width > 1:
            if region.alignment == "LEFT":
                left = max(left, region.x + region.width - view.x)
            else:
                right = min(right, region.x - view.x)
    return left, right


def _draw_state(canvas: Canvas, readout: Readout, left: float, middle: float, width: float) -> None:
    canvas.box(left, middle, (width, _BAR_HEIGHT), BACKGROUND)
    color = _STATE_COLORS.get(readout.state, TEXT)
    canvas.box(left + _PADDING, middle, (_DOT, _DOT), color, radius=_DOT / 2)
    canvas.text(readout.title, left + _PADDING + _DOT + _GAP, middle, TEXT)
    speed = f"{readout.speed:.1f} m/s"
    canvas.text(speed, left + width - _PADDING - canvas.width_of(speed), middle, _DIM_TEXT)


def _hint_width(canvas: Canvas, hint: Hint) -> float:
    return canvas.width_of(hint.keys) + 3 * _GAP + canvas.width_of(hint.label) + _PADDING


def _draw_hints(canvas: Canvas, hints: list[Hint], x: float, middle: float, width: float) -> None:
    canvas.box(x, middle, (width, _BAR_HEIGHT), BACKGROUND)
    x += _PADDING
    for hint in hints:
        keycap = canvas.width_of(hint.keys) + 2 * _GAP
        canvas.box(x, middle, (keycap, _LINE_HEIGHT + 1), _KEYCAP, radius=3)
        canvas.text(hint.keys, x + _GAP, middle, TEXT)
        canvas.text(hint.label, x + keycap + _GAP, middle, _DIM_TEXT)
        x += _hint_width(canvas, hint)


def _draw_message(
    canvas: Canvas, lines: list[str], centre: float, bottom: float, color: Color = WARNING
) -> None:
    width = max(map(canvas.width_of, lines)) + 2 * _PADDING
    height = _BAR_HEIGHT + (len(lines) - 1) * _LINE_HEIGHT
    canvas.box(centre - width / 2, bottom + height / 2, (width, height), BACKGROUND)
    for row, line in enumerate(reversed(lines)):
        middle = bottom + _BAR_HEIGHT / 2 + row * _LINE_HEIGHT
        canvas.text(line, centre - canvas.width_of(line) / 2, middle, color)
