"""Every number that a user can tune, with its unit and limits. The properties mirror it."""

from dataclasses import dataclass, field, fields, replace
from enum import Enum
from math import radians
from typing import Any, NamedTuple


class Unit(Enum):
    NONE = "none"
    LENGTH = "m"
    SPEED = "m/s"
    ACCELERATION = "m/s²"
    TIME = "s"
    ANGLE = "rad"
    TURN_RATE = "rad/s"


class CameraMode(Enum):
    ORBIT = "Circles the character as you look round"
    FIRST_PERSON = (
        "Looks through the character's eyes; looking turns the body, and sideways strafes"
    )
    FIXED = "Follows the character without turning"


class About(NamedTuple):
    group: str
    description: str
    unit: Unit
    low: float
    high: float
    options: type[Enum] | None = None  # for a choice, which is held as a member's name
    is_count: bool = False  # a whole number


_GROWS_WITH_SIZE = (Unit.LENGTH, Unit.SPEED, Unit.ACCELERATION)


def number(default: float, unit: Unit, low: float, high: float, group: str, text: str) -> Any:
    if unit in (Unit.ANGLE, Unit.TURN_RATE):
        default, low, high = radians(default), radians(low), radians(high)
    return field(default=default, metadata={"about": About(group, text, unit, low, high)})


def count(default: int, low: int, high: int, group: str, text: str) -> Any:
    about = About(group, text, Unit.NONE, low, high, is_count=True)
    return field(default=default, metadata={"about": about})


def switch(default: bool, group: str, text: str) -> Any:
    return field(default=default, metadata={"about": About(group, text, Unit.NONE, 0, 1)})


def _choice(default: Enum, group: str, text: str) -> Any:
    about = About(group, text, Unit.NONE, 0, 0, type(default))
    return field(default=default.name, metadata={"about": about})


