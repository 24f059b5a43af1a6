"""What must hold on a rig for it to show a pose: bones at rest, switches and muted constraints."""

from collections.abc import Iterable, Sequence

import bpy

from ..data.access import armature_of, pose_bones
from ..data.channels import LOCATION, REST_VALUES, SCALE, Channel, rotation_property
from ..data.properties import object_properties
from .constraints import muting_switches
from .survey import controls_of, fits_any


def involved_bones(rig: bpy.types.Object, driven: Iterable[str]) -> list[str]:
    """The driven bones and whatever else would move them, roots and twist bones included."""
    bones = armature_of(rig).bones
    names = [each.name for name in driven for each in (bones[name], *bones[name].parent_recursive)]
    if controls := controls_of(rig):
        names += [bone.name for bone in bones if fits_any(bone.name, controls.resting)]
        return [name for name in dict.fromkeys(names) if not fits_any(name, controls.mechanism)]
    return names


def at_rest(rig: bpy.types.Object, bones: Iterable[str]) -> dict[Channel, Sequence[float]]:
    """The values of each channel that moves these bones, in their own rotation modes."""
    posed = pose_bones(rig)
    return {
        Channel(bone, name): REST_VALUES[name]
        for bone in bones
        for name in (LOCATION, rotation_property(posed[bone].rotation_mode), SCALE)
    }


def switches_of(rig: bpy.types.Object) -> dict[Channel, float]:
    """The value that each of a character's switches needs. A control rig keeps its mechanism."""
    mapped = object_properties(rig).bone_map().values()
    driven = [bone for bone in mapped if bone in armature_of(rig).bones]
    if (controls := controls_of(rig)) is None:
        return muting_switches(rig, driven, involved_bones(rig, driven))
    own = {Channel(*switch): value for switch, value in controls.switches.items()}
    own = {switch: value for switch, value in own.items() if switch.read_switch(rig) is not None}
    muted = muting_switches(rig, (), driven)
    return own | {
        switch: value for switch, value in muted.items() if switch.bone in (None, *driven)
    }
