"""The meshes that an armature moves, as they are modelled, and the floor and soles that they show.

Joints and skin are given upright, and relative to the rig's origin.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix, Vector
from numpy.typing import NDArray

from ...core.animation.humanoid import REFERENCE_JOINTS
from ...core.animation.skeleton import NO_SOLE, REFERENCE, Sole
from ...core.arrays import Floats
from ..data.access import armature_of
from ..level.evaluation import read_array, transformed

Points = NDArray[np.float32]
_MOST_VERTICES = 6000  # weights can only be read one vertex at a time, so a dense skin is sampled
# In leg lengths.
_ANKLE_HEIGHT = REFERENCE_JOINTS["left_foot"].z / REFERENCE.leg_length
_HIGHEST_ANKLE = 0.4  # heels and stylised boots
_FOOT_REACH = 0.9  # skin further from the ankle is not the foot's
_FLOOR_SLACK = 0.005  # soles this near to the origin were modelled to stand on it
# A rounded shoe touches the floor short of its ends. So the heel and the toe are measured with the
# foot tilted as it is in a stride; each tilt is given as a run over a rise.
_HEEL_RUN, _TOE_RUN = 2.5, 1.0


class SkinPart(NamedTuple):
    owner: bpy.types.Object
    mesh: bpy.types.Mesh
    to_armature: Matrix
    bone: str = ""  # that a rigid part hangs from


def is_skin_of(mesh: bpy.types.Object, rig: bpy.types.Object) -> bool:
    return any(each.type == "ARMATURE" and each.object == rig for each in mesh.modifiers)  # type: ignore[attr-defined]


def skin_points(rig: bpy.types.Object, bones: Collection[str]) -> NDArray[np.float32]:
    """The skin's vertices in armature space, with those of rigid parts that hang from `bones`."""
    clouds = [np.empty((0, 3), dtype=np.float32)]
    for _, mesh, to_armature, _ in skin_parts(rig, bones):
        clouds.append(transformed(read_array(mesh.vertices, "co", np.float32, 3), to_armature))
    return np.concatenate(clouds)


def skin_parts(rig: bpy.types.Object, bones: Collection[str]) -> Iterator[SkinPart]:
    """The skinned meshes, and the rigid ones that hang from `bones`."""
    for part in rig.children_recursive:
        if not isinstance(part.data, bpy.types.Mesh):
            continue
        matrix, top = part.matrix_parent_inverse @ part.matrix_basis, part
        while top.parent is not None and top.parent != rig:
            top = top.parent
            matrix = top.matrix_parent_inverse @ top.matrix_basis @ matrix
        if top.parent_type != "BONE":
            if is_skin_of(part, rig) or part.parent_type == "ARMATURE":
                yield SkinPart(part, part.data, matrix)
        elif top.parent_bone in bones:
            bone = armature_of(rig).bones[top.parent_bone]
            tail = bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
            yield SkinPart(part, part.data, tail @ matrix, bone.name)


def sampled_skin(
    rig: bpy.types.Object, parts: Sequence[SkinPart]
) -> Iterator[tuple[SkinPart, Floats, list[str]]]:
    """Vertices in armature space, and the bone that each follows most, or "" for none."""
    bones = armature_of(rig).bones
    stride = 1 + sum(len(part.mesh.vertices) for part in parts) // _MOST_VERTICES
    for part in parts:
        points = read_array(part.mesh.vertices, "co", np.float32, 3)[::stride]
        owners = [part.bone] * len(points)
        if not part.bone:
            names = {g.index: g.name for g in part.owner.vertex_groups if g.name in bones}
            weights = (
                [(g.weight, g.group) for g in vertex.groups if g.group in names]
                for vertex in part.mesh.vertices[:][::stride]
            )
            owners = [names[max(each)[1]] if each else "" for each in weights]
        yield part, transformed(points, part.to_armature, np.float64), owners


def left_foot_skin(joints: Mapping[str, Vector], skin: Points) -> Points:
    """The skin below the ankle."""
    ankle = joints["left_foot"]
    below = skin[skin[:, 2] < ankle.z]
    near = np.linalg.norm(below - np.array(ankle), axis=1) < _leg(joints) * _FOOT_REACH
    return below.compress(near, axis=0)


def between_the_feet(joints: Mapping[str, Vector], foot: Points) -> Vector:
    """The point on the floor."""
    ankles, leg = joints["left_foot"].lerp(joints["right_foot"], 0.5), _leg(joints)
    lowest_joint = min(ankles.z, joints.get("left_toes", ankles).z)
    if len(foot):
        soles = float(foot[:, 2].min())
        floor = 0.0 if abs(soles) < leg * _FLOOR_SLACK else soles
    elif ankles.z >= 0.0 and lowest_joint <= leg * _HIGHEST_ANKLE:
        floor = 0.0
    else:
        floor = min(lowest_joint, ankles.z - leg * _ANKLE_HEIGHT)
    return Vector((ankles.x, ankles.y, floor))


def measure_sole(foot: Points, origin: Vector, metres_per_unit: float) -> Sole:
    if not len(foot):
        return NO_SOLE
    _, ahead, height = ((foot - np.array(origin)) * metres_per_unit).T
    return Sole(
        float((-ahead - height * _HEEL_RUN).max()), float((ahead - height * _TOE_RUN).max())
    )


def _leg(joints: Mapping[str, Vector]) -> float:
    return (joints["left_upper_leg"] - joints["left_foot"]).length
