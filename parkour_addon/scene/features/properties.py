"""What a climb point stores, under the name `parkour_climb`, and how its id stays its own.

A copy of a point is given a new id, and loses the links that were only its original's.
"""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.props import EnumProperty
from mathutils import Matrix

from ...core.features.network import ClimbPoint, Direction, LinkKind, direction_between
from ..data import fields
from ..data.guards import edit_problem
from ..data.ids import Ids, on_marking
from .generation_record import is_as_made, recorded_points
from .placement import WorldMatrices, is_mirrored
from .rails import settle_rails

AUTO = "AUTO"
# Files hold a direction's place in this order, counted from 1.
DIRECTIONS: dict[str, Direction] = {
    "RIGHT": (1, 0),
    "UP_RIGHT": (1, 1),
    "UP": (0, 1),
    "UP_LEFT": (-1, 1),
    "LEFT": (-1, 0),
    "DOWN_LEFT": (-1, -1),
    "DOWN": (0, -1),
    "DOWN_RIGHT": (1, -1),
}
_ORDER = tuple(DIRECTIONS.values())
_DIRECTION_ITEMS = [
    (AUTO, "Auto", "The nearest of the eight directions, from where the points are", 0),
    *(
        (name, fields.label_for(name), "The input that takes the link, as the climber sees it", n)
        for n, name in enumerate(DIRECTIONS, start=1)
    ),
]


def direction_name(direction: Direction | None) -> str:
    return next((name for name, each in DIRECTIONS.items() if each == direction), AUTO)


def decoded_direction(number: int, matrix: Matrix) -> Direction | None:
    """A mirror swaps left and right, so directions are stored along the empty's own X axis."""
    if not 1 <= number <= len(_ORDER):
        return None
    right, up = _ORDER[number - 1]
    return (-right if is_mirrored(matrix) else right), up


def _mirrored_number(link: "StoredLink", number: int) -> int:
    holder: Any = link.id_data
    direction = decoded_direction(number, WorldMatrices().of(holder)) if number else None
    return 0 if direction is None else _ORDER.index(direction) + 1


def _read_direction(link: "StoredLink") -> int:
    return _mirrored_number(link, link.own_direction)


def _write_direction(link: "StoredLink", number: int) -> None:
    link.own_direction = _mirrored_number(link, number)


class StoredLink(fields.Declared, bpy.types.PropertyGroup):
    """Held by the point that it leaves."""

    target: bpy.types.Object | None = fields.pointer(
        bpy.types.Object,
        "Target",
        "The climb point that the link leads to",
        poll=lambda link, candidate: is_point(candidate) and candidate != link.id_data,
        **fields.EDITABLE,
    )
    kind: str = fields.enum_choice("Kind", "How the link is taken", LinkKind.JUMP)
    two_way: bool = fields.switch(
        "Two-Way", "The link also works backwards, with the opposite direction", True
    )
    direction: str = EnumProperty(  # type: ignore[func-returns-value, assignment]
        name="Direction",
        description="The input that takes the link",
        items=_DIRECTION_ITEMS,
        get=_read_direction,
        set=_write_direction,
        options=set(),
    )
    own_direction: int = fields.count(
        "Own Direction",
        "The direction as it is stored, along the empty's own X axis",
        max=len(DIRECTIONS),
    )
    generated: bool = fields.switch("Generated", "Generate Climb Points made this link", False)

    def direction_for(self, source: ClimbPoint, target: ClimbPoint) -> Direction:
        """The chosen one, or else the one that its ends give."""
        return DIRECTIONS.get(self.direction) or direction_between(source, target)


class ClimbProperties(fields.Declared, bpy.types.PropertyGroup):
    format_version: int = fields.format_version()
    is_point: bool = fields.switch(
        "Climb Point",
        "This empty is a place to hang, with -Y out of the wall",
        False,
        update=on_marking,
    )
    uid: str = fields.text("ID", "Survives renaming. A copy gets its own")
    mount: bool = fields.switch("Mount", "Pushing up here climbs onto the top", False)
    needs_edge: bool = fields.switch(
        "Needs an Edge",
        "Use this point only while there is an edge under it. "
        "Turn it off for a hold on something that does not collide",
        False,
    )
    copied_from: str = fields.hidden_text(
        "Copied From", "The id of the point that this is a copy of, until points are next generated"
    )
    links: Any = fields.rows(
        StoredLink,
        "Links",
        "The links that leave this point. A two-way link is stored on one end",
        override=fields.UNNAMED_ROWS,
    )


def climb_properties(owner: bpy.types.Object) -> ClimbProperties:
    return owner.parkour_climb  # type: ignore[attr-defined, no-any-return]


def is_point(candidate: bpy.types.Object | None) -> bool:
    return (
        candidate is not None and candidate.type == "EMPTY" and climb_properties(candidate).is_point
    )


def is_freed(point: bpy.types.Object) -> bool:
    """Whether Needs an Edge has been turned off, and not just never turned on."""
    stored = climb_properties(point)
    return not stored.needs_edge and stored.is_property_set("needs_edge")


def is_editable(point: bpy.types.Object) -> bool:
    return edit_problem(climb_properties(point)) is None


POINT_IDS = Ids(is_point, climb_properties)
is_settled = POINT_IDS.is_settled


def settle(objects: Iterable[bpy.types.Object]) -> None:
    """Quick, unless one of these is a point that has not been seen before."""
    if not POINT_IDS.are_settled(objects):
        settle_all()


def settle_all() -> None:
    _mark_generated(points := POINT_IDS.own_objects())
    for copy, original in POINT_IDS.settle(points):
        _drop_shared_links(copy, original)


def _mark_generated(points: Iterable[bpy.types.Object]) -> None:
    """The first release did not store `needs_edge`. The points that it put on edges get it here."""
    unmarked = [each for each in points if not climb_properties(each).is_property_set("needs_edge")]
    recorded = recorded_points() if unmarked else {}
    for point in unmarked:
        stored = climb_properties(point)
        if (made := recorded.get(stored.uid)) and is_as_made(point, made):
            stored.needs_edge = True


def _drop_shared_links(copy: bpy.types.Object, original: bpy.types.Object) -> None:
    """Blender has already turned the links between points that were copied together."""
    shared = {link.target for link in climb_properties(original).links}
    links = climb_properties(copy).links
    for index in reversed(range(len(links))):
        if links[index].target in shared:
            links.remove(index)


def after_update(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    changed = (update.id and update.id.original for update in depsgraph.updates)
    objects = [each for each in changed if isinstance(each, bpy.types.Object)]
    settle(objects)
    settle_rails(objects)
