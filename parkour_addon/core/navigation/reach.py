"""Decides what can be reached, and proves only the links that the answer needs.

An area is reached when proved links lead to it. Otherwise the search works back from it, across
every gap that an envelope spans. If that never meets reached ground, the area is out of reach. If
it does, and no attempt gets across, the area is a close call.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from itertools import count
from typing import NamedTuple

import numpy as np

from ..arrays import Bools
from ..progress import Steps
from .bridges import Bridges, CloseCall, Progress
from .frontier import Frontier
from .gaps import Gap
from .links import NavLink, flood

# The order of the search, in the units of a gap's cost.
_NEXT_CHUNK = 0.3  # a gap that is easier than this is tried before the rest of an area is read
_UNPROVED = 1.0  # for a gap whose far side has yet to be reached itself
_BY_A_RAIL = 0.15  # for each metre to or from a rail: rails are few, and are meant as the way
_AT_A_TOP = 1.2  # metres at size 1: from further behind a ladder, only a stunt gets onto it
_THOROUGH = 3.0  # for a second, thorough search of a gap
_MISSED, _AGAIN = 2.0, 0.1  # for varying a leap: by each metre that it missed by, and each round
_HOPELESS = 1.2  # metres at size 1 from its aim: such a leap is not varied
_MOST_EFFORT = 12  # at one gap
# Once an area is known to be at least a close call, a search makes only so much more effort.
_MOST_FAILURES = (50, 800)  # attempts at gaps that a player might cross; and for a patient search
_REFUSAL = 0.2  # of an attempt, for one at any other gap, since that takes less time
_MOST_AREAS = 250  # that it works back through
_MOST_UNBOUNDED = 40  # chunks that a search reads, before it asks what could be reached at all
# From then on it takes turns with the frontier, since either may have far less to read.
_BETWEEN_BOUNDS, _FRONTIER_TURN = 10, 40  # chunks
_AIDED = 3.5  # the cost of a chunk's gaps for the aided envelopes: after the thorough searches
_MOST_AIDED = (250, 2000)  # of those gaps, and for a patient search. The rest are close calls.
_MOST_ALIKE = 2  # gaps out of an area to the same other, before it looks for a different way
_MOST_GLANCED = 6  # failed attempts, in a glance


class Reachability(StrEnum):
    REACHED = "REACHED"
    CLOSE_CALL = "CLOSE_CALL"
    OUT_OF_REACH = "OUT_OF_REACH"


class Reach:
    """`backwards`, it is the areas that lead to the seeds, and not those that they lead to."""

    def __init__(self, bridges: Bridges, seeds: Iterable[int], backwards: bool = False) -> None:
        self.bridges, self.graph, self.backwards = bridges, bridges.graph, backwards
        self.reached, self.missed = set[int](), set[int]()
        self.calls: dict[int, CloseCall] = {}
        self.before: dict[int, set[int]] = defaultdict(set)  # the areas that may lead to each
        self._settled = set[int]()  # close calls that a patient search has not changed
        self._known = 0  # how many of the proved links it has followed
        self.is_reached = np.zeros(self.graph.count, bool)
        # False for the areas that no chain of envelopes gets to, once that has been worked out.
        self.possible, self._frontier = np.ones(self.graph.count, bool), Frontier(bridges)
        for seed in seeds:
            self.gain(seed)

    def verdict(self, area: int, is_patient: bool = True) -> Steps[Reachability]:
        """A patient search tries for longer before it settles for a close call."""
        if is_patient and area in self.calls and area not in self._settled:
            self.missed -= self.calls.keys() - self._settled
            self.calls = {each: self.calls[each] for each in self._settled & self.calls.keys()}
        if area not in self.reached and area not in self.missed:
            self._catch_up()
            yield from _Search(self, area, is_patient).steps()
            self._settled |= self.calls.keys() & {area} if is_patient else set()
        if area in self.reached:
            return Reachability.REACHED
        return Reachability.CLOSE_CALL if area in self.calls else Reachability.OUT_OF_REACH

    def glance(self, area: int) -> Steps[None]:
        """Tries only the likeliest ways into an area, straight from what is reached."""
        self._catch_up()
        if area not in self.reached and area not in self.missed:
            yield from _Search(self, area).glance()

    def bound(self, goal: int) -> Steps[list[Gap]]:
        """A likely way back from an area, if it finds one. It may rule out a large roof unread."""
        way = yield from self._frontier.way_to(goal, self.is_reached, _FRONTIER_TURN)
        if way is None and not self.bridges.aids:  # the frontier does not follow aided envelopes
            self.possible = ~self._frontier.is_left
        return way or []

    def leading_to(self, areas: Iterable[int]) -> set[int]:
        """Areas that were missed, and the other missed ones from which a move may get to them."""
        return flood(areas, lambda area: self.before.get(area, set()) & self.missed)

    def ends(self, link: NavLink) -> tuple[int, int]:
        """The area on the seeds' side, and then the other."""
        source, target = int(self.graph.area[link.source]), int(self.graph.area[link.target])
        return (target, source) if self.backwards else (source, target)

    def gain(self, area: int) -> list[int]:
        """Adds an area and all that proved links lead to from it. Returns those that are new."""
        links = self.bridges.arriving if self.backwards else self.bridges.leaving
        gained = [] if area in self.reached else [area]
        self.reached.update(gained)
        for each in gained:
            onward = {self.ends(link)[1] for link in links.get(each, ())} - self.reached
            self.reached |= onward
            gained += sorted(onward)
        self.is_reached[gained] = True
        # A landing that no one aimed at may undo what was concluded.
        if not self.possible[gained].all():
            self.possible[:] = True
        if not self.missed.isdisjoint(gained):
            self.missed.clear()
            self.calls.clear()
        return gained

    def _catch_up(self) -> None:
        """With the links that another search has proved."""
        for link in self.bridges.proved[self._known :]:
            far, near = self.ends(link)
            if far in self.reached:
                self.gain(near)
        self._known = len(self.bridges.proved)


