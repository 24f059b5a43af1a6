"""Runs after another character, some time behind, and keeps clear of it."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ..errors import ParkourError
from ..geometry import clamp, flat, right_of
from ..progress import Steps, between
from ..sim.controller import Controller
from ..sim.inputs import STEP
from .directing import Director
from .explorer import Explorer
from .guide_points import GuideLine
from .routing import Blocked
from .schedule import SPRINT
from .staging import Progress
from .targets import RouteTarget, target_at
from .timing import SLOWEST_WALK, Clock

_NAME = "the leader's path"
# Metres, at the mean size of the two.
_NEAREST, _BERTH, _STOPS_SHORT = 0.55, 0.95, 1.3
_STILL = 0.1  # m/s
_SHORTEST_STOP, _MEETING = round(0.4 / STEP), round(0.7 / STEP)  # steps
_SETTING_OFF = 0.4  # seconds that a start from rest loses
_LATER, _MOST_TRIES = 0.4, 5  # seconds added to a wait, each time that the two come too near


class Leader(NamedTuple):
    """In metres, with an entry for each step."""

    path: Sequence[Vector]
    is_on_foot: Sequence[bool]
    size: float


class Follower:
    def __init__(
        self, explorer: Explorer, controller: Controller, leader: Leader, clock: Clock
    ) -> None:
        self._explorer, self._controller, self._leader = explorer, controller, leader
        self._director, self._clock = Director(explorer, controller, clock), clock
        self._settings = controller.context.settings
        self._size = (self._settings.size + leader.size) / 2
        self._line = GuideLine(explorer, leader.path, _NAME)

    def steps(self, delay: float, pause: float) -> Steps[Progress | Blocked]:
        targets = list(self._targets(delay))
        first = targets[0].direction
        way = flat(targets[0].position - self._controller.start.position).length
        setting_off = way / (first.speed or self._settings.run_speed) + _SETTING_OFF
        waits = max(0.0, (first.due or delay) - setting_off)
        for tries in range(_MOST_TRIES):
            driving = self._director.steps(self._director.opening(waits), targets, pause)
            run = yield from between(tries / _MOST_TRIES, (tries + 1) / _MOST_TRIES, driving)
            if isinstance(run, Blocked):
                return run
            if (meeting := self._first_meeting(run)) is None:
                if (
                    self._controller.start.position - self._leader.path[0]
                ).length < _NEAREST * self._size:
                    run = run.noting(
                        "It begins inside the leader. Start it a metre or more behind."
                    )
                notice = f"To keep clear of the leader, it waits up to {tries * _LATER:.1f} s more."
                return run.noting(notice) if tries else run
            stops = [i for i, each in enumerate(targets) if each.direction.leave]
            stop = max((i for i in stops if run.visits[i].departure < meeting), default=-1)
            waits += _LATER * (stop < 0)
            targets = [_later(each) if i >= stop else each for i, each in enumerate(targets)]
        frame = self._clock.frame(meeting or 0)
        raise ParkourError(
            f"The follower would run into the leader on frame {frame:.0f}. Start it behind the "
            "leader and off its path, give it a longer delay, or leave room there for the two to "
            "pass."
        )

    def _targets(self, delay: float) -> Iterator[RouteTarget]:
        """Points of the leader's path, and a stop a little short of each of its stops."""
        line, first, last = self._line, 0, 0
        for arrival, departure in self._stops():
            short = line.index_at(line.marks[arrival] - _STOPS_SHORT * self._size)
            is_end = departure == len(line.marks) - 1
            found = (
                (i, line.ground(i)) for i in range(short, first, -3) if self._leader.is_on_foot[i]
            )
            index, stop = next((each for each in found if each[1]), (short, None))
            if stop is None and is_end:
                raise ParkourError(
                    "The leader does not go far enough on the ground to be followed. Give it a "
                    "longer run."
                )
            if stop is None:
                continue
            for passed, guide in line.guides(first, index):
                yield self._timed(guide, last, passed, passed, delay).directed(is_guide=True)
                last = passed
            # It sets off sooner, by as long as the leader took over the ground that is left.
            leaves = departure - (arrival - index)
            stop = self._timed(stop, last, index, len(line.marks) if is_end else leaves, delay)
            stop = stop._replace(name="its stop behind the leader")
            yield stop if is_end else stop.directed(leave=leaves * STEP + delay)
            first, last = arrival, departure

    def _stops(self) -> Iterator[tuple[int, int]]:
        """The leader's first and last step at each. The end of its run counts as one."""
        marks, step = self._line.marks, 0
        for is_still, group in groupby(np.diff(marks) < _STILL * self._size * STEP):
            first, step = step, step + len(list(group))
            is_stop = is_still and step - first >= _SHORTEST_STOP and step < len(marks) - 1
            if is_stop and all(self._leader.is_on_foot[first:step]):
                yield first, step
        yield len(marks) - 1, len(marks) - 1

    def _timed(
        self, target: RouteTarget, since: int, index: int, until: int, delay: float
    ) -> RouteTarget:
        """The leader went from step `since` to `index` to get there. It is left on `until`."""
        settings, speeds = self._settings, np.diff(self._line.marks[since : index + 1]) / STEP
        moving = speeds[speeds >= _STILL * self._size]
        is_plain = all(self._leader.is_on_foot[since:index])
        speed = float((np.mean if is_plain else np.max)(moving)) if moving.size else 0.0
        speed = clamp(speed, settings.walk_speed * SLOWEST_WALK, settings.run_speed * SPRINT)
        due = index * STEP + delay if is_plain else None
        lag = round(delay / STEP)
        return self._aside(target, index, index + lag, until + lag).directed(speed=speed, due=due)

    def _aside(self, target: RouteTarget, index: int, arrival: int, departure: int) -> RouteTarget:
        """Moved off the path, if the leader is there at about the same time."""
        path, berth = self._leader.path, _BERTH * self._size
        then = path[min(max(0, arrival - _MEETING), len(path) - 1) : departure + _MEETING]

        def room(spot: RouteTarget) -> float:
            return min(berth, *((each - spot.position).length for each in then))

        if room(target) >= berth:
            return target
        behind = self._line.index_at(self._line.marks[index] - berth)
        side = right_of(flat(path[index] - path[behind]).normalized()) * (berth * 1.1)
        spots = (target_at(self._explorer, target.position + each, _NAME) for each in (side, -side))
        is_open = self._explorer.walker.is_open
        usable = (each for each in spots if each.node and is_open(target.position, each.position))
        return max((target, *usable), key=room)

    def _first_meeting(self, run: Progress) -> int | None:
        """Two that begin too near to each other are not held to account until they have parted."""
        state, own = self._controller.start, [self._controller.start.position]
        own += [(state := self._controller.advance(state, each)).position for each in run.inputs]
        path, has_parted = self._leader.path, False
        for step in range(max(len(own), len(path))):
            gap = own[min(step, len(own) - 1)] - path[min(step, len(path) - 1)]
            gap.z = max(0.0, abs(gap.z) - self._explorer.context.capsule.height)
            if gap.length >= _NEAREST * self._size:
                has_parted = True
            elif has_parted:
                return step
        return None


def _later(target: RouteTarget) -> RouteTarget:
    due, leave = target.direction.due, target.direction.leave
    return target.directed(due=due and due + _LATER, leave=leave and leave + _LATER)
