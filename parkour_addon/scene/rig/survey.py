"""Recognises and measures any armature, and stores nothing on it.

A control rig, such as Rigify's, is one whose constraints carry the pose to the skin.
"""

from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase

import bpy
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.rigging.bone_mapping import FoundBones, find_bones
from ...core.rigging.bone_names import Controls, NameTable, name_tables
from ...core.rigging.bone_tree import BoneTree
from ...core.rigging.map_doubts import stands_on_all_fours
from ..data.access import pose_bones
from ..data.channels import Channel
from .bone_reading import skinned_tree
from .constraints import moving_bones
from .rest_pose import RestPose, read_rest_pose, world_matrix

BLENDER_FRONT = Vector((0.0, -1.0, 0.0))
_STILL_SKIN = 0.05  # of all the vertices: fewer may be a stand or a shadow


def measure_skinning_bones(rig: bpy.types.Object, rest: RestPose) -> RestPose:
    """`rest` again, but for a control rig with the bones that its controls end up moving."""
    if control_table(rig) is None:
        return rest
    found = find_bones(skinned_tree(rig), BLENDER_FRONT, None)
    return rest if found.missing else read_rest_pose(rig, found.bones, rest.metres_per_unit)


def complete_map(rig: bpy.types.Object) -> FoundBones:
    found = map_armature(rig)
    if found.missing:
        raise ParkourError(
            f"{rig.name} was not recognised as a humanoid: {missing_in_words(found)}. "
            "If it is one, use Map by Hand in the sidebar's Parkour tab."
        )
    return found


def map_armature(rig: bpy.types.Object, allow_animals: bool = False) -> FoundBones:
    """As many roles as can be found."""
    tree, front = skinned_tree(rig), world_matrix(rig).to_3x3().inverted_safe() @ BLENDER_FRONT
    found = find_bones(tree, front, controls := control_table(rig))
    shape = find_bones(tree, front, None) if found.missing and controls else found
    if not allow_animals:
        refuse_animals(rig, tree, shape.bones)
    if found.missing or controls:
        return found
    return found._replace(doubts=(*found.doubts, *_skin_left_behind(rig, tree, found.bones)))


def refuse_animals(rig: bpy.types.Object, tree: BoneTree, bones: Mapping[str, str]) -> None:
    if stands_on_all_fours(tree, bones):
        raise ParkourError(
            f"{rig.name} stands on four legs, and Parkour's moves need a humanoid. "
            "Choose an armature whose rest pose is upright, or use Map by Hand if this one is."
        )


def _skin_left_behind(
    rig: bpy.types.Object, tree: BoneTree, bones: Mapping[str, str]
) -> Iterator[str]:
    still = tree.bones.keys() - moving_bones(rig, list(bones.values()))
    counts = {name: len(tree.bones[name].skin) for name in sorted(still)}
    if sum(counts.values()) > len(tree.skin) * _STILL_SKIN:
        name = max(counts, key=counts.__getitem__)
        yield f'Some of its skin is on bones that follow no mapped one, such as "{name}".'


def missing_in_words(found: FoundBones) -> str:
    if not found.has_limbs:
        return "it has no pair of arms and pair of legs with a joint in the middle of each"
    return "no bone was found for its " + ", ".join(r.replace("_", " ") for r in found.missing)


def control_table(rig: bpy.types.Object) -> NameTable | None:
    """An export keeps the controls' names and loses the constraints, so it is a plain rig."""
    for table in name_tables():
        switches = table.controls.switches if table.controls else {}
        has_switches = any(Channel(*each).read_switch(rig) is not None for each in switches)
        if has_switches and any(bone.constraints for bone in pose_bones(rig)):
            return table
    return None


def controls_of(rig: bpy.types.Object) -> Controls | None:
    table = control_table(rig)
    return table.controls if table else None


def fits_any(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
