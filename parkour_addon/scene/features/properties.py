"""What a climb point stores, under the name `parkour_climb`."""

import uuid
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, IntProperty, PointerProperty
from mathutils import Matrix

from ...core.features.network import Direction, LinkKind
from ..data import fields
from ..data.editable import edit_problem
from .placement import WorldMatrices, is_mirrored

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


class StoredLink(bpy.types.PropertyGroup):
    """Held by the point that it leaves."""

    if TYPE_CHECKING:
        target: bpy.types.Object | None
        kind: str
        two_way: bool
        direction: str
        own_direction: int
        generated: bool
    else:
        target: PointerProperty(
            type=bpy.types.Object,
            name="Target",
            description="The climb point that the link leads to",
            poll=lambda link, candidate: is_point(candidate) and candidate != link.id_data,
            **fields.EDITABLE,
        )
        kind: fields.enum_choice("Kind", "How the link is taken", LinkKind.JUMP)
        two_way: fields.switch(
            "Two-Way", "The link also works backwards, with the opposite direction", True
        )
        direction: EnumProperty(
            name="Direction",
            description="The input that takes the link",
            items=_DIRECTION_ITEMS,
            get=_read_direction,
            set=_write_direction,
            options=set(),
        )
        own_direction: IntProperty(
            name="Own Direction",
            description="The direction as it is stored, along the empty's own X axis",
            min=0,
            max=len(DIRECTIONS),
            **fields.EDITABLE,
        )
        generated: fields.switch("Generated", "Generate Climb Points made this link", False)


def _on_marking(stored: "ClimbProperties", _context: object) -> None:
    fields.stamp(stored)
    if not stored.uid:
        stored.uid = uuid.uuid4().hex


class ClimbProperties(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        format_version: int
        is_point: bool
        uid: str
        mount: bool
        links: Any
    else:
        format_version: fields.format_version()
        is_point: fields.switch(
            "Climb Point",
            "This empty is a place to hang, with -Y out of the wall",
            False,
            update=_on_marking,
        )
        uid: fields.text("ID", "Survives renaming. A copy gets its own")
        mount: fields.switch("Mount", "Pushing up here climbs onto the top", False)
        links: CollectionProperty(
            type=StoredLink,
            name="Links",
            description="The links that leave this point. A two-way link is stored on one end",
            override=fields.UNNAMED_ROWS,
        )


CLASSES = (StoredLink, ClimbProperties)


def climb_properties(owner: bpy.types.Object) -> ClimbProperties:
    return owner.parkour_climb  # type: ignore[attr-defined, no-any-return]


def is_point(candidate: bpy.types.Object | None) -> bool:
    return (
        candidate is not None and candidate.type == "EMPTY" and climb_properties(candidate).is_point
    )


def is_editable(point: bpy.types.Object) -> bool:
    return edit_problem(climb_properties(point)) is None
