"""A keyed camera that travels beside a run."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import bpy
import numpy as np
from mathutils import Vector
from numpy.typing import NDArray

from ...core.geometry import UP, right_of
from ...core.sim.frame import Frame
from ..data.units import frames_per_second

# Metres to the right of, ahead of and above the point looked at.
_BESIDE = (5.4, -1.6, 1.5)
_BEHIND = ((2.4, -5.0, 1.0), (0.0, -5.4, 1.2), (-2.4, -5.0, 1.0))  # in order of preference
_BODY_ROOM = 1.0  # what is nearer to the aim than this may be the character itself
_AIM_HEIGHT, _AIM_AHEAD = 1.0, 0.4
_AIM_SMOOTHING, _HEADING_SMOOTHING, _SIDE_SMOOTHING = 0.18, 0.7, 0.5  # seconds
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
    aheads = [heading.normalized() for heading in headings]
    aims = [feet + UP * _AIM_HEIGHT for feet in path]
    sides = _smoothed(list(_sides(scene, frames, aims, aheads)), _SIDE_SMOOTHING * rate)
    for index, (aim, ahead, side) in enumerate(zip(aims, aheads, sides, strict=True)):
        number, offset = scene.frame_start + index, _offset(side, ahead)
        camera.location = aim + ahead * _AIM_AHEAD + offset
        rotation = offset.to_track_quat("Z", "Y")
        camera.rotation_euler = rotation.to_euler("XYZ", camera.rotation_euler)
        camera.keyframe_insert("location", frame=number)
        camera.keyframe_insert("rotation_euler", frame=number)
    return camera


def _sides(
    scene: bpy.types.Scene,
    frames: Sequence[Frame],
    aims: Sequence[Vector],
    aheads: Sequence[Vector],
) -> Iterator[Vector]:
    """A run reads best from the side, and a climb from behind, unless the level is in the way."""
    depsgraph, near = bpy.context.evaluated_depsgraph_get(), round(frames_per_second(scene) * 0.7)

    @cache
    def is_hidden(index: int, side: tuple[float, float, float]) -> bool:
        offset = _offset(Vector(side), aheads[index])
        reach = offset.length - _BODY_ROOM
        cast: Any = scene.ray_cast
        return bool(cast(depsgraph, aims[index] + offset, -offset, distance=reach)[0])

    for index, frame in enumerate(frames):
        spell = range(max(0, index - near), min(len(frames), index + near), 2)
        sides = _BEHIND if _is_on_a_wall(frame) else (_BESIDE, *_BEHIND)
        yield Vector(min(sides, key=lambda side: sum(is_hidden(i, side) for i in spell) // 2))


def _is_on_a_wall(frame: Frame) -> bool:
    return frame.state == "HANG" or any(word in (frame.action or "") for word in ("Hang", "Shimmy"))


def _offset(side: Vector, ahead: Vector) -> Vector:
    return right_of(ahead) * side.x + ahead * side.y + UP * side.z


def _smoothed(points: Sequence[Vector], width: float) -> list[Vector]:
    """A Gaussian blur over time, which follows without lag. `width` is in samples."""
    times = np.arange(len(points))
    weights: NDArray[np.float64] = np.exp(-0.5 * ((times[:, None] - times) / width) ** 2)
    blurred = weights @ np.array(points) / weights.sum(axis=1, keepdims=True)
    return [Vector(point) for point in blurred]
