"""Finds the rig's own constraints that would fight a pose, and the values that turn them off."""

from collections.abc import Collection, Iterator
from typing import Any

import bpy

from ..data.access import pose_bones
from ..data.channels import Channel


def muting_switches(
    rig: bpy.types.Object, driven: Collection[str], posed: Collection[str]
) -> dict[Channel, float]:
    """`posed` are the `driven` bones, and those that must rest for them to be in place.

    Influence is used where it can be, since a bake can blend that. A driver would override it.
    """
    drivers = rig.animation_data.drivers if rig.animation_data else ()
    paths = {curve.data_path for curve in drivers}
    switches = {}
    for bone, constraint in _fighting(rig, driven, set(posed)):
        channel = Channel(bone, "influence", constraint.name)
        if channel.data_path in paths:
            switches[channel._replace(name="mute")] = 1.0
        elif constraint.enabled:
            switches[channel] = 0.0
    return switches


def moving_bones(rig: bpy.types.Object, driven: Collection[str]) -> set[str]:
    """The driven bones, and all that follow one through parents and constraints."""
    moving = set(driven)
    while more := {
        bone.name
        for bone in pose_bones(rig)
        if bone.name not in moving
        and not moving.isdisjoint([bone.parent and bone.parent.name, *_leaders(rig, bone)])
    }:
        moving |= more
    return moving


def _fighting(
    rig: bpy.types.Object, driven: Collection[str], posed: set[str]
) -> Iterator[tuple[str | None, Any]]:
    yield from ((None, constraint) for constraint in rig.constraints)
    constrained = [bone for bone in pose_bones(rig) if bone.constraints]
    moving = moving_bones(rig, driven) if constrained else set()
    for bone in constrained:
        is_carried = any(parent.name in driven for parent in bone.parent_recursive)
        for constraint in bone.constraints:
            # A twist bone that aims at an IK control would go on aiming at where that was left.
            is_held_back = is_carried and not moving.issuperset(_targets(rig, constraint))
            if is_held_back or not posed.isdisjoint(_turned_by(bone, constraint)):
                yield bone.name, constraint


def _turned_by(bone: bpy.types.PoseBone, constraint: Any) -> list[str]:
    line = [bone.name, *(parent.name for parent in bone.parent_recursive)]
    if constraint.type not in ("IK", "SPLINE_IK"):
        return line[:1]
    first = int(not getattr(constraint, "use_tail", True))
    return line[first:][: constraint.chain_count or None]


def _leaders(rig: bpy.types.Object, bone: bpy.types.PoseBone) -> list[str]:
    return [name for each in bone.constraints if each.enabled for name in _targets(rig, each)]


def _targets(rig: bpy.types.Object, constraint: Any) -> list[str]:
    """Those that are bones of the same rig."""
    aims = getattr(constraint, "targets", [constraint])
    return [
        aim.subtarget
        for aim in aims
        if getattr(aim, "target", None) == rig and getattr(aim, "subtarget", "")
    ]
