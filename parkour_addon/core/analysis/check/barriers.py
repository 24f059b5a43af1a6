"""What stops the character at the rim of its reach, and which ground lies behind each stop."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mathutils import Vector

from ...collision.probe import Probe
from ...geometry import UP, flat
from ...navigation.graph import Graph, Kind, Refused
from ...navigation.walking import SIDES
from ...progress import Steps
from ...refusal import Refusal, Rule
from ...sim.actions import Trigger
from ...sim.context import CharacterContext
from .reach import Reach

_FAR_SIDE = 5  # cells from a refusal in which to look for the ground behind its obstacle
_HIGHEST_TOP = 1.5  # in body heights, for an obstacle that is refused for something but its height
# What the obstacle is when it measures under the limit, and over it.
_FAULTS = {
    Rule.HEIGHT: ("too low", "too high"),
    Rule.DEPTH: ("too thin", "too deep"),
    Rule.WIDTH: ("too narrow", "too wide"),
    Rule.ROOM_ON_TOP: ("too thin", "too deep"),
    Rule.HEADROOM: ("short of headroom", ""),
    Rule.ROOM_TO_HANG: ("short of leg room", ""),
    Rule.REACH: ("", "too far"),
    Rule.SLOPE: ("", "too steep"),
}
_UNNAMED_MOVES = {Rule.HEIGHT: "a grab", Rule.REACH: "its link", Rule.ROOM_TO_HANG: "a hang"}


class Barrier(NamedTuple):
    refused: Refused
    name: str  # of the object; for a climb point, of the one that it is on
    behind: tuple[int, ...]  # the places that the move would have led to
    point: Vector | None = None  # the climb point that was refused

    @property
    def shortfall(self) -> float:
        """By what share of its limit the move misses; infinite if that cannot be said."""
        refusal = self.refused.refusal
        if refusal.measured is None or not refusal.limit or refusal.rule not in _FAULTS:
            return math.inf
        return abs(refusal.measured / refusal.limit - 1.0)

    def miss(self) -> str:
        """Such as "'Wall' is 4 cm too high for ClimbUp". The shortfall must be finite."""
        refusal = self.refused.refusal
        assert refusal.measured is not None and refusal.limit is not None
        excess = refusal.measured - refusal.limit
        if refusal.rule is Rule.SLOPE:
            amount = f"{max(1, round(abs(excess)))}°"
        elif abs(excess) < 0.995:
            amount = f"{max(1, round(abs(excess) * 100))} cm"
        else:
            amount = f"{abs(excess):.2f} m"
        move = refusal.action or _UNNAMED_MOVES.get(refusal.rule, "any action")
        return f"'{self.name}' is {amount} {_FAULTS[refusal.rule][excess > 0]} for {move}"

    def cause(self) -> str:
        """With the controller's own words."""
        refusal = self.refused.refusal
        if math.isfinite(self.shortfall):
            return f"{self.miss()} ({refusal})"
        return refusal if f"'{self.name}'" in refusal else f"'{self.name}' stops it ({refusal})"

    def spot(self, body: CharacterContext, graph: Graph) -> Vector:
        """The edge that was refused, or the place that it was refused from."""
        place, position, facing, refusal = self.refused
        if self.point is not None:
            return self.point
        if graph.places[place].point is not None or refusal.rule is Rule.REACH:
            return position
        found = body.scanner.scan(position, facing, graph.spacing * 2).obstacle
        if found is None:
            return position
        return found.edge if math.isfinite(found.height) else found.base + UP * body.capsule.height


def barrier_steps(body: CharacterContext, reach: Reach) -> Steps[list[Barrier]]:
    """The graph's refusals, and gaps that are too wide, which the controller passes in silence."""
    graph, barriers = reach.graph, []
    for refused in graph.refused:
        if refused.place in reach.reached and refused.refusal.rule is not Rule.ANGLE:
            barriers.append(_barrier(body, graph, refused))
            yield 0.0
    if action := body.character.first_playable(Trigger.GAP):
        for done, place in enumerate(sorted(reach.reached)):
            barriers += _wide_gaps(body, reach, place, action.name)
            yield done / len(reach.reached)
    return barriers


def _barrier(body: CharacterContext, graph: Graph, refused: Refused) -> Barrier:
    name, settings = refused.refusal.obstacle or "", body.settings
    near = body.network.near(refused.position, settings.grab_height_max * 2)
    point = next((each for each in near if body.network.points[each].name == name), None)
    if point is None:
        return Barrier(refused, name, _tops(body, graph, refused))
    position, hang = body.network.points[point].position, graph.hang_at(point)
    wall = body.world.nearest(position, body.capsule.radius)
    behind: tuple[int, ...] = () if hang is None else (hang,)
    if hang == refused.place:  # a mount
        behind = _tops(body, graph, refused)
    return Barrier(refused, wall.collider.name if wall else name, behind, position)


def _tops(body: CharacterContext, graph: Graph, refused: Refused) -> tuple[int, ...]:
    """The ground on and just past an obstacle, and not that of a room inside it or over it."""
    _, position, facing, refusal = refused
    height = body.capsule.height * _HIGHEST_TOP
    if refusal.rule is Rule.HEIGHT and refusal.measured is not None:
        height = refusal.measured
    found = []
    for step in range(1, _FAR_SIDE + 1):
        cell = graph.cell_of(position + facing * (step * graph.spacing))
        rises = ((graph.places[i].position.z - position.z, i) for i in graph.in_cell(cell))
        if under := [each for each in rises if each[0] <= height + graph.spacing]:
            found.append(max(under)[1])
    return tuple(found)


def _wide_gaps(body: CharacterContext, reach: Reach, place: int, action: str) -> Iterator[Barrier]:
    graph, limit = reach.graph, body.gaps.widest
    position = graph.places[place].position
    runs = sum(link.kind is Kind.RUN for link in graph.leaving(place))
    if runs >= 8 or graph.places[place].point is not None:
        return
    probe, edges = Probe(body.world), replace(body.edges, reach=graph.spacing * 1.6)
    for side in SIDES:
        if graph.place_at(position + side * graph.spacing) not in (None, place):
            continue
        for edge in edges.find(probe, position, side)[:1]:
            lip = position + edge.normal * edge.distance_from(position)
            if not _has_unreached_ahead(reach, lip, edge.normal, limit):
                continue
            far = replace(body.gaps, widest=limit * 3).far_edge(probe, lip, edge.normal)
            if far is None or (width := flat(far - lip).length) <= limit:
                continue
            if body.world.ray(lip + UP * body.capsule.height, (far - lip).normalized(), width):
                continue
            landing = graph.place_at(far + edge.normal * graph.spacing)
            if landing is not None and landing in reach.unreached:
                name = graph.places[landing].name
                text = f"The gap is {width:.2f} m wide; {action} allows {limit:.2f}"
                refusal = Refusal(
                    text, Rule.REACH, action=action, obstacle=name, measured=width, limit=limit
                )
                yield Barrier(Refused(place, lip, edge.normal, refusal), name, (landing,))


def _has_unreached_ahead(reach: Reach, lip: Vector, facing: Vector, limit: float) -> bool:
    """Spares most edges the hundred rays that measure a gap."""
    graph = reach.graph
    spots = (lip + facing * (limit * (1 + step / 8)) for step in range(1, 18))
    ahead = (place for spot in spots for place in graph.in_cell(graph.cell_of(spot)))
    return any(
        place in reach.unreached and abs(graph.places[place].position.z - lip.z) < limit
        for place in ahead
    )
