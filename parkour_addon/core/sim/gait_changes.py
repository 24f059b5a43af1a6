"""Chooses a start, a stop or a pivot from how the body moves, and keeps its clip in step.

A start is timed by the distance covered, a stop by the distance left, a pivot by the angle left.
"""

import math
from collections.abc import Iterable

from ..animation.gait_change import GaitChange, GaitChanges
from ..animation.locomotion import Locomotion
from ..geometry import clamp, heading, lerp, progress, shortest_turn, yaw_of
from .context import CharacterContext
from .inputs import STEP
from .state import Playing, State
from .steering import wanted_velocity

# Speeds are in m/s and accelerations in m/s², at size 1.
_HARD = 3.0  # a gentler change of speed needs no more than the cycles and a lean
_EASED = 1.5  # a start or a stop is given up when the change of speed falls below this
_BRISK = 2.2  # a start aims above this speed, a stop begins above it, and a pivot stays below it
_HALTED = 0.7  # a stop that has got this slow plays to its end
_BLOCKED = 0.5  # of the drive: a slower body is pushing at a wall
_WIDE_TURN, _TURNED = math.radians(100.0), math.radians(25.0)  # left, as a pivot begins and ends
_TURNING = 0.5  # of the turn speed: a slower turn is only steering
_FACING_ITS_WAY = 0.5  # a cosine: a stop's clip brakes straight ahead

_FORESIGHT = 0.03  # seconds: a sudden start is entered by the speed that it will have by then
_ENTRY_SHARE = 0.75  # of that speed, so that even an instant start shows its last steps
_EARLY_STANCE = 0.15  # of a cycle, from a foot's strike
_LATE_ENTRY = 0.8  # of a start's top speed: a faster body is running already
_EARLY_STOP = 1.25  # of a stop's distance: it begins no further from the halt
_STEP_IN_HAND = 0.075  # seconds: one more short step is better than running past the last plant
_OUTRUN = 1.5  # of a start's top speed: its steps are too short for a faster body
_SLOWEST, _FASTEST = 0.6, 1.5  # the rates at which a clip plays, to keep in step
_CATCH_UP_SECONDS = 0.1
_FADE_IN_SECONDS = 0.15  # from the cycles to a clip
_FADE_SECONDS = (0.45, 0.18)  # and back: at a standstill, and at a run
_SETS_OFF = (0.5, 2.0)  # between these speeds, a start fades in for a body that follows a goal
_TRACE = 1e-3  # a weight that shows nothing yet
_HAND_OVER = 0.1  # seconds before a clip's end at which that fade begins


def next_change(
    context: CharacterContext, gaits: Locomotion, before: State, state: State
) -> Playing:
    playing, changes = state.stride.playing, gaits.changes
    if changes is None:
        return playing._replace(weight=0.0, is_wanted=False) if playing.weight else playing
    if state.mode.contact and before.mode.contact:
        motion = _Motion(context, before, state)
        if chosen := motion.pivot(changes) or motion.stop(changes) or motion.start(changes):
            return chosen
    if not playing.weight:
        return playing
    hurry = progress(state.stride.pace, 0.0, _BRISK * context.settings.size)
    weight = max(0.0, playing.weight - STEP / lerp(*_FADE_SECONDS, hurry))
    return playing._replace(time=playing.time + STEP, weight=weight, is_wanted=False)


