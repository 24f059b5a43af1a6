"""Follows sampled values with few keys, joined by straight lines or by cubic curves."""

from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, runs

_LONGEST_SPAN = 128  # samples: a longer span is cut evenly, so the work grows only with the length
_CUTS = (0.25, 0.33, 0.42, 0.5, 0.58, 0.67, 0.75)  # the shares of a curved span at which to try
_SMOOTH_ENOUGH = 0.2  # of the allowance: a column that is off by less keeps its smooth slopes
_STIFFNESS = 1e-3  # holds a slope that the few samples of a short span do not settle


class _Spans(NamedTuple):
    """The stretches between some pairs of keys, each without its last sample."""

    samples: Ints
    starts: Ints  # where each span begins in `samples`
    values: Floats  # a row for each sample
    errors: Floats
    leaving: Floats  # the slopes at each span's first key...
    arriving: Floats  # ...and at its last


class Fit:
    """Columns of values that share their keys. A key always has its sample's own value.

    `weights` turn a difference in a value into an error, for each sample and column.
    """

    def __init__(
        self, times: Floats, values: Floats, weights: Floats, allowance: float, is_curved: bool
    ) -> None:
        self._times, self._true, self._is_curved = times, values, is_curved
        self._weights = np.broadcast_to(weights, values.shape)
        self._smooth = _smooth_slopes(times, values) if is_curved else values
        self._arriving, self._leaving = np.zeros((2, *values.shape))
        self.allowance = np.full(len(times), allowance)  # the error that each sample may have
        self.errors = np.zeros(len(times))
        self.keys: Bools = np.zeros(len(times), bool)
        self.values = values.copy()  # what the keys give on each sample

    def begin(self, keys: Ints) -> None:
        """Keys these samples and the two ends, and whatever else the allowance calls for."""
        self.keys[keys] = self.keys[[0, -1]] = True
        keyed = np.flatnonzero(self.keys)
        self._fit(keyed[:-1], keyed[1:])

    def refine(self) -> None:
        """Meets a lowered allowance. The spans that are within it do not change."""
        keyed = np.flatnonzero(self.keys)
        is_off = np.logical_or.reduceat(self.errors > self.allowance, keyed[:-1])
        self._fit(keyed[:-1][is_off], keyed[1:][is_off])

    def slopes(self) -> tuple[Floats, Floats]:
        """Those with which the curves arrive at each key, and leave it."""
        arriving, leaving = self._arriving[self.keys], self._leaving[self.keys]
        arriving[0], leaving[-1] = leaving[0], arriving[-1]
        return arriving, leaving

    def _fit(self, first: Ints, last: Ints) -> None:
        """Joins each pair of keys, and splits the spans that are too far off."""
        while len(first):
            self.keys[first] = True
            is_off = self._join(first, last, _SMOOTH_ENOUGH)
            first, last = first[is_off], last[is_off]
            if self._is_curved and len(first):  # a corner in a curve costs less than a key
                is_off = self._join(first, last, 0.0)
                first, last = first[is_off], last[is_off]
            first, last = self._split(first, last)

    def _join(self, first: Ints, last: Ints, smooth_enough: float) -> Bools:
        """Says which spans are too far off."""
        spans = self._spans(first, last, smooth_enough)
        self.values[spans.samples], self.errors[spans.samples] = spans.values, spans.errors
        self._leaving[first], self._arriving[last] = spans.leaving, spans.arriving
        return np.logical_or.reduceat(spans.errors > self.allowance[spans.samples], spans.starts)

    def _split(self, first: Ints, last: Ints) -> tuple[Ints, Ints]:
        is_long = last - first > _LONGEST_SPAN
        begins, lengths = first[is_long], (last - first)[is_long]
        pieces = -(-lengths // _LONGEST_SPAN)
        owners, piece = runs(np.zeros_like(pieces), pieces)
        even = [
            begins[owners] + lengths[owners] * (piece + end) // pieces[owners] for end in (0, 1)
        ]
        first, last = first[~is_long], last[~is_long]
        cuts = first
        if len(first):
            cuts = self._best_cuts(first, last) if self._is_curved else self._worst(first, last)
        return np.concatenate((even[0], first, cuts)), np.concatenate((even[1], cuts, last))

    def _worst(self, first: Ints, last: Ints) -> Ints:
        """As Douglas and Peucker split a line."""
        owners, samples = runs(first, last - first)
        excess = self.errors[samples] - self.allowance[samples]
        order = np.lexsort((excess, owners))
        return np.asarray(samples[order[np.cumsum(last - first) - 1]])

    def _best_cuts(self, first: Ints, last: Ints) -> Ints:
        """A fitted curve is off in several places, and the worst is seldom the one to key."""
        cuts = np.clip(np.rint(first + np.outer(_CUTS, last - first)), first + 1, last - 1)
        tried = cuts.astype(np.intp)
        excess = [np.maximum(self._excess(first, cut), self._excess(cut, last)) for cut in tried]
        return np.asarray(tried[np.argmin(excess, axis=0), np.arange(len(first))])

    def _excess(self, first: Ints, last: Ints) -> Floats:
        spans = self._spans(first, last, 0.0)
        excess = spans.errors - self.allowance[spans.samples]
        excess[spans.starts] = -np.inf  # a key is never off
        return np.maximum.reduceat(excess, spans.starts)

    def _spans(self, first: Ints, last: Ints, smooth_enough: float) -> _Spans:
        owners, samples = runs(first, last - first)
        starts = np.cumsum(last - first) - (last - first)
        true, weights = self._true[samples], self._weights[samples]
        lengths = (self._times[last] - self._times[first])[:, None]
        along = (self._times[samples] - self._times[first][owners])[:, None] / lengths[owners]
        rises = self._true[last] - self._true[first]
        values = self._true[first][owners] + along * rises[owners]
        leaving = arriving = rises / lengths
        if self._is_curved:
            # A cubic is the line plus two humps, each as high as the slope at one key is steeper.
            early, late = along * (1.0 - along) ** 2, along**2 * (along - 1.0)
            leaving, arriving = self._smooth[first], self._smooth[last]
            values += early * (leaving * lengths - rises)[owners]
            values += late * (arriving * lengths - rises)[owners]
            out, back = _hump_heights(early, late, true - values, starts)
            if smooth_enough:
                allowed = self.allowance[samples, None] * smooth_enough
                is_off = np.logical_or.reduceat(np.abs(true - values) * weights > allowed, starts)
                out, back = out * is_off, back * is_off
            values += early * out[owners] + late * back[owners]
            leaving, arriving = leaving + out / lengths, arriving + back / lengths
        gaps = (values - true) * weights
        errors = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
        return _Spans(samples, starts, values, errors, leaving, arriving)


def _hump_heights(early: Floats, late: Floats, gaps: Floats, starts: Ints) -> tuple[Floats, Floats]:
    """How much of each hump closes the gaps of each span best, by least squares."""
    products = (early * early, early * late, late * late, early * gaps, late * gaps)
    a, b, c, p, q = (np.add.reduceat(each, starts) for each in products)
    a, c = a + _STIFFNESS, c + _STIFFNESS
    return (c * p - b * q) / (a * c - b * b), (a * q - b * p) / (a * c - b * b)


def _smooth_slopes(times: Floats, values: Floats) -> Floats:
    """Level on a peak and beside a hold, and never so steep as to overshoot a neighbour."""
    steps = np.diff(values, axis=0) / np.diff(times)[:, None]
    before, after = np.vstack((steps[:1], steps)), np.vstack((steps, steps[-1:]))
    steepest = 3.0 * np.minimum(np.abs(before), np.abs(after)) * (before * after > 0.0)
    return np.asarray(np.clip((before + after) / 2.0, -steepest, steepest))


def extremes(values: Floats, swing: float) -> Ints:
    """The samples at which `values` turn back, after and before going at least `swing`."""
    steps = np.sign(np.diff(values))
    turns = [*(np.flatnonzero(steps[:-1] != steps[1:]) + 1).tolist(), len(values) - 1]
    found, low, high, way = [], 0, 0, 0
    for turn in turns:
        low = turn if values[turn] < values[low] else low
        high = turn if values[turn] > values[high] else high
        if way >= 0 and values[high] - values[turn] >= swing:
            found += [high] * (way != 0)
            low, way = turn, -1
        elif way <= 0 and values[turn] - values[low] >= swing:
            found += [low] * (way != 0)
            high, way = turn, 1
    return np.array(found, np.intp)
