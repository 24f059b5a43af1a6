"""The layers that draw rails. Each kind has a shape of its own, as well as a colour.

A rail's line lies inside the mesh that it marks, so each shape is drawn just outside that.
"""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from mathutils import Vector

from ...core.features.rail_rules import RailEnd
from ...core.features.rails import Rail, RailKind
from ...core.geometry import FORWARD, RIGHT, UP, flat
from ..common.canvas import Color
from ..common.painter import Layer, as_points, filled
from ..common.sketch import arc, ball, ring, segments
from .shapes import BROKEN, MOUNT, NORMAL, POINT, TWO_WAY

COLORS: dict[RailKind, Color] = {
    RailKind.LADDER: (1.0, 0.90, 0.25, 1.0),
    RailKind.PIPE: (0.25, 0.90, 0.90, 1.0),
    RailKind.BAR: (1.0, 0.50, 0.85, 1.0),
    RailKind.ZIP_LINE: (0.70, 0.58, 1.0, 1.0),
    RailKind.ROPE: (0.90, 0.68, 0.45, 1.0),
}

# Metres, for a character of size 1.
_CLEAR = 0.02  # of the mesh
_MARK = 0.1
_RUNG_GAP, _RING_GAP, _ARROW_GAP, _TWIST = 0.3, 0.5, 0.8, 0.25
_SIDE_LENGTH = 0.45
_FOOT = 0.2  # the radius of the ring on the ground
_MOST_MARKS = 400  # on one rail, however long it is
_SIDES = 12  # of a ring round a rail


def rail_layers(
    rails: Sequence[Rail], size: float, faulty: Collection[Rail] = (), weight: float = 1.0
) -> list[Layer]:
    """A faulty rail is red, and has a cross on its middle."""
    layers = []
    for kind, shape in _SHAPES.items():
        for is_faulty, color in ((False, COLORS[kind]), (True, BROKEN)):
            chosen = (each for each in rails if each.kind is kind and (each in faulty) == is_faulty)
            lines = (point for rail in chosen for point in shape(rail, size))
            layers.append(_layer("faulty " * is_faulty + kind.label, lines, color, 2.0 * weight))
    sides = (point for rail in rails if rail.kind.is_braced for point in _side(rail, size))
    middles = [rail.at(rail.length / 2) for rail in rails if rail in faulty]
    layers += [_layer("rail sides", sides, NORMAL, 2.5 * weight), _crosses(middles, size)]
    return filled(*layers)


def unusable_layers(lines: Sequence[Sequence[Vector]], size: float) -> list[Layer]:
    """For the rails that are left out of the network."""
    drawn = _layer("unusable rails", (p for line in lines for p in segments(line)), BROKEN, 2.0)
    crosses = _crosses([end for line in lines if line for end in (line[0], line[-1])], size)
    return filled(drawn, crosses)


def end_layers(ends: Sequence[RailEnd], size: float) -> list[Layer]:
    """An arrowhead points at the hands of an entry, and at the feet of an exit."""
    layers = []
    for name, color, is_entry in (("entries", TWO_WAY, True), ("exits", MOUNT, False)):
        lines: list[Vector] = []
        for end in (e for e in ends if (e.is_entry if is_entry else e.is_exit)):
            # With no ground in reach, it is a catch or a fall.
            feet = end.ground + UP * (_CLEAR * size) if end.ground else None
            away = feet or end.hands - UP * (_SIDE_LENGTH * 2 * size)
            start, tip = (away, end.hands) if is_entry else (end.hands, away)
            lines += _arrow(start.lerp(tip, 0.55), start.lerp(tip, 0.95), size)
            lines += ring(feet, _FOOT * size * (1.0 if is_entry else 0.7)) if feet else ()
        layers.append(_layer(name, lines, color, 2.0))
    return filled(*layers)


def end_marks(places: Iterable[Vector], size: float) -> Layer:
    lines = (point for place in places for point in ball(place, _MARK * size, _SIDES))
    return _layer("rail ends", lines, POINT, 2.0)


def _layer(name: str, lines: Iterable[Vector], color: Color, width: float) -> Layer:
    return Layer(name, as_points(lines), color, width)


def _crosses(places: Sequence[Vector], size: float) -> Layer:
    arms = [(level + UP * up) * (_MARK * 2 * size) for level in (RIGHT, FORWARD) for up in (1, -1)]
    lines = (place + arm * sign for place in places for arm in arms for sign in (1, -1))
    return _layer("rail faults", lines, BROKEN, 4.0)


