"""Many axis-aligned boxes, which are all tested against another at once."""

from typing import Any

import numpy as np
from mathutils import Vector
from numpy.typing import NDArray


class Boxes:
    """Each is empty until it is set."""

    def __init__(self, count: int) -> None:
        # A column for each box: the low corner, then the high one negated, so one test does both.
        self._sides = np.full((6, count), np.inf)

    @property
    def lows(self) -> NDArray[np.float64]:
        """A row for each axis."""
        return self._sides[:3]

    def set(self, index: int, corners: Any) -> None:
        """`corners` is the low one and the high one, or None for an empty box."""
        if corners is None:
            self._sides[:, index] = np.inf
        else:
            low, (x, y, z) = corners
            self._sides[:, index] = (*low, -x, -y, -z)

    def meeting(self, low: Vector, high: Vector) -> list[int]:
        """The indices of those that touch this box, in order."""
        limits = np.array((*high[:], *(-low)[:]))[:, None]
        found: list[int] = np.flatnonzero((self._sides <= limits).all(axis=0)).tolist()
        return found
