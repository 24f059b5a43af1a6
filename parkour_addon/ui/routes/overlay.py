"""Draws the scene's routes, and the one that is being clicked, in every 3D Viewport."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

import bpy
from bpy.types import SpaceView3D
from mathutils import Vector

from ...core.geometry import UP, heading, right_of
from ...scene.data.jobs import running_jobs
from ...scene.data.route_properties import StoredRoute, scene_routes
from ...scene.data.units import metres_per_unit
from ...scene.routes.results import RouteResult, parsed
from ...scene.routes.saved import stops_of
from ..common.canvas import GAP, LABEL_HEIGHT, Canvas, Color
from ..common.painter import Layer, Picture, as_points
from ..common.sketch import Label, ring, segments
from ..common.viewport import shows_overlays
from ..play.session import PlaySession
from .clicking import Draft
from .direction import in_words
from .watching import is_out_of_date

RUN: Color = (0.25, 0.75, 1.0, 1.0)
MOVE: Color = (1.0, 0.58, 0.22, 1.0)
BLOCKED: Color = (1.0, 0.25, 0.22, 1.0)
NOTE: Color = (1.0, 0.9, 0.35, 1.0)
FADED: Color = (0.62, 0.62, 0.66, 0.8)
_WIDTH, _QUIET_WIDTH = 3.5, 1.5
_LIFT, _RING, _ARROW = 0.08, 0.35, 1.0  # metres

# Interface units above a point.
_LABEL_RISE = 20
_NOTE_RISE = 52

_MOST_STACKED = 3  # labels at one place
_DRAFT_LIFT = 0.05  # metres off the ground


class RouteDrawing(NamedTuple):
    picture: Picture
    labels: list[Label]  # the most important first
    note: Label | None  # what stops the route
    is_under: bool = False  # the labels hang under their points


@lru_cache(maxsize=64)
def drawing_of(
    text: str, name: str, metre: float, is_active: bool, is_stale: bool
) -> RouteDrawing | None:
    """`text` is a route's result, and `metre` is the length of one in Blender units."""
    if (result := parsed(text)) is None:
        return None
    path = [Vector(point) + UP * (_LIFT * metre) for point in result.path]
    moving = {index for _, first, last in result.moves for index in range(first, last)}
    lines: dict[Color, list[Vector]] = {RUN: [], MOVE: [], BLOCKED: []}
    for index, piece in enumerate(pairwise(path)):
        lines[MOVE if index in moving else RUN] += piece
    lines[BLOCKED if result.problem else RUN] += ring(path[-1], _RING * metre)
    labels, note = [Label(path[-1], f"{name}: {result.seconds:.1f} s", RUN)], None
    if result.problem:
        spot = Vector(result.obstacle) if result.obstacle else path[-1]
        lines[BLOCKED] += [path[-1], spot, *_cross(spot, metre)]
        labels = [Label(path[-1], f"{name}: closest point", BLOCKED)]
        note = Label(spot, result.problem, BLOCKED) if is_active and not is_stale else None
    if is_stale:
        labels = [Label(path[-1], f"{name}: out of date", FADED)]
    elif is_active:
        labels += _move_labels(result, path)
    width = _WIDTH if is_active else _QUIET_WIDTH
    layers = [_layer(ends, FADED if is_stale else c, width) for c, ends in lines.items() if ends]
    return RouteDrawing(Picture(layers), labels, note, note is not None)


def _layer(ends: list[Vector], color: Color, width: float) -> Layer:
    return Layer("Route", as_points(ends), color, width)


def _cross(centre: Vector, metre: float) -> list[Vector]:
    arms = (Vector((x, y, 1.0)) * (_RING * metre / 2) for x in (-1, 1) for y in (-1, 1))
    return [end for arm in arms for end in (centre - arm, centre + arm)]


def _move_labels(result: RouteResult, path: Sequence[Vector]) -> Iterator[Label]:
    """A move that follows itself, as a shimmy does, is named once."""
    for name, group in groupby(result.moves, lambda move: move[0]):
        spans: list[list[int]] = []
        for _, first, last in group:
            if spans and first <= spans[-1][1] + 1:
                spans[-1][1:] = last, spans[-1][2] + 1
            else:
                spans.append([first, last, 1])
        for first, last, count in spans:
            middle = path[min((first + last) // 2, len(path) - 1)]
            yield Label(middle, name if count == 1 else f"{name} ({count})", MOVE)


def _drawings() -> Iterator[RouteDrawing]:
    scene, space = bpy.context.scene, bpy.context.space_data
    if not (scene and isinstance(space, SpaceView3D)) or running_jobs.find(PlaySession):
        return
    routes, metre = scene_routes(scene), 1.0 / metres_per_unit(scene)
    if draft := running_jobs.find(Draft):
        yield _drafted(draft, metre)
    if routes.show and shows_overlays():
        for index, stored in enumerate(routes.routes):
            is_active = index == routes.active_index and not draft
            stale = is_out_of_date(stored)
            if is_active and not stored.leader:
                yield _directions(stored, metre)
            if drawing := drawing_of(stored.result, stored.name, metre, is_active, stale):
                yield drawing


def _directions(stored: StoredRoute, metre: float) -> RouteDrawing:
    """Each waypoint's notes in words, with an arrow for its facing."""
    labels, lines = [], []
    for marker, notes in stops_of(stored):
        if marker is None or not (text := in_words(notes)):
            continue
        place = marker.matrix_world.translation + UP * (_LIFT * metre)
        labels.append(Label(place, text, NOTE))
        if notes.use_facing:
            ahead = heading(notes.facing) * (_ARROW * metre)
            barbs = (place + ahead * 0.75 + right_of(ahead) * side for side in (-0.15, 0.15))
            lines += [end for tail in (place, *barbs) for end in (tail, place + ahead)]
    return RouteDrawing(Picture([_layer(lines, NOTE, _WIDTH)] if lines else []), labels, None, True)


def _drafted(draft: Draft, metre: float) -> RouteDrawing:
    points = [point + UP * (_DRAFT_LIFT * metre) for point in (draft.start, *draft.stops)]
    names = ["Start", *map(str, range(1, len(draft.stops))), "Goal"]
    lines = segments(points) + [end for point in points for end in ring(point, _RING * metre)]
    labels = [Label(point, name, RUN) for name, point in zip(names, points, strict=False)]
    return RouteDrawing(Picture([_layer(lines, RUN, _QUIET_WIDTH)]), labels, None)


def draw_in_scene() -> None:
    for drawing in _drawings():
        drawing.picture.draw(through_walls=True)


def draw_on_screen() -> None:
    taken: list[tuple[float, float, float]] = []
    for drawing in _drawings():
        for label in drawing.labels:
            _draw_label(label, taken, drawing.is_under)
        if note := drawing.note:
            Canvas().note(note.text, note.position, is_warning=True, rise=_NOTE_RISE)


def _draw_label(label: Label, taken: list[tuple[float, float, float]], is_under: bool) -> None:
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
