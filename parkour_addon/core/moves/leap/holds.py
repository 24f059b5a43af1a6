"""Finds the hold that a leap can be aimed at, and the arc that takes the hands there."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from mathutils import Vector

from ...collision.gaps import Arc, GapFinder
from ...collision.probe import Probe
from ...collision.protocol import Collider
from ...features.network import ClimbPoint
from ...features.rails import Rail, RailKind
from ...geometry import ANGLE_SLACK, UP, angle_between, clamp, flat, right_of
from ...refusal import Refusal
from ...sim.context import CharacterContext
from ..air.aiming import HANDS_UP
from ..air.edge_jumps import arc_across
from ..air.take_off import ground_at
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
    carrier: Collider | None
    stretch: float  # how far the hold is over the hands, at the end of the arc


def holds_ahead(
    context: CharacterContext,
    gaps: GapFinder,
    start: Vector,
    facing: Vector,
    left: Rail | None = None,
) -> Iterator[tuple[int, ClimbPoint]]:
    """Those in range that face the body: the best faced first, and of those the highest."""
    settings, size, points = tuning(context.settings), context.settings.size, context.network.points
    low, high = HANDS_UP * size - gaps.deepest, (HANDS_UP + STRETCH) * size + gaps.highest_apex
    centre = start + facing * (gaps.widest / 2) + UP * ((low + high) / 2)
    radius, ranked = math.hypot(gaps.widest, high - low) * 0.6, []
    near = (
        context.network.near(centre, radius) if context.character.first_playable(Catch.id) else []
    )
    holds = {index: points[index] for index in near}
    holds |= _on_rails(context, context.stations_near(centre, radius), start, facing, left)
    for index, point in holds.items():
        away = point.position - start
        if (
            _NEAREST * size <= flat(away).length <= gaps.widest + context.capsule.tolerance
            and low <= away.z <= high
            and angle_between(facing, flat(away)) <= settings.leap_angle
            and angle_between(facing, -point.normal) <= settings.approach_angle + ANGLE_SLACK
        ):
            aside = abs(away.dot(right_of(facing)))
            ranked.append((int(aside / (_LANE * size)), -round(away.z, 2), aside, index))
    yield from ((index, holds[index]) for *_, index in sorted(ranked))


def _on_rails(
    context: CharacterContext, near: list[int], start: Vector, facing: Vector, left: Rail | None
) -> Iterator[tuple[int, ClimbPoint]]:
    """Each station with room for a body, as a climb point. On a bar it is moved straight ahead."""
    for index in near:
        rail, along, slack = context.network.stations[index]
        if rail == left or (stretch := context.rails.stretch(rail, along)) is None:
            continue
        grip, side = context.rails.grip(rail, along, facing), right_of(facing)
        if rail.kind is RailKind.BAR and abs(rate := grip.rail.tangent(along).dot(side)) > 0.5:
            along += clamp((start - grip.at(along)).dot(side) / rate, -slack, slack)
        spot = grip.at(clamp(along, *stretch))
        normal = -facing if rail.kind is RailKind.ZIP_LINE else grip.normal
        yield index, ClimbPoint(rail.id, rail.name, spot, normal, carrier=rail.carrier)


def aim_at_a_hold(
    context: CharacterContext,
    gaps: GapFinder,
    start: Vector,
    facing: Vector,
    left: Rail | None = None,
) -> Aim | None:
    """`start` is where the feet leave from, and `left` is the rail that they leave."""
    for index, point in islice(holds_ahead(context, gaps, start, facing, left), _MOST_TRIED):
        if arc := _arc_to(context, gaps, start, point, index in context.network.stations.indices):
            stretch = point.position.z - arc.landing.z - HANDS_UP * context.settings.size
            return Aim(index, arc, point.carrier, stretch)
    return None


class Target(NamedTuple):
    arc: Arc
    collider: Collider | None  # that the arc leads to
    hold: int | None  # None for a landing


def hold_or_landing(
    context: CharacterContext,
    probe: Probe,
    to_holds: GapFinder,
    to_landings: GapFinder,
    start: Vector,
    facing: Vector,
) -> Target | None:
    """What a spring off a wall is aimed at. A hold comes before a landing."""
    if aim := aim_at_a_hold(context, to_holds, start, facing):
        return Target(aim.arc, aim.carrier, aim.point)
    far_edge = to_landings.far_edge(probe, start, facing)
    arc = arc_across(context, to_landings, start, far_edge) if far_edge else None
    return Target(arc, ground_at(context, arc), None) if arc else None


def _arc_to(
    context: CharacterContext, gaps: GapFinder, start: Vector, point: ClimbPoint, is_on_a_rail: bool
) -> Arc | None:
    size, climbing = context.settings.size, context.climbing
    if isinstance(hang := None if is_on_a_rail else climbing.hang(point), Refusal):
        return None
    for stretch in (0.0, STRETCH):
        feet = point.position + (point.normal * _BEFORE_THE_WALL - UP * (HANDS_UP + stretch)) * size
        if (arc := gaps.arc_through(start, feet)) and (
            hang is None or climbing.clear_grab(feet, hang)
        ):
            return arc
    return None
