"""Edits the character's ordered list of actions."""

from typing import Any

from bpy.types import Context

from ...scene.actions.sets import add_default_actions
from ...scene.data.editable import own_rows_only
from ...scene.data.parkour_action import ParkourAction, new_action, settle_action_ids
from ...scene.data.properties import ObjectProperties
from ...scene.rig.characters import find_character
from ..common import props
from ..common.active import active_action, active_slot, character_of, rig_of
from ..common.operators import Command, Result
from ..common.polls import editable_character, need

_NO_CHARACTER = "This scene has no character. Use Add > Parkour > Character"
_NO_ROW = "Select an action in the list first"


def direction_property() -> Any:
    items = (("UP", "Up", "Towards the start"), ("DOWN", "Down", "Towards the end"))
    return props.choice("Direction", "Which way to move it", items=items)


def move_item(items: Any, index: int, direction: str) -> int | None:
    """The item's new place, or None if it cannot go that way."""
    place = index + (-1 if direction == "UP" else 1)
    if not (0 <= place < len(items) and index < len(items)):
        return None
    items.move(index, place)
    return place


def _insert_after_active(character: ObjectProperties, action: ParkourAction) -> None:
    last = len(character.actions)
    place = min(character.active_action_index + 1, last)
    character.actions.add().action = action
    character.actions.move(last, place)
    character.active_action_index = place


class ListOperator(Command):
    bl_options = {"UNDO", "INTERNAL"}
    needs = [need(find_character, _NO_CHARACTER), editable_character]

    def run(self, context: Context) -> Result | None:
        with own_rows_only(rig_of(context)):
            return self.change(character_of(context))

    def change(self, character: ObjectProperties) -> Result | None:
        raise NotImplementedError


class SlotOperator(ListOperator):
    needs = [*ListOperator.needs, need(lambda context: active_slot(character_of(context)), _NO_ROW)]


class PARKOUR_OT_action_add(ListOperator):
    """Add a new action below the selected one"""

    bl_label = "Add Action"

    def change(self, character: ObjectProperties) -> None:
        action = new_action("Action")
        action.clips.add()
        _insert_after_active(character, action)


class PARKOUR_OT_action_duplicate(ListOperator):
    """Add a copy of the selected action below it"""

    bl_label = "Duplicate Action"
    needs = [*ListOperator.needs, need(active_action, _NO_ROW)]

    def change(self, character: ObjectProperties) -> None:
        duplicate = active_slot(character).action.copy()
        duplicate.use_fake_user = True
        settle_action_ids()
        _insert_after_active(character, duplicate)


class PARKOUR_OT_action_remove(SlotOperator):
    """Take the selected action off this character's list. It stays in the file"""

    bl_label = "Remove Action"

    def change(self, character: ObjectProperties) -> None:
        index = character.active_action_index
        character.actions.remove(index)
        character.active_action_index = max(0, min(index, len(character.actions) - 1))


class PARKOUR_OT_action_move(SlotOperator):
    """Move the selected action up or down the list. The first action that fits is played"""

    bl_label = "Move Action"

    direction: str = direction_property()

    def change(self, character: ObjectProperties) -> Result:
        place = move_item(character.actions, character.active_action_index, self.direction)
        if place is None:
            return {"CANCELLED"}
        character.active_action_index = place
        return {"FINISHED"}


class PARKOUR_OT_actions_restore(ListOperator):
    """Replace the list with the default actions. Actions that you changed stay in the file"""

    bl_label = "Restore Default Actions"

    def change(self, character: ObjectProperties) -> None:
        add_default_actions(character.id_data, replace=True)
