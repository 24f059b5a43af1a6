"""Why a Jump found no action."""

import math
from enum import StrEnum
from typing import Self

from .geometry import ANGLE_SLACK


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


def too_askew(angle: float, most: float, obstacle: str, action: str = "") -> Refusal | None:
    """Of an approach, in radians. With no `action`, the limit is that of every action."""
    if angle <= most + ANGLE_SLACK:
        return None
    angle, most = math.degrees(angle), math.degrees(most)
    allows = f"{action} allows" if action else "actions allow"
    text = f"Approach angle of {angle:.0f}°; {allows} up to {most:.0f}°"
    return Refusal(
        text, Rule.ANGLE, action=action or None, obstacle=obstacle, measured=angle, limit=most
    )


def too_slow(speed: float, least: float, obstacle: str, action: str) -> Refusal:
    text = f"Running at {speed:.1f} m/s; {action} needs {least:.1f}"
    return Refusal(text, Rule.SPEED, action=action, obstacle=obstacle, measured=speed, limit=least)


def way_blocked(target: str, blocker: str | None = None) -> Refusal:
    cause = "" if blocker is None else f" by '{blocker}'"
    return Refusal(f"The way to '{target}' is blocked{cause}", Rule.PATH, obstacle=target)


def shown_length(metres: float) -> str:
    """Of a miss or a margin, which is never shown as nothing."""
    centimetres = max(1, round(metres * 100))
    return f"{centimetres} cm" if centimetres < 100 else f"{metres:.2f} m"