class _Motion:
    """One step on foot. Each method gives what plays next, or None if its clip does not suit."""

    __slots__ = ("_drive", "_gain", "_playing", "_settings", "_size", "_speed", "_state", "_turn")

    def __init__(self, context: CharacterContext, before: State, state: State) -> None:
        self._settings, self._size = context.settings, context.settings.size
        self._state, self._playing = state, state.stride.playing
        self._speed, self._drive = state.velocity.xy.length, state.mode.drive.length
        # The drive leaves out the jolts of stairs and kerbs, which are no starts or stops.
        self._gain = (self._drive - before.mode.drive.length) / STEP
        self._turn = 0.0 if state.strafes else state.yaw - before.yaw

    def _current(self, sides: tuple[GaitChange, ...]) -> GaitChange | None:
        playing = self._playing
        return playing.change if playing.is_wanted and playing.change in sides else None

    def pivot(self, changes: GaitChanges) -> Playing | None:
        is_turning = abs(self._turn) > self._settings.turn_speed * STEP * _TURNING
        if not is_turning or self._speed > _BRISK * self._size:
            return None
        wanted, pivot = wanted_velocity(self._settings, self._state), self._current(changes.pivots)
        left = shortest_turn(self._state.yaw, yaw_of(wanted)) if wanted.length else 0.0
        if abs(left) < (_TURNED if pivot else _WIDE_TURN):
            return None
        side = changes.pivots[left < 0.0]
        time = side.time_at(side.total - abs(left))
        return self._playing._replace(time=time) if side is pivot else self._entered(side, time)

    def stop(self, changes: GaitChanges) -> Playing | None:
        speed, size, stop = self._speed, self._size, self._current(changes.stops)
        braking = -self._gain
        if stop and speed < _HALTED * size and self._gain < _EASED * size:
            return self._played(stop, self._playing.time + STEP)
        if braking < (_EASED if stop else _HARD) * size:
            return None
        left = speed * speed / (2 * braking)
        if stop:
            time, done = self._playing.time, stop.total - left
            if stop.has_steps_after(time):  # a braking step cannot wait, or its foot is left behind
                done = max(done, stop.progress_at(time) + speed * STEP)
            return self._played(stop, stop.time_at(done))
        state, side = self._state, changes.stops[0]
        is_brisk = speed + braking * STEP > _BRISK * size and speed > self._drive * _BLOCKED
        if not is_brisk or left > side.total * _EARLY_STOP:
            return None
        if state.velocity.dot(heading(state.yaw)) < speed * _FACING_ITS_WAY:
            return None
        return self._in_step(changes.stops, side.time_at(side.total - left), _STEP_IN_HAND)

    def start(self, changes: GaitChanges) -> Playing | None:
        speed, size, side = self._speed, self._size, changes.starts[0]
        if speed < self._drive * _BLOCKED or speed > side.top_speed * _OUTRUN:
            return None
        if start := self._current(changes.starts):
            is_ahead = start.time_at_speed(speed / _LATE_ENTRY) < self._playing.time
            if self._gain < (_EASED if is_ahead else -_EASED) * size:
                return None
            if self._playing.weight <= _TRACE and self._gain < _HARD * size:
                return None  # only its first step was brisk
            done = self._playing.done + speed * STEP
            playing = self._played(start, start.time_at(done), done)
            # A route shows where it is bound only step by step, and may be setting off at a walk.
            most = max(self._playing.weight, progress(speed / size, *_SETS_OFF))
            return playing and playing._replace(weight=min(playing.weight, most))
        if self._gain < _HARD * size or speed > side.top_speed * _LATE_ENTRY:
            return None
        wanted, state = wanted_velocity(self._settings, self._state), self._state
        if wanted.length < _BRISK * size and not state.goal:
            return None
        if state.strafes and wanted.dot(heading(state.yaw)) < wanted.length * _FACING_ITS_WAY:
            return None
        soon = min(speed + self._gain * _FORESIGHT, wanted.length, side.top_speed)
        time = side.time_at_speed(soon * _ENTRY_SHARE)
        if state.stride.pace >= _HALTED * size or self._current(changes.pivots):
            return self._in_step(changes.starts, time)
        if wanted.length < _BRISK * size and not self._playing.weight:
            return self._entered(side, time)._replace(weight=_TRACE, cuts=self._playing.cuts)
        return self._entered(side, time)  # from both feet

    def _in_step(
        self, sides: Iterable[GaitChange], near: float, early: float = 0.0
    ) -> Playing | None:
        """The side and the time, close to `near`, at which the legs are as they are now."""
        phase = self._state.stride.phase
        fits = ((side, side.time_in_step(phase, near)) for side in sides)
        side, time = min(fits, key=lambda fit: abs(fit[1] - near + early))
        is_late = self._state.stride.pace > _BRISK * self._size and phase % 0.5 > _EARLY_STANCE
        if is_late and side.has_steps_after(min(near, time)):
            return None  # a runner changes gait on a foot that has just come down
        if self._playing.weight:
            return self._entered(side, max(0.0, time))
        if time < 0.0:
            return None
        weight = STEP / _FADE_IN_SECONDS  # the cycles keep in step with it, so it needs no cut
        return Playing(side, time, side.progress_at(time), 1.0, weight, True, self._playing.cuts)

    def _entered(self, change: GaitChange, time: float) -> Playing:
        return Playing(
            change, time, change.progress_at(time), 1.0, 1.0, True, self._playing.cuts + 1
        )

    def _played(self, change: GaitChange, due: float, done: float = 0.0) -> Playing | None:
        """One step on, hurrying or lingering to be at the time that is `due`."""
        time = self._playing.time
        if time > change.clip.duration - _HAND_OVER:
            return None
        rate = clamp(1.0 + (due - time - STEP) / _CATCH_UP_SECONDS, _SLOWEST, _FASTEST)
        weight = min(1.0, self._playing.weight + STEP / _FADE_IN_SECONDS)
        return Playing(change, time + STEP * rate, done, rate, weight, True, self._playing.cuts)
