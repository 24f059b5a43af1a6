"""The stretches of edge at which the level's moves are made, for the check's overlay."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mathutils import Vector

from ...collision.probe import Probe
from ...collision.protocol import Hit
from ...geometry import DOWN, UP, at_height, right_of
from ...navigation.graph import Graph, Kind, NavLink
from ...sim.context import CharacterContext

# In cells. Moves that share an edge are set apart, so that each shows.
_HALF_LENGTH = 3.0  # a little more than halfway to the next try along the same edge
_SET_BACK = {Kind.DROP: 0.35, Kind.GAP: 0.7, Kind.JUMP: 1.05}
_SET_DOWN = 0.4
_STRIDE = 0.3


class TakenEdge(NamedTuple):
    move: str
    is_take_off: bool  # and not a way up or over
    ends: tuple[Vector, ...]  # two, or none for a move that is made at no edge
    flight: tuple[Vector, Vector] | None  # from and to, for a jump


def taken_edges(body: CharacterContext, graph: Graph, place: int) -> Iterator[TakenEdge]:
    """A stretch of edge for each move that leaves the place. The climb overlay shows climbing."""
    for link in graph.leaving(place):
        if link.attempt is None or link.kind in (Kind.CLIMB, Kind.LET_GO, Kind.LOWER):
            continue
        flight = (link.attempt.position, graph.places[link.target].position)
        is_jump = link.kind in (Kind.GAP, Kind.JUMP)
        ends = _stretch(body, graph, link)
        yield TakenEdge(link.action, link.kind in _SET_BACK, ends, flight if is_jump else None)


def _stretch(body: CharacterContext, graph: Graph, link: NavLink) -> tuple[Vector, ...]:
    assert link.attempt is not None
    position, facing, cell = link.attempt.position, link.attempt.facing, graph.spacing
    if link.kind in (Kind.GRAB, Kind.MOUNT):
        hang = graph.places[link.target if link.kind is Kind.GRAB else link.source]
        shift = (hang.normal / 4 + DOWN) * (cell * _SET_DOWN * (link.kind is Kind.GRAB))
        return tuple(end + shift for end in _ends(body, cell, hang.position, hang.normal))
    if link.kind is not Kind.OBSTACLE:
        edges = replace(body.edges, reach=cell * 4, least_drop=body.capsule.step_height)
        for edge in edges.find(Probe(body.world), position, facing)[:1]:
            shift = edge.normal * (cell * _SET_BACK[link.kind])
            return tuple(end - shift for end in _ends(body, cell, edge.lip, edge.normal))
    found = body.scanner.scan(position, facing, cell * 4).obstacle
    if link.kind is Kind.DROP or found is None or found.height > body.capsule.height * 2:
        return ()
    return _ends(body, cell, found.edge, found.normal)


def _ends(
    body: CharacterContext, cell: float, middle: Vector, outward: Vector
) -> tuple[Vector, ...]:
    """Follows the edge's slope, and stops where it ends or turns."""

    def top_at(spot: Vector) -> Hit | None:
        return body.world.ray(spot + UP * (cell * _STRIDE), DOWN, cell * _STRIDE * 2)

    ends = []
    for along in (right_of(outward), -right_of(outward)):
        end = middle
        for _ in range(round(_HALF_LENGTH / _STRIDE)):
            spot = end + along * (cell * _STRIDE)
            top = top_at(spot - outward * (cell * 0.1))
            if top is None or top_at(spot + outward * (cell * _STRIDE)):
                break
            end = at_height(spot, top.point.z)
        ends.append(end)
    return tuple(ends)
