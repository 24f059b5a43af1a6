"""Finds a quick way through the graph, whose moves are found only as far as the search looks."""

import heapq
import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..progress import Steps
from .graph import Graph
from .links import NavLink
from .targets import RouteTarget

# Over 1, the search explores far less, and its way may take a little longer than the best.
_HASTE = 1.3
# A showpiece counts as a run over the same ground, and this share of its time: a route is wanted
# for its parkour, so it vaults a fence that it could run round a little sooner.
_SHOWPIECE_SHARE = 0.2
_SCRIPTED = 1.0  # seconds lost in stopping before an aimed attempt


class Way(NamedTuple):
    links: list[NavLink]
    end: int  # the goal, or else the node that is closest to it
    has_arrived: bool


_Place = tuple[int, tuple[str, ...]]  # a node, and the moves that are still to be made


def search(
    graph: Graph,
    leaving: Callable[[int], Iterable[NavLink]],
    start: int,
    goal: int | None,
    target: RouteTarget,
    gives_up: Callable[[], bool] = lambda: False,
) -> Steps[Way]:
    """A* from `start` to `goal`, which is at `target`, by way of the moves that it names."""
    pace, aim = _HASTE / graph.context.settings.run_speed, target.position[:]

    def left(node: int) -> float:
        return 0.0 if node == goal else math.dist(graph.position[node].tolist(), aim)

    first = start, tuple(target.by_way_of)
    costs, arrivals, seen = {first: 0.0}, dict[_Place, tuple[NavLink, _Place]](), set[_Place]()
    waiting = [(0.0, first)]
    closest = (whole := left(start), first)
    while waiting and not gives_up():
        node, owed = place = heapq.heappop(waiting)[1]
        if node == goal and not owed:
            return Way(_links_to(place, arrivals), node, True)
        if place in seen:
            continue
        seen.add(place)
        closest = min(closest, (left(node), place))
        for link in leaving(node):
            rest = tuple(n for n in owed if n != link.action) if link.action in owed else owed
            if (beyond := (link.target, rest)) in seen:
                continue
            if (cost := costs[place] + _cost(graph, link)) < costs.get(beyond, math.inf):
                costs[beyond], arrivals[beyond] = cost, (link, place)
                heapq.heappush(waiting, (cost + left(link.target) * pace, beyond))
        yield 1.0 - closest[0] / whole if whole else 1.0
    return Way(_links_to(closest[1], arrivals), closest[1][0], False)


def _cost(graph: Graph, link: NavLink) -> float:
    if link.attempt and link.attempt.script:
        return link.seconds + link.traversal.reluctance + _SCRIPTED
    if not link.traversal.is_showpiece:
        return link.seconds + link.traversal.reluctance
    length = math.dist(*graph.position[[link.source, link.target]].tolist())
    return length / graph.context.settings.run_speed + link.seconds * _SHOWPIECE_SHARE


def _links_to(place: _Place, arrivals: dict[_Place, tuple[NavLink, _Place]]) -> list[NavLink]:
    links = []
    while place in arrivals:
        link, place = arrivals[place]
        links.append(link)
    return links[::-1]
