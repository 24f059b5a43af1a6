"""Keyed cameras for a bake: the one that Play showed, or one that follows the finished run."""

import math
from collections.abc import Sequence
from contextlib import ExitStack

import bpy
import numpy as np
from mathutils import Vector

from ...core.arrays import Floats, yawed
from ...core.collision.protocol import World
from ...core.geometry import UP, yaw_of
from ...core.sim.frame import Frame, View
from ..data import curves
from ..data.channels import EULER, LOCATION, Channel, RotationTrack
from ..data.rollback import new_block

KINDS = {
    "PLAY": "Sees the run as Play did",
    "FOLLOW": "Follows from behind, and swings round with the run",
    "SIDE": "Tracks the run from its more open side",
}
# In mm. These match Play's views: a viewport at its default of 50 mm sees what a 25 mm camera does.
_LENS, _FIRST_PERSON_LENS = 25.0, 18.0
# In lengths of a leg.
_NEAREST, _FURTHEST, _SHOWN_SIZE = 0.01, 1000.0, 0.4
_CHEST = 0.3  # over the hips: seen from there, a fence that is vaulted hides nothing
_DISTANCE, _OFF_WALLS, _CLOSEST = 4.5, 0.2, 0.3
# From straight behind the run, and above the level, for each place that the camera may take.
_ANGLES = {"FOLLOW": ((0.0, 15.0),), "SIDE": ((90.0, 10.0), (-90.0, 10.0))}
# The camera knows the whole run, so it looks ahead as far as back, and has no lag.
_AIM_SECONDS, _SWING_SECONDS, _DOLLY_SECONDS = 0.15, 0.8, 0.8


def following(
    kind: str, frames: Sequence[Frame], rate: float, leg_length: float, world: World, scale: float
) -> list[View]:
    """`world` is in metres, and `scale` is the metres in a Blender unit."""
    chests = np.array(
        [(f.position + UP * (f.pose.hips.z + _CHEST * leg_length))[:] for f in frames]
    )
    aims = _smoothed(chests, _AIM_SECONDS * rate)
    yaws = np.unwrap([yaw_of(frame.facing) for frame in frames])
    yaws = _smoothed(yaws[:, None], _SWING_SECONDS * rate)[:, 0]
    wanted, places = _DISTANCE * leg_length, []
    for around, above in np.radians(_ANGLES[kind]):
        way = (0.0, -math.cos(above), math.sin(above))
        ways = yawed(np.tile(way, (len(frames), 1)), yaws + around)
        rays = zip(chests * scale, aims + ways * wanted - chests, strict=True)
        hits = [world.ray(Vector(at), Vector(to).normalized(), wanted * scale) for at, to in rays]
        free = [hit.distance / scale - _OFF_WALLS * leg_length if hit else wanted for hit in hits]
        places.append((np.maximum(free, _CLOSEST * leg_length), ways))
    room, ways = max(places, key=lambda place: place[0].sum())
    # It is at the least distance that any frame near by needs, so smoothing takes it into no wall.
    nearest = _windows(room[:, None], _DOLLY_SECONDS * rate).min(axis=-1)
    distances = _smoothed(nearest, _DOLLY_SECONDS * rate)[:, 0]
    return [
        View(Vector(aim), Vector(way).to_track_quat("Z", "Y"), float(distance))
        for aim, way, distance in zip(aims, ways, distances, strict=True)
    ]


def _windows(rows: Floats, frames: float) -> Floats:
    """For each row and column, its values within that many frames."""
    reach = math.ceil(frames)
    padded = np.pad(rows, ((reach, reach), (0, 0)), "edge")
    return np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1, axis=0)


def _smoothed(rows: Floats, frames: float) -> Floats:
    windows = _windows(rows, frames)
    weights = np.hanning(windows.shape[-1] + 2)[1:-1]
    return np.asarray(windows @ weights / weights.sum())


def add_camera(
    scene: bpy.types.Scene,
    name: str,
    times: range,
    views: Sequence[View],
    leg_length: float,
    undo: ExitStack,
) -> None:
    """A scene's own camera stays active."""
    data = new_block(bpy.data.cameras, undo, name)
    camera = new_block(bpy.data.objects, undo, name, data)
    action = new_block(bpy.data.actions, undo, name)

    inside = sum(view.mode == "FIRST_PERSON" for view in views)
    data.lens = _FIRST_PERSON_LENS if inside > len(views) / 2 else _LENS
    data.clip_start, data.clip_end = _NEAREST * leg_length, _FURTHEST * leg_length
    data.display_size = _SHOWN_SIZE * leg_length

    holder, track = curves.new_curve_holder(action, camera), RotationTrack(camera.rotation_mode)
    places = np.array([view.eye[:] for view in views])
    turns = np.array([track.values(view.rotation) for view in views])
    curves.add_curves(holder, Channel(None, LOCATION), times, places)
    curves.add_curves(holder, Channel(None, EULER), times, turns)
    curves.assign(camera.animation_data_create(), action)
    scene.collection.objects.link(camera)
    if scene.camera is None:
        scene.camera = camera
