"""The editor's sidebar tab, and what it is showing: `WindowManager.parkour_editor`."""

from typing import Any

import bpy
from bpy.types import Context

from ...core.moves import DEFAULT_TRIGGER, MOVES
from ...core.sim.move import TriggerFamily
from ...scene.data import fields
from ...scene.data.lists import nearest_index
from ...scene.data.properties import ObjectProperties, object_properties
from ...scene.rig.characters import find_character
from ..common import props
from ..common.access import window_manager
from ..common.active import active_action
from ..common.panels import CharacterPanel

_ALL = "ALL"
_PAGES = {
    "CONDITIONS": "When the action is chosen",
    "CLIPS": "What it plays",
    "WINDOWS": "Its match windows: when each hand or foot meets its target",
}


class EditorPanel(CharacterPanel):
    bl_category = "Parkour Actions"
    bl_options = set()


class ActionPanel(EditorPanel):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_action(context) is not None


def _families() -> list[tuple[str, str, str]]:
    items = [(_ALL, "All Families", "List every action")]
    for family in TriggerFamily:
        triggers = ", ".join(move.label for move in MOVES.of_family(family))
        items.append((family.name, family.value, f"List the actions for {triggers}"))
    return items


def _rows_in(character: ObjectProperties, family: str) -> list[int]:
    moves = (row.action and MOVES.get(row.action.trigger) for row in character.actions)
    return [
        row
        for row, move in enumerate(moves)
        if family == _ALL or (move and move.trigger_family.name == family)
    ]


def _select_in_the_family(state: "ParkourEditorState", context: Context) -> None:
    if rig := find_character(context):
        character = object_properties(rig)
        rows = _rows_in(character, state.family)
        if rows and character.active_action_index not in rows:
            character.active_action_index = rows[0]


def _selected_row(name: str, parts: str) -> Any:
    """One number serves every action, so it is kept within the selected action's list."""
    chosen = 0

    def read(_state: object) -> int:
        action = active_action(bpy.context)
        return nearest_index(getattr(action, parts), chosen) if action else 0

    def write(_state: object, row: int) -> None:
        nonlocal chosen
        chosen = row

    return props.integer(name, "The selected row of the list", min=0, get=read, set=write)


class ParkourEditorState(props.WindowGroup):
    family: str = props.choice(
        "Family", "Which actions to list", items=_families(), update=_select_in_the_family
    )
    page: str = fields.choice("Page", "Which of the action's fields to show", "CONDITIONS", _PAGES)
    clip_index: int = _selected_row("Clip", "clips")
    window_index: int = _selected_row("Match Window", "windows")


def editor_state() -> ParkourEditorState:
    return window_manager().parkour_editor  # type: ignore[attr-defined, no-any-return]


def shown_rows(character: ObjectProperties) -> set[int]:
    """The selected action is always among them, so it does not vanish when its trigger changes."""
    rows = {*_rows_in(character, editor_state().family), character.active_action_index}
    return {row for row in rows if row < len(character.actions)}


def usual_trigger() -> str:
    """For a new action: one of the family that is listed."""
    family = editor_state().family
    triggers = (
        [] if family == _ALL else [move.id for move in MOVES.of_family(TriggerFamily[family])]
    )
    return triggers[0] if triggers and DEFAULT_TRIGGER not in triggers else DEFAULT_TRIGGER