class _AidedChunk(NamedTuple):
    chunk: int


class _Search:
    """From one area back towards what is reached, by the easiest gaps first."""

    def __init__(self, reach: Reach, goal: int, is_patient: bool = False) -> None:
        self._is_patient = is_patient
        self._reach, self._bridges, self._goal = reach, reach.bridges, goal
        self._queue: list[
            tuple[float, int, Gap | int | _AidedChunk]
        ] = []  # gaps, and chunks to find them in
        self._order, self._failures = count(), 0.0
        self._seen, self._chunks, self._read_chunks = set[int](), set[int](), 0
        self._parked: dict[int, list[Gap]] = defaultdict(list)  # until their near sides matter
        self._waiting: dict[int, list[Gap]] = defaultdict(list)  # for their far sides
        self._due: dict[Gap, int] = {}  # the effort that each has been queued for
        self._doubts: list[tuple[int, CloseCall]] = []
        self._followed = 0  # how many of the doubts have been followed towards the goal
        self._calls: dict[int, CloseCall] = {}
        self._alike: dict[tuple[int, int], set[Gap]] = defaultdict(set)  # by their two areas
        self._aided, self._unmeasured = set[Gap](), set[int]()  # gaps, and the areas past others

    def glance(self) -> Steps[None]:
        reached = self._reach.reached
        self._open(self._goal, 0.0)
        while self._queue and self._goal not in reached and self._failures < _MOST_GLANCED:
            cost, _, item = heapq.heappop(self._queue)
            if isinstance(item, _AidedChunk):
                continue
            if not isinstance(item, Gap):
                if self._read_chunks < _MOST_UNBOUNDED:
                    self._read(item, cost, self._reach.is_reached)
            elif self._bridges.is_possible(item) and not self._bridges.progress[item].effort:
                yield from self._cross(item, cost)
            yield 0.0

    def steps(self) -> Steps[None]:
        reach, reached = self._reach, self._reach.reached
        self._open(self._goal, 0.0)
        bounds_at = math.inf if reach.backwards else _MOST_UNBOUNDED
        while self._queue and self._goal not in reached:
            if self._read_chunks >= bounds_at:
                way = yield from reach.bound(self._goal)
                bounds_at += math.inf if way else _BETWEEN_BOUNDS
                if not self._is_patient and self._hand_on_a_call(way):
                    return
                yield from self._follow(way)
            if not reach.possible[self._goal]:
                reach.missed |= {area for area in self._seen if not reach.possible[area]}
                return
            if self._failures > _MOST_FAILURES[self._is_patient] or len(self._seen) > _MOST_AREAS:
                yield from self._follow_doubts()
                if self._goal in self._calls:
                    break
            cost, _, item = heapq.heappop(self._queue)
            if isinstance(item, Gap):
                yield from self._consider(item, cost)
            else:
                self._read(item, cost, reach.possible)
                yield 0.0
        if self._goal not in reached:
            if is_exhausted := not self._queue:
                self._calls.clear()
                self._followed = 0
                yield from self._follow_doubts()
            reach.missed |= (self._seen if is_exhausted else self._calls.keys()) - reached
            reach.calls |= {area: call for area, call in self._calls.items() if area not in reached}

    def _hand_on_a_call(self, way: list[Gap]) -> bool:
        """A whole wing may lie past a close call. False if the way passes none."""
        reach = self._reach
        for index, gap in enumerate(way):
            if call := reach.calls.get(gap.source):
                for each in way[: index + 1]:
                    reach.calls[each.target] = call
                    reach.missed.add(each.target)
                    reach.before[each.target].add(each.source)
                return True
        return False

    def _follow(self, way: list[Gap]) -> Steps[None]:
        """Goes back along a way at once, where the search would spread out on every side."""
        for gap in way:
            if gap.target not in self._seen:
                self._open(gap.target, 0.0)
            yield from self._consider(gap, gap.cost)

    def _ends(self, gap: Gap) -> tuple[int, int]:
        return (gap.target, gap.source) if self._reach.backwards else (gap.source, gap.target)

    def _push(self, cost: float, item: Gap | int | _AidedChunk) -> None:
        heapq.heappush(self._queue, (cost, next(self._order), item))

    def _cost(self, gap: Gap) -> float:
        graph = self._bridges.graph
        if graph.is_along_a_rail(*gap.pairs[0]):  # a whole zip line is as easy as its first step
            return -_NEXT_CHUNK
        if not gap.is_aided and max(gap.pairs[0]) >= graph.first_station:
            source, target = gap.pairs[0]
            away = (graph.rim[source] - graph.rim[target]) / graph.context.settings.size
            metres = float(np.linalg.norm(away))
            is_behind = target >= graph.first_station and away @ graph.outward[target] < 0.0
            if not is_behind or metres < _AT_A_TOP:
                return metres * _BY_A_RAIL - _NEXT_CHUNK
        return gap.cost + _UNPROVED * (self._ends(gap)[0] not in self._reach.reached)

    def _open(self, area: int, cost: float) -> None:
        self._seen.add(area)
        for gap in self._parked.pop(area, ()):
            self._push(cost + self._cost(gap), gap)
        for chunk in self._bridges.pairs.chunks(area):
            if chunk not in self._chunks:
                self._chunks.add(chunk)
                self._push(cost + _NEXT_CHUNK, chunk)
                if self._bridges.aids:
                    self._push(cost + _AIDED, _AidedChunk(chunk))

    def _read(self, chunk: int | _AidedChunk, cost: float, beyond: Bools) -> None:
        reached = self._reach.reached
        aided, chunk = (True, chunk.chunk) if isinstance(chunk, _AidedChunk) else (False, chunk)
        self._read_chunks += not aided
        for gap in self._bridges.gaps.of(chunk, self._reach.backwards, beyond, aided):
            if (near := self._ends(gap)[1]) in reached:
                continue
            if near in self._seen:
                self._push(cost - _NEXT_CHUNK + self._cost(gap), gap)
            else:
                self._parked[near].append(gap)

    def _consider(self, gap: Gap, cost: float) -> Steps[None]:
        reach, (far, near) = self._reach, self._ends(gap)
        if near in reach.reached or not reach.possible[far]:
            return
        is_known = far in self._seen or (far in reach.missed and far not in reach.calls)
        if gap.is_aided and (far in reach.reached or not is_known) and not self._can_afford(gap):
            return
        if far in reach.reached:
            if self._is_put_off(gap):
                self._push(cost + _THOROUGH - _UNPROVED / 2, gap)
            elif self._bridges.is_possible(gap):
                yield from self._cross(gap, cost)
            yield 0.0
        elif is_known:
            self._waiting[far].append(gap)
            if far in self._calls:
                self._doubts.append((far, self._calls.pop(far)))
            elif far not in self._seen:
                reach.before[near].add(far)
        else:
            known = len(self._bridges.proved)
            if (yield from self._bridges.is_open(gap)):
                self._waiting[far].append(gap)
                reach.before[near].add(far)
                if far in reach.calls:
                    self._seen.add(far)
                    self._doubts.append((far, reach.calls[far]))
                else:
                    self._open(far, cost)
            for start, end in map(reach.ends, self._bridges.proved[known:]):
                if start in reach.reached:
                    self._gain(end)
            yield 0.0

    def _can_afford(self, gap: Gap) -> bool:
        """An aided gap that is left unmeasured might be crossed, so it makes a close call."""
        if gap in self._aided or len(self._aided) < _MOST_AIDED[self._is_patient]:
            self._aided.add(gap)
            return True
        graph, near, node = self._reach.graph, self._ends(gap)[1], gap.pairs[0][1]
        if near not in self._unmeasured:
            self._unmeasured.add(near)
            label = self._bridges.aids[-1].label
            self._doubts.append((near, CloseCall(0.0, label, graph.name(node), graph.place(node))))
        return False

    def _is_put_off(self, gap: Gap) -> bool:
        """A roof has a gap to each part of the street, and these must not use up the effort."""
        if not self._reach.backwards or gap in (alike := self._alike[gap.source, gap.target]):
            return False
        alike.add(gap)
        return len(alike) > _MOST_ALIKE

    def _cross(self, gap: Gap, cost: float) -> Steps[None]:
        reach, near, progress = self._reach, self._ends(gap)[1], self._bridges.progress[gap]
        if progress.effort and self._due.get(gap) != progress.effort:
            if (wait := self._wait(progress)) is not None:
                self._due[gap] = progress.effort
                cost = max(cost, 0.0) if reach.backwards else cost  # after every plain way out
                self._push((cost if progress.effort == 1 else gap.cost) + wait, gap)
        else:
            for link in self._bridges.prove(gap):
                self._failures += (link is None) * (1.0 if progress.call else _REFUSAL)
                yield 0.0
                if isinstance(link, NavLink) and (ends := reach.ends(link))[0] in reach.reached:
                    self._gain(ends[1])
                    if near in reach.reached:
                        return
            self._push(cost, gap)
        if progress.call:
            self._doubts.append((near, progress.call))

    def _wait(self, progress: Progress) -> float | None:
        """What the next effort at a gap costs. None if no more is worth making."""
        if progress.effort == 1:
            margin = min(progress.call.margin if progress.call else 0.0, 1.0)
            return _THOROUGH - margin if progress.promising else None
        if not self._is_patient or progress.nearest is None or progress.effort > _MOST_EFFORT:
            return None
        miss = progress.nearest.distance / self._bridges.graph.context.settings.size
        return (
            _THOROUGH + miss * _MISSED + progress.effort * _AGAIN - 2.0
            if miss < _HOPELESS
            else None
        )

    def _gain(self, area: int) -> None:
        for gained in self._reach.gain(area):
            for gap in self._waiting.pop(gained, ()):
                self._push(gap.cost - _UNPROVED, gap)

    def _follow_doubts(self) -> Steps[None]:
        """Each failure that a player might beat is handed on, to all that lies beyond it."""
        reached, doubts = self._reach.reached, self._doubts[self._followed :]
        self._followed = len(self._doubts)
        for area, call in sorted(doubts, key=lambda each: -each[1].margin):
            beyond = [] if area in reached or area in self._calls else [area]
            self._calls |= dict.fromkeys(beyond, call)
            for each in beyond:
                yield 0.0
                for gap in self._waiting.get(each, ()):
                    if (near := self._ends(gap)[1]) not in reached and near not in self._calls:
                        if (yield from self._bridges.is_open(gap)):
                            self._calls[near] = call
                            beyond.append(near)
                        yield 0.0
