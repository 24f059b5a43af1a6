"""Makes ParkourAction data-blocks from the files in presets/actions."""

import re
from collections.abc import Mapping
from typing import Any

import bpy

from ..core.preset_files import read_preset
from .parkour_action import ParkourAction, local_actions, new_action
from .properties import object_properties

# Keys that a file writes as [low, high], and the two properties that hold each.
_ACTION_PAIRS = {"height": ("height_min", "height_max"), "depth": ("depth_min", "depth_max")}
_CLIP_PAIRS = {"trim": ("trim_start", "trim_end")}
_IDENTITY = ("stored_id", "action_id")
_COPY_SUFFIX = re.compile(r"\.\d{3,}$")


def add_default_actions(rig: bpy.types.Object) -> None:
    """Appends those of the default actions that the character's list lacks."""
    slots = object_properties(rig).actions
    for entry in read_preset("actions", "default")["action"]:
        action = _untouched_action(entry)
        if all(slot.action != action for slot in slots):
            slots.add().action = action


def _untouched_action(entry: Mapping[str, Any]) -> ParkourAction:
    """The file's action that equals the preset, made now if there is none."""
    existing = local_actions()
    fresh = _load(entry)
    wanted = _content(fresh)
    for action in existing:
        if _COPY_SUFFIX.sub("", action.name) == entry["name"] and _content(action) == wanted:
            bpy.data.node_groups.remove(fresh)
            return action
    if all(action.stored_id != entry["id"] for action in existing):
        fresh.stored_id = entry["id"]
    return fresh


def _load(entry: Mapping[str, Any]) -> ParkourAction:
    action = new_action(entry["name"])
    own = {key: entry[key] for key in entry.keys() - {"id", "name", "clips", "windows"}}
    _fill(action, own, _ACTION_PAIRS)
    for clip in entry.get("clips", ()):
        _fill(action.clips.add(), clip, _CLIP_PAIRS)
    for window in entry.get("windows", ()):
        _fill(action.windows.add(), window, {})
    return action


def _fill(stored: Any, table: Mapping[str, Any], pairs: Mapping[str, tuple[str, str]]) -> None:
    for key, value in table.items():
        if key in pairs:
            for name, end in zip(pairs[key], value, strict=True):
                setattr(stored, name, 0.0 if end == float("inf") else end)
        else:
            setattr(stored, key, value)


def _content(stored: Any) -> dict[str, object]:
    """Every value that a user can edit."""
    content: dict[str, object] = {}
    for name in type(stored).__annotations__.keys() - _IDENTITY:
        value = getattr(stored, name)
        if stored.bl_rna.properties[name].type == "COLLECTION":
            value = [_content(item) for item in value]
        content[name] = value
    return content
