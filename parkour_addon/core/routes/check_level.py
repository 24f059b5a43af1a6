"""The level check, from a finished graph to its findings."""

from collections.abc import Sequence
from typing import NamedTuple

from ..character.character import Body
from ..progress import Steps, between
from .check_barriers import Barrier, barrier_steps
from .check_goals import Goal, judging
from .check_reach import Reach
from .check_solids import explore_room, inside_solids
from .explorer import Explorer
from .findings import Finding
from .findings_ground import trap_finding, trap_steps, unreachable_ground
from .findings_misses import near_misses
from .targets import Target


class Verdict(NamedTuple):
    body: Body
    reach: Reach
    trapped: set[int]  # places
    barriers: list[Barrier]
    findings: list[Finding]


def verdict_steps(
    explorer: Explorer, start: int, goals: Sequence[Goal], route_ends: Sequence[Target]
) -> Steps[Verdict]:
    """The graph must be whole. Where a goal or a route ends, the player need not get out again."""
    body, graph = explorer.body, explorer.graph
    ends = (*route_ends, *(goal.target for goal in goals if not goal.forbidden))
    yield from between(0.0, 0.05, explore_room(explorer, start))
    reach = Reach(graph, start, [end.place for end in ends if end.place is not None])
    reach.unreached -= yield from between(0.05, 0.1, inside_solids(body, reach))
    barriers = yield from between(0.1, 0.7, barrier_steps(body, reach))
    traps = yield from between(0.7, 0.9, trap_steps(body, reach))
    findings = [trap_finding(graph, trap) for trap in traps]
    for goal in goals:
        if finding := (yield from between(0.9, 0.9, judging(explorer, reach, barriers, goal))):
            findings.append(finding)
        yield 0.9
    islands = reach.islands()
    findings += near_misses(body, reach, barriers, islands)
    findings += unreachable_ground(graph, barriers, islands)
    return Verdict(body, reach, set().union(*traps), barriers, findings)
