"""Maps and measures any armature, and stores nothing on it."""

import bpy
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.rigging.bone_mapping import FoundBones, find_bones, stands_on_all_fours
from ...core.rigging.bone_tree import Bone, BoneTree
from ..data.access import armature_of
from .controls import control_table
from .rest_pose import RestPose, read_rest_pose, world_matrix

_BLENDER_FRONT = Vector((0.0, -1.0, 0.0))


def measure_armature(rig: bpy.types.Object, metres_per_unit: float) -> RestPose:
    """The rest pose of any humanoid armature, with its bone for each role in `.bones`."""
    return read_rest_pose(rig, complete_map(rig), metres_per_unit)


def measure_skinning_bones(rig: bpy.types.Object, rest: RestPose) -> RestPose:
    """`rest` again, but for a control rig with the bones that its controls end up moving."""
    if control_table(rig) is None:
        return rest
    found = find_bones(_tree_of(rig), _BLENDER_FRONT, None)
    return rest if found.missing else read_rest_pose(rig, found.bones, rest.metres_per_unit)


def complete_map(rig: bpy.types.Object) -> dict[str, str]:
    found = map_armature(rig)
    if found.missing:
        raise ParkourError(
            f"{rig.name} was not recognised as a humanoid: {missing_in_words(found)}. "
            "If it is one, use Map by Hand in the sidebar's Parkour tab."
        )
    return found.bones


def map_armature(rig: bpy.types.Object) -> FoundBones:
    """As many roles as can be found. An animal is refused."""
    tree, front = _tree_of(rig), world_matrix(rig).to_3x3().inverted_safe() @ _BLENDER_FRONT
    found = find_bones(tree, front, control_table(rig))
    shape = find_bones(tree, front, None) if found.missing else found
    if stands_on_all_fours(tree, shape.bones):
        raise ParkourError(
            f"{rig.name} stands on four legs, and Parkour's moves need a humanoid. "
            "Choose an armature whose rest pose is upright, on two legs."
        )
    return found


def _tree_of(rig: bpy.types.Object) -> BoneTree:
    return BoneTree(
        Bone(b.name, b.parent.name if b.parent else None, b.head_local.copy(), b.use_deform)
        for b in armature_of(rig).bones
    )


def missing_in_words(found: FoundBones) -> str:
    if not found.has_limbs:
        return "it has no pair of arms and pair of legs with three joints each"
    return "no bone was found for its " + ", ".join(r.replace("_", " ") for r in found.missing)
