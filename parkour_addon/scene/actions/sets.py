"""Action sets: their file format, putting one on a character, and saving its list as one."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ...core.animation.built_in import built_in_names
from ...core.errors import ParkourError
from ...core.preset_files import read_preset
from ...core.sim.actions import BANDS
from ..data.fields import is_newer
from ..data.files import read_table, toml_lines, write_preset
from ..data.guards import edit_problem, require_changeable
from ..data.parkour_action import (
    ClipEntry,
    MatchWindow,
    ParkourAction,
    content_of,
    editable_fields,
    local_actions,
    new_action,
    uses,
)
from ..data.preset_folder import PresetFolder
from ..data.properties import listed_actions, object_properties
from ..data.rollback import removed_on_error, write_values
from ..data.tables import Table
from ..level.conventions import without_copy_number
from .compiling import action_problems

ACTION_SETS = PresetFolder("actions")

MOST_ACTIONS = 256
MOST_PARTS = 32  # clips, and windows, of one action
# Keys that a file writes as [low, high], and the two properties that hold each.
_PAIRS: dict[type, dict[str, tuple[str, str]]] = {
    ParkourAction: {band: (f"{band}_min", f"{band}_max") for band in BANDS},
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
    values: Values  # with a list of them for its clips, and one for its windows


def add_default_actions(rig: bpy.types.Object, replace: bool = False) -> None:
    """Without `replace`, it appends those that the character's list lacks."""
    load_action_set(rig, ACTION_SETS.shipped()["default"], replace)


def missing_moves(rig: bpy.types.Object) -> list[str]:
    """The names of the default actions that a character has nothing in place of."""
    listed = listed_actions(rig)
    known = {key for each in listed for key in (each.stored_id, without_copy_number(each.name))}
    # Where actions are not chosen by height, any action with the trigger stands in for the default.
    served = {each.trigger for each in listed if not uses(each, "height")}
    return [
        name
        for name, stored_id, trigger in _default_actions()
        if known.isdisjoint((name, stored_id)) and trigger not in served
    ]


def add_missing_moves(rig: bpy.types.Object) -> list[str]:
    """Appends them, and returns their names. The actions that it has stay as they are."""
    character, missing = object_properties(rig), missing_moves(rig)
    require_changeable(character)
    for entry in read_action_file(ACTION_SETS.shipped()["default"]):
        if entry.name in missing:
            action = _untouched_action(entry, taken=())
            character.actions.add().action = action
    return missing


@cache
def _default_actions() -> list[tuple[str, str, str]]:
    """Kept, because a panel asks at every redraw."""
    tables = read_preset("actions", "default")["action"]
    return [(table["name"], table["id"], table["trigger"]) for table in tables]


def load_action_set(rig: bpy.types.Object, path: Path, replace: bool = True) -> int:
    """Returns how many actions it listed. Those that it replaces stay in the .blend.

    A set of the user's own updates the character's actions that it was saved from.
    """
    character = object_properties(rig)
    require_changeable(character)
    entries = read_action_file(path)
    if replace:
        _require_room(rig, len(entries))
    actions: list[ParkourAction] = []
    own = {action.stored_id: action for action in listed_actions(rig)}
    is_shipped = path in ACTION_SETS.shipped().values()
    for entry in entries:
        action = own.get(entry.id) if entry.id and replace and not is_shipped else None
        if action and not edit_problem(action):
            write_values(action, content_of_entry(entry))
            actions.append(action)
        else:
            actions.append(_untouched_action(entry, taken=actions))
    if replace:
        character.actions.clear()
        character.active_action_index = 0
        # An override keeps its library's rows, and can point them elsewhere.
        for slot, action in zip(character.actions, actions, strict=False):
            slot.action = action
    listed = [slot.action for slot in character.actions]
    added = [action for action in actions if action not in listed]
    for action in added:
        character.actions.add().action = action
    return len(actions if replace else added)


def _require_room(rig: bpy.types.Object, count: int) -> None:
    reference: Any = rig.override_library and rig.override_library.reference
    if reference and (fixed := len(object_properties(reference).actions)) > count:
        raise ParkourError(
            f"{rig.name} has {fixed} actions from its library, and an override cannot shorten "
            f"the list to {count}. Load the set in the library's file."
        )


def actions_to_write(rig: bpy.types.Object) -> list[ParkourAction]:
    """The character's, once each. It refuses those that could not be read back."""
    actions = list(dict.fromkeys(listed_actions(rig)))
    if problems := [problem for action in actions for problem in action_problems(action)]:
        raise ParkourError("\n".join(problems))
    return actions


