"""Rolls and backsteps: actions that travel with the capsule, so walls and edges still count."""

from mathutils import Vector

from ...collision.capsule import GroundContact
from ...geometry import UP, flat, heading
from ...sim import edge_guard
from ...sim.actions import Trigger
from ...sim.context import CharacterContext
from ...sim.inputs import STEP
from ...sim.state import Airborne, Dodging, Grounded, State
from ...sim.steering import turned
from ...sim.stride import stride_after
from ...sim.travel import after_moving, fall, find_edges, walk


def dodge(
    body: CharacterContext, state: State, footing: GroundContact, wanted: Vector
) -> State | None:
    """A backstep when standing and a roll when moving. None if the character has no such action."""
    settings = body.settings
    if not wanted.length:
        backwards = heading(state.yaw) * -settings.backstep_speed
        return begin_dodge(body, state, Trigger.BACKSTEP, footing, backwards)
    forwards = wanted.normalized() * max(settings.roll_speed, flat(state.velocity).length)
    return begin_dodge(body, state, Trigger.ROLL, footing, forwards + UP * settings.roll_lift)


def begin_dodge(
    body: CharacterContext, state: State, trigger: Trigger, footing: GroundContact, velocity: Vector
) -> State | None:
    if (action := body.character.first_playable(trigger)) is None:
        return None
    mode = Dodging(action, flat(velocity), None if velocity.z > 0.0 else footing)
    return step_dodge(body, state._replace(velocity=velocity, jump_wait=0.0, refusal=None), mode)


def step_dodge(body: CharacterContext, state: State, mode: Dodging) -> State:
    if mode.action.trigger is not Trigger.BACKSTEP:
        state = state._replace(yaw=turned(body.settings, state, mode.velocity, 1.5))
    if mode.footing is None:
        # The clip waits in its opening dive until the ground is reached.
        moved, velocity = fall(body, state.position, mode.velocity + UP * state.velocity.z)
        slides = any(push.normal.z > 0.05 for push in moved.pushes)
        is_held_up = slides or moved.position == state.position
        state = after_moving(state, moved)._replace(velocity=velocity)
        if moved.footing is None and is_held_up:  # the dive would drive on, up any slope
            return state._replace(mode=Airborne(flat(velocity), mode.velocity, slides=slides))
        if moved.footing is None and velocity.z < -body.settings.roll_lift * 1.5:
            return state._replace(mode=Airborne(mode.velocity, mode.velocity))
        return state._replace(mode=mode._replace(footing=moved.footing))
    edges = find_edges(body, state, mode.velocity)
    velocity = edge_guard.brake(body.settings, edges, state.position, mode.velocity)
    moved = walk(body, mode.footing, velocity)
    state = after_moving(state, moved)
    if moved.footing is None:
        return state._replace(velocity=velocity, mode=Airborne(velocity, velocity))
    return state._replace(mode=mode._replace(footing=moved.footing, time=mode.time + STEP))


def is_done(mode: Dodging) -> bool:
    return mode.time >= mode.clip.duration - STEP / 2


def recover(body: CharacterContext, state: State, mode: Dodging) -> State:
    assert mode.footing is not None
    delay = mode.action.control_delay
    drive = flat(state.velocity) * (0.0 if delay else 1.0)
    stride = stride_after(body, mode.clip, drive.length)
    return state._replace(mode=Grounded(mode.footing, drive, locked=delay), stride=stride)
