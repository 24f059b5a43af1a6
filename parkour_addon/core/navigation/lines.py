"""Turns the points of a run into a smooth line that a runner can follow."""

import bisect
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from mathutils import Vector

from ..geometry import angle_between, distances_along, flat
from ..sim.settings import Settings
from ..sim.site import Attempt
from .links import NavLink
from .walking import Walker

_SAME_CORNER = 1e-3  # metres
_WIDE_BERTH = 0.4  # at size 1: a runner cuts a corner by about this much
_SWEEP = 1.5  # at size 1: how far before and after a waypoint the line turns for it

_ASKEW = math.radians(35.0)  # the widest angle to a move at which a run goes straight at it
# At size 1.
_LEAD_INS = (2.0, 1.0)
_OVERRUN = 2.5  # the line carries on through the obstacle, so that the runner does not brake


class RoutePoint(NamedTuple):
    position: Vector
    arrival: NavLink | None = None  # the running link that leads here
    is_waypoint: bool = False
    is_loose: bool = False  # a waypoint that only shapes the line, and whose corner may be cut

    @property
    def is_binding(self) -> bool:
        return self.is_waypoint and not self.is_loose


class Line:
    """Distances along it are measured from above."""

    def __init__(self, spots: Sequence[RoutePoint]) -> None:
        self.spots = list(spots)
        self._corners = [spot.position for spot in spots]
        self.marks = distances_along(self._corners)
        self.length = self.marks[-1]
        low = (index for index, spot in enumerate(spots) if spot.arrival and spot.arrival.is_low)
        # How far along a runner may have to stay low. The ground just past the last link counts.
        self.low_until = max((self.marks[min(i + 2, len(spots) - 1)] for i in low), default=-1.0)

    def index_at(self, distance: float) -> int:
        """Of the first spot beyond that distance, or else the last."""
        return min(bisect.bisect_right(self.marks, distance), len(self.marks) - 1)

    def at(self, distance: float) -> Vector:
        index = self.index_at(distance)
        if distance >= self.length or index == 0:
            return self._corners[index]
        share = (distance - self.marks[index - 1]) / (self.marks[index] - self.marks[index - 1])
        return self._corners[index - 1].lerp(self._corners[index], share)

    def nearest(self, position: Vector, low: float, high: float) -> float:
        """The distance, between the two given, at which the line is nearest to `position`."""
        found = [low]
        for index in range(max(1, self.index_at(low)), self.index_at(high) + 1):
            start, mark = self._corners[index - 1], self.marks[index - 1]
            along = mark + (position - start).dot(flat(self._corners[index] - start).normalized())
            found.append(max(low, mark, min(along, high, self.marks[index])))
        return min(found, key=lambda distance: flat(self.at(distance) - position).length_squared)

    def next_waypoint(self, distance: float) -> float:
        ahead = range(self.index_at(distance), len(self.spots))
        return next((self.marks[i] for i in ahead if self.spots[i].is_binding), self.length)


def pulled(walker: Walker, spots: Sequence[RoutePoint]) -> list[RoutePoint]:
    """Keeps the two ends, the waypoints, and the corners that a straight run could not cut."""
    kept, index = [spots[0]], 0
    while index < len(spots) - 1:
        index = farthest_in_sight(walker, spots[index].position, spots, index + 1)
        kept.append(spots[index])
    for index in range(len(kept) - 2, 0, -1):
        before, after = kept[index - 1].position, kept[index + 1].position
        if not kept[index].is_waypoint and walker.is_open(before, after):
            del kept[index]
    return kept


