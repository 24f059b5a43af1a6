"""The solids that a course is written in, and the objects that they make."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import cos, sin, tau
from typing import Any, NamedTuple

import bpy
from mathutils import Vector

from ..data.materials import plain_material
from ..data.properties import object_properties

_ROUND_SIDES = 20
_TOP_NORMAL_Z = 0.5
_Point = tuple[float, float, float]


class Solid(NamedTuple):
    vertices: list[Vector]
    faces: list[Sequence[int]]  # wound outward


def build_object(
    table: Mapping[str, Any], colours: Mapping[str, str], scale: float
) -> bpy.types.Object:
    """One mesh of all the table's pieces, not yet in any collection."""
    vertices: list[Vector] = []
    faces: list[list[int]] = []
    face_pieces: list[Mapping[str, Any]] = []
    for piece in table["pieces"]:
        for solid in solids(piece):
            faces += ([len(vertices) + corner for corner in face] for face in solid.faces)
            vertices += (vertex * scale for vertex in solid.vertices)
            face_pieces += [piece] * len(solid.faces)

    # With its origin in the middle of its base, an obstacle is easy to move and resize.
    xs, ys, zs = zip(*vertices, strict=True)
    origin = Vector(((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2, min(zs)))
    mesh = bpy.data.meshes.new(table["name"])
    mesh.from_pydata([vertex - origin for vertex in vertices], [], faces)

    slots: dict[str, int] = {}
    for polygon, piece in zip(mesh.polygons, face_pieces, strict=True):
        is_top = "top" in piece and polygon.normal.z > _TOP_NORMAL_Z
        polygon.material_index = slots.setdefault(piece["top" if is_top else "colour"], len(slots))
    for colour in slots:
        name = f"Course {colour.replace('_', ' ').title()}"
        mesh.materials.append(plain_material(name, colours[colour]))

    obj = bpy.data.objects.new(table["name"], mesh)
    obj.location = origin
    object_properties(obj).tag = table.get("tag", "")
    object_properties(obj).collide = table.get("collide", True)
    return obj


def solids(piece: Mapping[str, Any]) -> Iterator[Solid]:
    """One for each repeat of the piece."""
    low = Vector(piece["low"])
    size = Vector(piece["high"]) - low
    points, faces = _in_unit_cube(piece)
    arrays = [
        [Vector(step) * index for index in range(count)] for count, *step in piece.get("repeat", ())
    ]
    for offsets in product(*arrays):
        corner = sum(offsets, low)
        yield Solid([corner + size * Vector(point) for point in points], faces)


def _in_unit_cube(piece: Mapping[str, Any]) -> tuple[list[_Point], list[Sequence[int]]]:
    shape = piece.get("shape", "box")
    if shape in ("cylinder", "cone"):
        angles = [tau * side / _ROUND_SIDES for side in range(_ROUND_SIDES)]
        rim = [(0.5 + cos(angle) / 2, 0.5 + sin(angle) / 2, 0.0) for angle in angles]
        if shape == "cylinder":
            return rim + [(x, y, 1.0) for x, y, _ in rim], _prism_faces(_ROUND_SIDES)
        slopes = [(side, (side + 1) % _ROUND_SIDES, _ROUND_SIDES) for side in range(_ROUND_SIDES)]
        return [*rim, (0.5, 0.5, 1.0)], [range(_ROUND_SIDES)[::-1], *slopes]

    steps = piece["steps"] if shape == "stairs" else {"box": 1, "ramp": 0}[shape]
    profile = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0)]
    for step in reversed(range(steps)):
        profile += [(step / steps, (step + 1) / steps), (step / steps, step / steps)]
    if steps:
        profile.pop()  # back at the first point
    points = [(x, y, z) for x in (0.0, 1.0) for y, z in profile]
    for _ in range(("+Y", "-X", "-Y", "+X").index(piece.get("towards", "+Y"))):
        points = [(1 - y, x, z) for x, y, z in points]
    return points, _prism_faces(len(profile))


def _prism_faces(sides: int) -> list[Sequence[int]]:
    walls = [
        (side, (side + 1) % sides, sides + (side + 1) % sides, sides + side)
        for side in range(sides)
    ]
    return [range(sides)[::-1], range(sides, 2 * sides), *walls]
