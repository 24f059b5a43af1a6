"""Walks evaluated geometry: what is visible, and hidden objects that must collide all the same."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple, TypeVar

import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from ..data.access import depsgraph_of
from ..data.caches import caches
from ..data.rollback import change, new_block
from ..data.swings import ShownSwings, unswung

_UNUSED_LEVEL = 2**31 - 1  # pads an instance's persistent_id
_Result = TypeVar("_Result")
_Item = TypeVar("_Item", bound=np.generic)


class Piece(NamedTuple):
    """One evaluated mesh in one place. `mesh` is valid only until the walk moves on."""

    owner: bpy.types.Object  # the object in the scene: the instancer, for an instance
    source: bpy.types.Object  # the object whose geometry it is
    path: tuple[int, ...]  # its index at each level of instancing, innermost first
    matrix: Matrix
    mesh: bpy.types.Mesh
    shape: int | None  # the same for pieces that share their mesh

    @property
    def key(self) -> tuple[int, tuple[int, ...]]:
        return self.owner.session_uid, self.path

    def materials(self) -> tuple[Any, ...]:
        """Of each slot, whether the mesh or the object holds it."""
        materials = [each and each.original for each in self.mesh.materials]
        for index, slot in enumerate(self.source.material_slots[: len(materials)]):
            if slot.link == "OBJECT":
                materials[index] = slot.material
        return tuple(materials)


def pieces(depsgraph: bpy.types.Depsgraph) -> Generator[Piece, None, None]:
    """Curves, text and metaballs arrive as mesh instances of their own objects."""
    instance: Any
    has_swings = bool(caches.of(ShownSwings).rests)
    for instance in depsgraph.object_instances:
        evaluated = instance.object
        if evaluated.type != "MESH" or not instance.show_self:
            continue
        source = evaluated.original
        owner = instance.parent.original if instance.is_instance else source
        levels = instance.persistent_id[:] if instance.is_instance else ()
        path = tuple(index for index in levels if index != _UNUSED_LEVEL)
        # In Edit Mode the evaluated mesh is empty, and its geometry has to be asked for.
        is_copy = source.type == "MESH" and source.data.is_editmode
        mesh = evaluated.to_mesh() if is_copy else evaluated.data
        if mesh is not None and mesh.polygons:
            shape = None if is_copy else mesh.as_pointer()
            matrix = instance.matrix_world.copy()
            if has_swings or owner.animation_data:
                matrix = unswung(matrix, instance.parent if instance.is_instance else evaluated)
            yield Piece(owner, source, path, matrix, mesh, shape)
        if is_copy:
            evaluated.to_mesh_clear()


def once_per_mesh(read: Callable[[bpy.types.Mesh], _Result]) -> Callable[[Piece], _Result]:
    """Reads each evaluated mesh of one depsgraph once, however often it is instanced."""
    results: dict[int | None, _Result] = {}

    def result_for(piece: Piece) -> _Result:
        if piece.shape is None or piece.shape not in results:
            results[piece.shape] = read(piece.mesh)
        return results[piece.shape]

    return result_for


def triangle_count(mesh: bpy.types.Mesh) -> int:
    return len(mesh.loops) - 2 * len(mesh.polygons)


def read_array(items: Any, name: str, kind: type[_Item], width: int = 1) -> NDArray[_Item]:
    """One property of each item in a collection, with a row each if `width` is above 1."""
    values = np.empty(len(items) * width, dtype=kind)
    items.foreach_get(name, values)
    return values if width == 1 else values.reshape(-1, width)


def read_positions(mesh: Any) -> NDArray[np.float32]:
    """An attribute is copied in one go, many times faster than `vertices` and `loops` are read."""
    return read_array(mesh.attributes["position"].data, "vector", np.float32, 3)


def read_corners(mesh: Any) -> NDArray[np.int32]:
    """The vertex at each corner of each face."""
    return read_array(mesh.attributes[".corner_vert"].data, "value", np.int32)


def read_triangles(mesh: bpy.types.Mesh) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    return read_positions(mesh), read_array(mesh.loop_triangles, "vertices", np.int32, 3)


def as_array(matrix: Matrix, kind: Any = np.float64) -> NDArray[Any]:
    return np.array([row[:] for row in matrix.row], dtype=kind)  # faster than np.array(matrix)


def transformed(points: NDArray[Any], matrix: Matrix, kind: Any = np.float32) -> NDArray[Any]:
    rows = as_array(matrix, kind)
    return np.asarray(points @ rows[:3, :3].T + rows[:3, 3])


@contextmanager
def revealed(
    hidden: Sequence[bpy.types.Object], scene: bpy.types.Scene
) -> Iterator[bpy.types.Depsgraph]:
    """Evaluates hidden objects in a scene of their own, so that no view layer is changed."""
    with ExitStack() as undo:
        scratch = new_block(bpy.data.scenes, undo, "Parkour Colliders")
        scratch.render.fps, scratch.render.fps_base = scene.render.fps, scene.render.fps_base
        scratch.frame_current, scratch.frame_subframe = scene.frame_current, scene.frame_subframe
        for each in hidden:
            scratch.collection.objects.link(each)
            change(each, "hide_viewport", False, undo)
        view_layer = scratch.view_layers[0]
        view_layer.update()
        yield depsgraph_of(view_layer)
