"""Array algorithms that numpy lacks."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Digests = NDArray[np.uint64]

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, with its bits well spread


def digests(rows: Floats) -> Digests:
    """A hash of each row. The sum of several is a hash of their set."""
    bits = np.ascontiguousarray(rows, np.float64).view(np.uint64)
    digest = np.zeros(len(bits), np.uint64)
    for column in bits.T:
        digest = (digest ^ column ^ column >> np.uint64(32)) * _MIXER
        digest ^= digest >> np.uint64(29)
    return digest


def among(values: Digests, ascending: Digests) -> Bools:
    """Like `np.isin`, which takes several times as long for small arrays."""
    return np.asarray(ascending.searchsorted(values) < ascending.searchsorted(values, "right"))


def runs(first: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """For every run of `counts` integers from `first`: which run each is in, and the integer."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (first - np.cumsum(counts) + counts)[owner]


def components(count: int, first: Ints, second: Ints) -> Ints:
    """Labels each of `count` vertices with the lowest vertex that the edges connect it to."""
    labels = np.arange(count)
    while len(first):
        low, high = np.minimum(first, second), np.maximum(first, second)
        labels[high] = low
        while ((parents := labels[labels]) != labels).any():
            labels = parents
        first, second = labels[first], labels[second]
        is_apart = first != second
        first, second = first[is_apart], second[is_apart]
    return labels


def yawed(vectors: Floats, yaws: Floats | float) -> Floats:
    """Each row, turned about Z."""
    flat = (vectors[:, 0] + 1j * vectors[:, 1]) * np.exp(1j * np.asarray(yaws))
    return np.column_stack((flat.real, flat.imag, vectors[:, 2]))


def face_normals(corners: Floats) -> Floats:
    """Of (n, 3, 3) triangles. Each is as long as twice its triangle's area."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def true_spans(flags: Sequence[bool]) -> list[tuple[int, int]]:
    """The first index of each run of true flags, and the index after its last."""
    spans = (list(span) for flag, span in groupby(range(len(flags)), flags.__getitem__) if flag)
    return [(span[0], span[-1] + 1) for span in spans]
