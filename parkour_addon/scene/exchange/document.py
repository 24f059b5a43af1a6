"""What a file holds, checked, in Blender's axes and in metres. docs/ has the schema."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mathutils import Vector

from ...core.features.network import ClimbPoint, Direction, LinkKind, Network, direction_between
from ...core.geometry import flat
from ..actions.sets import MOST_ACTIONS, ActionEntry, action_entry
from ..data.properties import LARGEST_SIZE, SMALLEST_SIZE
from ..features.properties import DIRECTIONS
from .json_file import JsonTable

FORMAT, VERSION = "parkour-level", 1
MOST = {
    "points": 50_000,
    "links": 200_000,
    "tags": 50_000,
    "actions": MOST_ACTIONS,
    "traversal_links": 200_000,
}
POINT_ENDS = ("start_point", "end_point")  # of a traversal link
FURTHEST = 1e6  # metres from the origin
_SHORTEST_NORMAL = 1e-3  # a shorter one has lost its direction to rounding
_STEEPEST_NORMAL = 0.02  # its rise, as a share of its length
_LONGEST_MOVE = 3600.0  # seconds
_HEADER = ("$schema", "format", "version", "axes", "unit", "character")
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


class PointEntry(NamedTuple):
    point: ClimbPoint
    parent: str
    table: JsonTable  # for messages


class LinkEntry(NamedTuple):
    source: str  # point ids
    target: str
    kind: str
    two_way: bool
    direction: Direction


def link_entries(network: Network) -> Iterator[LinkEntry]:
    for source, target, kind, direction, two_way in network.links:
        ends = network.points[source].id, network.points[target].id
        yield LinkEntry(*ends, kind.name, two_way, direction)


class TagEntry(NamedTuple):
    kind: str  # "object" or "collection"
    name: str
    tag: str
    collide: bool


class Document(NamedTuple):
    points: dict[str, PointEntry]  # by id
    links: list[LinkEntry]
    tags: list[TagEntry]
    actions: list[ActionEntry]


def read_document(file: JsonTable, with_actions: bool = True) -> Document:
    """Checks everything, even what import does not store."""
    axes = _read_header(file)
    file.units_per_metre = axes.units_per_metre
    tables = {key: file.tables(key, key, most) for key, most in MOST.items()}
    points = _points(tables["points"], axes)
    for table in tables["traversal_links"]:
        _check_traversal_link(table, points)
    return Document(
        points,
        _links(tables["links"], points),
        _tags(tables["tags"]),
        _actions(tables["actions"]) if with_actions else [],
    )


def _read_header(file: JsonTable) -> Axes:
    file.choice("format", (FORMAT,))
    if (version := file.whole_number("version")) != VERSION:
        remedy = "Update the add-on" if version > VERSION else "Export it again"
        raise file.error("version", f"is {version}, and this release reads {VERSION}. {remedy}")
    file.allow((*_HEADER, *MOST))
    name = file.choice("axes", AXES)
    axes = AXES[name]
    if "unit" in file and (unit := file.text("unit")).casefold() != axes.unit:
        raise file.error("unit", f'is "{unit}", and {name} files are in "{axes.unit}". Correct it')
    if "character" in file:
        character = file.table("character")
        character.allow(("name", "size"))
        character.text("name")
        character.number("size", SMALLEST_SIZE, LARGEST_SIZE)
    return axes


def _points(tables: list[JsonTable], axes: Axes) -> dict[str, PointEntry]:
    points: dict[str, PointEntry] = {}
    for table in tables:
        table.allow(("id", "name", "position", "normal", "mount", "parent"))
        if (point_id := table.name("id")) in points:
            raise table.error("id", f'is "{point_id}", as is an earlier point\'s. Give it its own')
        position = axes.in_blender_axes(table.numbers("position", 3, -FURTHEST, FURTHEST))
        normal = axes.in_blender_axes(table.numbers("normal", 3, -1.0, 1.0))
        if normal.length < _SHORTEST_NORMAL or abs(normal.z) > _STEEPEST_NORMAL * normal.length:
            raise table.error("normal", 'is not level. Point it out of the wall, and check "axes"')
        name = table.text("name") if "name" in table else ""
        mount = "mount" in table and table.switch("mount")
        point = ClimbPoint(point_id, name, position, flat(normal).normalized(), mount)
        parent = table.text("parent") if "parent" in table else ""
        points[point_id] = PointEntry(point, parent, table)
    return points


def _links(tables: list[JsonTable], points: Mapping[str, PointEntry]) -> list[LinkEntry]:
    links: dict[LinkEntry, None] = {}
    for table in tables:
        table.allow(("id", "source", "target", "kind", "two_way", "direction"))
        if "id" in table:
            table.name("id")
        source, target = (_link_end(table, key, points) for key in ("source", "target"))
        if source.id == target.id:
            raise table.error("target", "is the link's own source. Name another point")
        direction = direction_between(source, target)
        if "direction" in table:
            direction = DIRECTIONS[table.choice("direction", DIRECTIONS)]
        kind = table.choice("kind", LinkKind.__members__)
        link = LinkEntry(source.id, target.id, kind, table.switch("two_way"), direction)
        if link in links:
            raise table.error("target", "makes this the same as an earlier link. Remove one")
        links[link] = None
    return list(links)


def _link_end(table: JsonTable, key: str, points: Mapping[str, PointEntry]) -> ClimbPoint:
    if (point_id := table.name(key)) not in points:
        raise table.error(
            key, f'is "{point_id}", and no point has that id. Add the point, or remove the link'
        )
    return points[point_id].point


def _tags(tables: list[JsonTable]) -> list[TagEntry]:
    tags: dict[tuple[str, str], TagEntry] = {}
    for table in tables:
        kind = "collection" if "collection" in table else "object"
        table.allow((kind, "tag", "collide", *(("objects",) if kind == "collection" else ())))
        if (kind, name := table.text(kind)) in tags:
            raise table.error(kind, f'is "{name}", as in an earlier entry. Keep one of them')
        if "objects" in table:
            table.texts("objects")
        collide = "collide" not in table or table.switch("collide")
        tags[kind, name] = TagEntry(kind, name, table.text("tag").strip(), collide)
    return list(tags.values())


def _actions(tables: list[JsonTable]) -> list[ActionEntry]:
    actions: dict[str, ActionEntry] = {}
    for table in tables:
        if (action_id := table.name("id")) in actions:
            raise table.error("id", "is also an earlier action's. Give it its own")
        actions[action_id] = action_entry(table)
    return list(actions.values())


def _check_traversal_link(table: JsonTable, points: Mapping[str, PointEntry]) -> None:
    table.allow(("id", "move", "start_position", "end_position", "seconds", *POINT_ENDS))
    for key in filter(table.__contains__, POINT_ENDS):
        _link_end(table, key, points)
    table.name("id")
    table.name("move")
    table.numbers("start_position", 3, -FURTHEST, FURTHEST)
    table.numbers("end_position", 3, -FURTHEST, FURTHEST)
    table.number("seconds", 0.0, _LONGEST_MOVE)


def _tidy(value: float) -> float:
    return round(value, _DECIMALS) + 0.0  # the sum turns -0 into 0
