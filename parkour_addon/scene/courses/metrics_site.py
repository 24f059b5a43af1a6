"""Makes the solids, holds and lettering of a metrics course, from places given in metres."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import bpy
from mathutils import Vector

from ...core.geometry import FORWARD
from ..data.materials import plain_material
from ..data.properties import object_properties
from ..features.editing import add_climb_point, link
from .pieces import build_object

Piece = dict[str, Any]  # as in a course file

_COLOURS = {
    "roof": "#D3DEEA",
    "wall": "#F4F0E8",
    "slate": "#8FA6BF",
    "paint": "#FFFFFF",
    "ink": "#1F2D3D",
    "possible": "#3CCFB4",
    "possible_top": "#BDF2E6",
    "impossible": "#FF7A66",
    "impossible_top": "#FFD3CB",
}
_CURVE_STEPS = 3
_BOLDNESS = 0.012


def piece(
    low: Sequence[float] | Vector, high: Sequence[float] | Vector, colour: str, top: str = ""
) -> Piece:
    return {"low": low, "high": high, "colour": colour, "top": top or colour}


class Site:
    def __init__(self, name: str, origin: Vector, metres_per_unit: float) -> None:
        self.collection = bpy.data.collections.new(name)
        self._origin, self._scale = origin, 1.0 / metres_per_unit

    def solid(
        self, name: str, pieces: list[Piece], tag: str = "", collides: bool = True
    ) -> bpy.types.Object:
        table = {"name": name, "pieces": pieces, "tag": tag, "collide": collides}
        solid = build_object(table, _COLOURS, self._scale)
        solid.location += self._origin
        self.collection.objects.link(solid)
        return solid

    def holds(self, places: list[Vector], wall: bpy.types.Object) -> None:
        """Each has a one-way Jump link to the next."""
        points = []
        for number, place in enumerate(places, start=1):
            point = add_climb_point(self._placed(place), -FORWARD, False, wall, self.collection)
            point.name = f"{wall.name} Point {number}"
            points.append(point)
        for source, target in pairwise(points):
            link(source, target, two_way=False)

    def floor_label(
        self,
        name: str,
        text: str,
        middle: Vector,
        height: float,
        colour: str,
        parent: bpy.types.Object | None = None,
    ) -> bpy.types.Object:
        curve: Any = bpy.data.curves.new(name, "FONT")
        curve.body, curve.size, curve.resolution_u = text, height * self._scale, _CURVE_STEPS
        curve.align_x = curve.align_y = "CENTER"
        curve.offset = curve.size * _BOLDNESS
        curve.materials.append(plain_material(f"Course {colour.title()}", _COLOURS[colour]))
        label = bpy.data.objects.new(name, curve)
        label.parent = parent
        label.location = self._placed(middle) - (parent.location if parent else Vector())
        object_properties(label).collide = False
        self.collection.objects.link(label)
        return label

    def wall_label(
        self,
        name: str,
        text: str,
        middle: Vector,
        height: float,
        colour: str,
        parent: bpy.types.Object,
    ) -> None:
        label = self.floor_label(name, text, middle, height, colour, parent)
        label.rotation_euler.x = math.pi / 2

    def _placed(self, point: Vector) -> Vector:
        return self._origin + point * self._scale
