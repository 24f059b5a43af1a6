"""Findings about ground: what traps the character, and what it never gets to."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from mathutils import Vector

from ...geometry import heading
from ...navigation.graph import Graph
from ...navigation.trials import onwards
from ...progress import Steps
from ...sim.context import CharacterContext
from ...sim.controller import Controller
from ...sim.inputs import STEP
from ...sim.state import RESPAWN
from .barriers import Barrier, least_miss
from .findings import Finding, FindingKind, area_of, shown_area
from .reach import Island, Reach

_MOST_LISTED = 8  # unreachable areas; the smaller ones share a finding
_LARGEST_NOOK = 8  # nodes
_STRUGGLE = 1.5  # seconds
_WAYS = tuple(heading(index * math.tau / 12) for index in range(12))


def trap_steps(context: CharacterContext, reach: Reach) -> Steps[list[set[int]]]:
    """The dead ends, largest first, less the nooks that the graph is too coarse to get out of."""
    found = []
    for done, trap in enumerate(reach.dead_ends):
        ground = [each for each in sorted(trap) if reach.graph.nodes[each].point is None]
        is_left = False
        for way in _WAYS if 0 < len(ground) <= _LARGEST_NOOK else ():
            is_left = is_left or _gets_out(context, reach, ground[len(ground) // 2], way)
            yield done / len(reach.dead_ends)
        if not is_left:
            found.append(trap)
    return sorted(found, key=len, reverse=True)


def _gets_out(context: CharacterContext, reach: Reach, node: int, way: Vector) -> bool:
    """Runs one way with the real controller, and then jumps that way too."""
    controller = Controller(context, reach.graph.nodes[node].position, way)
    state, steps = controller.start, round(_STRUGGLE / STEP)
    for step in range(steps):
        inputs = onwards(context.settings, state, way)._replace(jump=step > steps // 5)
        state = controller.advance(state, inputs)
        if RESPAWN in state.events:
            break
        if state.is_on_foot and reach.graph.node_at(state.position) in reach.safe:
            return True
    return False


def trap_finding(graph: Graph, trap: Collection[int]) -> Finding:
    position, name = _middle(graph, trap)
    area = area_of(graph, trap)
    where = f"{shown_area(area)} on '{name}'" if area else f"The hang at '{name}'"
    return Finding(FindingKind.TRAP, f"{where} can be entered but not left", position, name)


def unreachable_ground(
    graph: Graph, barriers: Sequence[Barrier], islands: Sequence[Island]
) -> Iterator[Finding]:
    """`islands` come largest first. Each is told with the barrier that misses it by least."""
    listed = islands if len(islands) <= _MOST_LISTED + 1 else islands[:_MOST_LISTED]
    island_of = {node: index for index, island in enumerate(listed) for node in island}
    barring: dict[int | None, list[Barrier]] = defaultdict(list)
    for barrier in barriers:
        for index in {island_of.get(each) for each in barrier.behind}:
            barring[index].append(barrier)
    for index, island in enumerate(listed):
        position, name = _middle(graph, island)
        text = f"{shown_area(area_of(graph, island))} on '{name}' cannot be reached"
        if barring[index]:
            barrier = least_miss(barring[index])
            text += f": {barrier.miss() if math.isfinite(barrier.shortfall) else barrier.cause()}"
        yield Finding(FindingKind.UNREACHABLE, text, position, name)
    if rest := islands[len(listed) :]:
        area = shown_area(sum(area_of(graph, island) for island in rest))
        text = f"{len(rest):,} smaller areas cannot be reached, {area} in all"
        yield Finding(FindingKind.UNREACHABLE, text, _middle(graph, rest[0])[0])


def _middle(graph: Graph, indices: Collection[int]) -> tuple[Vector, str]:
    """The name that most of the nodes have, and the one so named nearest to their centre."""
    nodes = [graph.nodes[index] for index in sorted(indices)]
    nodes = [node for node in nodes if node.point is None] or nodes
    name = Counter(node.name for node in nodes).most_common(1)[0][0]
    positions = [node.position for node in nodes if node.name == name]
    centre = sum(positions, Vector()) / len(positions)
    return min(positions, key=lambda each: (each - centre).length_squared), name
