"""How a body hangs at one climb point, and the room that its trunk and its limbs take up."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mathutils import Vector

from ..collision.protocol import Collider
from ..geometry import FORWARD, constant, yaw_of, yaw_rotation
from .network import ClimbPoint

# The built-in hangs, in metres at size 1, from the point: right, into the wall and up.
BRACED_HIPS = constant(0.0, -0.43, -0.86)
FREE_HIPS = constant(0.0, -0.26, -0.93)
FOOTHOLD = constant(0.16, 0.0, -1.22)


class BodyPart(NamedTuple):
    braced: Vector  # from the hips
    free: Vector
    radius: float


def _part(braced: tuple[float, ...], free: tuple[float, ...], radius: float) -> BodyPart:
    return BodyPart(constant(*braced), constant(*free), radius)


# The head, the chest, the pelvis and the thighs; then an upper arm and a thigh on each side.
SPINE_PARTS = (
    _part((0.0, 0.15, 0.69), (0.0, 0.02, 0.71), 0.11),
    _part((0.0, 0.09, 0.35), (0.0, 0.01, 0.36), 0.14),
    _part((0.0, 0.0, 0.0), (0.0, 0.0, 0.0), 0.15),
    _part((0.0, 0.0, -0.36), (0.0, 0.0, -0.36), 0.12),
)
BODY_PARTS = SPINE_PARTS + tuple(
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
    feet: Vector | None = None  # the character's position, for a hang taken from a rail
    lean: float = 0.0  # radians by which the body is tipped about the hands, to clear a ladder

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

    def braced_on_nothing(self) -> "Hang":
        """As it would be with a wall for the feet."""
        turn, size = yaw_rotation(self.yaw), self.size
        left, right = (Vector((FOOTHOLD.x * sign, 0.0, FOOTHOLD.z)) * size for sign in (-1, 1))
        feet = (self.point.position + turn @ left, self.point.position + turn @ right)
        return self._replace(footholds=feet, hips=self.point.position + turn @ (BRACED_HIPS * size))

    def spheres(self) -> list[tuple[Vector, float]]:
        """The room that the body takes up."""
        centres = body_centres(self.hips, self.yaw, self.freedom, self.size)
        return [(at, part.radius * self.size) for at, part in zip(centres, BODY_PARTS, strict=True)]


def body_centres(hips: Vector, yaw: float, freedom: float, size: float) -> list[Vector]:
    turn = yaw_rotation(yaw)
    return [hips + turn @ (part.braced.lerp(part.free, freedom) * size) for part in BODY_PARTS]


class _HangJoints(NamedTuple):
    """The right side of a built-in hang at size 1: right, into the wall and up."""

    shoulder: Vector  # from between the hands
    elbow: Vector  # for hands that are together
    hip: Vector
    knee: Vector
    foot: Vector


_BRACED = _HangJoints(
    constant(0.18, -0.32, -0.43),
    constant(0.245, -0.16, -0.25),
    constant(0.09, -0.45, -0.97),
    constant(0.36, -0.16, -0.95),
    constant(0.14, -0.16, -1.3),
)
_FREE = _HangJoints(
    constant(0.18, -0.24, -0.5),
    constant(0.245, -0.135, -0.27),
    constant(0.1, -0.25, -1.05),
    constant(0.12, -0.1, -1.45),
    constant(0.1, -0.22, -1.95),
)
_ELBOW_SPREAD = 0.5  # how far an elbow follows its hand outwards
_WRIST = constant(0.0, -0.06, -0.05)  # from its grip
_ANKLE = constant(0.0, -0.08, -0.08)  # from its foothold
_LETTING_GO = 0.08  # metres at size 1: how far the hands come off the wall between two hangs


class Chain(NamedTuple):
    """An arm or a leg."""

    root: Vector
    bend: Vector
    end: Vector


def limb_chains(hang: Hang) -> list[Chain]:
    """The left arm and leg, then the right, from the hips in the hang's own frame."""
    shape, size, back = _FREE if hang.freedom else _BRACED, hang.size, yaw_rotation(-hang.yaw)
    grips = [back @ (grip - hang.hips) for grip in hang.grips]
    centre = grips[0].lerp(grips[1], 0.5)
    chains = []
    for side, (sign, grip) in enumerate(zip((-1.0, 1.0), grips, strict=True)):
        scale = Vector((sign, 1.0, 1.0)) * size
        shoulder, elbow, hip, knee, foot = (centre + joint * scale for joint in shape)
        elbow += (grip - centre) * _ELBOW_SPREAD
        if hang.footholds:
            foot = back @ (hang.footholds[side] - hang.hips) + _ANKLE * size
        chains += [Chain(shoulder, elbow, grip + _WRIST * size), Chain(hip, knee, foot)]
    return chains


def placed(chains: Iterable[Chain], hips: Vector, yaw: float) -> list[Chain]:
    turn = yaw_rotation(yaw)
    return [Chain(hips + turn @ a, hips + turn @ b, hips + turn @ c) for a, b, c in chains]


def blended(start: list[Chain], end: list[Chain], share: float, size: float) -> Iterator[Chain]:
    lift = FORWARD * (-_LETTING_GO * size * min(1.0, 6 * share * (1 - share)))
    for index, (first, last) in enumerate(zip(start, end, strict=True)):
        root, bend, tip = (a.lerp(b, share) for a, b in zip(first, last, strict=True))
        yield Chain(root, bend, tip if index % 2 else tip + lift)
