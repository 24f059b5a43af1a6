"""Where the level's moves are made: for the check's overlay, and for an engine's off-mesh links."""

from collections.abc import Iterator
from typing import NamedTuple

from mathutils import Vector

from ..character.character import Body
from ..geometry import DOWN, UP, right_of
from .graph import Graph, Kind, Link

_HALF_LENGTH = 1.2  # in cells: a little more than halfway to the next try along the same edge


class TakenEdge(NamedTuple):
    move: str
    ends: tuple[Vector, Vector]
    flight: tuple[Vector, Vector] | None  # from and to, for a jump


def taken_edges(body: Body, graph: Graph, place: int) -> Iterator[TakenEdge]:
    """A stretch of edge for each move that leaves the place. The climb overlay shows climbing."""
    for link in graph.leaving(place):
        if link.attempt is None or link.kind in (Kind.CLIMB, Kind.LET_GO, Kind.LOWER):
            continue
        middle, along = _edge_of(body, graph, link)
        left, right = (_end(body, graph, middle, link.attempt.facing, s * along) for s in (-1, 1))
        flight = (link.attempt.position, graph.places[link.target].position)
        is_jump = link.kind in (Kind.GAP, Kind.JUMP)
        yield TakenEdge(link.action, (left, right), flight if is_jump else None)


def _edge_of(body: Body, graph: Graph, link: Link) -> tuple[Vector, Vector]:
    """Moves that share an edge are set a little apart, so that each shows."""
    assert link.attempt is not None
    position, facing = link.attempt.position, link.attempt.facing
    if link.kind is Kind.OBSTACLE:
        obstacle = body.scanner.scan(position, facing, graph.spacing * 3).obstacle
        if obstacle is not None:
            return obstacle.edge, right_of(obstacle.normal)
    if link.kind is Kind.GRAB:
        hang = graph.places[link.target]
        return hang.position + DOWN * (graph.spacing * 0.4), right_of(hang.normal)
    return position, right_of(facing)


def _end(body: Body, graph: Graph, middle: Vector, facing: Vector, along: Vector) -> Vector:
    """Follows the top's slope, and stops where the top does."""
    rise, end = graph.spacing * 0.5, middle
    for share in (0.25, 0.5, 0.75, 1.0):
        spot = middle + along * (graph.spacing * _HALF_LENGTH * share)
        spot.z = end.z
        inside = spot + facing * (graph.spacing * 0.06)
        hit = body.world.ray(inside + UP * rise, DOWN, rise * 2)
        if hit is None:
            break
        end = Vector((spot.x, spot.y, hit.point.z))
    return end if end is not middle else middle + along * (graph.spacing * 0.3)
