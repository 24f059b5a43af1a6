"""The numbers of the aimed leaps."""

from dataclasses import dataclass
from typing import cast

from ...sim.settings import Settings, Unit, number


# fmt: off
@dataclass(frozen=True)
class LeapSettings(Settings):
    leap_angle: float = number(25, Unit.ANGLE, 0, 60, "Leaps",
        "Widest angle from the body's facing at which a hold or a post is aimed at")
    post_width_min: float = number(0.25, Unit.LENGTH, 0.1, 2, "Leaps",
        "Smallest top that a post hop lands on")
    post_width_max: float = number(0.8, Unit.LENGTH, 0.1, 2, "Leaps",
        "Largest top that a post hop lands on; a larger one takes a gap jump")
    mantle_reach: float = number(0.5, Unit.LENGTH, 0.3, 1, "Leaps",
        "How far ahead of a body in the air a top can be mantled")
    eject_reach: float = number(3.5, Unit.LENGTH, 0, 20, "Leaps",
        "Farthest hold or landing, from the wall, that an eject is aimed at")
    eject_speed: float = number(3.0, Unit.SPEED, 0.1, 20, "Leaps",
        "Speed away from the wall of an eject with nothing to aim at")
    eject_height: float = number(0.8, Unit.LENGTH, 0.2, 10, "Leaps",
        "How high an eject rises")
# fmt: on


def tuning(settings: Settings) -> LeapSettings:
    return cast(LeapSettings, settings)
