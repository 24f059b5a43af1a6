"""Fits a rail to geometry that the user says is one. Finding rails unaided is Generate's job."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ..arrays import Floats
from ..collision.protocol import World
from ..errors import ParkourError
from ..geometry import flat, heading, right_of
from .rail_lines import (
    SHORTEST_ZIP_LINE,
    STEEPEST_BAR,
    THICKEST_ROPE,
    USUAL_RADIUS,
    across,
    has_side,
    kinds_for,
    line_fault,
    open_side,
    slope_of,
    tidied,
)
from .rails import Rail, RailKind

# Lengths are in metres.
_SECTION_GAP = 0.1  # between the cuts across it
_FEWEST_SECTIONS, _MOST_SECTIONS = 9, 200
_BRACKET = 1.5  # a cut that is this many times the usual size has met a bracket
_STRAIGHT = 0.015  # a point that is nearer than this to the line between others is left out
_NARROWEST_LADDER = 0.25
_FLATTER = 2.0  # a ladder is at least this many times as wide as it is deep
_BESIDE, _FREE = 0.3, 0.2  # this far to each side of a rope's end, a ball of this radius is empty
_SHORTEST = 1e-3


class Fit(NamedTuple):
    """What is known of a rail before it has a kind."""

    line: Sequence[Vector]
    radius: float | None = None
    width: float | None = None  # if it is flat, as a ladder is
    normal: Vector | None = None  # square to its rungs, on either side


def likely_kind(fit: Fit, world: World) -> RailKind:
    kinds = kinds_for(fit.line)
    if RailKind.PIPE in kinds:
        if fit.width:
            return RailKind.LADDER
        return RailKind.ROPE if _hangs_free(fit, world) else RailKind.PIPE
    is_long = (fit.line[-1] - fit.line[0]).length >= SHORTEST_ZIP_LINE
    if RailKind.ZIP_LINE in kinds and (is_long or slope_of(fit.line) > STEEPEST_BAR):
        return RailKind.ZIP_LINE
    return RailKind.BAR


def _hangs_free(fit: Fit, world: World) -> bool:
    """Whether it is thin, with no floor under its lower end and no wall beside it."""
    tip, radius = min(fit.line, key=lambda point: point.z), fit.radius or 0.0
    around = (tip + heading(quarter * math.pi / 2.0) * _BESIDE for quarter in range(4))
    return radius <= THICKEST_ROPE / 2.0 and not any(world.nearest(e, _FREE) for e in around)


def fitted_rail(
    fit: Fit,
    kind: RailKind | None,
    world: World,
    size: float,
    normal: Vector | None = None,
    subject: str = "That line",
) -> Rail:
    """With no id yet. What is not given is worked out, and what cannot be a rail is refused."""
    if kind is None:
        kind = likely_kind(fit, world) if len(fit.line) > 1 else RailKind.BAR
    line = tidied(fit.line, kind)
    if fault := line_fault(line, kind):
        raise ParkourError(f"{subject} {fault}")
    radius, width = fit.radius or USUAL_RADIUS[kind] * size, fit.width or Rail.width * size
    rail = Rail("", kind.label.title(), kind, line, normal or across(line), radius, width)
    if normal or not has_side(kind):
        return rail
    side = open_side(rail, world, size)
    if fit.normal and kind is RailKind.LADDER:
        side = fit.normal if fit.normal.dot(side) >= 0.0 else -fit.normal
    return replace(rail, normal=side)


def fitted(edges: Floats) -> Fit | None:
    """Through the middles of cuts across the longest direction of (n, 2, 3) edges."""
    edges = edges[np.isfinite(edges).all(axis=(1, 2))]
    if (axes := _principal_axes(edges)) is None:
        return None
    own = edges @ axes.T
    first, last = own[..., 0].min(), own[..., 0].max()
    count = int(np.clip((last - first) / _SECTION_GAP, _FEWEST_SECTIONS, _MOST_SECTIONS))
    stations = first + (last - first) * (np.arange(count) + 0.5) / count
    cuts = [cut for station in stations if len(cut := _cut(own, station))]
    if len(cuts) < 2:
        return None
    lows, highs = (np.array([end(cut, axis=0) for cut in cuts]) for end in (np.min, np.max))
    sizes = (highs - lows)[:, 1:]
    wide, deep = np.median(sizes, axis=0)
    is_usual = (sizes <= np.array((wide, deep)) * _BRACKET + _SHORTEST).all(axis=1)
    middles = ((lows + highs) / 2.0)[is_usual if is_usual.sum() > 1 else slice(None)]
    is_ladder = wide >= max(_NARROWEST_LADDER, deep * _FLATTER)
    ends = [_extended(middles[:2], first), _extended(middles[-2:], last)]
    if is_ladder:  # Its line is straight, whatever hangs on it.
        ends = [np.array((end, *np.median(middles[:, 1:], axis=0))) for end in (first, last)]
    points = [
        Vector((each @ axes).tolist())
        for each in (ends if is_ladder else (ends[0], *middles, ends[1]))
    ]
    if not is_ladder:
        return Fit(simplified(points), float(min(wide, deep)) / 2.0 or None)
    side = right_of(flat(Vector(axes[1])))
    return Fit(points, None, float(wide), side.normalized() if side.length > _SHORTEST else None)


def _principal_axes(edges: Floats) -> Floats | None:
    """Rows, longest first. Edges count by their length, so dense detail does not pull on them."""
    middles, spans = edges.mean(axis=1), edges[:, 1] - edges[:, 0]
    lengths = np.linalg.norm(spans, axis=1)
    if lengths.sum() < _SHORTEST:
        return None
    offsets = middles - np.average(middles, axis=0, weights=lengths)
    # Points spread evenly along an edge vary by a twelfth of its square.
    spread = (offsets.T * lengths) @ offsets + (spans.T * lengths) @ spans / 12.0
    return np.asarray(np.linalg.eigh(spread)[1].T[::-1])


def _cut(edges: Floats, station: float) -> Floats:
    """Where the edges pass this distance along the first axis."""
    crossing = edges[(edges[:, 0, 0] < station) != (edges[:, 1, 0] < station)]
    start, span = crossing[:, 0], crossing[:, 1] - crossing[:, 0]
    return np.asarray(start + span * ((station - start[:, :1]) / span[:, :1]))


def _extended(pair: Floats, station: float) -> Floats:
    start, span = pair[0], pair[1] - pair[0]
    return np.asarray(start + span * (station - start[0]) / span[0])


def simplified(points: Sequence[Vector]) -> list[Vector]:
    """Leaves out the points that add no bend, by the Douglas-Peucker method."""
    way = (points[-1] - points[0]).normalized()
    gaps = [(point - points[0]).cross(way).length for point in points]
    furthest = max(range(len(points)), key=gaps.__getitem__)
    if not math.isfinite(gaps[furthest]) or gaps[furthest] < _STRAIGHT:
        return [points[0], points[-1]]
    return simplified(points[: furthest + 1])[:-1] + simplified(points[furthest:])
