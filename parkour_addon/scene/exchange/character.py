"""The character's size and settings, to and from a file. They are in metres, at its size."""

from typing import Any

import bpy

from ...core.moves import ABOUT, MOVES
from ..actions.conditions import unsized_settings
from ..data.properties import LARGEST_SIZE, SMALLEST_SIZE, ObjectProperties, object_properties
from .json_file import JsonTable

_LARGEST_NUMBER = 1e9


def character_row(rig: bpy.types.Object, with_settings: bool) -> dict[str, Any]:
    stored = object_properties(rig)
    row: dict[str, Any] = {"name": rig.name, "size": round(stored.size, 6)}
    if with_settings:
        settings = unsized_settings(stored).sized(stored.size)
        values = {name: getattr(settings, name) for name in sorted(ABOUT)}
        row["settings"] = {k: round(v, 6) if isinstance(v, float) else v for k, v in values.items()}
    return row


def read_character(table: JsonTable) -> dict[str, Any]:
    """The values of the character's properties, which are for size 1."""
    table.allow(("name", "size", "settings", "node", "root"))
    table.text("name")
    size = table.number("size", SMALLEST_SIZE, LARGEST_SIZE)
    if "settings" not in table:
        return {"size": size}
    (given := table.table("settings")).allow(ABOUT)
    values = {name: _setting(given, name) for name in ABOUT if name in given}
    settings = MOVES.settings(**values).sized(1.0 / size)
    return {"size": size} | {name: getattr(settings, name) for name in values}


def _setting(table: JsonTable, name: str) -> Any:
    field = ObjectProperties.bl_rna.properties[name]
    if field.type == "FLOAT":  # its property's range is for size 1
        return table.number(name, -_LARGEST_NUMBER, _LARGEST_NUMBER)
    return table.value_for(name, field)
