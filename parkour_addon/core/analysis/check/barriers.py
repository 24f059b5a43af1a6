"""What stops the character at the rim of its reach, and which of those stops are near misses."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from mathutils import Vector

from ...geometry import UP, flat
from ...navigation.graph import Graph, Refused
from ...navigation.obstruction import edge_ahead, refusals_across, refused_spot
from ...navigation.sites import EDGE_REACH
from ...navigation.walking import SIDES
from ...progress import Steps
from ...refusal import Rule
from ...sim.context import CharacterContext
from ...sim.site import SAME_WAY
from .findings import Finding, FindingKind
from .reach import Island, Reach

_NEIGHBOURS = 8  # a node that runs to this many has no edge beside it
_FAR_SIDE = 5  # cells from a refusal in which to look for the ground behind its obstacle
_HIGHEST_TOP = 1.5  # in body heights, for an obstacle that is refused for something but its height
# What the obstacle is when it measures under the limit, and over it.
_FAULTS = {
    Rule.HEIGHT: ("too low", "too high"),
    Rule.CLEARANCE: ("too low underneath", "too high underneath"),
    Rule.DEPTH: ("too thin", "too deep"),
    Rule.WIDTH: ("too narrow", "too wide"),
    Rule.ROOM_ON_TOP: ("too thin", "too deep"),
    Rule.HEADROOM: ("short of headroom", ""),
    Rule.ROOM_TO_HANG: ("short of leg room", ""),
    Rule.REACH: ("", "too far"),
    Rule.SLOPE: ("", "too steep"),
}
_UNNAMED_MOVES = {Rule.HEIGHT: "a grab", Rule.REACH: "its link", Rule.ROOM_TO_HANG: "a hang"}

_NEAR = 0.1  # of the limit
_SAME_SHORTFALL = 1e-3  # of the limit: two misses this close are equal
_SAME_WALL = 6  # cells between two refusals that make one finding
_ROUND_ABOUT = 4  # cells that a player would go aside, for another move up the same wall


class Barrier(NamedTuple):
    refused: Refused
    name: str  # of the object; for a climb point, of the one that it is on
    behind: tuple[int, ...]  # the nodes that the move would have led to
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
        elif round(abs(excess), 2) < 1.0:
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

    def spot(self, context: CharacterContext, graph: Graph) -> Vector:
        """The edge that was refused, or the node that it was refused from."""
        return self.point or refused_spot(context, graph, self.refused)


def barrier_steps(context: CharacterContext, reach: Reach) -> Steps[list[Barrier]]:
    """The graph's refusals, and gaps that are too wide, which the controller passes in silence."""
    graph, barriers = reach.graph, []
    for refused in graph.refused:
        if refused.node in reach.reached and refused.refusal.rule is not Rule.ANGLE:
            barriers.append(_barrier(context, graph, refused))
            yield 0.0
    for done, node in enumerate(sorted(reach.reached)):
        barriers += _wide_gaps(context, reach, node)
        yield done / len(reach.reached)
    return barriers


def _barrier(context: CharacterContext, graph: Graph, refused: Refused) -> Barrier:
    name, settings = refused.refusal.obstacle or "", context.settings
    near = context.network.near(refused.position, settings.grab_height_max * 2)
    point = next((each for each in near if context.network.points[each].name == name), None)
    if point is None:
        return Barrier(refused, name, _tops(context, graph, refused))
    position, hang = context.network.points[point].position, graph.hang_at(point)
    wall = context.world.nearest(position, context.capsule.radius)
    behind: tuple[int, ...] = () if hang is None else (hang,)
    if hang == refused.node:  # a mount
        behind = _tops(context, graph, refused)
    return Barrier(refused, wall.collider.name if wall else name, behind, position)


def _tops(context: CharacterContext, graph: Graph, refused: Refused) -> tuple[int, ...]:
    """The ground on and just past an obstacle, and not that of a room inside it or over it."""
    _, position, facing, refusal = refused
    height = context.capsule.height * _HIGHEST_TOP
    if refusal.rule is Rule.HEIGHT and refusal.measured is not None:
        height = refusal.measured
    found = []
    for step in range(1, _FAR_SIDE + 1):
        cell = graph.cell_of(position + facing * (step * graph.spacing))
        rises = ((graph.nodes[i].position.z - position.z, i) for i in graph.in_cell(cell))
        if under := [each for each in rises if each[0] <= height + graph.spacing]:
            found.append(max(under)[1])
    return tuple(found)


