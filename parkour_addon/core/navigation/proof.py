"""Proves one leg of a route by driving the real controller along it."""

import math
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import chain, product
from typing import NamedTuple

from mathutils import Vector

from ..geometry import ZERO, angle_between, flat, heading, speed_after
from ..progress import Steps
from ..sim.controller import Controller
from ..sim.inertia import creep_speed
from ..sim.inputs import STEP, Inputs
from ..sim.mode import AIR
from ..sim.move import Cue
from ..sim.site import Attempt
from ..sim.state import RESPAWN, State
from .legs import Leg
from .lines import (
    ApproachLine,
    Line,
    RoutePoint,
    approach_from,
    approaches,
    farthest_in_sight,
    pulled,
    rounded,
)
from .links import NavLink
from .pilot import Driving, Pilot, Trace, efforts
from .rides import beginnings, ride
from .scripts import LONGEST_MOVE, play
from .walking import Walker

# At size 1.
AT_THE_GOAL = 0.28
_ON_THE_SPOT = 0.04
_EARLY, _LATE = 1.6, 1.2  # how far before and after its mark a move is tried
_RUN_UP = 0.7
_PASSED = 0.5  # a move that comes this near to a waypoint has passed it
_SHIFTS = (0.0, 0.25, 0.5, -0.25, 0.75, 0.12, -0.12)  # of one step's travel, for a script's start
_GENTLE_SHIFTS = 3  # of them are tried with a gentle run-up, before an abrupt one
_RUN_UP_SHARES = (1.0, 0.85, 0.7, 0.55, 0.4, 0.25)  # of a long run-up: the first with room is taken
_STATIONS_OFF = 4  # that a catch may carry the body along a one-way rail
_INTO_A_ROLL = 3 * STEP  # before the landing
_NEARLY = 0.9  # of the run speed
_ONWARD = math.radians(60.0)  # for a sharper turn after a drop, it is as well to stop
_MOST_TRIES = 6  # of one move on one approach
_LEAP_WINDOW = 0.35  # a free jump is not aimed, so it has to leave near its mark


class Proved(NamedTuple):
    trace: Trace
    skipped: int = 0  # how many of the next leg's spots are already behind


class Failed(NamedTuple):
    link: NavLink | None  # the step to drop; None if no step is to blame
    position: Vector


