"""Edits the character's ordered list of actions."""

from typing import TYPE_CHECKING

from bpy.types import Context, Operator

from ...core.errors import ParkourError
from ...scene.actions.sets import add_default_actions
from ...scene.data.editable import edit_problem, own_rows_only
from ...scene.data.parkour_action import ParkourAction, new_action, settle_action_ids
from ...scene.data.properties import ObjectProperties, object_properties
from ...scene.rig.characters import find_character
from ..common.active import active_slot, character_of
from ..common.list_edits import direction_property, move_item
from ..common.operators import Result
from ..common.polls import allowed

_NO_CHARACTER = "This scene has no character. Use Add > Parkour > Character"


def _insert_after_active(character: ObjectProperties, action: ParkourAction) -> None:
    last = len(character.actions)
    place = min(character.active_action_index + 1, last)
    character.actions.add().action = action
    character.actions.move(last, place)
    character.active_action_index = place


class ListOperator(Operator):
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        rig = find_character(context)
        if rig is None:
            return allowed(cls, _NO_CHARACTER)
        character = object_properties(rig)
        return allowed(cls, edit_problem(character) or cls.problem(character))

    def execute(self, context: Context) -> Result:
        character = character_of(context)
        try:
            with own_rows_only(character.id_data):
                return self.change(character)
        except ParkourError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}

    def change(self, character: ObjectProperties) -> Result:
        raise NotImplementedError

    @classmethod
    def problem(cls, character: ObjectProperties) -> str | None:
        return None


class SlotOperator(ListOperator):
    @classmethod
    def problem(cls, character: ObjectProperties) -> str | None:
        return None if active_slot(character) else "Select an action in the list first"


class PARKOUR_OT_action_add(ListOperator):
    """Add a new action below the selected one"""

    bl_idname = "parkour.action_add"
    bl_label = "Add Action"

    def change(self, character: ObjectProperties) -> Result:
        action = new_action("Action")
        action.clips.add()
        _insert_after_active(character, action)
        return {"FINISHED"}


class PARKOUR_OT_action_duplicate(ListOperator):
    """Add a copy of the selected action below it"""

    bl_idname = "parkour.action_duplicate"
    bl_label = "Duplicate Action"

    @classmethod
    def problem(cls, character: ObjectProperties) -> str | None:
        slot = active_slot(character)
        return None if slot and slot.action else "Select an action in the list first"

    def change(self, character: ObjectProperties) -> Result:
        duplicate = active_slot(character).action.copy()
        duplicate.use_fake_user = True
        settle_action_ids()
        _insert_after_active(character, duplicate)
        return {"FINISHED"}


class PARKOUR_OT_action_remove(SlotOperator):
    """Take the selected action off this character's list. It stays in the file"""

    bl_idname = "parkour.action_remove"
    bl_label = "Remove Action"

    def change(self, character: ObjectProperties) -> Result:
        index = character.active_action_index
        character.actions.remove(index)
        character.active_action_index = max(0, min(index, len(character.actions) - 1))
        return {"FINISHED"}


class PARKOUR_OT_action_move(SlotOperator):
    """Move the selected action up or down the list. The first action that fits is played"""

    bl_idname = "parkour.action_move"
    bl_label = "Move Action"

    if TYPE_CHECKING:
        direction: str
    else:
        direction: direction_property()

    def change(self, character: ObjectProperties) -> Result:
        place = move_item(character.actions, character.active_action_index, self.direction)
        if place is None:
            return {"CANCELLED"}
        character.active_action_index = place
        return {"FINISHED"}


class PARKOUR_OT_actions_restore(ListOperator):
    """Replace the list with the default actions. Actions that you changed stay in the file"""

    bl_idname = "parkour.actions_restore"
    bl_label = "Restore Default Actions"

    def change(self, character: ObjectProperties) -> Result:
        add_default_actions(character.id_data, replace=True)
        return {"FINISHED"}


CLASSES = (
    PARKOUR_OT_action_add,
    PARKOUR_OT_action_duplicate,
    PARKOUR_OT_action_remove,
    PARKOUR_OT_action_move,
    PARKOUR_OT_actions_restore,
)
