"""The level check, from a finished graph to its findings."""

from collections.abc import Sequence
from typing import NamedTuple

from ...navigation.explorer import Explorer
from ...navigation.targets import RouteTarget
from ...progress import Steps, between
from ...sim.context import CharacterContext
from .barriers import Barrier, barrier_steps
from .findings import Finding
from .goals import LevelGoal, judging
from .ground import trap_finding, trap_steps, unreachable_ground
from .near_misses import near_misses
from .reach import Reach
from .solids import explore_room, inside_solids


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
