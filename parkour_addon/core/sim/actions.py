"""A ParkourAction as the core sees it: when a move applies, and how it meets the obstacle."""

import math
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from ..animation.clip import Clip
from ..animation.windows import Window


class Trigger(Enum):
    OBSTACLE = "Jump at an obstacle whose height, depth and tag fit"
    DROP = "Leaving an edge, by itself or on Jump; the height band is the drop's"
    GRAB = "Jump on the ground, under a climb point"
    DROP_TO_HANG = "Drop on top of a ledge, near a climb point"
    HOP_UP = "Taking a link upwards, straight or diagonal"
    HOP_DOWN = "Taking a link downwards, straight or diagonal"
    HOP_LEFT = "Taking a Jump link to the left"
    HOP_RIGHT = "Taking a Jump link to the right"
    SHIMMY_LEFT = "Taking a Move link to the left, round corners too"
    SHIMMY_RIGHT = "Taking a Move link to the right, round corners too"
    MOUNT = "Up, while hanging from a mount point"
    LEAVE_HANG = "Drop, while hanging"
    JUMP = "A free jump; the clip plays as the body rises"
    GAP = "Jump at an edge with a landing beyond; the clip is the take-off"
    CATCH = "Passing a climb point in the air, with Jump held"
    HARD_LANDING = "Landing hard while moving"
    ROLL = "Dodge, while moving"
    BACKSTEP = "Dodge, while standing"


class Finish(Enum):
    ON_TOP = "Ends standing on the obstacle, and needs room there"
    BEYOND = "Ends on the ground behind the obstacle, and needs room there"


class Mirror(Enum):
    NEVER = "Always play the clip as it is"
    LEFT_HALF = "Mirror the clip when it begins on the obstacle's left half"
    READY_FOOT = "Mirror the clip when a runner's other foot is the one ready to push off"
    ALWAYS = "Always mirror the clip"


class Band(NamedTuple):
    """A range that includes its ends."""

    low: float = 0.0
    high: float = math.inf

    def holds(self, value: float) -> bool:
        # Meshes are single precision, so a box built at a band's end measures a hair off it.
        return self.low - 1e-3 <= value <= self.high + 1e-3

    def __str__(self) -> str:
        if math.isinf(self.high):
            return f"{self.low:.2f} or more"
        return f"{self.low:.2f} to {self.high:.2f}" if self.low else f"up to {self.high:.2f}"


_ANY = Band()


class Variant(NamedTuple):
    height: float  # the variant nearest to the obstacle's height plays
    clip: Clip  # trimmed, joined and retargeted
    running: Clip | None = None  # the same move, begun from a run


@dataclass(frozen=True, eq=False)
class Action:
    """Lengths are already multiplied by the character's size."""

    name: str
    trigger: Trigger
    variants: tuple[Variant, ...]  # empty when the clip is missing
    windows: tuple[Window, ...] = ()
    height: Band = _ANY
    depth: Band = _ANY
    tag: str = ""
    finish: Finish = Finish.ON_TOP
    turn_to_obstacle: bool = True
    mirror: Mirror = Mirror.NEVER
    blend_time: float = 0.2
    control_delay: float = 0.0

    def windows_as_played(self, mirrored: bool) -> list[Window]:
        windows = sorted(self.windows, key=lambda window: window.end)
        return [window.mirrored() for window in windows] if mirrored else windows

    @property
    def clips(self) -> list[Clip]:
        return [clip for _, *forms in self.variants for clip in forms if clip]

    def clip_for(self, height: float, running: bool = False) -> Clip:
        variant = min(self.variants, key=lambda variant: abs(variant.height - height))
        return variant.running if running and variant.running else variant.clip
