"""What lies behind an edge whose top is too narrow for a plain mount."""

import math
from typing import NamedTuple

from mathutils import Vector

from ..collision.capsule import Capsule, GroundContact
from ..collision.probe import where_it_ends
from ..geometry import DOWN, UP
from .network import ClimbPoint

# Metres at size 1.
_STRIDE, _HALVINGS = 0.04, 5  # of the rays that measure a top: less than a handrail
_KNEE = 0.4  # a wall behind the top is sought this far over it
_CLEAR_OF_THE_WALL = 0.07  # between the far face and a body that drops behind it
_LEAST_DROP, _LETS_GO = 0.12, 0.3  # below the top: the highest floor, and the feet as they leave
DROP_SPEED = (1.1, 1.6)  # m/s at size 1, forwards and downwards, as they leave


class TopCut(NamedTuple):
    """A cut through a top, square to its edge."""

    depth: float  # infinite if it goes on
    height: float  # of its highest point
    is_walled: bool  # it ends at a wall, and not at a drop


class Descent(NamedTuple):
    """A drop from a thin top to the ground behind it."""

    feet: Vector  # as the body lets go
    velocity: Vector
    ground: GroundContact


def cut_behind(capsule: Capsule, point: ClimbPoint, deepest: float, size: float) -> TopCut:
    world, step, stride = capsule.world, capsule.step_height, _STRIDE * size
    wall = world.ray(
        point.position + point.normal * stride + UP * (_KNEE * size),
        -point.normal,
        deepest + stride * 2,
    )
    heights = [point.position.z]

    def has_top(depth: float) -> bool:
        hit = world.ray(point.position - point.normal * depth + UP * step, DOWN, step * 1.4)
        heights.extend([hit.point.z] if hit else [])
        return hit is not None

    limit = wall.distance - stride if wall else deepest + stride
    depth = where_it_ends(has_top, stride, math.ceil(limit / stride - 0.5) - 1, _HALVINGS)
    if depth is not None:
        return TopCut(depth, max(heights), False)
    return TopCut(limit if wall else math.inf, max(heights), wall is not None)


def descent_from(
    capsule: Capsule, far_edge: Vector, onward: Vector, deepest: float, size: float
) -> Descent | None:
    """None unless the ground is safe: no deeper than `deepest`, and there all along the drift."""
    over = far_edge + onward * (capsule.radius + _CLEAR_OF_THE_WALL * size)
    over.z -= _LEAST_DROP * size
    fall = deepest - _LEAST_DROP * size + capsule.tolerance
    if (ground := capsule.stand(over, 0.0, fall)) is None:
        return None
    feet = over.copy()
    feet.z = max(ground.position.z, far_edge.z - _LETS_GO * size)
    drift = onward * (capsule.radius * 2)
    is_walled = capsule.world.ray(ground.position + UP * capsule.radius * 2, onward, drift.length)
    if not (is_walled or capsule.ground(over + drift, fall)) or not capsule.fits(feet):
        return None
    return Descent(feet, (onward * DROP_SPEED[0] + DOWN * DROP_SPEED[1]) * size, ground)
