"""One step on the ground."""

import math
from dataclasses import replace

from mathutils import Vector

from ..geometry import (
    ZERO,
    angle_between,
    clamp,
    decay,
    flat,
    heading,
    shortest_turn,
    yaw_of,
    yaw_rotation,
)
from ..world.capsule import Moved
from ..world.edges import Edge
from ..world.probe import Probe
from ..world.protocol import KILL
from . import edge_guard
from .acting import begin
from .character import Body
from .choice import decide
from .climb_entry import plan_drop_to_hang
from .drop_moves import first_drop
from .inputs import STEP, Inputs
from .plan import Plan
from .state import RESPAWN, Airborne, Grounded, State

_SAME_WAY = math.radians(15.0)


def step_ground(body: Body, state: State, mode: Grounded, inputs: Inputs, drops: bool) -> State:
    if mode.locked > STEP / 2:
        return state._replace(mode=mode._replace(locked=mode.locked - STEP), velocity=ZERO)
    settings, facing = body.settings, heading(state.yaw)
    wanted = wanted_velocity(body, state, inputs)
    pressed = state.jump_wait > 0.0

    if drops and (lowering := plan_drop_to_hang(body, state)):
        if isinstance(lowering, Plan):
            return begin(body, state, lowering)
        state = state._replace(refusal=lowering)
    if inputs.jump or pressed:
        outcome = decide(body, state).outcome
        if isinstance(outcome, Plan):
            return begin(body, state, outcome)
        if pressed and (plan := first_drop(body, state, find_edges(body, state, facing))):
            return begin(body, state, plan)
        state = state._replace(refusal=outcome if inputs.jump else None)

    edges = find_edges(body, state, wanted)
    if edges and edges[0].drop <= settings.auto_drop_height + 1e-3:
        heads_off = angle_between(wanted, edges[0].normal) <= settings.jump_down_angle
        if heads_off and (plan := first_drop(body, state, edges)):
            return begin(body, state, plan)

    steered = edge_guard.steer(settings, edges, facing, wanted)
    drive = steered.lerp(mode.drive, decay(STEP, settings.input_smoothing))
    if (drive - steered).length < settings.walk_speed * 1e-3:
        drive = steered
    if not wanted.length or angle_between(drive, wanted) > _SAME_WAY:
        edges += find_edges(body, state, drive)
    drive = edge_guard.brake(settings, edges, state.position, drive)

    state = state._replace(yaw=_turned(body, state.yaw, steered if steered.length else wanted))
    return _walk(body, state, mode, drive)


def wanted_velocity(body: Body, state: State, inputs: Inputs) -> Vector:
    stick = Vector((*inputs.move, 0.0))
    stick /= max(1.0, stick.length)
    speed = body.settings.walk_speed if inputs.shift else body.settings.run_speed
    return yaw_rotation(state.look.yaw) @ stick * speed


def find_edges(
    body: Body, state: State, velocity: Vector, probe: Probe | None = None
) -> list[Edge]:
    if not body.settings.edge_guard or velocity.length < 1e-4:
        return []
    finder = body.edges
    if (stride := velocity.length * STEP * 2 + body.settings.capsule_radius) > finder.reach:
        finder = replace(finder, reach=stride)
    return finder.find(probe or Probe(body.world), state.position, velocity.normalized())


def after_touching(state: State, moved: Moved) -> State:
    touched = [push.collider for push in moved.pushes]
    if moved.footing and moved.footing.collider:
        touched.append(moved.footing.collider)
    return state.with_event(RESPAWN) if any(c.has_tag(KILL) for c in touched) else state


def _turned(body: Body, yaw: float, direction: Vector) -> float:
    if direction.length < 1e-4:
        return yaw
    most = body.settings.turn_speed * STEP
    return yaw + clamp(shortest_turn(yaw, yaw_of(direction)), -most, most)


def _walk(body: Body, state: State, mode: Grounded, drive: Vector) -> State:
    normal = mode.footing.normal
    grade = drive.normalized().dot(normal) / normal.z
    # The speed is measured along the slope, so a ramp is no faster than the flat.
    moved = body.capsule.walk(mode.footing, drive * (STEP / math.hypot(1.0, grade)))
    velocity = (moved.position - state.position) / STEP
    if moved.footing is None:
        state = state._replace(position=moved.position, velocity=flat(velocity), mode=Airborne())
    else:
        mode = Grounded(moved.footing, drive)
        state = state._replace(position=moved.position, velocity=velocity, mode=mode)
    return after_touching(state, moved)
