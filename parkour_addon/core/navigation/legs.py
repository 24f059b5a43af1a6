"""Cuts a way through the graph into legs: each is a run, and the move that ends it."""

from collections.abc import Sequence
from typing import NamedTuple

from mathutils import Vector

from .graph import Graph, Kind, NavLink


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


def legs_of(graph: Graph, start: int, stages: Sequence[Section]) -> list[Leg]:
    legs: list[Leg] = []
    first = graph.places[start]
    spots = [RoutePoint(first.position)]
    for stage in stages:
        for link in stage.links:
            place = graph.places[link.target]
            if link.kind is Kind.RUN:
                spots.append(RoutePoint(place.position, link))
            else:
                legs.append(Leg(tuple(spots) if first.footing else (), first.point, link))
                first, spots = place, [RoutePoint(place.position)]
        arrival = None if spots[-1].is_waypoint else spots.pop().arrival
        spots.append(RoutePoint(stage.end, arrival, is_waypoint=True))
    return [*legs, Leg(tuple(spots) if first.footing else (), first.point, None)]
