"""The places on a rail that hands and feet step between: real rungs, or even spacings."""

import math
from bisect import bisect_right
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from mathutils import Matrix

from ..collision.protocol import World
from ..geometry import clamp, ease, hump, lerp, progress
from .rails import Rail, RailKind

# Metres at size 1.
_SPACINGS = {RailKind.LADDER: 0.3, RailKind.PIPE: 0.28, RailKind.ROPE: 0.25, RailKind.BAR: 0.16}
_PAST_THE_ENDS = 0.1  # rungs are sought this far past the line
_THICKEST = 0.11  # of a rung: two tops that are any nearer belong to one
_CLOSEST, _WIDEST = 0.17, 0.48  # between two rungs that are both stepped on
# A line that was drawn by eye misses the rungs, so they are also sought before and behind it.
_DEPTHS = (0.0, -0.025, 0.025, -0.05, 0.05, -0.08, 0.08, 0.115, 0.15, 0.185, 0.22)
_FEWEST = 3
_SWING = (0.06, 0.94)  # the part of a step in which a limb is off the rail


class Step(NamedTuple):
    """Where one hand or foot is."""

    rung: float  # an index, which is whole while it is planted
    lift: float  # from 0 on a rung to 1 halfway to the next


class Rungs(NamedTuple):
    """The body's place is counted in rungs too. It rests halfway between two."""

    marks: tuple[float, ...]  # how far along the rail each is; at least two

    def along(self, rung: float) -> float:
        """Past either end, the rungs go on evenly."""
        index = int(clamp(math.floor(rung), 0, len(self.marks) - 2))
        return lerp(self.marks[index], self.marks[index + 1], rung - index)

    def rung(self, along: float) -> float:
        index = int(clamp(bisect_right(self.marks, along) - 1, 0, len(self.marks) - 2))
        return index + (along - self.marks[index]) / (self.marks[index + 1] - self.marks[index])

    @property
    def spacing(self) -> float:
        return (self.marks[-1] - self.marks[0]) / (len(self.marks) - 1)

    def rests(self, low: float, high: float) -> list[float]:
        """The places in a stretch at which all four limbs are planted."""
        middles = ((first + second) / 2 for first, second in pairwise(self.marks))
        return [middle for middle in middles if low - 1e-4 <= middle <= high + 1e-4]

    def step(self, along: float, side: int) -> Step:
        """Each hand takes every other rung, and passes the one that the other holds."""
        rung, share = divmod(self.rung(along) - 0.5, 1.0)
        if rung % 2 != side:
            return Step(rung + 1, 0.0)
        share = progress(share, *_SWING)
        return Step(rung + 2 * ease(share), hump(share))


def even_rungs(kind: RailKind, first: float, last: float, size: float) -> Rungs:
    count = max(1, round((last - first) / (_SPACINGS.get(kind, 1.0) * size)))
    count |= kind is RailKind.BAR  # an odd count puts a resting place in the middle
    last = max(last, first + _THICKEST * size)
    return Rungs(tuple(lerp(first, last, index / count) for index in range(count + 1)))


def real_rungs(world: World, ladder: Rail, size: float) -> tuple[Rungs, float] | None:
    """And how far before its line they are. None if the level has none there."""
    for depth in (each * size for each in _DEPTHS):
        line = ladder.moved(Matrix.Translation(ladder.normal * depth))
        marks = _tops(world, line, size)
        if len(marks) >= _FEWEST and median(b - a for a, b in pairwise(marks)) <= _WIDEST * size:
            return Rungs(_stepped_on(marks, size)), depth
    return None


def _tops(world: World, ladder: Rail, size: float) -> list[float]:
    """Rays go down the line, so that a foot is put exactly on the top of its rung."""
    marks, along, lowest = [], ladder.length + _PAST_THE_ENDS * size, -ladder.radius
    while along > lowest:
        bend = max([lowest, *(mark for mark in ladder.marks[1:-1] if mark < along)])
        hit = world.ray(ladder.at(along), -ladder.tangent((along + bend) / 2), along - bend)
        along = along - hit.distance if hit else bend
        if hit:
            # The floor that the ladder stands on goes on in front of it, and a rung does not.
            before = hit.point + ladder.normal * (_WIDEST * size / 2)
            if not world.nearest(before, ladder.radius):
                marks.append(along - ladder.radius)
            along -= _THICKEST * size
    return marks[::-1]


def _stepped_on(marks: list[float], size: float) -> tuple[float, ...]:
    """Rungs that are too close are skipped, and the gap of a missing one is bridged."""
    kept = [marks[-1]]
    for mark in reversed(marks[:-1]):
        if (gap := kept[-1] - mark) >= _CLOSEST * size:
            count = math.ceil(gap / (_WIDEST * size))
            kept += [mark + gap * index / count for index in reversed(range(count))]
    return tuple(kept[::-1]) if len(kept) > 1 else (marks[0], marks[-1])
