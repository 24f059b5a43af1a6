"""Finds the ways onto the climb network, along it and off it."""

import math
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import NamedTuple

from mathutils import Vector

from ..features import network
from ..features.hang import Hang
from ..features.network import LinkKind
from ..geometry import UP, flat
from ..moves.hang.entries import plan_drop_to_hang
from ..moves.hang.mode import plan_link, plan_mount
from ..moves.obstacle.move import decide
from ..refusal import Refusal, Rule
from ..sim.acting import begin
from ..sim.controller import Controller
from ..sim.plan import Plan
from ..sim.state import State
from .graph import Attempt, Graph, Kind, NavLink, NavNode, Refused
from .ground_moves import Found
from .samples import SAME_WAY
from .standing import GroundNodes
from .trials import begin_move, see_through, standing

_ENTER_EVERY, _LET_GO_EVERY = 3, 4  # shimmies


class _Timing(NamedTuple):
    action: str
    seconds: float


class Climbing:
    def __init__(self, controller: Controller, graph: Graph, ground: GroundNodes) -> None:
        self._controller, self._graph, self._ground = controller, graph, ground
        self._body = controller.body
        self._network, self._rules = self._body.network, self._body.climbing
        self._passages: dict[tuple[int, int, LinkKind], Refusal | None] = {}
        self._timings: dict[Hashable, _Timing | None] = {}
        self._entered: dict[Kind, set[int]] = {Kind.GRAB: set(), Kind.LOWER: set()}
        self._let_go: set[int] = set()

    def place_of(self, point: int) -> int | Refusal:
        if isinstance(hang := self._hang(point), Refusal):
            return hang
        known = self._graph.hang_at(point)
        if known is not None:
            return known
        held = hang.point
        return self._graph.add(NavNode(held.position, held.normal, held.name, point=point))

    def entries(self, place: int) -> Iterator[Found]:
        """Grabs from below and drops from above, at the points that no neighbour leads to."""
        footing, settings = self._graph.places[place].footing, self._body.settings
        assert footing is not None
        position, reach = footing.position, settings.grab_reach
        highest = math.hypot(settings.grab_height_max + reach / 2, reach)
        faced: dict[Kind, list[Vector]] = {Kind.GRAB: [], Kind.LOWER: []}
        for point in self._network.near(position, highest):
            held = self._network.points[point]
            away = position - held.position
            if flat(away).length > reach:
                continue
            is_before = away.dot(held.normal) > 0.0
            if is_before and -away.z >= settings.grab_height_min * 0.8:
                kind, attempt = Kind.GRAB, Attempt(position, -held.normal, jump=True)
            elif not is_before and abs(away.z) <= settings.step_height * 2:
                kind, attempt = Kind.LOWER, Attempt(position, held.normal, drop=True)
            else:
                continue
            # The controller takes the nearest point that it can, so one try speaks for the rest.
            if any(attempt.facing.dot(other) > SAME_WAY for other in faced[kind]):
                continue
            if isinstance(self._hang(point), Hang):
                faced[kind].append(attempt.facing)
            if point not in self._entered[kind]:
                state = standing(self._controller, footing, attempt.facing, False)
                yield from self._entry(place, point, kind, state, attempt)

    def _entry(
        self, place: int, point: int, kind: Kind, state: State, attempt: Attempt
    ) -> Iterator[Found]:
        body = self._body
        plan = plan_drop_to_hang(body, state) if attempt.drop else decide(body, state).outcome
        if isinstance(plan, Plan):
            arrival = plan.arrival.point if plan.arrival else point
            points, beside = self._network.points, self._along_from(arrival, _ENTER_EVERY)
            normal = points[arrival].normal
            self._entered[kind] |= {i for i in beside if points[i].normal.dot(normal) > SAME_WAY}
            if outcome := see_through(self._controller, begin(body, state, plan), attempt):
                yield attempt, outcome
        elif plan is not None and plan.rule is not Rule.NO_OBSTACLE:
            self._graph.refused.append(Refused(place, attempt.position, attempt.facing, plan))

    def leaving(self, place: int) -> Iterator[NavLink | Found]:
        point = self._graph.places[place].point
        assert point is not None
        hang = self._hang(point)
        assert isinstance(hang, Hang)
        attempt = Attempt(hang.point.position, -hang.point.normal)
        mounts = False
        if hang.point.mount:
            top = self._rules.top(hang)
            if isinstance(top, Refusal):
                self._graph.refused.append(Refused(place, *attempt[:2], top))
            elif timing := self._timing(Kind.MOUNT, partial(plan_mount, self._body, hang)):
                mounts, up = True, attempt._replace(stick=(0, 1))
                name = hang.collider.name if hang.collider else hang.point.name
                target = self._ground.place_of(top)
                yield NavLink(place, target, timing.seconds, Kind.MOUNT, timing.action, name, up)
        for link in self._network.leaving(point):
            yield from self._along(place, hang, link, attempt, mounts)
        yield from self._letting_go(point, attempt._replace(drop=True))

    def _along(
        self, place: int, hang: Hang, link: network.Link, attempt: Attempt, mounts: bool
    ) -> Iterator[NavLink]:
        if refusal := self._refusal(link):
            self._graph.refused.append(Refused(place, *attempt[:2], refusal))
            return
        stick = self._stick_for(link, mounts)
        plan = partial(plan_link, self._body, hang, link)
        if stick and (timing := self._timing((link.kind, link.direction), plan)):
            target = self.place_of(link.target)
            assert isinstance(target, int)
            attempt = attempt._replace(jump=link.kind is LinkKind.JUMP, stick=stick)
            name = self._network.points[link.target].name
            yield NavLink(place, target, timing.seconds, Kind.CLIMB, timing.action, name, attempt)

    def _stick_for(self, link: network.Link, mounts: bool) -> tuple[int, int] | None:
        """An input that takes this link, and neither another link nor the mount."""
        right, up = link.direction
        for stick in ((right, up), (right, 0), (0, up)):
            if any(stick) and not (mounts and stick[1] > 0):
                chosen = self._network.links_for(link.source, stick, link.kind)
                if next((each for each in chosen if not self._refusal(each)), None) == link:
                    return stick
        return None

    def _letting_go(self, point: int, attempt: Attempt) -> Iterator[Found]:
        if point in self._let_go:
            return
        held = self._network.points[point]
        below = held.position + held.normal * self._body.settings.grab_reach
        if not self._body.world.ray(below, -UP, 1e6):
            return
        state = self._controller.hanging_at(point)
        begun = begin_move(self._controller, state, attempt) if isinstance(state, State) else None
        outcome = see_through(self._controller, begun, attempt) if begun else None
        self._let_go |= self._along_from(point, _LET_GO_EVERY if outcome else 1)
        if outcome:
            yield attempt, outcome

    def _along_from(self, point: int, count: int) -> set[int]:
        """The points that are up to `count` shimmies away, there and back."""
        reached = {point}
        for _ in range(count):
            reached |= {
                link.target
                for each in reached
                for link in self._network.leaving(each)
                if link.two_way and link.kind is LinkKind.MOVE and not self._refusal(link)
            }
        return reached

    def _hang(self, point: int) -> Hang | Refusal:
        return self._rules.hang(self._network.points[point])

    def _refusal(self, link: network.Link) -> Refusal | None:
        key = (min(link.source, link.target), max(link.source, link.target), link.kind)
        if key not in self._passages:
            start, end = self._hang(link.source), self._hang(link.target)
            if isinstance(start, Hang) and isinstance(end, Hang):
                way = self._rules.passage(start, end, link.kind)
                self._passages[key] = way if isinstance(way, Refusal) else None
            else:
                self._passages[key] = next(h for h in (end, start) if isinstance(h, Refusal))
        return self._passages[key]

    def _timing(self, key: Hashable, plan: Callable[[], Plan | Refusal]) -> _Timing | None:
        """Moves of one kind take much the same time, so only the first is fitted."""
        if key not in self._timings:
            fitted = plan()
            self._timings[key] = (
                _Timing(fitted.action.name, fitted.path.duration)
                if isinstance(fitted, Plan)
                else None
            )
        return self._timings[key]
