"""A character's actions, to and from a file, with the keys that action sets use."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import bpy
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.moves import MOVES
from ...core.sim.actions import Finish
from ..actions import sets
from ..actions.sets import ActionEntry
from ..data.parkour_action import ParkourAction, content_of, settle_action_ids
from ..data.properties import object_properties
from ..data.rollback import change, remember, write_values
from ..level.conventions import without_copy_number
from .axes import Axes
from .document import VERSION, Document
from .json_file import LENGTH_KEYS
from .notices import Notices

_SAME_NUMBER = 2e-6  # a file keeps six decimals
_LATER_KEYS = ("clearance", "stance")  # version 1 of the file has no place for them


def fits_the_file(action: ParkourAction, version: int) -> bool:
    """Engines check a file against its version's schema, and version 1 has few of the moves."""
    if version > VERSION:
        return action.trigger in MOVES
    known = action.trigger in MOVES and MOVES[action.trigger].is_in_first_export
    asks_for_opening = action.clearance_min or action.clearance_max
    return known and action.finish != Finish.UNDER.name and not asks_for_opening


def action_rows(rig: bpy.types.Object, axes: Axes, version: int) -> Iterator[dict[str, Any]]:
    left_out = _LATER_KEYS if version == VERSION else ()
    for action in (each for each in sets.actions_to_write(rig) if fits_the_file(each, version)):
        if not all(all(sets.motion_key(clip).values()) for clip in action.clips):
            raise ParkourError(
                f"{action.name} has a clip with no motion. Choose one, or remove it."
            )
        yield sets.action_table(action, lambda stored: _row(stored, axes, left_out))


def _row(stored: Any, axes: Axes, left_out: Sequence[str]) -> dict[str, Any]:
    """Every key, since an engine does not know the defaults."""

    def written(key: str, name: str) -> Any:
        value = getattr(stored, name)
        if name.endswith("_max") and value == 0.0:
            return None  # no limit
        tidy = axes.written_length if key in LENGTH_KEYS else lambda number: round(number, 6)
        if isinstance(value, Vector):
            return [tidy(each) for each in value[:]]
        return tidy(value) if isinstance(value, float) else value

    return {
        key: [written(key, name) for name in names] if len(names) > 1 else written(key, names[0])
        for key, names in sets.plain_keys(type(stored)).items()
        if key not in left_out
    }


def apply_actions(
    document: Document, rig: bpy.types.Object | None, notices: Notices, undo: ExitStack
) -> int:
    """Makes them the character's list, and returns how many it added or changed."""
    if not (entries := document.actions):
        return 0
    settle_action_ids()
    trees = (each for each in bpy.data.node_groups if isinstance(each, ParkourAction))
    # Of those that share an id, the character's own wins, and then a local one.
    candidates = [*sorted(trees, key=lambda each: each.library is None), *_listed(rig)]
    known = {action.stored_id: action for action in candidates if action}
    actions, changed = [], 0
    for entry in entries:
        action = known.get(entry.id)
        if action is None:
            action = sets.action_from_entry(entry)
            undo.callback(bpy.data.node_groups.remove, action)
            action.stored_id = entry.id
            changed += 1
        else:
            changed += _update(action, entry, notices, undo)
        actions.append(action)
    # A file cannot have meant to remove what it cannot hold, so those keep their places.
    for row, kept in enumerate(_listed(rig)):
        if kept and not fits_the_file(kept, document.version) and kept not in actions:
            actions.insert(row, kept)
    if rig is None:
        notices.add("No character lists them yet", f"{len(actions)} actions")
    elif actions != _listed(rig):
        character, unchanged = object_properties(rig), "its list of actions is as it was"
        if rig.override_library:
            notices.add(f"Linked from another file, so {unchanged}", rig.name)
        elif notices.may_change(character, unchanged):
            remember(character, undo, "actions", "active_action_index")
            write_values(character, {"actions": [{"action": each} for each in actions]})
            character.active_action_index = min(character.active_action_index, len(actions) - 1)
    return changed


def _update(action: ParkourAction, entry: ActionEntry, notices: Notices, undo: ExitStack) -> bool:
    before, wanted = content_of(action), sets.content_of_entry(entry)
    is_same = _is_same(before, wanted) and entry.name in (
        action.name,
        without_copy_number(action.name),
    )
    if is_same or not notices.may_change(action, "not changed"):
        return False
    change(action, "name", entry.name, undo)
    undo.callback(write_values, action, before)
    write_values(action, wanted)
    return True


def _is_same(first: Any, second: Any) -> bool:
    if isinstance(first, dict):
        unused = {"BUILT_IN": "action", "ACTION": "built_in"}.get(first.get("source", ""))
        return all(_is_same(first[key], second[key]) for key in first if key != unused)
    if isinstance(first, list | tuple):
        return len(first) == len(second) and all(map(_is_same, first, second))
    return (
        abs(first - second) <= _SAME_NUMBER if isinstance(first, float) else bool(first == second)
    )


def _listed(rig: bpy.types.Object | None) -> list[ParkourAction | None]:
    return [slot.action for slot in object_properties(rig).actions] if rig else []
