"""Lines and labels that are drawn over everything, and are made afresh for each frame."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import gpu
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from ...core.geometry import FORWARD, RIGHT, UP
from .access import built_in_shader
from .canvas import TEXT, Canvas, Color
from .painter import stroke

_SIDES = 24  # of a circle


class Pen(NamedTuple):
    color: Color
    width: float


HEIGHT = Pen((1.0, 0.86, 0.20, 1.0), 2.5)
TARGET = Pen((0.25, 1.0, 0.45, 1.0), 2.0)


class Label(NamedTuple):
    position: Vector
    text: str
    color: Color = TEXT


class Sketch(NamedTuple):
    """Each pen's points pair up into line segments. It is drawn in Blender units."""

    lines: dict[Pen, list[Vector]]
    labels: list[Label]

    def scaled(self, factor: float) -> "Sketch":
        return Sketch(
            {pen: [point * factor for point in points] for pen, points in self.lines.items()},
            [label._replace(position=label.position * factor) for label in self.labels],
        )

    def draw_lines(self) -> None:
        """With no depth test, since the character's body would hide most of them."""
        shader = built_in_shader("POLYLINE_UNIFORM_COLOR")
        gpu.state.blend_set("ALPHA")
        for pen, points in self.lines.items():
            if points:
                stroke(shader, batch_for_shader(shader, "LINES", {"pos": points}), *pen)
        gpu.state.blend_set("NONE")

    def draw_labels(self) -> None:
        canvas = Canvas()
        for label in self.labels:
            if (place := canvas.place_of(label.position)) is not None:
                canvas.label(label.text, place.x, place.y, label.color)


def segments(path: Iterable[Vector]) -> list[Vector]:
    return [point for segment in pairwise(path) for point in segment]


def arc(
    centre: Vector, start: Vector, towards: Vector, turns: float = 1.0, sides: int = _SIDES
) -> list[Vector]:
    """A path round a circle of so many sides, from the radius `start` and through `towards`."""
    angles = (index * math.tau / sides for index in range(round(turns * sides) + 1))
    return [centre + start * math.cos(angle) + towards * math.sin(angle) for angle in angles]


def ring(centre: Vector, radius: float) -> list[Vector]:
    """The segments of a level circle."""
    return segments(arc(centre, RIGHT * radius, FORWARD * radius))


def ball(centre: Vector, radius: float, sides: int = _SIDES) -> list[Vector]:
    """The segments of a circle round each axis."""
    planes = pairwise(axis * radius for axis in (RIGHT, FORWARD, UP, RIGHT))
    return [point for plane in planes for point in segments(arc(centre, *plane, sides=sides))]
