"""Why a Jump found no action."""

from enum import StrEnum
from typing import Self


class Rule(StrEnum):
    """In the order in which they are checked."""

    NO_OBSTACLE = "no_obstacle"
    NO_ACTION = "no_action"
    NO_CLIMB = "no_climb"
    ANGLE = "angle"
    SLOPE = "slope"
    HEIGHT = "height"
    CLEARANCE = "clearance"
    TAG = "tag"
    DEPTH = "depth"
    CLIP = "clip"
    SPEED = "speed"
    WIDTH = "width"
    ROOM_ON_TOP = "room_on_top"
    ROOM_BEYOND = "room_beyond"
    HEADROOM = "headroom"
    PATH = "path"
    NO_LINK = "no_link"
    REACH = "reach"
    ROOM_TO_HANG = "room_to_hang"
    FALL = "fall"


class Refusal(str):
    """A sentence for people, which also carries its rule and numbers for programs."""

    rule: Rule
    action: str | None  # the action that came nearest to fitting
    obstacle: str | None  # the object's name
    measured: float | None  # in metres, m/s or degrees
    limit: float | None  # the bound that `measured` broke

    def __new__(
        cls,
        text: str,
        rule: Rule = Rule.NO_ACTION,
        *,
        action: str | None = None,
        obstacle: str | None = None,
        measured: float | None = None,
        limit: float | None = None,
    ) -> Self:
        refusal = super().__new__(cls, text)
        refusal.rule, refusal.action, refusal.obstacle = rule, action, obstacle
        refusal.measured, refusal.limit = measured, limit
        return refusal


def shown_length(metres: float) -> str:
    """Of a miss or a margin, which is never shown as nothing."""
    centimetres = max(1, round(metres * 100))
    return f"{centimetres} cm" if centimetres < 100 else f"{metres:.2f} m"
