"""Parts of Blender's data that it types as optional, and that are always there when we ask."""

import bpy

from ...core.errors import ParkourError


def current_scene() -> bpy.types.Scene:
    assert bpy.context.scene is not None
    return bpy.context.scene


def current_view_layer() -> bpy.types.ViewLayer:
    assert bpy.context.view_layer is not None
    return bpy.context.view_layer


def depsgraph_of(view_layer: bpy.types.ViewLayer) -> bpy.types.Depsgraph:
    """The view layer must have been updated at least once."""
    depsgraph = view_layer.depsgraph
    assert depsgraph is not None
    return depsgraph


def armature_of(rig: bpy.types.Object) -> bpy.types.Armature:
    if not isinstance(rig.data, bpy.types.Armature):
        raise ParkourError(f"{rig.name} is not an armature. Choose a Parkour character.")
    return rig.data


def pose_bones(rig: bpy.types.Object) -> "bpy.types.bpy_prop_collection[bpy.types.PoseBone]":
    assert rig.pose is not None
    return rig.pose.bones
