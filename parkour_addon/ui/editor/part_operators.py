"""Edits the clips and the match windows of the selected action."""

from typing import Any

from bpy.types import Context

from ...core.errors import ParkourError
from ...scene.data import fields
from ...scene.data.access import current_scene
from ...scene.run.ruler import ruler_for
from ..common import props
from ..common.active import action_of
from ..common.operators import Command, Result
from ..common.polls import editable_action
from .list_operators import direction_property, move_item

_SHORTEST_WINDOW = 0.05  # of the clip: the least length of a window whose ends have crossed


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
        action_of(context).clips.add()


class PARKOUR_OT_clip_remove(RemovePart):
    """Remove this clip from the action"""

    bl_label = "Remove Clip"
    parts = "clips"


class PARKOUR_OT_clip_move(RowOperator):
    """Play this clip earlier or later"""

    bl_label = "Move Clip"
    parts = "clips"

    direction: str = direction_property()

    def run(self, context: Context) -> Result:
        place = move_item(self.list_in(context), self.index, self.direction)
        return {"CANCELLED"} if place is None else {"FINISHED"}


class PARKOUR_OT_window_add(PartOperator):
    """Add a span of the clip in which a hand or a foot is carried to a target"""

    bl_label = "Add Match Window"

    def run(self, context: Context) -> None:
        action = action_of(context)
        window = action.windows.add()
        if action.trigger != "OBSTACLE":
            window.target, window.weights = "HOLD", (1.0, 1.0, 1.0)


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
