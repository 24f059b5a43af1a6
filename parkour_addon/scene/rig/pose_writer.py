"""Turns frames into an armature's channel values, for showing them and for baking them.

The object carries the position and the facing, and the bones carry the pose.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import bpy
from mathutils import Matrix, Quaternion, Vector

from ...core.animation.humanoid import (
    CHEST,
    FINGER_ROLES,
    HANDS,
    HEAD,
    HIPS,
    JOINT,
    NECK,
    PARENTS,
    ROLES,
    SPINE,
    finger_hinge,
)
from ...core.animation.pose import Figure, Pose
from ...core.geometry import flat, yaw_of, yaw_rotation
from ...core.sim.frame import Frame
from ..data.access import armature_of, pose_bones
from ..data.channels import (
    LOCATION,
    REST_VALUES,
    Channel,
    RotationTrack,
    delta_rotation_of,
    rotation_of,
    rotation_property,
)
from .rest_pose import RestPose, parent_space, world_matrix
from .survey import controls_of
from .switches import at_rest, involved_bones, switches_of


class PoseWriter:
    """Writes all the bones with one call for each property, which is twenty times faster."""

    def __init__(self, rig: bpy.types.Object, solver: "BoneSolver") -> None:
        self._rig = rig
        self._solver = solver
        self._buffers: dict[str, list[float]] = {}
        self._object_channels: list[tuple[int, str]] = []
        self._bone_channels: list[tuple[int, list[float], slice]] = []
        self._switches: dict[Channel, float] = {}
        for channel, values in solver.constants.items():
            if channel.is_switch:
                self._switches[channel] = values[0]
            else:
                buffer, place = self._place(channel)
                buffer[place] = values
        for index, channel in enumerate(solver.channels):
            if channel.bone is None:
                self._object_channels.append((index, channel.name))
            else:
                self._bone_channels.append((index, *self._place(channel)))

    def _place(self, channel: Channel) -> tuple[list[float], slice]:
        bones, width = pose_bones(self._rig), len(REST_VALUES[channel.name])
        if channel.name not in self._buffers:
            # Bones that are not driven keep the pose that they have.
            self._buffers[channel.name] = [0.0] * (width * len(bones))
            bones.foreach_get(channel.name, self._buffers[channel.name])
        first = bones.find(channel.bone or "") * width
        return self._buffers[channel.name], slice(first, first + width)

    def write(self, frame: Frame) -> None:
        values = self._solver.solve(frame)
        for index, buffer, place in self._bone_channels:
            buffer[place] = values[index]
        bones = pose_bones(self._rig)
        for name, buffer in self._buffers.items():
            bones.foreach_set(name, buffer)
        for switch, value in self._switches.items():
            switch.write_switch(self._rig, value)
        for index, name in self._object_channels:
            setattr(self._rig, name, values[index])
        self._rig.update_tag()


class _Turn(NamedTuple):
    """A bone that takes one joint's rotation."""

    joint: int
    parent: int | None  # the joint whose rotation it inherits
    before: Quaternion
    after: Quaternion
    track: RotationTrack


class _Shift(NamedTuple):
    """A bone that its parent does not bring to its joint's position."""

    joint: int
    parent: int | None  # the joint that it hangs from...
    parent_turn: int | None  # ...and the one whose rotation that has
    offset: Vector  # from that joint, in the T-pose
    to_location: Matrix


class _Finger(NamedTuple):
    hand: int  # 0 for the left, 1 for the right
    axis: Vector  # in the bone's own space
    bend: float  # in a fist
    lift: Vector  # a rotation vector that brings it level with a flat palm
    track: RotationTrack


class _Placement:
    """Carries the object rigidly, so that its scale, deltas and parent stay as they are."""

    def __init__(self, rig: bpy.types.Object, rest: RestPose) -> None:
        parent = parent_space(rig)
        self._from_world = parent.inverted_safe()
        self._from_feet = rest.to_character.translation.copy()
        self._delta_location = rig.delta_location.copy()
        upright = proper_rotation(rest.to_character @ world_matrix(rig).inverted_safe())
        whole = proper_rotation(parent) @ delta_rotation_of(rig)
        self._before, self._after = whole.conjugated(), upright @ whole @ rotation_of(rig)
        self._track = RotationTrack(rig.rotation_mode)

    def solve(self, frame: Frame) -> list[Sequence[float]]:
        turn = yaw_rotation(yaw_of(frame.facing))
        location = self._from_world @ (frame.position + turn @ self._from_feet)
        rotation = self._track.values(self._before @ turn @ self._after)
        return [(location - self._delta_location)[:], rotation]


