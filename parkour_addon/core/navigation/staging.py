"""Runs through directed waypoints, in stages. A stage ends at a stop, or where the moves change."""

import math
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

from mathutils import Vector

from ..errors import ParkourError
from ..geometry import clamp, heading, shortest_turn, yaw_of
from ..progress import Steps, between
from ..sim.controller import Controller
from ..sim.inputs import STEP, Inputs
from ..sim.posing.gaze import WIDEST_LOOK, look_angle
from ..sim.state import State
from .direction import Direction
from .explorer import Explorer
from .gentle_runs import overshoot
from .pilot import Pilot, Trace
from .routing import Blocked, Router
from .schedule import Checkpoint, Schedule
from .targets import RouteTarget

_ARRIVED = 0.02  # metres at size 1, from where the body comes to rest
_EASY_LOOK = math.radians(100.0)  # for a wider one, a character that waits turns its feet too
_FACED, _NOTCH = math.radians(5.0), math.radians(20.0)


class Visit(NamedTuple):
    """Steps from the start of the run."""

    arrival: int
    ready: int  # it has turned, if it had to
    departure: int  # the first on which a run could go on from here


class Progress(NamedTuple):
    """A run as far as its last visit."""

    state: State
    inputs: tuple[Inputs, ...] = ()
    visits: tuple[Visit, ...] = ()
    made: frozenset[str] = frozenset()  # the actions since the last of the user's waypoints
    notices: tuple[str, ...] = ()

    def after(self, states: Sequence[State], direction: Direction | None = None) -> "Progress":
        use, avoid = direction.choice if direction else ((), ())
        inputs = (state.held._replace(use=use, avoid=avoid) for state in states)
        return self._replace(
            state=states[-1] if states else self.state,
            inputs=(*self.inputs, *inputs),
            made=self.made.union(state.action for state in states if state.action),
        )

    def noting(self, notice: str) -> "Progress":
        return self._replace(notices=(*self.notices, notice))


