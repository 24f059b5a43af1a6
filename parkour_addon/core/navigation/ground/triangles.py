"""The level's triangles as arrays, and where they differ from an earlier level's."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...collision.protocol import KILL, Solid
from ...progress import Steps
from .arrays import Bools, Floats, digests
from .tile import Shape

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
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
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
        self._parts, self.skies = parts, list[str]()
        kept = [part for part in parts.values() if len(part.triangles.digest)]
        while (sky := _sky_among(kept, _SKY * shape.cell)) is not None:
            self.skies.append(kept.pop(sky).name)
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


def _sky_among(parts: Sequence[_Part], room: float) -> int | None:
    """The index of a part that is over and round all the others, and nowhere near them."""
    if len(parts) < 2:
        return None
    bounds = np.array([part.bounds for part in parts])
    sky = int(bounds[:, 1, 2].argmax())
    others = np.delete(bounds, sky, axis=0)
    low, high = others[:, 0].min(axis=0) - room, others[:, 1].max(axis=0) + room
    if not ((bounds[sky, 0, :2] < low[:2]).all() and (bounds[sky, 1] > high).all()):
        return None
    boxes = parts[sky].triangles.bounds
    return None if ((boxes[:, 1] > low) & (boxes[:, 0] < high)).all(axis=1).any() else sky
