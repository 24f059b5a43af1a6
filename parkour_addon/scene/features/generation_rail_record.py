"""The record of the rails that Generate made, which is kept on their collection."""

import json
from contextlib import ExitStack
from typing import NamedTuple

import bpy
from mathutils import Vector

from ...core.features.rails import RailKind
from ..data import fields
from ..data.rail_properties import rail_properties
from ..data.rollback import change
from .generation_record import Numbers, generation_properties, read_or_refuse

Line = tuple[Numbers, ...]


class MadeRail(NamedTuple):
    """Lines are in Blender units."""

    owner: str  # a name, since a pointer would keep a deleted object in the file
    kind: str
    place: Line  # where it was last found, in the owner's space
    last_seen: Line  # the same in the world
    written: Line  # in the world, as the curve was given it
    section: Numbers  # the side, the radius and the width that the curve was given


def section_of(curve: bpy.types.Object) -> Numbers:
    stored = rail_properties(curve)
    return (*stored.normal[:], stored.radius, stored.width)


def read_rail_record(collections: list[bpy.types.Collection]) -> dict[str, MadeRail]:
    """By rail id, with those that the user has deleted."""
    record: dict[str, MadeRail] = {}
    for collection in collections:
        record |= read_or_refuse(collection, lambda stored: _parsed(stored.rails))
    return record


def _parsed(text: str) -> dict[str, MadeRail]:
    record = {}
    for uid, (owner, kind, *lines, section) in json.loads(text).items():
        place, last_seen, written = map(_parsed_line, lines)
        numbers = tuple(map(float, section))
        record[uid] = MadeRail(str(owner), RailKind(kind).name, place, last_seen, written, numbers)
    return record


def _parsed_line(points: list[list[float]]) -> Line:
    first, second, *others = (Vector((x, y, z))[:] for x, y, z in points)
    return first, second, *others


def write_rail_record(
    record: dict[str, MadeRail], collections: list[bpy.types.Collection], undo: ExitStack
) -> None:
    """Into the first collection."""
    text = json.dumps(record, separators=(",", ":"), sort_keys=True)
    for index, stored in enumerate(list(map(generation_properties, collections))):
        change(stored, "rails", "" if index else text, undo)
        fields.stamp(stored)
