"""The stretches of edge at which the level's moves are made, for the check's overlay."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mathutils import Vector

from ...collision.probe import Probe
from ...collision.protocol import Hit
from ...geometry import DOWN, UP, at_height, right_of
from ...navigation.graph import Graph, NavLink
from ...sim.context import CharacterContext
from ...sim.site import Mark

# In cells.
_HALF_LENGTH = 3.0  # a little more than halfway to the next try along the same edge
_SET_DOWN = 0.4  # of a grab's mark, so that it shows beside the mount's
_HALF_OPENING = 1.0  # of the mark under an obstacle
_STRIDE = 0.3  # in which an edge is followed
_AHEAD = 4  # how far ahead of an attempt its edge is looked for


class TakenEdge(NamedTuple):
    move: str
    is_take_off: bool  # and not a way up or over
    ends: tuple[Vector, ...]  # two, or none for a move that is made at no edge
    flight: tuple[Vector, Vector] | None  # from and to, for a jump


def taken_edges(context: CharacterContext, graph: Graph, node: int) -> Iterator[TakenEdge]:
    """A stretch of edge for each move that leaves the node. The climb overlay shows climbing."""
    for link in graph.leaving(node):
        if link.attempt and (mark := link.traversal.mark):
            flight = (link.attempt.position, graph.nodes[link.target].position)
            ends = _stretch(context, graph, link)
            yield TakenEdge(
                link.action, mark is Mark.LIP, ends, flight if link.traversal.flies else None
            )


def _stretch(context: CharacterContext, graph: Graph, link: NavLink) -> tuple[Vector, ...]:
    assert link.attempt is not None
    position, facing, cell = link.attempt.position, link.attempt.facing, graph.spacing
    mark, target = link.traversal.mark, graph.nodes[link.target]
    if mark is Mark.HOLD:
        hang = graph.nodes[link.source] if target.point is None else target
        shift = (hang.normal / 4 + DOWN) * (cell * _SET_DOWN * (hang is target))
        return tuple(end + shift for end in _ends(context, cell, hang.position, hang.normal))
    if mark is Mark.LIP:
        edges = replace(context.edges, reach=cell * _AHEAD, least_drop=context.capsule.step_height)
        for edge in edges.find(Probe(context.world), position, facing)[:1]:
            shift = edge.normal * (cell * link.traversal.set_back)
            return tuple(end - shift for end in _ends(context, cell, edge.lip, edge.normal))
        if not link.traversal.flies:
            return ()
    found = context.scanner.scan(position, facing, cell * _AHEAD).obstacle
    if found and mark is Mark.OPENING:
        along = right_of(found.normal) * (cell * _HALF_OPENING)
        return found.base - along, found.base + along
    if found is None or found.height > context.capsule.height * 2:
        return ()
    return _ends(context, cell, found.edge, found.normal)


def _ends(
    context: CharacterContext, cell: float, middle: Vector, outward: Vector
) -> tuple[Vector, ...]:
    """Follows the edge's slope, and stops where it ends or turns."""

    def top_at(spot: Vector) -> Hit | None:
        return context.world.ray(spot + UP * (cell * _STRIDE), DOWN, cell * _STRIDE * 2)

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
