"""Plays an aimed attempt as a careful player does: run up, press, steer onto the aim, and stop.

A trial and a route both play it here, from rest, so a route can repeat what a trial proved.
"""

import math

from mathutils import Vector

from ..geometry import (
    NEGLIGIBLE,
    ZERO,
    decay,
    flat,
    heading,
    limited_turn,
    shortest_turn,
    speed_after,
    yaw_of,
)
from ..progress import Steps
from ..refusal import Rule
from ..sim.inputs import STEP, Inputs
from ..sim.mode import AIR
from ..sim.settings import Settings
from ..sim.site import Attempt, Script
from ..sim.state import RESPAWN, State
from .pilot import Pilot, Trace

LONGEST_MOVE = 8.0  # seconds
_LONGEST_CRAWL = 60.0  # seconds
STEPS_IN_A_SLICE = 20
_SLOWED = 0.95  # of its speed: the edge guard has begun to stop a runner
_LOST = 1.0  # seconds in which a slide gets no further along its way
_PATIENCE = 0.4  # seconds without headway
_MOST_PINNED = 4  # steps
_STEADY = 1.1  # of the drive a step before
_WELL_FACED = 0.9  # of the approach angle
_TOUCHDOWN = 3  # steps before a hard landing at which the stick is let go, so as not to roll
# Metres at size 1.
_FORESIGHT = 1.0  # past the mark: where the runner aims, which brings it onto the line
_OVERRUN = 3.0  # past the mark: there is no edge here to jump from
_MISSED = 0.6  # under the aim
_PASSED = 0.45  # from a point of the way
_ROUNDED = 0.3  # the same, in the air
_HEADWAY = 0.002  # in a step


