"""Tells a stair tread, whose side may be high above the ground, from a ledge."""

from itertools import pairwise

from mathutils import Vector

from ..geometry import DOWN, UP, right_of
from ..world.capsule import Capsule

# Lengths for a character of size 1.
_STRIDE = 0.06
_SHORTEST_TREAD = 0.13
_LONGEST_TREAD = 0.8
_LOWEST_RISER = 0.04
_TALLEST_RISER = 1.4  # in step heights: stairs that must be jumped up are stairs still
_INSET = 0.05


def is_on_tread(capsule: Capsule, position: Vector, normal: Vector, size: float) -> bool:
    """A tread is a short level stretch within a flight: two risers that go the same way."""
    inside = position - normal * (_INSET * size)
    for axis in (right_of(normal), normal):
        ahead = _risers(capsule, inside, axis, size)
        behind = [(-far, -rise) for far, rise in _risers(capsule, inside, -axis, size)]
        flight = pairwise([*reversed(behind), *ahead])
        for (start, first), (end, second) in flight:
            if first * second > 0 and _SHORTEST_TREAD <= (end - start) / size <= _LONGEST_TREAD:
                # From the top or the bottom tread, the flight is all on one side.
                if start < 0 < end or _ends_soon(capsule, inside, axis, start, end, size):
                    return True
    return False


def _ends_soon(
    capsule: Capsule, inside: Vector, axis: Vector, start: float, end: float, size: float
) -> bool:
    """Whether the surface beside a flight is as short as a tread, and so is not a landing."""
    nearest = start if start > 0 else end
    beyond = inside + axis * (nearest * (1.0 - _LONGEST_TREAD * size / abs(nearest)))
    reach = _TALLEST_RISER * capsule.step_height
    ground = capsule.world.ray(beyond + UP * reach, DOWN, reach + _LOWEST_RISER * size)
    return ground is None or ground.point.z - inside.z > _LOWEST_RISER * size


def _risers(capsule: Capsule, start: Vector, way: Vector, size: float) -> list[tuple[float, float]]:
    """The distance and rise of up to two steps, the first of them within a tread's length."""
    reach, stride = _TALLEST_RISER * capsule.step_height, _STRIDE * size
    risers: list[tuple[float, float]] = []
    here, far, limit, missed = start.copy(), 0.0, _LONGEST_TREAD * size, 0
    while far < limit and len(risers) < 2 and missed < 3:
        far += stride
        here += way * stride
        ground = capsule.world.ray(here + UP * reach, DOWN, reach * 2)
        if ground is None:
            missed += 1  # open treads have gaps between them
            continue
        rise = ground.point.z - here.z
        slope = ground.normal.xy.length / max(ground.normal.z, 0.1)
        if abs(rise) > _LOWEST_RISER * size + slope * stride * (missed + 1):
            risers.append((far, rise))
            limit = far + _LONGEST_TREAD * size
        here.z, missed = ground.point.z, 0
    return risers
