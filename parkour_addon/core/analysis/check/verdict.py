"""The level check, from a finished graph to its findings about goals and ground."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from mathutils import Vector

from ...geometry import at_height, flat
from ...navigation.explorer import Explorer
from ...navigation.graph import NavLink
from ...navigation.legs import RoutePoint, pulled
from ...navigation.search import search
from ...navigation.targets import RouteTarget
from ...progress import Steps, between
from ...sim.context import CharacterContext
from .barriers import Barrier, barrier_steps, least_miss, near_misses
from .findings import Finding, FindingKind
from .ground import trap_finding, trap_steps, unreachable_ground
from .reach import Reach, explore_room, inside_solids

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


class Verdict(NamedTuple):
    context: CharacterContext
    reach: Reach
    trapped: set[int]  # nodes
    barriers: list[Barrier]
    findings: list[Finding]


def verdict_steps(
    explorer: Explorer, start: int, goals: Sequence[LevelGoal], route_ends: Sequence[RouteTarget]
) -> Steps[Verdict]:
    """The graph must be whole. Where a goal or a route ends, the player need not get out again."""
    context, graph = explorer.context, explorer.graph
    ends = (*route_ends, *(goal.target for goal in goals if not goal.forbidden))
    yield from between(0.0, 0.05, explore_room(explorer, start))
    reach = Reach(graph, start, [end.node for end in ends if end.node is not None])
    reach.unreached -= yield from between(0.05, 0.1, inside_solids(context, reach))
    barriers = yield from between(0.1, 0.7, barrier_steps(context, reach))
    traps = yield from between(0.7, 0.9, trap_steps(context, reach))
    findings = [trap_finding(graph, trap) for trap in traps]
    for goal in goals:
        if finding := (yield from between(0.9, 0.9, judging(explorer, reach, barriers, goal))):
            findings.append(finding)
        yield 0.9
    islands = reach.islands()
    findings += near_misses(context, reach, barriers, islands)
    findings += unreachable_ground(graph, barriers, islands)
    return Verdict(context, reach, set().union(*traps), barriers, findings)
