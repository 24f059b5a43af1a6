"""Finds the limits of a character by trying them, since several moves can do one obstacle."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from ...geometry import lerp
from ...sim.actions import Trigger
from ...sim.context import Character
from .stations import Family, Station, gap_families, hold_family, hop_families, obstacle_families
from .trial import Bench

# Lengths for a character of size 1.
_PRECISION = 0.05
_MARGIN = 0.1  # from the last that is done to the one that is shown as too much
_LEAST, _MOST = 0.1, 200.0


class Exhibit(NamedTuple):
    length: float  # in metres, to the centimetre
    way: str | None  # None if it cannot be done
    station: Station


class Limits(NamedTuple):
    family: Family
    exhibits: list[Exhibit]  # shortest first


class Metrics(NamedTuple):
    obstacles: list[Limits]
    gaps: list[Limits]
    holds: list[Limits]


def measure_character(character: Character, report: Callable[[float], None]) -> Metrics:
    """`report` is told how much is done, from 0 to 1."""
    settings, bench = character.settings, Bench(character)

    def search(families: list[Family], start: float, end: float) -> list[Limits]:
        found: list[Limits] = []
        for family in families:
            found.append(Limits(family, _Search(bench, family).exhibits()))
            report(lerp(start, end, len(found) / len(families)))
        return found

    obstacles = search(obstacle_families(character), 0.0, 0.3)
    gaps = search(gap_families(settings), 0.3, 0.8)
    holds = search([hold_family(settings)], 0.8, 0.9)
    # From the highest hold, so that the next one up is out of reach of the ground.
    if reached := [exhibit.length for exhibit in holds[0].exhibits if exhibit.way]:
        holds += search(hop_families(settings, reached[-1]), 0.9, 1.0)
    return Metrics(obstacles, gaps, holds)


class _Search:
    def __init__(self, bench: Bench, family: Family) -> None:
        size = bench.settings.size
        self._family, self._margin = family, max(0.01, _MARGIN * size + family.play)
        self._aimed = {action.name for action in bench.character.triggered_by(Trigger.GAP)}
        self._precision = max(0.01, _PRECISION * size)
        self._least, self._most = max(0.01, _LEAST * size), _MOST * size
        self._way = cache(lambda length: bench.way_through(family.build(length)))

    def exhibits(self) -> list[Exhibit]:
        """Each mark that is done, and both sides of every limit, for bands can leave holes."""
        family = self._family
        marks = sorted({_in_centimetres(mark) for mark in family.marks})
        seeds = list(marks)
        if family.guess is not None and family.guess > max(marks, default=-1.0):
            on_grid = round(family.guess / self._precision) * self._precision
            seeds.append(_in_centimetres(max(self._least, on_grid)))
        lengths = {mark for mark in marks if self._way(mark)}
        bounds = [self._least, *seeds, self._most]
        limits = {self._limit(*bounds[index : index + 3]) for index in range(len(seeds))}
        for limit in _distinct(sorted(filter(None, limits)), self._margin):
            lengths |= {self._sure(limit), *self._too_much(limit)}
        return [
            Exhibit(length, self._way(length), family.build(length))
            for length in sorted(lengths or seeds[:1])
        ]

    def _limit(self, low: float, seed: float, high: float) -> float | None:
        """The most that is done, near `seed`. None if nothing changes between its neighbours."""

        def length(index: int) -> float:
            return _in_centimetres(seed + index * self._precision)

        is_done = bool(self._way(seed))
        same, other = 0, 1 if is_done else -1
        last = int(((high if is_done else low) - seed) / self._precision)
        while abs(same) < abs(last) and bool(self._way(length(other))) == is_done:
            same, other = other, min(other * 2, last, key=abs)
        if same == last:
            return None
        while abs(other - same) > 1:
            middle = (same + other) // 2
            if bool(self._way(length(middle))) == is_done:
                same = middle
            else:
                other = middle
        return length(min(same, other))

    def _sure(self, limit: float) -> float:
        """What can be done from any run-up, and not only from the one that was tried."""
        if self._way(limit) in self._aimed:
            return limit
        shorter = _in_centimetres(limit - self._family.play)
        return shorter if shorter >= self._least and self._way(shorter) else limit

    def _too_much(self, limit: float) -> list[float]:
        """Nothing where the hole between two bands is narrower than the margin."""
        length = _in_centimetres(limit + self._margin)
        return [] if self._way(length) else [length]


def _distinct(limits: list[float], margin: float) -> Iterator[float]:
    """Two searches can end at one limit, a hair apart. The higher stands for both."""
    for limit, following in zip(limits, [*limits[1:], math.inf], strict=False):
        if following - limit >= margin:
            yield limit


def _in_centimetres(length: float) -> float:
    """Rounded down, so that the end of a band stays inside it."""
    return math.floor(length * 100 + 0.01) / 100
