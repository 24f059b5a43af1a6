"""The stretches of edge at which the level's moves are made, for the check's overlay."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mathutils import Vector

from ..character.character import Body
from ..geometry import DOWN, UP, right_of
from ..world.probe import Probe
from .graph import Graph, Kind, Link

# In cells. Moves that share an edge are set apart, so that each shows.
_HALF_LENGTH = 1.5  # a little more than halfway to the next try along the same edge
_SET_BACK = {Kind.DROP: 0.35, Kind.GAP: 0.7, Kind.JUMP: 1.05}
_SET_DOWN = 0.4


class TakenEdge(NamedTuple):
    move: str
    is_take_off: bool  # and not a way up or over
    ends: tuple[Vector, ...]  # two, or none for a jump that is made at no edge
    flight: tuple[Vector, Vector] | None  # from and to, for a jump


def taken_edges(body: Body, graph: Graph, place: int) -> Iterator[TakenEdge]:
    """A stretch of edge for each move that leaves the place. The climb overlay shows climbing."""
    for link in graph.leaving(place):
        if link.attempt is None or link.kind in (Kind.CLIMB, Kind.LET_GO, Kind.LOWER):
            continue
        flight = (link.attempt.position, graph.places[link.target].position)
        is_jump = link.kind in (Kind.GAP, Kind.JUMP)
        ends = _stretch(body, graph, link)
        yield TakenEdge(link.action, link.kind in _SET_BACK, ends, flight if is_jump else None)


def _stretch(body: Body, graph: Graph, link: Link) -> tuple[Vector, ...]:
    assert link.attempt is not None
    position, facing, reach = link.attempt.position, link.attempt.facing, graph.spacing * 4
    if link.kind in (Kind.GRAB, Kind.MOUNT):
        hang = graph.places[link.target if link.kind is Kind.GRAB else link.source]
        shift = (hang.normal / 4 + DOWN) * (graph.spacing * _SET_DOWN * (link.kind is Kind.GRAB))
        return tuple(end + shift for end in _ends(body, graph, hang.position, hang.normal))
    if link.kind is not Kind.OBSTACLE:
        for edge in replace(body.edges, reach=reach).find(Probe(body.world), position, facing):
            middle = edge.lip - edge.normal * (graph.spacing * _SET_BACK[link.kind])
            return _ends(body, graph, middle, edge.normal)
    if link.kind is Kind.DROP:  # too low to count as an edge
        return _ends(body, graph, position, facing)
    found = body.scanner.scan(position, facing, reach).obstacle
    is_taken = found is not None and found.height <= body.capsule.height * 2
    return _ends(body, graph, found.edge, found.normal) if found and is_taken else ()


def _ends(body: Body, graph: Graph, middle: Vector, outward: Vector) -> tuple[Vector, ...]:
    """Follows the top's slope, and stops where the top does."""
    rise, ends = graph.spacing * 0.5, []
    for along in (right_of(outward), -right_of(outward)):
        end = middle
        for share in (0.2, 0.4, 0.6, 0.8, 1.0):
            spot = middle + along * (graph.spacing * _HALF_LENGTH * share)
            spot.z = end.z
            inside = spot - outward * (graph.spacing * 0.06)
            if (hit := body.world.ray(inside + UP * rise, DOWN, rise * 2)) is None:
                break
            end = Vector((spot.x, spot.y, hit.point.z))
        ends.append(end)
    return tuple(ends)
