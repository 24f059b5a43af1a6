"""Objects that move at a steady rate."""

import math

import bpy
from mathutils import Vector

from parkour_addon.scene.data.curves import curve_sets


def key_steadily(owner, speed=(0, 0, 0), degrees=0.0, seconds=10):
    """From the scene's start frame. `speed` and `degrees` are for one second."""
    scene, place = bpy.context.scene, owner.location.copy()
    for time in (seconds, 0):
        owner.location = place + Vector(speed) * time
        owner.rotation_euler.z = math.radians(degrees) * time
        for path in ("location", "rotation_euler"):
            owner.keyframe_insert(path, frame=scene.frame_start + time * scene.render.fps)
    for curve in curve_sets(owner.animation_data.action)[0]:
        for key in curve.keyframe_points:
            key.interpolation = "LINEAR"
    scene.frame_set(scene.frame_start)
    return owner
