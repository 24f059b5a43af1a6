"""Says what stops a character at the closest point to a goal that it cannot reach."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mathutils import Vector

from ..collision.edges import Edge
from ..collision.probe import Probe
from ..geometry import UP, flat
from ..refusal import Refusal, Rule
from ..sim.context import CharacterContext
from .explorer import Explorer
from .graph import Graph, Refused

# In cells.
_NEARBY = 4  # a refusal any further from the closest point is not to blame
_AHEAD = 2  # how far ahead of a node its obstacle or edge can be


class Obstruction(NamedTuple):
    position: Vector  # on the obstacle
    refusal: Refusal


def obstruction(explorer: Explorer, closest: int, goal: Vector) -> Obstruction | None:
    graph, context = explorer.graph, explorer.context
    here = graph.nodes[closest]
    onward = flat(goal - here.position).normalized()
    if here.point is None:
        for edge, lip in edge_ahead(context, here.position, onward, graph.spacing * _AHEAD):
            if across := next(refusals_across(context, edge, lip), None):
                return across
    reach = graph.spacing * _NEARBY
    near = [each for each in graph.refused if (each.position - here.position).length <= reach]
    # An opening that is too low was meant as the way, more than the wall above it was.
    near = [each for each in near if each.refusal.rule is Rule.CLEARANCE] or near
    refused = min(
        near,
        key=lambda each: (each.position - here.position).length - each.facing.dot(onward) * reach,
        default=None,
    )
    if refused is None:
        if here.point is None:
            return None
        text = f"No link leads on from '{here.name}'"
        return Obstruction(here.position, Refusal(text, Rule.NO_LINK, obstacle=here.name))
    return Obstruction(refused_spot(context, graph, refused), refused.refusal)


def refused_spot(context: CharacterContext, graph: Graph, refused: Refused) -> Vector:
    """The edge that was refused, or else the place that it was refused from."""
    node, position, facing, refusal = refused
    if graph.nodes[node].point is not None or refusal.rule is Rule.REACH:
        return position
    found = context.scanner.scan(position, facing, graph.spacing * _AHEAD).obstacle
    if found is None:
        return position
    return found.edge if math.isfinite(found.height) else found.base + UP * context.capsule.height


def edge_ahead(
    context: CharacterContext, position: Vector, direction: Vector, reach: float
) -> list[tuple[Edge, Vector]]:
    """The deepest edge, if there is one, and the point of it that is nearest."""
    edges = replace(context.edges, reach=reach).find(Probe(context.world), position, direction)
    return [(edge, position + edge.normal * edge.distance_from(position)) for edge in edges[:1]]


def refusals_across(context: CharacterContext, edge: Edge, lip: Vector) -> Iterator[Obstruction]:
    for move in context.moves.values():
        if refused := move.refusal_across(context, edge, lip):
            yield Obstruction(*refused)
