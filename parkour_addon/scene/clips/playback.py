"""Lets Blender itself play an Action: for a rig with constraints, and for the user to watch."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import bpy
from mathutils import Matrix

from ...core.animation.clip import Clip, sample_times
from ..data.access import armature_of, current_scene, depsgraph_of, pose_bones
from ..data.curves import HAS_SLOTS
from ..rig.rest_pose import RestPose
from .sampling import duration_of, sample_matrices


def is_constrained(rig: bpy.types.Object) -> bool:
    """With IK, for one, the keys alone do not say where the limbs go."""
    return any(each.enabled for bone in pose_bones(rig) for each in bone.constraints)


def play_back(
    action: bpy.types.Action, rig: bpy.types.Object, rest: RestPose, frames_per_second: float
) -> Clip:
    """Plays a copy of the rig in a scene of its own, so the user's frame and pose stay."""
    duration, first = duration_of(action, frames_per_second), action.frame_range[0]
    frames = [first + time * frames_per_second for time in sample_times(duration)]
    with ExitStack() as stack:
        scene = bpy.data.scenes.new("Playback")
        stack.callback(bpy.data.scenes.remove, scene)
        double = rig.copy()
        stack.callback(bpy.data.objects.remove, double)
        scene.collection.objects.link(double)
        double.hide_viewport = False
        armature = armature_of(rig)
        if armature.pose_position != "POSE":
            stack.callback(setattr, armature, "pose_position", armature.pose_position)
            armature.pose_position = "POSE"
        _assign(double, action).use_nla = False
        poses = sample_matrices(rig, rest, _evaluated(scene, double, rest, frames))
    return Clip(action.name, poses, duration, rest.skeleton.leg_length)


def put_on_the_timeline(rig: bpy.types.Object, action: bpy.types.Action) -> None:
    """The Action that it replaces is kept in the file."""
    replaced = rig.animation_data and rig.animation_data.action
    _assign(rig, action)
    if replaced and replaced.users == 0:
        replaced.use_fake_user = True
    current_scene().frame_set(math.floor(action.frame_range[0]))


def _assign(rig: bpy.types.Object, action: Any) -> Any:
    animation: Any = rig.animation_data or rig.animation_data_create()
    if animation.use_tweak_mode:
        animation.use_tweak_mode = False
    animation.action = action
    animation.action_blend_type, animation.action_influence = "REPLACE", 1.0
    if HAS_SLOTS and animation.action_slot is None:
        animation.action_slot = next(iter(animation.action_suitable_slots), None)
    return animation


def _evaluated(
    scene: bpy.types.Scene, rig: bpy.types.Object, rest: RestPose, frames: list[float]
) -> Iterator[tuple[Matrix, dict[str, Matrix]]]:
    from_start = None
    for frame in frames:
        scene.frame_set(math.floor(frame), subframe=frame % 1.0)
        posed = rig.evaluated_get(depsgraph_of(scene.view_layers[0]))
        from_start = from_start or posed.matrix_world.inverted_safe()
        bones = pose_bones(posed)
        matrices = {name: bones[name].matrix.copy() for name in rest.bones.values()}
        yield from_start @ posed.matrix_world, matrices
