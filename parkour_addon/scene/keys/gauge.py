"""Poses a copy of the rig from channel values, and reads where Blender puts its bones."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats, Ints
from ...core.progress import Steps
from ..data.access import armature_of, pose_bones
from ..data.channels import REST_VALUES, Channel
from ..data.rollback import change
from ..level.evaluation import read_array, revealed

Tracks = Mapping[Channel, NDArray[Any]]  # a row for each frame, or one for a channel that holds


class Reading(NamedTuple):
    """Each array has a row for each frame."""

    points: Floats  # the heads and tails of the bones that count, in the world
    placements: Floats  # the object's world matrix
    matrices: dict[str, Floats]  # of the bones that were asked for, in armature space


class Gauge:
    def __init__(self, double: Any, depsgraph: Any, driven: Collection[str]) -> None:
        self._double, self._depsgraph = double, depsgraph
        bones = pose_bones(double)
        self._counted = np.flatnonzero(
            [each.bone.use_deform or each.name in driven for each in bones]
        )

    def read(self, tracks: Tracks, frames: Ints, bones: Sequence[str] = ()) -> Steps[Reading]:
        writer, posed = _Writer(self._double, tracks, frames), pose_bones(self._double)
        ends = np.empty((2, len(posed), 3), np.float32)
        points = np.empty((len(frames), 2, len(self._counted), 3), np.float32)
        placements = np.empty((len(frames), 4, 4))
        matrices = {name: np.empty((len(frames), 4, 4)) for name in bones}
        for row in range(len(frames)):
            writer.write(row)
            evaluated = self._evaluated()
            evaluated.pose.bones.foreach_get("head", ends[0].ravel())
            evaluated.pose.bones.foreach_get("tail", ends[1].ravel())
            points[row] = ends[:, self._counted]
            placements[row] = [each[:] for each in evaluated.matrix_world.row]
            for name, found in matrices.items():
                found[row] = [each[:] for each in evaluated.pose.bones[name].matrix.row]
            yield row / len(frames)
        world = points.reshape(len(frames), -1, 3) @ placements[:, :3, :3].transpose(0, 2, 1)
        world += placements[:, None, :3, 3]
        return Reading(world, placements, matrices)

    def _evaluated(self) -> Any:
        self._double.update_tag()
        self._depsgraph.update()
        return self._double.evaluated_get(self._depsgraph)


class _Writer:
    """Sets each property of all the bones in one call."""

    def __init__(self, rig: Any, tracks: Tracks, frames: Ints) -> None:
        self._rig, self._bones = rig, rig.pose.bones
        self._others: dict[Channel, list[list[float]]] = {}
        self._moving = []
        for name, rest in REST_VALUES.items():
            buffer = read_array(self._bones, name, np.float32, len(rest))
            own = [channel for channel in tracks if channel.bone and channel.name == name]
            for channel in own:
                buffer[self._bones.find(channel.bone)] = tracks[channel][0]
            self._bones.foreach_set(name, buffer.ravel())
            if moving := [channel for channel in own if len(tracks[channel]) > 1]:
                indices = np.array([self._bones.find(channel.bone) for channel in moving])
                rows = np.stack([tracks[channel][frames] for channel in moving], axis=1)
                self._moving.append((name, buffer, indices, rows))
        for channel, track in tracks.items():
            if channel.bone is None or channel.is_switch:
                self._set(channel, track[0].tolist())
                if len(track) > 1:
                    self._others[channel] = track[frames].tolist()

    def write(self, row: int) -> None:
        for name, buffer, indices, rows in self._moving:
            buffer[indices] = rows[row]
            self._bones.foreach_set(name, buffer.ravel())
        for channel, values in self._others.items():
            self._set(channel, values[row])

    def _set(self, channel: Channel, values: list[float]) -> None:
        if channel.is_switch:
            channel.write_switch(self._rig, values[0])
        else:
            setattr(self._rig, channel.name, values)


@contextmanager
def gauge_for(
    rig: bpy.types.Object, scene: bpy.types.Scene, driven: Collection[str]
) -> Iterator[Gauge]:
    """A copy in a scene of its own: the level's size costs nothing, and the rig is not touched.

    The bones that count are those that deform, and the `driven` ones.
    """
    with ExitStack() as undo:
        change(armature_of(rig), "pose_position", "POSE", undo)
        undo.callback(bpy.data.objects.remove, double := rig.copy())
        if animation := double.animation_data:  # Its drivers must stay.
            animation.use_tweak_mode = False
            animation.action, animation.use_nla = None, False
        yield Gauge(double, undo.enter_context(revealed([double], scene)), driven)
