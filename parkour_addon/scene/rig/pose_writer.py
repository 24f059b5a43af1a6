"""Turns frames into an armature's channel values, for showing them and for baking them."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import bpy

from ...core.sim.frame import Frame
from ..data.access import pose_bones
from ..data.channels import REST_VALUES, Channel
from .bone_solver import BoneSolver
from .rest_pose import RestPose


class RigSolver(Protocol):
    """The one part that knows how a kind of rig is driven."""

    @property
    def constants(self) -> Mapping[Channel, Sequence[float]]:
        """The values that must hold throughout."""

    @property
    def channels(self) -> Sequence[Channel]:
        """What changes from frame to frame."""

    def solve(self, frame: Frame) -> list[Sequence[float]]:
        """Values for `channels`, continuous with the last call's. `frame` is in Blender units."""


def solver_for(rig: bpy.types.Object, rest: RestPose) -> RigSolver:
    return BoneSolver(rig, rest)


class PoseWriter:
    """Writes all the bones with one call for each property, which is twenty times faster."""

    def __init__(self, rig: bpy.types.Object, solver: RigSolver) -> None:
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
        self.write_values(self._solver.solve(frame))

    def write_values(self, values: Sequence[Sequence[float]]) -> None:
        """`values` are for the solver's `channels`."""
        for index, buffer, place in self._bone_channels:
            buffer[place] = values[index]
        bones = pose_bones(self._rig)
        for name, buffer in self._buffers.items():
            bones.foreach_set(name, buffer)
        for switch, value in self._switches.items():
            bones[switch.bone or ""][switch.name] = value
        for index, name in self._object_channels:
            setattr(self._rig, name, values[index])
        self._rig.update_tag()
