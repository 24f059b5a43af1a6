"""Measures the opening under or through an obstacle, along the line that the body would take."""

import math
from typing import NamedTuple

from mathutils import Vector

from ..geometry import UP, flat
from .capsule import Capsule
from .obstacle import Obstacle

_DEEPEST = 3.0  # in body heights: an opening that goes on any further counts as endless
_PAST_THE_FACE = 1.5  # in radii: a ray at the knee must get this far, or there is no opening
_LEAST_SQUARE = 0.3  # a cosine: it bounds how far that ray is lengthened for a slanting approach


class Opening(NamedTuple):
    clearance: float  # from the ground to the lowest thing overhead
    depth: float  # square to the obstacle's face; infinite when no end is in range
    leads_through: bool  # there is ground all the way, and no wall closes it


def opening_under(
    capsule: Capsule, position: Vector, facing: Vector, obstacle: Obstacle
) -> Opening | None:
    """None if the obstacle reaches down to a step's height, or is all above the head."""
    world, step, inward = capsule.world, capsule.highest_step, -obstacle.normal
    to_face = (obstacle.base - position).dot(inward) / max(_LEAST_SQUARE, facing.dot(inward))
    if world.ray(position + UP * step, facing, to_face + capsule.radius * _PAST_THE_FACE):
        return None
    clearance, near, far, spot = math.inf, math.inf, -math.inf, position
    for index in range(1, math.ceil((to_face + capsule.height * _DEEPEST) / capsule.radius)):
        ground = capsule.ground(spot + facing * capsule.radius + UP * step, step * 2)
        low = [] if ground is None else _overhead(capsule, spot := ground.point)
        lowest = min((point.z - spot.z for point in low), default=math.inf)
        if ground is None or lowest <= step + capsule.tolerance:
            return Opening(clearance, far - near, False) if far >= near else None
        if not low and index * capsule.radius > to_face:
            return Opening(clearance, far - near, True) if far >= near else None
        alongs = [point.dot(inward) for point in low]
        clearance, near, far = min(clearance, lowest), min([near, *alongs]), max([far, *alongs])
    return Opening(clearance, math.inf, True)


def _overhead(capsule: Capsule, spot: Vector) -> list[Vector]:
    """The low point of each triangle that a body standing here would be in the way of."""
    knee = spot + UP * capsule.highest_step
    roof = capsule.world.ray(knee, UP, capsule.height - capsule.step_height)
    rise = roof.distance + capsule.tolerance if roof else capsule.height - capsule.step_height
    touches = capsule.world.overlap(knee, math.hypot(rise, capsule.radius))
    return [
        touch.point
        for touch in touches
        if flat(touch.point - spot).length < capsule.radius - capsule.tolerance
        and capsule.step_height < touch.point.z - spot.z < capsule.height + capsule.tolerance / 2
    ]
