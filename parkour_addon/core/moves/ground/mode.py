"""One step on the ground."""

import math

from mathutils import Vector

from ...geometry import ZERO, angle_between, flat, heading
from ...refusal import Rule
from ...sim import edge_guard
from ...sim.acting import begin
from ...sim.context import CharacterContext
from ...sim.inputs import STEP, Inputs, Presses
from ...sim.plan import Plan
from ...sim.state import Airborne, Grounded, State
from ...sim.steering import smoothed, turned, wanted_velocity
from ...sim.travel import after_moving, find_edges, walk
from ..air.edge_jumps import first_drop, leap_from_edge
from ..air.jump import free_jump
from ..dodge.mode import dodge
from ..hang.entries import plan_drop_to_hang
from ..obstacle.move import decide, is_coming

_SAME_WAY = math.radians(15.0)


def step_ground(
    body: CharacterContext, state: State, mode: Grounded, inputs: Inputs, presses: Presses
) -> State:
    if mode.locked > STEP / 2:
        return state._replace(mode=mode._replace(locked=mode.locked - STEP), velocity=ZERO)
    wanted = wanted_velocity(body.settings, state, inputs)
    if presses.drop and (lowering := plan_drop_to_hang(body, state)):
        if isinstance(lowering, Plan):
            return begin(body, state, lowering)
        state = state._replace(refusal=lowering)
    if presses.dodge and (dodging := dodge(body, state, mode.footing, wanted)):
        return dodging
    if inputs.jump or state.jump_wait > 0.0:
        state = _jump(body, state, mode, inputs, wanted)
    return _run(body, state, mode, wanted) if state.mode is mode else state


def _jump(
    body: CharacterContext, state: State, mode: Grounded, inputs: Inputs, wanted: Vector
) -> State:
    """The first that applies: an obstacle action, a grab, a leap from an edge, a free jump."""
    settings = body.settings
    outcome = decide(body, state).outcome
    if isinstance(outcome, Plan):
        return begin(body, state, outcome)
    state = state._replace(refusal=outcome if inputs.jump else None)
    if state.jump_wait <= 0.0:
        return state
    if plan := leap_from_edge(body, state):
        return begin(body, state, plan)
    if outcome.rule is Rule.NO_OBSTACLE and is_coming(body, state):
        return state
    if settings.jump_dodges and wanted.length <= settings.walk_speed * 1.01:
        return dodge(body, state, mode.footing, wanted) or state
    return free_jump(body, state, mode.drive)


def _run(body: CharacterContext, state: State, mode: Grounded, wanted: Vector) -> State:
    settings = body.settings
    edges = find_edges(body, state, wanted)
    if edges and edges[0].drop <= settings.auto_drop_height + 1e-3:
        heads_off = angle_between(wanted, edges[0].normal) <= settings.jump_down_angle
        if heads_off and (plan := first_drop(body, state, edges)):
            return begin(body, state, plan)

    facing = wanted if state.strafes else heading(state.yaw)
    steered = edge_guard.steer(settings, edges, facing, wanted)
    drive = smoothed(settings, mode.drive, steered)
    if not wanted.length or angle_between(drive, wanted) > _SAME_WAY:
        edges += find_edges(body, state, drive)
    drive = edge_guard.brake(settings, edges, state.position, drive)

    moved = walk(body, mode.footing, drive)
    state = after_moving(state, moved)
    state = state._replace(yaw=turned(settings, state, steered if steered.length else wanted))
    if moved.footing:
        return state._replace(mode=Grounded(moved.footing, drive))
    velocity = flat(state.velocity)
    return state._replace(velocity=velocity, mode=Airborne(velocity, drive, can_jump=True))
