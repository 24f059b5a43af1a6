"""Ways onto a rail: from the ground, from its top, from the air and from a hang."""

import math
from collections.abc import Iterator

from mathutils import Vector

from ...features.rail_tops import ABOVE, RailTop
from ...features.rails import Rail, RailKind
from ...geometry import ANGLE_SLACK, UP, ZERO, angle_between, flat, heading, lift_for, right_of
from ...refusal import Refusal, Rule
from ...sim.actions import BAND_SLACK, Band
from ...sim.context import CharacterContext
from ...sim.move import Outcome, Situation, first_start
from ...sim.state import Start, State
from ..air.aiming import HANDS_UP
from ..hang.climbing import hanging
from ..hang.entries import CATCH_HEIGHT, CATCH_RADIUS, CATCH_REACH
from .hops import Origin, holds_towards, hop, in_the_way
from .mode import OnRail, action_on, stick_of
from .reaching import ALL_AT_ONCE, ONE_AT_A_TIME, reach_for
from .tops import down_by_the_top

# Metres at size 1.
WALKED_ON, JUMPED_ON = 1.6, 1.85  # from the ground to the hands, on an upright rail
LOWEST_GRIP = 1.2
_HIGHEST_STEP_ON = 1.95
_SEEN_ABOVE = 1.5  # a rail this far out of reach is still worth explaining
_TOUCHING, _BESIDE_A_PIPE, _BESIDE = 0.2, 0.2, 0.55  # from where the feet will be
_PASSED = 0.3  # a bar or a rope that is this far behind can still be taken
_SHORTEST_RIDE = 1.5
_BELOW_THE_CATCH = 0.2  # the hands close a little under their highest reach
_HIPS = 0.98  # over the feet
_LEAD_SECONDS = 0.06  # a runner reaches for it sooner, before a swinging arm meets it
_HEAD_ON = math.radians(45.0)
_DOWNHILL = math.radians(100.0)
_STEP_ON_SECONDS, _JUMP_SECONDS, _CATCH_SECONDS = 0.42, 0.32, 0.22


def _is_just_left(context: CharacterContext, state: State, rail: Rail) -> bool:
    index, seconds = state.released
    return seconds > 0.0 and index in context.network.stations.on(rail)


def _is_faced(context: CharacterContext, state: State, rail: Rail, along: float) -> bool:
    facing = heading(state.yaw)
    angle = angle_between(facing, -context.rails.grip(rail, along, facing).normal)
    widest = _DOWNHILL if rail.kind is RailKind.ZIP_LINE else context.settings.approach_angle
    return angle <= widest + ANGLE_SLACK


def _goal(
    context: CharacterContext, state: State, rail: Rail, along: float, slack: float
) -> State | Refusal:
    """On the rail, with the speed that the body brings."""
    goal = context.character.rail_moves[rail.kind].holding(context, rail, along, slack, state)
    if isinstance(goal, Refusal):
        return goal
    assert isinstance(goal.mode, OnRail)
    hips = state.position + UP * (_HIPS * context.settings.size)
    mode = goal.mode.entered(context, hips, state.velocity)
    goal = mode.placed(goal)
    return goal._replace(velocity=mode.coasted(context).placed(goal).velocity)


def _has_a_ride_left(context: CharacterContext, rail: Rail, along: float) -> bool:
    least = _SHORTEST_RIDE * context.settings.size
    stretch = context.rails.stretch(rail, along, least) if rail.kind is RailKind.ZIP_LINE else None
    return stretch is None or stretch.high - along > least


def _from_the_ground(situation: Situation, rail: Rail, walks: bool) -> Outcome:
    context, state, settings = situation.context, situation.state, situation.settings
    size, now, facing = settings.size, context.rails.now(rail), heading(state.yaw)
    height = (WALKED_ON if walks else JUMPED_ON) * size
    along = now.nearest(state.position + UP * height)
    if _is_just_left(context, state, rail) or not _has_a_ride_left(context, rail, along):
        return None
    slack = size * (_SEEN_ABOVE if rail.kind.is_upright else _BESIDE)
    rest = context.rails.rest_near(rail, along, slack)
    grip = context.rails.grip(rail, along if rest is None else rest, facing)
    away = flat(grip.feet - state.position)
    ahead, aside = -away.dot(grip.normal), abs(away.dot(right_of(grip.normal)))
    if walks:
        half = rail.width / 2 if rail.kind is RailKind.LADDER else _BESIDE_A_PIPE * size
        lead = max(0.0, -state.velocity.dot(grip.normal)) * _LEAD_SECONDS
        is_placed = ahead <= _TOUCHING * size + lead and aside <= half
        is_placed &= angle_between(situation.wanted, -grip.normal) <= _HEAD_ON
    else:
        is_placed = ahead <= settings.grab_reach and aside <= _BESIDE * size
    if not (is_placed and ahead >= -_PASSED * size and _is_faced(context, state, rail, grip.along)):
        return None
    band = Band(LOWEST_GRIP * size, _HIGHEST_STEP_ON * size if walks else settings.grab_height_max)
    if (rise := grip.at(grip.along).z - state.position.z) < band.low:
        return None
    if not band.holds(rise):
        text = f"'{rail.name}' can be held {rise:.2f} m up; a grab allows {band}"
        return Refusal(text, Rule.HEIGHT, obstacle=rail.name, measured=rise, limit=band.high)
    if isinstance(goal := _goal(context, state, rail, grip.along, 0.0), Refusal):
        return goal
    if blocker := in_the_way(context, state.position, grip.feet, ZERO):
        text = f"The way to '{rail.name}' is blocked by '{blocker}'"
        return Refusal(text, Rule.PATH, obstacle=rail.name)
    action, up = action_on(context, rail), max(0.0, goal.position.z - state.position.z)
    if walks:
        return reach_for(context, state, goal, action, _STEP_ON_SECONDS, ONE_AT_A_TIME)
    lift = lift_for(settings.gravity, up)
    state = state._replace(velocity=state.velocity + UP * lift)
    return reach_for(context, state, goal, action, max(_JUMP_SECONDS, lift / settings.gravity))


