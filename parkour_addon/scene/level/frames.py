"""Borrows a scene's current frame, and gives it back."""

import math
from typing import Any

import bpy

from ..data.arguments import is_deleted
from ..rig.snapshot import read_transform, write_transform
from .movement import is_animated


def set_frame(scene: bpy.types.Scene, frame: float) -> None:
    whole = math.floor(frame + 1e-6)
    scene.frame_set(whole, subframe=max(0.0, frame - whole))


class HeldFrame:
    """A scene's frame, and what a change of frame would lose: poses that are not keyed yet."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        self._scene, self._camera = scene, scene.camera  # markers can switch it
        self._frame = scene.frame_float
        self._transforms = {
            each: [read_transform(part) for part in _parts_of(each)]
            for each in scene.objects
            if is_animated(each)
        }

    def restore(self) -> None:
        if is_deleted(self._scene) or not (
            self._transforms or self._scene.frame_float != self._frame
        ):
            return
        set_frame(self._scene, self._frame)
        if self._scene.camera != self._camera and not (self._camera and is_deleted(self._camera)):
            self._scene.camera = self._camera
        for owner, transforms in self._transforms.items():
            parts = () if is_deleted(owner) else _parts_of(owner)
            for part, transform in zip(parts, transforms, strict=False):
                if read_transform(part) != transform:
                    write_transform(part, transform)


def _parts_of(owner: bpy.types.Object) -> list[Any]:
    return [owner, *(owner.pose.bones if owner.pose else ())]
