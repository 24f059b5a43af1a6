"""The file format of action sets: ParkourActions to checked values, and back."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ...core.errors import ParkourError
from ...core.preset_files import preset_names
from ..data.parkour_action import ClipEntry, MatchWindow, ParkourAction, editable_fields
from ..data.preset_io import Table, read_table, toml_lines, write_preset
from .compiling import action_problems

MOST_ACTIONS = 256
MOST_PARTS = 32  # clips, and windows, of one action

# Keys that a file writes as [low, high], and the two properties that hold each.
_PAIRS: dict[type, dict[str, tuple[str, str]]] = {
    ParkourAction: {"height": ("height_min", "height_max"), "depth": ("depth_min", "depth_max")},
    ClipEntry: {"trim": ("trim_start", "trim_end")},
    MatchWindow: {},
}
_OWN_KEYS = ("clips", "windows", "source", "built_in", "action")  # those that are not plain values
_ALWAYS_WRITTEN = ("trigger", "limb", "target", "start", "end")

Values = dict[str, Any]  # by property name


class ActionEntry(NamedTuple):
    """One action of a file. Every value is known to fit its property."""

    name: str
    id: str
    values: Values
    clips: list[Values]
    windows: list[Values]


def read_action_file(path: Path) -> list[ActionEntry]:
    return _entries(read_table(path))


def write_action_file(path: Path, actions: Sequence[ParkourAction]) -> None:
    """Writes only what the reader would accept."""
    if problems := [problem for action in actions for problem in action_problems(action)]:
        raise ParkourError("\n".join(problems))
    tables = [_action_table(action) for action in actions]
    _entries(Table({"action": tables}, f"Cannot save {path.name}"))
    lines = (line for table in tables for line in ("", "[[action]]", *toml_lines(table)))
    write_preset(path, "Parkour actions, in order: the first that fits wins.", lines)


def _entries(file: Table) -> list[ActionEntry]:
    file.allow(("version", "action"))
    entries: list[ActionEntry] = []
    for table in file.tables("action", "action", MOST_ACTIONS):
        entry = _entry(table)
        if any(entry.name == earlier.name for earlier in entries):
            raise table.error("name", "is also an earlier action's. Rename one of them")
        if entry.id and any(entry.id == earlier.id for earlier in entries):
            raise table.error("id", "is also an earlier action's. Remove it from the copy")
        entries.append(entry)
    if not entries:
        raise file.error("action", "is empty. A set needs at least one action")
    return entries


def _entry(table: Table) -> ActionEntry:
    if "name" in table:
        table.place += f" ({table.text('name')})"
    values = _values(table, ParkourAction, ("id", "name", "clips", "windows"))
    if not table.text("name").strip():
        raise table.error("name", "is empty. Name the action")
    clips, windows = (
        table.tables(f"{noun}s", noun, MOST_PARTS) if f"{noun}s" in table else []
        for noun in ("clip", "window")
    )
    return ActionEntry(
        table.text("name"),
        table.text("id") if "id" in table else "",
        values,
        [_clip(clip) for clip in clips],
        [_window(window) for window in windows],
    )


def _clip(table: Table) -> Values:
    values = _values(table, ClipEntry, ("built_in", "action"))
    if "action" not in table:
        return {**values, "built_in": table.choice("built_in", preset_names("moves"))}
    if "built_in" in table:
        raise table.error("action", 'is given as well as "built_in". Keep one of them')
    name = table.text("action", most_bytes=255)
    alike = [each for each in bpy.data.actions if each.name.casefold() == name.casefold()]
    action = bpy.data.actions.get(name) or (alike[0] if len(alike) == 1 else None)
    if action is None:
        raise table.error(
            "action", f'is "{name}", and this .blend has no such Action. Import or choose it first'
        )
    return {**values, "source": "ACTION", "action": action}


def _window(table: Table) -> Values:
    values = _values(table, MatchWindow, ())
    start, end = (table.number(key, 0.0, 1.0) for key in ("start", "end"))
    if start >= end:
        raise table.error("end", f"is {end:g}, and the start is {start:g}. End it after it starts")
    return values


def _keys(kind: type) -> dict[str, tuple[str, ...]]:
    """The plain keys of one kind of table, and the properties that hold each."""
    paired = {name: key for key, names in _PAIRS[kind].items() for name in names}
    keys = (paired.get(name, name) for name in editable_fields(kind) if name not in _OWN_KEYS)
    return {key: _PAIRS[kind].get(key, (key,)) for key in keys}


def _values(table: Table, kind: Any, other_keys: Sequence[str]) -> Values:
    keys, fields = _keys(kind), kind.bl_rna.properties
    table.allow((*other_keys, *keys))
    values: Values = {}
    for key, names in keys.items():
        if key in table and len(names) == 2:
            pair = _trim(table) if key == "trim" else _band(table, key, fields[names[0]].hard_max)
            values.update(zip(names, pair, strict=True))
        elif key in table:
            values[key] = table.value_for(key, fields[key])
    return values


def _trim(table: Table) -> tuple[float, float]:
    start, end = table.numbers("trim", 2, 0.0, 1.0)
    if start >= end:
        raise table.error("trim", f"runs from {start:g} to {end:g}. End it after it starts")
    return start, end


def _band(table: Table, key: str, most: float) -> tuple[float, float]:
    low, high = table.numbers(key, 2, 0.0, math.inf)
    high = 0.0 if math.isinf(high) else high
    if max(low, high) > most:
        raise table.error(key, f"goes above {most:g} m. Lower it; a maximum of inf is no limit")
    if 0.0 < high < low:
        raise table.error(key, f"runs from {low:g} down to {high:g}. Put the lower number first")
    return low, high


def _action_table(action: ParkourAction) -> Values:
    table = {"id": action.action_id, "name": action.name, **_changed(action)}
    clips = [{**_motion(clip), **_changed(clip)} for clip in action.clips]
    return {**table, "clips": clips, "windows": [_changed(window) for window in action.windows]}


def _motion(clip: ClipEntry) -> Values:
    if clip.source == "BUILT_IN":
        return {"built_in": clip.built_in}
    return {"action": clip.action.name if clip.action else ""}


def _changed(stored: Any) -> Values:
    """The keys whose values are not the defaults."""
    table: Values = {}
    for key, names in _keys(type(stored)).items():
        values: list[Any] = []
        defaults: list[Any] = []
        for field in (stored.bl_rna.properties[name] for name in names):
            value, is_array = getattr(stored, field.identifier), getattr(field, "is_array", False)
            values += value[:] if is_array else [value]
            defaults += field.default_array[:] if is_array else [field.default]
        if values != defaults or key in _ALWAYS_WRITTEN:
            if names[-1].endswith("_max"):
                values[-1] = values[-1] or math.inf
            table[key] = values if len(values) > 1 else values[0]
    return table