# fmt: off
@dataclass(frozen=True, slots=True)
class Settings:
    """Defaults suit a 1.8 m character. Angles are written here in degrees and held in radians.

    A move with numbers of its own declares them in a subclass, in its package.
    """

    run_speed: float = number(5.0, Unit.SPEED, 0.1, 50, "Movement",
        "Speed with the stick fully pushed")
    walk_speed: float = number(1.4, Unit.SPEED, 0.1, 50, "Movement",
        "Speed while Shift is held")
    shift_runs: bool = switch(False, "Movement",
        "Walk by default, and run while Shift is held")
    click_to_move: bool = switch(False, "Movement",
        "A click on walkable ground runs there")
    turn_speed: float = number(500, Unit.TURN_RATE, 10, 3600, "Movement",
        "How far the body turns in a second")
    input_smoothing: float = number(0.1, Unit.TIME, 0, 2, "Movement",
        "Time taken to reach the wanted velocity")
    acceleration: float = number(0.0, Unit.ACCELERATION, 0, 100, "Movement",
        "How quickly the character gains speed, brakes and turns; about 7 is human, 0 is no limit")
    gravity: float = number(9.81, Unit.ACCELERATION, 0.1, 100, "Movement",
        "Downward acceleration in the air")
    respawn_depth: float = number(10.0, Unit.LENGTH, 0.5, 1000, "Movement",
        "A fall this far below the level's lowest point respawns the character")

    jump_height: float = number(0.8, Unit.LENGTH, 0.05, 20, "Jumping",
        "Height of a free jump")
    air_control: float = number(0.3, Unit.NONE, 0, 1, "Jumping",
        "Steering in the air: 0 keeps the take-off velocity, and 1 is as on the ground")
    jump_buffer: float = number(0.2, Unit.TIME, 0, 1, "Jumping",
        "How long a press of Jump waits for something to do")
    jump_grace: float = number(0.2, Unit.TIME, 0, 1, "Jumping",
        "How long after running off an edge a press of Jump still jumps")
    gap_width: float = number(4.0, Unit.LENGTH, 0, 30, "Jumping",
        "Widest gap that a gap jump is aimed across, from edge to edge")
    gap_apex: float = number(1.5, Unit.LENGTH, 0.2, 10, "Jumping",
        "Highest that a gap jump rises above its take-off")
    gap_drop: float = number(3.0, Unit.LENGTH, 0, 30, "Jumping",
        "Lowest landing that a gap jump is aimed at, below its take-off")
    roll_landing_speed: float = number(7.0, Unit.SPEED, 0, 100, "Jumping",
        "Landing faster than this rolls when moving, and locks input when not")
    fatal_fall: float = number(0.0, Unit.LENGTH, 0, 1000, "Jumping",
        "Landing from higher than this respawns the character; 0 is no limit")
    roll_speed: float = number(3.0, Unit.SPEED, 0, 20, "Jumping",
        "Least forward speed of a roll")
    roll_lift: float = number(0.0, Unit.SPEED, 0, 10, "Jumping",
        "Upward speed of the dive that begins a dodging roll")
    backstep_speed: float = number(3.0, Unit.SPEED, 0, 20, "Jumping",
        "Backward speed of a backstep")
    jump_dodges: bool = switch(False, "Jumping",
        "On open ground, Jump backsteps when standing, rolls when walking and jumps when running")

    capsule_height: float = number(1.7, Unit.LENGTH, 0.5, 5, "Body",
        "Height of the collision capsule")
    crouch_height: float = number(1.2, Unit.LENGTH, 0.4, 5, "Body",
        "Height of the capsule while crouching")
    slide_height: float = number(0.8, Unit.LENGTH, 0.4, 5, "Body",
        "Height of the capsule while sliding or lying")
    capsule_radius: float = number(0.25, Unit.LENGTH, 0.05, 1, "Body",
        "Radius of the collision capsule")
    capsule_skin: float = number(0.02, Unit.LENGTH, 0.001, 0.2, "Body",
        "Gap kept between the capsule and walls")
    step_height: float = number(0.3, Unit.LENGTH, 0.05, 1, "Body",
        "Highest step that is walked over without an action")
    slope_limit: float = number(45, Unit.ANGLE, 5, 80, "Body",
        "Steepest slope that can be walked or landed on")
    use_ik: bool = switch(True, "Body",
        "Pin hands and feet to their targets, and keep limbs out of the level")

    scan_reach: float = number(0.8, Unit.LENGTH, 0.3, 5, "Scanner",
        "How far ahead obstacles are seen when standing")
    scan_lead: float = number(0.13, Unit.TIME, 0, 1, "Scanner",
        "The reach grows by the ground covered in this time")
    knee_height: float = number(0.25, Unit.LENGTH, 0.05, 1, "Scanner",
        "Height of the lowest forward ray")
    approach_angle: float = number(50, Unit.ANGLE, 0, 75, "Scanner",
        "Widest angle to an obstacle's normal at which an action starts")

    edge_guard: bool = switch(True, "Edges",
        "Stop at deep drops, or run along them, instead of running off")
    edge_drop: float = number(0.75, Unit.LENGTH, 0.1, 20, "Edges",
        "A drop deeper than this is an edge")
    edge_reach: float = number(0.5, Unit.LENGTH, 0.3, 2, "Edges",
        "How far ahead the downward rays look for a drop")
    edge_ray_spacing: float = number(0.2, Unit.LENGTH, 0.01, 1, "Edges",
        "Distance between the three downward rays")
    edge_stop_angle: float = number(60, Unit.ANGLE, 0, 90, "Edges",
        "Within this angle of an edge's normal the character stops; beyond it, it runs along")
    edge_turn_angle: float = number(80, Unit.ANGLE, 10, 180, "Edges",
        "At an edge, a turn wider than this is made on the spot")
    jump_down_angle: float = number(50, Unit.ANGLE, 0, 85, "Edges",
        "Widest angle to an edge's normal at which the character jumps down")
    auto_drop_height: float = number(1.0, Unit.LENGTH, 0, 20, "Edges",
        "Drops up to this deep are jumped without a press of Jump")
    jump_down_drift: float = number(0.5, Unit.NONE, 0.1, 2, "Edges",
        "Forward speed after jumping down, as a share of the run speed")
    landing_time: float = number(0.35, Unit.TIME, 0, 2, "Edges",
        "How long input is locked after landing from an edge")

    grab_height_min: float = number(1.5, Unit.LENGTH, 0.5, 10, "Climbing",
        "Lowest climb point that is grabbed from the ground")
    grab_height_max: float = number(2.85, Unit.LENGTH, 0.5, 10, "Climbing",
        "Highest climb point that is grabbed from the ground")
    grab_reach: float = number(0.8, Unit.LENGTH, 0.3, 3, "Climbing",
        "How far ahead a climb point can be grabbed")
    drop_to_hang_reach: float = number(1.0, Unit.LENGTH, 0.3, 3, "Climbing",
        "How near to a climb point on an edge Drop lowers the character onto it")
    jump_link_length: float = number(1.8, Unit.LENGTH, 0.3, 5, "Climbing",
        "Longest hop between two climb points")
    move_link_length: float = number(0.7, Unit.LENGTH, 0.1, 1.5, "Climbing",
        "Longest shimmy between two climb points")
    corner_link_length: float = number(1.0, Unit.LENGTH, 0.1, 2, "Climbing",
        "Longest shimmy round a corner, in a straight line")
    grip_spread: float = number(0.25, Unit.LENGTH, 0.05, 0.45, "Climbing",
        "Distance from a climb point to each hand, where the hold is long enough")
    regrab_delay: float = number(0.5, Unit.TIME, 0, 5, "Climbing",
        "How long a climb point that was just released cannot be caught")
    grab_pause: float = number(0.3, Unit.TIME, 0, 5, "Climbing",
        "How long after a grab the stick counts as up, if it was held forward all along")

    mount_over_depth: float = number(0.6, Unit.LENGTH, 0, 1, "Thin Things",
        "Thickest parapet or sill that a mount goes over")
    mount_over_drop: float = number(1.5, Unit.LENGTH, 0, 10, "Thin Things",
        "Lowest floor that a mount goes over to, below the top")
    balance_width_min: float = number(0.1, Unit.LENGTH, 0.09, 0.6, "Thin Things",
        "Thinnest top that is balanced on")
    sidle_width_min: float = number(0.15, Unit.LENGTH, 0.12, 0.55, "Thin Things",
        "Narrowest ledge that is sidled along")
    sidle_width_max: float = number(0.5, Unit.LENGTH, 0.12, 0.55, "Thin Things",
        "Widest ledge that is sidled along; a wider one is run on")

    camera_mode: str = _choice(CameraMode.ORBIT, "Camera",
        "The camera that a run starts with")
    camera_distance: float = number(5.0, Unit.LENGTH, 0.5, 50, "Camera",
        "Distance from the camera to the point that it looks at")
    camera_height: float = number(1.0, Unit.LENGTH, 0.1, 5, "Camera",
        "Height above the feet of the point that the camera looks at")
    camera_offset_x: float = number(0.0, Unit.LENGTH, -5, 5, "Camera",
        "Moves the framing to the right")
    camera_offset_y: float = number(0.0, Unit.LENGTH, -5, 5, "Camera",
        "Moves the framing up")
    camera_pitch_min: float = number(-20, Unit.ANGLE, -85, 85, "Camera",
        "Lowest angle of the camera above the character")
    camera_pitch_max: float = number(45, Unit.ANGLE, -85, 85, "Camera",
        "Highest angle of the camera above the character")
    camera_speed_x: float = number(1.0, Unit.NONE, 0.05, 10, "Camera",
        "Multiplies looking left and right")
    camera_speed_y: float = number(1.0, Unit.NONE, 0.05, 10, "Camera",
        "Multiplies looking up and down")
    camera_invert_x: bool = switch(False, "Camera",
        "Swap looking left and right")
    camera_invert_y: bool = switch(False, "Camera",
        "Swap looking up and down")
    camera_collision: bool = switch(True, "Camera",
        "Move the camera in front of walls that would hide the character")
    camera_rings: bool = switch(False, "Camera",
        "Vary the orbit's distance with its pitch, through a low, a middle and a high ring")
    camera_distance_low: float = number(2.5, Unit.LENGTH, 0.5, 50, "Camera",
        "With rings, the distance at the lowest pitch")
    camera_distance_high: float = number(7.0, Unit.LENGTH, 0.5, 50, "Camera",
        "With rings, the distance at the highest pitch")
    camera_swings_back: bool = switch(False, "Camera",
        "Swing the orbit back behind the character when you stop looking round")
    camera_swing_delay: float = number(1.0, Unit.TIME, 0, 10, "Camera",
        "How long after the last look the camera starts to swing back")
    camera_swing_time: float = number(3.0, Unit.TIME, 0.1, 20, "Camera",
        "How long the camera takes to swing back")
    first_person_pitch: float = number(45, Unit.ANGLE, 0, 89, "Camera",
        "How far the first-person camera looks up and down")
    fixed_camera_pitch: float = number(40, Unit.ANGLE, 0, 89, "Camera",
        "Angle of the fixed camera above the character")

    size: float = 1.0  # what the lengths above were multiplied by
# fmt: on

    def sized(self, size: float) -> "Settings":
        """Lengths, speeds and gravity grow together, so every move takes the same time."""
        grown = {
            name: getattr(self, name) * size
            for name, about in about_fields(type(self)).items()
            if about.unit in _GROWS_WITH_SIZE
        }
        return replace(self, size=self.size * size, **grown)


def about_fields(kind: type[Settings]) -> dict[str, About]:
    return {setting.name: setting.metadata["about"] for setting in fields(kind) if setting.metadata}
