"""What is drawn of a route: lines and labels, in Blender units. It needs no window."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...core.geometry import UP, heading
from ...scene.routes.results import RouteResult, parsed
from ..common.canvas import Color
from ..common.painter import Layer, Picture

RUN: Color = (0.25, 0.75, 1.0, 1.0)
MOVE: Color = (1.0, 0.58, 0.22, 1.0)
BLOCKED: Color = (1.0, 0.25, 0.22, 1.0)
FADED: Color = (0.62, 0.62, 0.66, 0.8)
_WIDTH, _QUIET_WIDTH = 3.5, 1.5
_LIFT, _RING = 0.08, 0.35  # metres


class RouteLabel(NamedTuple):
    text: str
    position: Vector
    color: Color


class RouteDrawing(NamedTuple):
    picture: Picture
    labels: list[RouteLabel]  # the most important first
    note: RouteLabel | None  # what stops the route


@lru_cache(maxsize=64)
def drawing_of(
    text: str, name: str, metre: float, is_active: bool, is_stale: bool
) -> RouteDrawing | None:
    """`text` is a route's result, and `metre` is the length of one in Blender units."""
    if (result := parsed(text)) is None:
        return None
    path = [Vector(point) + UP * (_LIFT * metre) for point in result.path]
    moving = {index for _, first, last in result.moves for index in range(first, last)}
    pieces = list(enumerate(pairwise(path)))
    lines = {
        RUN: [piece for index, piece in pieces if index not in moving],
        MOVE: [piece for index, piece in pieces if index in moving],
        BLOCKED: list[tuple[Vector, Vector]](),
    }
    lines[BLOCKED if result.problem else RUN] += ring(path[-1], metre)
    labels, note = [RouteLabel(f"{name}: {result.seconds:.1f} s", path[-1], RUN)], None
    if result.problem:
        spot = Vector(result.obstacle) if result.obstacle else path[-1]
        lines[BLOCKED] += [(path[-1], spot), *_cross(spot, metre)]
        labels = [RouteLabel(f"{name}: closest point", path[-1], BLOCKED)]
        note = RouteLabel(result.problem, spot, BLOCKED) if is_active and not is_stale else None
    if is_stale:
        labels = [RouteLabel(f"{name}: out of date", path[-1], FADED)]
    elif is_active:
        labels += _move_labels(result, path)
    width = _WIDTH if is_active else _QUIET_WIDTH
    layers = [layer(pairs, FADED if is_stale else c, width) for c, pairs in lines.items() if pairs]
    return RouteDrawing(Picture(layers), labels, note)


def layer(pairs: Iterable[tuple[Vector, Vector]], color: Color, width: float = _WIDTH) -> Layer:
    vertices = np.array([point[:] for pair in pairs for point in pair], dtype=np.float32)
    return Layer("Route", vertices, color, width)


def ring(centre: Vector, metre: float) -> list[tuple[Vector, Vector]]:
    return list(pairwise(centre + heading(n * math.tau / 24) * (_RING * metre) for n in range(25)))


def _cross(centre: Vector, metre: float) -> list[tuple[Vector, Vector]]:
    arms = (Vector((x, y, 1.0)) * (_RING * metre / 2) for x in (-1, 1) for y in (-1, 1))
    return [(centre - arm, centre + arm) for arm in arms]


def _move_labels(result: RouteResult, path: Sequence[Vector]) -> Iterator[RouteLabel]:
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
            yield RouteLabel(name if count == 1 else f"{name} ({count})", middle, MOVE)
