"""Draws the latest check in every 3D Viewport of its scene."""

import bpy
from bpy.types import SpaceView3D

from ...scene.data.jobs import running_jobs
from ..common.canvas import BACKGROUND, LINE_HEIGHT, MARGIN, TEXT, WARNING, Canvas
from ..common.painter import Layer
from ..play.session import PlaySession
from ..takes.replay import Viewing
from .result import CheckResult, result_for
from .settings import check_settings
from .shapes import Layers

# The legend, in interface units.
_PADDING, _SWATCH = 10, 14
_BOTTOM = 44  # clear of the last operation's panel
_OUT_OF_DATE = "Out of date"


def _shown() -> tuple[CheckResult, list[str]] | None:
    """The result, and the groups of its layers that are switched on."""
    space, settings = bpy.context.space_data, check_settings()
    result = result_for(bpy.context.scene)
    if not (result and settings.show and isinstance(space, SpaceView3D)):
        return None
    groups = [group for group in Layers._fields if getattr(settings, f"show_{group}")]
    return (result, groups) if space.overlay.show_overlays else None


def draw_in_scene() -> None:
    if shown := _shown():
        result, groups = shown
        for group in groups:
            result.picture(group).draw(through_walls=group == "findings")


def draw_on_screen() -> None:
    if not (shown := _shown()) or running_jobs.find(PlaySession) or running_jobs.find(Viewing):
        return
    (result, groups), settings = shown, check_settings()
    if settings.show_legend:
        layers = (layer for group in groups for layer in getattr(result.layers, group))
        entries = {layer.name: layer for layer in layers}
        _draw_legend(list(entries.values()), result.is_out_of_date)
    if settings.show_findings and (finding := settings.chosen(result)):
        Canvas().note(finding.text, finding.position, finding.fails)


def _draw_legend(layers: list[Layer], is_out_of_date: bool) -> None:
    canvas = Canvas()
    names = [layer.name for layer in layers] + [_OUT_OF_DATE] * is_out_of_date
    if not names:
        return
    width = max(map(canvas.width_of, names)) + _SWATCH + 3 * _PADDING
    height = len(names) * LINE_HEIGHT + _PADDING
    left = canvas.uncovered_span()[0] + MARGIN
    canvas.box(left, _BOTTOM + height / 2, (width, height), BACKGROUND)
    middle = _BOTTOM + height - (_PADDING + LINE_HEIGHT) / 2
    if is_out_of_date:
        canvas.text(_OUT_OF_DATE, left + _PADDING, middle, WARNING)
        middle -= LINE_HEIGHT
    for layer in layers:
        swatch = (_SWATCH, 4 if layer.width else 11)
        canvas.box(left + _PADDING, middle, swatch, (*layer.color[:3], 1.0), radius=2)
        canvas.text(layer.name, left + _SWATCH + 2 * _PADDING, middle, TEXT)
        middle -= LINE_HEIGHT
