"""The scanner's rays, recorded so that a decision can be drawn."""

from collections.abc import Callable
from typing import NamedTuple

from mathutils import Vector

from ..geometry import DOWN, UP
from .cracks import over_cracks
from .protocol import Hit, World

_BISECTIONS = 8  # finds a boundary to 1/256 of the span, which is under a millimetre


class ScanRay(NamedTuple):
    start: Vector
    end: Vector
    hit: bool


class Probe:
    def __init__(self, world: World) -> None:
        self.world = world
        self._cast: list[tuple[Vector, Vector, float, Hit | None]] = []

    @property
    def rays(self) -> list[ScanRay]:
        return [
            ScanRay(origin, hit.point if hit else origin + direction * distance, hit is not None)
            for origin, direction, distance, hit in self._cast
        ]

    def ray(self, origin: Vector, direction: Vector, distance: float) -> Hit | None:
        hit = self.world.ray(origin, direction, distance)
        self._cast.append((origin, direction, distance, hit))
        return hit

    def ground(self, point: Vector, rise: float, fall: float, crack: float = 0.0) -> Hit | None:
        """The first surface on the way down from `rise` over `point` to `fall` under it.

        Gaps up to `crack` wide count as filled, unless the ray meets something as high as `point`.
        """
        origin, distance = point + UP * rise, rise + fall
        hit = self.world.ray(origin, DOWN, distance)
        if crack and (hit is None or hit.distance > rise + crack / 2):
            hit = over_cracks(self.world, origin, distance, hit, crack)
        self._cast.append((origin, DOWN, distance, hit))
        return hit

    def boundary(self, holds: Callable[[float], bool], inside: float, outside: float) -> float:
        """`bisected`, without recording its rays, which would only clutter the drawing."""
        drawn = len(self._cast)
        found = bisected(holds, inside, outside, _BISECTIONS)
        del self._cast[drawn:]
        return found


def bisected(holds: Callable[[float], bool], inside: float, outside: float, times: int) -> float:
    """The last value for which `holds`, on the way from `inside` to `outside`."""
    for _ in range(times):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside


def where_it_ends(
    holds: Callable[[float], bool], stride: float, strides: int, times: int
) -> float | None:
    """Steps out from 0 until `holds` fails, and bisects that stride. None if it never fails."""
    for count in range(1, strides + 1):
        if not holds(count * stride):
            return bisected(holds, (count - 1) * stride, count * stride, times)
    return None
