"""Finds the pairs of nodes that are near enough for some envelope, without casting a ray.

The nodes are taken in chunks: the part of a region, a ledge or a row of holds that lies in one
square. Only the likeliest pairs between two chunks are offered.
"""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Digests, Floats, Ints, among, components, digests, runs
from ..progress import Steps
from .crossings import Bound
from .graph import KINDS, Graph, kind_of
from .ground.tile import PATCH_CELLS, Mark

# Metres at size 1.
_SQUARE = 4.0  # of a chunk
_RISE_STEP = 0.1  # of the table of reaches
_SPAN_SLACK, _RISE_SLACK = 0.6, 0.3  # how far a patch's rim may be from its nearest point
_CLEAR = 0.45  # from an edge to where a body rises or falls past it
_NEVER = -1e9
_MOST_PAIRS = 3  # that are kept, between two chunks
_BAND = 1e6  # metres: wider than any level, for sorting by a band of Y and then by X


class Likeliest(NamedTuple):
    """Pairs of nodes, the easiest first."""

    share: Floats  # of the reach, that each takes
    ends: Ints  # (n, 2): a source and a target


class _Found(NamedTuple):
    """The pairs of one chunk. Nodes and chunks go by their digests, which outlast an edit."""

    surroundings: int  # a digest of every node that is anywhere near
    searched: Digests  # the other chunks that were in range, ascending
    share: Floats
    ends: Digests
    other: Digests  # for each pair, its other chunk


KnownPairs = dict[Hashable, _Found]
_NONE = np.empty(0, np.uint64)
_NOT_SEARCHED = _Found(0, _NONE, np.empty(0), _NONE.reshape(0, 2), _NONE)


