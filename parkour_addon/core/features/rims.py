"""The edges of a mesh that might be ledges. Only shape is read: never topology or winding."""

import math
from typing import NamedTuple

import numpy as np
from mathutils import Vector
from numpy.typing import NDArray

from ..collision.cached import ColliderMesh
from ..collision.protocol import Collider

# Lengths for a character of size 1.
LONGEST_EDGE = 1000.0  # a longer one is the end of a ground plane or a sky, or a stray vertex
_WELD = 1e-3
_FARTHEST = 1e9

_STEEPEST_EDGE = math.radians(35.0)
_SHEET_LEAN = math.radians(20.0)


class Rim(NamedTuple):
    """A straight piece of edge, which runs to the right of a climber who faces it."""

    start: Vector
    end: Vector
    normal: Vector  # horizontal, out of the wall
    collider: Collider

    @property
    def length(self) -> float:
        return (self.end - self.start).length

    def part(self, first: float, last: float) -> "Rim":
        """Between two shares of its length."""
        start, end = self.start.lerp(self.end, first), self.start.lerp(self.end, last)
        return Rim(start, end, self.normal, self.collider)


def rims_of(mesh: ColliderMesh, slope_limit: float, size: float) -> list[Rim]:
    """The borders of every surface that is level enough to hold, and the tops of thin walls."""
    corners = mesh.vertices[mesh.triangles]
    corners = corners[(np.abs(corners) < _FARTHEST * size).all(axis=(1, 2))]  # which NaN is not
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    sound = areas > (_WELD * size) ** 2
    corners, upward = corners[sound], normals[sound, 2] / areas[sound]
    if not len(corners):
        return []
    # Seen from above, every triangle now runs anticlockwise, so its outside is on the right.
    corners[upward < 0] = corners[upward < 0, ::-1]
    starts, ends, apexes = (np.roll(corners, -turn, axis=1).reshape(-1, 3) for turn in range(3))
    tilts = np.repeat(np.abs(upward), 3)

    first = _numbered(np.round(starts / (_WELD * size)).astype(np.int64))
    second = np.roll(first.reshape(-1, 3), -1, axis=1).ravel()
    forwards, backwards = first * len(first) + second, second * len(first) + first
    travel = ends - starts
    run = np.hypot(travel[:, 0], travel[:, 1])
    gentle = (run > _WELD * size) & (np.abs(travel[:, 2]) <= run * math.tan(_STEEPEST_EDGE))
    gentle &= run <= LONGEST_EDGE * size

    level = tilts >= math.cos(slope_limit) - 1e-4
    border = gentle & level & ~np.isin(backwards, forwards[level])

    rise = np.einsum("ij,ij->i", apexes - starts, travel)[gentle] / (travel[gentle] ** 2).sum(1)
    hangs_below = np.zeros_like(gentle)
    hangs_below[gentle] = apexes[gentle, 2] < starts[gentle, 2] + rise * travel[gentle, 2]
    crest = hangs_below & (tilts < math.sin(_SHEET_LEAN))
    either_way = np.minimum(forwards, backwards)
    crest &= ~np.isin(either_way, either_way[~crest])

    starts, ends = (
        np.concatenate((starts[border | crest], ends[crest])),
        np.concatenate((ends[border | crest], starts[crest])),
    )
    return [
        Rim(Vector(start), Vector(end), _outward(start, end), mesh.collider)
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
    ]


def has_endless_edge(mesh: ColliderMesh, size: float) -> bool:
    with np.errstate(invalid="ignore", over="ignore"):
        if not np.ptp(mesh.vertices) > LONGEST_EDGE * size / 2:
            return False
        corners = mesh.vertices[mesh.triangles]
        sides = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2)
        return bool((sides > LONGEST_EDGE * size).any())


def _outward(start: list[float], end: list[float]) -> Vector:
    return Vector((end[1] - start[1], start[0] - end[0], 0.0)).normalized()


def _numbered(rows: NDArray[np.int64]) -> NDArray[np.int64]:
    """Gives equal rows the same number."""
    order = np.lexsort(rows.T)
    is_new = np.diff(rows[order], axis=0, prepend=rows[order[:1]]).any(axis=1)
    numbers = np.empty(len(rows), dtype=np.int64)
    numbers[order] = np.cumsum(is_new)
    return numbers
