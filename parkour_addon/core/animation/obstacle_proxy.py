"""An obstacle as a few planes, in its own frame: X along the edge, Y inwards and Z up.

The origin is on the front edge. A move's path and pins are fitted to it.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from mathutils import Vector

from ..geometry import FORWARD, UP, ease, lerp, progress

_SHORTEST_SLOPE = 0.1  # metres: ground is never taken to change height over less
_OUT_OF_REACH = 1e3  # metres: where the face of an obstacle that is not there is put


class Plane(NamedTuple):
    point: Vector
    normal: Vector

    def distance(self, point: Vector) -> float:
        return (point - self.point).dot(self.normal)

    def height_at(self, point: Vector) -> float:
        return point.z - self.distance(point) / self.normal.z


@dataclass(frozen=True, slots=True)
class ObstacleProxy:
    floor: Plane
    top: Plane
    front: Plane
    landing: Plane  # the ground where the move ends
    depth: float = math.inf

    def ground_under(self, point: Vector, ramp: float) -> float:
        """The height of the floor, top or landing, joined by ramps of this length."""
        if point.y <= -ramp:
            return self.floor.height_at(point)
        top = self.top.height_at(point)
        if 0.0 <= point.y <= self.depth:
            return top
        if point.y <= self.depth:
            return lerp(self.floor.height_at(point), top, ease(progress(point.y, -ramp, 0.0)))
        beyond = ease(progress(point.y, self.depth, self.depth + ramp))
        return lerp(top, self.landing.height_at(point), beyond)


def open_ground(start: Vector, end: Vector) -> ObstacleProxy:
    """A proxy that is only the ground between two points, the second ahead of the first."""
    slope = (end.z - start.z) / max(end.y - start.y, _SHORTEST_SLOPE)
    ground = Plane(start, (UP - FORWARD * slope).normalized())
    return ObstacleProxy(ground, ground, Plane(FORWARD * _OUT_OF_REACH, -FORWARD), ground)
