"""Builds a course from its file in presets/courses."""

from collections.abc import Mapping, Sequence
from typing import Any

import bpy
from mathutils import Vector

from ..core.errors import ParkourError
from ..core.preset_files import preset_names, read_preset
from .arguments import finite_numbers
from .climb.editing import add_climb_point, link
from .course_pieces import solids
from .materials import plain_material
from .properties import object_properties
from .registration import require_registered
from .units import metres_per_unit

_TOP_NORMAL_Z = 0.5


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
    built = [_build_object(t, course["colours"], _units_per_metre()) for t in course["object"]]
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


def _build_object(
    table: Mapping[str, Any], colours: Mapping[str, str], scale: float
) -> bpy.types.Object:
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
