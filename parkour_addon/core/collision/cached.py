"""The World that answers from BVH trees: a few for the still colliders, one for each animated."""

import hashlib
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree
from numpy.typing import NDArray

from ..arrays import face_normals
from .boxes import Boxes
from .protocol import Collider, Hit, Solid, Touch

_make = tuple.__new__  # a named tuple's own constructor costs as much as the query
_SMALLEST_DOUBLE_AREA = 1e-12  # m²: a smaller triangle has no reliable normal
# In metres: how far a body's queries reach, and how far its camera's do. The trees within that
# reach are listed with some slack, so that the list for one query serves the next.
_BODY_REACH, _CAMERA_REACH, _SLACK = 1.0, 6.0, 1.5
_FEW_TREES = 3  # asking so many is quicker than finding out which are near
_RAY_SLACK = 0.02  # metres round a long ray, for rounding far from the origin
_LONGEST_RAY = 1e9  # metres: keeps the end of an endless ray finite


@dataclass(frozen=True)
class ColliderMesh:
    collider: Collider
    vertices: NDArray[np.float64]  # (n, 3), world space
    triangles: NDArray[np.int32]  # (m, 3), wound as Blender shows them
    animated: bool = False

    @cached_property
    def key(self) -> Hashable:
        return digest_of(self.vertices, self.triangles)

    def corners(self) -> NDArray[np.float64]:
        corners = self.vertices[self.triangles]
        return corners[_is_sound(corners)]


def digest_of(*arrays: NDArray[np.generic]) -> bytes:
    digest = hashlib.sha1(repr([len(each) for each in arrays]).encode(), usedforsecurity=False)
    for each in arrays:
        digest.update(np.ascontiguousarray(each).data)
    return digest.digest()


class _MovedSolid(NamedTuple):
    solid: Solid
    displacement: tuple[tuple[float, ...], ...]  # the rows of a rigid matrix

    @property
    def collider(self) -> Collider:
        return self.solid.collider

    @property
    def key(self) -> Hashable:
        return self.solid.key, self.displacement

    def corners(self) -> NDArray[np.float64]:
        matrix = np.array(self.displacement)
        return np.asarray(self.solid.corners() @ matrix[:3, :3].T + matrix[:3, 3])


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
        areas = np.linalg.norm(face_normals(corners), axis=1)
        is_sound: NDArray[np.bool_] = np.isfinite(areas) & (areas > _SMALLEST_DOUBLE_AREA)
    return is_sound


class Tree:
    """Triangles, and the collider that each belongs to."""

    def __init__(self, triangles: Triangles, solids: Sequence[Solid]) -> None:
        self.solids = solids
        self.bounds = triangles.bounds  # the lowest and the highest corner; None if it is empty
        self._bvh, self._owners = triangles.bvh, list[Collider]()
        for solid, count in zip(solids, triangles.counts, strict=True):
            self._owners += [solid.collider] * count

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
    return Tree(Triangles(meshes), meshes)


def is_identical(first: Matrix, second: Matrix) -> bool:
    """`==` forgives the last digit, which would make a mover's place depend on its history."""
    return first == second and all(a[:] == b[:] for a, b in zip(first.row, second.row, strict=True))


class MovingTree:
    """One animated collider's tree. It is never rebuilt: queries are moved into its space."""

    def __init__(self, mesh: ColliderMesh) -> None:
        self.displacement, self._back = Matrix.Identity(4), Matrix.Identity(4)
        self._turn = self._turn_back = self.displacement.to_quaternion()
        self.index = mesh.collider.index
        self.last_motion: Matrix | None = None
        self.reshape(mesh)

    def reshape(self, mesh: ColliderMesh) -> None:
        self._tree = tree_of([mesh])
        corners = self._tree.bounds
        self._box = None if corners is None else [Vector(each) for each in corners.tolist()]

    @property
    def solids(self) -> Sequence[Solid]:
        if is_identical(self.displacement, Matrix.Identity(4)):
            return self._tree.solids
        rows = tuple(row[:] for row in self.displacement.row)
        return [_MovedSolid(each, rows) for each in self._tree.solids]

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
        is_still = is_identical(displacement, self.displacement)
        self.last_motion = None if is_still else displacement @ self._back
        if self.last_motion is not None:
            self.displacement, self._back = displacement, displacement.inverted_safe()
            self._turn = displacement.to_quaternion()
            self._turn_back = self._turn.conjugated()

    def _moved(self, touch: Touch) -> Touch:
        point, normal, collider = touch
        return Touch(self.displacement @ point, self._turn @ normal, collider)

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


