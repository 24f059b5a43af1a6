"""Measures how a climb point sits on its wall."""

import math

from mathutils import Vector

from ..geometry import DOWN, UP, angle_between, flat, heading
from .network import ClimbPoint
from .rules import ClimbRules

# Lengths for a character of size 1.
SEARCH = 1.0  # for the wall of a point that floats
_UNDER_THE_LIP = 0.04
_PROBE = 0.15
_EDGE_ABOVE = 0.6
_WIDEST_FACING = math.radians(60.0)
_BEARINGS = 12


def wrong_facing(rules: ClimbRules, point: ClimbPoint) -> tuple[Vector, float] | None:
    """The wall's normal, and its degrees from the point's, if the point faces into or along it."""
    bearings = (heading(math.tau * step / _BEARINGS) for step in range(_BEARINGS))
    normals = [normal for each in bearings if (normal := _wall_from(rules, point, each))]
    if not normals:
        return None
    best = min(normals, key=lambda normal: angle_between(normal, point.normal))
    angle = angle_between(best, point.normal)
    return (best, math.degrees(angle)) if angle > _WIDEST_FACING else None


def on_nearest_edge(rules: ClimbRules, point: ClimbPoint) -> ClimbPoint | None:
    """Seen from above and in front, the nearest point of a wall is on its edge."""
    reach = _EDGE_ABOVE * rules.settings.size
    touch = rules.capsule.world.nearest(point.position + (point.normal + UP) * reach, reach * 1.5)
    moved = None if touch is None else point._replace(position=touch.point)
    return moved if moved and rules.unchecked_hang(moved).has_lip else None


def _wall_from(rules: ClimbRules, point: ClimbPoint, side: Vector) -> Vector | None:
    """The normal of the wall under the point, if it is open to this side."""
    world, size = rules.capsule.world, rules.settings.size
    depth, reach = _UNDER_THE_LIP * size, _PROBE * size
    hit = world.ray(point.position + side * reach + DOWN * depth, -side, reach * 1.5)
    if hit is None or flat(hit.normal).length < 0.5:
        return None
    normal = flat(hit.normal).normalized()
    if world.ray(hit.point + normal * (depth / 2) + UP * reach, DOWN, reach):
        return None  # there is a top on this side, so it is the solid one
    # Winding is often wrong, so it decides only for a wall that goes on above the point.
    goes_on = world.ray(hit.point + (normal + UP * 2) * depth, -normal, depth * 2)
    return None if goes_on and hit.from_behind else normal
