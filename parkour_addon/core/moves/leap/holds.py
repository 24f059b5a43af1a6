"""Finds the climb point that a leap can be aimed at, and the arc that takes the hands there."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from mathutils import Vector

from ...collision.gaps import Arc, GapFinder
from ...features.hang import Hang
from ...features.network import ClimbPoint
from ...geometry import ANGLE_SLACK, UP, angle_between, flat, right_of
from ...sim.context import CharacterContext
from ..air.aiming import HANDS_UP
from ..hang.entries import Catch
from .settings import tuning

# Metres at size 1.
STRETCH = 0.35  # how far over the hands' usual height a hold is still aimed at
_BEFORE_THE_WALL = 0.5  # where the feet are as the hands close
_NEAREST = 0.8  # from the take-off: anything nearer is for a grab
_LANE = 0.6  # holds that are within this of each other sideways count as equally well faced
_MOST_TRIED = 5


class Aim(NamedTuple):
    point: int
    arc: Arc


def holds_ahead(
    context: CharacterContext, gaps: GapFinder, start: Vector, facing: Vector
) -> Iterator[int]:
    """Those in range that face the body: the best faced first, and of those the highest."""
    settings, size, points = tuning(context.settings), context.settings.size, context.network.points
    if not context.character.first_playable(Catch.id):
        return
    low, high = HANDS_UP * size - gaps.deepest, (HANDS_UP + STRETCH) * size + gaps.highest_apex
    centre = start + facing * (gaps.widest / 2) + UP * ((low + high) / 2)
    ranked = []
    for index in context.network.near(centre, math.hypot(gaps.widest, high - low) * 0.6):
        away = points[index].position - start
        if (
            _NEAREST * size <= flat(away).length <= gaps.widest + context.capsule.tolerance
            and low <= away.z <= high
            and angle_between(facing, flat(away)) <= settings.leap_angle
            and angle_between(facing, -points[index].normal)
            <= settings.approach_angle + ANGLE_SLACK
        ):
            aside = abs(away.dot(right_of(facing)))
            ranked.append((int(aside / (_LANE * size)), -round(away.z, 2), aside, index))
    yield from (index for *_, index in sorted(ranked))


def aim_at_a_hold(
    context: CharacterContext, gaps: GapFinder, start: Vector, facing: Vector
) -> Aim | None:
    """`start` is where the feet leave from."""
    holds = holds_ahead(context, gaps, start, facing)
    arcs = ((i, _arc_to(context, gaps, start, context.network.points[i])) for i in holds)
    return next((Aim(index, arc) for index, arc in islice(arcs, _MOST_TRIED) if arc), None)


def _arc_to(
    context: CharacterContext, gaps: GapFinder, start: Vector, point: ClimbPoint
) -> Arc | None:
    size, climbing = context.settings.size, context.climbing
    if not isinstance(hang := climbing.hang(point), Hang):
        return None
    for stretch in (0.0, STRETCH):
        feet = point.position + (point.normal * _BEFORE_THE_WALL - UP * (HANDS_UP + stretch)) * size
        if (arc := gaps.arc_through(start, feet)) and climbing.clear_grab(feet, hang):
            return arc
    return None
