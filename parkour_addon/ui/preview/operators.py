"""Starts and ends a preview, and moves its playhead."""

from typing import TYPE_CHECKING

from bpy.props import IntProperty
from bpy.types import Context, Operator

from ...core.errors import ParkourError
from ...scene.data.jobs import running_jobs
from ...scene.rig.characters import find_character
from ...scene.run.preview import Preview
from ..common.active import active_action
from ..common.operators import Result
from ..common.polls import allowed, mode_problem
from . import driver


class PARKOUR_OT_preview(Operator):
    """Put the selected action on the timeline, to play or scrub while you edit it"""

    bl_idname = "parkour.preview"
    bl_label = "Preview Action"

    @classmethod
    def poll(cls, context: Context) -> bool:
        if refusal := running_jobs.refusal():
            return allowed(cls, refusal)
        if active_action(context) is None:
            return allowed(cls, "Select one of a character's actions first")
        return allowed(cls, mode_problem(context, "OBJECT", "POSE"))

    def execute(self, context: Context) -> Result:
        rig, action = find_character(context), active_action(context)
        assert rig is not None and action is not None
        try:
            driver.start(context, rig, action)
        except ParkourError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class PARKOUR_OT_preview_end(Operator):
    """Put the character and the timeline back as they were. Your edits to the action stay"""

    bl_idname = "parkour.preview_end"
    bl_label = "End Preview"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return allowed(cls, None if running_jobs.find(Preview) else "No preview is running")

    def execute(self, context: Context) -> Result:
        running_jobs.end_preview()
        return {"FINISHED"}


class PARKOUR_OT_show_frame(Operator):
    """Move the playhead to this frame"""

    bl_idname = "parkour.show_frame"
    bl_label = "Show Frame"
    bl_options = {"INTERNAL"}

    if TYPE_CHECKING:
        frame: int
    else:
        frame: IntProperty(name="Frame", description="The frame to show")

    def execute(self, context: Context) -> Result:
        assert context.scene is not None
        context.scene.frame_set(self.frame)
        return {"FINISHED"}


CLASSES = (PARKOUR_OT_preview, PARKOUR_OT_preview_end, PARKOUR_OT_show_frame)
