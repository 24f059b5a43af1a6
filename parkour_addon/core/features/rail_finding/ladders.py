"""Finds ladders: even rows of rungs, one above another, with room for a climber."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from mathutils import Vector

from ...geometry import DOWN, UP, flat, right_of
from ..chaining import chain_from, followers_of
from ..network import kd_tree
from ..rails import RailKind
from .candidate import Candidate
from .joints import Joints
from .rods import ANGLE_SLACK, SLACK, Rod, simplified
from .room import BODY, Room, is_most

_FEWEST_RUNGS = 4
_CLOSEST, _FARTHEST = 0.2, 0.4  # between rungs
_NARROWEST, _WIDEST = 0.26, 1.25  # a rung of 0.3 shows less between the sides; any wider is a fence
_DEEPEST = 0.16  # a deeper rung is a shelf or a stair's tread
_MOST_LEAN = math.radians(25.0)
_LEVEL = math.radians(10.0)  # a rung slopes by less
_PARALLEL = math.cos(math.radians(12.0))
_OFF_CENTRE = 0.12  # how far to one side the next rung may be
_UNEVEN = 0.25  # of the usual spacing: a chair's rails and slats differ by more
_LEANS = math.sin(math.radians(6.0))  # a ladder that leans by more is climbed on its upper side
_FURNITURE = 1.2  # a lower row may be the back of a chair, or the handles of a chest of drawers
_GRILLE = 0.9  # how far beside a ladder the uprights of a grille are sought
_STOUTER = 1.3  # the factor by which a frame is thicker than its glazing bars
_TURNS_A_CORNER = 0.4  # a rung that meets a longer rod than this is part of a railing or a rack
_BEHIND, _ABOVE = 0.1, 0.09  # where a shelf or a tread is sought, from a rung's surface
_BESIDE_THE_MIDDLE = 0.08
_CLIMBER, _APPROACH = 0.38, 0.9  # in front of the rungs
_STRAIGHT = 0.03  # rungs this near to a straight line are on it


def ladders_among(
    rods: Sequence[Rod], joints: Joints, room: Room
) -> Iterator[tuple[Candidate | None, list[Rod]]]:
    """Each row of rungs, with its rods and its sides. Not every row is a ladder."""
    rows = {}
    for row in _rows([rod for rod in rods if _could_be_rung(rod)]):
        for rungs in _even_runs(row):
            touching = Counter(other for rung in rungs for other in joints.near(rung))
            rows[tuple(rungs)] = [e for e, count in touching.items() if e.is_upright and count > 1]
    all_sides = {side for sides in rows.values() for side in sides}
    for own, sides in rows.items():
        rungs = list(own)
        is_ladder = _is_proportioned(rungs, sides) and not (
            _is_framed(rungs, sides)
            or _turns_corners(rungs, joints)
            or _is_in_a_grille(rungs, sides, all_sides, joints)
        )
        yield _ladder(rungs, sides, room) if is_ladder else None, [*rungs, *sides]


def _could_be_rung(rod: Rod) -> bool:
    is_level = not rod.is_upright and rod.slope < _LEVEL and rod.thickness <= _DEEPEST
    return is_level and _NARROWEST <= _width(rod) <= _WIDEST


def _width(rung: Rod) -> float:
    return (rung.line[-1] - rung.line[0]).length


def _centre(rung: Rod) -> Vector:
    """A bent rung's is not between its ends."""
    return rung.middle if len(rung.line) == 2 else rung.places(rung.length)[0][0]


def _rows(rungs: list[Rod]) -> Iterator[list[Rod]]:
    """Each rung is followed by the nearest one above it, so a louvre has no row of far slats."""
    centres = list(map(_centre, rungs))
    tree, steps = kd_tree(centres), []
    for index, rung in enumerate(rungs):
        for centre, other, apart in tree.find_range(centres[index], _FARTHEST * SLACK):
            step = centre - centres[index]
            # Rungs are set by eye, so one step may lean more than the ladder does.
            is_above = step.z > max(rung.thinness, apart * math.cos(_MOST_LEAN + _LEVEL))
            is_alike = abs(rung.way.dot(rungs[other].way)) > _PARALLEL
            if is_above and is_alike and abs(step.dot(rung.way)) < _OFF_CENTRE:
                steps.append((apart, index, other))
    following = followers_of((index, other) for _, index, other in sorted(steps))
    for first in sorted(following.keys() - following.values()):
        yield [rungs[index] for index in chain_from(first, following)]


def _even_runs(row: list[Rod]) -> Iterator[list[Rod]]:
    gaps = [(_centre(upper) - _centre(lower)).length for lower, upper in pairwise(row)]
    usual = median(gaps)
    if usual * SLACK >= _CLOSEST:
        breaks = [index + 1 for index, gap in enumerate(gaps) if abs(gap - usual) > _UNEVEN * usual]
        for first, last in pairwise((0, *breaks, len(row))):
            if last - first >= _FEWEST_RUNGS:
                yield row[first:last]