def proper_rotation(matrix: Matrix) -> Quaternion:
    """Carries rotations between a matrix's two spaces, even if it scales or mirrors."""
    linear = matrix.to_3x3().normalized()
    return (linear * -1.0 if linear.is_negative else linear).to_quaternion().normalized()


def location_axes(bone: bpy.types.Bone) -> Matrix:
    """The axes along which its location moves it, in armature space."""
    owner = bone if bone.use_local_location else bone.parent
    return Matrix.Identity(3) if owner is None else owner.matrix_local.to_3x3()


def followers(rig: bpy.types.Object, joints: Mapping[str, int]) -> dict[str, int]:
    """The joint of each bone of a control rig's mechanism that copies a driven one."""
    return {
        bone.name: joints[each.subtarget]
        for bone in (pose_bones(rig) if controls_of(rig) else ())
        for each in bone.constraints
        if isinstance(each, bpy.types.CopyTransformsConstraint)
        and each.enabled
        and each.influence == 1.0
        and each.target == rig
        and each.subtarget in joints
    }


def _palms(rig: bpy.types.Object, rest: RestPose) -> list[str]:
    """A wrist's only child carries the hand's skin, and must not keep some other clip's pose."""
    names = filter(None, (rest.bones.get(hand.name) for hand in HANDS))
    wrists = (armature_of(rig).bones[name] for name in names)
    only = (wrist.children[0] for wrist in wrists if len(wrist.children) == 1)
    return [bone.name for bone in only if bone.use_deform]


