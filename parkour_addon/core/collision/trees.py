"""BVH trees over colliders: some still meshes in one tree, or one moving mesh in its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree
from numpy.typing import NDArray

from .protocol import Collider, Hit, Touch

_make = tuple.__new__  # a named tuple's own constructor costs as much as the query
_SMALLEST_DOUBLE_AREA = 1e-12


@dataclass(frozen=True)
class ColliderMesh:
    collider: Collider
    vertices: NDArray[np.float64]  # (n, 3), world space
    triangles: NDArray[np.int32]  # (m, 3), wound as Blender shows them
    animated: bool = False


class Triangles:
    """The costly part of a tree. It knows no names or tags, so it outlives changes to them."""

    def __init__(self, meshes: Sequence[ColliderMesh]) -> None:
        offsets = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
        shifted = (mesh.triangles + offset for mesh, offset in zip(meshes, offsets, strict=False))
        vertices = np.concatenate([np.empty((0, 3)), *(mesh.vertices for mesh in meshes)])
        triangles = np.concatenate([np.empty((0, 3), np.int64), *shifted])
        sound = np.flatnonzero(_is_sound(vertices[triangles]))
        firsts = np.cumsum([0, *(len(mesh.triangles) for mesh in meshes)])
        self.counts: list[int] = np.diff(np.searchsorted(sound, firsts)).tolist()  # of each mesh
        corners = vertices[triangles[sound].ravel()]
        self.bounds = np.array([corners.min(0), corners.max(0)]) if len(corners) else None
        # Any epsilon lets rays fall through the edges between triangles.
        self.bvh: Any = BVHTree.FromPolygons(
            _rows(vertices), _rows(triangles[sound]), all_triangles=True, epsilon=0.0
        )


def _rows(array: NDArray[Any]) -> Any:
    """Tuples of plain numbers, which unlike lists do not burden the garbage collector."""
    return list(zip(*array.T.tolist(), strict=True))


def _is_sound(corners: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Triangles with no area, or with a NaN corner, have no normal and are left out."""
    with np.errstate(invalid="ignore", over="ignore"):
        sides = corners[:, 1:] - corners[:, :1]
        areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
        is_sound: NDArray[np.bool_] = np.isfinite(areas) & (areas > _SMALLEST_DOUBLE_AREA)
    return is_sound


class Tree:
    """Triangles, and whose each one is."""

    def __init__(self, triangles: Triangles, colliders: Sequence[Collider]) -> None:
        self.bounds = triangles.bounds  # the lowest and the highest corner; None if it is empty
        self._bvh, self._owners = triangles.bvh, list[Collider]()
        for collider, count in zip(colliders, triangles.counts, strict=True):
            self._owners += [collider] * count

    def ray(self, origin: Vector, direction: Vector, distance: float) -> Hit | None:
        point, normal, triangle, reached = self._bvh.ray_cast(origin, direction, distance)
        if point is None:
            return None
        owner, behind = self._owners[triangle], normal.dot(direction) > 0.0
        return _make(Hit, (point, -normal if behind else normal, reached, owner, behind))

    def overlap(self, centre: Vector, radius: float) -> list[Touch]:
        return [
            _make(Touch, (point, normal, self._owners[triangle]))
            for point, normal, triangle, _ in self._bvh.find_nearest_range(centre, radius)
        ]

    def nearest(self, centre: Vector, radius: float) -> Touch | None:
        point, normal, triangle, _ = self._bvh.find_nearest(centre, radius)
        return None if point is None else _make(Touch, (point, normal, self._owners[triangle]))


def tree_of(meshes: Sequence[ColliderMesh]) -> Tree:
    return Tree(Triangles(meshes), [mesh.collider for mesh in meshes])


class MovingTree:
    """One collider's tree, asked in the place where it was built."""

    def __init__(self, mesh: ColliderMesh) -> None:
        self.displacement, self._back = Matrix.Identity(4), Matrix.Identity(4)
        self._turn = self._turn_back = self.displacement.to_quaternion()
        self.last_motion: Matrix | None = None
        self.reshape(mesh)

    def reshape(self, mesh: ColliderMesh) -> None:
        self._tree = tree_of([mesh])
        corners = self._tree.bounds
        self._box = None if corners is None else [Vector(each) for each in corners.tolist()]

    @property
    def bounds(self) -> tuple[tuple[float, ...], ...] | None:
        if self._box is None:
            return None
        low, high = self._box
        x, y, z = ((high - low) / 2)[:]
        rows = (row[:] for row in self.displacement.to_3x3().row)
        reach = Vector([abs(a) * x + abs(b) * y + abs(c) * z for a, b, c in rows])
        centre = self.displacement @ low.lerp(high, 0.5)
        return (centre - reach)[:], (centre + reach)[:]

    def move(self, displacement: Matrix) -> None:
        self.last_motion = None if displacement == self.displacement else displacement @ self._back
        if self.last_motion is not None:
            self.displacement, self._back = displacement, displacement.inverted_safe()
            self._turn = displacement.to_quaternion()
            self._turn_back = self._turn.conjugated()

    def _moved(self, touch: Touch) -> Touch:
        return Touch(
            self.displacement @ touch.point, self._turn @ touch.face_normal, touch.collider
        )

    def ray(self, origin: Vector, direction: Vector, distance: float) -> Hit | None:
        hit = self._tree.ray(self._back @ origin, self._turn_back @ direction, distance)
        if hit is None:
            return None
        return hit._replace(point=self.displacement @ hit.point, normal=self._turn @ hit.normal)

    def overlap(self, centre: Vector, radius: float) -> list[Touch]:
        return [self._moved(touch) for touch in self._tree.overlap(self._back @ centre, radius)]

    def nearest(self, centre: Vector, radius: float) -> Touch | None:
        touch = self._tree.nearest(self._back @ centre, radius)
        return None if touch is None else self._moved(touch)
