"""The box in the viewport's corner that gives the headline, and says what the colours mean."""

from ..common.canvas import BACKGROUND, LINE_HEIGHT, MARGIN, TEXT, WARNING, Canvas, Color
from .live import live_check
from .palette import FAMILIES, GROUND, Style
from .result import CheckResult
from .settings import check_settings
from .shapes import MOVE_WIDTHS
from .summary import Summary, headline

# Interface units.
_PADDING, _SWATCH = 10, 16
_AREA, _LINE = 11, 4  # the heights of swatches
_BOTTOM = 44  # clear of the last operation's panel
_RIM: Color = (0.6, 0.6, 0.6, 1.0)  # round a swatch, or a dark one would be lost on the box


def status_of(result: CheckResult) -> Summary:
    """The headline, while it holds."""
    if not result.is_out_of_date:
        return headline(result.report)
    return Summary("Updating..." if live_check().is_working else "Out of date", "TIME")


def legend_entries(result: CheckResult) -> list[tuple[Style, int]]:
    """Ground and moves are listed whether or not the level has them, so the box keeps still."""
    settings, entries = check_settings(), []
    if settings.show_ground:
        entries += [(style, _AREA) for style in GROUND.values()]
    if any(getattr(settings, f"show_{group}") for group in MOVE_WIDTHS):
        entries += [(style, _LINE) for style in FAMILIES.values()]
    if settings.show_findings:
        entries += [(Style(each.name, each.color), _LINE) for each in result.findings.layers]
    return entries


def draw_legend(result: CheckResult) -> None:
    canvas, status, entries = Canvas(), status_of(result), legend_entries(result)
    widths = [canvas.width_of(style.name) + _SWATCH + _PADDING for style, _ in entries]
    width = max([canvas.width_of(status.text), *widths]) + 2 * _PADDING
    height = (len(entries) + 1) * LINE_HEIGHT + _PADDING
    left = canvas.uncovered_span()[0] + MARGIN
    canvas.box(left, _BOTTOM + height / 2, (width, height), BACKGROUND)
    left, middle = left + _PADDING, _BOTTOM + height - (_PADDING + LINE_HEIGHT) / 2
    canvas.text(status.text, left, middle, TEXT if status.is_good else WARNING)
    for style, thickness in entries:
        middle -= LINE_HEIGHT
        canvas.box(left - 1, middle, (_SWATCH + 2, thickness + 2), _RIM, radius=2)
        canvas.box(left, middle, (_SWATCH, thickness), style.color, radius=1)
        canvas.text(style.name, left + _SWATCH + _PADDING, middle, TEXT)
