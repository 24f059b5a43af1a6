"""Finds the limits of a character by trying them, since several moves can do one obstacle."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from ...sim.context import Character
from ...sim.fixture import Fixture, MetricsFamily
from .trial import way_through

# Lengths for a character of size 1.
_PRECISION = 0.05
_MARGIN = 0.1  # from the last that is done to the one that is shown as too much
_LEAST, _MOST = 0.1, 200.0


_CENTIMETRE = 0.01  # lengths are shown no more exactly, at any size


class Exhibit(NamedTuple):
    length: float  # in metres, to the centimetre
    way: str | None  # None if it cannot be done
    fixture: Fixture


class Limits(NamedTuple):
    family: MetricsFamily
    exhibits: list[Exhibit]  # shortest first


def measure_character(character: Character, report: Callable[[float], None]) -> list[list[Limits]]:
    """By the rows of the course. `report` is told how much is done, from 0 to 1."""
    rows, share = defaultdict[str, list[Limits]](list), 0.0
    families = [family for move in character.moves.values() for family in move.metrics(character)]
    for done, family in enumerate(families, start=1):
        exhibits = _LimitSearch(character, family).exhibits()
        rows[family.row].append(Limits(family, exhibits))
        if family.then and (reached := [each.length for each in exhibits if each.way]):
            families += family.then(reached[-1])
        report(share := max(share, done / len(families)))
    return list(rows.values())


class _LimitSearch:
    def __init__(self, character: Character, family: MetricsFamily) -> None:
        size = character.settings.size
        self._family, self._margin = family, max(_CENTIMETRE, _MARGIN * size + family.play)
        traversals = {a.name: character.moves[a.trigger].traversal for a in character.actions}
        self._aimed = {name for name, each in traversals.items() if each and each.is_aimed}
        self._precision = max(_CENTIMETRE, _PRECISION * size)
        self._least, self._most = max(_CENTIMETRE, _LEAST * size), _MOST * size
        self._way = cache(lambda length: way_through(character, family.build(length)))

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
