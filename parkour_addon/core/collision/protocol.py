"""All that the core knows about a level."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from mathutils import Matrix, Vector
from numpy.typing import NDArray

from ..geometry import DOWN

NO_CLIMB = "NoClimb"
KILL = "Kill"


def tag_key(tag: str) -> str:
    """Tags are compared without regard to case or outer spaces."""
    return tag.strip().casefold()


@dataclass(frozen=True, slots=True)
class Collider:
    """One object, or one instance of it."""

    index: int
    name: str
    tags: tuple[str, ...] = ()  # its own first, then those of its instancer and collections

    def has_tag(self, tag: str) -> bool:
        return bool(self.tags) and tag_key(tag) in map(tag_key, self.tags)


class Hit(NamedTuple):
    point: Vector
    normal: Vector  # turned against the ray, whatever the face's winding
    distance: float
    collider: Collider
    from_behind: bool  # the ray met the back of the face


class Touch(NamedTuple):
    """The point of one triangle that is nearest to a sphere's centre."""

    point: Vector
    face_normal: Vector  # as wound: it may point either way
    collider: Collider


class Solid(Protocol):
    """One collider's triangles, for work that reads them all. It never changes."""

    @property
    def collider(self) -> Collider: ...

    @property
    def key(self) -> Hashable:
        """Stays equal while the triangles stay where they are, whatever the collider is called.

        Two copies of a mesh in one place have the same key.
        """

    def corners(self) -> NDArray[np.float64]:
        """(n, 3, 3) in world space, wound as Blender shows them. Each triangle has an area."""


class World(Protocol):
    """Points and directions are in world space, in metres. Directions have unit length."""

    @property
    def trees(self) -> "World":
        """The same level, answered from BVH trees: for all rays but the scanner's."""

    @property
    def lowest(self) -> float | None:
        """The height of the level's lowest point; None if nothing collides."""

    def is_under_everything(self, height: float) -> bool:
        """Whether it is below `lowest`, or below 0 in an empty level. It is cheaper to ask."""

    def solids(self) -> Sequence[Solid]:
        """Every collider, in the order of their indices. Animated ones are where they stand now."""

    def ray(self, origin: Vector, direction: Vector, distance: float) -> Hit | None: ...

    def overlap(self, centre: Vector, radius: float) -> list[Touch]:
        """One touch for each triangle inside the sphere."""

    def nearest(self, centre: Vector, radius: float) -> Touch | None: ...

    def displacement(self, collider: Collider) -> Matrix | None:
        """How an animated collider has moved since the start; None for a still one."""

    def last_motion(self, collider: Collider) -> Matrix | None:
        """How a collider has moved since the last step; None if it has not."""

    @property
    def has_movers(self) -> bool: ...

    def is_mover_near(self, centre: Vector, reach: float) -> bool: ...

    def possible_movers(self, centre: Vector, reach: float) -> list[int]:
        """The indices of at least those animated colliders that ever come within `reach`."""


def ray_between(world: World, start: Vector, end: Vector) -> Hit | None:
    travel = end - start
    return world.ray(start, travel.normalized(), travel.length)


def ground_or_end(world: World, start: Vector, depth: float) -> Vector:
    """The point this far under `start`, or the ground if that comes first."""
    ground = world.ray(start, DOWN, depth)
    return ground.point if ground else start + DOWN * depth


def displacement_of(world: World, collider: Collider | None) -> Matrix | None:
    """None for a still collider, and for none."""
    return world.displacement(collider) if collider else None
