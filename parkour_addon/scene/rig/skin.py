"""The meshes that an armature moves, as they are modelled."""

from collections.abc import Collection, Iterator

import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from ..data.access import armature_of


def is_skin_of(mesh: bpy.types.Object, rig: bpy.types.Object) -> bool:
    return any(each.type == "ARMATURE" and each.object == rig for each in mesh.modifiers)  # type: ignore[attr-defined]


def skin_points(rig: bpy.types.Object, bones: Collection[str]) -> NDArray[np.float32]:
    """The skin's vertices in armature space, with those of rigid parts that hang from `bones`."""
    clouds = [np.empty((0, 3), dtype=np.float32)]
    for mesh, to_armature in _meshes(rig, bones):
        points = np.empty((len(mesh.vertices), 3), dtype=np.float32)
        mesh.vertices.foreach_get("co", points.ravel())
        matrix = np.array(to_armature, dtype=np.float32)
        clouds.append(points @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(clouds)


def _meshes(
    rig: bpy.types.Object, bones: Collection[str]
) -> Iterator[tuple[bpy.types.Mesh, Matrix]]:
    for part in rig.children_recursive:
        if not isinstance(part.data, bpy.types.Mesh):
            continue
        matrix, top = part.matrix_parent_inverse @ part.matrix_basis, part
        while top.parent is not None and top.parent != rig:
            top = top.parent
            matrix = top.matrix_parent_inverse @ top.matrix_basis @ matrix
        if top.parent_type != "BONE":
            if is_skin_of(part, rig) or part.parent_type == "ARMATURE":
                yield part.data, matrix
        elif top.parent_bone in bones:
            bone = armature_of(rig).bones[top.parent_bone]
            yield part.data, bone.matrix_local @ Matrix.Translation((0, bone.length, 0)) @ matrix
