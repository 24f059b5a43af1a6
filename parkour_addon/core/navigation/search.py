"""Finds a quick way through the graph, which is explored only as far as the search looks."""

import heapq
import math
from collections.abc import Container
from typing import NamedTuple

from mathutils import Vector

from ..progress import Steps
from .explorer import Explorer
from .graph import NavLink

# Over 1, the search explores far less, and its way may take a little longer than the best.
_HASTE = 1.3
# A showpiece counts as a run over the same ground, and this share of its time: a route is wanted
# for its parkour, so it vaults a fence that it could run round a little sooner.
_SHOWPIECE_SHARE = 0.2


class Way(NamedTuple):
    links: list[NavLink]
    end: int  # the goal, or else the node that is closest to it


def search(
    explorer: Explorer,
    start: int,
    goal: int | None,
    target: Vector,
    dropped: Container[tuple[int, int, str]] = (),
    most: float = math.inf,
) -> Steps[Way]:
    """A* from `start` to `goal`, which is at `target`. It looks at no more than `most` nodes."""
    nodes, pace = explorer.graph.nodes, _HASTE / explorer.context.settings.run_speed
    costs, arrivals, seen = {start: 0.0}, dict[int, NavLink](), set[int]()
    waiting = [(0.0, start)]
    closest = (whole := (nodes[start].position - target).length, start)
    while waiting and len(seen) < most:
        node = heapq.heappop(waiting)[1]
        if node == goal:
            return Way(_links_to(node, arrivals), node)
        if node in seen:
            continue
        seen.add(node)
        closest = min(closest, ((nodes[node].position - target).length, node))
        for link in explorer.leaving(node):
            cost = costs[node] + _cost(explorer, link)
            is_better = cost < costs.get(link.target, math.inf) and link.target not in seen
            if is_better and key_of(link) not in dropped:
                costs[link.target], arrivals[link.target] = cost, link
                left = (nodes[link.target].position - target).length
                heapq.heappush(waiting, (cost + left * pace, link.target))
        yield 1.0 - closest[0] / whole if whole else 1.0
    return Way(_links_to(closest[1], arrivals), closest[1])


def _cost(explorer: Explorer, link: NavLink) -> float:
    if not link.traversal.is_showpiece:
        return link.seconds + link.traversal.reluctance
    nodes = explorer.graph.nodes
    length = (nodes[link.target].position - nodes[link.source].position).length
    return length / explorer.context.settings.run_speed + link.seconds * _SHOWPIECE_SHARE


def key_of(link: NavLink) -> tuple[int, int, str]:
    return link.source, link.target, link.action


def _links_to(node: int, arrivals: dict[int, NavLink]) -> list[NavLink]:
    links = []
    while link := arrivals.get(node):
        links.append(link)
        node = link.source
    return links[::-1]
