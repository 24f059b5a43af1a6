"""Adds keys to groups of channels until the evaluated rig is near enough on every frame."""

from collections.abc import Mapping, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

import bpy
import numpy as np
from numpy.typing import NDArray

from ...core.animation.curve_fitting import Fit
from ...core.arrays import Bools, Floats, Ints
from ...core.progress import Steps, between, finished
from ..data.access import armature_of
from ..data.channels import LOCATION, QUATERNION, Channel
from ..rig.rest_pose import parent_space, world_matrix
from .gauge import Gauge, Tracks

_MARGIN = 0.99  # Blender interpolates in single precision
# In each round, a group that has more than this share of the largest error gains a key. After the
# last, a frame that is still off is keyed outright.
_BLAMED = (0.9, 0.9, 0.8, 0.8, 0.6, 0.6, 0.4, 0.2)
_BATCH = 512  # frames: all of a long take's points at once would need hundreds of megabytes
_NUDGE = 5.0  # in tolerances: how far a group is moved, to see which bones go with it
_FELT = 0.02  # of that nudge
_ASKEW = (0.6, -0.5, 0.7)  # its direction, which is along no bone


class Group(NamedTuple):
    """Channels that are keyed on the same frames, and their values side by side."""

    channels: Sequence[Channel]
    fit: Fit

    def apart(self, values: NDArray[Any], tracks: Tracks) -> dict[Channel, NDArray[Any]]:
        """The columns of `values` for each channel."""
        edges = np.cumsum([tracks[channel].shape[1] for channel in self.channels])
        return dict(zip(self.channels, np.hsplit(values, edges[:-1]), strict=True))


def prove(
    gauge: Gauge,
    tracks: Tracks,
    groups: Sequence[Group],
    levers: Mapping[Channel, float],
    true: Floats,
    tolerance: float,
) -> Steps[None]:
    """Refines the groups until no point is further than `tolerance` from where `true` has it.

    A fit only estimates its error. Errors add up or cancel along a limb, and a control rig passes
    them on in its own way, so the gauge decides. It looks again only at the frames that changed.
    """
    moves = _moved_points(gauge, tracks, groups, levers, tolerance * _NUDGE)
    frames = np.arange(len(true))
    for count, share in enumerate(chain(_BLAMED, repeat(0.0))):
        reduced = dict(tracks)
        for group in groups:
            reduced |= group.apart(group.fit.values, tracks)
        done = 1.0 - 0.5**count
        looking = _furthest_points(gauge, reduced, frames, true)
        points, distances = yield from between(done, (1.0 + done) / 2.0, looking)
        is_off = distances > tolerance * _MARGIN
        off, points = frames[is_off], points[is_off]
        errors = np.array([group.fit.errors[off] for group in groups])
        blamed = errors * moves[:, points]
        errors = np.where(blamed.any(axis=0), blamed, errors)
        allowed, changed = errors.max(axis=0) * share, np.zeros(len(true), bool)
        for (_, fit), own in zip(groups, errors, strict=True):
            if (is_blamed := own > allowed).any():
                before = fit.values.copy()
                fit.allowance[off[is_blamed]] = allowed[is_blamed]
                fit.refine()
                changed |= (fit.values != before).any(axis=1)
        if not (frames := np.flatnonzero(changed)).size:
            return


def _furthest_points(
    gauge: Gauge, tracks: Tracks, frames: Ints, true: Floats
) -> Steps[tuple[Ints, Floats]]:
    """On each frame: which point is the furthest off, and by how much."""
    points, distances = np.empty(len(frames), np.intp), np.empty(len(frames))
    for first in range(0, len(frames), _BATCH):
        batch = slice(first, first + _BATCH)
        shares = first / len(frames), min(1.0, batch.stop / len(frames))
        reading = yield from between(*shares, gauge.read(tracks, frames[batch]))
        gaps = np.linalg.norm(reading.points - true[frames[batch]], axis=2)
        points[batch], distances[batch] = gaps.argmax(axis=1), gaps.max(axis=1)
    return points, distances


def _moved_points(
    gauge: Gauge,
    tracks: Tracks,
    groups: Sequence[Group],
    levers: Mapping[Channel, float],
    nudge: float,
) -> Bools:
    """For each group, which of the gauge's points it moves."""
    rows = {}
    for channel, track in tracks.items():
        rows[channel] = np.repeat(track[len(track) // 2][None], len(groups) + 1, axis=0)
    for row, group in enumerate(groups, 1):
        for channel in group.channels:
            askew = np.resize(_ASKEW, rows[channel].shape[1])
            rows[channel][row] += askew * nudge / levers[channel]
    points = finished(gauge.read(rows, np.arange(len(groups) + 1))).points
    return np.asarray(np.linalg.norm(points[1:] - points[0], axis=2) > nudge * _FELT)


def levers_of(rig: bpy.types.Object, tracks: Tracks) -> dict[Channel, float]:
    """For each channel that has more than one row."""
    return {channel: _lever(rig, channel) for channel in tracks if len(tracks[channel]) > 1}


def _lever(rig: bpy.types.Object, channel: Channel) -> float:
    """Roughly how far the body moves in the world when the channel changes by one."""
    if channel == Channel(None, LOCATION):
        return parent_space(rig).median_scale
    scale, bones = world_matrix(rig).median_scale, armature_of(rig).bones
    if channel.name == LOCATION:
        return scale
    if channel.bone is None or channel.is_switch:
        reach = max(bone.tail_local.length for bone in bones)
    else:
        bone = bones[channel.bone]
        reach = max(
            (b.tail_local - bone.head_local).length for b in (bone, *bone.children_recursive)
        )
    return scale * reach * (2.0 if channel.name == QUATERNION else 1.0)
