"""Skips the steps of a trial flight in which the body can touch nothing."""

import math

from mathutils import Vector

from ..character.character import Body
from ..character.inputs import STEP
from ..character.state import Airborne, State
from ..geometry import UP, flat

_STEPS = (12, 5, 2)  # the longest skip that is clear is taken
_CATCH_RANGE = 1.0  # at size 1: from the head to a point that the hands could catch
_FASTEST_FALL = 4.0  # in seconds of free fall: terminal speed comes soon after


def coasted(body: Body, state: State, wanted: Vector, catches: bool) -> tuple[State, float]:
    """The state some steps on, and the seconds skipped; none if the level is near the arc."""
    mode, settings, capsule = state.mode, body.settings, body.capsule
    if not isinstance(mode, Airborne) or mode.slides:
        return state, 0.0
    control = settings.air_control if mode.steers else 0.0
    is_steady = (wanted - mode.drive).length * control < settings.walk_speed * 0.1
    if not is_steady or -state.velocity.z > settings.gravity * _FASTEST_FALL:
        return state, 0.0
    across = flat(mode.carried.lerp(wanted, control))
    for steps in _STEPS:
        seconds = steps * STEP
        rise = state.velocity.z - settings.gravity * seconds
        travel = (across + UP * ((state.velocity.z + rise) / 2)) * seconds
        middle = state.position + travel / 2
        slack = travel.length / 2 + settings.gravity * seconds**2 / 8
        head = middle + UP * capsule.height
        if catches and body.network.near(head, _CATCH_RANGE * settings.size + slack):
            continue
        if _is_clear(body, middle, slack):
            mode = mode._replace(time=mode.time + seconds, drive=wanted)
            after = state._replace(
                position=state.position + travel, velocity=across + UP * rise, mode=mode
            )
            return after, seconds
    return state, 0.0


def _is_clear(body: Body, position: Vector, slack: float) -> bool:
    """Whether nothing lies within `slack` of the capsule."""
    capsule = body.capsule
    quarter = max(0.0, capsule.height - 2 * capsule.radius) / 4
    reach = capsule.radius + slack
    # The spheres meet where the swollen capsule's side is, and the outer ones cover its ends.
    for index in (0, 2, 4):
        centre = position + UP * (capsule.radius + quarter * index)
        if capsule.world.nearest(centre, math.hypot(reach, quarter)):
            return False
    return True
