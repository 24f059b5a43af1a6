"""Keeps a new climb point away from those that are already there."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from mathutils import Vector

from .network import ClimbPoint

ELBOW_ROOM = 0.29  # metres at size 1: two points any nearer are the same hold
SAME_FACING = 0.8  # normals whose cosine is above this are on one wall, and not round a corner

Cell = tuple[int, ...]


def cell_at(position: Vector, width: float) -> Cell:
    return tuple(int(each // width) for each in position[:])


def cells_round(
    start: Vector, end: Vector, margins: Iterable[float], width: float
) -> Iterator[Cell]:
    """The cells of the box round two points, with a margin on each axis."""
    axes = zip(map(min, start[:], end[:]), map(max, start[:], end[:]), margins, strict=True)
    return product(*(range(int((a - m) // width), int((b + m) // width) + 1) for a, b, m in axes))


class SpacingGrid:
    def __init__(self, radius: float, points: Iterable[ClimbPoint] = ()) -> None:
        self._radius, self._width = radius, radius * 4
        self._cells: dict[Cell, list[ClimbPoint]] = defaultdict(list)
        for point in points:
            self.add(point)

    def add(self, point: ClimbPoint) -> None:
        for cell in cells_round(point.position, point.position, [self._radius] * 3, self._width):
            self._cells[cell].append(point)

    def is_near(self, position: Vector, normal: Vector) -> bool:
        """Points that face different ways, as round a corner, may be close together."""
        return any(
            (point.position - position).length < self._radius
            and point.normal.dot(normal) > SAME_FACING
            for point in self._cells.get(cell_at(position, self._width), ())
        )
