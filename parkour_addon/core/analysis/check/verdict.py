"""The level check, from the level's graph to its findings about goals and ground."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...geometry import flat
from ...navigation.barriers import barriers_to, least_miss
from ...navigation.bridges import CloseCall
from ...navigation.explorer import Explorer
from ...navigation.graph import Graph
from ...navigation.links import NavLink
from ...navigation.reach import Reach, Reachability
from ...navigation.routing import Blocked, Route, Router
from ...navigation.sites import Surveyor
from ...navigation.targets import RouteTarget
from ...progress import Steps, between
from ...sim.controller import Controller
from ...sim.inputs import STEP
from .areas import glance_steps, notable_regions, place_of, trap_steps, verdict_steps
from .findings import Finding, FindingKind, shown_area
from .misses import close_calls, detours, unreachable_ground

_MOST_MOVES_NAMED = 4
_EVERY = 6  # steps between the points of a shortcut's path


class LevelGoal(NamedTuple):
    name: str
    target: RouteTarget
    forbidden: bool = False


class Judgement(NamedTuple):
    reachability: Reachability
    route: Route | None = None  # that reaches it
    call: CloseCall | None = None


class Stop(NamedTuple):
    """Why a target is not reached."""

    cause: str
    position: Vector
    obstacle: str


class Verdict:
    """On one level, from one start. All is in metres. Call `steps` before reading it."""

    reach: Reach

    def __init__(self, explorer: Explorer, graph: Graph, controller: Controller) -> None:
        self.explorer, self.context, self.graph = explorer, explorer.context, graph
        self.controller = controller
        self._ready = Router(explorer, controller).at_rest()
        node = self._ready.state.mode.node()
        assert node is not None
        self.start = explorer.start_in(graph, node)
        self.findings: list[Finding] = []
        self.judgements: list[Judgement] = []  # of the goals
        self.reached = set[int]()
        self.surveyor = Surveyor(graph)  # for the overlay, which must not change what routes find
        self.trapped, self.close, self.missed = set[int](), list[int](), list[int]()
        self._undriven: set[int] = set()  # nodes to which links lead, but no run followed them

    def steps(self, goals: Sequence[LevelGoal], route_ends: Sequence[RouteTarget]) -> Steps[None]:
        """Where a goal or a route ends, the player need not get out again."""
        graph = self.graph
        self.reach = reach = yield from between(
            0.0, 0.0, self.explorer.new_reach(graph, self.start)
        )
        yield from between(0.0, 0.3, glance_steps(reach, self.start))
        yield from between(0.3, 0.5, verdict_steps(reach))
        for goal in goals:
            self.judgements.append((yield from between(0.5, 0.5, self.judge(goal.target))))
        targets = (*route_ends, *(goal.target for goal in goals if not goal.forbidden))
        ends = [area for area in map(self._area_of, targets) if area is not None]
        traps = yield from between(
            0.5, 0.8, trap_steps(reach, [int(graph.area[self.start]), *ends])
        )
        self.trapped = self.trapped.union(*(trap.regions for trap in traps))
        places = [(place_of(graph, trap.regions), trap.way_out) for trap in traps]
        for place, call in sorted(places, key=lambda each: -each[0].area):
            rest = f", and leaving it is a close call: {call}" if call else " but not left"
            text = f"{shown_area(place.area)} on '{place.name}' can be entered{rest}"
            self.findings.append(Finding(FindingKind.TRAP, text, place.position, place.name))
        yield 0.8
        yield from between(0.8, 0.8, verdict_steps(reach))  # again, after any chance landing
        for goal, judgement in zip(goals, self.judgements, strict=True):
            self.findings += yield from between(0.8, 0.8, self._findings_on(goal, judgement))
        self.reached = set(reach.reached)
        unreached = [region for region in notable_regions(reach) if region not in reach.reached]
        self.close = [region for region in unreached if region in reach.calls]
        self.missed = [region for region in unreached if region not in reach.calls]
        self.findings += close_calls(reach, self.close)
        self.findings += yield from between(0.8, 0.95, unreachable_ground(reach, self.missed))
        self.findings += yield from between(0.95, 1.0, detours(reach))

    def reachability(self, target: RouteTarget) -> Steps[Reachability]:
        """By the links that lead there. It drives no run."""
        if (area := self._area_of(target)) is None:
            return Reachability.OUT_OF_REACH
        if target.node and self.graph.index_of(target.node) in self._undriven:
            return Reachability.CLOSE_CALL
        return (yield from self.reach.verdict(area))

    def judge(self, target: RouteTarget) -> Steps[Judgement]:
        """A target is reached only when the controller has run all the way to it."""
        reachability, area = (yield from self.reachability(target)), self._area_of(target)
        if area is None or area not in self.reach.reached:
            return Judgement(
                reachability, call=None if area is None else self.reach.calls.get(area)
            )
        router = Router(self.explorer, self.controller)
        outcome = yield from router.by_verdicts(self._ready, [target], surveys=False)
        if isinstance(outcome, Blocked):
            outcome = yield from router.route(self._ready, [target])
        if isinstance(outcome, Route):
            return Judgement(Reachability.REACHED, outcome)
        assert target.node is not None
        self._undriven.add(self.graph.index_of(target.node) or 0)
        where = outcome.obstruction.position if outcome.obstruction else target.position
        return Judgement(
            Reachability.CLOSE_CALL, call=CloseCall(0.0, "run", target.node.name, where)
        )

    def what_stops(self, target: RouteTarget) -> Steps[Stop]:
        """Of the barriers with a way to the target behind them: the least, and the one closest."""
        graph, reach, area = self.graph, self.reach, self._area_of(target)
        name = target.node.name if target.node else ""
        if area is not None and (yield from reach.verdict(area)) is Reachability.CLOSE_CALL:
            call = reach.calls[area]
            return Stop(str(call), call.position, call.name)
        barriers = [] if area is None else (yield from barriers_to(reach, [area]))
        if barriers:
            barriers.sort(key=lambda each: (each.position - target.position).length)
            least = min(barriers, key=lambda each: round(each.shortfall, 2))
            least = least_miss([each for each in barriers if each.name == least.name])
            cause = least.cause()
            if barriers[0].name != least.name:
                closest = least_miss([each for each in barriers if each.name == barriers[0].name])
                cause += f". Closer to it, {closest.cause()}"
            return Stop(cause, least.position, least.name)
        reached = graph.rim[graph.among(reach.reached)] - target.position[:]
        away = -Vector(reached[np.linalg.norm(reached, axis=1).argmin()])
        cause = (
            f"no move leads to '{name}'. The nearest place in reach is "
            f"{flat(away).length:.1f} m away and {abs(away.z):.1f} m "
            f"{'below' if away.z > 0 else 'above'}"
        )
        return Stop(cause, target.position, name)

    def _area_of(self, target: RouteTarget) -> int | None:
        index = self.graph.index_of(target.node) if target.node else None
        return None if index is None else int(self.graph.area[index])

    def _findings_on(self, goal: LevelGoal, judgement: Judgement) -> Steps[list[Finding]]:
        name, position = goal.name, goal.target.position
        if goal.target.node is None:
            text = f"{goal.target.refusal}. Move '{name}' onto open ground"
            return [Finding(FindingKind.GOAL_MISPLACED, text, position, subject=name)]
        if judgement.route:
            return [_shortcut(goal, judgement.route)] if goal.forbidden else []
        if call := judgement.call:
            kind = FindingKind.CLOSE_CALL if goal.forbidden else FindingKind.GOAL_UNREACHABLE
            text = (
                f"'{name}' {'must not be reachable, and ' * goal.forbidden}is a close call: {call}"
            )
            return [Finding(kind, text, call.position, call.name, name, margin=call.margin)]
        if goal.forbidden:
            return []
        stop = yield from self.what_stops(goal.target)
        text = f"'{name}' cannot be reached: {stop.cause}"
        return [Finding(FindingKind.GOAL_UNREACHABLE, text, stop.position, stop.obstacle, name)]


def _shortcut(goal: LevelGoal, route: Route) -> Finding:
    moves, states = [link for link in route.links if link.action], route.run.states()
    names = [name for name, _ in groupby(map(_named, moves))]
    if len(names) > _MOST_MOVES_NAMED + 1:
        names = [f"{len(names) - _MOST_MOVES_NAMED} earlier moves", *names[-_MOST_MOVES_NAMED:]]
    seconds, how = len(states) * STEP, ", ".join(names) or "running"
    text = f"'{goal.name}' must not be reachable, and is reached in {seconds:.1f} s by {how}"
    path = tuple(state.position for state in (*states[:-1:_EVERY], states[-1]))
    last = moves[-1].obstacle if moves else ""
    return Finding(FindingKind.FORBIDDEN_REACHED, text, goal.target.position, last, goal.name, path)


def _named(link: NavLink) -> str:
    if link.traversal.is_authored:
        return "climbing"
    return f"{link.action} at '{link.obstacle}'" if link.obstacle else link.action
