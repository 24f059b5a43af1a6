"""What the climb rules need to know about a character."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True, match_args=False)  # which makes the members read-only
class ClimbSettings(Protocol):
    """The settings of a character that decide what it can climb. Lengths include its size."""

    size: float
    capsule_height: float
    capsule_radius: float
    slope_limit: float
    grip_spread: float
    grab_reach: float
    grab_height_min: float
    grab_height_max: float
    move_link_length: float
    corner_link_length: float
    jump_link_length: float
    gap_width: float
    gap_apex: float
    gap_drop: float
    mount_over_depth: float
    mount_over_drop: float
    balance_width_min: float
    sidle_width_min: float
    sidle_width_max: float
