"""How the mouse and the sticks respond."""

import math
from typing import NamedTuple

DEGREES_PER_PIXEL = 0.15
# Many sticks cannot reach their full range in every direction.
_FULL_PUSH = 0.97

Pair = tuple[float, float]


class Feel(NamedTuple):
    mouse_speed: float = 1.0
    pad_look_speed: float = 180.0  # degrees a second, with the stick fully pushed
    move_dead_zone: float = 0.15
    look_dead_zone: float = 0.15
    pad_invert_x: bool = False
    pad_invert_y: bool = False


def past_dead_zone(stick: Pair, dead_zone: float) -> Pair:
    """The zone is round, so directions are kept.

    The push rises from nothing at the zone's edge, and is true from twice that far on, so a
    half-pushed stick gives half speed.
    """
    push = math.hypot(*stick)
    if push <= dead_zone:
        return (0.0, 0.0)
    wanted = 1.0 if push >= _FULL_PUSH else min(push, 2.0 * (push - dead_zone))
    return (stick[0] * wanted / push, stick[1] * wanted / push)
