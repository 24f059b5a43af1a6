"""Hops between a rail and a climb point or another rail. They need no links."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from mathutils import Vector

from ...features.clearance import along, first_blocker
from ...features.rails import Rail, RailKind
from ...geometry import UP, angle_between, flat, heading, hump
from ...refusal import Refusal, way_blocked
from ...sim.context import CharacterContext
from ...sim.move import Outcome, first_start
from ...sim.state import Start, State
from ..hang.mode import Hanging
from ..hang.pose import hang_position
from .arcs import hop_to
from .mode import action_on
from .reaching import fly_to, reach_for
from .settings import tuning

_CONE = math.radians(52.0)  # round the wanted way
_SHARPEST_TURN = math.radians(125.0)
_MOST_TRIED = 4
_SECONDS, _SECONDS_A_METRE = 0.36, 0.2
# Metres at size 1.
_SHORTEST = 0.15
_WITHIN_REACH = 0.55  # a shorter hop keeps one hand on
_BOWS = (0.0, 0.25, 0.45)  # away from the wall, round what stands out of it; tried in turn
_TRUNK, _SPINE = 0.11, (0.6, 0.9, 1.45)  # its radius, and its heights over the feet


class Origin(NamedTuple):
    position: Vector  # of the climb point, or of the station
    rail: Rail | None


def rail_of(context: CharacterContext, index: int) -> Rail | None:
    stations = context.network.stations
    return stations[index].rail if index >= stations.first else None


def holds_towards(
    context: CharacterContext, origin: Origin, way: Vector, reach: float
) -> list[tuple[float, int]]:
    """Each with a score, the best first. From a climb point, only rails count."""
    network, found = context.network, []
    points = network.near(origin.position, reach) if origin.rail else []
    stations = context.stations_near(origin.position, reach + context.capsule.tolerance)
    for index in (*points, *(i for i in stations if rail_of(context, i) != origin.rail)):
        travel = network.position(context.world, index) - origin.position
        angle = angle_between(travel, way)
        if angle <= _CONE and travel.length > _SHORTEST * context.settings.size:
            found.append((travel.length / math.cos(angle) ** 2, index))
    return sorted(found)


def hop(context: CharacterContext, state: State, origin: Origin, way: Vector) -> Outcome:
    holds = holds_towards(context, origin, way, context.settings.jump_link_length)
    goals = ((index, _goal(context, state, index)) for _, index in holds)
    able = ((index, goal) for index, goal in goals if goal)
    return first_start(_hop(context, state, origin, *each) for each in islice(able, _MOST_TRIED))


def next_bar(context: CharacterContext, state: State, origin: Origin, way: Vector) -> Start | None:
    """Hand over hand, to a bar that is near enough."""
    settings, hands = tuning(context.settings), origin.position
    bars = context.rails_near(hands, settings.bar_reach + settings.size / 2, RailKind.BAR)
    for rail in (bar for bar in bars if bar != origin.rail):
        now = context.rails.now(rail)
        travel = now.at(now.nearest(hands)) - hands
        is_end_on = abs(now.tangent(now.nearest(hands)).dot(way)) > math.cos(_CONE)
        gap = travel.length - settings.size * 0.3 * is_end_on  # the hands are wider than the grip
        if (
            gap <= settings.bar_reach + context.capsule.tolerance
            and angle_between(travel, way) <= _CONE
        ):
            goal = context.character.rail_moves[rail.kind].holding(
                context, rail, now.nearest(hands), settings.size / 2, state
            )
            if isinstance(goal, State):
                seconds = (goal.position - state.position).length / settings.bar_speed
                action, seconds = action_on(context, rail), max(_SECONDS, seconds)
                return reach_for(context, state, goal, action, seconds)
    return None


def _goal(context: CharacterContext, state: State, index: int) -> State | None:
    if rail := rail_of(context, index):
        _, place, slack = context.network.stations[index]
        goal = context.character.rail_moves[rail.kind].holding(context, rail, place, slack, state)
    elif isinstance(hang := context.climbing.hang(context.network.points[index]), Refusal):
        return None
    else:
        mode = Hanging(index, hang, context.settings.grab_pause)
        goal = State(hang_position(context, hang), hang.yaw, mode, state.look)
    if isinstance(goal, Refusal):
        return None
    is_faced = angle_between(heading(goal.yaw), heading(state.yaw)) <= _SHARPEST_TURN
    return goal if is_faced or (rail and not rail.kind.is_braced) else None


def _hop(
    context: CharacterContext, state: State, origin: Origin, index: int, goal: State
) -> Start | Refusal:
    rail, size = rail_of(context, index) or origin.rail, context.settings.size
    assert rail is not None
    length, blocker = (goal.position - state.position).length / size, None
    back = -flat(heading(state.yaw) + heading(goal.yaw)).normalized()
    arc = hop_to(context.settings, state, goal) if length > _WITHIN_REACH else None
    way = [state.position.lerp(goal.position, index / 4) for index in range(5)]
    if arc:
        way[1:4] = (arc.flight.at(arc.flight.seconds * index / 2) for index in range(3))
    action, seconds = action_on(context, rail), _SECONDS + _SECONDS_A_METRE * length
    for bow in (back * (out * size) for out in _BOWS):
        bowed = [feet + bow * hump(index / 4) ** 2 for index, feet in enumerate(way)]
        if (blocker := in_the_way(context, bowed)) is None:
            if arc:
                return fly_to(context, state, goal, action, arc, bow)
            return reach_for(context, state, goal, action, seconds, bow=bow)
    node = goal.mode.node()
    return way_blocked(node.name if node else "", blocker)


def in_the_way(context: CharacterContext, feet: Sequence[Vector]) -> str | None:
    """The name of what the trunk meets while the feet pass through these places."""
    size = context.settings.size
    for height in _SPINE:
        centres = [each + UP * (height * size) for each in feet]
        if blocker := first_blocker(along(context.world.trees, centres, _TRUNK * size)):
            return blocker.name
    return None
