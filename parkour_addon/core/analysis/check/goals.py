"""Judges the goals of a level: those that must be reached, and those that must not."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from mathutils import Vector

from ...geometry import at_height, flat
from ...navigation.explorer import Explorer
from ...navigation.graph import NavLink
from ...navigation.legs import RoutePoint
from ...navigation.lines import pulled
from ...navigation.search import search
from ...navigation.targets import RouteTarget
from ...progress import Steps, between
from ...sim.context import CharacterContext
from .barriers import Barrier
from .findings import Finding, FindingKind
from .near_misses import least_miss
from .reach import Reach

_MOST_MOVES_NAMED = 4


class LevelGoal(NamedTuple):
    name: str
    target: RouteTarget
    forbidden: bool = False


class Stop(NamedTuple):
    """Why a node is out of reach."""

    cause: str
    position: Vector
    obstacle: str


def judging(
    explorer: Explorer, reach: Reach, barriers: Sequence[Barrier], goal: LevelGoal
) -> Steps[Finding | None]:
    """None if the goal is as its designer wants it."""
    node, position = goal.target.node, goal.target.position
    if node is None:
        text = f"{goal.target.refusal}. Move '{goal.name}' onto open ground"
        return Finding(FindingKind.GOAL_MISPLACED, text, position, subject=goal.name)
    if goal.forbidden and node in reach.reached:
        way = yield from between(0.0, 0.0, search(explorer, reach.start, node, position))
        return _shortcut(explorer, reach.start, goal, way.links)
    if goal.forbidden or node in reach.reached:
        return None
    stop = what_stops(explorer.context, reach, barriers, node)
    text = f"'{goal.name}' cannot be reached: {stop.cause}"
    return Finding(FindingKind.GOAL_UNREACHABLE, text, stop.position, stop.obstacle, goal.name)


def what_stops(
    context: CharacterContext, reach: Reach, barriers: Sequence[Barrier], node: int
) -> Stop:
    """Of the barriers with a way to the node behind them: the least, and the one closest to it."""
    graph, onward = reach.graph, reach.leading_to([node]) - reach.reached
    target = graph.nodes[node]
    if barring := [each for each in barriers if not onward.isdisjoint(each.behind)]:
        barring.sort(key=lambda each: (_past(each, graph.spacing) - target.position).length)
        least = min(barring, key=lambda each: round(each.shortfall, 2))
        least = least_miss([each for each in barring if each.name == least.name])
        cause = least.cause()
        if barring[0].name != least.name:
            cause += f". Closer to it, {barring[0].cause()}"
        return Stop(cause, least.spot(context, graph), least.name)
    reached = (graph.nodes[each].position for each in sorted(reach.reached))
    away = target.position - min(reached, key=lambda each: (each - target.position).length)
    cause = (
        f"no move leads to '{target.name}'. The nearest place in reach is "
        f"{flat(away).length:.1f} m away and {abs(away.z):.1f} m "
        f"{'below' if away.z > 0 else 'above'}"
    )
    return Stop(cause, target.position, target.name)


def _past(barrier: Barrier, spacing: float) -> Vector:
    return barrier.refused.position + barrier.refused.facing * (spacing * 2)


def _shortcut(explorer: Explorer, start: int, goal: LevelGoal, way: Sequence[NavLink]) -> Finding:
    moves = [link for link in way if not link.is_run]
    names = [name for name, _ in groupby(map(_named, moves))]
    if len(names) > _MOST_MOVES_NAMED:
        names = ["...", *names[-_MOST_MOVES_NAMED:]]
    seconds, how = sum(link.seconds for link in way), ", ".join(names) or "running"
    text = f"'{goal.name}' must not be reachable, and is reached in {seconds:.1f} s by {how}"
    path = tuple(_drawn(explorer, start, way))
    last = moves[-1].obstacle if moves else ""
    return Finding(FindingKind.FORBIDDEN_REACHED, text, goal.target.position, last, goal.name, path)


def _drawn(explorer: Explorer, start: int, way: Sequence[NavLink]) -> Iterator[Vector]:
    """Runs are pulled straight, and a move goes over the edge that it takes, not through it."""
    nodes = explorer.graph.nodes
    run = [RoutePoint(nodes[start].position)]
    for link in way:
        end = nodes[link.target].position
        if not link.is_run:
            yield from (spot.position for spot in pulled(explorer.walker, run))
            before, run = run[-1].position, []
            low, high = sorted((before, end), key=lambda each: each.z)
            yield at_height(low, high.z)
        run.append(RoutePoint(end))
    yield from (spot.position for spot in pulled(explorer.walker, run))


def _named(link: NavLink) -> str:
    return "climbing" if link.traversal.is_authored else f"{link.action} at '{link.obstacle}'"
