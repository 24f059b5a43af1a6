"""Works the controls as a player would, and records what the real controller does with them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from mathutils import Vector

from ..geometry import ZERO, clamp, decay, flat, lerp, shortest_turn, yaw_of, yaw_rotation
from ..sim.controller import Controller
from ..sim.inputs import STEP, Inputs
from ..sim.mode import ACTION
from ..sim.move import LowWalk
from ..sim.settings import CameraMode, Settings
from ..sim.state import RESPAWN, State
from ..sim.steering import ARRIVAL_SECONDS
from .lines import Line

_PATIENCE = 0.6  # seconds without headway, which is longer than a turn on the spot
_LONGEST_WAIT = 10.0  # seconds
_NUDGE = 0.002  # of the stick
_FACED = math.radians(0.5)
_CAMERA_PULL, _CAMERA_EASE = 0.03, 0.12  # shares of what is left, in each step
# At size 1.
_AT_A_WAYPOINT, _STRAYED, _STILL = 0.15, 1.2, 0.02
_LOW_AHEAD = (
    -0.3,
    0.0,
    0.3,
    0.6,
    0.9,
    1.2,
)  # far enough to slow down and get down before a ceiling
_LOW_FORESIGHT = 0.6  # a low place is usually narrow too


def towards(settings: Settings, point: Vector) -> Inputs:
    """Runs at a point. Unlike the stick, that does not depend on the camera."""
    return Inputs(shift=settings.shift_runs, goal=(point.x, point.y, point.z))


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Trace:
    """A run so far. Tries that branch from one trace share it."""

    state: State  # its `held` are the inputs that gave it
    before: "Trace | None" = None

    def states(self, since: "Trace | None" = None) -> list[State]:
        states = []
        trace: Trace | None = self
        while trace is not None and trace is not since:
            states.append(trace.state)
            trace = trace.before
        return states[::-1]


@dataclass(frozen=True)
class Driving:
    speed: float
    foresight: float  # how far along its line the runner aims


class Pilot:
    def __init__(self, controller: Controller) -> None:
        self._controller, self.context = controller, controller.context
        self._settings = settings = controller.context.settings
        self.brisk = Driving(
            settings.run_speed, max(settings.run_speed * 0.22, 0.6 * settings.size)
        )
        self.careful = Driving(settings.run_speed * 0.6, 0.25 * settings.size)

    def step(self, trace: Trace, inputs: Inputs) -> Trace:
        return Trace(self._controller.advance(trace.state, inputs), trace)

    def heading(self, state: State, direction: Vector, speed: float) -> Inputs:
        """Inputs that do not depend on the camera, and turn it to follow."""
        ahead = state.position + direction * (speed * ARRIVAL_SECONDS)
        return towards(self._settings, ahead)._replace(look=(self._look(state, direction), 0.0))

    def still(self, state: State) -> Inputs:
        return self.heading(state, ZERO, 0.0)

    def handed_back(self, state: State) -> State:
        """At the last step of a fitted move, the state in which the next input will be read."""
        return (state.mode.fitted and state.mode.finished(self.context, state)) or state

    def follow(
        self, trace: Trace, line: Line, pace: Driving
    ) -> Iterator[tuple[Trace, float, Inputs]]:
        """Each step, how far along it is, and its next inputs. It ends when it gains no more."""
        size, stride = self._settings.size, pace.speed * STEP
        along, best, waited = 0.0, 0.0, 0.0
        while waited < _PATIENCE and RESPAWN not in trace.state.events:
            state, waypoint = trace.state, line.next_waypoint(along)
            foresight = self.careful.foresight if state.mode.is_guided else pace.foresight
            aim = min(along + foresight, waypoint)
            along = line.nearest(state.position, along, aim)
            if along < waypoint < min(line.length, along + _AT_A_WAYPOINT * size + stride):
                along, aim = waypoint, waypoint + foresight
            if flat(line.at(along) - state.position).length > _STRAYED * size:
                return
            away = flat(line.at(aim) - state.position)
            left = max(away.length, line.length - along)
            speed, low_walk = min(pace.speed, left / ARRIVAL_SECONDS), self._low_walk(line, along)
            if low_walk:
                away = flat(line.at(min(aim, along + _LOW_FORESIGHT * size)) - state.position)
                speed = min(speed, low_walk.speed(self._settings))
            inputs = self.heading(state, away.normalized(), speed)
            inputs = low_walk.inputs(self.context, state, inputs) if low_walk else inputs
            yield trace, along, inputs
            trace = self.step(trace, inputs)
            is_free = state.is_on_foot and state.mode.locked <= STEP
            waited += STEP if is_free else STEP * _PATIENCE / _LONGEST_WAIT
            if along > best + _STILL * size:
                best, waited = along, 0.0

    def _low_walk(self, line: Line, along: float) -> LowWalk | None:
        """The way to go on in, where the line is low here or just ahead."""
        move = self.context.character.low_walk
        if move is None or along > line.low_until:
            return None
        spots = (line.at(max(0.0, along + ahead * self._settings.size)) for ahead in _LOW_AHEAD)
        return move if any(self.context.is_low(spot, move.stance) for spot in spots) else None

    def halted(self, trace: Trace) -> Trace | None:
        """Lets go of the controls until the body rests. None if it never does."""
        for _ in range(round(_LONGEST_WAIT / STEP)):
            trace = self.step(trace, self.still(trace.state))
            state = trace.state
            if RESPAWN in state.events:
                break
            if state.is_settled and state.velocity.length < _STILL * self._settings.size:
                return trace
        return None

    def waited(self, trace: Trace, seconds: float) -> Trace:
        for _ in range(round(seconds / STEP)):
            trace = self.step(trace, self.still(trace.state))
        return trace

    def turned(self, trace: Trace, facing: Vector) -> Trace:
        """On the spot, with the stick so slightly pushed that the body does not move."""
        for _ in range(round(_LONGEST_WAIT / STEP)):
            state = trace.state
            if abs(shortest_turn(state.yaw, yaw_of(facing))) < _FACED or not state.is_settled:
                break
            right, forward, _ = (yaw_rotation(-state.look.yaw) @ facing * _NUDGE)[:]
            look = self._look(state, facing) if state.strafes else 0.0
            trace = self.step(trace, Inputs((right, forward), (look, 0.0)))
        return trace

    def placed(self, trace: Trace, spot: Vector, facing: Vector) -> Trace:
        """At rest as near to a spot close by as the controls allow, and facing one way."""
        settings = self._settings
        kept, creep = (
            decay(STEP, settings.input_smoothing),
            settings.capsule_skin * 1.2 / ARRIVAL_SECONDS,
        )
        for _ in range(round(_PATIENCE * 2 / STEP)):
            state = trace.state
            # From where the drive that it has would bring it to rest.
            away = flat(spot - state.position) - state.mode.drive * (STEP * kept / (1.0 - kept))
            if away.length < creep * STEP or not state.is_on_foot:
                break
            speed = clamp(away.length / STEP / 2, creep, settings.walk_speed)
            trace = self.step(trace, self.heading(state, away.normalized(), speed))
            if trace.state.position == state.position and trace.state.yaw == state.yaw:
                break
        return self.turned(self.halted(trace) or trace, facing)

    def _look(self, state: State, direction: Vector) -> float:
        settings = self._settings
        gain = settings.camera_speed_x if settings.camera_invert_x else -settings.camera_speed_x
        if state.look.mode is CameraMode.ORBIT:
            pull = math.degrees(shortest_turn(state.look.yaw, state.yaw)) * _CAMERA_PULL / gain
            return lerp(state.held.look[0], pull, _CAMERA_EASE)
        if not state.strafes or state.name == ACTION or not direction.length:
            return 0.0
        most = settings.turn_speed * STEP
        turn = clamp(shortest_turn(state.look.yaw, yaw_of(direction)), -most, most)
        return math.degrees(turn) / gain
