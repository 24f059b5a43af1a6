"""Builds a course from its file in presets/courses."""

from collections.abc import Mapping, Sequence
from typing import Any

import bpy
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.preset_files import preset_names, read_preset
from ..data.arguments import finite_numbers
from ..data.registration import require_registered
from ..data.units import metres_per_unit
from ..features.editing import add_climb_point, link
from .pieces import build_object


def add_course(
    name: str = "demo", location: Sequence[float] | Vector = (0, 0, 0)
) -> bpy.types.Collection:
    """Adds the course as a new collection. It starts at `location` and runs along +Y."""
    require_registered()
    course = _read_course(name)
    scene = bpy.context.scene
    assert scene
    start = Vector(finite_numbers("location", location, 3))
    collection = bpy.data.collections.new(course["name"])
    built = [build_object(t, course["colours"], _units_per_metre()) for t in course["object"]]
    for obj in built:
        obj.location += start
        collection.objects.link(obj)
    scene.collection.children.link(collection)
    for table, obj in zip(course["object"], built, strict=True):
        _add_network(table, obj, start, collection)
    return collection


def _add_network(
    table: Mapping[str, Any],
    wall: bpy.types.Object,
    start: Vector,
    collection: bpy.types.Collection,
) -> None:
    points = {}
    for name, point in table.get("points", {}).items():
        location = start + Vector(point["at"]) * _units_per_metre()
        mount = point.get("mount", False)
        points[name] = add_climb_point(location[:], point["normal"], mount, wall, collection)
        points[name].name = f"{table['name']} {name.replace('_', ' ').title()}"
    for source, target, kind in table.get("links", ()):
        link(points[source], points[target], kind)


def course_waypoints(
    name: str = "demo", location: Sequence[float] | Vector = (0, 0, 0)
) -> list[Vector]:
    """The places that a run of the course passes, in Blender units."""
    points = _read_course(name)["waypoints"]
    start = Vector(finite_numbers("location", location, 3))
    return [start + Vector(point) * _units_per_metre() for point in points]


def _read_course(name: str) -> dict[str, Any]:
    names = preset_names("courses")
    if name not in names:
        raise ParkourError(f"There is no course named {name!r}. Choose from: {', '.join(names)}.")
    return read_preset("courses", name)


def _units_per_metre() -> float:
    assert bpy.context.scene
    return 1 / metres_per_unit(bpy.context.scene)
