"""Turns a line, such as a drawn curve or another run, into points that a route can pass."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from mathutils import Vector

from ..geometry import distances_along, lerp
from .explorer import Explorer
from .targets import RouteTarget, target_at

_SPACING = 1.5  # metres at size 1
_RUN_OUT = 2  # spacings of open ground before a point, since a move carries the runner on


class GuideLine:
    """Its points are close together. Distances along it are measured from above."""

    def __init__(self, explorer: Explorer, points: Sequence[Vector], name: str) -> None:
        self._explorer, self._points, self._name = explorer, points, name
        self._size = explorer.context.settings.size
        self.marks = distances_along(points)

    def index_at(self, distance: float) -> int:
        return min(bisect_left(self.marks, distance), len(self.marks) - 1)

    def ground(self, index: int) -> RouteTarget | None:
        target = target_at(self._explorer, self._points[index], self._name)
        return target if target.node and target.node.contact else None

    def guides(self, first: int, last: int) -> Iterator[tuple[int, RouteTarget]]:
        """Between two of its points. There are none near obstacles, where a route finds its way."""
        low, high = self.marks[first], self.marks[last]
        count = max(1, round((high - low) / (_SPACING * self._size)))
        indices = [self.index_at(lerp(low, high, step / count)) for step in range(count + 1)]
        spots, walker = list(map(self.ground, indices)), self._explorer.walker
        is_open = [
            bool(start and end and walker.is_open(start.position, end.position))
            for start, end in pairwise(spots)
        ]
        for step in range(1, count):
            if (spot := spots[step]) and all(is_open[max(0, step - _RUN_OUT) : step + 1]):
                yield indices[step], spot
