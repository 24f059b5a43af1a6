"""A keyed camera that travels beside a run."""

from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import Vector
from numpy.typing import NDArray

from ..core.character.frame import Frame
from ..core.geometry import UP, right_of
from .units import frames_per_second

# Metres to the right of, ahead of and above the point looked at.
_BESIDE, _BEHIND = (5.4, -1.6, 1.5), (2.4, -5.0, 1.0)
_AIM_HEIGHT, _AIM_AHEAD = 1.0, 0.4
_AIM_SMOOTHING, _HEADING_SMOOTHING = 0.18, 0.7  # seconds
_LENS = 35.0


def add_following_camera(scene: bpy.types.Scene, frames: Sequence[Frame]) -> bpy.types.Object:
    """`frames` holds the character at each of the scene's frames, from its first."""
    data = bpy.data.cameras.new("Run Camera")
    data.lens = _LENS
    data.display_size = 0.3
    data.clip_end = 300.0
    camera = bpy.data.objects.new("Run Camera", data)
    scene.collection.objects.link(camera)
    scene.camera = camera

    rate = frames_per_second(scene)
    path = _smoothed([frame.position for frame in frames], _AIM_SMOOTHING * rate)
    headings = _smoothed([frame.facing.to_3d() for frame in frames], _HEADING_SMOOTHING * rate)
    sides = _smoothed([_side(frame) for frame in frames], _HEADING_SMOOTHING * rate)
    for index, (feet, heading, side) in enumerate(zip(path, headings, sides, strict=True)):
        number, ahead = scene.frame_start + index, heading.normalized()
        offset = right_of(ahead) * side.x + ahead * side.y + UP * side.z
        camera.location = feet + UP * _AIM_HEIGHT + ahead * _AIM_AHEAD + offset
        rotation = offset.to_track_quat("Z", "Y")
        camera.rotation_euler = rotation.to_euler("XYZ", camera.rotation_euler)
        camera.keyframe_insert("location", frame=number)
        camera.keyframe_insert("rotation_euler", frame=number)
    return camera


def _side(frame: Frame) -> Vector:
    """A run reads best from the side, and a climb from behind."""
    return Vector(_BEHIND if frame.state == "HANG" or "Hang" in (frame.action or "") else _BESIDE)


def _smoothed(points: Sequence[Vector], width: float) -> list[Vector]:
    """A Gaussian blur over time, which follows without lag. `width` is in samples."""
    times = np.arange(len(points))
    weights: NDArray[np.float64] = np.exp(-0.5 * ((times[:, None] - times) / width) ** 2)
    blurred = weights @ np.array(points) / weights.sum(axis=1, keepdims=True)
    return [Vector(point) for point in blurred]
