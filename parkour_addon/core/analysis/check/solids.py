"""Tells the inside of a solid, which is no ground, from a room whose faces are turned outwards."""

import math

from ...collision.protocol import Collider
from ...geometry import DOWN, FAR, UP
from ...navigation.explorer import Explorer
from ...navigation.walking import SIDES
from ...progress import Steps, between
from ...refusal import Rule
from ...sim.context import CharacterContext
from ...sim.mode import NavNode
from .reach import Reach

_MOST_VOTERS = 32  # of a floor's nodes


def explore_room(explorer: Explorer, start: int) -> Steps[None]:
    """The graph passes over what it takes for a solid, so the tops of refused walls are added."""
    graph, step = explorer.graph, explorer.context.capsule.step_height
    if _solid_around(explorer.context, graph.nodes[start]) is None:
        return
    reached = graph.reachable_from(start)
    for node, position, facing, refusal in list(graph.refused):
        height = refusal.measured if refusal.rule is Rule.HEIGHT else None
        if node in reached and height is not None and math.isfinite(height):
            top = position + facing * (graph.spacing * 2) + UP * height
            if contact := explorer.walker.stand_near(top, step):
                explorer.node_under(contact)
            yield 0.0
    yield from between(0.0, 1.0, explorer.explore_all())


def inside_solids(context: CharacterContext, reach: Reach) -> Steps[set[int]]:
    """The floor runs on under pillars and blocks, where no one expects to stand.

    A solid that holds the start is a room.
    """
    room, floors = _solid_around(context, reach.graph.nodes[reach.start]), reach.unreached_floors()
    inside = set()
    for done, floor in enumerate(floors):
        voters = sorted(floor)[:: 1 + len(floor) // _MOST_VOTERS]
        solids = (_solid_around(context, reach.graph.nodes[each]) for each in voters)
        if sum(solid not in (None, room) for solid in solids) * 2 >= len(voters):
            inside |= floor
        yield done / len(floors)
    return inside


def _solid_around(context: CharacterContext, node: NavNode) -> Collider | None:
    """A roof or a wall may be a lone plane, so one back face proves nothing."""
    centre = node.position + UP * (context.capsule.height / 2)
    hits = (context.world.ray(centre, direction, FAR) for direction in (UP, DOWN, *SIDES))
    above, below, *around = (hit.collider if hit and hit.from_behind else None for hit in hits)
    return above if below or len(around) - around.count(None) >= 2 else None
