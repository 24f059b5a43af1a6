"""Edits the character's list of actions, and the selected action's clips and match windows."""

from collections.abc import Iterable
from typing import Any

from bpy.types import Context

from ...core.animation.built_in import built_in_clip
from ...core.errors import ParkourError
from ...scene.actions.sets import add_default_actions, add_missing_moves, missing_moves
from ...scene.data import fields
from ...scene.data.access import current_scene
from ...scene.data.guards import own_rows_only
from ...scene.data.lists import nearest_index
from ...scene.data.parkour_action import ParkourAction, new_action, settle_action_ids, uses
from ...scene.data.properties import ObjectProperties
from ...scene.rig.characters import find_character
from ...scene.run.ruler import ruler_for
from ..common import props
from ..common.active import action_of, active_action, active_slot, character_of, rig_of
from ..common.operators import Command, Result, editable_action, editable_character, need
from .clip_names import clip_name
from .tab import editor_state, shown_rows, usual_trigger

_NO_CHARACTER = "This scene has no character. Use Add > Parkour > Character"
_NO_ROW = "Select an action in the list first"
_SHORTEST_WINDOW = 0.05  # of the clip: the least length of a window whose ends have crossed


def _direction_property() -> Any:
    items = (("UP", "Up", "Towards the start"), ("DOWN", "Down", "Towards the end"))
    return props.choice("Direction", "Which way to move it", items=items)


def _move_item(items: Any, index: int, direction: str, shown: Iterable[int]) -> int | None:
    """Past the next row that is shown. Gives the new place, or None if there is none that way."""
    beyond = [row for row in shown if (row < index if direction == "UP" else row > index)]
    if not (beyond and index < len(items)):
        return None
    place = min(beyond, key=lambda row: abs(row - index))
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
        action.trigger = usual_trigger()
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
        character.active_action_index = nearest_index(character.actions, index)


class PARKOUR_OT_action_move(SlotOperator):
    """Move the selected action up or down the list. The first action that fits is played"""

    bl_label = "Move Action"

    direction: str = _direction_property()

    def change(self, character: ObjectProperties) -> Result:
        index, shown = character.active_action_index, shown_rows(character)
        place = _move_item(character.actions, index, self.direction, shown)
        if place is None:
            return {"CANCELLED"}
        character.active_action_index = place
        return {"FINISHED"}


class PARKOUR_OT_actions_restore(ListOperator):
    """Replace the list with the default actions. Actions that you changed stay in the file"""

    bl_label = "Restore Default Actions"

    def change(self, character: ObjectProperties) -> None:
        add_default_actions(character.id_data, replace=True)


class PARKOUR_OT_add_new_moves(ListOperator):
    """Add the default actions that this character lacks. Those that it has stay as they are"""

    bl_label = "Add New Moves"
    bl_options = {"UNDO", "REGISTER"}
    needs = [
        *ListOperator.needs,
        need(lambda context: missing_moves(rig_of(context)), "It has every default move"),
    ]

    def change(self, character: ObjectProperties) -> None:
        self.report({"INFO"}, f"Added {', '.join(add_missing_moves(character.id_data))}")


class PartOperator(Command):
    bl_options = {"UNDO", "INTERNAL"}
    needs = [editable_action]
    parts = ""  # the name of the action's list

    def list_in(self, context: Context) -> Any:
        return getattr(action_of(context), self.parts)


class RowOperator(PartOperator):
    index: int = props.integer("Index", "Its place in the list, from 0", min=0)

    def row_in(self, context: Context) -> Any:
        parts = self.list_in(context)
        if self.index >= len(parts):
            raise ParkourError(f"The action has only {len(parts)} {self.parts}")
        return parts[self.index]


class RemovePart(RowOperator):
    def run(self, context: Context) -> None:
        self.row_in(context)  # which refuses a row that is not there
        self.list_in(context).remove(self.index)


class PARKOUR_OT_clip_add(PartOperator):
    """Add a clip, which plays after the others"""

    bl_label = "Add Clip"

    def run(self, context: Context) -> None:
        clips = action_of(context).clips
        clips.add()
        editor_state().clip_index = len(clips) - 1


class PARKOUR_OT_clip_choose(RowOperator):
    """Play this built-in clip"""

    bl_label = "Choose Clip"
    parts = "clips"

    clip: str = props.text("Clip", 'The name of its file, such as "vault"', default="idle")

    @classmethod
    def description(cls, context: Context | None, properties: Any) -> str:
        return clip_name(properties.clip).tooltip

    def run(self, context: Context) -> None:
        entry = self.row_in(context)
        built_in_clip(self.clip)  # which refuses a name that is not there
        entry.source, entry.built_in = "BUILT_IN", self.clip


class PARKOUR_OT_clip_remove(RemovePart):
    """Remove this clip from the action"""

    bl_label = "Remove Clip"
    parts = "clips"


class PARKOUR_OT_clip_move(RowOperator):
    """Play this clip earlier or later"""

    bl_label = "Move Clip"
    parts = "clips"

    direction: str = _direction_property()

    def run(self, context: Context) -> Result:
        clips = self.list_in(context)
        if (place := _move_item(clips, self.index, self.direction, range(len(clips)))) is None:
            return {"CANCELLED"}
        editor_state().clip_index = place
        return {"FINISHED"}


class PARKOUR_OT_window_add(PartOperator):
    """Add a span of the clip in which a hand or a foot is carried to a target"""

    bl_label = "Add Match Window"

    def run(self, context: Context) -> None:
        action = action_of(context)
        window = action.windows.add()
        if not uses(action, "depth"):  # it meets no obstacle
            window.target, window.weights = "HOLD", (1.0, 1.0, 1.0)
        editor_state().window_index = len(action.windows) - 1


class PARKOUR_OT_window_remove(RemovePart):
    """Remove this match window from the action"""

    bl_label = "Remove Match Window"
    parts = "windows"


class PARKOUR_OT_window_from_playhead(RowOperator):
    """Set this end of the window to the current frame"""

    bl_label = "Set from Playhead"
    parts = "windows"

    side: str = fields.choice(
        "Side", "The end to set", "END", {"START": "Matching begins", "END": "The limb arrives"}
    )

    def run(self, context: Context) -> None:
        window, scene = self.row_in(context), current_scene()
        if (ruler := ruler_for(action_of(context), scene)) is None:
            raise ParkourError("The action has no clip to count frames in. Choose one")
        frame, first, last = scene.frame_current_final, ruler.frame_of(0.0), ruler.frame_of(1.0)
        if not first - 1.0 < frame < last + 1.0:
            raise ParkourError(
                f"The clip runs from frame {first:.0f} to {last:.0f}. Move the playhead there"
            )
        share = ruler.share_at(frame)
        length = max(abs(window.end - window.start), _SHORTEST_WINDOW)
        # An end that passes the other takes it along.
        if self.side == "START":
            start, end = share, window.end if window.end > share else min(1.0, share + length)
        else:
            start, end = window.start if window.start < share else max(0.0, share - length), share
        if start >= end:
            raise ParkourError(
                "That would leave the window no frames. Move the playhead further into the clip"
            )
        window.start, window.end = start, end
