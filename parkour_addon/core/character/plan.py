"""A move that has been fitted to the level, ready to play."""

from dataclasses import dataclass
from typing import NamedTuple

from mathutils import Matrix, Vector

from ..climb.hang import Hang
from ..geometry import FORWARD, ZERO, yaw_of, yaw_rotation
from ..motion.clip import Clip
from ..motion.matching import Path
from ..motion.pins import Pin
from ..motion.stage import Stage
from ..world.protocol import Collider, World
from .actions import Action


class Placement(NamedTuple):
    """Where a stage's frame lies in the world."""

    origin: Vector
    yaw: float

    def to_world(self, point: Vector) -> Vector:
        return self.origin + yaw_rotation(self.yaw) @ point

    def to_stage(self, point: Vector) -> Vector:
        return self.direction_to_stage(point - self.origin)

    def direction_to_stage(self, direction: Vector) -> Vector:
        return yaw_rotation(-self.yaw) @ direction

    def moved(self, matrix: Matrix | None) -> "Placement":
        if matrix is None:
            return self
        forward = matrix.to_quaternion() @ yaw_rotation(self.yaw) @ FORWARD
        return Placement(matrix @ self.origin, yaw_of(forward))


class Anchor(NamedTuple):
    """A placement kept in a collider's space, so that targets move when the collider does."""

    collider: Collider | None
    planned: Placement
    back: Matrix | None  # undoes the collider's displacement at the time; None for a still one

    def placement(self, world: World) -> Placement:
        now = world.displacement(self.collider) if self.collider else None
        return (
            self.planned
            if now is None or self.back is None
            else self.planned.moved(now @ self.back)
        )


def anchored(world: World, collider: Collider | None, placement: Placement) -> Anchor:
    displacement = world.displacement(collider) if collider else None
    return Anchor(
        collider, placement, None if displacement is None else displacement.inverted_safe()
    )


class Homing(NamedTuple):
    """Keeps a leap from a moving collider, or onto one, on its way to the landing."""

    landing: Anchor
    seconds: float  # of flight
    correction: Vector = ZERO  # a velocity, for what has moved during the take-off


class Hanging(NamedTuple):
    point: int  # in the network
    hang: Hang
    waits_for_up: bool = False  # up was held on arriving, and needs a fresh press


@dataclass(frozen=True, eq=False)
class Plan:
    """Points are in the stage's frame."""

    action: Action
    clip: Clip  # mirrored, if the move is
    anchor: Anchor
    stage: Stage | None  # None on a wall, where limbs keep out of the level itself
    path: Path
    pins: tuple[Pin, ...]
    blend_time: float
    exit_velocity: Vector
    arrival: Hanging | None = None
    has_lip: bool = True  # for the fingers to close over
    homing: Homing | None = None