class Stager:
    def __init__(self, explorer: Explorer, controller: Controller) -> None:
        self._explorer, self._controller = explorer, controller
        self._settings = controller.context.settings
        self._router = Router(explorer, controller)

    def at_rest(self) -> Progress:
        trace = self._router.at_rest()
        first, *later = trace.states()
        return Progress(first).after(later)

    def waited(self, run: Progress, seconds: float) -> Progress:
        return run.after(self._router.pilot.waited(Trace(run.state), seconds).states()[1:])

    def through(
        self, run: Progress, targets: Sequence[RouteTarget], last: int
    ) -> Steps[Progress | Blocked]:
        """On from its last visit, to the target of index `last`. It heads for those beyond."""
        while (first := len(run.visits)) <= last:
            stop = next(i for i in range(first, len(targets)) if _stops(targets, i))
            choice = targets[first].direction.choice
            changes = (
                i - 1 for i in range(first, stop + 1) if targets[i].direction.choice != choice
            )
            end = min(last, next(changes, stop))
            if (node := targets[end].node) and node.contact is None:
                stop = end  # a climber cannot be handed over between two moves
            shares = (each / (last + 1) for each in (first, end + 1))
            stage = self._stage(run, targets, end, stop)
            outcome = yield from between(next(shares), next(shares), stage)
            if isinstance(outcome, Blocked):
                return outcome
            run = outcome
        return run

    def _stage(
        self, run: Progress, targets: Sequence[RouteTarget], end: int, stop: int
    ) -> Steps[Progress | Blocked]:
        """Keeps the run as far as `end`. It is driven on to `stop`, so that it passes at speed."""
        first = len(run.visits)
        direction, controller = targets[first].direction, copy(self._controller)
        explorer = self._explorer.choosing(*direction.choice)
        controller.context = explorer.context
        router = Router(explorer, controller, direction.avoid)
        stage = {
            i: self._asking(targets, i) if i <= end else targets[i] for i in range(first, stop + 1)
        }
        for index in range(first, stop):
            stage[index] = stage[index]._replace(is_loose=stage[index].direction.is_guide)
        while True:
            checkpoints = tuple(map(self._checkpoint, stage.values()))
            start = Trace(run.state, None, Schedule(checkpoints, len(run.inputs)))
            outcome = yield from router.route(start, list(stage.values()))
            if not isinstance(outcome, Blocked):
                break
            index = next(i for i, each in stage.items() if each.position is outcome.target.position)
            if index > end:  # the later legs may need the moves that this one avoids
                stage = {i: each for i, each in stage.items() if i <= end}
            elif index < end and outcome.target.direction.is_guide:
                del stage[index]
            else:
                return outcome

        states, base = outcome.run.states()[1:], len(run.inputs)
        passes = dict(zip(stage, self._passes(outcome.run, checkpoints), strict=True))
        for index in range(first, end + 1):
            done = len(run.inputs) - base
            arrival, departure = passes.get(index, (done, done))
            run = run.after(states[done:departure], direction)
            visit = Visit(base + arrival, base + arrival, len(run.inputs))
            run = run._replace(visits=(*run.visits, visit))
            run = _having_used(run, targets[index])
        if end < stop:
            return run
        last_move = max((i for i, each in enumerate(states) if not each.is_on_foot), default=None)
        if past := last_move is not None and overshoot(
            states[last_move + 1 :], self._settings.size
        ):
            run = run.noting(
                f"The character cannot stop so soon after its last move. It goes {past:.1f} m past "
                f"{targets[end].name} and comes back. Move that further on."
            )
        return self._stopped(run, targets[end], end == len(targets) - 1)

    def _asking(self, targets: Sequence[RouteTarget], index: int) -> RouteTarget:
        """A leg goes out of its way for the moves that it is to use, unless it follows a line."""
        target, context = targets[index], self._controller.context
        if any(each.direction.is_guide for each in targets[max(0, index - 1) : index + 1]):
            return target
        linking = {a.name for a in context.character.actions if context.moves[a.trigger].traversal}
        return target._replace(by_way_of=tuple(n for n in target.direction.use if n in linking))

    def _checkpoint(self, target: RouteTarget) -> Checkpoint:
        speed, due = target.direction.speed or self._settings.run_speed, target.direction.due
        point = target.node.point if target.node else None
        step = None if due is None else round(due / STEP)
        return Checkpoint(target.position, point, speed, step, target.is_loose)

    def _passes(self, end: Trace, checkpoints: Sequence[Checkpoint]) -> list[tuple[int, int]]:
        """For each, the steps until it is reached, and until the body is next out of any move."""
        traces = end.traces()
        left = [len(each.schedule.ahead) if each.schedule else 0 for each in traces]
        passes, last, step = [], len(traces) - 1, 0
        for number, checkpoint in enumerate(checkpoints[:-1], 1):
            rest = range(step, last + 1)
            gone = next((i for i in rest if left[i] <= len(checkpoints) - number), None)
            step = max(step, gone - 1) if gone else _nearest(traces, rest, checkpoint.position)
            # On a wall, one move can follow another to the very end.
            settled = (i for i in range(step, last) if traces[i].state.is_settled)
            passes.append((step, next(settled, last)))
        near, arrival = _ARRIVED * self._settings.size, last
        while (
            arrival > step
            and (traces[arrival - 1].state.position - end.state.position).length < near
        ):
            arrival -= 1
        return [*passes, (arrival, last)]

    def _stopped(self, run: Progress, target: RouteTarget, is_goal: bool) -> Progress:
        """Turns, and waits. The wait counts from the arrival."""
        direction, arrival = target.direction, run.visits[-1].arrival
        if not (is_goal or run.state.is_settled):  # it is on the last step of a move to a hold
            run = self.waited(run, STEP)
        place, yaw, facing = run.state.position, run.state.yaw, direction.facing
        point = direction.seen_midway(arrival * STEP)
        seen = None if point is None else point - place
        can_turn = run.state.is_on_foot and not run.state.mode.is_guided
        if seen and facing is None and can_turn and (direction.wait or is_goal):
            aside = look_angle(yaw_of(seen) - yaw)
            # In whole notches, so that a slight change to what it looks at leaves the run alone.
            notches = round((aside - clamp(aside, -_EASY_LOOK, _EASY_LOOK)) / _NOTCH)
            facing = heading(yaw + notches * _NOTCH) if notches else None
        if facing and can_turn:
            run = run.after(Pilot(self._controller).turned(Trace(run.state), facing).states()[1:])
        yaw, ready = run.state.yaw, len(run.inputs)
        if direction.facing and abs(shortest_turn(yaw, yaw_of(direction.facing))) > _FACED:
            run = run.noting(
                f"The character cannot turn to its facing at {target.name}, where it hangs or "
                "balances. Move it onto open ground."
            )
        if seen and abs(aside := shortest_turn(yaw, yaw_of(seen))) > WIDEST_LOOK:
            run = run.noting(
                f"At {target.name} the character has to look {abs(math.degrees(aside)):.0f}° "
                f"round, and can look {math.degrees(WIDEST_LOOK):.0f}°. Change its facing."
            )
        until = max(arrival * STEP + direction.wait, direction.leave)
        until = max(until, ready * STEP + direction.clip_seconds * is_goal)
        run = self.waited(run, until - ready * STEP)
        return run._replace(visits=(*run.visits[:-1], Visit(arrival, ready, len(run.inputs))))


def _stops(targets: Sequence[RouteTarget], index: int) -> bool:
    return index == len(targets) - 1 or targets[index].direction.stops


def _nearest(traces: Sequence[Trace], steps: range, position: Vector) -> int:
    return min(steps, key=lambda step: (traces[step].state.position - position).length)


def _having_used(run: Progress, target: RouteTarget) -> Progress:
    if target.direction.is_guide:
        return run
    if unused := [name for name in target.direction.use if name not in run.made]:
        raise ParkourError(
            f"The way to {target.name} has no place for {unused[0]}. A route takes an action only "
            "to get past something that suits it. Move the waypoints to either side of such a "
            "place, or take the action out of Use."
        )
    return run._replace(made=frozenset())
