"""Puts action sets on a character, and saves its list as one."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import ParkourError
from .action_files import ActionEntry, Values, read_action_file, write_action_file
from .parkour_action import ParkourAction, content_of, local_actions, new_action
from .preset_io import PresetFolder
from .properties import object_properties

ACTION_SETS = PresetFolder("actions")

_COPY_SUFFIX = re.compile(r"\.\d{3,}$")


def add_default_actions(rig: bpy.types.Object) -> None:
    """Appends those of the default actions that the character's list lacks."""
    load_action_set(rig, ACTION_SETS.shipped()["default"], replace=False)


def load_action_set(rig: bpy.types.Object, path: Path, replace: bool = True) -> int:
    """Returns how many actions it listed. Those that it replaces stay in the .blend."""
    entries = read_action_file(path)
    actions: list[ParkourAction] = []
    for entry in entries:
        actions.append(_untouched_action(entry, taken=actions))
    character = object_properties(rig)
    if replace:
        character.actions.clear()
        character.active_action_index = 0
    listed = [slot.action for slot in character.actions]
    added = [action for action in actions if action not in listed]
    for action in added:
        character.actions.add().action = action
    return len(added)


def save_action_set(rig: bpy.types.Object, path: Path) -> None:
    slots = object_properties(rig).actions
    actions = list(dict.fromkeys(slot.action for slot in slots if slot.action))
    if not actions:
        raise ParkourError(f"{rig.name} has no actions to save. Add one first.")
    write_action_file(path, actions)


def _untouched_action(entry: ActionEntry, taken: Sequence[ParkourAction]) -> ParkourAction:
    """The .blend's action that equals the entry, made now if there is none."""
    existing = local_actions()
    fresh = _made(entry)
    wanted, stem = content_of(fresh), _COPY_SUFFIX.sub("", entry.name)
    for action in sorted(existing, key=lambda action: action.name != entry.name):
        is_namesake = _COPY_SUFFIX.sub("", action.name) == stem
        if is_namesake and action not in taken and content_of(action) == wanted:
            bpy.data.node_groups.remove(fresh)
            return action
    if entry.id and all(action.stored_id != entry.id for action in existing):
        fresh.stored_id = entry.id
    return fresh


def _made(entry: ActionEntry) -> ParkourAction:
    action = new_action(entry.name)
    _fill(action, entry.values)
    for clip in entry.clips:
        _fill(action.clips.add(), clip)
    for window in entry.windows:
        _fill(action.windows.add(), window)
    return action


def _fill(stored: Any, values: Values) -> None:
    for name, value in values.items():
        setattr(stored, name, value)
