"""A ParkourAction as the core sees it: when a move applies, and how it meets the obstacle."""

import math
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from mathutils import Vector

from ..motion.clip import Clip


class Trigger(Enum):
    OBSTACLE = "Jump at an obstacle whose height, depth and tag fit"
    DROP = "Leaving an edge, by itself or on Jump; the height band is the drop's"


class Finish(Enum):
    ON_TOP = "Ends standing on the obstacle, and needs room there"
    BEYOND = "Ends on the ground behind the obstacle, and needs room there"


class Mirror(Enum):
    NEVER = "Always play the clip as it is"
    LEFT_HALF = "Mirror the clip when it begins on the obstacle's left half"
    ALWAYS = "Always mirror the clip"


class Target(Enum):
    FRONT_EDGE = "The near edge of the obstacle's top"
    FAR_EDGE = "The far edge of the obstacle's top"
    LANDING = "The ground where the move ends"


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


class Window(NamedTuple):
    """Between two times the body is carried so that one limb arrives on its target."""

    limb: str  # a key of LIMBS
    target: Target
    start: float  # fractions of the clip
    end: float
    offset: Vector  # from the target: side, forward and up, in the obstacle's frame
    weights: Vector  # side, forward and up


class Variant(NamedTuple):
    height: float  # the variant nearest to the obstacle's height plays
    clip: Clip  # trimmed, joined and retargeted


@dataclass(frozen=True, eq=False)
class Action:
    """Lengths are already multiplied by the character's size."""

    name: str
    trigger: Trigger
    variants: tuple[Variant, ...]  # empty when the clip is missing
    windows: tuple[Window, ...] = ()
    height: Band = Band()
    depth: Band = Band()
    tag: str = ""
    finish: Finish = Finish.ON_TOP
    turn_to_obstacle: bool = True
    mirror: Mirror = Mirror.NEVER
    blend_time: float = 0.2
    control_delay: float = 0.0

    def clip_for(self, height: float) -> Clip:
        return min(self.variants, key=lambda variant: abs(variant.height - height)).clip
