"""Every link of a level, for an engine's navigation mesh. None depends on where a run starts."""

import heapq
from collections.abc import Iterator

import numpy as np

from ..arrays import Bools
from ..collision.spawn import solid_around
from ..progress import Steps, between
from .explorer import Explorer
from .graph import Graph
from .ground.tile import Mark
from .links import NavLink, parts
from .reach import Reach
from .sites import Surveyor


def all_links(explorer: Explorer, graph: Graph) -> Steps[list[NavLink]]:
    """Those along the borders, and those that any verdict between two regions would add."""
    surveyor, atlas = Surveyor(graph), graph.atlas
    is_usable = np.append(~is_in_a_solid(graph), np.ones(graph.count - graph.patches, bool))
    bridges, links = (
        (yield from between(0.0, 0.0, explorer.bridges(graph, is_usable))),
        list[NavLink](),
    )
    nodes = np.flatnonzero(is_usable).tolist()
    for done, node in enumerate(nodes):
        links += surveyor.leaving(node)
        yield 0.7 * done / len(nodes)
    for link in links:
        bridges.add(link)
    surveyed = len(bridges.proved)
    regions = np.unique(atlas.region[(atlas.marks & Mark.WIDE > 0) & is_usable[: graph.patches]])
    for done, region in enumerate(regions.tolist()):
        reach, share = Reach(bridges, [region]), 0.7 + 0.3 * done / len(regions)
        for other in regions[atlas.air[regions] == atlas.air[region]].tolist():
            yield from between(share, share, reach.verdict(other, is_patient=False))
    links += bridges.proved[surveyed:]
    moves = {link.key: link for link in links if link.attempt and not link.traversal.is_authored}
    return [*moves.values(), *_low_passages(graph, is_usable)]


def is_in_a_solid(graph: Graph) -> Bools:
    """For each patch: whether it is in sealed air that is too small, or too solid, to be a room."""
    atlas, context = graph.atlas, graph.context
    airs, firsts = np.unique(atlas.air, return_index=True)
    solid = []
    for air, first in zip(airs.tolist(), firsts.tolist(), strict=True):
        inside = np.flatnonzero((atlas.air == air) & (atlas.stance == 0))
        spot = graph.place(int(inside[len(inside) // 2]) if len(inside) else first)
        if air and (not len(inside) or solid_around(context.capsule, spot)):
            solid.append(air)
    return np.isin(atlas.air, solid)


def _low_passages(graph: Graph, is_usable: Bools) -> Iterator[NavLink]:
    """One link from each mouth of a low or narrow place to each other, for its many short ones."""
    atlas = graph.atlas
    is_low = (atlas.stance > 0) | ((atlas.stance < 0) & (atlas.room < atlas.shape.heights[0]))
    low = set(np.flatnonzero(is_low & is_usable[: graph.patches]).tolist())
    tight = np.flatnonzero((atlas.stance < 0) & is_usable[: graph.patches]).tolist()
    if graph.context.character.guided_walks:
        low |= {index for index in tight if (place := graph.node(index)) and place.guide}
    outside = {link.target for node in low for link in graph.runs(node) if link.target not in low}

    def middle(mouth: set[int]) -> int:
        nodes = sorted(mouth)
        places = graph.position[nodes]
        return nodes[int(np.linalg.norm(places - places.mean(axis=0), axis=1).argmin())]

    middles: dict[int, int] = {}
    for mouth in parts(outside, graph.sure.of):
        middles |= dict.fromkeys(mouth, middle(mouth))
    for source in sorted(set(middles.values())):
        seen, found, waiting = set[int](), {source}, [(0.0, source, "")]
        while waiting:
            seconds, node, action = heapq.heappop(waiting)
            if node in seen:
                continue
            seen.add(node)
            if (target := middles.get(node, source)) not in found:
                found.add(target)
                if action:  # otherwise the way only brushed the low place
                    yield NavLink(source, target, seconds, action=action, end=graph.place(target))
            for link in graph.runs(node) if target == source else ():
                if link.target in low or link.target in middles:
                    heapq.heappush(
                        waiting, (seconds + link.seconds, link.target, link.action or action)
                    )
