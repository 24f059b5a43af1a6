"""Works the controls as a player would, and records what the real controller does with them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from mathutils import Vector

from ..geometry import (
    ZERO,
    angle_between,
    clamp,
    flat,
    lerp,
    limited_turn,
    shortest_turn,
    speed_after,
    yaw_of,
    yaw_rotation,
)
from ..sim.controller import Controller
from ..sim.inertia import (
    BRAKING_SHARE,
    arrival_speed,
    creep_speed,
    eased,
    lag,
    largest_lead,
    run_up_length,
    stopping_distance,
)
from ..sim.inputs import STEP, Inputs
from ..sim.mode import ACTION, AIR
from ..sim.move import GuidedWalk, LowWalk
from ..sim.settings import CameraMode, Settings
from ..sim.state import RESPAWN, State
from ..sim.steering import goal_for
from .lines import Line
from .pacing import SpeedPlan
from .schedule import Schedule

# In m/s² at size 1. The limit for the centre of mass is 10, and the gait adds up to 3 of its own.
ROUTE_ACCELERATION = 6.5
_EFFORTS = (1.0, 1.45, 2.5)  # in the order in which they are tried, where there is little room
_JOLT = 1.17  # of the acceleration: only the level changes the velocity faster than this
_JOLT_STEPS = 6  # over which it is averaged
_AFTER_A_JOLT = 0.6  # of the speed, for the next try at that place
_MOST_REWINDS = 12  # on one line
_TOO_FAST = 1.15  # of a crouch's or a beam's own speed
_STEPPING_OFF = 0.51  # of the walk speed
_NEARLY = 0.7  # of a creep: more than smoothing leaves of one in a step
_ON_COURSE = math.radians(12.0)
_CURVING = 2.0  # m/s at size 1
_CRISP_STOP = 0.04  # seconds
_MOST_LEISURE = 0.35  # of the acceleration
_RUN_AT_A_MOVE = 2.5  # metres at size 1: this far before a move, the speed is one that suits it

_PATIENCE = 0.6  # seconds without headway, which is longer than a turn on the spot
_LONGEST_WAIT = 10.0  # seconds
_NUDGE = 0.002  # of the stick
_FACED = math.radians(0.5)
_CAMERA_PULL, _CAMERA_EASE = 0.03, 0.12  # shares of what is left, in each step
# At size 1.
_AT_A_WAYPOINT, _STRAYED, _STILL = 0.15, 1.2, 0.02
_MISSED_A_WAYPOINT = 0.25
_FORESIGHT = 0.65  # at 1 m/s. It grows with the root of the speed, since a faster run bends less.
_ENTRY = 0.6  # before its mark, a move may have begun
_LOW_AHEAD = (
    -0.3,
    0.0,
    0.3,
    0.6,
    0.9,
    1.2,
)  # far enough to slow down and get down before a ceiling
_LOW_FORESIGHT = 0.6  # a low place is usually narrow too


def efforts(settings: Settings) -> list[float]:
    """Those that make a difference, since the character's Acceleration limits them all."""
    most = (settings.acceleration or math.inf) / (ROUTE_ACCELERATION * settings.size)
    return [each for each in _EFFORTS if each == _EFFORTS[0] or each < most]


def towards(settings: Settings, point: Vector) -> Inputs:
    """Runs at a point. Unlike the stick, that does not depend on the camera."""
    return Inputs(shift=settings.shift_runs, goal=(point.x, point.y, point.z))


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Trace:
    """A run so far. Tries that branch from one trace share it."""

    state: State  # its `held` are the inputs that gave it
    before: "Trace | None" = None
    schedule: Schedule | None = None

    def traces(self, since: "Trace | None" = None) -> "list[Trace]":
        traces = []
        trace: Trace | None = self
        while trace is not None and trace is not since:
            traces.append(trace)
            trace = trace.before
        return traces[::-1]

    def states(self, since: "Trace | None" = None) -> list[State]:
        return [trace.state for trace in self.traces(since)]