def farthest_in_sight(
    walker: Walker, position: Vector, spots: Sequence[RoutePoint], first: int
) -> int:
    """From `first`, which is taken on trust, up to the next waypoint."""
    last = next((i for i in range(first, len(spots)) if spots[i].is_waypoint), len(spots) - 1)
    seen, stride = first, 4
    while seen < last:
        index = min(seen + stride, last)
        if walker.is_open(position, spots[index].position):
            seen, stride = index, stride * 2
        else:
            last, stride = index - 1, max(1, (index - seen) // 2)
    return seen


def rounded(walker: Walker, spots: Sequence[RoutePoint], size: float) -> list[RoutePoint]:
    """Swings wide of the corners, and sweeps through the waypoints, where there is room."""
    line = [spots[0]]
    for spot, following in pairwise(spots[1:]):
        before, corner, after = line[-1].position, spot.position, following.position
        coming, going = flat(corner - before), flat(after - corner)
        turn = going.normalized() - coming.normalized()
        if spot.is_loose:
            line.append(spot)
        elif spot.is_waypoint:
            through = (coming.normalized() + going.normalized()) / 2
            lead_in = corner - through * min(_SWEEP * size, coming.length / 3)
            lead_out = corner + through * min(_SWEEP * size, going.length / 3)
            line += [*_detour(walker, before, lead_in, corner), spot]
            line += _detour(walker, corner, lead_out, after)
        else:
            wide = corner - turn.normalized() * (_WIDE_BERTH * size * min(1.0, turn.length * 2))
            line += _detour(walker, before, wide, after, corner) or [spot]
    return [*line, *spots[1:][-1:]]


def _detour(
    walker: Walker, start: Vector, point: Vector, end: Vector, near: Vector | None = None
) -> list[RoutePoint]:
    """The ground at `point`, if a run by way of it is open."""
    slack = flat(point - (near or min(start, end, key=lambda each: (each - point).length))).length
    contact = walker.stand_near(point, slack) if slack > _SAME_CORNER else None
    if contact is None:
        return []
    is_open = walker.is_open(start, contact.position) and walker.is_open(contact.position, end)
    return [RoutePoint(contact.position)] if is_open else []


class ApproachLine(NamedTuple):
    line: Line
    mark: float  # how far along it the move was found to begin
    direction: Vector  # in which it ends


def approach_from(
    walker: Walker, size: float, spots: Sequence[RoutePoint], back: Vector, attempt: Attempt
) -> ApproachLine:
    """By way of a point `back` from the attempt, for the sake of a run-up."""
    there = rounded(walker, pulled(walker, [*spots, RoutePoint(back)]), size)
    beyond = attempt.position + attempt.facing * (_OVERRUN * size)
    # As a waypoint, the turn is not cut.
    turn = RoutePoint(back, is_waypoint=True)
    line = Line([*there[:-1], turn, RoutePoint(attempt.position), RoutePoint(beyond)])
    return ApproachLine(line, line.marks[-2], attempt.facing)


def approaches(
    walker: Walker,
    settings: Settings,
    spots: Sequence[RoutePoint],
    attempt: Attempt,
    aim: Vector | None,
) -> Iterator[ApproachLine]:
    """`spots` lead from the runner to the attempt, and `aim` is where it heads after the move."""
    size, facing = settings.size, attempt.facing
    corners = pulled(walker, spots)

    def through(run: Sequence[RoutePoint], direction: Vector) -> ApproachLine:
        beyond = RoutePoint(run[-1].position + direction * (_OVERRUN * size))
        line = Line([*rounded(walker, run, size), beyond])
        return ApproachLine(line, line.marks[-2], direction)

    # The graph tries a wall only here and there, so the best place to cross is seldom its own.
    last = corners[-2].position
    short = (attempt.position - last).dot(facing)
    straight = facing if aim is None else flat(aim - last).normalized()
    if aim is not None and angle_between(straight, facing) <= _ASKEW:
        crossing = last + straight * (max(short, 0.0) / straight.dot(facing))
        crossing.z = attempt.position.z if short > 0.0 else last.z
        if short <= 0.0 or walker.is_open(last, crossing):
            yield through([*corners[:-1], RoutePoint(crossing)], straight)
    direct = flat(attempt.position - last)
    if short > size and angle_between(direct, facing) <= _ASKEW:
        yield through(corners, direct.normalized())
    if direct.length < size and short <= size:
        yield through(corners[:-1], facing)
    for length in _LEAD_INS:
        lead_in = walker.stand_near(attempt.position - facing * (length * size), length * size / 2)
        if (
            lead_in
            and short > length * size * 0.5
            and walker.is_open(last, lead_in.position)
            and walker.is_open(lead_in.position, attempt.position)
        ):
            yield through([*corners[:-1], RoutePoint(lead_in.position), corners[-1]], facing)
            break
    yield through(corners, facing)
