"""Cuts a way through the graph into legs: each is a run, and the move that ends it."""

from collections.abc import Sequence
from typing import NamedTuple

from mathutils import Vector

from .graph import Graph, Kind, Link


class Spot(NamedTuple):
    position: Vector
    arrival: Link | None = None  # the running link that leads here
    is_waypoint: bool = False


class Leg(NamedTuple):
    spots: tuple[Spot, ...]  # none if it begins on the wall
    point: int | None  # the climb point that it begins on
    move: Link | None  # None at the goal


class Stage(NamedTuple):
    """From the start or a waypoint to the next waypoint or the goal."""

    links: Sequence[Link]
    end: Vector  # near the last place, and not always on it


def legs_of(graph: Graph, start: int, stages: Sequence[Stage]) -> list[Leg]:
    legs: list[Leg] = []
    first = graph.places[start]
    spots = [Spot(first.position)]
    for stage in stages:
        for link in stage.links:
            place = graph.places[link.target]
            if link.kind is Kind.RUN:
                spots.append(Spot(place.position, link))
            else:
                legs.append(Leg(tuple(spots) if first.footing else (), first.point, link))
                first, spots = place, [Spot(place.position)]
        arrival = None if spots[-1].is_waypoint else spots.pop().arrival
        spots.append(Spot(stage.end, arrival, is_waypoint=True))
    return [*legs, Leg(tuple(spots) if first.footing else (), first.point, None)]
