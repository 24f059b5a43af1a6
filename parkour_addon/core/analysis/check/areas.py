"""Sorts the level's ground: what is reached, what traps, and what is missed."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...arrays import Ints, components
from ...navigation.bridges import CloseCall
from ...navigation.graph import Graph
from ...navigation.ground.tile import Mark
from ...navigation.links import parts
from ...navigation.reach import Reach, Reachability
from ...progress import Steps, between

_SMALLEST = 0.9  # m² at size 1: less is a ledge or a post, which no one expects to reach
_NEIGHBOURS = 2.0  # metres at size 1: areas about this near in plan are listed together
_MOST_VOTERS = 9  # of a place's patches, for its name


class Place(NamedTuple):
    """Regions that make one finding."""

    area: float  # in m², seen from above
    position: Vector
    name: str


class Trap(NamedTuple):
    regions: set[int]
    way_out: CloseCall | None  # that a player might find, though the search did not


def area_of(graph: Graph, regions: Collection[int]) -> float:
    """In square metres, seen from above."""
    return float(graph.atlas.area[graph.among(regions)[: graph.patches]].sum())


def place_of(graph: Graph, regions: Collection[int]) -> Place:
    """It has the name that most of it has, and the position so named nearest to its centre."""
    patches = np.flatnonzero(graph.among(regions)[: graph.patches])
    weights, positions = graph.atlas.area[patches], graph.position[patches]
    shares = (np.arange(_MOST_VOTERS) + 0.5) / _MOST_VOTERS * weights.sum()
    voters = patches[np.searchsorted(np.cumsum(weights), shares)].tolist()
    names = [graph.name(each) for each in voters]
    name = max(names, key=names.count)
    centre = graph.position[[e for e, own in zip(voters, names, strict=True) if own == name]].mean(
        axis=0
    )
    nearest = patches[
        np.argsort(np.linalg.norm(positions - centre, axis=1), kind="stable")[:_MOST_VOTERS]
    ]
    middle = next(each for each in (*nearest.tolist(), *voters) if graph.name(each) == name)
    return Place(float(weights.sum()), graph.place(middle), name)


def glance_steps(reach: Reach, start: int) -> Steps[None]:
    """Reaches what is plainly reached, the nearest first. That spares most regions a search."""
    graph, atlas = reach.graph, reach.graph.atlas
    patches = np.flatnonzero((atlas.stance >= 0) & reach.bridges.usable[: graph.patches])
    distances = np.linalg.norm(atlas.position[patches] - graph.position[start], axis=1)
    regions = atlas.region[patches[np.argsort(distances, kind="stable")]]
    regions = regions[np.sort(np.unique(regions, return_index=True)[1])]
    lowest = np.full(graph.patches, np.inf)
    np.minimum.at(lowest, atlas.region, atlas.rim[:, 2])
    envelopes = (each.envelope for each in reach.bridges.crossings.bounds)
    count, rise = 0, max(each.highest for each in envelopes if not each.crawls)
    while count < (count := len(reach.reached)):
        highest = graph.rim[reach.is_reached[graph.area], 2].max() + rise
        for region in regions[lowest[regions] <= highest].tolist():
            share = min(1.0, len(reach.reached) / len(regions))
            yield from between(share, share, reach.glance(region))


def verdict_steps(reach: Reach) -> Steps[None]:
    """On every notable region that shares the start's air. The lowest go first."""
    regions = [region for region in notable_regions(reach) if reach.bridges.usable[region]]
    for done, region in enumerate(sorted(regions, key=lambda each: reach.graph.position[each, 2])):
        share = done / len(regions)
        yield from between(share, share, reach.verdict(region, is_patient=False))


def notable_regions(reach: Reach) -> list[int]:
    """Those that a designer would call a floor, and that are not sealed away."""
    graph, atlas = reach.graph, reach.graph.atlas
    is_open = reach.bridges.usable[: graph.patches] | (atlas.air == 0)
    wide = np.unique(atlas.region[is_open & (atlas.marks & Mark.WIDE > 0)])
    areas = np.bincount(atlas.region, atlas.area, graph.patches)
    regions: list[int] = wide[areas[wide] >= _SMALLEST * graph.context.settings.size**2].tolist()
    return regions


def islands(graph: Graph, regions: Iterable[int]) -> list[list[int]]:
    """Groups the regions that touch or overlap in plan, and share their air. Largest first."""
    atlas, side = graph.atlas, _NEIGHBOURS * graph.context.settings.size
    patches = np.flatnonzero(graph.among(regions)[: graph.patches])
    rim = patches[atlas.is_rim[patches]]
    firsts: list[Ints] = []
    for shift in (0.0, 0.5):
        x, y = np.floor(atlas.rim[rim, :2] / side + shift).astype(np.intp).T
        squares = (atlas.air[rim] * 2**20 + x) * 2**20 + y
        _, first, square = np.unique(squares, return_index=True, return_inverse=True)
        firsts.append(rim[first[square]])
    labels = components(
        graph.patches, atlas.region[np.tile(rim, 2)], atlas.region[np.concatenate(firsts)]
    )
    sizes = np.bincount(labels[atlas.region[patches]], atlas.area[patches], graph.patches)
    groups: dict[int, list[int]] = {}
    for region in np.unique(atlas.region[patches]).tolist():
        groups.setdefault(int(labels[region]), []).append(region)
    return [
        groups[label] for label in sorted(groups, key=lambda label: -round(float(sizes[label]), 1))
    ]


def trap_steps(reach: Reach, ends: Iterable[int]) -> Steps[list[Trap]]:
    """The reached regions from which neither the start nor any of the `ends` can be reached.

    Where a run leads on from one such region to another, only the last is the trap.
    """
    bridges = reach.bridges
    safe, lost = Reach(bridges, ends, backwards=True), set()
    regions = [region for region in notable_regions(reach) if region in reach.reached]
    for done, region in enumerate(regions):
        share = done / len(regions)
        if (
            yield from between(share, share, safe.verdict(region, is_patient=False))
        ) is not Reachability.REACHED:
            lost.add(region)
    lost -= safe.reached
    onward = {region: Reach(bridges, [region]).reached & lost for region in lost}
    last = {region for region in lost if all(region in onward[other] for other in onward[region])}
    traps = []
    for trap in parts(last, lambda region: iter(onward[region])):
        calls = (safe.calls[region] for region in sorted(trap) if region in safe.calls)
        traps.append(Trap(trap, max(calls, key=lambda each: each.margin, default=None)))
    return traps
