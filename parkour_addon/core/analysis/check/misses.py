"""Findings about what is only just out of reach, and about what is well out of it."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import product

import numpy as np

from ...navigation.barriers import (
    SLACKS,
    Barrier,
    barriers_between,
    barriers_round,
    barriers_to,
    least_miss,
)
from ...navigation.reach import Reach
from ...navigation.walking import blocked_sides
from ...progress import Steps
from ...refusal import Rule
from .areas import area_of, islands, place_of
from .findings import Finding, FindingKind, shown_area

_MOST_LISTED = 8  # unreachable areas; the smaller ones share a finding
_NEAR = 0.1001  # of the limit: a miss by no more than this is a near miss
# Metres at size 1.
_SAME_WALL = 3.0  # between two refusals that make one finding
_ROUND_ABOUT = 2.0  # that a player would go aside, for another way up the same wall
_ONTO_THE_TOP = 0.4


def close_calls(reach: Reach, regions: Sequence[int]) -> Iterator[Finding]:
    for island in islands(reach.graph, regions):
        place = place_of(reach.graph, island)
        call = max((reach.calls[region] for region in island), key=lambda each: each.margin)
        text = f"{shown_area(place.area)} on '{place.name}' is a close call: {call}"
        yield Finding(FindingKind.CLOSE_CALL, text, call.position, place.name, margin=call.margin)


def unreachable_ground(reach: Reach, regions: Sequence[int]) -> Steps[list[Finding]]:
    """Each island is told with the barrier that misses it by least. So is each near miss."""
    graph, found = reach.graph, islands(reach.graph, regions)
    listed = len(found) if len(found) <= _MOST_LISTED + 1 else _MOST_LISTED
    findings, misses = [], dict[tuple[str, Hashable], Finding]()
    for index, island in enumerate(found):
        yield index / len(found)
        barriers: list[Barrier] = []
        if reach.missed.issuperset(island):
            search = (
                barriers_to(reach, island)
                if index < listed
                else barriers_round(reach, reach.leading_to(island), SLACKS[0])
            )
            barriers = yield from search
        near = [each for each in barriers if each.shortfall <= _NEAR]
        for name in dict.fromkeys(each.name for each in near):
            barrier = least_miss([each for each in near if each.name == name])
            text = f"{barrier.miss()}, and the ground behind it cannot be reached"
            finding = Finding(FindingKind.NEAR_MISS, text, barrier.position, name)
            misses.setdefault((name, barrier.position.to_tuple(0)), finding)
        if index < listed:
            place = place_of(graph, island)
            text = f"{shown_area(place.area)} on '{place.name}' cannot be reached"
            if barriers:
                barrier = least_miss(barriers)
                text += (
                    f": {barrier.miss() if math.isfinite(barrier.shortfall) else barrier.cause()}"
                )
            findings.append(Finding(FindingKind.UNREACHABLE, text, place.position, place.name))
    if rest := found[listed:]:
        area = area_of(graph, [region for island in rest for region in island])
        text = f"{len(rest):,} smaller areas cannot be reached, {shown_area(area)} in all"
        findings.append(Finding(FindingKind.UNREACHABLE, text, place_of(graph, rest[0]).position))
    return [*misses.values(), *findings]


def detours(reach: Reach) -> Steps[list[Finding]]:
    """Walls that are just too high, whose tops are reached only by a long way round."""
    graph, atlas, size = reach.graph, reach.graph.atlas, reach.graph.context.settings.size
    limits = {False: 0.0, True: 0.0}  # the highest top, and the highest hold, that a move takes
    for _, envelope in reach.bridges.crossings.bounds:
        if not (envelope.flight or envelope.from_hold or envelope.crawls):
            limits[envelope.to_hold] = max(limits[envelope.to_hold], envelope.highest)
    is_reached, barriers = graph.among(reach.reached), []
    is_near = np.any(
        [(atlas.wall > e) & (atlas.wall <= e * (1 + _NEAR)) for e in limits.values()], axis=0
    )
    feet = np.flatnonzero(is_near & is_reached[: graph.patches])
    squares = np.floor(atlas.rim[feet] / (_ROUND_ABOUT * size))
    for foot in feet[np.unique(squares, axis=0, return_index=True)[1]].tolist():
        yield 0.0
        round_about = reach.bridges.pairs.near(atlas.rim[foot], _ROUND_ABOUT * size)
        rises, is_hold = (
            graph.rim[round_about, 2] - atlas.rim[foot, 2],
            round_about >= graph.patches,
        )
        is_a_step = (rises <= np.where(is_hold, limits[True], limits[False])) & (
            rises > atlas.shape.step * 2
        )
        if (is_a_step & (is_hold | is_reached[round_about])).any():
            continue
        for side in blocked_sides(int(atlas.marks[foot])):
            over = (
                atlas.rim[foot] + np.array(side * (_ONTO_THE_TOP * size)) + (0, 0, atlas.wall[foot])
            )
            if (top := atlas.patch_at(over)) is not None and is_reached[top]:
                barriers += barriers_between(graph, reach.bridges.crossings, foot, top)
    barriers = [e for e in barriers if e.refusal.rule is Rule.HEIGHT and e.shortfall <= _NEAR]
    least = sorted(
        map(least_miss, _stretches(barriers, _SAME_WALL * size)), key=lambda each: each.shortfall
    )
    return [Finding(FindingKind.NEAR_MISS, e.miss(), e.position, e.name) for e in least]


def _stretches(barriers: Sequence[Barrier], apart: float) -> Iterator[list[Barrier]]:
    """Groups the barriers of one obstacle that lie in touching cubes."""
    cubes: dict[tuple[Hashable, int, int, int], list[Barrier]] = defaultdict(list)
    for each in barriers:
        x, y, z = (math.floor(value / apart) for value in each.position[:])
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
