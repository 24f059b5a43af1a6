"""Keeps what was found out about one part of the level, until an edit comes near that part."""

from collections.abc import Callable, Hashable, Iterable
from itertools import compress
from typing import Any, TypeVar

import numpy as np
from mathutils import Vector

from ..arrays import Floats
from ..progress import Steps

_Value = TypeVar("_Value")
_Box = tuple[float, float, float, float, float]  # left, back, right, front and bottom

_MOST_BOXES = 64  # of changes; any more are taken as one
_ENTRIES_IN_A_STEP = 5000


class Memo:
    """Its values are plain data, and each depends only on its key and on the level in its box."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._boxes: list[_Box] = []

    def recall(
        self,
        key: Hashable,
        work: Callable[[], _Value],
        near: Callable[[_Value], Iterable[Vector]],
        margin: float,
    ) -> _Value:
        """`work` may look at the level up to `margin` from the box round the points `near` it.

        It may look up as far as it likes, and down twice as far.
        """
        if key not in self._values:
            self._keep(key, found := work(), near(found), margin)
        value: _Value = self._values[key]
        return value

    def recalling(
        self,
        key: Hashable,
        work: Callable[[], Steps[_Value]],
        near: Callable[[_Value], Iterable[Vector]],
        margin: float,
    ) -> Steps[_Value]:
        """Like `recall`, for work that takes several steps."""
        if key not in self._values:
            found = yield from work()
            return self.recall(key, lambda: found, near, margin)
        value: _Value = self._values[key]
        return value

    def _keep(self, key: Hashable, value: Any, points: Iterable[Vector], margin: float) -> None:
        xs, ys, zs = zip(*(point[:] for point in points), strict=True)
        plan = (min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin)
        self._boxes.append((*plan, min(zs) - margin * 2))
        self._values[key] = value

    def after(self, changes: Floats) -> Steps["Memo"]:
        """A copy without the values that any of the (n, 2, 3) boxes may have changed."""
        plan = np.hstack((np.floor(changes[:, 0, :2] * 4), np.ceil(changes[:, 1] * 4))) / 4
        plan = np.unique(plan, axis=0)
        if len(plan) > _MOST_BOXES:
            plan = np.append(plan[:, :2].min(axis=0), plan[:, 2:].max(axis=0))[None]
        kept, items, boxes = Memo(), list(self._values.items()), list(self._boxes)
        for first in range(0, len(boxes), _ENTRIES_IN_A_STEP):
            part = slice(first, first + _ENTRIES_IN_A_STEP)
            left, back, right, front, bottom = np.array(boxes[part]).T[:, :, None]
            is_near = (left <= plan[:, 2]) & (right >= plan[:, 0]) & (bottom <= plan[:, 4])
            is_kept = (
                ~(is_near & (back <= plan[:, 3]) & (front >= plan[:, 1])).any(axis=1)
            ).tolist()
            kept._values.update(compress(items[part], is_kept))
            kept._boxes += compress(boxes[part], is_kept)
            yield first / len(boxes)
        return kept