def _axes(rail: Rail, along: float) -> tuple[Vector, Vector]:
    """Square to the line: out to the side that shows, and across."""
    way = rail.tangent(along)
    across = way.cross(rail.normal if rail.kind.is_upright else UP)
    across = across.normalized() if across.length else way.orthogonal().normalized()
    return across.cross(way), across


def _spaced(rail: Rail, gap: float) -> list[float]:
    """With both ends."""
    count = min(_MOST_MARKS, max(1, round(rail.length / gap)))
    return [rail.length * index / count for index in range(count + 1)]


def _beside(rail: Rail, out: float, across: float = 0.0) -> list[Vector]:
    """The segments of the line, moved square to itself."""
    frames = ((rail.at(along), *_axes(rail, along)) for along in rail.marks)
    return segments(place + one * out + other * across for place, one, other in frames)


def _ring(rail: Rail, along: float, radius: float) -> list[Vector]:
    out, across = _axes(rail, along)
    return segments(arc(rail.at(along), out * radius, across * radius, sides=_SIDES))


def _arrow(start: Vector, tip: Vector, size: float) -> list[Vector]:
    """Its head has four barbs, so that it shows from every side."""
    way = (tip - start).normalized()
    one = (way.cross(UP) if flat(way).length else RIGHT).normalized() * (_MARK * size / 2)
    back = tip - way * (_MARK * size * 1.3)
    barbs = (back + each * sign for each in (one, one.cross(way)) for sign in (1, -1))
    return [start, tip, *(point for barb in barbs for point in (tip, barb))]


def _side(rail: Rail, size: float) -> list[Vector]:
    start = rail.at(rail.length / 2) + rail.normal * rail.radius
    return _arrow(start, start + rail.normal * (_SIDE_LENGTH * size), size)


def _ladder(rail: Rail, size: float) -> Iterator[Vector]:
    clear, half = rail.radius + _CLEAR * size, rail.width / 2
    yield from (*_beside(rail, clear, half), *_beside(rail, clear, -half))
    for along in _spaced(rail, _RUNG_GAP * size)[1:-1]:
        out, across = _axes(rail, along)
        yield from (rail.at(along) + out * clear + across * each for each in (half, -half))


def _pipe(rail: Rail, size: float) -> Iterator[Vector]:
    """A tube with rings."""
    clear = rail.radius + _CLEAR * size
    yield from (*_beside(rail, 0.0, clear), *_beside(rail, 0.0, -clear))
    for along in _spaced(rail, _RING_GAP * size):
        yield from _ring(rail, along, clear * 1.3)


def _bar(rail: Rail, size: float) -> Iterator[Vector]:
    """A double line, with a disc at each end."""
    clear = rail.radius + _CLEAR * size
    yield from (*_beside(rail, clear), *_beside(rail, -clear))
    for along in (0.0, rail.length):
        yield from _ring(rail, along, clear + _MARK * size)


def _zip_line(rail: Rail, size: float) -> Iterator[Vector]:
    """A line with arrowheads downhill."""
    clear = rail.radius + _CLEAR * size
    yield from _beside(rail, clear)
    for along in _spaced(rail, _ARROW_GAP * size)[1:]:
        tip = rail.at(along) + _axes(rail, along)[0] * clear
        yield from _arrow(tip - rail.tangent(along) * (_MARK * size), tip, size * 1.5)


def _rope(rail: Rail, size: float) -> Iterator[Vector]:
    """A twist, under a ball at the anchor."""
    clear, twist = rail.radius + _CLEAR * size, []
    for low, high in pairwise(_spaced(rail, _TWIST * size)):
        out, across = _axes(rail, low)
        for share in np.linspace(0.0, 1.0, _SIDES // 2 + 1).tolist():
            offset = out * math.cos(share * math.tau) + across * math.sin(share * math.tau)
            twist.append(rail.at(low + (high - low) * share) + offset * clear)
    yield from (*segments(twist), *ball(rail.line[-1], clear + _MARK * size, _SIDES))


_SHAPES: dict[RailKind, Callable[[Rail, float], Iterator[Vector]]] = {
    RailKind.LADDER: _ladder,
    RailKind.PIPE: _pipe,
    RailKind.BAR: _bar,
    RailKind.ZIP_LINE: _zip_line,
    RailKind.ROPE: _rope,
}
