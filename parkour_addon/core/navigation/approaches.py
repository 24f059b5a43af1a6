"""The lines along which a runner can come at a move, the most flowing first."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mathutils import Vector

from ..geometry import angle_between, flat
from ..sim.settings import Settings
from ..sim.site import Attempt
from .legs import RoutePoint
from .lines import Line, pulled, rounded
from .walking import Walker

_ASKEW = math.radians(35.0)  # the widest angle to a move at which a run goes straight at it
# At size 1.
_LEAD_INS = (2.0, 1.0)
_OVERRUN = 2.5  # the line carries on through the obstacle, so that the runner does not brake


class ApproachLine(NamedTuple):
    line: Line
    mark: float  # how far along it the move was found to begin
    direction: Vector  # in which it ends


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
