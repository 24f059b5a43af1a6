"""Recognises a control rig, such as Rigify's, whose constraints carry the pose to the skin."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

import bpy

from ...core.motion.bone_names import Controls, NameTable, name_tables
from ..access import pose_bones


def control_table(rig: bpy.types.Object) -> NameTable | None:
    """An export keeps the controls' names and loses the constraints, so it is a plain rig."""
    bones = pose_bones(rig)
    for table in name_tables():
        switches = table.controls.switches if table.controls else {}
        has_switches = any(bone in bones and name in bones[bone] for bone, name in switches)
        if has_switches and any(bone.constraints for bone in bones):
            return table
    return None


def controls_of(rig: bpy.types.Object) -> Controls | None:
    table = control_table(rig)
    return table.controls if table else None


def switches_of(rig: bpy.types.Object) -> Mapping[tuple[str, str], float]:
    """The value that each of the rig's switches needs, by bone and custom property."""
    controls, bones = controls_of(rig), pose_bones(rig)
    return {
        (bone, name): value
        for (bone, name), value in (controls.switches if controls else {}).items()
        if bone in bones and name in bones[bone]
    }


def fits_any(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
