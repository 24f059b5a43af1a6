"""Plays an attempt that begins on a rail. A trial and a route both play it here."""

import math
from collections.abc import Iterator

from mathutils import Vector

from ..geometry import NEGLIGIBLE, flight_seconds, rise_for
from ..progress import Steps
from ..sim.inputs import STEP, Inputs
from ..sim.mode import AIR, NavNode
from ..sim.site import Attempt
from ..sim.state import RESPAWN, State
from .pilot import Pilot, Trace
from .scripts import STEPS_IN_A_SLICE

# Seconds.
_LONGEST, _LONGEST_PUMPING = 15.0, 40.0
_PATIENCE = 0.25  # in which the body has to move
_EARLIER_OR_LATER = 0.4  # the most by which a route changes the moment to leave a one-way rail
_GAIN = 0.005  # metres at size 1: pumping ends when a whole swing adds less to the throw


def ride(
    pilot: Pilot, trace: Trace, attempt: Attempt, coasts: bool = False
) -> Steps[tuple[Trace, bool]]:
    """The keys stay down until the body is off the rail, or at the station that it `expects`."""
    rail, speed, waited = attempt.origin.rail, pilot.brisk.speed, 0.0
    if attempt.script:
        trace = yield from _pumped(pilot, trace, attempt, attempt.script.aim)
    if attempt.button and getattr(trace.state.held, attempt.button):  # it needs a fresh press
        trace = pilot.step(trace, pilot.still(trace.state))
    has_flown = False
    for step in range(round(_LONGEST / STEP)):
        state, node = trace.state, trace.state.mode.node()
        if RESPAWN in state.events or waited > _PATIENCE:
            break
        if node and (node.rail != rail or has_flown or _has_passed(node, attempt)):
            return trace, True
        if state.started or not step % STEPS_IN_A_SLICE:
            yield 0.0
        has_flown |= state.name == AIR
        steer = pilot.onward if coasts else pilot.heading
        inputs = steer(state, attempt.facing * attempt.steers, speed)
        jump = attempt.catches and state.name == AIR
        trace = pilot.step(trace, attempt.pressed(inputs) if node else inputs._replace(jump=jump))
        is_still = (trace.state.position - state.position).length < NEGLIGIBLE
        waited = waited + STEP if is_still and not state.action else 0.0
    return trace, False


def beginnings(pilot: Pilot, trace: Trace, attempt: Attempt) -> Iterator[Trace]:
    """For a route, which comes onto a rail at another place and speed than the trial had.

    First as it is. Then at rest at the trial's station, or on a one-way rail, earlier and later.
    """
    yield trace
    rail, station, context = attempt.origin.rail, attempt.origin.point, pilot.context
    assert rail is not None and station is not None
    move = context.moves.on_rail[rail.kind]
    if move.is_one_way:
        earlier, later = trace, trace
        for _ in range(round(_EARLIER_OR_LATER / STEP)):
            earlier = earlier.before or earlier
            later = pilot.step(later, pilot.still(later.state))
            yield from (each for each in (earlier, later) if _is_on(each.state, attempt))
        return
    for step in range(round(_LONGEST / STEP)):
        if not _is_on(trace.state, attempt):
            return
        inputs = move.towards(context, trace.state, station)
        if inputs is None:
            yield from [trace] if step else ()
            return
        trace = pilot.step(trace, inputs)


def _is_on(state: State, attempt: Attempt) -> bool:
    node = state.mode.node()
    return node is not None and node.rail == attempt.origin.rail


def _pumped(pilot: Pilot, trace: Trace, attempt: Attempt, aim: Vector) -> Steps[Trace]:
    """Up to the first moment from which a fall gets to the aim, or else the best that there is."""
    way, settings = attempt.facing, pilot.context.settings
    best, chosen, best_before, is_onward = -math.inf, trace, -math.inf, True
    for step in range(round(_LONGEST_PUMPING / STEP)):
        if not _is_on(state := trace.state, attempt):
            break
        if not step % STEPS_IN_A_SLICE:
            yield 0.0
        was_onward, is_onward = is_onward, state.velocity.dot(way) >= 0.0
        if (past := _past(state, way, aim, settings.gravity)) > best:
            best, chosen = past, trace
        if best >= 0.0:
            break
        if was_onward and not is_onward and step * STEP > _LONGEST_PUMPING / 10:
            if best < best_before + _GAIN * settings.size:
                break
            best_before = best
        stick = state.stick_for(way if is_onward else -way)
        trace = pilot.step(trace, Inputs(stick, shift=True))
    return chosen


def _past(state: State, way: Vector, aim: Vector, gravity: float) -> float:
    """How far past the aim a fall from here comes down. Height that it lacks counts double."""
    rising = state.velocity.z
    spare = state.position.z + rise_for(gravity, max(0.0, rising)) - aim.z
    seconds = max(0.0, flight_seconds(gravity, rising, aim.z - state.position.z))
    past = (state.position + state.velocity * seconds - aim).dot(way)
    return past if spare >= 0.0 else min(past, 0.0) + 2 * spare


def _has_passed(node: NavNode, attempt: Attempt) -> bool:
    first, target = attempt.origin.point, attempt.expects
    if first is None or target is None or node.point is None:
        return False
    return (node.point - target) * (target - first) >= 0
