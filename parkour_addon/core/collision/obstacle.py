"""What the scanner finds."""

from dataclasses import dataclass
from typing import NamedTuple

from mathutils import Vector

from .probe import Probe
from .protocol import Collider


@dataclass(frozen=True, slots=True)
class Obstacle:
    collider: Collider
    edge: Vector  # on the front edge of the top
    base: Vector  # under the edge, at the height of the ground before it
    normal: Vector  # horizontal, out of the front face
    approach: float  # the angle between the character's facing and the face's inward normal
    height: float  # infinite when the face has no top in range
    top_normal: Vector
    lean: float = 0.0  # how far the face steps back for each metre of height
    depth: float = 0.0  # infinite when there is no far edge in range
    far_edge: Vector | None = None
    landing: Vector | None = None  # the nearest place beyond with room for the body
    room_above: float = 0.0  # clear height over the top
    room_left: float = 0.0  # how far the edge carries on, as far as a body needs
    room_right: float = 0.0


class Scan(NamedTuple):
    reach: float
    obstacle: Obstacle | None
    probe: Probe  # with its rays
