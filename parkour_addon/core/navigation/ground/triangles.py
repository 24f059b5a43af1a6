"""The level's triangles as arrays, and where they differ from an earlier level's."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...arrays import Bools, Floats, digests, face_normals
from ...collision.protocol import KILL, Solid
from ...progress import Steps
from .tile import Shape

_SAMPLED = 50  # a town in one mesh is round its props too, and one triangle in so many shows that
_SKY = 80  # in cells: the least room between a sky and everything else
_SOLIDS_IN_A_STEP = 50


class Triangles(NamedTuple):
    corners: Floats  # (n, 3, 3)
    bounds: Floats  # (n, 2, 3): the lowest and the highest corner of a box round each
    is_walkable: Bools
    is_deadly: Bools
    digest: NDArray[np.uint64]  # of its corners, and of its collider's name and tags

    @classmethod
    def of(cls, solid: Solid, shape: Shape) -> Self:
        corners, collider = np.ascontiguousarray(solid.corners()), solid.collider
        normals = face_normals(corners)
        is_level = np.abs(normals[:, 2]) >= shape.least_up * np.linalg.norm(normals, axis=1)
        about = np.full(len(corners), float(hash((collider.name, collider.tags))))
        digest = digests(np.column_stack((about, corners.reshape(-1, 9))))
        a, b, c = corners.transpose(1, 0, 2)
        low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        is_deadly = np.full(len(corners), collider.has_tag(KILL))
        return cls(
            corners,
            np.stack((low, high), axis=1),
            is_level & ~is_deadly,
            is_deadly,
            digest,
        )


class _Part(NamedTuple):
    name: str
    triangles: Triangles
    bounds: Floats  # (2, 3)


_NONE = Triangles(
    np.empty((0, 3, 3)),
    np.empty((0, 2, 3)),
    np.empty(0, bool),
    np.empty(0, bool),
    np.empty(0, np.uint64),
)


class Level:
    """`triangles` leave out the `skies`: shells that lie far outside everything else."""

    def __init__(self, parts: dict[Hashable, _Part], shape: Shape) -> None:
        solid = [part for part in parts.values() if len(part.triangles.digest)]
        bounds = np.array([part.bounds for part in solid]).reshape(-1, 2, 3)
        skies = find_skies(
            bounds,
            lambda index, stride: solid[index].triangles.corners[::stride],
            _SKY * shape.cell,
        )
        self._parts, self.skies = parts, [solid[index].name for index in skies]
        kept = [part for index, part in enumerate(solid) if index not in skies]
        self.triangles = _together([part.triangles for part in kept])
        heights = [height for part in kept for height in part.bounds[:, 2].tolist()]
        self.lowest, self.highest = min(heights, default=0.0), max(heights, default=0.0)

    @classmethod
    def steps(cls, solids: Sequence[Solid], shape: Shape, earlier: "Level | None") -> Steps[Self]:
        parts: dict[Hashable, _Part] = {}
        known = earlier._parts if earlier else {}
        for done, solid in enumerate(solids):
            key = (solid.key, solid.collider.name, solid.collider.tags)
            if (part := known.get(key)) is None:
                triangles = Triangles.of(solid, shape)
                low = triangles.bounds[:, 0].min(axis=0, initial=np.inf)
                high = triangles.bounds[:, 1].max(axis=0, initial=-np.inf)
                part = _Part(solid.collider.name, triangles, np.array([low, high]))
            parts[key] = part
            if key not in known or done % _SOLIDS_IN_A_STEP == 0:
                yield done / len(solids)
        return cls(parts, shape)

    def changes_since(self, earlier: "Level") -> Floats:
        """(n, 2, 3) boxes round the triangles that have come or gone."""
        come, gone = (
            _together([part.triangles for key, part in one.items() if key not in other])
            for one, other in ((self._parts, earlier._parts), (earlier._parts, self._parts))
        )
        boxes = (a.bounds[~np.isin(a.digest, b.digest)] for a, b in ((come, gone), (gone, come)))
        return np.concatenate(list(boxes))


def _together(parts: Sequence[Triangles]) -> Triangles:
    return Triangles(*map(np.concatenate, zip(_NONE, *parts, strict=True)))


def find_skies(bounds: Floats, corners_of: Callable[[int, int], Floats], room: float) -> list[int]:
    """The indices of the solids that are over and round all the others, and nowhere near them.

    `bounds` is (n, 2, 3), and may be loose. `corners_of` gives one solid's triangles, at a stride.
    """
    skies, left = list[int](), np.flatnonzero(np.isfinite(bounds).all(axis=(1, 2)))
    while len(left) > 1:
        sky = int(left[bounds[left, 1, 2].argmax()])
        left = left[left != sky]
        low, high = bounds[left, 0].min(axis=0) - room, bounds[left, 1].max(axis=0) + room
        if not _is_over_and_round(bounds[sky, 0], bounds[sky, 1], low, high):
            break
        for stride in (_SAMPLED, 1):
            corners = corners_of(sky, stride)
            lows, highs = corners.min(axis=1), corners.max(axis=1)
            if ((highs > low) & (lows < high)).all(axis=1).any():
                return skies
        exact = lows.min(axis=0, initial=np.inf), highs.max(axis=0, initial=-np.inf)
        if not _is_over_and_round(*exact, low, high):
            break
        skies.append(sky)
    return skies


def _is_over_and_round(low: Floats, high: Floats, inner_low: Floats, inner_high: Floats) -> bool:
    return bool((low[:2] < inner_low[:2]).all() and (high > inner_high).all())
