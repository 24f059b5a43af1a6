"""The World that answers from BVH trees: one for all still colliders, one for each animated."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree
from numpy.typing import NDArray

from .protocol import Collider, Hit, Touch

_SMALLEST_DOUBLE_AREA = 1e-12


@dataclass(frozen=True)
class ColliderMesh:
    collider: Collider
    vertices: NDArray[np.float64]  # (n, 3), world space
    triangles: NDArray[np.int32]  # (m, 3), wound as Blender shows them
    animated: bool = False


def _sound_triangles(mesh: ColliderMesh) -> NDArray[np.int32]:
    """Triangles with no area, or with a NaN corner, have no normal and are left out."""
    first, second, third = (mesh.vertices[mesh.triangles[:, corner]] for corner in range(3))
    with np.errstate(invalid="ignore", over="ignore"):
        areas = np.linalg.norm(np.cross(second - first, third - first), axis=1)
        sound: NDArray[np.int32] = mesh.triangles[
            np.isfinite(areas) & (areas > _SMALLEST_DOUBLE_AREA)
        ]
    return sound


class _Tree:
    """Some meshes in one BVH tree, which remembers whose each triangle is."""

    def __init__(self, meshes: Sequence[ColliderMesh]) -> None:
        vertices: list[list[float]] = []
        triangles: list[list[int]] = []
        self._colliders = [mesh.collider for mesh in meshes]
        self._first_triangles: list[int] = []
        self.lowest: float | None = None
        for mesh in meshes:
            sound = _sound_triangles(mesh)
            self._first_triangles.append(len(triangles))
            if len(sound):
                bottom = float(mesh.vertices[:, 2][sound].min())
                self.lowest = bottom if self.lowest is None else min(self.lowest, bottom)
                triangles += (sound + len(vertices)).tolist()
                vertices += mesh.vertices.tolist()
        # Any epsilon lets rays fall through the edges between triangles.
        self._bvh: Any = BVHTree.FromPolygons(vertices, triangles, all_triangles=True, epsilon=0.0)

    def _owner(self, triangle: int) -> Collider:
        return self._colliders[bisect_right(self._first_triangles, triangle) - 1]

    def ray(self, origin: Vector, direction: Vector, distance: float) -> Hit | None:
        point, normal, triangle, reached = self._bvh.ray_cast(origin, direction, distance)
        if point is None or normal is None or triangle is None or reached is None:
            return None
        behind = normal.dot(direction) > 0.0
        return Hit(point, -normal if behind else normal, reached, self._owner(triangle), behind)

    def overlap(self, centre: Vector, radius: float) -> list[Touch]:
        found = self._bvh.find_nearest_range(centre, radius)
        return [Touch(point, normal, self._owner(triangle)) for point, normal, triangle, _ in found]

    def nearest(self, centre: Vector, radius: float) -> Touch | None:
        point, normal, triangle, _ = self._bvh.find_nearest(centre, radius)
        if point is None or normal is None or triangle is None:
            return None
        return Touch(point, normal, self._owner(triangle))


class _MovingTree:
    """One collider's tree, asked in the place where it was built."""

    def __init__(self, mesh: ColliderMesh) -> None:
        self.tree = _Tree([mesh])
        self.move(Matrix.Identity(4))

    def move(self, displacement: Matrix) -> None:
        self.displacement = displacement
        self._back = displacement.inverted_safe()
        self._turn = displacement.to_quaternion()

    def _moved(self, touch: Touch) -> Touch:
        return Touch(
            self.displacement @ touch.point, self._turn @ touch.face_normal, touch.collider
        )

    def ray(self, origin: Vector, direction: Vector, distance: float) -> Hit | None:
        hit = self.tree.ray(self._back @ origin, self._turn.conjugated() @ direction, distance)
        if hit is None:
            return None
        return hit._replace(point=self.displacement @ hit.point, normal=self._turn @ hit.normal)

    def overlap(self, centre: Vector, radius: float) -> list[Touch]:
        return [self._moved(touch) for touch in self.tree.overlap(self._back @ centre, radius)]

    def nearest(self, centre: Vector, radius: float) -> Touch | None:
        touch = self.tree.nearest(self._back @ centre, radius)
        return None if touch is None else self._moved(touch)


class CachedWorld:
    def __init__(self, meshes: Iterable[ColliderMesh]) -> None:
        meshes = list(meshes)
        self._still = _Tree([mesh for mesh in meshes if not mesh.animated])
        self._moving = {mesh.collider.index: _MovingTree(mesh) for mesh in meshes if mesh.animated}
        trees = [self._still, *(moving.tree for moving in self._moving.values())]
        self.lowest = min((tree.lowest for tree in trees if tree.lowest is not None), default=None)

    @property
    def trees(self) -> "CachedWorld":
        return self

    def move(self, collider: Collider, displacement: Matrix) -> None:
        """Puts an animated collider at a rigid `displacement` from where its mesh was read."""
        self._moving[collider.index].move(displacement)

    def displacement(self, collider: Collider) -> Matrix | None:
        moving = self._moving.get(collider.index)
        return None if moving is None else moving.displacement

    def ray(self, origin: Vector, direction: Vector, distance: float) -> Hit | None:
        hit = self._still.ray(origin, direction, distance)
        for moving in self._moving.values():
            hit = moving.ray(origin, direction, hit.distance if hit else distance) or hit
        return hit

    def overlap(self, centre: Vector, radius: float) -> list[Touch]:
        touches = self._still.overlap(centre, radius)
        for moving in self._moving.values():
            touches += moving.overlap(centre, radius)
        return touches

    def nearest(self, centre: Vector, radius: float) -> Touch | None:
        touch = self._still.nearest(centre, radius)
        for moving in self._moving.values():
            touch = (
                moving.nearest(centre, (touch.point - centre).length if touch else radius) or touch
            )
        return touch
