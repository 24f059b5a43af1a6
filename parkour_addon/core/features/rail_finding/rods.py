"""Joins sections into rods: the thin, long things of a level, whatever they are for."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, product
from statistics import median

import numpy as np
from mathutils import Vector

from ...arrays import Floats, Ints, runs
from ...geometry import NEGLIGIBLE, UP, nearest_between
from ...progress import Steps
from ..rails import Rail, RailKind
from .room import Room
from .sections import STEP, Sections

SLACK = 1.04  # a measure may miss a limit by this factor, since facets make round things thinner
ANGLE_SLACK = math.radians(0.5)
_UPRIGHT, _LYING = math.cos(math.radians(32.0)), math.sin(math.radians(55.0))  # of an axis's Z
_NEXT = STEP * 1.8  # the most between a rod's sections in neighbouring planes
_LONGEST_GAP = 0.42  # a bracket, a knot or a post may hide the sections along this much of a rod
_WIDEST_KNOT = 0.2  # from its axis to the surface of such a thing
_SAME_WAY = math.cos(math.radians(40.0))  # a rod turns by less from one section to the next
_ASIDE, _DRIFT = 0.015, 0.12  # how far off its axis a rod may go on: at once, and for each metre
_MISMATCH = 2.0  # the cost of being aside, or of another thickness, against that of being further
_LONGEST_END = 0.25  # a rod goes on no further than this past its last section
_CUT_ENDS = 4  # the most sections that a rod's two ends can spoil
_STRAIGHT = 0.01  # a line is simplified to within this
_SHORTEST = 0.2  # a shorter rod is of no interest
_STUBBY = 1.6  # in thicknesses: a shorter lying rod is only a collar, cut sideways
_FLAT = 2.1  # a section with sides in a higher ratio is a board's or a strap's
_IN_A_SLICE = 2000  # sections, which take a few milliseconds
_CELLS = 2**20  # along each side of the grid, which wraps round


@dataclass(frozen=True, eq=False)
class Rod:
    line: tuple[Vector, ...]  # from its lower end
    thickness: float
    thinness: float
    radius: float  # to its farthest corner
    is_square: bool
    is_upright: bool
    colliders: tuple[int, ...]  # their indices, with the one that has most of it first

    @cached_property
    def length(self) -> float:
        return sum((end - start).length for start, end in pairwise(self.line))

    @cached_property
    def way(self) -> Vector:
        return (self.line[-1] - self.line[0]).normalized()

    @cached_property
    def middle(self) -> Vector:
        return self.line[0].lerp(self.line[-1], 0.5)

    @property
    def slope(self) -> float:
        return math.asin(min(1.0, abs(self.way.z)))

    @property
    def is_flat(self) -> bool:
        return self.thickness > _FLAT * self.thinness

    def fits(self, thinnest: float, thickest: float, shortest: float) -> bool:
        is_thick_enough = thinnest / SLACK <= self.thickness <= thickest * SLACK
        return is_thick_enough and not self.is_flat and self.length * SLACK >= shortest

    def places(self, spacing: float) -> list[tuple[Vector, Vector]]:
        """Evenly along it, each with the direction there."""
        count = max(1, round(self.length / spacing))
        step, found = self.length / count, []
        along = step / 2
        for start, end in pairwise(self.line):
            length, way = (end - start).length, (end - start).normalized()
            while along < length:
                found.append((start + way * along, way))
                along += step
            along -= length
        return found

    def part(self, start: float, end: float) -> "Rod":
        """Between two distances along it."""
        path = Rail("", "", RailKind.BAR, self.line)
        marked = zip(path.marks, path.line, strict=True)
        inner = (point for mark, point in marked if start + _STRAIGHT < mark < end - _STRAIGHT)
        return replace(self, line=(path.at(start), *inner, path.at(end)))

    def nearest(self, point: Vector) -> Vector:
        places = (nearest_between(point, *ends) for ends in pairwise(self.line))
        return min(places, key=lambda place: (place - point).length_squared)


def rods_of(sections: Sections, room: Room) -> Steps[list[Rod]]:
    """A rod is upright or lying. One that bends from one to the other is cut there."""
    rods, rise = [], np.abs(sections.axis[:, 2])
    for is_upright, chosen in ((True, rise > _UPRIGHT), (False, rise < _LYING)):
        some = sections.rows(chosen)
        for chain in _chains((yield from _joints(some, room))):
            rod = _rod(some, chain, is_upright)
            if rod and rod.length >= max(_SHORTEST, 0.0 if is_upright else _STUBBY * rod.thickness):
                rods.append(rod)
            yield 1.0
    return rods


def close_pairs(points: Floats, reach: float) -> Iterator[tuple[Ints, Ints]]:
    """The rows of each two points within `reach` of each other, once, in several batches."""
    strides = np.array([_CELLS**2, _CELLS, 1])
    keys = np.floor(points / reach + _CELLS / 2).astype(np.int64) % _CELLS @ strides
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    for start in range(0, len(keys), _IN_A_SLICE):
        firsts, seconds = [], []
        for x, y in product((-1, 0, 1), repeat=2):
            column = keys[start : start + _IN_A_SLICE] + strides @ (x, y, 0)
            low, high = keys.searchsorted(column - 1), keys.searchsorted(column + 1, "right")
            rows, others = runs(low, high - low)
            is_once = rows + start < others
            firsts.append(order[rows[is_once] + start])
            seconds.append(order[others[is_once]])
        first, second = np.concatenate(firsts), np.concatenate(seconds)
        is_close = np.linalg.norm(points[first] - points[second], axis=1) <= reach
        yield first[is_close], second[is_close]


def _joints(sections: Sections, room: Room) -> Steps[list[int]]:
    """Section n has the faces 2n and 2n + 1. Gives the face that each is joined to, or -1."""
    found = [np.empty((0, 4))]
    for first, second in close_pairs(sections.centre, _LONGEST_GAP):
        found.append(_possible_joints(sections, first, second))
        yield 0.0
    possible = np.concatenate(found)
    possible = possible[np.argsort(possible[:, 0], kind="stable")]
    joints = [-1] * (2 * len(sections.centre))
    for count, (one, other, is_gap) in enumerate(possible[:, 1:].astype(np.intp).tolist()):
        is_free = joints[one] < 0 and joints[other] < 0
        if is_free and (not is_gap or _is_filled(sections.centre[[one // 2, other // 2]], room)):
            joints[one], joints[other] = other, one
        if not count % (10 * _IN_A_SLICE):
            yield 0.0
    return joints


def _is_filled(ends: Floats, room: Room) -> bool:
    """Whether the line between two places is in something solid all the way."""
    start, end = map(Vector, ends.tolist())
    way = (end - start).normalized()
    one = (way.cross(UP) if abs(way.z) < _UPRIGHT else way.orthogonal()).normalized()

    def is_inside(place: Vector) -> bool:
        across = ((each, -each) for each in (one, way.cross(one)))
        return any(all(room.ray(place, each, _WIDEST_KNOT) for each in both) for both in across)

    places = (start.lerp(end, share) for share in (0.5, 0.35, 0.65, 0.2, 0.8))
    return all(room.touches(each, _ASIDE) or is_inside(each) for each in places)


def _possible_joints(sections: Sections, first: Ints, second: Ints) -> Floats:
    """Rows of a cost, two faces, and whether there is a gap between them."""
    chord = sections.centre[second] - sections.centre[first]
    apart = np.linalg.norm(chord, axis=1)
    one, other = sections.axis[first], sections.axis[second]
    out, into = (np.einsum("ij,ij->i", each, chord) for each in (one, other))
    turn = np.einsum("ij,ij->i", one, other)
    # The chord of an arc runs half way between the directions at its ends.
    mean = one + other * np.where(turn < 0.0, -1.0, 1.0)[:, None]
    aside = np.linalg.norm(np.cross(chord, mean), axis=1) / np.linalg.norm(mean, axis=1)
    thick, thicker = np.sort((sections.thickness[first], sections.thickness[second]), axis=0)
    is_possible = (np.abs(turn) > _SAME_WAY) & (np.minimum(abs(out), abs(into)) > _SAME_WAY * apart)
    is_possible &= (apart > NEGLIGIBLE) & (aside < _ASIDE + thick / 2 + _DRIFT * apart)
    cost = apart + _MISMATCH * (aside + thicker - thick)
    rows = (cost, 2 * first + (out > 0.0), 2 * second + (into < 0.0), apart > _NEXT)
    return np.asarray(np.stack(rows, axis=1)[is_possible])


def _chains(joints: list[int]) -> Iterator[list[int]]:
    """Each has the face by which it enters each of its sections. A ring is opened anywhere."""
    is_seen = [False] * (len(joints) // 2)
    ends = [face for face, other in enumerate(joints) if other < 0]
    for first in (*ends, *range(0, len(joints), 2)):
        chain, face = [], first
        while face >= 0 and not is_seen[face // 2]:
            is_seen[face // 2] = True
            chain.append(face)
            face = joints[face ^ 1]
        if chain:
            yield chain


def _rod(sections: Sections, chain: list[int], is_upright: bool) -> Rod | None:
    # Where a plane passes through a rod's end, the outline is open and its centre is off the axis.
    closed = [face for face in chain if not sections.is_open[face // 2]]
    chain = closed if closed and len(closed) >= len(chain) - _CUT_ENDS else chain
    rows = np.array(chain) // 2
    if len(rows) == 1 and sections.reach[rows[0]].sum() < _SHORTEST:
        return None
    tips = _tip(sections, rows, chain[0] % 2), _tip(sections, rows[::-1], 1 - chain[-1] % 2)
    line = simplified(np.vstack((tips[0], sections.centre[rows], tips[1])), _STRAIGHT)
    measures = (sections.thickness, sections.thinness, sections.radius, sections.is_square)
    thickness, thinness, radius, squareness = (median(each[rows].tolist()) for each in measures)
    colliders = Counter(sections.collider[rows].tolist())
    return Rod(
        tuple(line if line[0].zyx[:] < line[-1].zyx[:] else reversed(line)),
        thickness,
        thinness,
        radius,
        squareness > 0.5,
        is_upright,
        tuple(sorted(colliders, key=lambda index: (-colliders[index], index))),
    )


def _tip(sections: Sections, rows: Ints, face: int) -> Floats:
    """Where a rod ends, beyond the first of its sections."""
    centre, way = sections.centre[rows[0]], sections.axis[rows[0]] * (1.0 if face else -1.0)
    if len(rows) > 1:  # twisted faces tilt one section's axis, but do not move its centre
        way = centre - sections.centre[rows[1]]
    onward = min(sections.reach[rows[0], face], _LONGEST_END)
    return np.asarray(centre + way * (onward / np.linalg.norm(way)))


def simplified(points: Floats | Sequence[Vector], tolerance: float) -> list[Vector]:
    """The line with only the points that it needs, after Douglas and Peucker."""
    rows = np.asarray(points, dtype=np.float64)
    kept, waiting = [0], [len(rows) - 1]
    while waiting:
        first, last = kept[-1], waiting[-1]
        offsets, chord = rows[first + 1 : last] - rows[first], rows[last] - rows[first]
        shares = (offsets @ chord / max(chord @ chord, NEGLIGIBLE**2)).clip(0.0, 1.0)
        errors = ((offsets - shares[:, None] * chord) ** 2).sum(axis=1)
        if len(errors) and errors.max() > tolerance**2:
            waiting.append(first + 1 + int(errors.argmax()))
        else:
            kept.append(waiting.pop())
    return [Vector(each) for each in rows[kept].tolist()]
