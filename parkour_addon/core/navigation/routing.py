"""Finds a route and proves it. A step that the controller fails is dropped, and it looks again."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ..errors import ParkourError
from ..progress import Steps, between
from ..refusal import Refusal, Rule
from ..sim.controller import Controller
from ..sim.settings import Settings
from .barriers import barriers_to, least_miss
from .bridges import Bridges
from .explorer import Explorer
from .gentle_runs import driven_gently
from .graph import Graph
from .legs import Leg, Section, legs_of
from .links import NavLink
from .pilot import Trace, efforts
from .proof import Failed, Proved, Prover
from .reach import Reach, Reachability
from .search import search
from .sites import Surveyor
from .targets import RouteTarget

_MOST_DROPPED = 40
_WINDOWS = (5.0, 12.0)  # metres at size 1, round the start and the targets: where it looks first
_MOST_SURVEYED = 500  # nodes there, before the whole level is asked whether there is a way
_MORE_SURVEYED = 100  # for each waypoint, since a longer route passes more borders
_LOOK_AROUND = 4000  # nodes searched for the closest point to a target that is out of reach
_LONGEST_SPEEDING_UP = 20.0  # seconds, from rest to a run
_ROUNDING = 0.97  # so that the rounded figure in the message is accepted
_SEARCH_SHARE = 0.7  # of the progress


def require_acceleration(settings: Settings) -> None:
    """With less, a route takes minutes to find and to run."""
    least = settings.run_speed / _LONGEST_SPEEDING_UP
    if 0.0 < settings.acceleration < least * _ROUNDING:
        raise ParkourError(
            f"Acceleration is {settings.acceleration:.2g} m/s², too low for a route. "
            f"Raise Character > Movement > Acceleration to {least:.2f} or more "
            "(about 7 is human), or set it to 0 for no limit."
        )


class Obstruction(NamedTuple):
    position: Vector  # on the obstacle
    refusal: Refusal


class Route(NamedTuple):
    run: Trace
    links: list[NavLink]


class Blocked(NamedTuple):
    """Why there is no route."""

    target: RouteTarget
    path: list[Vector]  # as far as the closest point
    obstruction: Obstruction | None
    run: Trace | None = None  # along the path, if the controller can follow it

    @property
    def reason(self) -> str:
        """A phrase that names the obstacle."""
        if self.obstruction is None:
            return "No move leads any nearer"
        refusal = self.obstruction.refusal
        name = f"'{refusal.obstacle}'"
        return str(refusal) if not refusal.obstacle or name in refusal else f"{name}: {refusal}"


class Router:
    """Its first choice is a flowing run, over the moves that a survey finds along the borders.

    If that fails, the verdicts of the level check say whether there is a way, and add their links.
    """

    def __init__(
        self, explorer: Explorer, controller: Controller, avoid: Collection[str] = ()
    ) -> None:
        """It takes no link whose move is named in `avoid`."""
        self._avoid = avoid
        self._explorer, self._prover = explorer, Prover(controller, explorer.walker)
        self._gentle = [
            Prover(controller, explorer.walker, effort)
            for effort in efforts(controller.context.settings)
        ]
        self.pilot, self._start = self._gentle[0].pilot, controller.start
        self._dropped: dict[tuple[int, int, str], NavLink] = {}
        self._proved: list[tuple[Leg, Leg | None, Proved]] = []
        self._closest: Section | None = None  # of the last search that was blocked

    def at_rest(self) -> Trace:
        """At the controller's start, once it has fallen to the ground."""
        ready = Trace(self._start)
        if landed := ready if ready.state.is_settled else self._prover.pilot.halted(ready):
            return landed
        raise ParkourError("There is no ground under the start. Add a floor, or move it.")

    def halted(self, trace: Trace) -> Trace | None:
        """Gently, unless that would carry a runner off the ground."""
        rest = self.pilot.halted(trace)
        if rest and all(state.is_on_foot for state in rest.states(trace)):
            return rest
        return self._prover.pilot.halted(trace)

    def route(self, start: Trace, targets: Sequence[RouteTarget]) -> Steps[Route | Blocked]:
        """From a character that stands or hangs, through the targets, to rest at the last."""
        outcome = yield from between(0.0, 0.4, self._nearby(start, targets, _WINDOWS[0]))
        if isinstance(outcome, Blocked):
            targets = [each._replace(by_way_of=()) for each in targets]  # no detour is longer
            outcome = yield from between(0.4, 0.6, self._nearby(start, targets, _WINDOWS[1]))
        if isinstance(outcome, Blocked):
            outcome = yield from between(0.6, 0.9, self.by_verdicts(start, targets, surveys=True))
        if isinstance(outcome, Blocked) and self._dropped:
            outcome = yield from between(0.9, 1.0, self.by_verdicts(start, targets, surveys=False))
        return outcome

    def _nearby(
        self, start: Trace, targets: Sequence[RouteTarget], margin: float
    ) -> Steps[Route | Blocked]:
        """Looks only round the start and the targets, and not for long. It does not say why not."""
        explorer = self._explorer
        plan = np.array([start.state.position.xy, *(target.position.xy for target in targets)])
        margin *= explorer.context.settings.size
        window = np.array([plan.min(axis=0) - margin, plan.max(axis=0) + margin])
        graph = yield from between(0.0, 0.2, explorer.graph(window))
        surveyor = explorer.surveyor(graph)
        most = len(surveyor) + _MOST_SURVEYED + _MORE_SURVEYED * (len(targets) - 1)

        def section(node: int, target: RouteTarget) -> Steps[Section | Blocked]:
            return (
                yield from self._section(
                    graph, surveyor, None, node, target, lambda: len(surveyor) > most
                )
            )

        return (
            yield from between(0.2, 1.0, self._until_driven(graph, start, targets, section, False))
        )

    def by_verdicts(
        self, start: Trace, targets: Sequence[RouteTarget], surveys: bool
    ) -> Steps[Route | Blocked]:
        """Unless it `surveys` too, the route takes only the links that the verdicts proved."""
        explorer = self._explorer
        graph = yield from between(0.0, 0.3, explorer.graph())
        surveyor = explorer.surveyor(graph) if surveys else None

        def section(node: int, target: RouteTarget) -> Steps[Section | Blocked]:
            reach = yield from between(0.0, 0.0, explorer.reach(graph, node))
            goal = graph.index_of(target.node) if target.node else None
            if any(link.key in self._dropped for link in reach.bridges.proved):
                bridges = Bridges(graph, explorer.bounds, reach.bridges.pairs, self._dropped)
                reach = Reach(bridges, [int(graph.area[node])])
            area = None if goal is None else int(graph.area[goal])
            if area is not None and (yield from reach.verdict(area)) is Reachability.REACHED:
                return (yield from self._section(graph, surveyor, reach, node, target))
            looks = iter(range(_LOOK_AROUND))
            found = yield from self._section(
                graph, None, reach, node, target, lambda: next(looks, None) is None
            )
            if isinstance(found, Blocked) and area is not None:
                return found._replace(obstruction=(yield from _obstruction(reach, area)))
            return found

        return (
            yield from between(0.3, 1.0, self._until_driven(graph, start, targets, section, True))
        )

    def _until_driven(
        self,
        graph: Graph,
        start: Trace,
        targets: Sequence[RouteTarget],
        find: Callable[[int, RouteTarget], Steps[Section | Blocked]],
        goes_closest: bool,
    ) -> Steps[Route | Blocked]:
        node = start.state.mode.node()
        assert node is not None
        first = self._explorer.start_in(graph, node)
        sections: list[Section | None] = [None] * len(targets)
        self._proved.clear()
        self._dropped.clear()
        while True:
            blocked, here = None, first
            for index, target in enumerate(targets):
                if (section := sections[index]) is None:
                    shares = (_SEARCH_SHARE * each / len(targets) for each in (index, index + 1))
                    found = yield from between(next(shares), next(shares), find(here, target))
                    if isinstance(found, Blocked):
                        blocked, sections[index:] = found, [self._closest]
                        break
                    sections[index] = section = found
                here = section.links[-1].target if section.links else here
            if blocked and not goes_closest:
                return blocked
            whole = [section for section in sections if section]
            legs = legs_of(graph, first, whole)
            outcome = yield from between(_SEARCH_SHARE, 1.0, self._run(start, legs))
            if blocked:
                return self._told(graph, blocked, outcome)
            if isinstance(outcome, Proved):
                return Route(outcome.trace, [link for section in whole for link in section.links])
            if (link := outcome.link) is None or len(self._dropped) >= _MOST_DROPPED:
                states = self._proved[-1][2].trace.states() if self._proved else [start.state]
                path = [*(state.position for state in states), outcome.position]
                return Blocked(targets[-1], path, _failure(link, outcome.position))
            self._dropped[link.key] = link
            sections = [None if each and link in each.links else each for each in sections]

    def _told(self, graph: Graph, blocked: Blocked, outcome: Proved | Failed) -> Blocked:
        if self._dropped and blocked.target.node:
            link = list(self._dropped.values())[-1]
            blocked = blocked._replace(obstruction=_failure(link, graph.place(link.source)))
        if isinstance(outcome, Failed):
            return blocked
        path = [state.position for state in outcome.trace.states()]
        return blocked._replace(path=path, run=outcome.trace)

    def _section(
        self,
        graph: Graph,
        surveyor: Surveyor | None,
        reach: Reach | None,
        node: int,
        target: RouteTarget,
        gives_up: Callable[[], bool] = lambda: False,
    ) -> Steps[Section | Blocked]:
        proved = reach.bridges.by_source() if reach else {}

        def leaving(node: int) -> Iterator[NavLink]:
            surveyed = graph.climbs(node) if surveyor is None else surveyor.leaving(node)
            links = (*graph.runs(node), *surveyed, *proved.get(node, ()))
            allowed = (link for link in links if link.action not in self._avoid)
            return (link for link in allowed if link.key not in self._dropped)

        goal = graph.index_of(target.node) if target.node else None
        way = yield from search(graph, leaving, node, goal, target, gives_up)
        if way.has_arrived:
            return Section(way.links, target.position, target.is_loose)
        self._closest = Section(way.links, graph.place(way.end))
        path = [graph.place(each) for each in (node, *(link.target for link in way.links))]
        return Blocked(
            target, path, (target.refusal and Obstruction(target.position, target.refusal)) or None
        )

    def _run(self, start: Trace, legs: Sequence[Leg]) -> Steps[Proved | Failed]:
        """Most ways can be run gently throughout, and that run is proof enough."""
        gentlest = between(0.0, 0.4, driven_gently(self._gentle[:1], start, legs))
        if not self._dropped and (run := (yield from gentlest)):
            return run
        outcome = yield from between(0.4, 0.7, self._drive(start, legs))
        if isinstance(outcome, Failed):
            return outcome
        again = driven_gently([*self._gentle, self._prover], start, legs)
        return (yield from between(0.7, 1.0, again)) or outcome

    def _drive(self, start: Trace, legs: Sequence[Leg]) -> Steps[Proved | Failed]:
        """The legs that an earlier try began with are not driven again."""
        proved = Proved(start)
        for index, (leg, following) in enumerate(zip(legs, [*legs[1:], None], strict=True)):
            if index < len(self._proved) and self._proved[index][:2] == (leg, following):
                proved = self._proved[index][2]
                continue
            del self._proved[index:]
            share = index / len(legs)
            outcome = yield from between(share, share, self._prover.prove(proved, leg, following))
            if isinstance(outcome, Failed):
                return outcome
            self._proved.append((leg, following, proved := outcome))
        return proved


def _obstruction(reach: Reach, area: int) -> Steps[Obstruction | None]:
    if call := reach.calls.get(area):
        return Obstruction(
            call.position, Refusal(f"It is a close call: {call}", Rule.PATH, obstacle=call.name)
        )
    barriers = yield from barriers_to(reach, [area])
    if not barriers:
        return None
    barrier = least_miss(barriers)
    return Obstruction(barrier.position, barrier.refusal)


def _failure(link: NavLink | None, position: Vector) -> Obstruction:
    move = link.action if link and link.action else "The run"
    where = f" at '{link.obstacle}'" if link and link.obstacle else ""
    text = f"{move}{where} looked possible, but failed when it was played"
    name = link.obstacle or None if link else None
    return Obstruction(position, Refusal(text, Rule.PATH, obstacle=name))
