"""Says what stops a character at the closest point to a goal that it cannot reach."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mathutils import Vector

from ..collision.probe import Probe
from ..geometry import UP, flat
from ..refusal import Refusal, Rule
from ..sim.actions import Trigger
from ..sim.context import CharacterContext
from .explorer import Explorer

_NEARBY = 4  # cells
_FARTHEST_SIDE = 5  # in widest gaps: how far away the other side of a gap is looked for


class Obstruction(NamedTuple):
    position: Vector  # on the obstacle
    refusal: Refusal


def obstruction(explorer: Explorer, closest: int, goal: Vector) -> Obstruction | None:
    graph, body = explorer.graph, explorer.body
    here = graph.places[closest]
    onward = flat(goal - here.position).normalized()
    if here.point is None and (
        gap := next(_gaps(body, here.position, onward, graph.spacing), None)
    ):
        return gap
    reach = graph.spacing * _NEARBY
    near = (each for each in graph.refused if (each.position - here.position).length <= reach)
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
    if graph.places[refused.place].point is not None:
        return Obstruction(refused.position, refused.refusal)
    found = body.scanner.scan(refused.position, refused.facing, graph.spacing * 2).obstacle
    if found is None:
        return Obstruction(refused.position, refused.refusal)
    top = found.edge if math.isfinite(found.height) else found.base + UP * body.capsule.height
    return Obstruction(top, refused.refusal)


def _gaps(
    body: CharacterContext, position: Vector, onward: Vector, spacing: float
) -> Iterator[Obstruction]:
    """The controller passes over a gap that is too wide in silence, so it is measured here."""
    probe, limit = Probe(body.world), body.gaps.widest
    action = body.character.first_playable(Trigger.GAP)
    for edge in replace(body.edges, reach=spacing * 2).find(probe, position, onward)[:1]:
        lip = position + edge.normal * edge.distance_from(position)
        finder = replace(body.gaps, widest=limit * _FARTHEST_SIDE)
        far = finder.far_edge(probe, lip, edge.normal)
        beyond = body.world.nearest(far, body.capsule.radius) if far else None
        if far is None or beyond is None or action is None:
            name = edge.collider.name
            text = f"'{name}' ends here, and no jump reaches the other side"
            yield Obstruction(lip, Refusal(text, Rule.ROOM_BEYOND, obstacle=name))
            continue
        width, rise = flat(far - lip).length, far.z - lip.z
        text = f"The gap is {width:.2f} m wide; {action.name} allows {limit:.2f}"
        if width <= limit:
            text = f"The gap is {width:.2f} m wide and rises {rise:.2f}; {action.name} falls short"
        refusal = Refusal(
            text,
            Rule.REACH,
            action=action.name,
            obstacle=beyond.collider.name,
            measured=width,
            limit=limit if width > limit else None,
        )
        yield Obstruction(far, refusal)
