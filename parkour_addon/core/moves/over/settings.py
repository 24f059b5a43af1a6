"""The numbers of the moves over thin things. Those that generation needs too are in Settings."""

from dataclasses import dataclass
from typing import cast

from ...sim.settings import Settings, Unit, number, switch


# fmt: off
@dataclass(frozen=True)
class OverSettings(Settings):
    climb_over_drop: float = number(3.0, Unit.LENGTH, 0, 30, "Thin Things",
        "Lowest ground that a wall is climbed over to, below its top; with none, it is perched on")
    kong_vault: bool = switch(False, "Freerunning",
        "Dive over deep, low obstacles at a run")
    kong_speed: float = number(3.0, Unit.SPEED, 0.5, 50, "Freerunning",
        "Least speed at which a kong vault starts")
    kong_angle: float = number(30, Unit.ANGLE, 0, 75, "Freerunning",
        "Widest angle to an obstacle's normal at which a kong vault starts")
# fmt: on


def tuning(settings: Settings) -> OverSettings:
    return cast(OverSettings, settings)
