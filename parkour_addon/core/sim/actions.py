"""A ParkourAction as the core sees it: when a move applies, and how it meets the obstacle."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from ..animation.clip import Clip
from ..animation.windows import Window
from ..collision.protocol import tag_key
from ..refusal import Rule

# Metres. Meshes are single precision, so a box built at a band's end measures slightly off it.
BAND_SLACK = 1e-3
SPEED_SLACK = 1e-3  # m/s: a profile that runs at exactly the least speed of a move is fast enough


class Stance(Enum):
    """Chooses the capsule."""

    STANDING = "Needs the Capsule Height"
    CROUCHED = "Needs the Crouch Height"
    LYING = "Needs the Slide Height"


class Finish(Enum):
    ON_TOP = "Ends standing on the obstacle, and needs room there"
    BEYOND = "Ends on the ground behind the obstacle, and needs room there"
    UNDER = "Goes through the opening under the obstacle, and ends on the ground behind it"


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
        return self.low - BAND_SLACK <= value <= self.high + BAND_SLACK

    def nearest_end(self, value: float) -> float:
        """The limit that a value outside the band breaks."""
        return self.low if value < self.low else self.high

    def __str__(self) -> str:
        if math.isinf(self.high):
            return f"{self.low:.2f} or more"
        return f"{self.low:.2f} to {self.high:.2f}" if self.low else f"up to {self.high:.2f}"


_ANY = Band()
BANDS = ("height", "depth", "clearance")  # the conditions that are bands


class Variant(NamedTuple):
    height: float  # the variant nearest to the obstacle's height plays
    clip: Clip  # trimmed, joined and retargeted
    running: Clip | None = None  # the same move, begun from a run


@dataclass(frozen=True, eq=False)
class Conditions:
    """The part of an action that decides whether it is chosen."""

    name: str
    trigger: str  # the id of the move that plays it
    height: Band = _ANY
    depth: Band = _ANY
    tag: str = ""
    finish: Finish = Finish.ON_TOP
    has_clip: bool = True
    clearance: Band = _ANY  # of the opening under the obstacle; a solid one has none
    stance: Stance = Stance.STANDING  # that has to fit through it

    def unmet(
        self, height: float, depth: float = 0.0, tags: Iterable[str] = (), clearance: float = 0.0
    ) -> Rule | None:
        """The first condition that an obstacle or a drop with these measures fails."""
        if not self.height.holds(height):
            return Rule.HEIGHT
        if not self.clearance.holds(clearance):
            return Rule.CLEARANCE
        if self.tag and tag_key(self.tag) not in map(tag_key, tags):
            return Rule.TAG
        if not self.depth.holds(depth):
            return Rule.DEPTH
        return None if self.has_clip else Rule.CLIP


@dataclass(frozen=True, eq=False)
class Action(Conditions):
    """Lengths are already multiplied by the character's size."""

    variants: tuple[Variant, ...] = ()  # empty when the clip is missing
    windows: tuple[Window, ...] = ()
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
