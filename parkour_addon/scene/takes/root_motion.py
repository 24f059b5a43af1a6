"""Moves a run's travel from the object to its root bone, where game engines look for it."""

from collections.abc import Sequence
from typing import NamedTuple

import bpy
from mathutils import Matrix, Quaternion, Vector

from ...core.geometry import yaw_of, yaw_rotation
from ...core.sim.frame import Frame
from ..data.access import pose_bones
from ..data.channels import (
    LOCATION,
    REST_VALUES,
    Channel,
    RotationTrack,
    as_quaternion,
    rotation_property,
)
from ..rig.pose_writer import RigSolver
from ..rig.rest_pose import RestPose
from ..rig.survey import controls_of, fits_any

_Values = dict[Channel, Sequence[float]]


class _RootShift(NamedTuple):
    channel: Channel
    head: Vector
    axes: Matrix  # of its location, in armature space


class _RootTurn(NamedTuple):
    channel: Channel
    mode: str
    rest: Quaternion
    track: RotationTrack


class RootBoneSolver:
    """The object stays where the run starts. Without a root bone, the hips are the root."""

    def __init__(
        self, rig: bpy.types.Object, rest: RestPose, solver: RigSolver, start: Frame
    ) -> None:
        self._solver, self._start = solver, start
        self._to_character = rest.to_character
        self._from_character = rest.to_character.inverted()
        free = _free_bones(rig)
        self._shifts = [_shift(bone) for bone in free if bone.parent is None]
        self._turns = [
            _turn(bone)
            for bone in free
            if bone.parent is None or not bone.bone.use_inherit_rotation
        ]
        carried = [each.channel for each in self._shifts] + [each.channel for each in self._turns]
        self._at_rest: _Values = {channel: REST_VALUES[channel.name] for channel in carried}
        self.channels = [
            channel
            for channel in dict.fromkeys((*carried, *solver.channels))
            if channel.bone is not None
        ]
        held = {**solver.constants, **self._solved(start)}
        self.constants = {each: held[each] for each in held if each not in self.channels}

    def solve(self, frame: Frame) -> list[Sequence[float]]:
        values, travel = self._at_rest | self._solved(frame), self._travel(frame)
        for channel, head, axes in self._shifts:
            place = travel @ (head + axes @ Vector(values[channel]))
            values[channel] = (axes.transposed() @ (place - head))[:]
        turned = travel.to_quaternion()
        for channel, mode, rest, track in self._turns:
            own = as_quaternion(values[channel], mode)
            values[channel] = track.values(rest.conjugated() @ turned @ rest @ own)
        return [values[channel] for channel in self.channels]

    def _solved(self, frame: Frame) -> _Values:
        return dict(zip(self._solver.channels, self._solver.solve(frame), strict=True))

    def _travel(self, frame: Frame) -> Matrix:
        """From the start to this frame, in armature space."""
        back = yaw_rotation(-yaw_of(self._start.facing))
        offset = back @ (frame.position - self._start.position)
        travel = Matrix.LocRotScale(offset, back @ yaw_rotation(yaw_of(frame.facing)), None)
        return self._from_character @ travel @ self._to_character


def _free_bones(rig: bpy.types.Object) -> list[bpy.types.PoseBone]:
    """A control rig's mechanism follows its root through constraints."""
    controls = controls_of(rig)
    mechanism = controls.mechanism if controls else ()
    return [bone for bone in pose_bones(rig) if not fits_any(bone.name, mechanism)]


def _shift(bone: bpy.types.PoseBone) -> _RootShift:
    rest = bone.bone
    axes = rest.matrix_local.to_3x3() if rest.use_local_location else Matrix.Identity(3)
    return _RootShift(Channel(bone.name, LOCATION), rest.head_local.copy(), axes)


def _turn(bone: bpy.types.PoseBone) -> _RootTurn:
    mode = bone.rotation_mode
    channel = Channel(bone.name, rotation_property(mode))
    return _RootTurn(channel, mode, bone.bone.matrix_local.to_quaternion(), RotationTrack(mode))
