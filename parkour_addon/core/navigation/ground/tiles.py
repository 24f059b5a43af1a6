"""Cuts a level into tiles: small ones of cells where anything stands, and large plain ones."""

import math
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...errors import ParkourError
from ...progress import Steps
from .patches import PAD, RasterTile
from .plains import PlainTile
from .raster import Faces
from .tile import CELLS, Shape, Tile
from .triangles import Level

MOST_TILES = 4000  # of cells; a plain tile does not count


class Square(NamedTuple):
    """A node of the quadtree. Its side is 2 ** `size` tiles."""

    size: int
    x: int
    y: int

    @property
    def cells(self) -> Floats:
        return np.asarray(
            np.array([[self.x, self.y], [self.x + 1, self.y + 1]]) * float(CELLS << self.size)
        )

    def quarters(self) -> list["Square"]:
        return [
            Square(self.size - 1, self.x * 2 + u, self.y * 2 + v) for v in (0, 1) for u in (0, 1)
        ]


class Tiles:
    def __init__(
        self, level: Level, shape: Shape, holds: Floats, flight: float, earlier: "Tiles | None"
    ) -> None:
        """`flight` is the farthest that any move goes in this level. Holds need cells near them."""
        self.level, self.shape, self._holds, self._flight = level, shape, holds, flight
        self._plan = np.ascontiguousarray(level.triangles.bounds[:, :, :2].reshape(-1, 4).T)
        # The last tile made for each square, and a digest of all that it was made from.
        self._made: dict[Square, tuple[Hashable, Tile | None]] = dict(
            earlier._made if earlier else {}
        )

    def steps(self, window: Floats | None = None) -> Steps[dict[Square, Tile]]:
        """All the tiles, or those that meet a (2, 2) window."""
        found: dict[Square, Tile | None] = {}
        rasters: list[tuple[Square, Ints]] = []
        waiting = [(square, np.arange(self._plan.shape[1])) for square in self._roots()]
        while waiting:
            square, near = waiting.pop()
            box = self.shape.in_metres(square.cells)
            if window is not None and ((box[1] < window[0]) | (box[0] > window[1])).any():
                continue
            margin = max(self._flight, (box[1, 0] - box[0, 0]) / 2) if square.size else 0.0
            near = self._within(near, box, margin + PAD * self.shape.cell)
            if not len(self._within(near, box, PAD * self.shape.cell)):
                continue
            if not square.size:
                rasters.append((square, near))
            elif plain := self._plain(square, box, near):
                found[square] = None if plain.is_empty else plain
            else:
                waiting += [(quarter, near) for quarter in square.quarters()]
            if len(rasters) > MOST_TILES:
                raise self._too_large()
            yield 0.0
        for done, (square, near) in enumerate(rasters):
            for _ in self._raster(square, near):
                yield done / len(rasters)
            found[square] = self._made[square][1]
        return {square: tile for square, tile in sorted(found.items()) if tile}

    def _roots(self) -> list[Square]:
        """The squares of the least size at which four or fewer cover the level."""
        if not self._plan.size:
            return []
        corners = np.array([self._plan[:2].min(axis=1), self._plan[2:].max(axis=1)])
        low, high = (self.shape.in_cells(corners) / CELLS).tolist()
        size = math.ceil(math.log2(max(1.0, high[0] - low[0], high[1] - low[1])))
        xs, ys = (
            range(int(a // 2**size), int(b // 2**size) + 1) for a, b in zip(low, high, strict=True)
        )
        return [Square(size, x, y) for x in xs for y in ys]

    def _within(self, among: Ints, box: Floats, margin: float) -> Ints:
        (left, back), (right, front) = box.tolist()
        x, y, u, v = self._plan.take(among, axis=1)
        is_in = (u >= left - margin) & (x <= right + margin)
        return np.asarray(among[is_in & (v >= back - margin) & (y <= front + margin)])

    def _faces(self, among: Ints) -> Faces:
        triangles = self.level.triangles
        return Faces(
            triangles.corners[among], triangles.is_walkable[among], triangles.is_deadly[among]
        )

    def _digest(self, among: Ints) -> int:
        return int(self.level.triangles.digest[among].sum())

    def _plain(self, square: Square, box: Floats, far: Ints) -> PlainTile | None:
        """No move may be able to begin or end at its rim, since it has no patches there."""
        margin = (box[1, 0] - box[0, 0]) / 2
        plan = self._holds[:, :2]
        if ((plan >= box[0] - margin) & (plan <= box[1] + margin)).all(axis=1).any():
            return None
        digest = (self._digest(far), len(far))
        if self._made.get(square, (None,))[0] != digest:
            plain = PlainTile.of(
                self.shape, box, margin, self._faces(self._within(far, box, margin))
            )
            if plain and plain.has_rim and self._flight > margin:
                plain = PlainTile.of(self.shape, box, self._flight, self._faces(far))
            self._made[square] = digest, plain
        made = self._made[square][1]
        return made if isinstance(made, PlainTile) else None

    def _raster(self, square: Square, near: Ints) -> Iterator[None]:
        if self._made.get(square, (None,))[0] != (digest := self._digest(near)):
            faces, origin = self._faces(near), square.cells[0]
            faces.corners[:, :, :2] = self.shape.in_cells(faces.corners) - (origin - PAD)
            self._made[square] = digest, (yield from RasterTile.steps(self.shape, origin, faces))
        yield

    def _too_large(self) -> ParkourError:
        area = MOST_TILES * (CELLS * self.shape.cell) ** 2
        return ParkourError(
            f"The level covers more than {area:,.0f} m², not counting flat and open ground. "
            "Choose a collision collection that holds only the part to play."
        )
