"""Finds the heights at which an action starts and keeps every motion limit, by trying them."""

import math
from collections.abc import Callable, Iterable
from itertools import groupby, pairwise

from ...errors import ParkourError
from ...sim.actions import Band
from .measures import measure
from .run import PreviewRun

_SPACING = 0.1  # at size 1
_PRECISION = 0.03


class Coverage:
    """One try takes a moment, so they are made one at a time, with `advance`."""

    def __init__(
        self, run_at: Callable[[float], PreviewRun], limits: Band, also: Iterable[float] = ()
    ) -> None:
        self._run_at = run_at
        steps = range(math.ceil(limits.low / _SPACING), math.floor(limits.high / _SPACING) + 1)
        wanted = (*limits, *also, *(step * _SPACING for step in steps))
        self._waiting = sorted({round(height, 2) for height in wanted if limits.holds(height)})
        self._passes: dict[float, bool] = {}

    @property
    def is_done(self) -> bool:
        return not self._waiting

    @property
    def progress(self) -> float:
        return len(self._passes) / max(1, len(self._passes) + len(self._waiting))

    @property
    def bands(self) -> list[Band]:
        """Each runs from one height that passed to another, with no failure between."""
        runs = groupby(sorted(self._passes), key=self._passes.__getitem__)
        passed = (list(heights) for passes, heights in runs if passes)
        return [Band(heights[0], heights[-1]) for heights in passed]

    def advance(self) -> None:
        height = self._waiting.pop(0)
        try:
            measures = measure(self._run_at(height))
            self._passes[height] = not any(each.is_broken for each in measures)
        except ParkourError:
            self._passes[height] = False
        if not self._waiting:
            self._waiting = [
                round((low + high) / 2, 2)
                for low, high in pairwise(sorted(self._passes))
                if self._passes[low] != self._passes[high] and high - low > _PRECISION + 1e-6
            ]
