"""Keys that an animator can polish: Bézier keys on contacts and extremes, shared by each limb."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import bpy
import numpy as np

from ...core.animation.curve_fitting import Fit, extremes
from ...core.animation.humanoid import FINGER_ROLES, HIPS, JOINT, LIMBS
from ...core.arrays import Floats, Ints
from ...core.progress import Steps
from ..data.channels import Channel
from ..data.curves import Keys
from ..rig.rest_pose import RestPose
from .choosing import Group, levers_of, prove
from .gauge import Gauge, Tracks

TRAVEL = "travel"  # the part that carries the whole character
_HIPS, _SPINE = "hips", "spine"
# The error that a part may have at first, by its own estimate, in tolerances. The estimate is high
# for a limb, which is seldom straight. The trunk's error adds to that of every limb.
_LIMB_SHARE, _TRUNK_SHARE = 1.5, 0.7
_FLAT = 1e-3  # in tolerances: a curve that moves the body by less only has rounding errors
_SWING = 5.0  # in tolerances: a smaller swing has no extremes
_SWING_SAMPLES = 48  # a move that is not taken back within these is travel, and no swing


class Motion(NamedTuple):
    """What is to be keyed."""

    times: Floats  # in frames
    tracks: Tracks
    parts: Mapping[str, str]  # the part of the body of each bone; a limb is named after its end
    contacts: Mapping[str, Sequence[int]]  # the samples on which each limb lands or lifts
    strictness: Mapping[Channel, Floats]  # how many times finer a channel must be, on each sample


def body_parts(rest: RestPose) -> dict[str, str]:
    """Fingers are apart from their arm: they move less, and have more curves than the body."""

    def part(role: str) -> str:
        side = role.partition("_")[0]
        if role in FINGER_ROLES:
            return f"{side}_fingers"
        joint = JOINT[role]
        for limb in LIMBS.values():  # with its shoulder, or its toes
            if limb.upper - (not limb.is_leg) <= joint <= limb.end + limb.is_leg:
                return limb.name
        return _HIPS if joint == HIPS else _SPINE

    return {bone: part(role) for role, bone in rest.bones.items()}


def sparse_keys(
    rig: bpy.types.Object, gauge: Gauge, motion: Motion, true: Floats, tolerance: float
) -> Steps[dict[Channel, Keys]]:
    """For each channel that has more than one row. `true` are the gauge's points to keep near."""
    tracks, parts = motion.tracks, dict[str, list[Channel]]()
    levers = levers_of(rig, tracks)
    for channel in levers:
        part = TRAVEL if channel.bone is None else motion.parts.get(channel.bone, "")
        parts.setdefault("" if channel.is_switch else part, []).append(channel)
    groups, kinds = [], []
    for part, channels in parts.items():
        values = np.hstack([tracks[channel] for channel in channels]).astype(np.float64)
        columns = [each for each in channels for _ in tracks[each][0]]
        reaches = values * [levers[each] for each in columns]
        values = np.where(np.ptp(reaches, axis=0) < tolerance * _FLAT, values[0], values)
        ones = np.ones(len(values))
        weights = np.column_stack([levers[c] * motion.strictness.get(c, ones) for c in columns])
        share = _TRUNK_SHARE if part in (TRAVEL, _HIPS, _SPINE) else _LIMB_SHARE
        fit = Fit(motion.times, values, weights, tolerance * share, is_curved=True)
        kinds.append(_main_keys(reaches, motion.contacts.get(part, ()), tolerance))
        fit.begin(np.array(list(kinds[-1]), np.intp))
        groups.append(Group(channels, fit))
    yield from prove(gauge, tracks, groups, levers, true, tolerance)

    keys = {}
    for group, main in zip(groups, kinds, strict=True):
        keyed = np.flatnonzero(group.fit.keys)
        own = [main.get(sample, "BREAKDOWN") for sample in keyed.tolist()]
        arrays = (group.fit.values[keyed], *group.fit.slopes())
        rows, arriving, leaving = (group.apart(array, tracks) for array in arrays)
        for each in group.channels:
            keys[each] = Keys(motion.times[keyed], rows[each], (arriving[each], leaving[each]), own)
    return keys


def _main_keys(reaches: Floats, contacts: Iterable[int], tolerance: float) -> dict[int, str]:
    """The type of each. A part's extremes are those of the curve that swings it the most."""
    keys = dict.fromkeys((0, *contacts, len(reaches) - 1), "KEYFRAME")
    coarse = np.vstack((reaches[::_SWING_SAMPLES], reaches[-1]))
    moved, travelled = (np.abs(np.diff(each, axis=0)).sum(axis=0) for each in (reaches, coarse))
    leading = reaches[:, (moved - travelled).argmax()]
    turns: Ints = extremes(leading, tolerance * _SWING)
    apart = (turn for turn in turns.tolist() if keys.keys().isdisjoint(range(turn - 1, turn + 2)))
    return keys | dict.fromkeys(apart, "EXTREME")
