"""Edits the clips and the match windows of the selected action."""

from typing import TYPE_CHECKING, Any

from bpy.types import Context, Operator

from ...scene.data import fields
from ...scene.data.access import current_scene
from ...scene.data.editable import edit_problem
from ...scene.run.ruler import ruler_for
from ..common.active import active_action
from ..common.list_edits import direction_property, index_property, move_item
from ..common.operators import Result
from ..common.polls import allowed


class PartOperator(Operator):
    bl_options = {"UNDO", "INTERNAL"}
    parts = ""  # the name of the action's list

    @classmethod
    def poll(cls, context: Context) -> bool:
        action = active_action(context)
        return allowed(cls, edit_problem(action) if action else "Select an action first")

    def list_in(self, context: Context) -> Any:
        return getattr(active_action(context), self.parts)


class AddPart(PartOperator):
    def execute(self, context: Context) -> Result:
        self.list_in(context).add()
        return {"FINISHED"}


class RemovePart(PartOperator):
    if TYPE_CHECKING:
        index: int
    else:
        index: index_property()

    def execute(self, context: Context) -> Result:
        parts = self.list_in(context)
        if self.index >= len(parts):
            self.report({"ERROR"}, f"The action has only {len(parts)} {self.parts}")
            return {"CANCELLED"}
        parts.remove(self.index)
        return {"FINISHED"}


class PARKOUR_OT_clip_add(AddPart):
    """Add a clip, which plays after the others"""

    bl_idname = "parkour.clip_add"
    bl_label = "Add Clip"
    parts = "clips"


class PARKOUR_OT_clip_remove(RemovePart):
    """Remove this clip from the action"""

    bl_idname = "parkour.clip_remove"
    bl_label = "Remove Clip"
    parts = "clips"


class PARKOUR_OT_clip_move(PartOperator):
    """Play this clip earlier or later"""

    bl_idname = "parkour.clip_move"
    bl_label = "Move Clip"
    parts = "clips"

    if TYPE_CHECKING:
        index: int
        direction: str
    else:
        index: index_property()
        direction: direction_property()

    def execute(self, context: Context) -> Result:
        place = move_item(self.list_in(context), self.index, self.direction)
        return {"CANCELLED"} if place is None else {"FINISHED"}


class PARKOUR_OT_window_add(AddPart):
    """Add a span of the clip in which a hand or a foot is carried to a target"""

    bl_idname = "parkour.window_add"
    bl_label = "Add Match Window"
    parts = "windows"

    def execute(self, context: Context) -> Result:
        action = active_action(context)
        window = self.list_in(context).add()
        if action and action.trigger != "OBSTACLE":
            window.target, window.weights = "HOLD", (1.0, 1.0, 1.0)
        return {"FINISHED"}


class PARKOUR_OT_window_remove(RemovePart):
    """Remove this match window from the action"""

    bl_idname = "parkour.window_remove"
    bl_label = "Remove Match Window"
    parts = "windows"


class PARKOUR_OT_window_from_playhead(PartOperator):
    """Set this end of the window to the current frame"""

    bl_idname = "parkour.window_from_playhead"
    bl_label = "Set from Playhead"
    parts = "windows"

    if TYPE_CHECKING:
        index: int
        side: str
    else:
        index: index_property()
        side: fields.choice(
            "Side", "The end to set", "END", {"START": "Matching begins", "END": "The limb arrives"}
        )

    def execute(self, context: Context) -> Result:
        if problem := self._set(context):
            self.report({"ERROR"}, problem)
            return {"CANCELLED"}
        return {"FINISHED"}

    def _set(self, context: Context) -> str | None:
        action, scene, windows = active_action(context), current_scene(), self.list_in(context)
        if self.index >= len(windows):
            return f"The action has only {len(windows)} windows"
        if (ruler := ruler_for(action, scene) if action else None) is None:
            return "The action has no clip to count frames in. Choose one"
        frame, first, last = scene.frame_current_final, ruler.frame_of(0.0), ruler.frame_of(1.0)
        if not first - 1.0 < frame < last + 1.0:
            return f"The clip runs from frame {first:.0f} to {last:.0f}. Move the playhead there"
        window, share = windows[self.index], ruler.share_at(frame)
        length = max(abs(window.end - window.start), 0.05)
        # An end that passes the other takes it along.
        if self.side == "START":
            start, end = share, window.end if window.end > share else min(1.0, share + length)
        else:
            start, end = window.start if window.start < share else max(0.0, share - length), share
        if start >= end:
            return "That would leave the window no frames. Move the playhead further into the clip"
        window.start, window.end = start, end
        return None


CLASSES = (
    PARKOUR_OT_window_from_playhead,
    PARKOUR_OT_clip_add,
    PARKOUR_OT_clip_remove,
    PARKOUR_OT_clip_move,
    PARKOUR_OT_window_add,
    PARKOUR_OT_window_remove,
)
