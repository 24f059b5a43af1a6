"""A downward ray can slip through a grating or between planks, where a foot cannot."""

import math

from mathutils import Vector

from ..geometry import DOWN, UP, at_height, flat
from .protocol import Hit, World

_MOST_STRIDES = 16  # down one ray; in the open, that is enough for a fall of eight body heights
_LONGEST_STRIDE = 12.0  # in crack widths: a query of that size is still a local one
_CLEAR_OF_A_WALL = 6.0  # in crack widths: such strides follow a wall for four body heights
_ONTO_THE_BAR = 0.03  # of a crack's width: how far past a rim a ray is sure to hit its top


def over_cracks(
    world: World, origin: Vector, distance: float, hit: Hit | None, widest: float
) -> Hit | None:
    """What a downward ray meets once cracks up to `widest` are filled in.

    `hit` is what the ray itself met. The ray is followed in strides that are as long as the room
    round it, until a rim is near enough to be one side of a crack.
    """
    half, end, passed = widest / 2, hit.distance if hit else distance, 0.0
    line = origin
    for _ in range(_MOST_STRIDES):
        if passed >= end:
            break
        centre, room = line + DOWN * passed, min(end - passed + half, widest * _LONGEST_STRIDE)
        if touch := world.nearest(centre, room):
            aside, depth = flat(touch.point - line), origin.z - touch.point.z
            if aside.length <= half and depth >= 0.0:
                if depth >= (end - half if hit else end):
                    break
                rim = touch if line is origin else world.nearest(origin + DOWN * depth, half)
                if rim is None or not 0.0 <= origin.z - rim.point.z <= end:
                    break
                return _filled(world, origin, rim.point, hit, widest) or hit
            room, clear = (touch.point - centre).length, widest * _CLEAR_OF_A_WALL
            if line is origin and room < clear and abs(depth - passed) < half / 2:
                # Beside a wall the strides would be tiny, so a grating is sought further out.
                line = origin - aside.normalized() * (clear - aside.length)
                continue
        passed += math.sqrt(max(room * room - half * half, half * half / 4))
    return hit


def _filled(
    world: World, origin: Vector, rim: Vector, hit: Hit | None, widest: float
) -> Hit | None:
    """The surface across a crack that has `rim` on one side; None if there is no other side."""
    half, margin, side = widest / 2, widest * _ONTO_THE_BAR, flat(rim - origin).normalized()
    # A sphere that fills the widest crack, and just misses the rim itself.
    other = world.nearest(rim - side * (half + margin), half)
    if other is None or (other.point - origin).dot(side) >= 0.0:
        return None
    top = world.trees.ray(rim + side * margin + UP * half, DOWN, widest)
    if top is None or (hit and (top.point - hit.point).dot(top.normal) < half):  # one slope
        return None
    return top._replace(point=at_height(origin, rim.z), distance=origin.z - rim.z)
