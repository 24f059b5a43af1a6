"""Chooses the linear keys that a bake needs, for each channel on its own."""

import bpy
import numpy as np

from ...core.animation.curve_fitting import Fit
from ...core.arrays import Floats
from ...core.progress import Steps
from ..data.channels import Channel
from ..data.curves import Keys
from ..keys.choosing import Group, levers_of, prove
from ..keys.gauge import Gauge
from ..keys.sparse import Motion

_FIRST_SHARE = 0.4  # of the tolerance, for each channel: errors along a limb partly cancel


def linear_keys(
    rig: bpy.types.Object, gauge: Gauge, motion: Motion, true: Floats, tolerance: float
) -> Steps[dict[Channel, Keys]]:
    """For each channel that has more than one row. `true` are the gauge's points to keep near."""
    times, tracks, groups = motion.times, motion.tracks, []
    levers = levers_of(rig, tracks)
    for channel, reach in levers.items():
        weights = np.reshape(reach * motion.strictness.get(channel, 1.0), (-1, 1))
        fit = Fit(
            times, tracks[channel].astype(np.float64), weights, tolerance * _FIRST_SHARE, False
        )
        fit.begin(np.array([], np.intp))
        groups.append(Group([channel], fit))
    yield from prove(gauge, tracks, groups, levers, true, tolerance)
    return {own: Keys(times[fit.keys], tracks[own][fit.keys]) for (own,), fit in groups}
