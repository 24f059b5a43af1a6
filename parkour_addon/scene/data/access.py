"""Ways into Blender's data, including the parts that it types as optional but always has."""

from collections.abc import Callable, Container, Iterable
from itertools import chain, count
from typing import Any, TypeVar

import bpy

from ...core.errors import ParkourError
from .units import metres_per_unit

Value = TypeVar("Value")


def present(value: Value | None) -> Value:
    """For what cannot be None here: Blender always has it, or an operator's poll has found it."""
    assert value is not None
    return value


def current_scene() -> bpy.types.Scene:
    return present(bpy.context.scene)


def frame_or_start(scene: bpy.types.Scene, frame: int | None) -> int:
    """A run that has no start frame of its own begins on the scene's Start."""
    return scene.frame_start if frame is None else int(frame)


def current_view_layer() -> bpy.types.ViewLayer:
    return present(bpy.context.view_layer)


def depsgraph_of(view_layer: bpy.types.ViewLayer) -> bpy.types.Depsgraph:
    """The view layer must have been updated at least once."""
    return present(view_layer.depsgraph)


def armature_of(rig: bpy.types.Object) -> bpy.types.Armature:
    if not isinstance(rig.data, bpy.types.Armature):
        raise ParkourError(f"{rig.name} is not an armature. Choose a Parkour character.")
    return rig.data


def pose_bones(rig: bpy.types.Object) -> "bpy.types.bpy_prop_collection[bpy.types.PoseBone]":
    return present(rig.pose).bones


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


def reachable(first: Value, next_to: Callable[[Value], Iterable[Value | None]]) -> list[Value]:
    """`first` and all that it leads to, once each, nearest first."""
    found = [first]
    for node in found:
        found += (each for each in next_to(node) if each is not None and each not in found)
    return found


def free_name(wanted: str, used: Container[str]) -> str:
    """A name that is in use gets a number: "Take", "Take 2"."""
    numbered = (f"{wanted} {number}" for number in count(2))
    return next(name for name in chain([wanted], numbered) if name not in used)
