"""A move that has been fitted to the level, ready to play."""

from dataclasses import dataclass
from typing import NamedTuple

from mathutils import Matrix, Vector

from ..animation.clip import Clip
from ..animation.matching import RootPath
from ..animation.obstacle_proxy import ObstacleProxy
from ..animation.pins import Pin
from ..collision.protocol import Collider, World
from ..geometry import Placement
from .actions import Action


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


@dataclass(frozen=True, eq=False)
class Plan:
    """Points are in the anchor's frame."""

    action: Action
    clip: Clip  # mirrored, if the move is
    anchor: Anchor
    proxy: ObstacleProxy | None  # None on a wall, where limbs keep out of the level itself
    path: RootPath
    pins: tuple[Pin, ...]
    blend_time: float
    exit_velocity: Vector

    def targets(self, world: World) -> tuple[Vector, ...]:
        """Where the limbs of the match windows arrive, in world space."""
        return tuple(map(self.anchor.placement(world).to_world, self.path.targets))
