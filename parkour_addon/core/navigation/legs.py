"""Cuts a way through the graph into legs: each is a run, and the move that ends it."""

from collections.abc import Sequence
from typing import NamedTuple

from mathutils import Vector

from .graph import Graph, NavLink


class RoutePoint(NamedTuple):
    position: Vector
    arrival: NavLink | None = None  # the running link that leads here
    is_waypoint: bool = False


class Leg(NamedTuple):
    spots: tuple[RoutePoint, ...]  # none if it begins on the wall
    point: int | None  # the climb point that it begins on
    move: NavLink | None  # None at the goal


class Section(NamedTuple):
    """From the start or a waypoint to the next waypoint or the goal."""

    links: Sequence[NavLink]
    end: Vector  # near the last place, and not always on it


def legs_of(graph: Graph, start: int, sections: Sequence[Section]) -> list[Leg]:
    legs: list[Leg] = []
    first = graph.nodes[start]
    spots = [RoutePoint(first.position)]
    for section in sections:
        for link in section.links:
            node = graph.nodes[link.target]
            if link.is_run:
                spots.append(RoutePoint(node.position, link))
            else:
                legs.append(Leg(tuple(spots) if first.contact else (), first.point, link))
                first, spots = node, [RoutePoint(node.position)]
        arrival = None if spots[-1].is_waypoint else spots.pop().arrival
        spots.append(RoutePoint(section.end, arrival, is_waypoint=True))
    return [*legs, Leg(tuple(spots) if first.contact else (), first.point, None)]
