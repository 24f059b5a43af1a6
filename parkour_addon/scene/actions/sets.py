"""Puts action sets on a character, and saves its list as one."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import ParkourError
from ..data.editable import require_changeable
from ..data.fields import is_newer
from ..data.parkour_action import ParkourAction, content_of, local_actions, new_action
from ..data.preset_io import PresetFolder
from ..data.properties import object_properties
from ..data.rollback import removed_on_error, write_values
from .files import ActionEntry, read_action_file, write_action_file

ACTION_SETS = PresetFolder("actions")

_COPY_SUFFIX = re.compile(r"\.\d{3,}$")


def add_default_actions(rig: bpy.types.Object, replace: bool = False) -> None:
    """Without `replace`, it appends those that the character's list lacks."""
    load_action_set(rig, ACTION_SETS.shipped()["default"], replace)


def load_action_set(rig: bpy.types.Object, path: Path, replace: bool = True) -> int:
    """Returns how many actions it listed. Those that it replaces stay in the .blend."""
    character = object_properties(rig)
    require_changeable(character)
    entries = read_action_file(path)
    if replace:
        _require_room(rig, len(entries))
    actions: list[ParkourAction] = []
    for entry in entries:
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


def save_action_set(rig: bpy.types.Object, path: Path) -> None:
    slots = object_properties(rig).actions
    actions = list(dict.fromkeys(slot.action for slot in slots if slot.action))
    if not actions:
        raise ParkourError(f"{rig.name} has no actions to save. Add one first.")
    write_action_file(path, actions)


def _untouched_action(entry: ActionEntry, taken: Sequence[ParkourAction]) -> ParkourAction:
    """The .blend's action that equals the entry, made now if there is none."""
    existing = local_actions()
    fresh = action_from_entry(entry)
    wanted, stem = content_of(fresh), _COPY_SUFFIX.sub("", entry.name)
    for action in sorted(existing, key=lambda action: action.name != entry.name):
        is_namesake = _COPY_SUFFIX.sub("", action.name) == stem
        is_free = action not in taken and not is_newer(action)
        if is_namesake and is_free and content_of(action) == wanted:
            bpy.data.node_groups.remove(fresh)
            return action
    if entry.id and all(action.stored_id != entry.id for action in existing):
        fresh.stored_id = entry.id
    return fresh


def action_from_entry(entry: ActionEntry) -> ParkourAction:
    with removed_on_error(new_action(entry.name)) as action:
        write_values(action, {**entry.values, "clips": entry.clips, "windows": entry.windows})
    return action
