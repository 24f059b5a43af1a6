"""Gives an exported rig one bone on the floor that all others hang from, for root motion."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from mathutils import Vector

from ..data.access import current_view_layer
from ..rig.rest_pose import RestPose
from ..rig.survey import controls_of
from ..takes.root_motion import free_bones

_ON_THE_FLOOR = 0.02  # of the leg's length


def with_a_root(rig: Any, rest: RestPose) -> str:
    """Changes the rig, which must be a copy, and gives the bone's name."""
    if controls_of(rig):
        return _own_root_over_all(rig)
    to_armature, leg = rest.to_character.inverted(), rest.leg_length
    hips = rig.data.bones[rest.bones["hips"]]
    top = (hips, *hips.parent_recursive)[-1]
    if top != hips and abs((rest.to_character @ top.head_local).z) < leg * _ON_THE_FLOOR:
        return str(top.name)
    with _new_parent_of_loose_bones(rig, "root") as root:
        root.head, root.tail = to_armature @ Vector(), to_armature @ Vector((0.0, 0.0, leg / 4))
        root.align_roll(to_armature.to_3x3() @ Vector((0.0, 1.0, 0.0)))
        return str(root.name)


def _own_root_over_all(rig: Any) -> str:
    """A control rig's loose bones follow its root by constraints, and must not travel twice.

    So they hang from it by way of a bone that is pinned to the armature's origin.
    """
    root = next(each.name for each in free_bones(rig) if each.parent is None)
    with _new_parent_of_loose_bones(rig, "MCH-pinned") as pinned:
        bones, name = rig.data.edit_bones, pinned.name
        bones[root].parent, bones[root].use_deform = None, True
        pinned.parent, pinned.tail = bones[root], (0.0, 1.0, 0.0)
        pinned.use_inherit_rotation = pinned.use_deform = False
    pin = rig.pose.bones[name].constraints.new("LIMIT_LOCATION")
    pin.owner_space = "POSE"
    pin.use_min_x = pin.use_min_y = pin.use_min_z = True
    pin.use_max_x = pin.use_max_y = pin.use_max_z = True
    return root


@contextmanager
def _new_parent_of_loose_bones(rig: Any, name: str) -> Iterator[Any]:
    current_view_layer().objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        loose = [bone for bone in rig.data.edit_bones if bone.parent is None]
        parent = rig.data.edit_bones.new(name)
        for bone in loose:
            bone.parent = parent
        yield parent
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")
