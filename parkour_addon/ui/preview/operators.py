"""Starts and ends a preview, and moves its playhead."""

from bpy.types import Context

from ...scene.data.access import current_scene
from ...scene.data.jobs import running_jobs
from ...scene.run.preview import Preview
from ..common import props
from ..common.active import action_of, active_action, rig_of
from ..common.operators import Command
from ..common.polls import need, no_job, object_or_pose_mode
from . import driver


class PARKOUR_OT_preview(Command):
    """Put the selected action on the timeline, to play or scrub while you edit it"""

    bl_label = "Preview Action"
    needs = [
        no_job,
        need(active_action, "Select one of a character's actions first"),
        object_or_pose_mode,
    ]

    def run(self, context: Context) -> None:
        driver.start(context, rig_of(context), action_of(context))


class PARKOUR_OT_preview_end(Command):
    """Put the character and the timeline back as they were. Your edits to the action stay"""

    bl_label = "End Preview"
    needs = [need(lambda _: running_jobs.find(Preview), "No preview is running")]

    def run(self, context: Context) -> None:
        running_jobs.end_preview()


class PARKOUR_OT_show_frame(Command):
    """Move the playhead to this frame"""

    bl_label = "Show Frame"
    bl_options = {"INTERNAL"}

    frame: int = props.integer("Frame", "The frame to show")

    def run(self, context: Context) -> None:
        current_scene().frame_set(self.frame)
