"""The numbers of the moves on walls."""

from dataclasses import dataclass
from typing import cast

from ...sim.settings import Settings, Unit, count, number, switch


# fmt: off
@dataclass(frozen=True)
class WallSettings(Settings):
    wall_run: bool = switch(False, "Walls",
        "Run along a wall after a jump, while Jump is held")
    wall_run_up: bool = switch(False, "Walls",
        "Run up a wall that is too high to climb")
    wall_jump: bool = switch(False, "Walls",
        "Jump off a wall in mid-air")
    wall_lean: float = number(15, Unit.ANGLE, 0, 25, "Walls",
        "Furthest that a wall may lean, either way")
    wall_run_speed: float = number(3.0, Unit.SPEED, 0.5, 50, "Walls",
        "Least speed at which a run along a wall, or up one, starts")
    wall_run_reach: float = number(0.5, Unit.LENGTH, 0.2, 1, "Walls",
        "Widest gap between the capsule and a wall at which a wall run starts")
    wall_height_min: float = number(2.0, Unit.LENGTH, 1, 10, "Walls",
        "Lowest wall that is run along, from its bottom to its top")
    wall_run_angle: float = number(45, Unit.ANGLE, 5, 60, "Walls",
        "Steepest heading into a wall at which a wall run starts")
    wall_run_time: float = number(1.2, Unit.TIME, 0.4, 4, "Walls",
        "Longest that a wall run lasts")
    wall_run_height: float = number(1.0, Unit.LENGTH, 0.1, 3, "Walls",
        "How far over its take-off a wall run peaks")
    wall_run_drag: float = number(0.05, Unit.NONE, 0, 0.5, "Walls",
        "Share of its speed that a wall run loses each second")
    wall_run_up_angle: float = number(30, Unit.ANGLE, 0, 50, "Walls",
        "Widest angle to a wall's normal at which a run up it starts")
    wall_run_up_height: float = number(3.5, Unit.LENGTH, 2.6, 5, "Walls",
        "Highest top or hold that a run up a wall gets the hands to")
    wall_jump_reach: float = number(0.4, Unit.LENGTH, 0.2, 1, "Walls",
        "Widest gap between the capsule and a wall at which a wall jump starts")
    wall_jump_speed: float = number(4.0, Unit.SPEED, 1.5, 20, "Walls",
        "Speed away from the wall of a wall jump with nothing to aim at")
    wall_jump_height: float = number(1.0, Unit.LENGTH, 0.5, 5, "Walls",
        "How high a wall jump rises")
    wall_jumps: int = count(2, 1, 4, "Walls",
        "Most wall jumps before landing")
    wall_camera_tilt: float = number(10, Unit.ANGLE, 0, 45, "Walls",
        "How far the first-person camera tilts away from the wall in a wall run")
# fmt: on


def tuning(settings: Settings) -> WallSettings:
    return cast(WallSettings, settings)
