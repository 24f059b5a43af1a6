"""Keeps a level's triangles and trees from one run to the next.

Both are found again by a digest of the evaluated geometry, which is read afresh each time. So
nothing has to notice an edit, an undo or a new file, and a stale level cannot be played.
"""

import struct
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix, Vector
from numpy.typing import NDArray

from ...core.collision.cached import ColliderMesh, Tree, Triangles, digest_of
from ...core.collision.protocol import Collider
from ...core.progress import Steps
from .evaluation import as_array, read_array, read_corners, read_positions, read_triangles

_REGION_TRIANGLES = 15_000  # an edit rebuilds one region, which must not stall the viewport
_HEAVY_SHAPE = 7500  # triangles: such a shape is a region, so no edit beside it rebuilds its tree
_SMALLEST_REGION, _WHOLE_WORLD = 8.0, 2.0**20  # metres across


class Shape(NamedTuple):
    """A mesh in its own space."""

    digest: bytes
    vertices: NDArray[np.float32]
    triangles: NDArray[np.int32]


class PlacedShape(NamedTuple):
    collider: Collider
    shape: Shape
    matrix: Matrix  # in Blender units
    metres_per_unit: float

    @property
    def key(self) -> bytes:
        a, b, c, _ = self.matrix.row
        return self.shape.digest + struct.pack("13d", *a[:], *b[:], *c[:], self.metres_per_unit)

    def corners(self) -> NDArray[np.float64]:
        return self.mesh().corners()

    def mesh(self, animated: bool = False) -> ColliderMesh:
        _, vertices, triangles = self.shape
        matrix = as_array(self.matrix) * self.metres_per_unit
        with np.errstate(invalid="ignore", over="ignore"):  # the trees leave out what is not finite
            placed = vertices @ matrix[:3, :3].T + matrix[:3, 3]
        # Mirroring turns the winding inside out, and Blender shows it the right way round.
        wound = triangles[:, ::-1] if self.matrix.is_negative else triangles
        return ColliderMesh(self.collider, placed, wound, animated)


class LevelCache:
    """The shapes and the regions of the last level that was read."""

    def __init__(self) -> None:
        self.shapes: dict[bytes, Shape] = {}
        self.regions: dict[tuple[bytes, ...], Triangles] = {}
        self.loose_cards: dict[bytes, int] = {}  # how many each shape is made of

    def shape_of(self, mesh: bpy.types.Mesh) -> Shape:
        faces = read_array(mesh.polygons, "loop_start", np.int32)
        digest = digest_of(read_positions(mesh), read_corners(mesh), faces)
        return self.shapes.get(digest) or Shape(digest, *read_triangles(mesh))


def still_tree_steps(level: Sequence[PlacedShape], cache: LevelCache) -> Steps[list[Tree]]:
    """A tree for each region. Only those whose geometry has changed are built."""
    regions = [(tuple(each.key for each in region), region) for region in _regions(level)]
    kept = cache.regions = {key: cache.regions[key] for key, _ in regions if key in cache.regions}
    for done, (key, region) in enumerate(regions):
        if key not in kept:
            yield done / len(regions)
            kept[key] = Triangles([each.mesh() for each in region])
    return [Tree(kept[key], region) for key, region in regions]


def _regions(level: Sequence[PlacedShape]) -> Iterator[list[PlacedShape]]:
    """They depend on the level alone, and never on the edits that led to it."""
    rows = []
    for index, each in enumerate(level):
        if (count := len(each.shape.triangles)) > _HEAVY_SHAPE:
            yield [each]
        else:
            spot = each.matrix @ Vector(each.shape.vertices[0].tolist()) * each.metres_per_unit
            rows.append((index, count, *spot[:2]))
    # No border runs through the origin, where most levels have their middle.
    corner = np.full(2, -_WHOLE_WORLD / 3)
    for some in _divided(np.array(rows).reshape(-1, 4), corner, _WHOLE_WORLD):
        yield [level[index] for index in some]


def _divided(rows: NDArray[Any], corner: NDArray[Any], size: float) -> Iterator[list[int]]:
    """Quarters of a fixed grid, so that an edit leaves the other regions as they were.

    Each row has a shape's index, its number of triangles, and the x and y of any point of it.
    """
    if rows[:, 1].sum() <= _REGION_TRIANGLES or len(rows) == 1 or size <= _SMALLEST_REGION:
        yield from [rows[:, 0].astype(int).tolist()] if len(rows) else []
        return
    is_beyond = rows[:, 2:] >= corner + size / 2
    for quarter in np.array([(0, 0), (1, 0), (0, 1), (1, 1)]):
        inside = rows[(is_beyond == quarter).all(axis=1)]
        yield from _divided(inside, corner + quarter * size / 2, size / 2)
