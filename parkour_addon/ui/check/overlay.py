"""Draws the latest check in every 3D Viewport of its scene."""

from typing import Any

import bpy
from bpy.types import Area, Region, SpaceView3D
from bpy_extras.view3d_utils import location_3d_to_region_2d

from ...scene.data.jobs import running_jobs
from ..common.canvas import BACKGROUND, TEXT, WARNING, Canvas
from ..common.painter import Layer
from ..play.display import draw_note, uncovered_span
from ..play.session import PlaySession
from ..takes.replay import Viewing
from .result import CheckResult, result_for
from .settings import check_settings
from .shapes import Layers

_MARGIN, _PADDING, _ROW, _SWATCH = 12, 10, 17, 14
_BOTTOM = 44  # clear of the last operation's panel
_OUT_OF_DATE = "Out of date"

_draw_handles: list[Any] = []


def _shown() -> tuple[CheckResult, list[str]] | None:
    """The result, and the groups of its layers that are switched on."""
    space, settings = bpy.context.space_data, check_settings()
    result = result_for(bpy.context.scene)
    if not (result and settings.show and isinstance(space, SpaceView3D)):
        return None
    groups = [group for group in Layers._fields if getattr(settings, f"show_{group}")]
    return (result, groups) if space.overlay.show_overlays else None


def draw_in_scene() -> None:
    if (region := bpy.context.region) and (shown := _shown()):
        result, groups = shown
        for group in groups:
            result.picture(group).draw(region, through_walls=group == "findings")


def draw_on_screen() -> None:
    area, region, view = bpy.context.area, bpy.context.region, bpy.context.region_data
    if not (area and region and view and (shown := _shown())):
        return
    if running_jobs.find(PlaySession) or running_jobs.find(Viewing):
        return
    (result, groups), settings = shown, check_settings()
    if settings.show_legend:
        layers = (layer for group in groups for layer in getattr(result.layers, group))
        entries = {layer.name: layer for layer in layers}
        _draw_legend(area, region, list(entries.values()), result.is_out_of_date)
    finding = settings.chosen(result) if settings.show_findings else None
    if finding and (pixel := location_3d_to_region_2d(region, view, finding.position)):
        draw_note(area, region, finding.text, pixel, finding.fails)


def _draw_legend(area: Area, region: Region, layers: list[Layer], is_out_of_date: bool) -> None:
    canvas = Canvas()
    names = [layer.name for layer in layers] + [_OUT_OF_DATE] * is_out_of_date
    if not names:
        return
    width = max(map(canvas.width_of, names)) + _SWATCH + 3 * _PADDING
    height = len(names) * _ROW + _PADDING
    left = uncovered_span(area, region)[0] / canvas.scale + _MARGIN
    canvas.box(left, _BOTTOM + height / 2, (width, height), BACKGROUND)
    middle = _BOTTOM + height - (_PADDING + _ROW) / 2
    if is_out_of_date:
        canvas.text(_OUT_OF_DATE, left + _PADDING, middle, WARNING)
        middle -= _ROW
    for layer in layers:
        swatch = (_SWATCH, 4 if layer.width else 11)
        canvas.box(left + _PADDING, middle, swatch, (*layer.color[:3], 1.0), radius=2)
        canvas.text(layer.name, left + _SWATCH + 2 * _PADDING, middle, TEXT)
        middle -= _ROW


def register() -> None:
    for draw, stage in ((draw_in_scene, "POST_VIEW"), (draw_on_screen, "POST_PIXEL")):
        _draw_handles.append(SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def unregister() -> None:
    while _draw_handles:
        SpaceView3D.draw_handler_remove(_draw_handles.pop(), "WINDOW")