def _wide_gaps(context: CharacterContext, reach: Reach, node: int) -> Iterator[Barrier]:
    graph, position = reach.graph, reach.graph.nodes[node].position
    runs = sum(link.is_run for link in graph.leaving(node))
    if runs >= _NEIGHBOURS or graph.nodes[node].point is not None:
        return
    for side in SIDES:
        if graph.node_at(position + side * graph.spacing) not in (None, node):
            continue
        for edge, lip in edge_ahead(context, position, side, graph.spacing * EDGE_REACH):
            if not _has_unreached_ahead(reach, lip, edge.normal, context.gaps.widest):
                continue
            for far, refusal in refusals_across(context, edge, lip):
                head, across = lip + UP * context.capsule.height, far - lip
                if refusal.limit is None or context.world.ray(
                    head, across.normalized(), flat(across).length
                ):
                    continue
                landing = graph.node_at(far + edge.normal * graph.spacing)
                if landing is not None and landing in reach.unreached:
                    refused = Refused(node, lip, edge.normal, refusal)
                    yield Barrier(refused, graph.nodes[landing].name, (landing,))


def _has_unreached_ahead(reach: Reach, lip: Vector, facing: Vector, limit: float) -> bool:
    """Spares most edges the hundred rays that measure a gap."""
    graph = reach.graph
    spots = (lip + facing * (limit * (1 + step / 8)) for step in range(1, 18))
    ahead = (node for spot in spots for node in graph.in_cell(graph.cell_of(spot)))
    return any(
        node in reach.unreached and abs(graph.nodes[node].position.z - lip.z) < limit
        for node in ahead
    )


def near_misses(
    context: CharacterContext, reach: Reach, barriers: Sequence[Barrier], islands: Sequence[Island]
) -> Iterator[Finding]:
    """First those that bar ground, one for each obstacle; then walls that only cost a detour."""
    graph = reach.graph
    island_of = {node: index for index, island in enumerate(islands) for node in island}
    barring: dict[tuple[int, str], list[Barrier]] = defaultdict(list)
    others = []
    for barrier in barriers:
        if barrier.shortfall > _NEAR + _SAME_SHORTFALL / 10 or not barrier.behind:
            continue
        if barred := [island_of[each] for each in barrier.behind if each in island_of]:
            barring[min(barred), barrier.name].append(barrier)
        elif _is_a_detour(reach, barrier):
            others.append(barrier)
    for _, group in sorted(barring.items()):
        barrier = least_miss(group)
        text = f"{barrier.miss()}, and the ground behind it cannot be reached"
        yield Finding(FindingKind.NEAR_MISS, text, barrier.spot(context, graph), barrier.name)
    stretches = _stretches(others, graph.spacing * _SAME_WALL)
    for barrier in sorted(map(least_miss, stretches), key=lambda each: each.shortfall):
        spot = barrier.spot(context, graph)
        yield Finding(FindingKind.NEAR_MISS, barrier.miss(), spot, barrier.name)


def least_miss(barriers: Sequence[Barrier]) -> Barrier:
    """Of those that miss by least, the one in the middle of the first's side of the obstacle."""
    least = min(each.shortfall for each in barriers)
    best = [each for each in barriers if each.shortfall <= least + _SAME_SHORTFALL]
    side = [each for each in best if each.refused.facing.dot(best[0].refused.facing) > SAME_WAY]
    centre = sum((each.refused.position for each in side), Vector()) / len(side)
    return min(side, key=lambda each: (each.refused.position - centre).length)


def _is_a_detour(reach: Reach, barrier: Barrier) -> bool:
    """Whether a wall is too high, with a top to stand on, and nothing close by gets up it."""
    graph, (node, position, _, refusal) = reach.graph, barrier.refused
    if refusal.rule is not Rule.HEIGHT or refusal.measured is None or refusal.limit is None:
        return False
    top = position.z + refusal.measured

    def is_up(other: int) -> bool:
        return abs(graph.nodes[other].position.z - top) <= graph.spacing

    is_too_high = refusal.measured > refusal.limit and any(map(is_up, barrier.behind))
    return is_too_high and not any(map(is_up, _one_move_from(graph, node)))


def _one_move_from(graph: Graph, node: int) -> set[int]:
    """After a few steps aside, and with one hop more if the move ends in a hang."""
    near = {node}
    for _ in range(_ROUND_ABOUT):
        near |= {k.target for each in near for k in graph.leaving(each) if k.is_run}
    for _ in range(2):
        near |= {k.target for each in near for k in graph.leaving(each) if not k.is_run}
    return near


def _stretches(barriers: Sequence[Barrier], apart: float) -> Iterator[list[Barrier]]:
    """Groups the barriers of one obstacle that lie in touching cubes."""
    cubes: dict[tuple[Hashable, int, int, int], list[Barrier]] = defaultdict(list)
    for each in barriers:
        x, y, z = (math.floor(value / apart) for value in each.refused.position[:])
        cubes[each.name, x, y, z].append(each)
    for first in list(cubes):
        stretch, waiting = [], [first]
        while waiting:
            if (key := waiting.pop()) in cubes:
                stretch += cubes.pop(key)
                name, x, y, z = key
                around = product((-1, 0, 1), repeat=3)
                waiting += ((name, x + u, y + v, z + w) for u, v, w in around)
        if stretch:
            yield stretch
