"""Ways into Blender's data, including the parts that it types as optional but always has."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import bpy

from ...core.errors import ParkourError
from .units import metres_per_unit

Node = TypeVar("Node")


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


def is_local(block: bpy.types.ID | None) -> bool:
    """Neither linked nor an override, so that things can be added to it."""
    return block is not None and not (block.library or block.override_library)


def active_collection() -> bpy.types.Collection:
    """Where a new object goes."""
    active = bpy.context.collection
    return active if active and is_local(active) else current_scene().collection


def new_empty(name: str, shape: Any, metres: float, scene: bpy.types.Scene) -> bpy.types.Object:
    size = metres / metres_per_unit(scene)
    empty = bpy.data.objects.new(name, None)
    empty.empty_display_type, empty.empty_display_size = shape, size
    return empty


def reachable(first: Node, next_to: Callable[[Node], Iterable[Node | None]]) -> list[Node]:
    """`first` and all that it leads to, once each, nearest first."""
    found = [first]
    for node in found:
        found += (each for each in next_to(node) if each is not None and each not in found)
    return found
