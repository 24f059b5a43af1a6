"""Near misses: moves that a small change to the level would allow."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import product

from mathutils import Vector

from ...navigation.graph import Graph
from ...refusal import Rule
from ...sim.context import CharacterContext
from ...sim.site import SAME_WAY
from .barriers import Barrier
from .findings import Finding, FindingKind
from .reach import Island, Reach

_NEAR = 0.1  # of the limit
_SAME_SHORTFALL = 1e-3  # of the limit: two misses this close are equal
_SAME_WALL = 6  # cells between two refusals that make one finding
_ROUND_ABOUT = 4  # cells that a player would go aside, for another move up the same wall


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
