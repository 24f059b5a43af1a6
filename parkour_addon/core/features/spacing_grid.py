"""Keeps a new climb point away from those that are already there."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

from mathutils import Vector

from .network import ClimbPoint

ELBOW_ROOM = 0.29  # for a character of size 1
_SAME_FACING = 0.8


class SpacingGrid:
    def __init__(self, radius: float, points: Iterable[ClimbPoint] = ()) -> None:
        self._radius = radius
        self._cells: dict[tuple[int, ...], list[ClimbPoint]] = defaultdict(list)
        for point in points:
            self.add(point)

    def add(self, point: ClimbPoint) -> None:
        spans = (
            {self._cell(each - self._radius), self._cell(each + self._radius)}
            for each in point.position[:]
        )
        for cell in product(*spans):
            self._cells[cell].append(point)

    def is_near(self, position: Vector, normal: Vector) -> bool:
        """Points that face different ways, as round a corner, never crowd each other."""
        return any(
            (point.position - position).length < self._radius
            and point.normal.dot(normal) > _SAME_FACING
            for point in self._cells.get(tuple(map(self._cell, position[:])), ())
        )

    def _cell(self, coordinate: float) -> int:
        return int(coordinate // (self._radius * 4))
