"""Finds a tile's patches of ground, and how they join, in its heightfield."""

from collections.abc import Generator
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...arrays import Bools, Floats, Ints, components
from .raster import Faces, Spans, spans_of
from .tile import CELLS, PATCH_CELLS, Joins, Mark, Patches, Shape, Vents

PAD = 6  # cells round a tile: enough that it sees its guests as their own tiles do
_GRID = CELLS + 2 * PAD
_SIDES = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])  # in the order of the marks
_AIRY = 0.6  # of the lowest stance: a lower gap is solid. Cells make a sloping gap look lower.
_FRINGE = 2  # cells between the ground that has room for the body, and a wall or an edge
_STORIES = 1e5  # metres: more than any level's height, for sorting by column and then by height


class _Field:
    """The open space over each span, and what lies beside it. Side arrays are (4, spans)."""

    def __init__(self, spans: Spans, shape: Shape) -> None:
        self.spans, self.shape = spans, shape
        column, top, count = spans.column, spans.top, len(spans.top)
        self.y, self.x = np.divmod(column, _GRID)
        self.ceiling = np.full(count, np.inf)
        self.ceiling[:-1] = np.where(column[1:] == column[:-1], spans.bottom[1:], np.inf)
        x, y = self.x + _SIDES[:, :1], self.y + _SIDES[:, 1:]
        is_on_grid = (x >= 0) & (x < _GRID) & (y >= 0) & (y < _GRID)
        beside, gap = np.where(is_on_grid, y * _GRID + x, column), shape.lowest * _AIRY
        heights = column * _STORIES + spans.bottom
        # The lowest open space of the next column that reaches well above this floor.
        self.beside = np.searchsorted(heights, beside * _STORIES + top + gap * 0.99) - 1
        self.is_void = (self.beside < 0) | (column[self.beside] != beside)
        self.rise = np.where(self.is_void, -np.inf, top[self.beside] - top)
        ceiling = np.where(self.is_void, self.ceiling, self.ceiling[self.beside])
        self.headroom = np.minimum(ceiling, self.ceiling) - top - np.maximum(self.rise, 0.0)
        self.step = np.maximum(shape.step, np.maximum(spans.slope, spans.slope[self.beside]) * 1.01)
        self.is_joined = spans.is_walkable & spans.is_walkable[self.beside]
        self.is_joined &= np.abs(self.rise) <= self.step
        self.next = np.where(self.is_joined, self.beside, np.arange(count))

    def air(self) -> Ints:
        """0 for the space that is open to the sky or the void, and a label for each other."""
        count, is_roofed = len(self.x), np.isfinite(self.ceiling)
        vertex = np.where(is_roofed, np.arange(1, count + 1), 0)
        other = np.where(self.is_void, 0, vertex[self.beside])
        is_open = (self.headroom >= self.shape.lowest * _AIRY) & (other != vertex)
        labels = components(count + 1, vertex[is_open.nonzero()[1]], other[is_open])
        return np.asarray((np.cumsum(labels == np.arange(count + 1)) - 1)[labels[vertex]])

    def least_round(self, values: Floats) -> Floats:
        """Of each cell and the eight round it."""
        for side in (0, 1):
            beside = np.minimum(values[self.next[side]], values[self.next[side + 2]])
            values = np.minimum(values, beside)
        return values

    def places(self, origin: Floats) -> Floats:
        plan = self.shape.in_metres(np.stack((self.x, self.y), axis=1) + (origin + 0.5 - PAD))
        return np.column_stack((plan, self.spans.top))

    def ring(self) -> Ints:
        """How many cells outside the tile each span is."""
        x, y = (np.maximum(PAD - each, each - (PAD + CELLS - 1)) for each in (self.x, self.y))
        return np.asarray(np.maximum(np.maximum(x, y), 0))


