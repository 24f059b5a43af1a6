"""One step on the wall."""

import math

from mathutils import Vector

from ...features.hang import Hang
from ...features.network import Direction, Link, LinkKind, sector
from ...geometry import DOWN, ZERO, at_height
from ...refusal import Refusal, Rule
from ...sim.acting import begin
from ...sim.actions import Trigger
from ...sim.context import CharacterContext
from ...sim.inputs import Inputs
from ...sim.moving_base import is_disturbed
from ...sim.plan import Hanging, Plan
from ...sim.state import State
from .fitting import Standing, plan_climb

_DEAD_ZONE = 0.3
_PUSH_OFF_SPEED = 1.2  # m/s at size 1
_PUSH_OFF_DISTANCES = (0.62, 0.5, 0.4, 0.3)
_FALLING_LEGS = 0.55  # from the hips down to the feet, as they leave the wall
_SQUEEZE = 0.8  # of its size: a part of the body with less room than this is in the way
_WORDS = {-1: ("left", "down"), 0: ("", ""), 1: ("right", "up")}


def step_hang(
    body: CharacterContext, state: State, mode: Hanging, inputs: Inputs, drops: bool
) -> State:
    wanted = sector(*inputs.move) if math.hypot(*inputs.move) > _DEAD_ZONE else (0, 0)
    if wanted[1] <= 0:
        mode = mode._replace(waits_for_up=False)
    elif mode.waits_for_up:
        wanted = (wanted[0], 0)
    state = state._replace(mode=mode, velocity=ZERO)

    if drops or _is_scraped_off(body, state, mode.hang):
        outcome: Plan | Refusal | None = _leave_wall(body, mode.hang)
        state = state._replace(released=(mode.point, body.settings.regrab_delay))
    else:
        outcome = _climb(body, mode, wanted, jumps=inputs.jump or state.jump_wait > 0.0)
    if isinstance(outcome, Plan):
        return begin(body, state, outcome)
    return state._replace(refusal=outcome)


def plan_link(body: CharacterContext, hang: Hang, link: Link) -> Plan | Refusal:
    rules = body.climbing
    target = rules.hang(body.network.points[link.target])
    if not isinstance(target, Hang):
        return target
    passage = rules.passage(hang, target, link.kind)
    if isinstance(passage, Refusal):
        return passage
    return plan_climb(body, _trigger(link), hang, Hanging(link.target, target), passage.bow)


def plan_mount(body: CharacterContext, hang: Hang) -> Plan | Refusal:
    top = body.climbing.top(hang)
    if isinstance(top, Refusal):
        return top
    return plan_climb(body, Trigger.MOUNT, hang, Standing(top.position, hang.yaw))


def _is_scraped_off(body: CharacterContext, state: State, hang: Hang) -> bool:
    """Something has moved into the body, or its hold has carried it into something."""
    if not (body.world.has_movers and is_disturbed(body, state)):
        return False
    world = body.world.trees
    return any(world.nearest(centre, radius * _SQUEEZE) for centre, radius in hang.spheres())


def _climb(
    body: CharacterContext, mode: Hanging, wanted: Direction, jumps: bool
) -> Plan | Refusal | None:
    if wanted == (0, 0):
        return None
    refusal = None
    if wanted[1] > 0 and mode.hang.point.mount:
        if isinstance(outcome := plan_mount(body, mode.hang), Plan):
            return outcome
        refusal = outcome
    for kind in (LinkKind.JUMP, LinkKind.MOVE) if jumps else (LinkKind.MOVE,):
        for link in body.network.links_for(mode.point, wanted, kind):
            if isinstance(outcome := plan_link(body, mode.hang, link), Plan):
                return outcome
            refusal = refusal or outcome
    if refusal or not jumps:
        return refusal
    way = " and ".join(filter(None, (_WORDS[wanted[1]][1], _WORDS[wanted[0]][0])))
    name = mode.hang.point.name
    return Refusal(f"No link leads {way} from '{name}'", Rule.NO_LINK, obstacle=name)


def _trigger(link: Link) -> Trigger:
    right, up = link.direction
    if link.kind is LinkKind.MOVE and right:
        return Trigger.SHIMMY_RIGHT if right > 0 else Trigger.SHIMMY_LEFT
    if up:
        return Trigger.HOP_UP if up > 0 else Trigger.HOP_DOWN
    return Trigger.HOP_RIGHT if right > 0 else Trigger.HOP_LEFT


def _leave_wall(body: CharacterContext, hang: Hang) -> Plan | Refusal:
    """Pushes off as far as there is room. The fall after it is ordinary flight."""
    point, size = hang.point, hang.size
    spots = [_above_ground(body, hang, distance * size) for distance in _PUSH_OFF_DISTANCES]
    spot = next((spot for spot in spots if not body.capsule.overlaps(spot)), spots[-1])
    velocity = (point.normal + DOWN * 0.5) * (_PUSH_OFF_SPEED * size)
    return plan_climb(body, Trigger.LEAVE_HANG, hang, Standing(spot, hang.yaw), ZERO, velocity)


def _above_ground(body: CharacterContext, hang: Hang, distance: float) -> Vector:
    hips = at_height(hang.point.position + hang.point.normal * distance, hang.hips.z)
    ground = body.world.trees.ray(hips, DOWN, _FALLING_LEGS * hang.size)
    return ground.point if ground else hips + DOWN * (_FALLING_LEGS * hang.size)
