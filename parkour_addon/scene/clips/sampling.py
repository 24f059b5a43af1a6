"""Samples an Action on an armature: from its keys, or by letting Blender play it on a copy."""

import math
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector

from ...core.animation.cache import ClipCache
from ...core.animation.clip import Clip, sample_times
from ...core.animation.humanoid import HIPS, JOINT, PARENTS, ROLES, SIDES, finger_rotation
from ...core.animation.pose import Pose, local_rotations
from ...core.errors import ParkourError
from ...core.geometry import clamp
from ..data.access import armature_of, current_scene, depsgraph_of, pose_bones
from ..data.caches import caches
from ..data.curves import HAS_SLOTS
from ..data.rollback import change, new_block
from ..level.evaluation import read_array
from ..rig.pose_writer import followers, proper_rotation
from ..rig.rest_pose import RestPose
from .keyed_bones import Curves, KeyedBones, curves_for

_KEY_FIELDS = {"co": 2, "handle_left": 2, "handle_right": 2, "interpolation": 1, "easing": 1}
_MOST_SECONDS = 120.0  # a longer Action is a whole scene, and would take minutes to analyse


def sample_action(
    action: bpy.types.Action, rig: bpy.types.Object, rest: RestPose, frames_per_second: float
) -> Clip:
    """Travel may be keyed on the hips, on a bone above them or on the object."""
    curves = curves_for(action, rig, rest.bones.values())
    first, last = action.frame_range[:]
    duration = duration_of(action, frames_per_second)

    def sample() -> Clip:
        reader = _KeyedRig(rig, rest, curves)
        from_start = reader.keyed.object.matrix(first).inverted_safe()
        frames = (first + time * frames_per_second for time in sample_times(duration))
        poses = tuple(reader.pose(frame, from_start) for frame in frames)
        # A rotation that is no number comes out as a valid one, so the keys are looked at too.
        keys = (read_array(each.keyframe_points, "co", np.float32, 2) for each in curves.values())
        hips = np.array([pose.hips[:] for pose in poses])
        if not all(np.isfinite(each).all() for each in (*keys, hips)):
            raise ParkourError(
                f'The Action "{action.name}" has a key that is not a number. Fix it.'
            )
        return Clip(action.name, poses, duration, rest.skeleton.leg_length)

    # The fingerprint covers neither of these.
    if rest.stance or any(curve.modifiers for curve in curves.values()):
        return sample()
    # Sampling is most of the time that a run takes to start, and keys seldom change between runs.
    timing = (action.name, first, last, frames_per_second, rest.skeleton.leg_length)
    return caches.of(ClipCache).by_key(_fingerprint(curves, rig, rest, timing), sample)


def duration_of(action: bpy.types.Action, frames_per_second: float) -> float:
    first, last = action.frame_range[:]
    if not last > first:
        raise ParkourError(f'The Action "{action.name}" is one frame long. Key a whole move in it.')
    if (seconds := (last - first) / frames_per_second) > _MOST_SECONDS:
        raise ParkourError(
            f'The Action "{action.name}" lasts {seconds:.0f} s, and a clip may last '
            f"{_MOST_SECONDS:.0f}. Cut it to one move, or give it a Manual Frame Range."
        )
    return seconds


def _fingerprint(curves: Curves, rig: bpy.types.Object, rest: RestPose, timing: object) -> int:
    """A hash of everything that the poses depend on."""
    parts = [timing, *rest.bones.items(), rest.metres_per_unit, rig.rotation_mode]
    parts += [np.array(matrix).tobytes() for matrix in (rest.to_character, rig.matrix_basis)]
    for posed in pose_bones(rig):
        bone = posed.bone
        parts += [posed.rotation_mode, bone.parent and bone.parent.name, bone.inherit_scale]
        parts += [bone.use_inherit_rotation, bone.use_local_location, bone.use_connect]
        parts += [np.array(bone.matrix_local).tobytes()]
    for place, curve in curves.items():
        parts += [place, curve.extrapolation]
        for name, width in _KEY_FIELDS.items():
            kind = np.float32 if width > 1 else np.int32
            parts.append(read_array(curve.keyframe_points, name, kind, width).tobytes())
    return hash(tuple(parts))


