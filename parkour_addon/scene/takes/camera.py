"""A keyed camera that sees a take as its player did."""

from collections.abc import Sequence
from contextlib import ExitStack

import bpy
import numpy as np

from ...core.sim.frame import View
from ..data import curves
from ..data.channels import EULER, LOCATION, Channel, RotationTrack

# As wide as Play's, in a viewport at its default of 50 mm, which counts a sensor twice as large.
_LENS, _FIRST_PERSON_LENS = 25.0, 18.0
_NEAREST, _FURTHEST, _SHOWN_SIZE = 0.01, 1000.0, 0.4  # in lengths of a leg


def add_camera(
    scene: bpy.types.Scene, name: str, views: Sequence[View], leg_length: float, undo: ExitStack
) -> None:
    """`views` has one for each frame from the scene's first. A scene's own camera stays active."""
    data = bpy.data.cameras.new(name)
    undo.callback(bpy.data.cameras.remove, data)
    camera = bpy.data.objects.new(name, data)
    undo.callback(bpy.data.objects.remove, camera)
    action = bpy.data.actions.new(name)
    undo.callback(bpy.data.actions.remove, action)

    inside = sum(view.mode == "FIRST_PERSON" for view in views)
    data.lens = _FIRST_PERSON_LENS if inside > len(views) / 2 else _LENS
    data.clip_start, data.clip_end = _NEAREST * leg_length, _FURTHEST * leg_length
    data.display_size = _SHOWN_SIZE * leg_length

    holder, track = curves.new_curve_holder(action, camera), RotationTrack(camera.rotation_mode)
    times = range(scene.frame_start, scene.frame_start + len(views))
    places = np.array([view.eye[:] for view in views])
    turns = np.array([track.values(view.rotation) for view in views])
    curves.add_curves(holder, Channel(None, LOCATION), times, places)
    curves.add_curves(holder, Channel(None, EULER), times, turns)
    curves.assign(camera.animation_data_create(), action)
    scene.collection.objects.link(camera)
    if scene.camera is None:
        scene.camera = camera
