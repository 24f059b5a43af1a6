"""The character's place, size and settings, to and from a file. Settings are at its size."""

from typing import Any, NamedTuple

import bpy
from mathutils import Vector

from ...core.geometry import FORWARD, Placement, heading, yaw_of
from ...core.moves import ABOUT, MOVES
from ..actions.conditions import unsized_settings
from ..data.access import current_scene
from ..data.properties import LARGEST_SIZE, SMALLEST_SIZE, ObjectProperties, object_properties
from ..rig.compiling import compile_rig
from .axes import Axes
from .json_file import JsonTable

_LARGEST_NUMBER = 1e9


class CharacterEntry(NamedTuple):
    name: str
    properties: dict[str, Any]  # its size, and its settings for size 1
    placement: Placement


def character_row(rig: bpy.types.Object, axes: Axes, in_full: bool) -> dict[str, Any]:
    stored = object_properties(rig)
    row: dict[str, Any] = {"name": rig.name, "size": round(stored.size, 6)}
    if in_full:
        position, yaw = compile_rig(rig, current_scene()).placement
        settings = unsized_settings(stored).sized(stored.size)
        values = {name: getattr(settings, name) for name in sorted(ABOUT)}
        row["position"] = axes.written_position(position)
        row["facing"] = axes.written_direction(heading(yaw))
        row["settings"] = {k: round(v, 6) if isinstance(v, float) else v for k, v in values.items()}
    return row


def read_character(table: JsonTable, axes: Axes) -> CharacterEntry:
    table.allow(("name", "size", "position", "facing", "settings", "node", "root", "bones"))
    size, values = table.number("size", SMALLEST_SIZE, LARGEST_SIZE), {}
    if "settings" in table:
        (given := table.table("settings")).allow(ABOUT)
        values = {name: _setting(given, name) for name in ABOUT if name in given}
    settings = MOVES.settings(**values).sized(1.0 / size)
    position, facing = (
        axes.in_blender_axes(table.numbers(key, 3, -_LARGEST_NUMBER, _LARGEST_NUMBER))
        if key in table
        else usual
        for key, usual in (("position", Vector()), ("facing", FORWARD))
    )
    properties = {"size": size} | {name: getattr(settings, name) for name in values}
    return CharacterEntry(table.text("name"), properties, Placement(position, yaw_of(facing)))


def _setting(table: JsonTable, name: str) -> Any:
    field = ObjectProperties.bl_rna.properties[name]
    if field.type == "FLOAT":  # its property's range is for size 1
        return table.number(name, -_LARGEST_NUMBER, _LARGEST_NUMBER)
    return table.value_for(name, field)
