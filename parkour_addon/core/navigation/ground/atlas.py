"""Stitches tiles together: one numbering of their patches, and the regions that those make."""

from typing import Any

import numpy as np

from ...arrays import Bools, Floats, Ints, components
from ...progress import Steps, finished
from .tile import CELLS, Joins, Mark, Shape, Tile
from .tiles import Square

# In cells: where ground is looked for, round a body that may have only its toes on it.
_ROUND = np.array(sorted(np.ndindex(5, 5), key=lambda each: np.hypot(*np.subtract(each, 2)))) - 2


class Atlas:
    """Arrays have a row for each patch. Call `steps` before reading them."""

    position: Floats
    stance: Ints  # an index of `Shape.heights`; -1 where the body may not fit
    room: Floats
    area: Floats
    rim: Floats  # where walking stops; the patch's own position if it stops nowhere
    outward: Floats  # (n, 3): the way in which the ground drops from there, or zero
    wall: Floats
    marks: Ints
    air: Ints  # a label of the connected space that it is in; 0 is the open sky
    region: Ints  # the lowest patch that sure joins lead to
    joins: Joins

    def __init__(self, shape: Shape, tiles: dict[Square, Tile]) -> None:
        self.shape, self.tiles = shape, list(tiles.values())
        self._index = {square: index for index, square in enumerate(tiles)}
        self._sizes = sorted({square.size for square in tiles})
        counts = [len(tile.patches.area) for tile in self.tiles]
        self._first = np.cumsum([0, *counts])  # of each tile's rows, which count its guests
        self._first_air = np.cumsum([0, *(tile.enclosures for tile in self.tiles)])

    def steps(self) -> Steps[None]:
        def gathered(part: str, name: str, empty: tuple[int, ...] = (0,)) -> Any:
            arrays = (getattr(getattr(tile, part), name) for tile in self.tiles)
            return np.concatenate([np.empty(empty, bool), *arrays])

        def labels(part: str) -> Ints:
            airs = (self._air_of(i, getattr(t, part).air) for i, t in enumerate(self.tiles))
            return np.concatenate([np.empty(0, np.intp), *airs])

        position, air = gathered("patches", "position", (0, 3)), labels("patches")
        is_guest = gathered("patches", "is_guest")
        guests, vents = np.flatnonzero(is_guest), gathered("vents", "position", (0, 3))
        rows, airs = yield from self._look_up(np.concatenate((position[guests], vents)))
        own = np.flatnonzero(~is_guest)
        self._patch_of = np.full(len(is_guest) + 1, -1)
        self._patch_of[own] = np.arange(len(own))
        self._patch_of[guests] = self._patch_of[rows[: len(guests)]]
        patch, count = self._patch_of[:-1], len(own)
        self.position, self.stance = position[own], gathered("patches", "stance")[own]
        self.room = gathered("patches", "room")[own]
        yield 0.5

        def merged(name: str, how: np.ufunc, empty: tuple[int, ...] = (0,)) -> Any:
            values, hosted = gathered("patches", name, empty), guests[patch[guests] >= 0]
            how.at(total := values[own], patch[hosted], values[hosted])
            return total

        self.area, rim = merged("area", np.add), merged("rim", np.add, (0, 4))
        self.rim = np.where(rim[:, 3:] > 0, rim[:, :3] / np.maximum(rim[:, 3:], 1), self.position)
        outward = np.column_stack((merged("outward", np.add, (0, 2)), np.zeros(count)))
        self.outward = outward / np.maximum(np.linalg.norm(outward, axis=1, keepdims=True), 1.0)
        self.wall, self.marks = merged("wall", np.minimum), merged("marks", np.bitwise_or)
        yield 0.6
        beside, is_found = np.append(air[guests], labels("vents")), airs >= 0
        self.air = components(self._first_air[-1] + 1, beside[is_found], airs[is_found])[air[own]]
        (sure, _), (tight, kept) = self._pairs("sure"), self._pairs("tight")
        via, room = gathered("joins", "via", (0, 3)), gathered("joins", "room")
        yield 0.7
        self.region = components(count, sure[:, 0], sure[:, 1])
        self.joins = Joins(sure, tight, via[kept], room[kept])

    @property
    def is_rim(self) -> Bools:
        return self.marks & Mark.SIDES > 0

    def patch_at(self, point: Floats) -> int | None:
        """The patch that a body stands on, with its feet at a point."""
        points = point + np.column_stack((_ROUND * self.shape.cell, np.zeros(len(_ROUND))))
        for each in (points[:1], points):
            patches = self._patch_of[finished(self._look_up(each))[0]]
            if (patches >= 0).any():
                return int(patches[(patches >= 0).argmax()])
        return None

    def triangles(self, tile: int, chosen: Bools) -> Floats:
        """Corners that cover those of the chosen patches that are in one tile."""
        patches = self._patch_of[self._first[tile] : self._first[tile + 1]]
        shown = (patches >= 0) & chosen[patches]
        return self.tiles[tile].triangles(shown) if shown.any() else np.empty((0, 3))

    def _air_of(self, tile: int, air: Ints) -> Ints:
        return np.where(air > 0, air + self._first_air[tile], air)

    def _pairs(self, name: str) -> tuple[Ints, Bools]:
        pairs = (getattr(t.joins, name) + self._first[i] for i, t in enumerate(self.tiles))
        ends = self._patch_of[np.concatenate([np.empty((0, 2), np.intp), *pairs])]
        kept = (ends[:, 0] >= 0) & (ends[:, 1] >= 0) & (ends[:, 0] != ends[:, 1])
        return ends[kept], kept

    def _look_up(self, points: Floats) -> Steps[tuple[Ints, Ints]]:
        """The row and the air at each point, or -1."""
        rows, airs = np.full(len(points), -1), np.full(len(points), -1)
        places = np.floor(self.shape.in_cells(points) / CELLS).astype(np.intp)
        order = np.lexsort((places[:, 1], places[:, 0]))
        starts = np.flatnonzero(np.diff(places[order], axis=0).any(axis=1)) + 1
        for group in np.split(order, starts) if len(points) else ():
            x, y = places[group[0]].tolist()
            squares = (Square(size, x >> size, y >> size) for size in self._sizes)
            if (
                tile := next((self._index[s] for s in squares if s in self._index), None)
            ) is not None:
                patch, air = self.tiles[tile].look_up(points[group])
                rows[group] = np.where(patch >= 0, patch + self._first[tile], -1)
                airs[group] = self._air_of(tile, air)
                yield 0.0
        return rows, airs