class Pairs:
    """Call `steps` before anything else."""

    def __init__(
        self, graph: Graph, bounds: Sequence[Bound], usable: Bools, earlier: KnownPairs
    ) -> None:
        """Only the `usable` nodes are ever offered."""
        self._graph, self._bounds, self.usable = graph, bounds, usable
        self._size, self.known = graph.context.settings.size, earlier
        self._tables: dict[tuple[float, bool], Floats] = {}

    def steps(self) -> Steps[None]:
        graph, size = self._graph, self._size
        holds = np.zeros(graph.count - graph.patches, bool)
        self._kind = graph.kinds
        self._is_rim = np.append(graph.atlas.is_rim, ~holds)
        self._is_chute = np.append(graph.atlas.marks & Mark.CHUTE > 0, holds)
        x, y = np.floor(graph.rim[:, :2] / (_SQUARE * size / 2)).astype(np.intp).T
        self._quarter, square = x * 2**20 + y, (x >> 1) * 2**20 + (y >> 1)
        # What can be done from a rail differs from one station to the next, so each is a chunk.
        stations = graph.patches + np.array(graph.context.network.stations.indices, np.intp)
        square[stations] = stations
        is_narrow = np.append(graph.atlas.stance < 0, ~holds)
        joins = np.concatenate((graph.atlas.joins.tight, graph.shimmies))
        first, second = joins[is_narrow[joins].all(axis=1)].T
        is_inside = square[first] == square[second]
        group = components(graph.count, first[is_inside], second[is_inside])[graph.area]
        self._quarter[is_narrow] = np.flatnonzero(is_narrow)
        yield 0.2
        self._members = np.lexsort((square, group))
        begins = np.ones(graph.count, bool)
        begins[1:] = (np.diff(group[self._members]) != 0) | (np.diff(square[self._members]) != 0)
        self._first = np.append(np.flatnonzero(begins), graph.count)
        self.chunk_of = np.empty(graph.count, np.intp)
        self.chunk_of[self._members] = np.cumsum(begins) - 1
        self._group, self._groups = group, group[self._members[begins]]
        yield 0.4
        # Open ground is much the same a step further on, so one patch in four speaks for it.
        is_even = (graph.atlas.shape.in_cells(graph.position) // PATCH_CELLS % 2 == 0).all(axis=1)
        self._is_offered = self.usable & (self._is_rim | is_narrow | is_even)
        nodes = np.flatnonzero(self._is_offered)
        keys = np.floor(graph.rim[nodes, 1] / (_SQUARE * size)) * _BAND + graph.rim[nodes, 0]
        order = np.argsort(keys, kind="stable")
        self._nodes, self._keys = nodes[order], keys[order]
        self._rims = np.ascontiguousarray(graph.rim[self._nodes].T)
        heights = graph.rim[:, 2] if graph.count else np.zeros(1)
        self._lowest, self._highest = float(heights.min()), float(heights.max())
        self._level = math.ceil((self._highest - self._lowest) / (_RISE_STEP * size)) + 1
        yield 0.6
        self._names = digests(np.column_stack((graph.position, self._kind)))
        self._by_name = np.argsort(self._names)
        yield 0.8
        about = (graph.rim, graph.outward, self._is_rim, self._is_chute)
        states = digests(np.column_stack([each[self._nodes] for each in about]))
        names = self._names[self._nodes] + self._names[group[self._nodes]] * np.uint64(3)
        states *= names | np.uint64(1)
        self._sums = np.append(np.uint64(0), np.cumsum(states))
        self._chunk_names = np.zeros(len(self._groups), np.uint64)
        np.add.at(self._chunk_names, self.chunk_of[self._nodes], states)
        self._sorted_names = self._names[self._by_name]

    def chunks(self, area: int) -> range:
        """Those that hold any of an area."""
        group = self._group[area]
        return range(*np.searchsorted(self._groups, (group, group + 1)).tolist())

    def members(self, chunk: int) -> Ints:
        return np.asarray(self._members[self._first[chunk] : self._first[chunk + 1]])

    def near(self, centre: Floats, radius: float) -> Ints:
        """The nodes within a radius, in plan."""
        nodes = self._nodes[_joined(*self._ranges(centre, radius))]
        return np.asarray(nodes[np.hypot(*(self._graph.rim[nodes] - centre)[:, :2].T) <= radius])

    def round(
        self, chunk: int, outward: bool, slack: float = 0.0, aided: bool = False
    ) -> Likeliest:
        """With each chunk that a move may lead to from this one, or else from it to this one.

        `slack` makes every envelope that much larger. It uses the `aided` ones, or else the others.
        """
        nodes = self.members(chunk)
        if not len(nodes := nodes[self._is_offered[nodes]]):
            return Likeliest(np.empty(0), np.empty((0, 2), np.intp))
        rims, table = self._graph.rim[nodes], self._table(slack, aided)
        rows = table[self._kind[nodes[0]]] if outward else table[:, self._kind[nodes[0]]]
        box = np.array((rims.min(axis=0), rims.max(axis=0)))
        (left, back, low), (right, front, high) = box.tolist()
        drop = self._lowest - high if outward else low - self._highest
        farthest = rows[:, int(self._index(drop)) :].max() + max(right - left, front - back) / 2
        starts, ends = self._ranges((box[0] + box[1]) / 2, max(0.0, farthest))
        surroundings = int((self._sums[ends] - self._sums[starts]).sum())
        found = self.known.get(
            key := (int(self._chunk_names[chunk]), outward, slack, aided), _NOT_SEARCHED
        )
        if found.surroundings != surroundings:
            others = self._candidates(nodes, _joined(starts, ends), box, rows, outward)
            found = self._updated(found, nodes, others, rows, outward)
            self.known[key] = found._replace(surroundings=surroundings)
        return Likeliest(found.share, self._by_name[self._sorted_names.searchsorted(found.ends)])

    def _updated(
        self, found: _Found, nodes: Ints, others: Ints, rows: Floats, outward: bool
    ) -> _Found:
        """The pairs with one chunk owe nothing to any other, so only new chunks are searched."""
        chunks = self._chunk_names[self.chunk_of[others]]
        if np.array_equal(searched := np.unique(chunks), found.searched):
            return found
        share, ends = self._likeliest(nodes, others[~among(chunks, found.searched)], rows, outward)
        is_kept, other = among(found.other, searched), self.chunk_of[ends[:, int(outward)]]
        share = np.concatenate((found.share[is_kept], share))
        names = np.concatenate((found.ends[is_kept], self._names[ends]))
        other = np.concatenate((found.other[is_kept], self._chunk_names[other]))
        order = np.lexsort((other, share))
        return _Found(0, searched, share[order], names[order], other[order])

    def excess(self, sources: Ints, targets: Ints) -> Floats:
        """Roughly how many metres lie between each pair and the nearest envelope."""
        away, table = self._graph.rim[targets] - self._graph.rim[sources], self._table(1e-9)
        columns = np.arange(0, table.shape[2], 1 + table.shape[2] // 400)
        rows = table[:, :, columns][self._kind[sources], self._kind[targets]]
        rises, span = (columns - self._level) * _RISE_STEP * self._size, np.hypot(*away[:, :2].T)
        further = np.maximum(span[:, None] - rows + _SPAN_SLACK * self._size, 0.0)
        excess = np.hypot(further, away[:, 2:] - rises).min(axis=1, initial=np.inf)
        return np.asarray(excess + span * 0.05)

    def _table(self, slack: float, aided: bool = False) -> Floats:
        """The farthest reach, by the kinds of the two nodes and the rise."""
        if (slack, aided) not in self._tables:
            rises = np.arange(-self._level, self._level + 1) * (_RISE_STEP * self._size)
            table, spread = (
                np.full((KINDS, KINDS, len(rises)), _NEVER),
                _RISE_SLACK * self._size + slack,
            )
            for _, envelope in self._bounds:
                # The climb network lists its own links. With slack, those that it lacks count too.
                ends = tuple(map(kind_of, (envelope.from_hold, envelope.to_hold), envelope.rails))
                is_link = ends == (1, 1) and not envelope.flight
                if envelope.is_aided == aided and not (envelope.crawls or (is_link and not slack)):
                    # An envelope reaches farthest at its lowest rise.
                    lowered = np.maximum(rises - spread, envelope.rises[0])
                    spans = np.where(lowered <= rises + spread, envelope.reach(lowered), _NEVER)
                    row = table[ends]
                    np.maximum(row, spans + _SPAN_SLACK * self._size + slack, out=row)
            self._tables[slack, aided] = table
        return self._tables[slack, aided]

    def _index(self, rise: Floats | float) -> Ints:
        return np.asarray(rise / (_RISE_STEP * self._size) + (self._level + 0.5)).astype(np.intp)

    def _ranges(self, centre: Floats, radius: float) -> tuple[Ints, Ints]:
        """Of `_nodes`: at least those within a radius, in plan."""
        band = _SQUARE * self._size
        first, last = (centre[1] - radius) // band, (centre[1] + radius) // band
        keys = np.arange(first, last + 1) * _BAND + centre[0]
        return np.searchsorted(self._keys, keys - radius), np.searchsorted(
            self._keys, keys + radius
        )

    def _candidates(
        self, nodes: Ints, near: Ints, box: Floats, rows: Floats, outward: bool
    ) -> Ints:
        """Those of the near nodes that are in reach of the chunk's box."""
        others = self._nodes[near]
        is_kept = self._group[others] != self._group[nodes[0]]
        is_kept &= self._is_rim[others] | self._is_rim[nodes].any()
        others, (x, y, z) = others[is_kept], self._rims[:, near[is_kept]]
        rise = z - box[1, 2] if outward else box[0, 2] - z
        at_most = np.maximum.accumulate(rows[:, ::-1], axis=1)[:, ::-1]
        is_chute = self._is_chute[nodes].any() if outward else self._is_chute[others]
        reach = at_most[self._kind[others], self._index(rise)] - np.minimum(rise, 0.0) * is_chute
        x, y = x - np.clip(x, *box[:, 0]), y - np.clip(y, *box[:, 1])
        return np.asarray(others[np.sqrt(x * x + y * y) <= reach])

    def _likeliest(self, nodes: Ints, others: Ints, rows: Floats, outward: bool) -> Likeliest:
        graph = self._graph
        (x, y, z), (u, v, w) = graph.rim[nodes].T[:, :, None], graph.rim[others].T
        rise, x, y = w - z if outward else z - w, x - u, y - v
        reach = rows.ravel()[self._index(rise) + self._kind[others] * rows.shape[1]]
        reach -= np.minimum(rise, 0.0) * self._is_chute[nodes[:, None] if outward else others]
        is_spanned = np.sqrt(x * x + y * y) <= reach
        own, other = (is_spanned & (self._is_rim[nodes, None] | self._is_rim[others])).nonzero()
        own, rise, reach, other = nodes[own], rise[own, other], reach[own, other], others[other]
        sources, targets = (own, other) if outward else (other, own)
        # A body rises and falls clear of an edge, so that is where the distance is measured to.
        step, clear = graph.context.capsule.step_height * 2, _CLEAR * self._size
        down, up = (rise < -step) * clear, (rise > step) * clear
        x, y = (
            graph.rim[targets, axis] + graph.outward[targets, axis] * up
            - graph.rim[sources, axis] - graph.outward[sources, axis] * down
            for axis in (0, 1)
        )  # fmt: skip
        share = np.sqrt(x * x + y * y) / reach
        order = np.argsort(share, kind="stable")
        parts = (self._quarter[own] * 7919 + self._quarter[other]) * 7907 + self.chunk_of[other]

        def best(order: Ints) -> Ints:
            """Of each part of the two chunks, so that the pairs that are kept differ."""
            order = order[np.sort(np.unique(parts[order], return_index=True)[1])]
            chunks = self.chunk_of[other[order]]
            grouped = np.argsort(chunks, kind="stable")
            rank = np.arange(len(order)) - np.searchsorted(chunks[grouped], chunks[grouped])
            return np.asarray(order[grouped[rank < _MOST_PAIRS]])

        # Where a wall is in the way, only a pair at two drops can be flown round it.
        at_drops = graph.outward[sources].any(axis=1) & graph.outward[targets].any(axis=1)
        order = np.union1d(best(order), best(order[at_drops[order]]))
        order = order[np.argsort(share[order], kind="stable")]
        return Likeliest(share[order], np.column_stack((sources[order], targets[order])))


def _joined(starts: Ints, ends: Ints) -> Ints:
    return runs(starts, ends - starts)[1]
