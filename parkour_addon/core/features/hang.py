"""How a body hangs at one climb point."""

from typing import NamedTuple

from mathutils import Vector

from ..collision.protocol import Collider
from ..geometry import constant, yaw_of, yaw_rotation
from .network import ClimbPoint

# The built-in hangs at size 1, from the point: right, into the wall and up.
BRACED_HIPS = constant(0.0, -0.43, -0.86)
FREE_HIPS = constant(0.0, -0.26, -0.93)
FOOTHOLD = constant(0.16, 0.0, -1.22)


class BodyPart(NamedTuple):
    braced: Vector  # from the hips
    free: Vector
    radius: float


def _part(braced: tuple[float, ...], free: tuple[float, ...], radius: float) -> BodyPart:
    return BodyPart(constant(*braced), constant(*free), radius)


SPINE_PARTS = (
    _part((0.0, 0.15, 0.69), (0.0, 0.02, 0.71), 0.11),
    _part((0.0, 0.09, 0.35), (0.0, 0.01, 0.36), 0.14),
    _part((0.0, 0.0, 0.0), (0.0, 0.0, 0.0), 0.15),
    _part((0.0, 0.0, -0.36), (0.0, 0.0, -0.36), 0.12),
)
SIDE_PARTS = tuple(
    part
    for sign in (-1.0, 1.0)
    for part in (
        _part((0.22 * sign, 0.11, 0.5), (0.22 * sign, 0.02, 0.52), 0.09),
        _part((0.2 * sign, 0.12, -0.05), (0.12 * sign, 0.0, -0.2), 0.1),
    )
)


class Hang(NamedTuple):
    """Points are in world space. Pairs are left, then right."""

    point: ClimbPoint
    grips: tuple[Vector, Vector]
    footholds: tuple[Vector, Vector] | None  # None when the feet hang free
    hips: Vector
    has_lip: bool  # there is a top for the fingers to close over
    collider: Collider | None  # None when the point floats
    size: float

    @property
    def yaw(self) -> float:
        """Facing the wall."""
        return yaw_of(-self.point.normal)

    @property
    def freedom(self) -> float:
        """0 braced and 1 free, to blend between the two."""
        return float(self.footholds is None)

    def moved_to(self, point: ClimbPoint) -> "Hang":
        """The same hold on a point that has been carried somewhere else."""
        turn = yaw_rotation(yaw_of(-point.normal) - self.yaw)

        def moved(spot: Vector) -> Vector:
            return point.position + turn @ (spot - self.point.position)

        feet = self.footholds and (moved(self.footholds[0]), moved(self.footholds[1]))
        grips = (moved(self.grips[0]), moved(self.grips[1]))
        return self._replace(point=point, grips=grips, footholds=feet, hips=moved(self.hips))

    def spheres(self) -> list[tuple[Vector, float]]:
        """The room that the body takes up."""
        parts = (*SPINE_PARTS, *SIDE_PARTS)
        centres = body_centres(parts, self.hips, self.yaw, self.freedom, self.size)
        return [(centre, p.radius * self.size) for centre, p in zip(centres, parts, strict=True)]


def body_centres(
    parts: tuple[BodyPart, ...], hips: Vector, yaw: float, freedom: float, size: float
) -> list[Vector]:
    turn = yaw_rotation(yaw)
    return [hips + turn @ (part.braced.lerp(part.free, freedom) * size) for part in parts]
