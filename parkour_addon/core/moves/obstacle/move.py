"""Chooses the action for the obstacle or climb point ahead, or says why there is none."""

import math
from typing import NamedTuple

from ...collision.obstacle import Obstacle, Scan
from ...collision.protocol import NO_CLIMB
from ...geometry import UP, angle_between, heading
from ...refusal import Refusal, Rule
from ...sim.actions import Action, Band, Finish, Trigger
from ...sim.context import CharacterContext
from ...sim.inputs import STEP
from ...sim.plan import Plan
from ...sim.state import State
from ..hang.entries import plan_grab
from .fitting import plan_move

_RULES_IN_ORDER = list(Rule)


class Decision(NamedTuple):
    scan: Scan
    outcome: Plan | Refusal


def decide(body: CharacterContext, state: State) -> Decision:
    facing = heading(state.yaw)
    reach = _reach(body, state, 0.0)
    scan = body.scanner.scan(state.position, facing, reach + body.capsule.tolerance)
    outcome = _choose(body, state, scan.obstacle) if scan.obstacle else None
    if not isinstance(outcome, Plan):
        outcome = plan_grab(body, state) or outcome
    if outcome is None and (beside := body.scanner.glancing_wall(state.position, facing)):
        outcome = _angle_refusal(body, beside)
    nothing = Refusal(f"No obstacle within {reach:.2f} m ahead", Rule.NO_OBSTACLE, limit=reach)
    return Decision(scan, outcome or nothing)


def is_coming(body: CharacterContext, state: State) -> bool:
    """Whether a runner's press will find an obstacle of a fitting height before it runs out."""
    reach = _reach(body, state, state.jump_wait - STEP * 2)
    if reach <= _reach(body, state, 0.0):
        return False
    obstacle = body.scanner.scan(state.position, heading(state.yaw), reach).obstacle
    if obstacle is None or _obstacle_refusal(body, obstacle):
        return False
    actions = body.character.triggered_by(Trigger.OBSTACLE)
    return any(_action_refusal(body, action, obstacle) is None for action in actions)


def _reach(body: CharacterContext, state: State, seconds_ahead: float) -> float:
    speed = max(0.0, state.velocity.dot(heading(state.yaw)))
    return body.settings.scan_reach + speed * (body.settings.scan_lead + seconds_ahead)


def _choose(body: CharacterContext, state: State, obstacle: Obstacle) -> Plan | Refusal:
    if refusal := _obstacle_refusal(body, obstacle):
        return refusal
    refusals = []
    for action in body.character.triggered_by(Trigger.OBSTACLE):
        outcome = _action_refusal(body, action, obstacle) or plan_move(
            body, state, action, obstacle
        )
        if isinstance(outcome, Plan):
            return outcome
        refusals.append(outcome)
    none = Refusal("The character has no obstacle actions; add some in the Parkour tab")
    return max(refusals, key=_nearness, default=none)


def _nearness(refusal: Refusal) -> tuple[int, float]:
    """The action that passed most rules, and then missed by least, explains best."""
    if refusal.measured is None or refusal.limit is None:
        return _RULES_IN_ORDER.index(refusal.rule), 0.0
    return _RULES_IN_ORDER.index(refusal.rule), -min(
        abs(refusal.measured - refusal.limit), 1e6 - refusal.limit
    )


def _angle_refusal(body: CharacterContext, obstacle: Obstacle) -> Refusal | None:
    angle, limit = math.degrees(obstacle.approach), math.degrees(body.settings.approach_angle)
    if angle <= limit + 0.01:
        return None
    text = f"Approach angle of {angle:.0f}°; actions allow up to {limit:.0f}°"
    return Refusal(text, Rule.ANGLE, obstacle=obstacle.collider.name, measured=angle, limit=limit)


def _obstacle_refusal(body: CharacterContext, obstacle: Obstacle) -> Refusal | None:
    """The rules that hold for every action."""
    name = obstacle.collider.name
    if obstacle.collider.has_tag(NO_CLIMB):
        return Refusal(f"'{name}' has the tag {NO_CLIMB}", Rule.NO_CLIMB, obstacle=name)
    if refusal := _angle_refusal(body, obstacle):
        return refusal
    if not body.capsule.can_stand_on(obstacle.top_normal):
        slope = math.degrees(angle_between(obstacle.top_normal, UP))
        limit = math.degrees(body.settings.slope_limit)
        text = f"Too steep: the top slopes {slope:.0f}°; actions allow up to {limit:.0f}°"
        return Refusal(text, Rule.SLOPE, obstacle=name, measured=slope, limit=limit)
    return None


def _action_refusal(body: CharacterContext, action: Action, obstacle: Obstacle) -> Refusal | None:
    def refuse(
        text: str, rule: Rule, measured: float | None = None, limit: float | None = None
    ) -> Refusal:
        name = obstacle.collider.name
        return Refusal(
            text, rule, action=action.name, obstacle=name, measured=measured, limit=limit
        )

    def outside(band: Band, value: float, rule: Rule, words: str) -> Refusal:
        limit = band.low if value < band.low else band.high
        return refuse(f"{words}; {action.name} allows {band}", rule, value, limit)

    height, depth, settings = obstacle.height, obstacle.depth, body.settings
    high = f"{height:.2f} m high" if math.isfinite(height) else "Too high: no top in sight"
    if math.isinf(height) or not action.height.holds(height):
        return outside(action.height, height, Rule.HEIGHT, high)
    if action.tag.strip() and not obstacle.collider.has_tag(action.tag):
        own = " and ".join(obstacle.collider.tags) or "none"
        return refuse(
            f"{high}; {action.name} needs the tag {action.tag}, and it has {own}", Rule.TAG
        )
    if not action.depth.holds(depth):
        deep = f"{depth:.2f} m deep" if math.isfinite(depth) else "too deep to see across"
        return outside(action.depth, depth, Rule.DEPTH, f"{high} and {deep}")
    if not action.variants:
        return refuse(f"{high}; {action.name} fits, but its clip is missing", Rule.CLIP)
    width, needed = obstacle.room_left + obstacle.room_right, settings.capsule_radius * 2
    if not Band(needed).holds(width + 0.01 * settings.size):
        text = f"{high} but {width:.2f} m wide; {action.name} needs {needed:.2f} m of room"
        return refuse(text, Rule.WIDTH, width, needed)
    if action.finish is Finish.BEYOND:
        return None
    if not Band(needed).holds(depth):
        text = f"{high} but {depth:.2f} m deep; {action.name} needs {needed:.2f} m of room on top"
        return refuse(text, Rule.ROOM_ON_TOP, depth, needed)
    room, needed = obstacle.room_above, settings.capsule_height
    if not Band(needed).holds(room):
        text = f"{high} with {room:.2f} m of headroom; {action.name} needs {needed:.2f} m"
        return refuse(text, Rule.HEADROOM, room, needed)
    return None
