"""Turns a take into an ordinary Action, which plays without the add-on."""

import math
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ..core.errors import ParkourError
from . import curves
from .access import armature_of, current_scene
from .channels import Channel
from .characters import require_posable
from .compile_rig import compile_rig
from .pose_writer import solver_for
from .preview.session import end_preview
from .take import TAKE_VERSION, Take
from .units import frames_per_second

_OBJECT_GROUP = "Object Transforms"
_LINEAR = bpy.types.Keyframe.bl_rna.properties["interpolation"].enum_items["LINEAR"].value  # type: ignore[attr-defined]


def bake(rig: bpy.types.Object, take: Take) -> bpy.types.Action:
    """Keys a take into a new Action from the scene's start frame, and assigns it to the rig.

    The Action that it replaces is kept in the file.
    """
    scene = current_scene()
    require_posable(rig, scene)
    end_preview()
    rest = compile_rig(rig, scene)
    _check_take(take, rig, rest.skeleton.leg_length / rest.metres_per_unit)

    rate = frames_per_second(scene)
    offsets = range(math.ceil(take.duration * rate - 1e-6) + 1)
    solver = solver_for(rig, rest)
    rows = [solver.solve(take.frame_at(offset / rate)) for offset in offsets]
    times = [scene.frame_start + offset for offset in offsets]

    action = bpy.data.actions.new(f"{rig.name} Run")
    try:
        holder = curves.new_curve_holder(action, rig)
        for channel, values in zip(solver.channels, zip(*rows, strict=True), strict=True):
            add_curves(holder, channel, times, np.array(values, dtype=np.float32))
        for channel, constant in solver.constants.items():
            add_curves(holder, channel, times, np.array([constant], dtype=np.float32))
        _assign(rig, action)
    except BaseException:
        bpy.data.actions.remove(action)
        raise
    return action


def _check_take(take: object, rig: bpy.types.Object, leg_length: float) -> None:
    if not isinstance(take, Take):
        raise ParkourError(f"{take!r} is not a take. Pass the result of Simulation.take().")
    if take.version > TAKE_VERSION:
        raise ParkourError(
            f"The take has format version {take.version}, and this release reads {TAKE_VERSION}. "
            "Update the add-on."
        )
    if len(take.frames) < 2:
        raise ParkourError("The take is empty. Play for a moment, or call step(), before baking.")
    if not math.isclose(take.leg_length, leg_length, rel_tol=0.01):
        raise ParkourError(
            f"The take was made with legs {take.leg_length:.3g} long, and those of {rig.name} are "
            f"{leg_length:.3g}. Scale the character back, or record a new take."
        )


def add_curves(
    holder: Any, channel: Channel, times: Sequence[float], values: NDArray[np.float32]
) -> None:
    """`values` has a row for each time, or just one for a channel that never changes."""
    group_name = channel.bone or _OBJECT_GROUP
    group = holder.groups.get(group_name) or holder.groups.new(group_name)
    keys = np.empty((len(values), 2), dtype=np.float32)
    keys[:, 0] = times[: len(values)]
    for index, column in enumerate(values.T):
        keys[:, 1] = column
        curve = holder.fcurves.new(channel.data_path, index=index)
        curve.group = group
        curve.keyframe_points.add(len(keys))
        curve.keyframe_points.foreach_set("co", keys.ravel())
        curve.keyframe_points.foreach_set("interpolation", [_LINEAR] * len(keys))
        curve.update()


def _assign(rig: bpy.types.Object, action: bpy.types.Action) -> None:
    animation = rig.animation_data or rig.animation_data_create()
    if animation.use_tweak_mode:
        animation.use_tweak_mode = False
    replaced = animation.action
    curves.assign(animation, action)
    if replaced is not None and replaced.users == 0:
        replaced.use_fake_user = True
    # Any of these would hide the bake, or mix it with something else.
    animation.action_blend_type, animation.action_influence = "REPLACE", 1.0
    for track in animation.nla_tracks:
        if track.is_solo:
            track.is_solo = False
    if armature_of(rig).pose_position != "POSE":
        armature_of(rig).pose_position = "POSE"