class _KeyedRig:
    def __init__(self, rig: bpy.types.Object, rest: RestPose, curves: Curves) -> None:
        self._rest = rest
        self._bones = armature_of(rig).bones
        joints = rest.joints()
        knuckles = (rest.bones.get(f"{side}_middle_proximal") for side, _ in SIDES)
        self._needed = [*joints, *filter(None, knuckles)]
        copies = followers(rig, joints)
        leaders = {name: rest.bones[ROLES[joint]] for name, joint in copies.items()}
        self.keyed = KeyedBones(rig, curves, leaders)

    def pose(self, frame: float, from_start: Matrix) -> Pose:
        posed = self.keyed.matrices(self._needed, frame)
        return self.pose_of(from_start @ self.keyed.object.matrix(frame), posed)

    def pose_of(self, motion: Matrix, posed: Mapping[str, Matrix]) -> Pose:
        rest = self._rest
        to_character = rest.to_character @ motion
        now, at_rest = proper_rotation(to_character), proper_rotation(rest.to_character)
        rotations: list[Quaternion] = []
        for joint, role in enumerate(ROLES):
            if role not in rest.bones:
                rotations.append(rotations[PARENTS[joint]])
                continue
            bone = self._bones[rest.bones[role]]
            t_pose = rest.skeleton.alignments[joint] @ at_rest @ rest.rotation_of(bone)
            rotation = now @ proper_rotation(posed[bone.name])
            rotations.append(rotation @ t_pose.conjugated())
        hips = to_character @ posed[rest.bones[ROLES[HIPS]]].translation
        left, right = (self._curl(side, posed) for side, _ in SIDES)
        return Pose(hips * rest.metres_per_unit, local_rotations(rotations), (left, right))

    def _curl(self, side: str, posed: Mapping[str, Matrix]) -> float:
        """How far the middle finger has bent towards a fist."""
        role, rest = f"{side}_middle_proximal", self._rest
        if role not in rest.bones:
            return 0.0
        hand, finger = (
            proper_rotation(posed[name]) @ rest.rotation_of(self._bones[name]).inverted()
            for name in (rest.bones[f"{side}_hand"], rest.bones[role])
        )
        alignment = rest.skeleton.alignments[JOINT[f"{side}_hand"]]
        to_t_pose = alignment @ proper_rotation(rest.to_character)
        bend = to_t_pose @ hand.conjugated() @ finger @ to_t_pose.conjugated()
        fist = finger_rotation(role, 1.0)
        about_knuckle = 2.0 * math.atan2(Vector(bend[1:]).dot(fist.axis), bend.w)
        return clamp(math.remainder(about_knuckle, math.tau) / fist.angle, 0.0, 1.0)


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
        scene = new_block(bpy.data.scenes, stack, "Playback")
        double = rig.copy()
        stack.callback(bpy.data.objects.remove, double)
        scene.collection.objects.link(double)
        double.hide_viewport = False
        change(armature_of(rig), "pose_position", "POSE", stack)
        _assign(double, action).use_nla = False
        still = _KeyedRig(rig, rest, {})
        poses = tuple(still.pose_of(*each) for each in _evaluated(scene, double, rest, frames))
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
    """For each frame: the object's motion since the first, and its bones in armature space."""
    from_start = None
    for frame in frames:
        scene.frame_set(math.floor(frame), subframe=frame % 1.0)
        posed = rig.evaluated_get(depsgraph_of(scene.view_layers[0]))
        from_start = from_start or posed.matrix_world.inverted_safe()
        bones = pose_bones(posed)
        matrices = {name: bones[name].matrix.copy() for name in rest.bones.values()}
        yield from_start @ posed.matrix_world, matrices
