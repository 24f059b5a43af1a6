"""Lists the gaps between areas that some move may cross. Nothing is played here."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ..arrays import Bools
from ..sim.envelope import Crossing
from .graph import Graph
from .pairs import Likeliest, Pairs

_MOST_CRAWLED = 4000  # patches
_MOST_EXITS = 4


class Gap(NamedTuple):
    source: int  # areas
    target: int
    pairs: tuple[tuple[int, int], ...]  # of nodes, the likeliest first
    cost: float  # about 0 for a step, and 1 for the longest jump
    join: int | None = None  # the index of a tight join, if the two touch
    is_aided: bool = False  # it is for the aided envelopes, and not for the others

    def node_across(self, source: int) -> int:
        """The other node of the likeliest pair that leaves this one."""
        return next(target for each, target in self.pairs if each == source)


class Gaps:
    def __init__(self, graph: Graph, pairs: Pairs) -> None:
        self.graph, self.pairs, self.usable = graph, pairs, pairs.usable
        self._pairs: dict[tuple[int, bool, bool], Likeliest] = {}
        self._area: list[int] = graph.area.tolist()
        self._has_join = np.arange(graph.count) >= graph.patches
        self._has_join[graph.atlas.joins.tight.ravel()] = True

    def of(self, chunk: int, outward: bool, beyond: Bools, aided: bool = False) -> list[Gap]:
        """Those that leave a chunk, or else arrive in it, and whose other area is `beyond`."""
        graph, area, nodes = self.graph, self._area, self.pairs.members(chunk)
        gaps, side = list[Gap](), int(outward)
        for node in () if aided else nodes[self._has_join[nodes]].tolist():
            links = ((other, None) for other in graph.climb_links.of(node))
            for other, join in links if node >= graph.patches else graph.tight.pairs_of(node):
                if self.usable[other] and beyond[area[other]] and area[other] != area[node]:
                    source, target = (node, other) if outward else (other, node)
                    gaps.append(Gap(area[source], area[target], ((source, target),), 0.0, join))
        if (chunk, outward, aided) not in self._pairs:
            self._pairs[chunk, outward, aided] = self.pairs.round(chunk, outward, aided=aided)
        shares, ends = self._pairs[chunk, outward, aided]
        is_wanted = beyond[graph.area[ends[:, side]]]
        shares, ends = shares[is_wanted], ends[is_wanted]
        found: dict[tuple[int, int, int], tuple[tuple[tuple[int, int], ...], float]] = {}
        others = self.pairs.chunk_of[ends[:, side]].tolist()
        for share, pair, other in zip(
            shares.tolist(), map(tuple, ends.tolist()), others, strict=True
        ):
            pairs, cost = found.get(key := (area[pair[0]], area[pair[1]], other), ((), share))
            found[key] = (*pairs, pair), cost
        return gaps + [
            Gap(source, target, *rest, is_aided=aided)
            for (source, target, _), rest in found.items()
        ]

    def crawls(self, gap: Gap, mouth: Vector) -> Iterator[Crossing]:
        """From the mouth of a crawlway to each of its exits."""
        graph, (source, first) = self.graph, gap.pairs[0]
        start = graph.node(source)
        before, waiting, exits = {source: source, first: source}, deque([first]), {gap.source}
        while waiting and len(before) < _MOST_CRAWLED and len(exits) <= _MOST_EXITS:
            node = waiting.popleft()
            if graph.atlas.stance[node] < 0:
                beside = [other for other, _ in graph.tight.pairs_of(node) if other not in before]
                before |= dict.fromkeys(beside, node)
                waiting += beside
            elif start and (end := graph.node(node)) and graph.area[node] not in exits:
                exits.add(int(graph.area[node]))
                way = []
                while (node := before[node]) != source:
                    way.append(Vector(graph.position[node]))
                facing = graph.places.into(start, mouth)
                yield Crossing(start, end, mouth, end.position, facing, tuple(way[::-1]))
