"""Asks what is round a rod, in this package's units."""

from collections.abc import Sequence
from itertools import pairwise

from mathutils import Vector

from ...collision.protocol import Hit, World

BODY = 0.2  # the radius of the spheres that stand for a climber: half the depth of a chest
FINGERS = 0.025  # the gap that they need round a rod
_SIN_60 = 3**0.5 / 2
# Its sides, and not its corners, are at a distance of 1.
_HEXAGON = [
    (a / _SIN_60, b)
    for a, b in ((1, 0), (0.5, 1), (-0.5, 1), (-1, 0), (-0.5, -1), (0.5, -1), (1, 0))
]


class Room:
    def __init__(self, world: World, size: float) -> None:
        self._world, self._size = world, size

    def ray(self, origin: Vector, direction: Vector, distance: float) -> Hit | None:
        size = self._size
        hit = self._world.ray(origin * size, direction, distance * size)
        return hit and hit._replace(point=hit.point / size, distance=hit.distance / size)

    def touches(self, centre: Vector, radius: float) -> bool:
        return self._world.nearest(centre * self._size, radius * self._size) is not None

    def is_crossed(self, path: Sequence[Vector]) -> bool:
        """Whether any surface lies across a line through these points."""
        legs = ((start * self._size, (end - start) * self._size) for start, end in pairwise(path))
        return any(self._world.ray(start, leg.normalized(), leg.length) for start, leg in legs)

    def is_ringed(self, centre: Vector, way: Vector, radius: float) -> bool:
        """Whether fingers could close round a rod here: nothing crosses a ring about it."""
        one = way.orthogonal().normalized() * radius
        other = way.cross(one)
        return not self.is_crossed([centre + one * a + other * b for a, b in _HEXAGON])


def is_most(answers: Sequence[bool]) -> bool:
    """A bracket or a branch may spoil a few places along a rail, so most of them decide."""
    return 2 * sum(answers) > len(answers)
