"""Remembers where a move was tried, so that an even wall is not tried at every place along it."""

import math
from collections import defaultdict
from collections.abc import Hashable
from itertools import product

from mathutils import Vector

from ..world.capsule import Footing
from .walking import Walker

SAME_WAY = math.cos(math.radians(25.0))


class Samples:
    def __init__(self, walker: Walker, apart: float) -> None:
        self._walker, self._apart = walker, apart
        self._tried: dict[tuple[int, int, Hashable], list[tuple[Footing, Vector]]] = defaultdict(
            list
        )

    def has(self, footing: Footing, facing: Vector, situation: Hashable) -> bool:
        """Whether the same was tried from somewhere a step or two away."""
        x, y = self._square(footing.position)
        return any(
            (other.position - footing.position).length < self._apart
            and facing.dot(faced) > SAME_WAY
            and self._walker.is_open(footing.position, other.position)
            for u, v in product((-1, 0, 1), repeat=2)
            for other, faced in self._tried.get((x + u, y + v, situation), ())
        )

    def add(self, footing: Footing, facing: Vector, situation: Hashable) -> None:
        self._tried[(*self._square(footing.position), situation)].append((footing, facing))

    def is_new(self, footing: Footing, facing: Vector, situation: Hashable) -> bool:
        """Adds the try, unless it has been made."""
        if is_new := not self.has(footing, facing, situation):
            self.add(footing, facing, situation)
        return is_new

    def _square(self, position: Vector) -> tuple[int, int]:
        return math.floor(position.x / self._apart), math.floor(position.y / self._apart)
