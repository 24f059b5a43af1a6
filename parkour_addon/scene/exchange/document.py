"""What a file holds, checked, in Blender's axes and in metres. docs/ has the schema."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mathutils import Vector

from ...core.features.network import ClimbPoint, Direction, LinkKind, Network, direction_between
from ...core.features.rail_lines import USUAL_RADIUS, across, has_side, line_fault, tidied
from ...core.features.rails import Rail, RailKind
from ...core.geometry import flat
from ..actions.sets import MOST_ACTIONS, ActionEntry, action_entry
from ..data.rail_properties import RADII, WIDTHS
from ..features.properties import DIRECTIONS
from .axes import AXES, Axes
from .character import CharacterEntry, read_character
from .json_file import JsonTable

FORMAT = "parkour-level"
VERSION, LATEST_VERSION = 1, 2  # scripts get the first unless they ask
LEVEL_KEY, NODE_KEY = "parkour_level", "parkour_node"  # in a glTF's extras
MOST_RAILS, MOST_RAIL_POINTS = 10_000, 10_000
MOST = {
    "points": 50_000,
    "links": 200_000,
    "tags": 50_000,
    "actions": MOST_ACTIONS,
    "traversal_links": 200_000,
}
MOST_LATER = {"rails": MOST_RAILS, "ledges": 50_000, "goals": 10_000, "routes": 1_000}  # version 2
_LATER_ENDS = ("start_rail", "end_rail", "start_perch", "end_perch")
POINT_ENDS = ("start_point", "end_point")  # of a traversal link
FURTHEST = 1e6  # metres from the origin
_SHORTEST_NORMAL = 1e-3  # a shorter one has lost its direction to rounding
_STEEPEST_NORMAL = 0.02  # its rise, as a share of its length
_LONGEST_MOVE = 3600.0  # seconds
_HEADER = ("$schema", "format", "version", "axes", "unit", "character")
_SAME_PLACE, _SAME_NORMAL = 1e-5, 1e-4  # above what a file's six decimals lose
_ROUNDING = 1e-6  # what single precision loses, as a share of the distance from the origin


class PointEntry(NamedTuple):
    point: ClimbPoint
    parent: str
    table: JsonTable  # for messages


class RailEntry(NamedTuple):
    rail: Rail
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


class GoalEntry(NamedTuple):
    name: str
    position: Vector
    forbidden: bool


class RouteEntry(NamedTuple):
    id: str
    name: str
    start: Vector | None
    line: list[Vector]  # the waypoints, and then the goal


class Document(NamedTuple):
    points: dict[str, PointEntry]  # by id
    links: list[LinkEntry]
    tags: list[TagEntry]
    actions: list[ActionEntry]
    rails: list[RailEntry]
    goals: list[GoalEntry]
    routes: list[RouteEntry]
    character: CharacterEntry | None
    version: int


def read_document(file: JsonTable, with_actions: bool = True) -> Document:
    """Checks everything, even what import does not store."""
    axes = _read_header(file)
    file.units_per_metre = axes.units_per_metre
    tables = {key: file.tables(key, key, most) for key, most in (MOST | MOST_LATER).items()}
    points = _points(tables["points"], axes)
    for table in tables["traversal_links"]:
        _check_traversal_link(table, points)
    for table in tables["ledges"]:
        table.allow(("id", "points", "line"))
        table.positions("line", MOST["points"], FURTHEST)
    return Document(
        points,
        _links(tables["links"], points),
        _tags(tables["tags"]),
        _actions(tables["actions"]) if with_actions else [],
        _rails(tables["rails"], axes),
        [_goal(table, axes) for table in tables["goals"]],
        [_route(table, axes) for table in tables["routes"]],
        read_character(file.table("character"), axes) if "character" in file else None,
        file.whole_number("version"),
    )


def _read_header(file: JsonTable) -> Axes:
    file.choice("format", (FORMAT,))
    if (version := file.whole_number("version")) not in (VERSION, LATEST_VERSION):
        remedy = "Update the add-on" if version > VERSION else "Export it again"
        known = f"{VERSION} and {LATEST_VERSION}"
        raise file.error("version", f"is {version}, and this release reads {known}. {remedy}")
    file.allow((*_HEADER, *MOST, *MOST_LATER))
    for key in filter(file.__contains__, MOST_LATER if version < LATEST_VERSION else ()):
        raise file.error(key, f'is not in version {version}. Set "version" to {LATEST_VERSION}')
    name = file.choice("axes", AXES)
    axes = AXES[name]
    if "unit" in file and (unit := file.text("unit")).casefold() != axes.unit:
        raise file.error("unit", f'is "{unit}", and {name} files are in "{axes.unit}". Correct it')
    return axes


def _points(tables: list[JsonTable], axes: Axes) -> dict[str, PointEntry]:
    points: dict[str, PointEntry] = {}
    for table in tables:
        table.allow(("id", "name", "position", "normal", "mount", "parent", "node"))
        if (point_id := table.name("id")) in points:
            raise table.error("id", f'is "{point_id}", as is an earlier point\'s. Give it its own')
        position = axes.in_blender_axes(table.numbers("position", 3, -FURTHEST, FURTHEST))
        normal = _normal(table, axes)
        name = table.text("name") if "name" in table else ""
        mount = "mount" in table and table.switch("mount")
        point = ClimbPoint(point_id, name, position, normal, mount)
        parent = table.text("parent") if "parent" in table else ""
        points[point_id] = PointEntry(point, parent, table)
    return points


def _normal(table: JsonTable, axes: Axes) -> Vector:
    normal = axes.in_blender_axes(table.numbers("normal", 3, -1.0, 1.0))
    if normal.length < _SHORTEST_NORMAL or abs(normal.z) > _STEEPEST_NORMAL * normal.length:
        raise table.error("normal", 'is not level. Point it out of the wall, and check "axes"')
    return flat(normal).normalized()


def _rails(tables: list[JsonTable], axes: Axes) -> list[RailEntry]:
    rails: dict[str, RailEntry] = {}
    for table in tables:
        table.allow(("id", "name", "kind", "line", "normal", "radius", "width", "parent", "node"))
        if (rail_id := table.name("id")) in rails:
            raise table.error("id", f'is "{rail_id}", as is an earlier rail\'s. Give it its own')
        kind = RailKind(table.choice("kind", RailKind.__members__))
        given = table.positions("line", MOST_RAIL_POINTS, FURTHEST)
        line = tidied(map(axes.in_blender_axes, given), kind)
        if fault := line_fault(line, kind):
            raise table.error("line", f'{fault} Check "axes" too')
        rail = Rail(
            rail_id,
            table.text("name") if "name" in table else "",
            kind,
            line,
            _normal(table, axes) if "normal" in table or has_side(kind) else across(line),
            table.number("radius", *RADII) if "radius" in table else USUAL_RADIUS[kind],
            table.number("width", *WIDTHS) if "width" in table else Rail.width,
        )
        rails[rail_id] = RailEntry(rail, table.text("parent") if "parent" in table else "", table)
    return list(rails.values())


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
        table.allow(
            (kind, "tag", "collide", "nodes", *(("objects",) if kind == "collection" else ()))
        )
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
        actions[action_id] = action_entry(table, also=("animation",))
    return list(actions.values())


def _check_traversal_link(table: JsonTable, points: Mapping[str, PointEntry]) -> None:
    table.allow(
        ("id", "move", "start_position", "end_position", "seconds", *POINT_ENDS, *_LATER_ENDS)
    )
    for key in filter(table.__contains__, POINT_ENDS):
        _link_end(table, key, points)
    table.name("id")
    table.name("move")
    table.numbers("start_position", 3, -FURTHEST, FURTHEST)
    table.numbers("end_position", 3, -FURTHEST, FURTHEST)
    table.number("seconds", 0.0, _LONGEST_MOVE)


def _goal(table: JsonTable, axes: Axes) -> GoalEntry:
    table.allow(("name", "position", "forbidden"))
    position = axes.in_blender_axes(table.numbers("position", 3, -FURTHEST, FURTHEST))
    return GoalEntry(
        table.name("name"), position, "forbidden" in table and table.switch("forbidden")
    )


def _route(table: JsonTable, axes: Axes) -> RouteEntry:
    table.allow(("id", "name", "start_position", "line"))
    start = None
    if "start_position" in table:
        start = axes.in_blender_axes(table.numbers("start_position", 3, -FURTHEST, FURTHEST))
    if not (line := table.positions("line", MOST_RAIL_POINTS, FURTHEST)):
        raise table.error("line", "is empty. End it with the goal's position")
    return RouteEntry(
        table.name("id"), table.name("name"), start, [*map(axes.in_blender_axes, line)]
    )


def id_of(*parts: str) -> str:
    """The same for as long as its parts are."""
    return hashlib.blake2b("\n".join(parts).encode(), digest_size=8).hexdigest()


def is_same_position(first: Vector, second: Vector) -> bool:
    """As far as a file can tell."""
    return (first - second).length <= _SAME_PLACE + _ROUNDING * first.length


def is_same_direction(first: Vector, second: Vector) -> bool:
    return (first - second).length <= _SAME_NORMAL