def save_action_set(rig: bpy.types.Object, path: Path) -> None:
    """Writes only what the reader would accept."""
    if not (tables := [action_table(action, _changed) for action in actions_to_write(rig)]):
        raise ParkourError(f"{rig.name} has no actions to save. Add one first.")
    _entries(Table({"action": tables}, f"Cannot save {path.name}"))
    lines = (line for table in tables for line in ("", "[[action]]", *toml_lines(table)))
    write_preset(path, "Parkour actions, in order: the first that fits wins.", lines)


def _untouched_action(entry: ActionEntry, taken: Sequence[ParkourAction]) -> ParkourAction:
    """The .blend's action that equals the entry, made now if there is none."""
    existing = local_actions()
    fresh = action_from_entry(entry)
    wanted, stem = content_of(fresh), without_copy_number(entry.name)
    for action in sorted(existing, key=lambda action: action.name != entry.name):
        is_namesake = without_copy_number(action.name) == stem
        is_free = action not in taken and not is_newer(action)
        if is_namesake and is_free and content_of(action) == wanted:
            bpy.data.node_groups.remove(fresh)
            return action
    if entry.id and all(action.stored_id != entry.id for action in existing):
        fresh.stored_id = entry.id
    return fresh


def action_from_entry(entry: ActionEntry) -> ParkourAction:
    with removed_on_error(new_action(entry.name)) as action:
        write_values(action, entry.values)
    return action


def content_of_entry(entry: ActionEntry) -> Values:
    """With the default of each value that the entry leaves out."""
    fresh = action_from_entry(entry)
    try:
        return content_of(fresh)
    finally:
        bpy.data.node_groups.remove(fresh)


def read_action_file(path: Path) -> list[ActionEntry]:
    return _entries(read_table(path))


def _entries(file: Table) -> list[ActionEntry]:
    file.allow(("version", "action"))
    entries: list[ActionEntry] = []
    for table in file.tables("action", "action", MOST_ACTIONS):
        entry = action_entry(table)
        if any(entry.name == earlier.name for earlier in entries):
            raise table.error("name", "is also an earlier action's. Rename one of them")
        if entry.id and any(entry.id == earlier.id for earlier in entries):
            raise table.error("id", "is also an earlier action's. Remove it from the copy")
        entries.append(entry)
    if not entries:
        raise file.error("action", "is empty. A set needs at least one action")
    return entries


def action_entry(table: Table, also: Sequence[str] = ()) -> ActionEntry:
    """`also` are the keys that its file may have besides, which are not read."""
    if "name" in table:
        table.place += f" ({table.text('name')})"
    values = _values(table, ParkourAction, ("id", "name", "clips", "windows", *also))
    clips, windows = (
        table.tables(f"{noun}s", noun, MOST_PARTS) if f"{noun}s" in table else []
        for noun in ("clip", "window")
    )
    name, action_id = table.name("name"), table.text("id") if "id" in table else ""
    values |= {"clips": list(map(_clip, clips)), "windows": list(map(_window, windows))}
    return ActionEntry(name, action_id, values)


def _clip(table: Table) -> Values:
    values = _values(table, ClipEntry, ("built_in", "action"))
    if "action" not in table:
        return {**values, "built_in": table.choice("built_in", built_in_names())}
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


def plain_keys(kind: type) -> dict[str, tuple[str, ...]]:
    """The plain keys of one kind of table, and the properties that hold each."""
    paired = {name: key for key, names in _PAIRS[kind].items() for name in names}
    keys = (paired.get(name, name) for name in editable_fields(kind) if name not in _OWN_KEYS)
    return {key: _PAIRS[kind].get(key, (key,)) for key in keys}


def _values(table: Table, kind: Any, other_keys: Sequence[str]) -> Values:
    keys, fields = plain_keys(kind), kind.bl_rna.properties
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


def action_table(action: ParkourAction, keys_of: Callable[[Any], Values]) -> Values:
    """`keys_of` gives the plain keys of the action, of a clip or of a window."""
    table = {"id": action.action_id, "name": action.name, **keys_of(action)}
    clips = [{**motion_key(clip), **keys_of(clip)} for clip in action.clips]
    return {**table, "clips": clips, "windows": [keys_of(window) for window in action.windows]}


def motion_key(clip: ClipEntry) -> Values:
    if clip.source == "BUILT_IN":
        return {"built_in": clip.built_in}
    return {"action": clip.action.name if clip.action else ""}


def _changed(stored: Any) -> Values:
    """The keys whose values are not the defaults."""
    table: Values = {}
    for key, names in plain_keys(type(stored)).items():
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
