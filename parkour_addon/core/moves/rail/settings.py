"""The numbers of the rails."""

from dataclasses import dataclass
from typing import cast

from ...sim.settings import Settings, Unit, number


# fmt: off
@dataclass(frozen=True)
class RailSettings(Settings):
    ladder_speed: float = number(1.0, Unit.SPEED, 0.1, 2, "Rails",
        "Speed up and down a ladder")
    pipe_speed: float = number(0.7, Unit.SPEED, 0.1, 2, "Rails",
        "Speed up and down a pipe")
    rope_speed: float = number(0.6, Unit.SPEED, 0.1, 2, "Rails",
        "Speed up and down a rope")
    ladder_slide_speed: float = number(3.0, Unit.SPEED, 0.1, 8, "Rails",
        "Speed of a slide down a ladder or a pipe")
    bar_speed: float = number(0.8, Unit.SPEED, 0.1, 2, "Rails",
        "Speed hand over hand, along a bar or to the next")
    bar_reach: float = number(0.6, Unit.LENGTH, 0, 0.8, "Rails",
        "Farthest bar that is reached hand over hand, without a jump")
    swing_reach: float = number(4.0, Unit.LENGTH, 0, 20, "Rails",
        "Farthest hold or landing that a jump from a swing is aimed at")
    zip_speed_min: float = number(2.0, Unit.SPEED, 0.1, 50, "Rails",
        "Least speed along a zip line")
    zip_speed_max: float = number(12.0, Unit.SPEED, 0.1, 50, "Rails",
        "Greatest speed along a zip line")
# fmt: on


def tuning(settings: Settings) -> RailSettings:
    return cast(RailSettings, settings)