def jumped_on(situation: Situation) -> Outcome:
    context, settings = situation.context, situation.settings
    centre = situation.state.position + UP * settings.grab_height_max
    rails = context.rails_near(centre, (_SEEN_ABOVE + _BESIDE) * settings.size)
    return first_start(_from_the_ground(situation, rail, False) for rail in rails)


def walked_on(situation: Situation) -> Outcome:
    """Drop at a top, or the stick towards a foot. A stick that would climb down does not count."""
    context, state, size = situation.context, situation.state, situation.settings.size
    if state.presses.drop:
        return first_start(_lowered(situation))
    if not any(state.held.move) or stick_of(state.held)[1] < 0:
        return None
    rails = context.rails_near(state.position + UP * (WALKED_ON * size), size * 1.5)
    outcome = first_start(_from_the_ground(situation, r, True) for r in rails if r.kind.is_braced)
    return outcome if isinstance(outcome, Start) else None


def tops_near(context: CharacterContext, position: Vector) -> Iterator[tuple[Rail, RailTop]]:
    """Those that Drop lowers the body to, from here."""
    settings = context.settings
    reach = settings.drop_to_hang_reach + BAND_SLACK
    for rail in context.rails_near(
        position, reach + settings.mount_over_drop + ABOVE * settings.size
    ):
        stretches = context.rails.stretches(rail) if rail.kind.is_upright else ()
        for top in (each for stretch in stretches for each in context.rails.tops(rail, stretch)):
            if isinstance(top, RailTop):
                away = top.hang.point.position - position
                is_over = away.z > context.capsule.step_height
                if (
                    flat(away).length <= reach + settings.mount_over_depth * is_over
                    and -context.capsule.step_height <= away.z <= settings.mount_over_drop
                    and away.dot(top.hang.point.normal) > -context.capsule.radius
                ):
                    yield rail, top


def _lowered(situation: Situation) -> Iterator[Outcome]:
    position = situation.state.position
    tops = list(tops_near(situation.context, position))
    tops.sort(key=lambda each: flat(each[1].hang.point.position - position).length)
    return (down_by_the_top(situation, rail, top) for rail, top in tops)


def caught(situation: Situation) -> Outcome:
    """As a climb point is. A flight that was aimed takes only what it was aimed at."""
    context, state, size = situation.context, situation.state, situation.settings.size
    stations, bound_for = context.network.stations, state.mode.bound_for
    if not state.held.jump and bound_for is None:
        return None
    hands = state.position + UP * (HANDS_UP * size)
    for index in context.stations_near(hands, CATCH_RADIUS * size):
        rail, along, slack = stations[index]
        if bound_for is not None and bound_for not in stations.on(rail):
            continue
        away, grip = (
            hands - stations.position(context.world, index),
            context.rails.grip(rail, along, heading(state.yaw)),
        )
        least = 0.0 if rail.kind.is_braced else -_PASSED * size
        if (
            abs(away.z) <= CATCH_HEIGHT * size
            and least < away.dot(grip.normal) <= CATCH_REACH * size
            and (rail.kind is RailKind.ZIP_LINE or _is_faced(context, state, rail, along))
            and not _is_just_left(context, state, rail)
            and _has_a_ride_left(context, rail, along)
        ):
            along = grip.rail.nearest(hands - UP * (_BELOW_THE_CATCH * size * rail.kind.is_upright))
            goal = _goal(context, state, rail, along, slack + _BELOW_THE_CATCH * size)
            if isinstance(goal, State) and not in_the_way(
                context, state.position, goal.position, ZERO
            ):
                turn = angle_between(heading(state.yaw), heading(goal.yaw))
                seconds = max(_CATCH_SECONDS, turn / situation.settings.turn_speed)
                return reach_for(
                    context, state, goal, action_on(context, rail), seconds, ALL_AT_ONCE
                )
    return None


def hopped_on(situation: Situation) -> Outcome:
    """From a hang, unless a link in that direction leads to something nearer."""
    context, state, mode = situation.context, situation.state, hanging(situation)
    (right, up), point = mode.direction(state.held), mode.hang.point
    if (
        not (state.held.jump or state.jump_wait > 0.0)
        or not (right or up)
        or (up > 0 and point.mount and not right)
    ):
        return None
    origin, way = (
        Origin(point.position, None),
        (right_of(-point.normal) * right + UP * up).normalized(),
    )
    found = holds_towards(context, origin, way, context.settings.jump_link_length)
    if not found:
        return None
    nearest = (context.network.position(context.world, found[0][1]) - point.position).length
    for link in context.network.leaving(mode.point):
        length = (context.network.points[link.target].position - point.position).length
        if link.direction == (right, up) and length < nearest - context.capsule.radius * 2:
            return None
    return hop(context, state, origin, way)