def _is_running(state: State) -> bool:
    """Whether the velocity is the pilot's doing, and not a move's or a landing's."""
    return state.is_on_foot and not state.mode.locked and "land" not in state.events


@dataclass(frozen=True)
class Driving:
    speed: float
    foresight: float  # how far along its line the runner aims
    is_tight: bool = False  # no corner may be cut


class Pilot:
    """With an `effort`, it keeps to that many times a human acceleration, and is called gentle.

    Without one it uses all that the character's settings allow.
    """

    def __init__(self, controller: Controller, effort: float = 0.0) -> None:
        self.hurries = False  # it takes a run-up to each move, whatever speed was asked for
        self._controller, self.context = controller, controller.context
        self._settings = settings = controller.context.settings
        self.brisk = Driving(
            settings.run_speed, max(settings.run_speed * 0.22, 0.6 * settings.size)
        )
        self.careful = Driving(settings.run_speed * 0.6, 0.25 * settings.size, True)
        self.is_gentle, self._human = bool(effort), ROUTE_ACCELERATION * settings.size
        self.acceleration = settings.acceleration  # that it plans for; 0 is no limit
        if effort:
            self.acceleration = min(self._human * effort, settings.acceleration or math.inf)

    def step(self, trace: Trace, inputs: Inputs) -> Trace:
        state, schedule = self._controller.advance(trace.state, inputs), trace.schedule
        return Trace(
            state, trace, schedule and schedule.after(trace.state, state, self._settings.size)
        )

    def heading(
        self, state: State, direction: Vector, speed: float, sprints: bool = False
    ) -> Inputs:
        """Inputs that do not depend on the camera, and turn it to follow.

        It goes above Run Speed only if it `sprints`, or is still slowing down from that.
        """
        top = self._settings.run_speed
        if self.is_gentle:
            wanted = self._eased(self.handed_back(state), direction * speed)
            direction, speed = wanted.normalized(), wanted.length
        ahead = goal_for(self._settings, state, direction, speed)
        return towards(self._settings, ahead)._replace(
            look=(self._look(state, direction), 0.0),
            sprint=(sprints or state.held.sprint) and speed > top,
        )

    def onward(
        self, state: State, direction: Vector, speed: float, sprints: bool = False
    ) -> Inputs:
        """Like `heading`, but a gentle pilot does not bend a flight by steering it."""
        if self.is_gentle and (now := self.handed_back(state)).name == AIR:
            direction, speed = now.mode.drive.normalized(), now.mode.drive.length
        return self.heading(state, direction, speed, sprints)

    def _eased(self, state: State, wanted: Vector) -> Vector:
        settings, mode = self._settings, state.mode
        if mode.contact is None:
            return wanted
        drive = mode.drive if state.is_on_foot else flat(state.velocity)
        if mode.is_guided and wanted.dot(drive) >= 0.0:
            # The way only chooses a branch. A body steps off a beam for no less than half a walk.
            lead = largest_lead(settings, self.acceleration)
            most = max(drive.length + lead, settings.walk_speed * _STEPPING_OFF)
            return wanted.normalized() * clamp(wanted.length, drive.length - lead, most)
        asked = eased(settings, state, drive, wanted, self.acceleration)
        creep = creep_speed(settings)
        if asked.length >= creep:
            return asked
        # A goal asks for a creep or for nothing. A slight Acceleration takes many steps to get up
        # to a creep, and itself keeps those to the limit.
        is_gaining = asked.length > drive.length and settings.acceleration == self.acceleration
        if (drive.length < creep / 2 or is_gaining) and wanted.length >= creep:
            return wanted.normalized() * creep
        return asked.normalized() * creep if asked.length > creep * _NEARLY else ZERO

    def run_up(self, speed: float) -> float:
        return run_up_length(speed, self.acceleration)

    def seconds_to(self, speed: float) -> float:
        return min(speed / self.acceleration, _LONGEST_WAIT) if self.acceleration else 0.0

    def jolt(self, trace: Trace) -> float:
        """How far the last tenth of a second on foot went over the acceleration, as its share."""
        first = trace
        for _ in range(_JOLT_STEPS):
            if first.before is None or not _is_running(first.state):
                return 0.0
            first = first.before
        if not _is_running(first.state):
            return 0.0
        change = flat(trace.state.velocity - first.state.velocity).length / (_JOLT_STEPS * STEP)
        return max(0.0, change / max(self.acceleration, self._human) - _JOLT)

    def still(self, state: State) -> Inputs:
        return self.heading(state, ZERO, 0.0)

    def handed_back(self, state: State) -> State:
        """At the last step of a fitted move, the state in which the next input will be read."""
        return (state.mode.fitted and state.mode.finished(self.context, state)) or state

    def follow(
        self,
        trace: Trace,
        line: Line,
        pace: Driving,
        mark: float | None = None,
        entry: float = math.inf,
    ) -> Iterator[tuple[Trace, float, Inputs]]:
        """Each step, how far along it is, and its next inputs. It ends when it gains no more.

        It stops at the line's end, unless it runs at a move, which it meets at `mark` at the speed
        of `entry`. Where the level jolts it, it goes back some steps and comes again more slowly.
        """
        settings, size, acceleration = self._settings, self._settings.size, self.acceleration
        plan = SpeedPlan(line, acceleration, size, pace.is_tight) if acceleration else None
        if plan and mark is not None and entry < pace.speed:
            plan.limit(mark - _ENTRY * size, math.inf, entry)
        # A runner that is going another way has to brake and turn before it gains any ground.
        setting_off = flat(trace.state.velocity).length
        strayed = _STRAYED * size + self.run_up(setting_off)
        patience = _PATIENCE + self.seconds_to(pace.speed) * 2
        along, best, waited, rewinds = 0.0, 0.0, 0.0, 0
        passed: list[tuple[Trace, float]] = []
        while waited < patience and RESPAWN not in trace.state.events:
            passed.append((trace, along))
            state, waypoint = trace.state, line.next_waypoint(along)
            moving = flat(state.velocity).length if plan else pace.speed
            foresight = self.careful.foresight if state.mode.is_guided else pace.foresight
            if plan and foresight > self.careful.foresight:
                foresight = _FORESIGHT * math.sqrt(max(moving, size) * size)
            aim, allowed = min(along + foresight, waypoint), strayed
            along = line.nearest(state.position, along, aim)
            off = flat(line.at(along) - state.position).length
            if along < waypoint < min(line.length, along + _AT_A_WAYPOINT * size + moving * STEP):
                along, aim, allowed = waypoint, waypoint + foresight, _MISSED_A_WAYPOINT * size
            low_walk = self._low_walk(line, along)
            is_on_the_way = mark is None or along < mark - _ENTRY * size or state.mode.is_guided
            if plan and rewinds < _MOST_REWINDS and is_on_the_way:
                slower = self._slower(trace, low_walk, off > allowed)
                place = along + _LOW_FORESIGHT * size * bool(low_walk and not self.jolt(trace))
                if slower is not None and plan.slowed(place, *slower):
                    back = along - stopping_distance(pace.speed, acceleration)
                    while len(passed) > 1 and passed[-1][1] > back:
                        passed.pop()
                    trace, along = passed.pop()
                    best, waited, rewinds = along, 0.0, rewinds + 1
                    continue
            if off > strayed:
                return
            if plan and not pace.is_tight and aim == waypoint and plan.sweeps_through(waypoint):
                aim = min(along + foresight, line.next_waypoint(waypoint))
            away = flat(line.at(aim) - state.position)
            speed = self._top_speed(trace, pace, math.inf if mark is None else mark - along)
            left = max(away.length, line.length - along)
            # Someone who only means to walk also sets off, and pulls up, at leisure.
            leisure = clamp(speed / pace.speed, _MOST_LEISURE, 1.0) if self.is_gentle else 1.0
            if leisure < 1.0:
                gained = state.mode.drive.length + largest_lead(settings, acceleration * leisure)
                speed = min(speed, max(gained, creep_speed(settings)))
            if plan:
                lead = moving * (lag(settings) + STEP)
                speed = min(speed, plan.speed_at(along, lead), self._own_speed(state))
                if (
                    moving > _CURVING * size
                    and angle_between(flat(state.velocity), away) > _ON_COURSE
                ):
                    speed = min(speed, moving)  # all of the acceleration goes into the turn
                left = left - lead if mark is None else math.inf
            speed = min(speed, arrival_speed(left, acceleration * leisure, _CRISP_STOP))
            if low_walk:
                away = flat(line.at(min(aim, along + _LOW_FORESIGHT * size)) - state.position)
                speed = min(speed, low_walk.speed(settings))
            inputs = self.onward(state, away.normalized(), speed, speed > settings.run_speed)
            inputs = low_walk.inputs(self.context, state, inputs) if low_walk else inputs
            yield trace, along, inputs
            trace = self.step(trace, inputs)
            is_free = state.is_on_foot and state.mode.locked <= STEP
            waited += STEP if is_free else STEP * _PATIENCE / _LONGEST_WAIT
            if along > best + _STILL * size:
                best, waited = along, 0.0

    def _top_speed(self, trace: Trace, pace: Driving, to_a_move: float) -> float:
        if trace.schedule is None:
            return pace.speed
        settings, braking = self._settings, self._human * BRAKING_SHARE
        asked = trace.schedule.top_speed(trace.state.position, settings, braking)
        room = max(0.0, to_a_move - _RUN_AT_A_MOVE * settings.size)
        if self.hurries and room < self.run_up(pace.speed) + settings.size:
            asked = max(asked, pace.speed)
        if pace.is_tight or not self.is_gentle:
            return min(asked, pace.speed)
        return min(asked, speed_after(pace.speed, braking, room))

    def _slower(
        self, trace: Trace, low_walk: LowWalk | None, has_strayed: bool
    ) -> tuple[float, float] | None:
        """The speed at which to come to this place again, and the last one; None if all is well."""
        state = trace.state
        if trace.before is None or not _is_running(state):
            return None
        speed = flat(trace.before.state.velocity).length
        if speed > (own := self._own_speed(state)) * _TOO_FAST:
            return own, speed
        if has_strayed or self.jolt(trace):
            return speed * _AFTER_A_JOLT, speed
        if low_walk and speed > low_walk.speed(self._settings) * _TOO_FAST:
            return low_walk.speed(self._settings), speed
        return None

    def _own_speed(self, state: State) -> float:
        """Of the beam, the ledge or the crouch that the body is in."""
        move = self.context.moves[state.mode.action.trigger] if state.mode.action else None
        return move.speed(self._settings) if isinstance(move, GuidedWalk | LowWalk) else math.inf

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
        creep = creep_speed(settings)
        for _ in range(round((_PATIENCE * 2 + self.seconds_to(self.brisk.speed) * 2) / STEP)):
            state = trace.state
            # From where the drive that it has would bring it to rest.
            away = flat(spot - state.position) - state.mode.drive * lag(settings)
            if away.length < creep * STEP or not state.is_on_foot:
                break
            speed = away.length / STEP / 2
            if self.acceleration:
                speed = min(speed, math.sqrt(self.acceleration * away.length))
            speed = clamp(speed, creep, settings.walk_speed)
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
        turn = limited_turn(state.look.yaw, yaw_of(direction), most)
        return math.degrees(turn) / gain
