"""Finds a quick way through the graph, which is explored only as far as the search looks."""

import heapq
import math
from collections.abc import Container
from typing import NamedTuple

from mathutils import Vector

from ..progress import Steps
from .explorer import Explorer
from .graph import Kind, NavLink

# Over 1, the search explores far less, and its way may take a little longer than the best.
_HASTE = 1.3
# Seconds added to a move, so that a run does not leap about to save a moment.
_RELUCTANCE = {Kind.RUN: 0.0, Kind.JUMP: 1.5, Kind.CLIMB: 0.05, Kind.LET_GO: 0.5}
_USUAL_RELUCTANCE = 0.2
# These count as a run over the same ground, and this share of their time: a route is wanted for
# its parkour, so it vaults a fence that it could run round a little sooner.
_SHOWPIECES, _SHOWPIECE_SHARE = (Kind.OBSTACLE, Kind.GAP, Kind.DROP), 0.2


class Way(NamedTuple):
    links: list[NavLink]
    end: int  # the goal, or else the place that is closest to it


def search(
    explorer: Explorer,
    start: int,
    goal: int | None,
    target: Vector,
    dropped: Container[tuple[int, int, str]] = (),
    most: float = math.inf,
) -> Steps[Way]:
    """A* from `start` to `goal`, which is at `target`. It looks at no more than `most` places."""
    places, pace = explorer.graph.places, _HASTE / explorer.body.settings.run_speed
    costs, arrivals, seen = {start: 0.0}, dict[int, NavLink](), set[int]()
    waiting = [(0.0, start)]
    closest = (whole := (places[start].position - target).length, start)
    while waiting and len(seen) < most:
        place = heapq.heappop(waiting)[1]
        if place == goal:
            return Way(_links_to(place, arrivals), place)
        if place in seen:
            continue
        seen.add(place)
        closest = min(closest, ((places[place].position - target).length, place))
        for link in explorer.leaving(place):
            cost = costs[place] + _cost(explorer, link)
            is_better = cost < costs.get(link.target, math.inf) and link.target not in seen
            if is_better and key_of(link) not in dropped:
                costs[link.target], arrivals[link.target] = cost, link
                left = (places[link.target].position - target).length
                heapq.heappush(waiting, (cost + left * pace, link.target))
        yield 1.0 - closest[0] / whole if whole else 1.0
    return Way(_links_to(closest[1], arrivals), closest[1])


def _cost(explorer: Explorer, link: NavLink) -> float:
    if link.kind not in _SHOWPIECES:
        return link.seconds + _RELUCTANCE.get(link.kind, _USUAL_RELUCTANCE)
    places = explorer.graph.places
    length = (places[link.target].position - places[link.source].position).length
    return length / explorer.body.settings.run_speed + link.seconds * _SHOWPIECE_SHARE


def key_of(link: NavLink) -> tuple[int, int, str]:
    return link.source, link.target, link.action


def _links_to(place: int, arrivals: dict[int, NavLink]) -> list[NavLink]:
    links = []
    while link := arrivals.get(place):
        links.append(link)
        place = link.source
    return links[::-1]
