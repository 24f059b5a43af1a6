"""Chooses the keys that a bake needs, and proves the choice on an evaluated copy of the rig."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...core.progress import Steps, between
from ..data.access import armature_of, pose_bones
from ..data.channels import LOCATION, QUATERNION, Channel
from ..level.evaluation import revealed, transformed
from ..rig.pose_writer import BoneSolver, PoseWriter
from ..rig.rest_pose import parent_space, world_matrix

Track = NDArray[np.float32]  # a row for each frame
Kept = NDArray[np.bool_]
_Gauge = Callable[[Sequence[Sequence[float]]], NDArray[np.float64]]

_FIRST_SHARE = 0.4  # of the tolerance, for each channel: errors along a limb partly cancel
_ROUNDS = 5  # after these, a frame that is still off is keyed outright
_MARGIN = 0.99  # Blender interpolates in single precision


def needed_keys(
    rig: bpy.types.Object,
    scene: bpy.types.Scene,
    solver: BoneSolver,
    tracks: Sequence[Track],
    tolerance: float,
    driven: Collection[str],
) -> Steps[list[Kept]]:
    """For each of the solver's channels, the frames to key.

    On no frame does the head or tail of a deforming or driven bone then move by over `tolerance`.
    """
    count = len(tracks[0])
    levers = [_lever(rig, channel) for channel in solver.channels]
    kept = [np.isin(np.arange(count), (0, count - 1)) for _ in tracks]
    allowance = np.full(count, tolerance * _FIRST_SHARE)
    with _gauge(rig, scene, solver, driven) as gauge:
        true = yield from between(0.0, 0.3, _measured(gauge, tracks, np.arange(count)))
        proven, done, rounds = np.hstack(tracks), 0.3, 0
        while True:
            for track, keys, lever in zip(tracks, kept, levers, strict=True):
                _add_keys(track, keys, allowance / lever)
            reduced = [_through(track, keys) for track, keys in zip(tracks, kept, strict=True)]
            changed = np.flatnonzero((np.hstack(reduced) != proven).any(axis=1))
            if not changed.size:
                return kept
            start, done, rounds = done, (1.0 + done) / 2, rounds + 1
            found = yield from between(start, done, _measured(gauge, reduced, changed))
            is_off = np.linalg.norm(found - true[changed], axis=2).max(axis=1) > tolerance * _MARGIN
            proven[changed[~is_off]] = np.hstack(reduced)[changed[~is_off]]
            allowance[changed[is_off]] *= 0.5 if rounds < _ROUNDS else 0.0


def _through(track: Track, keys: Kept) -> Track:
    """What straight lines between the keys give on each frame."""
    frames, keyed = np.arange(len(track)), np.flatnonzero(keys)
    columns = [np.interp(frames, keyed, column) for column in track[keyed].T]
    return np.stack(columns, axis=1).astype(np.float32)


def _add_keys(track: Track, keys: Kept, allowance: NDArray[np.float64]) -> None:
    """Douglas-Peucker, on all spans at once: each gains a key where it is furthest off."""
    while True:
        excess = np.hypot.reduce(_through(track, keys) - track, axis=1) - allowance
        if not (excess > 0.0).any():
            return
        worst = np.maximum.reduceat(excess, np.flatnonzero(keys))[np.cumsum(keys) - 1]
        keys |= (excess == worst) & (excess > 0.0)


def _lever(rig: bpy.types.Object, channel: Channel) -> float:
    """Roughly how far the body moves in the world when the channel changes by one."""
    if channel == Channel(None, LOCATION):
        return parent_space(rig).median_scale
    scale, bones = world_matrix(rig).median_scale, armature_of(rig).bones
    if channel.name == LOCATION:
        return scale
    if channel.bone is None:
        reach = max(bone.tail_local.length for bone in bones)
    else:
        bone = bones[channel.bone]
        reach = max(
            (b.tail_local - bone.head_local).length for b in (bone, *bone.children_recursive)
        )
    return scale * reach * (2.0 if channel.name == QUATERNION else 1.0)


def _measured(
    gauge: _Gauge, tracks: Sequence[Track], frames: NDArray[np.intp]
) -> Steps[NDArray[np.float64]]:
    points = []
    for done, frame in enumerate(frames):
        points.append(gauge([track[frame].tolist() for track in tracks]))
        yield done / len(frames)
    return np.array(points)


@contextmanager
def _gauge(
    rig: bpy.types.Object, scene: bpy.types.Scene, solver: BoneSolver, driven: Collection[str]
) -> Iterator[_Gauge]:
    """A copy in a scene of its own: the level's size costs nothing, and the rig is not touched."""
    double = rig.copy()
    try:
        if animation := double.animation_data:  # Its drivers must stay.
            animation.use_tweak_mode = False
            animation.action, animation.use_nla = None, False
        writer, bones = PoseWriter(double, solver), pose_bones(rig)
        counts = np.array([bone.bone.use_deform or bone.name in driven for bone in bones])
        ends = np.empty((2, len(counts), 3), dtype=np.float32)
        with revealed([double], scene) as depsgraph:

            def points(values: Sequence[Sequence[float]]) -> NDArray[np.float64]:
                writer.write_values(values)
                depsgraph.update()
                evaluated: Any = double.evaluated_get(depsgraph)
                evaluated.pose.bones.foreach_get("head", ends[0].ravel())
                evaluated.pose.bones.foreach_get("tail", ends[1].ravel())
                return transformed(
                    ends[:, counts].reshape(-1, 3), evaluated.matrix_world, np.float64
                )

            yield points
    finally:
        bpy.data.objects.remove(double)