_AnyTree = TypeVar("_AnyTree", bound=Tree | MovingTree)


class CachedWorld:
    def __init__(self, meshes: Iterable[ColliderMesh], built: Sequence[Tree] = ()) -> None:
        """`built` has the trees of further still colliders."""
        meshes = list(meshes)
        still = [mesh for mesh in meshes if not mesh.animated]
        self._moving = {mesh.collider.index: MovingTree(mesh) for mesh in meshes if mesh.animated}
        self._trees: list[Tree | MovingTree] = [*built, *self._moving.values()]
        if still:
            self._trees.insert(0, tree_of(still))
        self._bounds = Boxes(len(self._trees))
        self._sweeps = Boxes(len(self._trees))  # all that each scheduled mover could ever cover
        self._unscheduled = dict(self._moving)
        self._schedules: dict[Tree | MovingTree, Callable[[], None]] = {}
        self._caught_up: set[Tree | MovingTree] | None = None  # None while no mover is behind
        still_lows = (
            e.bounds[0, 2] for e in self._trees if isinstance(e, Tree) and e.bounds is not None
        )
        self._lowest_still = float(min(still_lows, default=math.inf))
        self._unmeasured = set(self._trees)
        self._rows = {tree: row for row, tree in enumerate(self._trees)}
        if len(self._trees) == 1 and not self._moving:  # most levels: the tree answers directly
            only = self._trees[0]
            self.ray, self.overlap, self.nearest = only.ray, only.overlap, only.nearest  # type: ignore[method-assign]
        self._found: dict[float, tuple[Vector, list[Tree | MovingTree]]] = {}  # by their radius
        self._measure()

    @property
    def trees(self) -> "CachedWorld":
        return self

    @property
    def has_movers(self) -> bool:
        return bool(self._moving)

    @property
    def lowest(self) -> float | None:
        self._catch_up_under(self._lowest_still)
        return (
            lowest if (lowest := float(self._bounds.lows[2].min(initial=np.inf))) < np.inf else None
        )

    def is_under_everything(self, height: float) -> bool:
        return height < self._lowest_still and height < (self.lowest or 0.0)

    def solids(self) -> list[Solid]:
        self._catch_up_under(math.inf)
        found = (each for tree in self._trees for each in tree.solids)
        return sorted(found, key=lambda each: each.collider.index)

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

    def schedule(
        self, collider: Collider, sweep: NDArray[np.float64], catch_up: Callable[[], None]
    ) -> None:
        """Leaves an animated collider unmoved after a `tick`, until a query could meet it.

        `sweep` has the corners of a box that it never leaves. `catch_up` must `move` it to where
        it was at the tick before, and then to where it is now.
        """
        moving = self._unscheduled.pop(collider.index)
        self._schedules[moving] = catch_up
        self._sweeps.set(self._rows[moving], sweep)
        self._found = {}

    def tick(self) -> None:
        """Starts a step. Scheduled colliders fall behind; the others stand until they `move`."""
        for moving in self._unscheduled.values():
            moving.last_motion = None
        if self._caught_up != set():  # otherwise none was near, so the lists of near trees hold
            self._found = {}
        self._caught_up = set() if self._schedules else None

    def halt(self) -> None:
        """Until the next tick, the animated colliders stay put and carry nothing along."""
        self._catch_up_under(math.inf)
        self._caught_up = None
        for moving in self._moving.values():
            moving.last_motion = None

    def displacement(self, collider: Collider) -> Matrix | None:
        moving = self._moving.get(collider.index)
        return None if moving is None else self._up_to_date(moving).displacement

    def last_motion(self, collider: Collider) -> Matrix | None:
        moving = self._moving.get(collider.index)
        return None if moving is None else self._up_to_date(moving).last_motion

    def possible_movers(self, centre: Vector, reach: float) -> list[int]:
        corner = Vector((reach, reach, reach))
        trees = (self._trees[row] for row in self._sweeps.meeting(centre - corner, centre + corner))
        return [*self._unscheduled, *(e.index for e in trees if isinstance(e, MovingTree))]

    def is_mover_near(self, centre: Vector, reach: float) -> bool:
        movers = (tree for tree in self._near(centre, reach) if isinstance(tree, MovingTree))
        return any(moving.nearest(centre, reach) for moving in movers)

    def ray(self, origin: Vector, direction: Vector, distance: float) -> Hit | None:
        hit = None
        is_long = distance > _CAMERA_REACH and len(self._trees) > _FEW_TREES
        for tree in (
            self._along(origin, direction, distance) if is_long else self._near(origin, distance)
        ):
            hit = tree.ray(origin, direction, hit.distance if hit else distance) or hit
        return hit

    def overlap(self, centre: Vector, radius: float) -> list[Touch]:
        trees = self._near(centre, radius)
        return [each for tree in trees for each in tree.overlap(centre, radius)]

    def nearest(self, centre: Vector, radius: float) -> Touch | None:
        touch = None
        for tree in self._near(centre, radius):
            reach = (touch.point - centre).length if touch else radius
            touch = tree.nearest(centre, reach) or touch
        return touch

    def _near(self, centre: Vector, reach: float) -> list[Tree | MovingTree]:
        """At least the trees within `reach`, always in the same order."""
        if self._unmeasured:
            self._measure()
        if len(self._trees) <= _FEW_TREES and not self._moving:
            return self._trees
        if reach > _CAMERA_REACH:
            return self._within(centre, reach)
        radius = (_BODY_REACH if reach <= _BODY_REACH else _CAMERA_REACH) + _SLACK
        found = self._found.get(radius)
        if found is None or (centre - found[0]).length + reach > radius:
            found = self._found[radius] = centre.copy(), self._within(centre, radius)
        return found[1]

    def _within(self, centre: Vector, reach: float) -> list[Tree | MovingTree]:
        corner = Vector((reach, reach, reach))
        return self._inside(centre - corner, centre + corner)

    def _along(self, origin: Vector, direction: Vector, distance: float) -> list[Tree | MovingTree]:
        ends = list(
            zip(origin[:], (origin + direction * min(distance, _LONGEST_RAY))[:], strict=True)
        )
        low = Vector([min(pair) - _RAY_SLACK for pair in ends])
        return self._inside(low, Vector([max(pair) + _RAY_SLACK for pair in ends]))

    def _inside(self, low: Vector, high: Vector) -> list[Tree | MovingTree]:
        """A mover that is still behind lies in its sweep, and so outside the box."""
        if self._caught_up is not None:
            for row in self._sweeps.meeting(low, high):
                self._up_to_date(self._trees[row])
        if self._unmeasured:
            self._measure()
        return [self._trees[row] for row in self._bounds.meeting(low, high)]

    def _up_to_date(self, tree: _AnyTree) -> _AnyTree:
        if self._caught_up is not None and tree in self._schedules and tree not in self._caught_up:
            self._caught_up.add(tree)
            self._schedules[tree]()
        return tree

    def _catch_up_under(self, height: float) -> None:
        if self._caught_up is not None:
            for row in np.flatnonzero(self._sweeps.lows[2] <= height).tolist():
                self._up_to_date(self._trees[row])
        if self._unmeasured:
            self._measure()

    def _measure(self) -> None:
        for tree in self._unmeasured:
            self._bounds.set(self._rows[tree], tree.bounds)
        self._unmeasured, self._found = set(), {}
