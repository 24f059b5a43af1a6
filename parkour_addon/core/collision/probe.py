"""The scanner's rays, remembered so that a decision can be drawn."""

from collections.abc import Callable
from typing import NamedTuple

from mathutils import Vector

from ..geometry import DOWN, UP
from .protocol import Hit, World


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

    def ground(self, point: Vector, rise: float, fall: float) -> Hit | None:
        """The first surface on the way down from `rise` over `point` to `fall` under it."""
        return self.ray(point + UP * rise, DOWN, rise + fall)

    def boundary(self, holds: Callable[[float], bool], inside: float, outside: float) -> float:
        """The last value for which `holds`, to 1/256 of the span. Its rays would only clutter."""
        drawn = len(self._cast)
        for _ in range(8):
            middle = (inside + outside) / 2
            if holds(middle):
                inside = middle
            else:
                outside = middle
        del self._cast[drawn:]
        return inside
