"""The shapes of the three paths, which the moves trace and navigation bounds."""

import math
from typing import NamedTuple

from ...geometry import clamp, lift_for
from ...sim.context import CharacterContext
from ..hang.entries import HIGHEST_CATCH
from ..leap.mantle import mantle_heights
from .settings import WallSettings, tuning

SAG = 0.5  # of the Wall Run Height: how far under its peak a full run ends
LOWEST_ENTRY = 0.5  # of the same: a jump that has fallen further under its take-off is spent
VEER = math.radians(10.0)  # a heading that leads away from the wall by less still runs along it
SHARPEST_BEND = math.cos(math.radians(35.0))  # between two faces of one wall
LEAVING = 1.0  # m/s at size 1: a body that moves away from a wall any faster cannot push off it
KICK_SECONDS = 0.42  # the longest that a wall jump stays at the wall
GATHERING_SECONDS = 0.1  # of that, in which a hand and a foot get to the wall
_QUICKEST_PUSH = 0.2  # seconds
HARDEST_PUSH = 17.2  # m/s² at size 1, against a wall
_INSIDE = 0.15  # metres at size 1: how far inside a mantle's band a run up the wall ends


class Arch(NamedTuple):
    """The height of a wall run over its start: a free fall under a weaker gravity."""

    lift: float
    gravity: float

    @classmethod
    def of(cls, settings: WallSettings, over_take_off: float) -> "Arch":
        height = settings.wall_run_height
        rise = clamp(height - over_take_off, 0.0, height)
        gravity = 2 * ((math.sqrt(rise) + math.sqrt(height * SAG)) / settings.wall_run_time) ** 2
        return cls(lift_for(gravity, rise), gravity)

    def at(self, time: float) -> float:
        return (self.lift - self.gravity * time / 2) * time


def run_length(settings: WallSettings, speed: float, time: float) -> float:
    """How far a wall run that starts at this speed has come."""
    rate = -math.log1p(-settings.wall_run_drag)
    return speed * (-math.expm1(-rate * time) / rate if rate else time)


def push_seconds(settings: WallSettings, inward: float = 0.0) -> float:
    """Of a wall jump, by a body that comes at the wall with this speed."""
    return max(_QUICKEST_PUSH, (settings.wall_jump_speed + inward) / (HARDEST_PUSH * settings.size))


def run_up_rise(context: CharacterContext, top: float) -> float:
    """How high the feet get, up a wall of this height. Only a top in reach is run for."""
    settings, heights = tuning(context.settings), mantle_heights(context)
    rise = settings.wall_run_up_height - HIGHEST_CATCH * settings.size + context.capsule.tolerance
    if heights and top <= settings.wall_run_up_height + context.capsule.tolerance:
        return max(rise, top - heights.high + _INSIDE * settings.size)
    return rise
