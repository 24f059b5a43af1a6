"""How a body is placed at one spot of a rail, and the room that it takes up."""

from typing import NamedTuple

from mathutils import Quaternion, Vector

from ..animation.humanoid import HANGING_LEGS
from ..geometry import DOWN, UP, clamp, constant, flat, right_of, yaw_of, yaw_rotation
from .rails import Rail, RailKind

# Metres at size 1. The hips of the built-in clips, from between the hands: right, forward and up.
HIPS = {
    RailKind.LADDER: constant(0.0, -0.42, -0.62),
    RailKind.PIPE: constant(0.0, -0.41, -0.64),
    RailKind.ROPE: constant(0.0, -0.25, -0.68),
    RailKind.BAR: constant(0.0, 0.0, -1.0),
    RailKind.ZIP_LINE: constant(0.0, 0.0, -1.0),
}
_BRACED_LEGS = 0.75  # from the hips down to the lower foot on a ladder or a pipe
_OVER_THE_HANDS = 0.3  # the body follows the chord of a bent rail from here down to its feet
# From the hips, with radii: the head, the chest, the pelvis, the thighs and the shoulders.
_PARTS = (
    (constant(0.0, 0.03, 0.7), 0.11),
    (constant(0.0, 0.02, 0.35), 0.14),
    (constant(0.0, 0.0, 0.0), 0.15),
    (constant(0.0, 0.03, -0.36), 0.13),
    (constant(-0.17, 0.02, 0.48), 0.09),
    (constant(0.17, 0.02, 0.48), 0.09),
)
_SHINS = (constant(0.0, 0.0, -0.68), 0.12)  # of legs that hang free
_LEAST_STEEPNESS = 0.5  # a pipe may have a level foot or neck, and a rope a tail on the floor
LEVEL = Quaternion().freeze()


class Grip(NamedTuple):
    """In world space, with the rail where it is now."""

    rail: Rail
    along: float  # of the spot between the hands
    normal: Vector  # horizontal, from the rail to the climber's back
    size: float
    tilt: Quaternion = LEVEL  # of a swing, about the pivot

    @property
    def yaw(self) -> float:
        return yaw_of(-self.normal)

    @property
    def pivot(self) -> Vector:
        return self.rail.line[-1] if self.rail.kind is RailKind.ROPE else self.rail.at(self.along)

    @property
    def swing_length(self) -> float:
        return swing_length(self.rail, self.along, self.size)

    def at(self, along: float) -> Vector:
        """Of the rail. A rope goes along with the swing."""
        if self.rail.kind is not RailKind.ROPE:
            return self.rail.at(along)
        return self.pivot + self.tilt @ (self.rail.at(along) - self.pivot)

    def frame(self) -> tuple[Vector, Quaternion]:
        """The origin and the rotation of the clip's space."""
        rail, turn = self.rail, yaw_rotation(self.yaw)
        if not rail.kind.is_braced:
            return self.at(self.along), self.tilt @ turn
        legs = (_BRACED_LEGS - HIPS[rail.kind].z) * self.size
        low, high = (
            rail.at(clamp(self.along + each, 0.0, rail.length))
            for each in (-legs, _OVER_THE_HANDS * self.size)
        )
        up = (high - low).normalized()
        origin = low + up * (rail.at(self.along) - low).dot(up)
        return origin + self.normal * rail.radius, UP.rotation_difference(up) @ turn

    @property
    def steepness(self) -> float:
        """How much the body rises for each metre along an upright rail."""
        return max(_LEAST_STEEPNESS, self.rail.tangent(self.along).z)

    @property
    def hips(self) -> Vector:
        origin, turn = self.frame()
        return origin + turn @ (HIPS[self.rail.kind] * self.size)

    @property
    def feet(self) -> Vector:
        """The character's position: where its capsule would be if it let go."""
        if not self.rail.kind.is_braced:
            return self.hips + DOWN * (HANGING_LEGS * self.size)
        origin, turn = self.frame()
        return origin + turn @ ((HIPS[self.rail.kind] + DOWN * _BRACED_LEGS) * self.size)

    def spheres(self) -> list[tuple[Vector, float]]:
        (origin, turn), hips = self.frame(), HIPS[self.rail.kind]
        parts = _PARTS if self.rail.kind.is_braced else (*_PARTS, _SHINS)
        return [(origin + turn @ ((hips + at) * self.size), r * self.size) for at, r in parts]


def normal_for(rail: Rail, along: float, facing: Vector) -> Vector:
    """Of the grip that a body takes if it comes facing this way."""
    if rail.kind.is_braced:
        return rail.normal
    if rail.kind is RailKind.ROPE:
        return -facing if facing.length else rail.normal
    if rail.kind is RailKind.ZIP_LINE:
        return -flat(rail.tangent(along)).normalized()
    across = right_of(flat(rail.tangent(along)).normalized())
    return across if across.dot(facing) <= 0.0 else -across


def swing_length(rail: Rail, along: float, size: float) -> float:
    """From the pivot to the hips."""
    above = rail.length - along if rail.kind is RailKind.ROPE else 0.0
    return above - HIPS[rail.kind].z * size
