"""Builds a course from its file in presets/courses, out of boxes, ramps, stairs and the like."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product
from math import cos, sin, tau
from typing import Any, NamedTuple

import bpy
from mathutils import Matrix, Vector

from ...core.errors import ParkourError
from ...core.features.rails import Rail, RailKind
from ...core.geometry import FORWARD, UP, right_of
from ...core.preset_files import preset_names, read_preset
from ..characters.profiles import apply_profile
from ..characters.setup import add_character
from ..data.access import current_scene
from ..data.fields import label_for
from ..data.guards import finite_numbers, require_registered
from ..data.materials import plain_material
from ..data.properties import object_properties
from ..data.units import metres_per_unit
from ..features.editing import add_climb_point, link
from ..features.rails_editing import new_rail

_ROUND_SIDES, _ROD_SIDES = 20, 10
_RUNG_SPACING = 15.0  # in radii of a rung, so that a ladder grows with its climber
_TOP_NORMAL_Z = 0.5  # a face whose normal rises more takes the colour of the top
_Point = tuple[float, float, float]


class Polyhedron(NamedTuple):
    vertices: list[Vector]
    faces: list[Sequence[int]]  # wound outward


class CourseSite:
    """A new collection, and what is built in it from places in metres, counted from `location`."""

    def __init__(
        self, name: str, location: Sequence[float] | Vector, colours: Mapping[str, str]
    ) -> None:
        self._origin, self._colours = Vector(finite_numbers("location", location, 3)), colours
        self.scale = 1 / metres_per_unit(current_scene())
        self.collection = bpy.data.collections.new(name)

    def placed(self, point: Any) -> Vector:
        return self._origin + Vector(point) * self.scale

    def material(self, colour: str) -> bpy.types.Material:
        return plain_material(f"Course {label_for(colour)}", self._colours[colour])

    def point(
        self, wall: bpy.types.Object, name: str, at: Any, normal: Any, mount: bool = False
    ) -> bpy.types.Object:
        point = add_climb_point(self.placed(at), normal, mount, wall, self.collection)
        point.name = name
        return point

    def rail(self, name: str, rail: Rail, colour: str) -> bpy.types.Object:
        """The mesh that shows a rail, with the rail as its child."""
        rods = [
            {"shape": "rod", "ends": ends, "radius": rail.radius, "colour": colour}
            for ends in _rods_of(rail)
        ]
        mesh = self.solid({"name": name, "pieces": rods})
        placed = rail.moved(Matrix.Translation(self._origin / self.scale))
        new_rail(placed, 1 / self.scale, mesh, self.collection)
        return mesh

    def solid(self, table: Mapping[str, Any]) -> bpy.types.Object:
        """One mesh of all the table's pieces."""
        vertices: list[Vector] = []
        faces: list[list[int]] = []
        face_pieces: list[Mapping[str, Any]] = []
        for piece in table["pieces"]:
            for solid in solids(piece):
                faces += ([len(vertices) + corner for corner in face] for face in solid.faces)
                vertices += (vertex * self.scale for vertex in solid.vertices)
                face_pieces += [piece] * len(solid.faces)

        # With its origin in the middle of its base, an obstacle is easy to move and resize.
        xs, ys, zs = zip(*vertices, strict=True)
        origin = Vector(((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2, min(zs)))
        mesh = bpy.data.meshes.new(table["name"])
        mesh.from_pydata([vertex - origin for vertex in vertices], [], faces)

        slots: dict[str, int] = {}
        for polygon, piece in zip(mesh.polygons, face_pieces, strict=True):
            is_top = "top" in piece and polygon.normal.z > _TOP_NORMAL_Z
            polygon.material_index = slots.setdefault(
                piece["top" if is_top else "colour"], len(slots)
            )
        for colour in slots:
            mesh.materials.append(self.material(colour))

        obj = bpy.data.objects.new(table["name"], mesh)
        obj.location = origin + self._origin
        object_properties(obj).tag = table.get("tag", "")
        object_properties(obj).collide = table.get("collide", True)
        assert obj.display
        obj.display.show_shadows = table.get("shadow", True)  # shadows are slow to draw
        self.collection.objects.link(obj)
        return obj


def add_course(
    name: str = "demo", location: Sequence[float] | Vector = (0, 0, 0)
) -> bpy.types.Collection:
    """Adds the course as a new collection. It starts at `location` and runs along +Y."""
    require_registered()
    course = _read_course(name)
    site = CourseSite(course["name"], location, course["colours"])
    built = [site.solid(table) for table in course["object"]]
    current_scene().collection.children.link(site.collection)
    for table, wall in zip(course["object"], built, strict=True):
        points = {
            key: site.point(wall, f"{table['name']} {label_for(key)}", **point)
            for key, point in table.get("points", {}).items()
        }
        for source, target, kind in table.get("links", ()):
            link(points[source], points[target], kind)
    for table in course.get("rail", ()):
        site.rail(table["name"], _rail_of(table), table["colour"])
    return site.collection


def course_profile(name: str) -> str | None:
    """The profile that the course was laid out for; None if any character can run it."""
    profile: str | None = _read_course(name).get("profile")
    return profile


def add_runner(name: str, location: Sequence[float] | Vector = (0, 0, 0)) -> bpy.types.Object:
    """A mannequin that can run the course."""
    profile = course_profile(name)
    rig = add_character(location=location)
    if profile:
        apply_profile(rig, profile)
    return rig


def course_waypoints(
    name: str = "demo", location: Sequence[float] | Vector = (0, 0, 0)
) -> list[Vector]:
    """The places that a run of the course passes, in Blender units."""
    points = _read_course(name)["waypoints"]
    start = Vector(finite_numbers("location", location, 3))
    return [start + Vector(point) * (1 / metres_per_unit(current_scene())) for point in points]


def _read_course(name: str) -> dict[str, Any]:
    names = preset_names("courses")
    if name not in names:
        raise ParkourError(f"There is no course named {name!r}. Choose from: {', '.join(names)}.")
    return read_preset("courses", name)


def _rail_of(table: Mapping[str, Any]) -> Rail:
    line, normal = tuple(map(Vector, table["line"])), Vector(table.get("normal", FORWARD))
    return Rail("", table["name"], RailKind(table["kind"]), line, normal, table["radius"])


def _rods_of(rail: Rail) -> list[tuple[Vector, Vector]]:
    """A ladder has a rung at each end of its line, and evenly between."""
    if rail.kind is not RailKind.LADDER:
        return list(pairwise(rail.line))
    half, spare = right_of(rail.normal) * (rail.width / 2), UP * (rail.radius * 2)
    gaps = max(1, round(rail.length / (rail.radius * _RUNG_SPACING)))
    middles = [rail.at(rail.length * index / gaps) for index in range(gaps + 1)]
    sides = [(middles[0] + side - spare, middles[-1] + side + spare) for side in (-half, half)]
    return [*sides, *((middle - half, middle + half) for middle in middles)]


def solids(piece: Mapping[str, Any]) -> Iterator[Polyhedron]:
    """One for each repeat of the piece."""
    points, faces = _rod(piece) if piece.get("shape") == "rod" else _in_its_box(piece)
    arrays = [
        [Vector(step) * index for index in range(count)] for count, *step in piece.get("repeat", ())
    ]
    for offsets in product(*arrays):
        yield Polyhedron([sum(offsets, point) for point in points], faces)


def _rod(piece: Mapping[str, Any]) -> Polyhedron:
    start, end = map(Vector, piece["ends"])
    turn = (end - start).to_track_quat("Z", "Y")
    angles = (tau * side / _ROD_SIDES for side in range(_ROD_SIDES))
    rim = [turn @ Vector((cos(angle), sin(angle), 0.0)) * piece["radius"] for angle in angles]
    return Polyhedron([at + out for at in (start, end) for out in rim], _prism_faces(_ROD_SIDES))


def _in_its_box(piece: Mapping[str, Any]) -> Polyhedron:
    low = Vector(piece["low"])
    size = Vector(piece["high"]) - low
    points, faces = _in_unit_cube(piece)
    return Polyhedron([low + size * Vector(point) for point in points], faces)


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