def play(
    pilot: Pilot, trace: Trace, attempt: Attempt, coasts: bool = False
) -> Steps[tuple[Trace, bool]]:
    """The run, and whether it ended at rest or in a hang. If it `coasts`, no flight is steered."""
    script, settings = attempt.script, pilot.context.settings
    assert script is not None
    is_pressed, has_begun, aloft, waited = not attempt.button, False, 0.0, 0.0
    way, least, lost = [*script.way, script.aim], (math.inf, math.inf), 0.0
    for step in range(round((_LONGEST_CRAWL if script.way else LONGEST_MOVE) / STEP)):
        if (state := trace.state).started or not step % STEPS_IN_A_SLICE:
            yield 0.0
        is_under = state.position.z < script.aim.z - _MISSED * settings.size
        has_missed = is_under and state.velocity.z < 0 if is_pressed else script.is_fitted
        piloted, jump = None, attempt.catches
        if script.pilot and is_pressed and state.name == AIR:
            piloted, jump = script.pilot(pilot.context, state, attempt.catches)
            has_missed = has_missed and piloted is None
        if RESPAWN in state.events or waited > _PATIENCE or (state.name == AIR and has_missed):
            break
        if has_begun and state.is_settled:
            is_stopping = state.is_on_foot and not pilot.is_gentle
            return stopped(pilot, trace) if is_stopping else (trace, True)
        has_begun = not state.is_settled
        if not (has_begun and is_pressed):
            inputs = _running_up(pilot, state, attempt, script)
            is_time = not is_pressed and _is_time(pilot, trace, inputs, attempt, aloft)
            if is_time and script.is_fitted:
                tried = pilot.step(trace, attempt.pressed(inputs))
                is_time, refusal = tried.state.mode.fitted is not None, tried.state.refusal
                if not is_time and refusal and refusal.rule is not Rule.NO_OBSTACLE:
                    return tried, False
            if is_time:
                inputs, is_pressed, aloft = attempt.pressed(inputs), True, -STEP
        elif state.name == AIR:
            if len(way) > 1 and flat(way[0] - state.position).length < _ROUNDED * settings.size:
                del way[0]
            if piloted is not None:
                wanted = piloted * settings.run_speed
            elif len(way) > 1 and settings.air_control:
                wanted = _drive_for(
                    settings, state, flat(way[0] - state.position).normalized() * settings.run_speed
                )
            else:
                wanted = _steering(settings, state, attempt, script, aloft)
            steer = pilot.onward if coasts else pilot.heading
            inputs = steer(state, wanted.normalized(), wanted.length)
            inputs = inputs._replace(jump=jump)
        else:
            while len(way) > 1 and flat(way[0] - state.position).length < _PASSED * settings.size:
                del way[0]
            left = (len(way), flat(way[0] - state.position).length // (settings.capsule_radius / 4))
            least, lost = (left, 0.0) if left < least else (least, lost + STEP)
            if script.way and lost > _LOST:
                break
            onward = flat(way[0] - state.position).normalized() * attempt.steers
            inputs = pilot.heading(state, onward, settings.run_speed)
        trace = pilot.step(trace, inputs)
        aloft += STEP * (state.name == AIR)
        is_still = (trace.state.position - state.position).length < _HEADWAY * settings.size
        waited = waited + STEP if is_still and not state.mode.fitted else 0.0
        if is_still and _is_pinned(state, trace.state):
            waited += _PATIENCE / _MOST_PINNED
        past = (state.position - script.mark).dot(attempt.facing) if script.mark else 0.0
        if not is_pressed and state.is_on_foot and past > _OVERRUN * settings.size:
            break
    return trace, False


def _is_pinned(before: State, after: State) -> bool:
    """Whether a runner pushes against something, and is no longer turning or speeding up."""
    if (
        not (before.is_on_foot and after.is_on_foot)
        or before.mode.locked
        or before.yaw != after.yaw
    ):
        return False
    return after.mode.drive.length < before.mode.drive.length * _STEADY + NEGLIGIBLE


def _running_up(pilot: Pilot, state: State, attempt: Attempt, script: Script) -> Inputs:
    if script.mark is None:
        return pilot.still(state)
    settings, facing = pilot.context.settings, attempt.facing
    past = max(0.0, (state.position - script.mark).dot(facing)) + _FORESIGHT * settings.size
    direction = flat(script.mark + facing * past - state.position).normalized()
    return pilot.heading(state, direction, min(script.speed, settings.run_speed))


def _is_time(pilot: Pilot, trace: Trace, inputs: Inputs, attempt: Attempt, aloft: float) -> bool:
    state, script = trace.state, attempt.script
    assert script is not None
    if state.name == AIR:
        return aloft >= (script.late or 0.0) - STEP / 2
    if script.mark and state.mode.is_guided and _is_at_an_end(pilot, trace, inputs, script.mark):
        return True
    if script.mark is None or script.late is not None:
        return script.mark is None
    if (state.position - script.mark).dot(attempt.facing) < 0.0:
        return False
    if not script.is_last:
        return True
    later = pilot.step(pilot.step(trace, inputs), attempt.pressed(inputs)).state
    return later.name != AIR or flat(later.velocity).length < state.velocity.length * _SLOWED


def _is_at_an_end(pilot: Pilot, trace: Trace, inputs: Inputs, mark: Vector) -> bool:
    """A beam is never run off, so the last moment to jump is when it has stopped the body."""
    state = trace.state
    if flat(mark - state.position).length > _PASSED * pilot.context.settings.size:
        return False
    return not (state.mode.drive.length or pilot.step(trace, inputs).state.mode.drive.length)


def _steering(
    settings: Settings, state: State, attempt: Attempt, script: Script, aloft: float
) -> Vector:
    """The velocity to ask for, so as to come down on the aim."""
    away, rising = flat(script.aim - state.position), state.velocity.z
    if aloft < script.coast:
        return attempt.facing * (min(script.speed, settings.run_speed) * attempt.steers)
    if script.wall is not None:
        return _towards_a_hold(settings, state, away, script.wall) * settings.run_speed
    landing = speed_after(rising, settings.gravity, state.position.z - script.aim.z)
    seconds = (rising + landing) / settings.gravity
    # A body that may fall short keeps its speed up to the last step.
    is_short = away.length > flat(state.velocity).length * seconds + settings.capsule_skin
    if (
        landing > settings.roll_landing_speed * 0.95
        and seconds < (1 if is_short else _TOUCHDOWN) * STEP
    ):
        return ZERO
    return _drive_for(settings, state, away / max(seconds, _TOUCHDOWN * STEP))


def _drive_for(settings: Settings, state: State, needed: Vector) -> Vector:
    """What to ask for in the air, so as to fly at this velocity."""
    if not settings.air_control:
        return needed
    return state.mode.drive + (needed - flat(state.velocity)) / settings.air_control


def _towards_a_hold(settings: Settings, state: State, away: Vector, wall: Vector) -> Vector:
    """The body turns the way that the stick points, and has to face the wall when it is there."""
    onward = (away + wall * (settings.capsule_radius * 2)).normalized()
    widest, inward = settings.approach_angle * _WELL_FACED, yaw_of(wall)
    turn = abs(shortest_turn(inward, state.yaw)) - widest
    seconds = (away.length - settings.capsule_radius * 2) / max(
        flat(state.velocity).length, NEGLIGIBLE
    )
    if turn < (seconds - _TOUCHDOWN * STEP) * settings.turn_speed * settings.air_control:
        return onward
    return heading(inward + limited_turn(inward, yaw_of(onward), widest))


def stopped(pilot: Pilot, trace: Trace) -> tuple[Trace, bool]:
    """Pulls the stick back until the body has stopped, which a small top leaves no time for."""
    settings = pilot.context.settings
    for _ in range(round((_PATIENCE + pilot.seconds_to(settings.run_speed)) / STEP)):
        state, drive = trace.state, trace.state.mode.drive
        if not state.is_on_foot or drive.length < _HEADWAY * settings.size / STEP:
            break
        # The drive that one step of smoothing brings to nothing.
        kept = decay(STEP, settings.input_smoothing)
        back = drive * (-kept / (1.0 - kept))
        trace = pilot.step(trace, pilot.heading(state, back.normalized(), back.length))
    return trace, trace.state.is_on_foot and RESPAWN not in trace.state.events
