"""Draws the scene's routes, and the one that is being clicked, in every 3D Viewport."""

from collections.abc import Iterator
from itertools import pairwise

import bpy
from bpy.types import SpaceView3D

from ...core.geometry import UP
from ...scene.data.jobs import running_jobs
from ...scene.data.units import metres_per_unit
from ...scene.routes.saved import scene_routes
from ..common.canvas import GAP, LABEL_HEIGHT, Canvas
from ..common.painter import Picture
from ..play.session import PlaySession
from .clicking import Draft
from .shapes import RUN, RouteDrawing, RouteLabel, drawing_of, layer, ring
from .watching import is_out_of_date

# Interface units above a point.
_LABEL_RISE = 20
_NOTE_RISE = 52

_MOST_STACKED = 3  # labels at one place
_DRAFT_LIFT = 0.05  # metres off the ground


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
    points = [point + UP * (_DRAFT_LIFT * metre) for point in (draft.start, *draft.stops)]
    names = ["Start", *map(str, range(1, len(draft.stops))), "Goal"]
    lines = [*pairwise(points), *(pair for point in points for pair in ring(point, metre))]
    labels = [RouteLabel(name, point, RUN) for name, point in zip(names, points, strict=False)]
    return RouteDrawing(Picture([layer(lines, RUN, 1.5)]), labels, None)


def draw_in_scene() -> None:
    for drawing in _drawings():
        drawing.picture.draw(through_walls=True)


def draw_on_screen() -> None:
    taken: list[tuple[float, float, float]] = []
    for drawing in _drawings():
        for label in drawing.labels:
            _draw_label(label, taken, is_under=drawing.note is not None)
        if note := drawing.note:
            Canvas().note(note.text, note.position, is_warning=True, rise=_NOTE_RISE)


def _draw_label(label: RouteLabel, taken: list[tuple[float, float, float]], is_under: bool) -> None:
    """It moves clear of those already drawn, and is left out where they crowd."""
    canvas, way = Canvas(), -1 if is_under else 1
    if (place := canvas.place_of(label.position)) is None:
        return
    x, width = place.x, canvas.width_of(label.text) + 2 * GAP
    for row in range(_MOST_STACKED):
        y = place.y + way * (_LABEL_RISE + row * (LABEL_HEIGHT + 1))
        if all(abs(x - u) > (width + w) / 2 or abs(y - v) > LABEL_HEIGHT for u, v, w in taken):
            taken.append((x, y, width))
            canvas.label(label.text, x, y, label.color)
            return
