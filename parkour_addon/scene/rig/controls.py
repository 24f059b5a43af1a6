"""Recognises a control rig, such as Rigify's, whose constraints carry the pose to the skin."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

import bpy

from ...core.rigging.bone_names import Controls, NameTable, name_tables
from ..data.access import pose_bones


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
