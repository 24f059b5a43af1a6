"""Recognises and measures any armature, and stores nothing on it.

A control rig, such as Rigify's, is one whose constraints carry the pose to the skin.
"""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

import bpy
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.rigging.bone_mapping import FoundBones, find_bones, stands_on_all_fours
from ...core.rigging.bone_names import Controls, NameTable, name_tables
from ...core.rigging.bone_tree import Bone, BoneTree
from ..data.access import armature_of, pose_bones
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


def control_table(rig: bpy.types.Object) -> NameTable | None:
    """An export keeps the controls' names and loses the constraints, so it is a plain rig."""
    for table in name_tables():
        switches = table.controls.switches if table.controls else {}
        has_switches = any(_has_switch(rig, *switch) for switch in switches)
        if has_switches and any(bone.constraints for bone in pose_bones(rig)):
            return table
    return None


def controls_of(rig: bpy.types.Object) -> Controls | None:
    table = control_table(rig)
    return table.controls if table else None


def switches_of(rig: bpy.types.Object) -> Mapping[tuple[str, str], float]:
    """The value that each of the rig's switches needs, by bone and custom property."""
    controls = controls_of(rig)
    switches = controls.switches if controls else {}
    return {switch: value for switch, value in switches.items() if _has_switch(rig, *switch)}


def _has_switch(rig: bpy.types.Object, bone: str, name: str) -> bool:
    return bone in pose_bones(rig) and name in pose_bones(rig)[bone]  # type: ignore[operator]


def fits_any(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