class BoneSolver:
    """`channels` are what changes from frame to frame, and `constants` must hold throughout."""

    def __init__(self, rig: bpy.types.Object, rest: RestPose) -> None:
        self._rest = rest
        self._placement = _Placement(rig, rest)
        self._to_character = proper_rotation(rest.to_character)
        offsets = tuple(offset / rest.metres_per_unit for offset in rest.skeleton.offsets)
        self._skeleton = replace(rest.skeleton, offsets=offsets)
        self._joints = rest.joints()
        self._followers = followers(rig, self._joints) | self._joints

        bones = armature_of(rig).bones
        modes = {bone.name: bone.rotation_mode for bone in pose_bones(rig)}
        fingers = {rest.bones[role]: role for role in FINGER_ROLES if role in rest.bones}
        shifted = [name for name in self._joints if self._needs_shift(bones[name])]
        self._turns = [self._turn(bones[name], modes[name]) for name in self._joints]
        self._shifts = [self._shift(bones[name]) for name in shifted]
        self._fingers = [self._finger(bones[n], role, modes[n]) for n, role in fingers.items()]
        # Most rigs are jointed as the humanoid is, and need no pose to be laid out.
        self._is_plain = all(
            shift.joint == HIPS and shift.parent is None for shift in self._shifts
        ) and all(
            turn.parent == (None if turn.joint == HIPS else PARENTS[turn.joint])
            for turn in self._turns
        )
        self._curls: tuple[float, float] | None = None
        self._finger_values: list[Sequence[float]] = []

        self.channels = [
            Channel(None, LOCATION),
            Channel(None, rotation_property(rig.rotation_mode)),
            *(Channel(name, rotation_property(modes[name])) for name in (*self._joints, *fingers)),
            *(Channel(name, LOCATION) for name in shifted),
        ]
        changing = set(self.channels)
        resting = at_rest(rig, involved_bones(rig, [*self._joints, *fingers, *_palms(rig, rest)]))
        self.constants = {each: resting[each] for each in resting if each not in changing}
        self.constants |= {switch: (value,) for switch, value in switches_of(rig).items()}

    def solve(self, frame: Frame) -> list[Sequence[float]]:
        """Values for `channels`, continuous with the last call's. `frame` is in Blender units."""
        turned, reaches = self._from_parents(frame.pose)
        values = self._placement.solve(frame)
        for turn, rotation in zip(self._turns, turned, strict=True):
            values.append(turn.track.values(turn.before @ rotation @ turn.after))
        values += self._curled(frame.pose.curls)
        for shift, reach in zip(self._shifts, reaches, strict=True):
            values.append((shift.to_location @ (reach - shift.offset))[:])
        return values

    def _from_parents(self, pose: Pose) -> tuple[list[Quaternion], list[Vector]]:
        """The rotation of each turn and the position of each shift, in its parent's space."""
        if self._is_plain:
            return [pose.rotations[turn.joint] for turn in self._turns], [pose.hips]
        figure = Figure(self._skeleton, pose)
        rotations, positions, turned, reaches = figure.rotations, figure.positions, [], []
        for turn in self._turns:
            rotation = rotations[turn.joint]
            if turn.parent is not None:
                rotation = rotations[turn.parent].conjugated() @ rotation
            turned.append(rotation)
        for shift in self._shifts:
            reach = positions[shift.joint]
            if shift.parent is not None and shift.parent_turn is not None:
                reach = rotations[shift.parent_turn].conjugated() @ (
                    reach - positions[shift.parent]
                )
            reaches.append(reach)
        return turned, reaches

    def _curled(self, curls: tuple[float, float]) -> list[Sequence[float]]:
        if curls != self._curls:
            self._curls = curls
            self._finger_values = [
                track.values(Quaternion(axis * (bend * curls[hand]) + lift * (1.0 - curls[hand])))
                for hand, axis, bend, lift, track in self._fingers
            ]
        return self._finger_values

    def _turning_joint(self, joint: int) -> int:
        """A spine with fewer bones bends as far as the whole one, so the shoulders sit right."""
        while joint in (SPINE, CHEST) and ROLES[joint + 1] not in self._rest.bones:
            joint += 1
        return joint

    def _parent_joint(self, bone: bpy.types.Bone) -> int | None:
        mapped = (self._followers.get(parent.name) for parent in bone.parent_recursive)
        return next((joint for joint in mapped if joint is not None), None)

    def _inherited_joint(self, bone: bpy.types.Bone) -> int | None:
        while bone.parent is not None and bone.use_inherit_rotation:
            bone = bone.parent
            if bone.name in self._followers:
                return self._followers[bone.name]
        return None

    def _alignment(self, joint: int | None) -> Quaternion:
        return Quaternion() if joint is None else self._skeleton.alignments[joint]

    def _rest_rotation(self, bone: bpy.types.Bone) -> Quaternion:
        return self._to_character @ bone.matrix_local.to_quaternion()

    def _turn(self, bone: bpy.types.Bone, mode: str) -> _Turn:
        joint, parent = self._joints[bone.name], self._inherited_joint(bone)
        rest = self._rest_rotation(bone)
        return _Turn(
            self._turning_joint(joint),
            None if parent is None else self._turning_joint(parent),
            before=(self._alignment(parent) @ rest).conjugated(),
            after=self._alignment(joint) @ rest,
            track=RotationTrack(mode),
        )

    def _needs_shift(self, bone: bpy.types.Bone) -> bool:
        """True of the hips, and of limbs that hang elsewhere than on the humanoid."""
        joint, parent = self._joints[bone.name], self._parent_joint(bone)
        if joint == HIPS or parent is None:
            return True
        return joint not in (NECK, HEAD) and self._turning_joint(parent) != PARENTS[joint]

    def _shift(self, bone: bpy.types.Bone) -> _Shift:
        parent = self._parent_joint(bone)
        to_character, alignment = self._rest.to_character, self._alignment(parent)
        offset = to_character @ bone.head_local
        if parent is not None:
            parent_bone = bone.id_data.bones[self._rest.bones[ROLES[parent]]]
            offset -= to_character @ parent_bone.head_local
        return _Shift(
            self._joints[bone.name],
            parent,
            None if parent is None else self._turning_joint(parent),
            alignment @ offset,
            (alignment.to_matrix() @ to_character.to_3x3() @ location_axes(bone)).inverted(),
        )

    def _finger(self, bone: bpy.types.Bone, role: str, mode: str) -> _Finger:
        side = role.partition("_")[0]
        rest = self._alignment(JOINT[f"{side}_hand"]) @ self._rest_rotation(bone)
        axis, bend = finger_hinge(role)
        lift = self._thumb_lift(bone, side) if role.endswith("thumb_metacarpal") else Vector()
        axis, lift = rest.conjugated() @ axis, rest.conjugated() @ lift
        return _Finger(int(side == "right"), axis, bend, lift, RotationTrack(mode))

    def _thumb_lift(self, bone: bpy.types.Bone, side: str) -> Vector:
        """A thumb is usually modelled drooping, and would go into whatever the palm rests on."""
        roles = (f"{side}_thumb_{part}" for part in ("metacarpal", "proximal", "distal"))
        names = (self._rest.bones[role] for role in roles if role in self._rest.bones)
        heads = [self._rest.to_character @ bone.id_data.bones[name].head_local for name in names]
        thumb: Vector = self._alignment(JOINT[f"{side}_hand"]) @ (heads[-1] - heads[0])
        if thumb.z >= 0.0:
            return Vector()
        return thumb.cross(flat(thumb)).normalized() * thumb.angle(flat(thumb), 0.0)
