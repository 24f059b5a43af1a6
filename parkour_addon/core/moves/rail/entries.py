"""Ways onto a rail: from the ground, from its top, from the air and from a hang."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from mathutils import Vector

from ...features.grip import Grip
from ...features.network import way_across
from ...features.rail_tops import ABOVE, RailTop
from ...features.rails import Rail, RailKind
from ...geometry import ANGLE_SLACK, UP, angle_between, flat, heading, right_of
from ...refusal import Refusal, Rule, way_blocked
from ...sim.actions import BAND_SLACK, Action, Band
from ...sim.context import CharacterContext
from ...sim.inputs import STEP, stick_of
from ...sim.move import Outcome, Situation, first_start
from ...sim.state import Start, State
from ...sim.strokes import Stroke, whole_steps
from ..air.aiming import HANDS_UP
from ..air.mode import Airborne, is_fatal
from ..hang.climbing import hanging
from ..hang.entries import CATCH_HEIGHT, CATCH_RADIUS, CATCH_REACH, SEEN_ABOVE
from .arcs import Arc, catch_effort, jump_seconds, jump_to, skip, step_onto
from .hops import Origin, holds_towards, hop, in_the_way
from .mode import OnRail, action_on
from .reaching import fly_to, reach_along
from .tops import down_by_the_top
from .upright import OnUpright

# Metres at size 1.
WALKED_ON, JUMPED_ON = 1.6, 1.85  # from the ground to the hands, on an upright rail
LOWEST_GRIP = 1.2
_HIGHEST_STEP_ON = 1.95
_TOUCHING, _BESIDE_A_PIPE, _BESIDE = 0.2, 0.2, 0.55  # from where the feet will be
_PASSED = 0.3  # a bar or a rope that is this far behind can still be taken
_SHORTEST_RIDE = 1.5
_BELOW_THE_CATCH = 0.2  # the hands close a little under their highest reach
_HIPS = 0.98  # over the feet
_NO_JUMP = 0.35  # a runner whose feet need to rise no more than this only takes hold
_DOWN_THE_LINE = 0.4  # where a jump from a stand meets a zip line
_RUNNING = 2.0  # m/s at size 1
_BRAKING = 14.0  # m/s² at size 1, of a runner who steps onto a ladder
_LONGEST_LEAD = 0.65  # seconds from a runner's take-off to the highest rail
_HEAD_ON = math.radians(45.0)
_DOWNHILL = math.radians(100.0)
_PUSHING_UP = 0.15  # of the rise onto a ladder: the last foot is on the ground for this long
_IN_STRIDE = 0.03  # of a runner's lead, either way: any nearer, a free jump keeps more of its speed
_LONGEST_GLIDE = 0.3  # seconds, from the first moment at which a rail could be caught
_EARLY = 0.1  # seconds: the hands close this long before the body is at its place
_REACHING_SECONDS = 0.15  # that hands need in the air, so a catch is foreseen by this much


def _is_just_left(context: CharacterContext, state: State, rail: Rail) -> bool:
    index, seconds = state.released
    return seconds > 0.0 and index in context.network.stations.on(rail)


def _is_faced(context: CharacterContext, state: State, rail: Rail, along: float) -> bool:
    facing = heading(state.yaw)
    angle = angle_between(facing, -context.rails.grip(rail, along, facing).normal)
    widest = _DOWNHILL if rail.kind is RailKind.ZIP_LINE else context.settings.approach_angle
    return angle <= widest + ANGLE_SLACK


def _entered(context: CharacterContext, goal: State, feet: Vector, velocity: Vector) -> State:
    """On the rail, with the speed that the body brings."""
    assert isinstance(goal.mode, OnRail)
    mode = goal.mode.entered(context, feet + UP * (_HIPS * context.settings.size), velocity)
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
    slack = size * (SEEN_ABOVE if rail.kind.is_upright else _BESIDE)
    rest = context.rails.rest_near(rail, along, slack)
    grip = context.rails.grip(rail, along if rest is None else rest, facing)
    away = flat(grip.feet - state.position)
    ahead, aside = -away.dot(grip.normal), abs(away.dot(right_of(grip.normal)))
    speed = max(0.0, -state.velocity.dot(grip.normal))
    if walks:
        half = rail.width / 2 if rail.kind is RailKind.LADDER else _BESIDE_A_PIPE * size
        is_placed = ahead <= _TOUCHING * size + speed**2 / (2 * _BRAKING * size) and aside <= half
        is_placed &= angle_between(situation.wanted, -grip.normal) <= _HEAD_ON
    else:
        is_near = ahead <= settings.grab_reach
        is_placed = aside <= _BESIDE * size and (is_near or _is_run_at(situation, grip, ahead))
    if not (is_placed and ahead >= -_PASSED * size and _is_faced(context, state, rail, grip.along)):
        return None
    band = Band(LOWEST_GRIP * size, _HIGHEST_STEP_ON * size if walks else settings.grab_height_max)
    if (rise := grip.at(grip.along).z - state.position.z) < band.low:
        return None
    if not band.holds(rise):
        text = f"'{rail.name}' can be held {rise:.2f} m up; a grab allows {band}"
        return Refusal(text, Rule.HEIGHT, obstacle=rail.name, measured=rise, limit=band.high)
    along, move = grip.along, context.character.rail_moves[rail.kind]
    if rail.kind is RailKind.ZIP_LINE and (stretch := context.rails.stretch(rail, along)):
        lead = max(_DOWN_THE_LINE * size, speed * _LONGEST_LEAD / 2 - ahead)
        along += min(lead, (stretch.high - along) / 2)
    if isinstance(goal := move.holding(context, rail, along, 0.0, state), Refusal):
        return goal
    if blocker := in_the_way(context, (state.position, grip.feet)):
        return way_blocked(rail.name, blocker)
    action = action_on(context, rail)
    if walks:
        return _stepped_on(context, state, goal, action)
    if _only_takes_hold(situation, grip):
        goal = _entered(context, goal, state.position, state.velocity)
        return fly_to(context, state, goal, action, skip(settings, state))
    # The arms can stop a standing jump, and a rope may hang close to a wall.
    is_slow = rail.kind is RailKind.ROPE and speed < _RUNNING * size
    stops = rail.kind.is_braced or is_slow
    arc = jump_to(settings, state, goal.position, _EARLY if stops else _early(rail))
    if not stops:  # the swing, or the ride, goes on from where the flight ends
        onward = flat(arc.flight.final)
        onward *= min(1.0, settings.run_speed / (onward.length or 1.0))
        goal = _entered(context, goal, arc.flight.end, onward)
        arc = jump_to(settings, state, goal.position)
    return fly_to(context, state, goal, action, arc)


def _stepped_on(context: CharacterContext, state: State, goal: State, action: Action) -> Start:
    """One foot stays on the ground until the hands have hold. Then it climbs without a pause."""
    assert isinstance(goal.mode, OnUpright)
    pace = goal.mode.pace(context) * (stick_of(state.held)[1] > 0)
    goal = goal._replace(mode=replace(goal.mode, speed=pace), velocity=UP * pace)
    strokes = near, rising = step_onto(context.settings, state, goal.position, pace)
    held, end = near.seconds, near.seconds + rising.seconds
    stepped = held + rising.seconds * _PUSHING_UP
    times = ((0.0, held), (0.0, (held + end) / 2), (0.0, stepped), (stepped, end))
    return reach_along(state, goal, action, strokes, times)


def _early(rail: Rail) -> float:
    """A bar is caught before the body is under it."""
    return _EARLY if rail.kind is RailKind.BAR else 0.0


def _only_takes_hold(situation: Situation, grip: Grip) -> bool:
    state, size = situation.state, grip.size
    is_low = grip.feet.z - state.position.z <= _NO_JUMP * size
    return is_low and not grip.rail.kind.is_braced and state.velocity.length > _RUNNING * size


def _is_run_at(situation: Situation, grip: Grip, ahead: float) -> bool:
    """A runner takes off sooner, to keep its speed. That gets it to nothing that a step cannot."""
    state, settings, contact = situation.state, situation.settings, situation.state.mode.contact
    speed, rise = -state.velocity.dot(grip.normal), grip.feet.z - state.position.z
    if grip.rail.kind.is_braced or speed < _RUNNING * grip.size or contact is None:
        return False
    if _only_takes_hold(situation, grip) or grip.at(grip.along).z - state.position.z > (
        settings.grab_height_max
    ):
        return False
    lead = speed * min(_LONGEST_LEAD, sum(jump_seconds(settings, speed, rise)) + _early(grip.rail))
    if abs(ahead - lead) > max(lead * _IN_STRIDE, speed * STEP / 2):
        return False
    capsule, left = situation.context.capsule, ahead - settings.grab_reach
    count = math.ceil(left / capsule.radius)
    for _ in range(count):
        _, contact, walls = capsule.walk(contact, grip.normal * (-left / count))
        if contact is None or walls:
            return False
    return True


def jumped_on(situation: Situation) -> Outcome:
    context, settings = situation.context, situation.settings
    centre = situation.state.position + UP * settings.grab_height_max
    lead = flat(situation.state.velocity) * (_LONGEST_LEAD / 2)
    rails = context.rails_near(centre + lead, (SEEN_ABOVE + _BESIDE) * settings.size + lead.length)
    return first_start(_from_the_ground(situation, rail, False) for rail in rails)


def walked_on(situation: Situation) -> Outcome:
    """Drop at a top, or the stick towards a foot. A stick that would climb down does not count."""
    context, state, size = situation.context, situation.state, situation.settings.size
    if state.presses.drop:
        return first_start(_lowered(situation))
    if not any(state.held.move) or stick_of(state.held)[1] < 0:
        return None
    rails = context.rails_near(state.position + UP * (WALKED_ON * size), size * 1.8)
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
    context, state, settings = situation.context, situation.state, situation.settings
    if not state.held.jump and state.mode.bound_for is None:
        return None
    seconds = whole_steps(_REACHING_SECONDS)
    flight = Stroke.falling(state.position, state.velocity, settings.gravity, seconds)
    middle, travel = state.position.lerp(flight.end, 0.5), flight.end - state.position
    radius = CATCH_RADIUS * settings.size + travel.length / 2
    if not (near := context.stations_near(middle + UP * (HANDS_UP * settings.size), radius)):
        return None
    moved = context.capsule.fly(state.position, travel)
    left_at = cast(Airborne, state.mode).left_at
    is_too_late = left_at is not None and is_fatal(settings, left_at - flight.end.z)
    is_free = not (moved.pushes or moved.contact or is_too_late)
    foreseen = _caught_at(context, state, near, flight) if is_free else None
    # What is in reach already is taken at once, and the catch gives the hands their time.
    return foreseen or _caught_at(context, state, near, flight._replace(seconds=0.0))


def _caught_at(
    context: CharacterContext, state: State, near: list[int], flight: Stroke
) -> Start | None:
    stations, bound_for, size = (
        context.network.stations,
        state.mode.bound_for,
        context.settings.size,
    )
    arrival = state._replace(position=flight.end, velocity=flight.final)
    hands = arrival.position + UP * (HANDS_UP * size)
    gaps = ((stations.position(context.world, index) - hands).length for index in near)
    for gap, index in sorted(zip(gaps, near, strict=True)):
        if gap > CATCH_RADIUS * size:
            break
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
            found = _gentlest_catch(context, state, rail, slack, flight)
            if found and not in_the_way(context, (flight.end, found[0].position)):
                goal, longer = found
                return fly_to(context, state, goal, action_on(context, rail), Arc(None, longer))
    return None


def _gentlest_catch(
    context: CharacterContext, state: State, rail: Rail, slack: float, flight: Stroke
) -> tuple[State, Stroke] | None:
    """The flight goes on for as long as that leaves the arms less to do."""
    move, size = context.character.rail_moves[rail.kind], context.settings.size
    up = UP * ((HANDS_UP - _BELOW_THE_CATCH * rail.kind.is_upright) * size)
    best, least, now = None, math.inf, context.rails.now(rail)
    for steps in range(0, round(_LONGEST_GLIDE / STEP), 2):
        longer = flight._replace(seconds=flight.seconds + steps * STEP)
        along = now.nearest(longer.end + up)
        held = move.holding(context, rail, along, slack + _BELOW_THE_CATCH * size, state)
        if isinstance(held, Refusal):
            break
        goal = _entered(context, held, longer.end, longer.final)
        effort = catch_effort(longer.end - goal.position, longer.final - goal.velocity)
        if effort >= least:
            break
        best, least = (goal, longer), effort
    return best


def hopped_on(situation: Situation) -> Outcome:
    """From a hang, unless a link in that direction leads to something nearer."""
    context, state, mode = situation.context, situation.state, hanging(situation)
    (right, up), point = mode.direction(state.held), mode.hang.point
    if not state.asks_to_jump or not (right or up) or (up > 0 and point.mount and not right):
        return None
    origin, way = (
        Origin(point.position, None),
        way_across(point.normal, right, up).normalized(),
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
