"""Reads a character's own animation on any frame, without touching it or the scene's frame."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from mathutils import Vector

from ...core.geometry import flat
from ..data.access import current_scene, current_view_layer, depsgraph_of
from ..data.channels import Channel
from ..level.scratch import add_scratch_object, new_scratch_scene, remove_scratch_scene
from ..rig.rest_pose import RestPose
from .simulation import StartPlace


class Shown:
    """An evaluated copy of the rig on one frame. It is valid until the next is asked for."""

    def __init__(self, evaluated: Any) -> None:
        self._rig = evaluated

    def values(self, channel: Channel) -> tuple[float, ...]:
        if channel.is_switch:
            return (float(channel.read_switch(self._rig)),)
        return tuple(self._rig.path_resolve(channel.data_path)[:])

    def point(self, bone: str | None) -> Vector:
        """Of the head of a bone, or else of the object."""
        local = self._rig.pose.bones[bone].head if bone else Vector()
        point: Vector = self._rig.matrix_world @ local
        return point

    def place(self, rest: RestPose) -> StartPlace:
        """Of the hips, since a downloaded clip travels with those and leaves its object behind."""
        hips, left, right = (
            self.point(rest.bones[role]) for role in ("hips", "left_upper_leg", "right_upper_leg")
        )
        across = flat(right - left)
        return StartPlace(hips, Vector((-across.y, across.x)).normalized())


class OwnAnimation:
    def __init__(self, scene: bpy.types.Scene, double: bpy.types.Object) -> None:
        self._scene, self._double = scene, double

    def on(self, frame: int) -> Shown:
        self._scene.frame_set(frame)
        return Shown(self._double.evaluated_get(depsgraph_of(self._scene.view_layers[0])))


@contextmanager
def own_animation(rig: bpy.types.Object) -> Iterator[OwnAnimation]:
    """As it is now. A copy plays it, in a scene of its own."""
    scratch = new_scratch_scene("Parkour Animation", current_scene(), current_view_layer())
    try:
        add_scratch_object(scratch, double := rig.copy())
        double.hide_viewport = False
        yield OwnAnimation(scratch, double)
    finally:
        remove_scratch_scene(scratch)
