"""Turns the points that a user drew into a rail's line, and finds the side that has room."""

import math
from collections.abc import Iterable, Sequence

from mathutils import Vector

from ..collision.protocol import World
from ..geometry import FORWARD, flat, right_of
from .rails import Rail, RailKind

_SAME_POINT = 1e-3  # metres between two points of a line that count as one
# Degrees from level, between a rail's ends. They are wider than what Generate takes for each kind.
_SLOPES = {
    RailKind.LADDER: (45.0, 90.0),
    RailKind.PIPE: (45.0, 90.0),
    RailKind.ROPE: (45.0, 90.0),
    RailKind.BAR: (0.0, 30.0),
    RailKind.ZIP_LINE: (1.0, 60.0),
}
# What tells the kinds apart, both for Generate and for a rail that the user marks.
SHORTEST_ZIP_LINE, THICKEST_ROPE = 5.0, 0.08  # metres
STEEPEST_BAR = 15.0  # degrees

_ROUNDING = 0.01  # degrees
USUAL_RADIUS = {  # metres
    RailKind.LADDER: 0.02,
    RailKind.PIPE: 0.05,
    RailKind.BAR: 0.025,
    RailKind.ZIP_LINE: 0.01,
    RailKind.ROPE: 0.02,
}

_SIDES = 72  # directions that are tried
_HEIGHTS = (0.3, 0.55, 0.8, 0.97)  # shares of the length at which each is tried
_BACK = 0.6  # metres at size 1, from the line to the climber's back
_AS_ROOMY = 0.002  # metres at size 1: sides whose room differs by less are as good as each other
_BESIDE = 0.4  # metres at size 1: this far to the side, a ray passes a ladder and meets its wall
_SAME_SIDE = math.cos(math.radians(20.0))  # a wall that faces this nearly the same way sets it


def tidied(points: Iterable[Vector], kind: RailKind) -> tuple[Vector, ...]:
    """With no point repeated, an upright rail from bottom to top, and a zip line downhill."""
    line: list[Vector] = []
    for point in points:
        if not line or (point - line[-1]).length > _SAME_POINT:
            line.append(point)
    rise = line[-1].z - line[0].z if line else 0.0
    if (kind.is_upright and rise < 0.0) or (kind is RailKind.ZIP_LINE and rise > 0.0):
        line.reverse()
    return tuple(line)


def slope_of(line: Sequence[Vector]) -> float:
    """In degrees from level, between its ends."""
    span = line[-1] - line[0]
    return math.degrees(math.atan2(abs(span.z), flat(span).length))


def kinds_for(line: Sequence[Vector]) -> list[RailKind]:
    """The kinds that slope as this line does."""
    slope = slope_of(line)
    return [
        kind
        for kind, (low, high) in _SLOPES.items()
        if low - _ROUNDING <= slope <= high + _ROUNDING
    ]


def line_fault(line: Sequence[Vector], kind: RailKind) -> str | None:
    """Why a tidied line cannot be this kind of rail, and the remedy. It follows the rail's name."""
    if len(line) < 2:
        return "has no length. Give it two points that are apart."
    if (line[-1] - line[0]).length <= _SAME_POINT:
        return "is a closed loop. Open it, so that it has two ends."
    if kind in (fitting := kinds_for(line)):
        return None
    low, high = _SLOPES[kind]
    others = " or ".join(each.label for each in fitting)
    return (
        f"slopes {slope_of(line):.0f}°, and a {kind.label} needs {low:.0f}° to {high:.0f}°. "
        f"Move one of its ends, or make it a {others}."
    )


def has_side(kind: RailKind) -> bool:
    """The other kinds are held from any side."""
    return kind.is_braced


def across(line: Sequence[Vector]) -> Vector:
    """A level direction that is square to the line: the normal of a rail that has no side."""
    run = flat(line[-1] - line[0])
    return right_of(run.normalized()) if run.length > _SAME_POINT else -FORWARD


def open_side(rail: Rail, world: World, size: float) -> Vector:
    """The side with the most room for a climber: away from the wall, and square to any rungs."""
    places = [rail.at(rail.length * share) for share in _HEIGHTS]
    turns = (math.tau * index / _SIDES for index in range(_SIDES))
    sides = [Vector((math.sin(turn), -math.cos(turn), 0.0)) for turn in turns]
    rooms = [
        sum(_room(world, place, side, _BACK * size) for place in places) / len(places)
        for side in sides
    ]
    is_roomy = [room > max(rooms) - _AS_ROOMY * size for room in rooms]
    # A leaning ladder is climbed on its upper side.
    lean = flat(rail.line[0] - rail.line[-1])
    if all(is_roomy):
        return lean.normalized() if lean.length > _SAME_POINT else sides[0]
    middles = [sum(arc, Vector()).normalized() for arc in _arcs(sides, is_roomy)]
    side = max(middles, key=lean.dot)
    return _wall_behind(world, places[1], side, size) or side


def _room(world: World, place: Vector, side: Vector, back: float) -> float:
    """How far a climber's back is from anything. It is negative inside or behind a wall."""
    centre = place + side * back
    touch = world.nearest(centre, 2.0 * back)
    room = (touch.point - centre).length if touch else 2.0 * back
    hit = world.ray(centre, -side, back + _SAME_POINT)
    return -room if hit and hit.from_behind and hit.distance > back / 2.0 else room


def _arcs(sides: Sequence[Vector], chosen: Sequence[bool]) -> list[list[Vector]]:
    """The unbroken runs of chosen sides, round the circle. At least one side is not chosen."""
    first = chosen.index(False)
    arcs: list[list[Vector]] = [[]]
    for index in ((first + step) % len(sides) for step in range(len(sides))):
        if chosen[index]:
            arcs[-1].append(sides[index])
        elif arcs[-1]:
            arcs.append([])
    return [arc for arc in arcs if arc]


def _wall_behind(world: World, place: Vector, side: Vector, size: float) -> Vector | None:
    """Its normal, which is exact where the directions that were tried are not."""
    for beside in (_BESIDE, -_BESIDE):
        start = place + (side * _BACK + right_of(side) * beside) * size
        hit = world.ray(start, -side, 2.0 * _BACK * size)
        if hit and flat(hit.normal).dot(side) > _SAME_SIDE:
            return flat(hit.normal).normalized()
    return None
