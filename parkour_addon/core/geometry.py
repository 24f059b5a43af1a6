"""Small vector and easing helpers. Z is up; a yaw of 0 faces +Y and grows to the left."""

import math
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import NamedTuple

from mathutils import Matrix, Quaternion, Vector
from mathutils.geometry import intersect_point_line

FAR = 1e6  # metres: beyond any level, for a ray or a measure that has no limit
NEGLIGIBLE = 1e-4  # metres, or m/s: a vector this short has no direction worth following
ANGLE_SLACK = 1e-4  # radians: single precision puts an angle that is at a limit slightly past it


TERMINAL_SECONDS = 5.0  # of free fall, after which the speed grows no more


def constant(x: float, y: float, z: float) -> Vector:
    """A vector that is safe to share, because it cannot be changed in place."""
    vector = Vector((x, y, z))
    vector.freeze()
    return vector


ZERO = constant(0, 0, 0)
RIGHT = constant(1, 0, 0)
FORWARD = constant(0, 1, 0)
UP = constant(0, 0, 1)
DOWN = constant(0, 0, -1)


def flat(vector: Vector) -> Vector:
    level = vector.to_3d()  # several times faster than building a new one
    level.z = 0.0
    return level


def square_to(outward: Vector, way: Vector) -> Vector:
    """Of the two ways along a wall that faces `outward`, the one that is nearer to `way`."""
    along = right_of(outward)
    return along if along.dot(way) >= 0.0 else -along


def at_height(point: Vector, height: float) -> Vector:
    moved = point.to_3d()
    moved.z = height
    return moved


def at_most(vector: Vector, length: float) -> Vector:
    return vector * (length / vector.length) if vector.length > length else vector


def right_of(direction: Vector) -> Vector:
    return Vector((direction.y, -direction.x, 0.0))


def heading(yaw: float) -> Vector:
    return Vector((-math.sin(yaw), math.cos(yaw), 0.0))


def yaw_of(direction: Vector) -> float:
    return math.atan2(-direction.x, direction.y)


def yaw_rotation(yaw: float) -> Quaternion:
    return Quaternion((math.cos(yaw / 2), 0.0, 0.0, math.sin(yaw / 2)))


def shortest_turn(start: float, end: float) -> float:
    """The signed angle, within half a turn, that takes one yaw to another."""
    return math.remainder(end - start, math.tau)


def limited_turn(start: float, end: float, most: float) -> float:
    """As much of the shortest turn as `most` allows, either way."""
    return clamp(shortest_turn(start, end), -most, most)


def angle_between(first: Vector, second: Vector) -> float:
    return math.atan2(first.cross(second).length, first.dot(second))


def nearest_between(point: Vector, start: Vector, end: Vector) -> Vector:
    return start.lerp(end, clamp(intersect_point_line(point, start, end)[1], 0.0, 1.0))


def distances_along(points: Iterable[Vector]) -> list[float]:
    """How far along a line each of its points is, measured from above."""
    lengths = (flat(end - start).length for start, end in pairwise(points))
    return list(accumulate(lengths, initial=0.0))


def lift_for(gravity: float, height: float) -> float:
    """The upward speed of a jump that rises to this height."""
    return math.sqrt(2 * gravity * height)


def rise_for(gravity: float, lift: float) -> float:
    """The height to which a jump with this upward speed rises."""
    return lift**2 / (2 * gravity)


def speed_after(speed: float, acceleration: float, distance: float) -> float:
    """Of a body that gains speed steadily over a distance; 0 if it would have stopped sooner.

    It is also the speed from which a body can brake to `speed` in that distance.
    """
    return math.sqrt(max(0.0, speed**2 + 2 * acceleration * distance))


def flight_seconds(gravity: float, lift: float, rise: float) -> float:
    """Until a free flight comes down past this rise. If it never gets so high, until its apex."""
    return (lift + speed_after(lift, gravity, -rise)) / gravity


def ballistic(velocity: Vector, gravity: float, seconds: float) -> tuple[Vector, Vector]:
    """How far a free flight goes in this time, and its velocity at the end."""
    after = velocity + DOWN * (gravity * seconds)
    after.z = max(after.z, -gravity * TERMINAL_SECONDS)
    return (velocity + after) * (seconds / 2), after


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else min(value, high)


def lerp(start: float, end: float, fraction: float) -> float:
    return start + (end - start) * fraction


def progress(value: float, start: float, end: float) -> float:
    """How far `value` is from `start` to `end`, held between 0 and 1."""
    if end == start:
        return 1.0 if value >= end else 0.0
    share = (value - start) / (end - start)
    return 0.0 if share < 0.0 else 1.0 if share > 1.0 else share


def ease(fraction: float, start_slope: float = 0.0, end_slope: float = 0.0) -> float:
    """A cubic from 0 to 1. It never turns back while both slopes are between 0 and 3."""
    rest = 1.0 - fraction
    bow = fraction * rest * (start_slope * rest - end_slope * fraction)
    return fraction * fraction * (3.0 - 2.0 * fraction) + bow


def hump(fraction: float) -> float:
    """A parabola that is 0 at both ends and 1 in the middle."""
    return 4 * fraction * (1 - fraction)


def decay(elapsed: float, duration: float) -> float:
    """The share of a gap that is left when smoothing closes 95% of it in `duration`."""
    return math.exp(-3.0 * elapsed / duration) if duration > 0.0 else 0.0


class Placement(NamedTuple):
    """Where an upright frame, such as a move's or a body's, lies in the world."""

    origin: Vector
    yaw: float

    def to_world(self, point: Vector) -> Vector:
        return self.origin + yaw_rotation(self.yaw) @ point

    def to_local(self, point: Vector) -> Vector:
        return self.direction_to_local(point - self.origin)

    def direction_to_local(self, direction: Vector) -> Vector:
        return yaw_rotation(-self.yaw) @ direction

    def moved(self, matrix: Matrix | None) -> "Placement":
        if matrix is None:
            return self
        forward = matrix.to_quaternion() @ yaw_rotation(self.yaw) @ FORWARD
        return Placement(matrix @ self.origin, yaw_of(forward))
