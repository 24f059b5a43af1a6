"""The level check, from a finished graph to its findings."""

from collections.abc import Sequence
from typing import NamedTuple

from ..character.character import Body
from ..climb.progress import Steps, between
from .check_goals import Goal, judged, places_of
from .check_reach import Reach
from .findings import Finding, traps, unreachable_ground
from .findings_misses import near_misses, refusals_in_reach
from .graph import Graph, Refused


class Verdict(NamedTuple):
    reach: Reach
    refusals: list[Refused]  # at the places in reach
    findings: list[Finding]


def verdict_steps(
    body: Body, graph: Graph, start: int, goals: Sequence[Goal], route_ends: Sequence[Goal]
) -> Steps[Verdict]:
    """Where a goal or a route ends, the player need not get out again."""
    places = [places_of(body, graph, goal) for goal in goals]
    ends = [
        each for goal, at in zip(goals, places, strict=True) if not goal.forbidden for each in at
    ]
    ends += (each for end in route_ends for each in places_of(body, graph, end))
    reach = Reach(graph, start, ends)
    refusals = yield from between(0.2, 0.9, refusals_in_reach(body, reach))
    findings = []
    for goal, at in zip(goals, places, strict=True):
        findings += filter(None, [judged(body, reach, refusals, goal, at)])
        yield 0.9
    findings += (*traps(reach), *near_misses(body, graph, refusals), *unreachable_ground(reach))
    return Verdict(reach, refusals, findings)
