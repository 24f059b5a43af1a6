"""Finds when each hand and foot of a take is planted."""

import math
from typing import NamedTuple

import numpy as np

from ...core.animation.humanoid import LIMBS
from ...core.animation.pose import Figure
from ...core.arrays import Floats, true_spans, yawed
from ...core.geometry import yaw_of
from ..rig.rest_pose import RestPose
from ..run.take import Take

_STILL_SPEED = 0.25  # m/s at size 1: a slower sole stands
_SHORTEST_STAND = 0.04  # seconds: a briefer stop is a foot that changes direction
_ROUNDING = 1e-6  # frames


class Plant(NamedTuple):
    limb: str
    first: int  # in frames from the bake's first
    last: int


def plants_in(take: Take, rest: RestPose, rate: float) -> list[Plant]:
    """A take lists the contacts of its moves. The steps of a gait are found from the soles."""
    unit, plants = rest.skeleton.size / rest.metres_per_unit, []
    for (name, limb), points in zip(LIMBS.items(), _contact_points(take, rest), strict=True):
        listed = np.array([any(c.limb == name for c in frame.contacts) for frame in take.frames])
        joined = listed[:-1] & listed[1:]
        if limb.is_leg:
            speeds = np.linalg.norm(np.diff(points, axis=0), axis=1) / take.step
            joined |= speeds < _STILL_SPEED * unit
        for start, end in true_spans(joined.tolist()):
            first = math.ceil(start * take.step * rate - _ROUNDING)
            last = math.floor(end * take.step * rate + _ROUNDING)
            is_step = (end - start) * take.step >= _SHORTEST_STAND
            if first <= last and (is_step or listed[start:end].any()):
                plants.append(Plant(name, first, last))
    return sorted(plants, key=lambda plant: plant.first)


def _contact_points(take: Take, rest: RestPose) -> list[Floats]:
    """Each limb's palm or sole on each step, in the world."""
    scale, frames = rest.metres_per_unit, take.frames
    figures = (Figure(rest.skeleton, f.pose._replace(hips=f.pose.hips * scale)) for f in frames)
    own = np.array([[each.contact_point(limb)[:] for limb in LIMBS.values()] for each in figures])
    places = np.array([frame.position[:] for frame in frames])
    yaws = np.array([yaw_of(frame.facing) for frame in frames])
    return [places + yawed(points / scale, yaws) for points in own.transpose(1, 0, 2)]
