"""Moves a run's travel from the object to its root bone, where game engines look for it."""

from collections.abc import Sequence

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
from ..rig.pose_writer import BoneSolver, location_axes
from ..rig.rest_pose import RestPose
from ..rig.survey import controls_of, fits_any


class RootBoneSolver(BoneSolver):
    """The object stays where the run starts. Without a root bone, the hips are the root."""

    def __init__(self, rig: bpy.types.Object, rest: RestPose, start: Frame) -> None:
        super().__init__(rig, rest)
        self._start, self._plain_channels = start, self.channels
        self._root_shifts: dict[Channel, bpy.types.Bone] = {}
        self._root_turns: dict[Channel, tuple[Quaternion, RotationTrack]] = {}
        for posed in free_bones(rig):
            bone, mode = posed.bone, posed.rotation_mode
            if bone.parent is None:
                self._root_shifts[Channel(bone.name, LOCATION)] = bone
            if bone.parent is None or not bone.use_inherit_rotation:
                channel = Channel(bone.name, rotation_property(mode))
                self._root_turns[channel] = bone.matrix_local.to_quaternion(), RotationTrack(mode)
        carried = (*self._root_shifts, *self._root_turns)
        self._at_rest = {channel: REST_VALUES[channel.name] for channel in carried}
        self.channels = [
            channel
            for channel in dict.fromkeys((*carried, *self._plain_channels))
            if channel.bone is not None
        ]
        held = self.constants | self._plain_values(start)
        self.constants = {each: held[each] for each in held if each not in self.channels}

    def solve(self, frame: Frame) -> list[Sequence[float]]:
        values, travel = self._at_rest | self._plain_values(frame), self._travel(frame)
        for channel, bone in self._root_shifts.items():
            head, axes = bone.head_local, location_axes(bone)
            place = travel @ (head + axes @ Vector(values[channel]))
            values[channel] = (axes.transposed() @ (place - head))[:]
        turned = travel.to_quaternion()
        for channel, (rest, track) in self._root_turns.items():
            own = as_quaternion(values[channel], track.mode)
            values[channel] = track.values(rest.conjugated() @ turned @ rest @ own)
        return [values[channel] for channel in self.channels]

    def _plain_values(self, frame: Frame) -> dict[Channel, Sequence[float]]:
        """With the travel still on the object."""
        return dict(zip(self._plain_channels, super().solve(frame), strict=True))

    def _travel(self, frame: Frame) -> Matrix:
        """From the start to this frame, in armature space."""
        back = yaw_rotation(-yaw_of(self._start.facing))
        offset = back @ (frame.position - self._start.position)
        travel = Matrix.LocRotScale(offset, back @ yaw_rotation(yaw_of(frame.facing)), None)
        return self._rest.to_character.inverted() @ travel @ self._rest.to_character


def free_bones(rig: bpy.types.Object) -> list[bpy.types.PoseBone]:
    """A control rig's mechanism follows its root through constraints."""
    controls = controls_of(rig)
    mechanism = controls.mechanism if controls else ()
    return [bone for bone in pose_bones(rig) if not fits_any(bone.name, mechanism)]
