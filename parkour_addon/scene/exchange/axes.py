"""Each engine's axes and unit."""

from collections.abc import Sequence
from typing import NamedTuple

from mathutils import Vector

_DECIMALS = 6


class Axes(NamedTuple):
    description: str
    sources: tuple[int, int, int]  # which of Blender's axes each of its own is
    signs: tuple[int, int, int]
    unit: str = "m"
    units_per_metre: float = 1.0

    def written_direction(self, direction: Vector) -> list[float]:
        return [_tidy(value) for value in self._turned(direction)]

    def written_position(self, position: Vector) -> list[float]:
        return [self.written_length(value) for value in self._turned(position)]

    def written_length(self, metres: float) -> float:
        return _tidy(_tidy(metres) * self.units_per_metre)

    def in_blender_axes(self, values: Sequence[float]) -> Vector:
        vector = Vector()
        for value, source, sign in zip(values, self.sources, self.signs, strict=True):
            vector[source] = value * sign
        return vector

    def _turned(self, vector: Vector) -> list[float]:
        return [vector[axis] * sign for axis, sign in zip(self.sources, self.signs, strict=True)]


AXES = {
    "BLENDER": Axes("Right-handed, Z up, in metres", (0, 1, 2), (1, 1, 1)),
    "UNITY": Axes("Left-handed, Y up, in metres", (0, 2, 1), (-1, 1, -1)),
    "GODOT": Axes("Right-handed, Y up, in metres, as in glTF", (0, 2, 1), (1, 1, -1)),
    "UNREAL": Axes("Left-handed, Z up, in centimetres", (0, 1, 2), (1, -1, 1), "cm", 100.0),
}


def _tidy(value: float) -> float:
    return round(value, _DECIMALS) + 0.0  # the sum turns -0 into 0
