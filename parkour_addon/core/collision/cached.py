"""The World that answers from BVH trees: a few for the still colliders, one for each animated."""

from collections.abc import Iterable, Sequence

import numpy as np
from mathutils import Matrix, Vector

from .protocol import Collider, Hit, Touch
from .trees import ColliderMesh, MovingTree, Tree, tree_of

__all__ = ["CachedWorld", "ColliderMesh"]

# In metres: what a body's questions reach, and what its camera's do. Each has some slack, so that
# the trees that were found for one question serve the next.
_BODY_REACH, _CAMERA_REACH, _SLACK = 1.0, 6.0, 1.5
_NOWHERE = np.array([[np.inf] * 3, [-np.inf] * 3])


class CachedWorld:
    def __init__(self, meshes: Iterable[ColliderMesh], built: Sequence[Tree] = ()) -> None:
        """`built` has the trees of further still colliders."""
        meshes = list(meshes)
        still = [mesh for mesh in meshes if not mesh.animated]
        self._moving = {mesh.collider.index: MovingTree(mesh) for mesh in meshes if mesh.animated}
        self._trees: list[Tree | MovingTree] = [*built, *self._moving.values()]
        if still:
            self._trees.insert(0, tree_of(still))
        self._bounds = np.empty((len(self._trees), 2, 3))
        self._unmeasured = set(self._trees)
        self._rows = {tree: row for row, tree in enumerate(self._trees)}
        if len(self._trees) == 1 and not self._moving:  # most levels: the tree answers directly
            only = self._trees[0]
            self.ray, self.overlap, self.nearest = only.ray, only.overlap, only.nearest  # type: ignore[method-assign]
        self._found: dict[float, tuple[Vector, list[Tree | MovingTree]]] = {}  # by their radius
        self.lowest: float | None = None
        self._measure()

    @property
    def trees(self) -> "CachedWorld":
        return self

    @property
    def has_movers(self) -> bool:
        return bool(self._moving)

    def move(self, collider: Collider, displacement: Matrix) -> None:
        """Puts an animated collider at a rigid `displacement` from where its mesh was read."""
        moving = self._moving[collider.index]
        moving.move(displacement)
        if moving.last_motion is not None:
            self._unmeasured.add(moving)

    def reshape(self, mesh: ColliderMesh) -> None:
        """Gives an animated collider another mesh, which lies where the first was read."""
        moving = self._moving[mesh.collider.index]
        moving.reshape(mesh)
        self._unmeasured.add(moving)

    def halt(self) -> None:
        """From now until they next move, the animated colliders carry nothing along."""
        for moving in self._moving.values():
            moving.last_motion = None

    def displacement(self, collider: Collider) -> Matrix | None:
        moving = self._moving.get(collider.index)
        return None if moving is None else moving.displacement

    def last_motion(self, collider: Collider) -> Matrix | None:
        moving = self._moving.get(collider.index)
        return None if moving is None else moving.last_motion

    def is_mover_near(self, centre: Vector, reach: float) -> bool:
        movers = (tree for tree in self._near(centre, reach) if isinstance(tree, MovingTree))
        return any(moving.nearest(centre, reach) for moving in movers)

    def ray(self, origin: Vector, direction: Vector, distance: float) -> Hit | None:
        hit = None
        for tree in self._near(origin, distance):
            hit = tree.ray(origin, direction, hit.distance if hit else distance) or hit
        return hit

    def overlap(self, centre: Vector, radius: float) -> list[Touch]:
        return [
            each for tree in self._near(centre, radius) for each in tree.overlap(centre, radius)
        ]

    def nearest(self, centre: Vector, radius: float) -> Touch | None:
        touch = None
        for tree in self._near(centre, radius):
            touch = (
                tree.nearest(centre, (touch.point - centre).length if touch else radius) or touch
            )
        return touch

    def _near(self, centre: Vector, reach: float) -> list[Tree | MovingTree]:
        """At least the trees within `reach`, always in the same order."""
        if self._unmeasured:
            self._measure()
        if reach > _CAMERA_REACH:
            return self._within(centre, reach)
        radius = (_BODY_REACH if reach <= _BODY_REACH else _CAMERA_REACH) + _SLACK
        found = self._found.get(radius)
        if found is None or (centre - found[0]).length + reach > radius:
            found = self._found[radius] = centre.copy(), self._within(centre, radius)
        return found[1]

    def _within(self, centre: Vector, reach: float) -> list[Tree | MovingTree]:
        point = np.array(centre[:])
        gaps = np.maximum(self._bounds[:, 0] - point, point - self._bounds[:, 1]).max(axis=1)
        return [self._trees[row] for row in np.flatnonzero(gaps <= reach).tolist()]

    def _measure(self) -> None:
        for tree in self._unmeasured:
            bounds = tree.bounds
            self._bounds[self._rows[tree]] = _NOWHERE if bounds is None else bounds
        self._unmeasured, self._found = set(), {}
        lowest = float(self._bounds[:, 0, 2].min(initial=np.inf))
        self.lowest = lowest if lowest < np.inf else None