class _Cells:
    """Sorts the walkable cells into patches."""

    def __init__(self, field: _Field) -> None:
        self.field, shape, spans = field, field.shape, field.spans
        self.drops = ~field.is_joined & (field.rise <= field.step)
        walled = np.where(field.rise > field.step, 0.0, field.headroom).min(axis=0)
        inner = np.where(field.is_joined.all(axis=0), walled, 0.0)
        # A round of nine, each with its four neighbours, is a disc as wide as the body.
        clear = field.least_round(inner)
        self.is_wide = field.least_round(clear) >= shape.heights[0]
        self.stance = np.full(len(clear), -1)
        for index, height in reversed(list(enumerate(shape.heights))):
            self.stance[clear >= height] = index
        self.is_clear = self.stance >= 0
        # On a ledge the body can stand with its centre over the edge, so a wall does not count.
        own = field.ceiling - spans.top
        self.room = np.where(spans.is_walkable, np.where(self.drops.any(axis=0), own, walled), 0.0)
        self.block = (field.y + PATCH_CELLS - PAD % PATCH_CELLS) // PATCH_CELLS * _GRID
        self.block += (field.x + PATCH_CELLS - PAD % PATCH_CELLS) // PATCH_CELLS
        label = self._within_blocks(self.is_clear)
        for _ in range(_FRINGE):
            for side in (0, 1):
                beside = np.maximum(label[field.next[side]], label[field.next[side + 2]])
                label = np.where(label < 0, beside, label)
        self.is_tight = (label < 0) & (self.room >= shape.lowest)
        self.label = np.where(self.is_tight, self._within_blocks(self.is_tight), label)

    def _within_blocks(self, among: Bools) -> Ints:
        beside = self.field.next[:2]
        is_same = among & among[beside] & (self.block == self.block[beside])
        is_same &= self.stance == self.stance[beside]
        labels = components(len(among), is_same.nonzero()[1], beside[is_same])
        return np.where(among, labels, -1)

    def marks(self) -> Ints:
        field, upright = self.field, self.field.shape.heights[0]
        is_low = field.is_joined & (field.headroom < upright) & (self.room < upright)
        is_low &= field.ceiling - field.spans.top >= upright
        sides = (~field.is_joined | is_low) * np.array([[1], [2], [4], [8]])
        is_chute = self.drops & ~field.is_void & field.spans.is_steep[field.beside]
        marks: Ints = sides.sum(axis=0) + is_chute.any(axis=0) * int(Mark.CHUTE)
        return np.asarray(
            marks + is_low.any(axis=0) * int(Mark.LOW_GAP) + self.is_wide * int(Mark.WIDE)
        )


