"""Cuts a way through the graph into legs. A leg is a run, and the move that ends it."""

from collections.abc import Sequence
from typing import NamedTuple

from mathutils import Vector

from .graph import Graph
from .lines import RoutePoint
from .links import NavLink


class Leg(NamedTuple):
    spots: tuple[RoutePoint, ...]  # none if it begins on the wall
    point: int | None  # the climb point that it begins on
    move: NavLink | None  # None at the goal


class Section(NamedTuple):
    """From the start or a waypoint to the next waypoint or the goal."""

    links: Sequence[NavLink]
    end: Vector  # near the last place, and not always on it
    is_loose: bool = False  # the end only shapes the way


def legs_of(graph: Graph, start: int, sections: Sequence[Section]) -> list[Leg]:
    legs: list[Leg] = []

    def leg(first: int, spots: list[RoutePoint], move: NavLink | None) -> Leg:
        is_hold = first >= graph.patches
        return Leg((), first - graph.patches, move) if is_hold else Leg(tuple(spots), None, move)

    first, spots = start, [RoutePoint(graph.place(start))]
    for section in sections:
        for link in section.links:
            if link.is_run:
                spots += [RoutePoint(link.via, link)] if link.via else []
                spots.append(RoutePoint(graph.place(link.target), link))
            else:
                legs.append(leg(first, spots, link))
                first, spots = link.target, [RoutePoint(graph.place(link.target))]
        arrival = None if spots[-1].is_waypoint else spots.pop().arrival
        spots.append(RoutePoint(section.end, arrival, True, section.is_loose))
    return [*legs, leg(first, spots, None)]
