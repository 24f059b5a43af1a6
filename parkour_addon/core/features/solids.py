"""Finds the places that are inside a solid, where overlapping shapes hide each other's edges."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from mathutils import Vector

from ..collision.cached import ColliderMesh
from ..collision.protocol import Collider, World
from ..geometry import UP, heading

# Askew, so that no ray runs along a wall or through the seam between two triangles.
_RAYS = (
    (UP + heading(1.0) * 0.02).normalized(),
    *((heading(yaw) + UP * 0.01).normalized() for yaw in (0.3, 1.9, 3.4, 5.0)),
)
_MOST_CROSSINGS = 64
_FAR = 1e6

_Shell = tuple[int, bool]  # a collider's index, and whether its faces look outwards


class Solids:
    def __init__(
        self, world: World, meshes: Sequence[ColliderMesh], size: float, start: Vector | None
    ) -> None:
        """Whatever encloses `start`, the character's place, is a room."""
        self._world, self._size = world, size
        self._vertices = {mesh.collider.index: mesh.vertices for mesh in meshes}
        self._rooms = set() if start is None else self._around(start + UP * size)

    def bury(self, position: Vector, ledge: Collider) -> bool:
        """A shell that looks inwards is a room, unless the ledge's object reaches out of it."""
        return any(
            looks_out or self._reaches_out(ledge.index, shell)
            for shell, looks_out in self._around(position) - self._rooms
        )

    def _reaches_out(self, inner: int, outer: int) -> bool:
        own, shell = self._vertices[inner], self._vertices[outer]
        beyond = np.maximum(shell.min(0) - own.min(0), own.max(0) - shell.max(0))
        return inner != outer and bool(beyond.max() > 0.5 * self._size)

    def _around(self, position: Vector) -> set[_Shell]:
        shells = self._left_along(position, _RAYS[0])
        for direction in _RAYS[1:]:
            if shells:
                shells &= self._left_along(position, direction)
        return shells

    def _left_along(self, origin: Vector, direction: Vector) -> set[_Shell]:
        """The shells that a ray leaves without having entered them."""
        exits: Counter[int] = Counter()
        for _ in range(_MOST_CROSSINGS):
            hit = self._world.ray(origin, direction, _FAR)
            if hit is None:
                break
            # Faces in one plane, as where one box stands on another, must each be counted.
            faces = {
                (touch.collider.index, touch.face_normal.dot(direction) > 0.0)
                for touch in self._world.overlap(hit.point, 1e-3 * self._size)
                if abs(touch.face_normal.dot(hit.normal)) > 0.999
            }
            for index, from_behind in faces:
                exits[index] += 1 if from_behind else -1
            origin = hit.point + (direction - hit.normal) * (1e-3 * self._size)
        return {(index, count > 0) for index, count in exits.items() if count}
