"""Remembers where a move was tried, so that an even wall is not tried at every place along it."""

import math
from collections import defaultdict
from collections.abc import Hashable
from itertools import product
from typing import NamedTuple

from mathutils import Vector

from ..collision.capsule import GroundContact
from .runs import Runs

SAME_WAY = math.cos(math.radians(25.0))


class Stand(NamedTuple):
    """Where a move is tried: at a place, or moved from it towards a wall or an edge."""

    place: int
    footing: GroundContact
    facing: Vector


class Samples:
    def __init__(self, runs: Runs, apart: float) -> None:
        self._runs, self._apart = runs, apart
        self._tried: dict[tuple[int, int, Hashable], list[Stand]] = defaultdict(list)

    def has(self, stand: Stand, situation: Hashable) -> bool:
        """Whether the same was tried from somewhere a step or two away."""
        position = stand.footing.position
        x, y = self._square(position)
        near = [
            other
            for u, v in product((-1, 0, 1), repeat=2)
            for other in self._tried.get((x + u, y + v, situation), ())
            if (other.footing.position - position).length < self._apart
            and stand.facing.dot(other.facing) > SAME_WAY
        ]
        if any(self._runs.leads_to(stand.place, other.place) for other in near):
            return True
        # Along a beam that lies askew to the cells, runs go only from corner to corner.
        return any(self._runs.walker.is_open(position, other.footing.position) for other in near)

    def add(self, stand: Stand, situation: Hashable) -> None:
        self._tried[(*self._square(stand.footing.position), situation)].append(stand)

    def is_new(self, stand: Stand, situation: Hashable) -> bool:
        """Adds the try, unless it has been made."""
        if is_new := not self.has(stand, situation):
            self.add(stand, situation)
        return is_new

    def _square(self, position: Vector) -> tuple[int, int]:
        return math.floor(position.x / self._apart), math.floor(position.y / self._apart)
