"""Match windows: when in a clip a limb must arrive, and on what."""

import math
from enum import Enum
from typing import NamedTuple

from mathutils import Vector

from .humanoid import other_side
from .track import Track


class MatchTarget(Enum):
    FRONT_EDGE = "The near edge of the obstacle's top"
    FAR_EDGE = "The far edge of the obstacle's top"
    LANDING = "The ground where the move ends"
    HOLD = "The limb's own hold at the climb point"


class Window(NamedTuple):
    """Between two times the body is carried so that one limb arrives on its target."""

    limb: str  # a key of LIMBS
    target: MatchTarget
    start: float  # fractions of the clip
    end: float
    offset: Vector  # from the target: side, forward and up, in the obstacle's frame
    weights: Vector  # side, forward and up

    def mirrored(self) -> "Window":
        offset = Vector((-self.offset.x, self.offset.y, self.offset.z))
        return self._replace(limb=other_side(self.limb), offset=offset)

    def on_top(self, depth: float) -> Vector:
        """From the front edge of a top this deep. A thin one is met in its middle."""
        side, forward, up = self.offset[:]
        if self.target is not MatchTarget.FAR_EDGE or math.isinf(depth):
            return Vector((side, min(forward, depth / 2), up))
        return Vector((side, max(depth + forward, min(-forward, depth / 2)), up))

    def samples(self, track: Track) -> tuple[int, int]:
        """Its start and end, at least one sample apart."""
        end = max(1, track.index(self.end * track.clip.duration))
        return min(end - 1, track.index(self.start * track.clip.duration)), end
