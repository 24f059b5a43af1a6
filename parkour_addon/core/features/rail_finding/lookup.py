"""Finds the rails near a place or near another rail, among any number of them."""

import math
from collections.abc import Iterable

from mathutils import Vector

from ..network import kd_tree
from ..rails import Rail
from .room import is_most

_SPACING = 0.5  # metres at size 1, between the places by which a rail is looked up
_SHARES = (0.1, 0.3, 0.5, 0.7, 0.9)  # of a rail's length


class RailLookup:
    def __init__(self, rails: Iterable[Rail], size: float) -> None:
        self._spacing = _SPACING * size
        places = [(rail, place) for rail in rails for place in self._places(rail)]
        self._rails = [rail for rail, _ in places]
        self._tree = kd_tree([place for _, place in places])

    def near(self, position: Vector, reach: float) -> set[Rail]:
        """At least those whose line is within reach."""
        found = self._tree.find_range(position, reach + self._spacing)
        return {self._rails[index] for _, index, _ in found}

    def doubles(self, rail: Rail, gap: float) -> set[Rail]:
        """The others that keep within `gap` of it, for most of their length or of its own."""
        near = {other for place in self._places(rail) for other in self.near(place, gap)}
        alike = (e for e in near - {rail} if e.kind.is_upright == rail.kind.is_upright)
        return {e for e in alike if _runs_along(rail, e, gap) or _runs_along(e, rail, gap)}

    def _places(self, rail: Rail) -> list[Vector]:
        count = max(1, math.ceil(rail.length / self._spacing))
        return [rail.at(rail.length * index / count) for index in range(count + 1)]


def samples_of(rail: Rail) -> list[Vector]:
    """A few places that stand for all of it."""
    return [rail.at(share * rail.length) for share in _SHARES]


def _runs_along(rail: Rail, other: Rail, gap: float) -> bool:
    return is_most([(other.at(other.nearest(e)) - e).length <= gap for e in samples_of(rail)])
