"""Samples an Action that is keyed on the character's own armature. The scene is not touched."""

import math
from collections.abc import Iterable, Mapping

import bpy
from mathutils import Matrix, Quaternion, Vector

from ..core.errors import ParkourError
from ..core.geometry import clamp
from ..core.motion.clip import Clip, sample_times
from ..core.motion.humanoid import HIPS, JOINT, PARENTS, ROLES, SIDES, finger_rotation
from ..core.motion.pose import Pose, local_rotations
from .access import armature_of, pose_bones
from .bone_solver import proper_rotation
from .channels import (
    LOCATION,
    REST_VALUES,
    SCALE,
    Channel,
    Transformable,
    as_quaternion,
    rotation_property,
)
from .curves import curve_sets
from .rest_pose import RestPose

_Curves = Mapping[tuple[str, int], bpy.types.FCurve]


def sample_action(
    action: bpy.types.Action, rig: bpy.types.Object, rest: RestPose, frames_per_second: float
) -> Clip:
    """Travel may be keyed on the hips, on a bone above them or on the object."""
    keyed = _KeyedRig(rig, rest, _curves_for(action, rig, rest))
    first, last = action.frame_range[:]
    duration = (last - first) / frames_per_second
    if not duration > 0.0:
        raise ParkourError(f'The Action "{action.name}" is one frame long. Key a whole move in it.')
    from_start = keyed.object_matrix(first).inverted_safe()
    poses = tuple(
        keyed.pose(first + time * frames_per_second, from_start) for time in sample_times(duration)
    )
    return Clip(action.name, poses, duration, rest.skeleton.leg_length)


def _curves_for(action: bpy.types.Action, rig: bpy.types.Object, rest: RestPose) -> _Curves:
    """The curves of the slot that keys the most of this rig's bones."""
    paths = {Channel(bone, name).data_path for bone in rest.bones.values() for name in REST_VALUES}

    def matches(curves: Iterable[bpy.types.FCurve]) -> int:
        return sum(curve.data_path in paths for curve in curves)

    best = max(curve_sets(action), key=matches, default=[])
    if not matches(best):
        raise ParkourError(
            f'The Action "{action.name}" has no keys for the bones of {rig.name}. '
            "Choose one that is keyed on this armature."
        )
    playing = (curve for curve in best if not curve.mute and not curve.is_empty)
    return {(curve.data_path, curve.array_index): curve for curve in playing}


class _KeyedTransform:
    """One bone's or object's own transform over time. What is not keyed is at rest."""

    def __init__(self, owner: Transformable, bone: str | None, curves: _Curves) -> None:
        self._curves = {
            name: [curves.get((Channel(bone, name).data_path, i)) for i in range(len(values))]
            for name, values in REST_VALUES.items()
        }
        modes = (owner.rotation_mode, "QUATERNION", "XYZ", "AXIS_ANGLE")
        keyed = (mode for mode in modes if any(self._curves[rotation_property(mode)]))
        self._mode = next(keyed, owner.rotation_mode)
        self._unkeyed = REST_VALUES
        if bone is None:  # an object has no rest pose: it stays where it stands
            self._unkeyed = {name: getattr(owner, name)[:] for name in REST_VALUES}

    def _values(self, name: str, frame: float) -> list[float]:
        pairs = zip(self._curves[name], self._unkeyed[name], strict=True)
        return [unkeyed if curve is None else curve.evaluate(frame) for curve, unkeyed in pairs]

    def rotation(self, frame: float) -> Quaternion:
        return as_quaternion(self._values(rotation_property(self._mode), frame), self._mode)

    def matrix(self, frame: float) -> Matrix:
        location, scale = self._values(LOCATION, frame), self._values(SCALE, frame)
        return Matrix.LocRotScale(Vector(location), self.rotation(frame), Vector(scale))


class _KeyedRig:
    def __init__(self, rig: bpy.types.Object, rest: RestPose, curves: _Curves) -> None:
        self._rest = rest
        self._bones = armature_of(rig).bones
        self._object = _KeyedTransform(rig, None, curves)
        self._keyed = {b.name: _KeyedTransform(b, b.name, curves) for b in pose_bones(rig)}

    def object_matrix(self, frame: float) -> Matrix:
        return self._object.matrix(frame)

    def pose(self, frame: float, from_start: Matrix) -> Pose:
        rest = self._rest
        to_character = rest.to_character @ from_start @ self.object_matrix(frame)
        now, at_rest = proper_rotation(to_character), proper_rotation(rest.to_character)
        posed: dict[str, Matrix] = {}
        rotations: list[Quaternion] = []
        for joint, role in enumerate(ROLES):
            if role not in rest.bones:
                rotations.append(rotations[PARENTS[joint]])
                continue
            bone = self._bones[rest.bones[role]]
            t_pose = rest.skeleton.alignments[joint] @ at_rest @ bone.matrix_local.to_quaternion()
            rotation = now @ proper_rotation(self._posed(bone, frame, posed))
            rotations.append(rotation @ t_pose.conjugated())
        hips = to_character @ posed[rest.bones[ROLES[HIPS]]].translation
        left, right = (self._curl(side, frame) for side, _ in SIDES)
        return Pose(hips * rest.metres_per_unit, local_rotations(rotations), (left, right))

    def _posed(self, bone: bpy.types.Bone, frame: float, posed: dict[str, Matrix]) -> Matrix:
        """The bone's matrix in armature space. `posed` holds those already worked out."""
        if bone.name not in posed:
            parent = {}
            if bone.parent is not None:
                parent = {
                    "parent_matrix": self._posed(bone.parent, frame, posed),
                    "parent_matrix_local": bone.parent.matrix_local,
                }
            own = self._keyed[bone.name].matrix(frame)
            posed[bone.name] = bone.convert_local_to_pose(own, bone.matrix_local, **parent)  # type: ignore[arg-type]
        return posed[bone.name]

    def _curl(self, side: str, frame: float) -> float:
        """How far the middle finger has bent towards a fist."""
        role, rest = f"{side}_middle_proximal", self._rest
        if role not in rest.bones:
            return 0.0
        bone = self._bones[rest.bones[role]]
        to_t_pose = (
            rest.skeleton.alignments[JOINT[f"{side}_hand"]]
            @ proper_rotation(rest.to_character)
            @ bone.matrix_local.to_quaternion()
        )
        bend = to_t_pose @ self._keyed[bone.name].rotation(frame) @ to_t_pose.conjugated()
        fist = finger_rotation(role, 1.0)
        about_knuckle = 2.0 * math.atan2(Vector(bend[1:]).dot(fist.axis), bend.w)
        return clamp(math.remainder(about_knuckle, math.tau) / fist.angle, 0.0, 1.0)