class Prover:
    def __init__(self, controller: Controller, walker: Walker, effort: float = 0.0) -> None:
        self.pilot, self._abrupt = Pilot(controller, effort), Pilot(controller)
        self._firmer = [
            Pilot(controller, each)
            for each in efforts(controller.context.settings)
            if each > effort
        ]
        self._walker, self._settings = walker, controller.context.settings
        self._size, self._moves = self._settings.size, controller.context.moves
        self._runs_on = True

    def stopping(self) -> "Prover":
        """One that lets a drop end in a stop, where this one would roll or run on."""
        other = copy(self)
        other._runs_on = False
        return other

    def prove(
        self, start: Proved, leg: Leg, following: Leg | None, entry: float = math.inf
    ) -> Steps[Proved | Failed]:
        """A runner that was asked to go slowly speeds up for a move only if that needs it."""
        move, schedule = leg.move, start.trace.schedule
        speeds = [each.speed for each in schedule.ahead] if schedule else []
        if not (move and move.attempt and min(speeds, default=math.inf) < self.pilot.brisk.speed):
            return (yield from self._prove(start, leg, following, entry))
        if not (move.traversal.needs_speed or move.attempt.running or move.attempt.script):
            outcome = yield from self._prove(start, leg, following, entry)
            if isinstance(outcome, Proved):
                return outcome
        hurrying = copy(self)
        hurrying.pilot = copy(self.pilot)
        hurrying.pilot.hurries = True
        return (yield from hurrying._prove(start, leg, following, entry))

    def _prove(
        self, start: Proved, leg: Leg, following: Leg | None, entry: float
    ) -> Steps[Proved | Failed]:
        """A flowing run is tried first, and then one that stops where the graph's trial began.

        It comes to the move no faster than `entry`, if the move works from that speed.
        """
        trace, move = start.trace, leg.move
        spots = [RoutePoint(trace.state.position), *leg.spots[start.skipped :]]
        if move is None or following is None:
            if leg.point is not None:
                return Proved(trace)
            return (yield from self._run_to(trace, spots, AT_THE_GOAL))
        attempt = move.attempt
        assert attempt is not None
        if attempt.origin.rail:
            rail_move = self._moves.on_rail[attempt.origin.rail.kind]
            gentler = rail_move.gentler(attempt) if self.pilot.is_gentle else None
            tries = ((ready, attempt) for ready in beginnings(self.pilot, trace, attempt))
            for ready, tried in chain([(trace, gentler)] if gentler else [], tries):
                if proved := (yield from self._played(self.pilot, ready, tried, following)):
                    return proved
            return Failed(move, attempt.position)
        if attempt.script:
            return (yield from self._scripted(trace, spots, leg, following))
        if leg.point is not None:
            return self._from_hang(trace, attempt, following) or Failed(move, attempt.position)
        spots.append(RoutePoint(attempt.position))
        aim = self._aim(following)
        needed = self.pilot.brisk.speed * attempt.running
        if self.pilot.is_gentle and move.traversal.needs_speed and math.isinf(entry):
            for approach in self._approaches(spots, attempt, aim, needed):
                taking = self._take(trace, approach, move, following, math.inf, needed * _NEARLY)
                if proved := (yield from taking):
                    return proved
        for approach in self._approaches(spots, attempt, aim, needed):
            for speed in dict.fromkeys((entry, math.inf)):
                if proved := (yield from self._take(trace, approach, move, following, speed)):
                    return proved
        return (yield from self._from_a_stop(trace, spots, move, following))

    def _approaches(
        self, spots: Sequence[RoutePoint], attempt: Attempt, aim: Vector | None, speed: float
    ) -> Iterator[ApproachLine]:
        """The last has room to get up to the `speed` that the move was tried at."""
        yield from approaches(self._walker, self._settings, spots, attempt, aim)
        if back := self._behind(attempt, self.pilot.run_up(speed)):
            yield approach_from(self._walker, self._size, spots, back, attempt)

    def _behind(self, attempt: Attempt, length: float) -> Vector | None:
        """The start of a run-up of this length, or of as much of it as there is room for."""
        shares = _RUN_UP_SHARES if self.pilot.acceleration else _RUN_UP_SHARES[:1]
        spots = (attempt.position - attempt.facing * (length * each) for each in shares if length)
        return next((each for each in spots if self._walker.is_open(attempt.position, each)), None)

    def _scripted(
        self, trace: Trace, spots: Sequence[RoutePoint], leg: Leg, following: Leg
    ) -> Steps[Proved | Failed]:
        """From rest, as its trial was. A narrow success hangs on where the last step falls."""
        attempt, pilot = leg.move and leg.move.attempt, self.pilot
        assert attempt is not None
        if leg.point is None:
            if pilot.is_gentle and (
                proved := (yield from self._flowing(trace, spots, attempt, following))
            ):
                return proved
            there = yield from self._run_up_to(
                trace, [*spots, RoutePoint(attempt.position)], leg.move
            )
            if isinstance(there, Failed):
                return there
            trace = there.trace
            if pilot.is_gentle and (
                proved := (yield from self._backed_up(trace, attempt, following))
            ):
                return proved
        for share in _SHIFTS if leg.point is None else (0.0,):
            ready = pilot.waited(trace, STEP)
            if leg.point is None:
                spot = attempt.position + attempt.facing * (share * pilot.brisk.speed * STEP)
                ready = pilot.placed(trace, spot, attempt.first_facing)
            if proved := (yield from self._played(self._abrupt, ready, attempt, following)):
                return proved
            yield 0.0
        return Failed(leg.move, attempt.position)

    def _played(
        self, pilot: Pilot, ready: Trace, attempt: Attempt, following: Leg
    ) -> Steps[Proved | None]:
        """Nobody can steer in the air, so a gentle pilot first tries without."""
        run = ride if attempt.origin.rail else play
        for coasts in (True, False) if pilot.is_gentle and pilot is self.pilot else (False,):
            done, has_arrived = yield from run(pilot, ready, attempt, coasts)
            if has_arrived and (proved := self._arrived(done, ready, done.state, following)):
                return proved
        return None

    def _flowing(
        self, start: Trace, spots: Sequence[RoutePoint], attempt: Attempt, following: Leg
    ) -> Steps[Proved | None]:
        """A script that takes over from a runner who passes its start."""
        script, pilot = attempt.script, self.pilot
        assert script is not None
        if script.mark is None or script.turn:
            return None
        spots = [*spots, RoutePoint(attempt.position)]
        for approach in self._approaches(
            spots, attempt, None, min(script.speed, pilot.brisk.speed)
        ):
            run = pilot.follow(start, approach.line, pilot.brisk, approach.mark, script.speed)
            for trace, along, _ in run:
                if along >= approach.mark and trace.state.is_on_foot:
                    if proved := (yield from self._played(pilot, trace, attempt, following)):
                        return proved
                    break
                yield 0.0
        return None

    def _backed_up(self, trace: Trace, attempt: Attempt, following: Leg) -> Steps[Proved | None]:
        """A script from rest, from as much further back as it needs and has room for."""
        script, pilot = attempt.script, self.pilot
        assert script is not None
        speed = min(script.speed, pilot.brisk.speed) if script.mark and not script.turn else 0.0
        trace = yield from self._back_from(trace, attempt, pilot.run_up(speed))
        back = (attempt.position - trace.state.position).dot(attempt.facing) if speed else 0.0
        placed: dict[float, Trace] = {}
        for runner, share in product((pilot, *self._firmer), _SHIFTS[:_GENTLE_SHIFTS]):
            spot = attempt.position + attempt.facing * (share * pilot.brisk.speed * STEP - back)
            ready = placed[share] = placed.get(share) or pilot.placed(
                trace, spot, attempt.first_facing
            )
            if proved := (yield from self._played(runner, ready, attempt, following)):
                return proved
        return None

    def _back_from(self, trace: Trace, attempt: Attempt, length: float) -> Steps[Trace]:
        """At rest up to `length` behind the attempt's start, where there is room."""
        if (back := self._behind(attempt, length)) is None:
            return trace
        spots = [RoutePoint(attempt.position), RoutePoint(back)]
        there = yield from self._run_to(trace, spots, _RUN_UP)
        return there.trace if isinstance(there, Proved) else trace

    def _aim(self, leg: Leg) -> Vector | None:
        if not leg.spots:
            return None
        first = leg.spots[0].position
        return leg.spots[farthest_in_sight(self._walker, first, leg.spots, 0)].position

    def _run_to(
        self, trace: Trace, spots: Sequence[RoutePoint], near: float
    ) -> Steps[Proved | Failed]:
        """Comes to a stop at the last spot."""
        smooth = Line(rounded(self._walker, pulled(self._walker, spots), self._size))
        outcome = yield from self._run(trace, smooth, self.pilot.brisk, near)
        if isinstance(outcome, Failed):
            outcome = yield from self._run(trace, Line(spots), self.pilot.careful, near)
        end = spots[-1].position
        if isinstance(outcome, Failed) and (end - trace.state.position).length < self._size:
            # On a small top there is no line to follow.
            facing = heading(trace.state.yaw)
            for rest in (self.pilot.halted(trace), self.pilot.placed(trace, end, facing)):
                if (
                    rest
                    and rest.state.is_on_foot
                    and (rest.state.position - end).length <= near * self._size
                ):
                    return Proved(rest)
        return outcome

    def _run_up_to(
        self, trace: Trace, spots: Sequence[RoutePoint], move: NavLink | None
    ) -> Steps[Proved | Failed]:
        """To the start of a move, at the last spot. The move is to blame for a failure near it."""
        there, start = (yield from self._run_to(trace, spots, _PASSED)), spots[-1].position
        if isinstance(there, Proved):
            return there
        is_near = (there.position - start).length < _PASSED * self._size
        return there if there.link and not is_near else Failed(move, start)

    def _run(self, start: Trace, line: Line, pace: Driving, near: float) -> Steps[Proved | Failed]:
        end, trace, along = line.spots[-1].position, start, 0.0
        step, reached = self._settings.step_height, 0.0
        for trace, along, _ in self.pilot.follow(start, line, pace):
            position = trace.state.position
            if abs(position.z - line.at(along).z) <= step * 2:
                reached = along
            if line.length - along < self._size and (end - position).length < _ON_THE_SPOT:
                break
            yield 0.0
        halted = self.pilot.halted(trace) if line.length - along < self._size else None
        if halted and (halted.state.position - end).length <= near * self._size:
            return Proved(halted)
        index = line.index_at(reached)
        arrivals = (spot.arrival for spot in (*line.spots[index:], *line.spots[::-1]))
        return Failed(next(filter(None, arrivals), None), line.at(reached))

    def _from_a_stop(
        self, trace: Trace, spots: Sequence[RoutePoint], move: NavLink, following: Leg
    ) -> Steps[Proved | Failed]:
        attempt, pilot = move.attempt, self.pilot
        assert attempt is not None
        facing, failed = attempt.facing, Failed(move, attempt.position)
        there = yield from self._run_up_to(trace, spots, move)
        if isinstance(there, Failed):
            return there
        trace = there.trace
        if attempt.running and attempt.button:
            length = _RUN_UP * self._size + pilot.run_up(pilot.brisk.speed)
            trace = yield from self._back_from(trace, attempt, length)
        trace = pilot.turned(trace, facing)
        if not attempt.running:
            for wait in (0.0, self._settings.input_smoothing * 2):
                ready = pilot.waited(trace, wait)
                inputs = self._abrupt.heading(ready.state, facing, pilot.brisk.speed)
                begun = pilot.step(ready, attempt.pressed(inputs))
                if proved := self._see_through(begun, attempt, facing, following):
                    return proved
        here = trace.state.position
        length = _LATE * 3 * self._size + pilot.run_up(pilot.brisk.speed)
        line = Line([RoutePoint(here), RoutePoint(here + facing * length)])
        approach = ApproachLine(line, (attempt.position - here).dot(facing), facing)
        return (yield from self._take(trace, approach, move, following, math.inf)) or failed

    def _take(
        self,
        start: Trace,
        approach: ApproachLine,
        move: NavLink,
        following: Leg,
        entry: float,
        slowest: float = 0.0,
    ) -> Steps[Proved | None]:
        """Presses at the first step from which the move ends where the next leg begins."""
        attempt, tries = move.attempt, 0
        assert attempt is not None
        for trace in self._beginnings(start, approach, move, attempt, entry):
            if trace and trace.before and trace.before.state.velocity.length >= slowest:
                if proved := self._see_through(trace, attempt, approach.direction, following):
                    return proved
                if (tries := tries + 1) == _MOST_TRIES:
                    break
            yield 0.0
        return None

    def _beginnings(
        self, start: Trace, approach: ApproachLine, move: NavLink, attempt: Attempt, entry: float
    ) -> Iterator[Trace | None]:
        """For each step of the approach, the move's first step if it can begin there."""
        pilot, is_aimed = self.pilot, move.traversal.is_aimed
        early, late = (_EARLY, _LATE) if is_aimed else (_LEAP_WINDOW, _LEAP_WINDOW)
        if pilot.is_gentle and move.traversal.needs_speed:
            early = 0.0  # the sooner it begins, the sooner its speed is spent
        waypoints = zip(approach.line.marks, approach.line.spots, strict=True)
        last = max((mark for mark, spot in waypoints if spot.is_binding), default=0.0)
        first = max(approach.mark - early * self._size, last - _PASSED * self._size)
        insists = move.action in pilot.context.character.preferred and not move.traversal.names_link
        tried = start.state.position + approach.direction * self._size
        for trace, along, inputs in pilot.follow(
            start, approach.line, pilot.brisk, approach.mark, entry
        ):
            if along > approach.mark + late * self._size:
                return
            begun, state = None, pilot.handed_back(trace.state)
            if along < first:
                pass
            elif not attempt.button:
                if not state.is_settled:
                    yield trace
                    return
            elif state.is_settled and (state.position - tried).length > _ON_THE_SPOT * self._size:
                pressed = pilot.step(trace, attempt.pressed(inputs))
                started = pressed.state.started
                traversal = started and self._moves[started.trigger].traversal
                # A link has the traversal of its last move, and may have the name of its first.
                is_named = started and started.name == move.action
                if traversal and (is_named or (traversal.is_aimed == is_aimed and not insists)):
                    begun, tried = pressed, state.position
            yield begun

    def _from_hang(self, trace: Trace, attempt: Attempt, following: Leg) -> Proved | None:
        """Up has to be let go after a grab, so a second try comes a step later."""
        pilot, ways = self.pilot, [ZERO]
        if not any(attempt.stick) and (aim := self._aim(following)):
            # Heading on while falling turns a hard landing into a roll.
            onward = flat(aim - following.spots[0].position)
            is_away = onward.length > _LATE * self._size and onward.dot(attempt.facing) <= 0.0
            ways = [onward.normalized(), ZERO] if is_away and self._runs_on else ways
        for ready, way in product((trace, pilot.waited(trace, STEP)), ways):
            inputs = attempt.pressed(pilot.still(ready.state))
            if proved := self._see_through(pilot.step(ready, inputs), attempt, way, following):
                return proved
        return None

    def _see_through(
        self, begun: Trace, attempt: Attempt, direction: Vector, following: Leg
    ) -> Proved | None:
        """A roll that carries the runner astray is tried again as a plain landing."""
        pilot, trace = self.pilot, begun
        before_roll = None
        runs_on = pilot.is_gentle and self._leads_on(following, direction)
        for _ in range(round(LONGEST_MOVE / STEP)):
            state = trace.state
            if RESPAWN in state.events:
                break
            if state.started and Cue.LANDING in self._moves[state.started.trigger].starts_from:
                before_roll = before_roll or trace.before
            if (end := pilot.handed_back(state)).is_settled:
                if proved := self._arrived(trace, begun, end, following):
                    return proved
                if end is state:
                    break
            holds = attempt.catches and (state.held.jump or state.name == AIR)
            inputs = self._heading_on(state, attempt, direction, following)
            if attempt.origin.contact and end.mode.lands_heavily:
                inputs = inputs._replace(crouch=runs_on) if self._runs_on else pilot.still(state)
            trace = pilot.step(trace, inputs._replace(jump=holds))
        landed = pilot.halted(before_roll) if before_roll else None
        return self._arrived(landed, begun, landed.state, following) if landed else None

    def _leads_on(self, leg: Leg, direction: Vector) -> bool:
        """Whether it begins with a run in much this direction."""
        onward = flat(aim - leg.spots[0].position) if (aim := self._aim(leg)) else ZERO
        return onward.length > _LATE * self._size and angle_between(onward, direction) < _ONWARD

    def _heading_on(self, state: State, attempt: Attempt, direction: Vector, leg: Leg) -> Inputs:
        """Off a wall, a gentle pilot steers only for a roll: it turns, and heads on in time."""
        pilot, speed = self.pilot, self.pilot.brisk.speed
        if attempt.origin.contact:
            return pilot.onward(state, direction, speed)
        if pilot.is_gentle and state.name == AIR and leg.spots:
            height = state.position.z - leg.spots[0].position.z
            falling, settings = -state.velocity.z, self._settings
            landing = speed_after(falling, settings.gravity, max(0.0, height))
            if landing < settings.roll_landing_speed:
                speed = 0.0
            elif height > falling * _INTO_A_ROLL:
                speed = creep_speed(settings)
        return pilot.heading(state, direction, speed)

    def _arrived(self, trace: Trace, begun: Trace, end: State, following: Leg) -> Proved | None:
        skipped = self._joins(end, following, trace.states(begun))
        return None if skipped is None else Proved(trace, skipped)

    def _joins(self, end: State, leg: Leg, flight: Sequence[State]) -> int | None:
        """The first of the leg's spots that is left to pass; None if the move went astray."""
        node = end.mode.node()
        assert node is not None
        if node.rail and node.point is not None and leg.point is not None:
            # A body comes onto a rail wherever it meets it, which may be at another station.
            context = self.pilot.context
            if leg.point not in context.network.stations.on(node.rail):
                return None
            stretches = {
                context.rails.stretch(*context.network.stations[each])
                for each in (node.point, leg.point)
            }
            is_one_way = self._moves.on_rail[node.rail.kind].is_one_way
            is_past = is_one_way and node.point > leg.point + _STATIONS_OFF
            return 0 if len(stretches) == 1 and not is_past else None
        if node.contact is None or leg.point is not None:
            return 0 if node.point == leg.point else None
        last, near = len(leg.spots) - 1, _PASSED * self._size
        for index, spot in enumerate(leg.spots):
            passes = (flat(state.position - spot.position).length < near for state in flight)
            if spot.is_binding and not any(passes):
                last = index
                break
        nearest = min(range(last + 1), key=lambda i: (leg.spots[i].position - end.position).length)
        spot = leg.spots[nearest]
        if not self._walker.reaches(node.contact, spot.position, 1.0):
            return None
        is_behind = nearest < last or (leg.move is not None and not spot.is_waypoint)
        onward = leg.spots[min(nearest + 1, last)].position
        return nearest + (is_behind and self._walker.is_open(end.position, onward))
