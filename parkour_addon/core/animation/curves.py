"""Smooth curves through keys."""

from bisect import bisect_right
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

Values = NDArray[np.float64]


class Curve:
    """Cubic between keys, and never overshooting them unless a key's slope is given.

    With a `period` the keys repeat; otherwise the curve holds its first and last values.
    """

    def __init__(
        self,
        keys: Mapping[float, ArrayLike],
        slopes: Mapping[float, ArrayLike] | None = None,
        period: float | None = None,
    ) -> None:
        cycles = (-period, 0.0, period) if period else (0.0,)
        spread = {round(time + shift, 6): time for shift in cycles for time in keys}
        self._times = sorted(spread)
        sources = [spread[time] for time in self._times]
        values = np.array([np.atleast_1d(keys[time]) for time in sources], dtype=float)
        all_slopes = _monotone_slopes(np.array(self._times), values)
        for index, time in enumerate(sources):
            if slopes and time in slopes:
                all_slopes[index] = slopes[time]
        # For so few numbers, plain floats are several times faster than arrays.
        self._values: list[list[float]] = values.tolist()
        spans = np.stack([values[:-1], values[1:], all_slopes[:-1], all_slopes[1:]], axis=-1)
        self._spans: list[list[list[float]]] = spans.tolist()

    def __call__(self, time: float) -> list[float]:
        index = bisect_right(self._times, time) - 1
        if not 0 <= index < len(self._spans):
            return self._values[max(index, 0)].copy()
        length = self._times[index + 1] - self._times[index]
        done = (time - self._times[index]) / length
        rest = 1.0 - done
        bow = length * done * rest
        return [
            start
            + (end - start) * done * done * (3.0 - 2.0 * done)
            + bow * (out * rest - into * done)
            for start, end, out, into in self._spans[index]
        ]


def _monotone_slopes(times: Values, values: Values) -> Values:
    """Fritsch and Butland's: the weighted harmonic mean of the secants on each side of a key."""
    slopes = np.zeros_like(values)
    if len(times) < 3:
        return slopes
    spans = np.diff(times)[:, None]
    secants = np.diff(values, axis=0) / spans
    before, after = secants[:-1], secants[1:]
    early, late = 2 * spans[1:] + spans[:-1], spans[1:] + 2 * spans[:-1]
    np.divide(
        (early + late) * before * after,
        early * after + late * before,
        out=slopes[1:-1],
        where=before * after > 0,
    )
    return slopes