def _is_proportioned(rungs: list[Rod], sides: list[Rod]) -> bool:
    rise = _centre(rungs[-1]) - _centre(rungs[0])
    shortest = max(median(map(_width, rungs)), 0.0 if sides else _FURNITURE)
    return rise.length * SLACK >= shortest and rise.angle(UP) <= _MOST_LEAN + ANGLE_SLACK


def _turns_corners(rungs: list[Rod], joints: Joints) -> bool:
    def lengths_met(rung: Rod) -> list[float]:
        lying = (each for each in joints.near(rung) if not each.is_upright)
        return [each.length for each in lying if abs(each.way.dot(rung.way)) < _PARALLEL]

    met = list(map(lengths_met, rungs))
    is_low = (_centre(rungs[-1]) - _centre(rungs[0])).length < _FURNITURE
    if is_low and any(met[:-1]):  # as at the seat of a chair
        return True
    return is_most([max(each, default=0.0) > _TURNS_A_CORNER for each in met])


def _is_in_a_grille(rungs: list[Rod], sides: list[Rod], taken: set[Rod], joints: Joints) -> bool:
    """Whether more uprights like its sides go on in its plane, and are no other ladder's."""
    front = right_of(rungs[0].way)
    more = {
        other
        for side in sides
        for other in joints.beside(side, _GRILLE) - taken
        if abs((other.nearest(side.middle) - side.middle).dot(front)) < _STRAIGHT
        and other.thickness < _STOUTER * side.thickness
        and other.is_square == side.is_square
    }
    return len(more) > 1


def _is_framed(rungs: list[Rod], sides: list[Rod]) -> bool:
    """Glazing bars cross a mullion, or lie between a head and a sill that are both stouter."""
    across = sorted(side.middle.dot(rungs[0].way) for side in sides if side.is_square)
    if sum(far - near > _NARROWEST / 2 for near, far in pairwise(across)) > 1:
        return True
    usual = median(rung.thinness for rung in rungs[1:-1])
    return all(rungs[end].thinness > _STOUTER * usual for end in (0, -1))


def _ladder(rungs: list[Rod], sides: list[Rod], room: Room) -> Candidate | None:
    centres = list(map(_centre, rungs))
    ways = (rung.way * math.copysign(1.0, rung.way.dot(rungs[0].way)) for rung in rungs)
    front = right_of(flat(sum(ways, Vector()))).normalized()
    depth = median(rung.thickness for rung in rungs) / 2
    normal = _climbers_side(centres, front, room)
    if normal is None or _is_filled_in(centres, normal, depth, room):
        return None
    parts = Counter(index for rung in rungs for index in rung.colliders)
    colliders = (*(index for index, _ in parts.most_common()), *(e.colliders[0] for e in sides))
    return Candidate(
        RailKind.LADDER,
        tuple(simplified(centres, _STRAIGHT)),
        median(rung.thinness if rung.is_square else rung.thickness for rung in rungs) / 2,
        tuple(dict.fromkeys(colliders)),
        normal,
        median(map(_width, rungs)),
    )


def _climbers_side(centres: list[Vector], front: Vector, room: Room) -> Vector | None:
    rise = (centres[-1] - centres[0]).normalized()

    def free(side: Vector, out: float) -> list[bool]:
        # The ray starts between two rungs. Without it, the inside of a wall would pass for room.
        places = _between(centres, side)
        return [not (room.ray(e, side, out) or room.touches(e + side * out, BODY)) for e in places]

    def merit(side: Vector) -> tuple[bool, int, int, tuple[float, ...]]:
        is_on_top = rise.dot(side) < -_LEANS
        return is_on_top, sum(free(side, _CLIMBER)), sum(free(side, _APPROACH)), (-side).yx[:]

    sides = [side for side in (front, -front) if is_most(free(side, _CLIMBER))]
    return max(sides, key=merit, default=None)


def _between(centres: list[Vector], normal: Vector) -> list[Vector]:
    """A place between each two rungs. It is off the middle, where a ladder may have an upright."""
    aside = right_of(normal) * _BESIDE_THE_MIDDLE
    return [lower.lerp(upper, 0.5) + aside for lower, upper in pairwise(centres)]


def _is_filled_in(centres: list[Vector], normal: Vector, depth: float, room: Room) -> bool:
    """Whether there is glass between the rungs, or a shelf behind each."""
    between = _between(centres, normal)
    panes = [room.is_crossed((e + normal * BODY, e - normal * (depth / 2))) for e in between]
    behind = (centre - normal * (depth + _BEHIND) + UP * _ABOVE for centre in centres)
    shelves = [room.ray(each, DOWN, 2 * _ABOVE) for each in behind]
    is_level = [bool(hit and hit.normal.z > _PARALLEL) for hit in shelves]
    return is_most(panes) or is_most(is_level)
