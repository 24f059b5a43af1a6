"""Draws the scene's routes, and the one that is being clicked, in every 3D Viewport."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import bpy
from bpy.types import Region, RegionView3D, SpaceView3D
from bpy_extras.view3d_utils import location_3d_to_region_2d

from ...core.geometry import UP
from ...scene.data.jobs import running_jobs
from ...scene.data.units import metres_per_unit
from ...scene.routes.saved import scene_routes
from ..common.canvas import BACKGROUND, Canvas
from ..common.painter import Picture
from ..play.display import draw_note
from ..play.session import PlaySession
from .clicking import Draft
from .shapes import RUN, RouteDrawing, RouteLabel, drawing_of, layer, ring
from .watching import is_out_of_date

_PADDING, _HEIGHT, _RISE = 6, 19, 20  # pixels
_MOST_STACKED = 3
_NOTE_RISE = 52

_draw_handles: list[Any] = []


def _drawings() -> Iterator[RouteDrawing]:
    scene, space = bpy.context.scene, bpy.context.space_data
    if not (scene and isinstance(space, SpaceView3D)) or running_jobs.find(PlaySession):
        return
    routes, metre = scene_routes(scene), 1.0 / metres_per_unit(scene)
    if draft := running_jobs.find(Draft):
        yield _drafted(draft, metre)
    if routes.show and space.overlay.show_overlays:
        for index, stored in enumerate(routes.routes):
            is_active = index == routes.active_index and not draft
            stale = is_out_of_date(stored)
            if drawing := drawing_of(stored.result, stored.name, metre, is_active, stale):
                yield drawing


def _drafted(draft: Draft, metre: float) -> RouteDrawing:
    points = [point + UP * (0.05 * metre) for point in (draft.start, *draft.stops)]
    names = ["Start", *map(str, range(1, len(draft.stops))), "Goal"]
    lines = [*pairwise(points), *(pair for point in points for pair in ring(point, metre))]
    labels = [RouteLabel(name, point, RUN) for name, point in zip(names, points, strict=False)]
    return RouteDrawing(Picture([layer(lines, RUN, 1.5)]), labels, None)


def draw_in_scene() -> None:
    if region := bpy.context.region:
        for drawing in _drawings():
            drawing.picture.draw(region, through_walls=True)


def draw_on_screen() -> None:
    area, region, view = bpy.context.area, bpy.context.region, bpy.context.region_data
    if not (area and region and view):
        return
    taken: list[tuple[float, float, float]] = []
    for drawing in _drawings():
        for label in drawing.labels:
            _draw_label(region, view, label, taken, is_under=drawing.note is not None)
        note = drawing.note
        if note and (pixel := location_3d_to_region_2d(region, view, note.position)):
            pixel.y += _NOTE_RISE * Canvas().scale
            draw_note(area, region, note.text, pixel, is_warning=True)


def _draw_label(
    region: Region,
    view: RegionView3D,
    label: RouteLabel,
    taken: list[tuple[float, float, float]],
    is_under: bool,
) -> None:
    """It moves clear of those already drawn, and is left out where they crowd."""
    if (pixel := location_3d_to_region_2d(region, view, label.position)) is None:
        return
    canvas, way = Canvas(), -1 if is_under else 1
    x, width = pixel.x / canvas.scale, canvas.width_of(label.text) + 2 * _PADDING
    for row in range(_MOST_STACKED):
        y = pixel.y / canvas.scale + way * (_RISE + row * (_HEIGHT + 2))
        if all(abs(x - u) > (width + w) / 2 or abs(y - v) > _HEIGHT for u, v, w in taken):
            taken.append((x, y, width))
            canvas.box(x - width / 2, y, (width, _HEIGHT), BACKGROUND)
            canvas.text(label.text, x - width / 2 + _PADDING, y, label.color)
            return


def register() -> None:
    for draw, stage in ((draw_in_scene, "POST_VIEW"), (draw_on_screen, "POST_PIXEL")):
        _draw_handles.append(SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def unregister() -> None:
    drawing_of.cache_clear()
    while _draw_handles:
        SpaceView3D.draw_handler_remove(_draw_handles.pop(), "WINDOW")