class RasterTile:
    patches: Patches
    joins: Joins
    vents: Vents
    enclosures: int
    # Of each span inside the tile. Small types keep a large level's memory down.
    _column: NDArray[np.int16]
    _top: NDArray[np.float32]
    _is_centred: Bools
    _patch: NDArray[np.int32]
    _air: NDArray[np.int32]

    def __init__(self, shape: Shape, origin: Floats) -> None:
        self._shape, self._origin = shape, origin

    @classmethod
    def steps(
        cls, shape: Shape, origin: Floats, faces: Faces
    ) -> Generator[None, None, Self | None]:
        """`origin` is the tile's corner, in cells. `faces` are measured from that of its pad."""
        spans = yield from spans_of(faces, _GRID, shape.lowest * _AIRY, shape.step)
        if not len(spans.top):
            return None
        yield
        field, tile = _Field(spans, shape), cls(shape, origin)
        air, ring, places = field.air(), field.ring(), field.places(origin)
        yield
        cells = _Cells(field)
        yield
        patch = tile._find_patches(cells, air, ring, places)
        yield
        tile.joins = _joins(cells, patch, ring == 0, places)
        vents = np.flatnonzero((ring == 1) & (air > 0))
        vents = vents[np.unique(air[vents] * _GRID**2 + cells.block[vents], return_index=True)[1]]
        tile.vents, tile.enclosures = Vents(places[vents], air[vents]), int(air.max())
        inside = ring == 0
        tile._column = ((field.y - PAD) * CELLS + field.x - PAD)[inside].astype(np.int16)
        tile._top, tile._is_centred = spans.top[inside].astype(np.float32), spans.is_centred[inside]
        tile._patch, tile._air = patch[inside].astype(np.int32), air[inside].astype(np.int32)
        return tile

    def _find_patches(self, cells: _Cells, air: Ints, ring: Ints, places: Floats) -> Ints:
        """Returns the patch of each span, or -1."""
        field, label = cells.field, cells.label
        is_used = np.zeros(len(label) + 1, bool)
        is_used[label[ring <= 1]] = True
        is_used[-1] = False
        patch = np.where(is_used, np.cumsum(is_used) - 1, -1)[label]
        count = int(is_used.sum())

        def sums(among: Ints, *weights: Floats | Bools) -> Floats:
            return np.column_stack([np.bincount(patch[among], w[among], count) for w in weights])

        seeds = np.flatnonzero((cells.is_clear | cells.is_tight) & (patch >= 0))
        totals = sums(seeds, places[:, 0], places[:, 1], patch >= 0)
        off_centre = places[seeds, :2] - (totals[:, :2] / totals[:, 2:])[patch[seeds]]
        rank = (
            np.hypot(*off_centre.T)
            + ~field.spans.is_centred[seeds] * self._shape.cell * PATCH_CELLS
        )
        seeds = seeds[np.lexsort((rank, patch[seeds]))]
        starts = np.searchsorted(patch[seeds], np.arange(count))
        centres = seeds[starts]

        inside, cell_marks = np.flatnonzero((ring == 0) & (patch >= 0)), cells.marks()
        rim = inside[cell_marks[inside] & Mark.SIDES > 0]
        marks, wall = np.zeros(count, np.intp), np.full(count, np.inf)
        np.bitwise_or.at(marks, patch[rim], cell_marks[rim])
        marks[patch[inside[cells.is_wide[inside]]]] |= Mark.WIDE
        is_top = (field.rise > field.step) & field.spans.is_walkable[field.beside]
        np.minimum.at(wall, patch[rim], np.where(is_top, field.rise, np.inf)[:, rim].min(axis=0))
        self.patches = Patches(
            places[centres],
            cells.stance[centres],
            np.maximum.reduceat(cells.room[seeds], starts),
            air[centres],
            ring[centres] > 0,
            sums(inside, field.spans.is_centred)[:, 0] * self._shape.cell**2,
            sums(rim, *places.T, patch >= 0),
            sums(rim, *(_SIDES.T @ cells.drops)),
            wall,
            marks,
        )
        return np.asarray(patch)

    def look_up(self, points: Floats) -> tuple[Ints, Ints]:
        x, y = np.floor(self._shape.in_cells(points) - self._origin).astype(np.intp).T
        if not len(self._top):
            return np.full(len(x), -1), np.full(len(x), -1)
        column, height, step = y * CELLS + x, points[:, 2], self._shape.step
        tops = self._column * _STORIES + self._top.astype(np.float64)
        span = np.searchsorted(tops, column * _STORIES + height + step * 1.2) - 1
        is_found = (self._column[span] == column) & (np.abs(height - self._top[span]) <= step * 1.2)
        return np.where(is_found, self._patch[span], -1), np.where(is_found, self._air[span], -1)

    def triangles(self, chosen: Bools) -> Floats:
        """Level cells in a row are drawn as one strip."""
        shown = np.append(chosen, False)[self._patch] & self._is_centred
        order = np.lexsort((self._column[shown], self._top[shown].round(3)))
        column, top = self._column[shown][order], self._top[shown][order]
        begins = column % CELLS == 0
        begins[:1] = True
        begins[1:] |= (np.diff(column) != 1) | (np.abs(np.diff(top)) > 1e-3)
        starts = np.flatnonzero(begins)
        y, x = np.divmod(column[starts], CELLS)
        length = np.diff(starts, append=len(column))
        right, forward = np.array([(0, 1, 1, 0, 1, 0), (0, 0, 1, 0, 1, 1)])
        plan = np.stack((x[:, None] + length[:, None] * right, y[:, None] + forward), axis=2)
        plan = self._shape.in_metres(plan.reshape(-1, 2) + self._origin)
        return np.column_stack((plan, np.repeat(top[starts], 6)))


def _joins(cells: _Cells, patch: Ints, inside: Bools, places: Floats) -> Joins:
    right, forward, _, back = cells.field.next
    is_clear, count = cells.is_clear, len(patch)

    def pairs(first: Ints, second: Ints) -> Ints:
        one, other = patch[first], patch[second]
        return np.asarray(np.minimum(one, other) * count + np.maximum(one, other))

    beside = np.stack((right, forward, right[forward], right[back]))
    is_apart = inside & (patch >= 0) & (patch[beside] >= 0) & (patch[beside] != patch)
    # All eight cells round a clear one are walkable, so its diagonals are sure too.
    is_sure = is_apart & is_clear & is_clear[beside]
    sure = np.unique(pairs(is_sure.nonzero()[1], beside[is_sure]))
    room = np.minimum(cells.room, cells.room[beside[:2]])
    is_tight = is_apart[:2] & ~is_sure[:2] & (room >= cells.field.shape.lowest)
    first, second, room = is_tight.nonzero()[1], beside[:2][is_tight], room[is_tight]
    tight, which = np.unique(pairs(first, second), return_inverse=True)
    meetings = (places[first] + places[second]) / 2
    sums = np.column_stack([np.bincount(which, each, len(tight)) for each in meetings.T])
    via = sums / np.bincount(which, minlength=len(tight))[:, None]
    most = np.zeros(len(tight))
    np.maximum.at(most, which, room)
    is_new = ~np.isin(tight, sure)
    ends = (np.column_stack(np.divmod(each, count)) for each in (sure, tight[is_new]))
    return Joins(next(ends), next(ends), via[is_new], most[is_new])
