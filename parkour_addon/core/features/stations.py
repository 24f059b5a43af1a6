"""Stations: evenly spaced spots on the rails, which stand for them wherever a hold is counted.

They are numbered on from the climb points, so one index names either kind of hold.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from mathutils import Vector

from ..collision.protocol import World, displacement_of
from ..geometry import clamp
from .rails import Rail, RailKind

SPACING = 0.5  # metres: the most between two stations
_MOST_ON_A_RAIL = 1000


class Station(NamedTuple):
    rail: Rail  # as it was read
    along: float
    slack: float  # half of the way to the next


class Stations:
    def __init__(self, rails: Sequence[Rail], first: int) -> None:
        self._rails, self.first = rails, first
        self._counts = [min(_MOST_ON_A_RAIL, math.ceil(r.length / SPACING)) for r in rails]
        self._firsts = list(accumulate(self._counts, initial=first))
        self.indices = range(first, self._firsts[-1])
        self.kinds = frozenset(rail.kind for rail in rails)

    def __getitem__(self, index: int) -> Station:
        number = bisect_right(self._firsts, index) - 1
        rail = self._rails[number]
        spacing = rail.length / self._counts[number]
        return Station(rail, (index - self._firsts[number] + 0.5) * spacing, spacing / 2)

    @cached_property
    def _numbers(self) -> dict[Rail, int]:
        return {rail: number for number, rail in enumerate(self._rails)}

    def on(self, rail: Rail) -> range:
        number = self._numbers[rail]
        return range(self._firsts[number], self._firsts[number + 1])

    def nearest(self, rail: Rail, along: float) -> int:
        own = self.on(rail)
        return own[int(clamp(along / rail.length * len(own), 0, len(own) - 1))]

    def position(self, world: World, index: int) -> Vector:
        """Where it is now."""
        rail, along, _ = self[index]
        moved = displacement_of(world, rail.carrier)
        return rail.at(along) if moved is None else moved @ rail.at(along)

    @cached_property
    def _spheres(self) -> dict[RailKind, list[tuple[Rail, Vector, float]]]:
        return {
            kind: [(r, r.at(r.length / 2), r.length / 2) for r in self._rails if r.kind is kind]
            for kind in RailKind
        }

    def near(
        self, world: World, position: Vector, radius: float, kinds: Iterable[RailKind]
    ) -> list[int]:
        """Nearest first."""
        found = []
        for rail, middle, half in (s for k in kinds for s in self._spheres[k]):
            moved = displacement_of(world, rail.carrier)
            centre = position if moved is None else moved.inverted_safe() @ position
            if (middle - centre).length <= half + radius:
                along = rail.nearest(centre)
                ends = self.nearest(rail, along - radius), self.nearest(rail, along + radius) + 1
                found += [((rail.at(self[i].along) - centre).length, i) for i in range(*ends)]
        return [index for distance, index in sorted(found) if distance <= radius]
