"""Finds a quick way through the graph, whose moves are found only as far as the search looks."""

import heapq
import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from mathutils import Vector

from ..progress import Steps
from .graph import Graph
from .links import NavLink

# Over 1, the search explores far less, and its way may take a little longer than the best.
_HASTE = 1.3
# A showpiece counts as a run over the same ground, and this share of its time: a route is wanted
# for its parkour, so it vaults a fence that it could run round a little sooner.
_SHOWPIECE_SHARE = 0.2
_SCRIPTED = 1.0  # seconds lost in stopping before an aimed attempt


class Way(NamedTuple):
    links: list[NavLink]
    end: int  # the goal, or else the node that is closest to it


def search(
    graph: Graph,
    leaving: Callable[[int], Iterable[NavLink]],
    start: int,
    goal: int | None,
    target: Vector,
    gives_up: Callable[[], bool] = lambda: False,
) -> Steps[Way]:
    """A* from `start` to `goal`, which is at `target`."""
    pace, aim = _HASTE / graph.context.settings.run_speed, target[:]

    def left(node: int) -> float:
        return 0.0 if node == goal else math.dist(graph.position[node].tolist(), aim)

    costs, arrivals, seen = {start: 0.0}, dict[int, NavLink](), set[int]()
    waiting = [(0.0, start)]
    closest = (whole := left(start), start)
    while waiting and not gives_up():
        node = heapq.heappop(waiting)[1]
        if node == goal:
            return Way(_links_to(node, arrivals), node)
        if node in seen:
            continue
        seen.add(node)
        closest = min(closest, (left(node), node))
        for link in leaving(node):
            if link.target in seen:
                continue
            if (cost := costs[node] + _cost(graph, link)) < costs.get(link.target, math.inf):
                costs[link.target], arrivals[link.target] = cost, link
                heapq.heappush(waiting, (cost + left(link.target) * pace, link.target))
        yield 1.0 - closest[0] / whole if whole else 1.0
    return Way(_links_to(closest[1], arrivals), closest[1])


def _cost(graph: Graph, link: NavLink) -> float:
    if link.attempt and link.attempt.script:
        return link.seconds + link.traversal.reluctance + _SCRIPTED
    if not link.traversal.is_showpiece:
        return link.seconds + link.traversal.reluctance
    length = math.dist(*graph.position[[link.source, link.target]].tolist())
    return length / graph.context.settings.run_speed + link.seconds * _SHOWPIECE_SHARE


def _links_to(node: int, arrivals: dict[int, NavLink]) -> list[NavLink]:
    links = []
    while link := arrivals.get(node):
        links.append(link)
        node = link.source
    return links[::-1]
