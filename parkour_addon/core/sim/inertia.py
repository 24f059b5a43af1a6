"""How a body with weight changes its velocity on foot, for Acceleration and for routes.

Each function takes the acceleration, since a route keeps to one of its own whatever the setting.
"""

import math

from mathutils import Vector

from ..geometry import NEGLIGIBLE, ZERO, angle_between, clamp, decay, heading, lerp
from .inputs import STEP
from .settings import Settings
from .state import State

ARRIVAL_SECONDS = 0.12  # the body slows for a goal that it would reach in this time
BRAKING_SHARE = 0.9  # of the acceleration, so that some is left for steering while it brakes
_REVERSAL = math.radians(125.0)  # a wider turn is made at a standstill, and not in a curve
_PUSH_OFF = math.radians(70.0)  # from a standstill, it sets off once it faces the way this well
_PIVOT_SPEED = 0.6  # m/s at size 1: any slower is a standstill
_CREEP = 1.2  # of the capsule's skin: a goal any nearer than the skin counts as reached


def creep_speed(settings: Settings) -> float:
    """The least that a goal can ask for."""
    return settings.capsule_skin * _CREEP / ARRIVAL_SECONDS


def lag(settings: Settings) -> float:
    """The seconds by which input smoothing holds the velocity behind the one that is wanted."""
    kept = decay(STEP, settings.input_smoothing)
    return STEP * kept / (1.0 - kept)


def run_up_length(speed: float, acceleration: float) -> float:
    """The ground that it takes to gain a speed or to lose it, besides what smoothing takes."""
    return speed * speed / (2 * acceleration) if acceleration else 0.0


def stopping_distance(speed: float, acceleration: float) -> float:
    """With a gentle end. An acceleration of 0 is no limit."""
    return run_up_length(speed, BRAKING_SHARE * acceleration) + speed * ARRIVAL_SECONDS


def arrival_speed(distance: float, acceleration: float, end: float = ARRIVAL_SECONDS) -> float:
    """The inverse of `stopping_distance`. A shorter `end` is a crisper stop."""
    if not acceleration:
        return distance / ARRIVAL_SECONDS
    braking = BRAKING_SHARE * acceleration
    tail = braking * end
    return math.sqrt(tail * tail + 2 * braking * max(0.0, distance)) - tail


def largest_lead(settings: Settings, acceleration: float) -> float:
    """How far the wanted velocity may be from the drive, for smoothing to keep to the limit."""
    return acceleration * (STEP + lag(settings))


def eased(
    settings: Settings, state: State, drive: Vector, wanted: Vector, acceleration: float
) -> Vector:
    """What to ask for in this step, on the way to `wanted`. The body turns to face it.

    So in a reversal it brakes along its line, turns at a standstill, and then pushes off.
    """
    if wanted.length > NEGLIGIBLE and not state.strafes:
        if drive.length > _PIVOT_SPEED * settings.size:
            wanted = ZERO if angle_between(drive, wanted) > _REVERSAL else wanted
        elif angle_between(heading(state.yaw), wanted) > _PUSH_OFF:
            wanted = wanted.normalized() * min(wanted.length, creep_speed(settings))
    change, most = wanted - drive, largest_lead(settings, acceleration)
    return drive + change * (most / change.length) if change.length > most else wanted


def smoothed_speed(settings: Settings, speed: float, wanted: float) -> float:
    """One step on, along a line that the level chooses."""
    after = lerp(wanted, speed, decay(STEP, settings.input_smoothing))
    most = settings.acceleration * STEP
    return clamp(after, speed - most, speed + most) if most else after
