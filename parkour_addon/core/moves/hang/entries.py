"""Ways onto the climb network from the ground: a grab from below, and a drop from above."""

from collections.abc import Iterator

from ...features.hang import Hang
from ...features.network import ClimbPoint
from ...geometry import UP, angle_between, flat, heading, right_of
from ...refusal import Refusal, Rule
from ...sim.actions import Band, Trigger
from ...sim.context import CharacterContext
from ...sim.plan import Hanging, Plan
from ...sim.state import State
from .fitting import Standing, plan_climb

_SEEN_ABOVE = 1.5  # at size 1: a point this far out of reach is still worth explaining
_HANDS_UP, _CATCH_HEIGHT, _CATCH_REACH, _CATCH_RADIUS = 1.85, 0.4, 0.7, 0.9


def plan_grab(body: CharacterContext, state: State) -> Plan | Refusal | None:
    """None when there is no point ahead."""
    return _first_plan(_grab(body, state, index) for index in _points_ahead(body, state))


def plan_drop_to_hang(body: CharacterContext, state: State) -> Plan | Refusal | None:
    settings, points = body.settings, body.network.points
    near = body.network.near(state.position, settings.drop_to_hang_reach + 1e-3)
    on_edge = (index for index in near if _is_above(body, state, points[index]))
    return _first_plan(_drop_to_hang(body, state, index) for index in on_edge)


def plan_catch(body: CharacterContext, state: State) -> Plan | None:
    for index in points_to_catch(body, state):
        hang = body.climbing.hang(body.network.points[index])
        if isinstance(hang, Hang) and body.climbing.clear_grab(state.position, hang):
            start = Standing(state.position, state.yaw)
            plan = plan_climb(body, Trigger.CATCH, start, Hanging(index, hang, True))
            return plan if isinstance(plan, Plan) else None
    return None


def points_to_catch(body: CharacterContext, state: State) -> list[int]:
    """Those that pass between the chin and the reach of a body in the air, nearest first."""
    size, found = body.settings.size, []
    hands = state.position + UP * (_HANDS_UP * size)
    for index in body.network.near(hands, _CATCH_RADIUS * size):
        point = body.network.points[index]
        away = hands - point.position
        if (
            0.0 < away.dot(point.normal) <= _CATCH_REACH * size
            and abs(away.z) <= _CATCH_HEIGHT * size
            and angle_between(heading(state.yaw), -point.normal) <= body.settings.approach_angle
            and not state.just_released(index)
        ):
            found.append(index)
    return found


def _first_plan(outcomes: Iterator[Plan | Refusal]) -> Plan | Refusal | None:
    refusal = None
    for outcome in outcomes:
        if isinstance(outcome, Plan):
            return outcome
        refusal = refusal or outcome
    return refusal


def _points_ahead(body: CharacterContext, state: State) -> Iterator[int]:
    """Nearest to the lowest grab first."""
    settings, facing = body.settings, heading(state.yaw)
    reach = settings.grab_reach + body.capsule.tolerance
    span = settings.grab_height_max - settings.grab_height_min + _SEEN_ABOVE * settings.size
    for index in body.network.near(state.position + UP * settings.grab_height_min, span):
        point = body.network.points[index]
        away = state.position - point.position
        if (
            0.0 <= away.dot(point.normal) <= reach
            and abs(away.dot(right_of(point.normal))) <= reach
            and -away.z >= settings.grab_height_min * 0.8
            and angle_between(facing, -point.normal) <= settings.approach_angle + 1e-4
            and not state.just_released(index)
        ):
            yield index


def _grab(body: CharacterContext, state: State, index: int) -> Plan | Refusal:
    point = body.network.points[index]
    band = Band(body.settings.grab_height_min, body.settings.grab_height_max)
    if not band.holds(height := point.position.z - state.position.z):
        text = f"'{point.name}' is {height:.2f} m up; a grab allows {band}"
        limit = band.low if height < band.low else band.high
        return Refusal(text, Rule.HEIGHT, obstacle=point.name, measured=height, limit=limit)
    hang = body.climbing.hang(point)
    if not isinstance(hang, Hang):
        return hang
    if not body.climbing.clear_grab(state.position, hang):
        return Refusal(f"The way up to '{point.name}' is blocked", Rule.PATH, obstacle=point.name)
    start = Standing(state.position, state.yaw)
    return plan_climb(body, Trigger.GRAB, start, Hanging(index, hang, waits_for_up=True))


def _is_above(body: CharacterContext, state: State, point: ClimbPoint) -> bool:
    away = state.position - point.position
    slope = flat(away).length + body.capsule.step_height
    return abs(away.z) <= slope / 2 and away.dot(point.normal) < body.capsule.radius


def _drop_to_hang(body: CharacterContext, state: State, index: int) -> Plan | Refusal:
    point = body.network.points[index]
    hang = body.climbing.hang(point)
    if not isinstance(hang, Hang):
        return hang
    top = body.climbing.top(hang)
    if isinstance(top, Refusal):
        return top
    way = (state.position.lerp(top.position, share) for share in (0.25, 0.5, 0.75))
    if any(body.capsule.overlaps(position) for position in way):
        return Refusal(f"The way to '{point.name}' is blocked", Rule.PATH, obstacle=point.name)
    start = Standing(state.position, state.yaw)
    return plan_climb(body, Trigger.DROP_TO_HANG, start, Hanging(index, hang, waits_for_up=True))
