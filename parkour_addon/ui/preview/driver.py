"""Starts and ends a preview, and keeps it in step with the editor and the timeline."""

import time

import bpy
import numpy as np
from bpy.app import timers
from bpy.types import Context, Object
from mathutils import Vector

from ...core.sim.fixture import Pace
from ...scene.data.access import current_scene, present
from ...scene.data.jobs import running_jobs
from ...scene.data.parkour_action import ParkourAction
from ...scene.data.properties import object_properties
from ...scene.run.preview import Preview, Request
from ..common import props
from ..common.access import in_window_of, is_playing, redraw_viewports, window_manager
from ..common.active import action_of, active_action, active_slot, rig_of
from ..common.hooks import Hooks, stop_timer
from ..common.operators import Command, need, no_job, object_or_pose_mode
from ..common.viewport import find_viewport
from . import drawing
from .options import preview_options, selected_obstacle

_TICK = 0.04  # seconds between looks at the editor, whose edits Blender does not announce
_QUIET_SECONDS = 0.4  # after the last edit, before other heights are tried
_FRAMING_LENS = 30.0  # mm: through it, a move is in view from as far away as the move is long


def start(context: Context, rig: Object, action: ParkourAction) -> Preview:
    preview_options().against = "SELECTED" if selected_obstacle(context, rig) else "STAND_IN"
    preview = Preview(rig, _request(context, rig, action))
    preview.way_out.callback(_redraw)
    drawing.add(Hooks(preview.way_out))
    preview.way_out.callback(_stop_playback)
    preview.way_out.callback(stop_timer, tick)
    timers.register(tick, first_interval=_TICK)
    _redraw()
    return preview


def follow(context: Context) -> None:
    """Takes in the user's edits. The preview goes with the selected row of the list."""
    if (preview := running_jobs.find(Preview)) is None:
        return
    if preview.is_taken_away() or context.scene != preview.scene:
        preview.close()
        return
    slot = active_slot(object_properties(preview.rig))
    if not (slot and slot.action):
        preview.close()
        return
    request, before = _request(context, preview.rig, slot.action), preview.request
    if slot.action == before.action:
        request = request._replace(extent=before.extent, depth=before.depth)
    if preview.follow(request):
        _redraw()


def tick() -> float | None:
    if (preview := running_jobs.find(Preview)) is None:
        return None
    with preview.closed_on_error():
        with in_window_of(lambda scene: scene == preview.scene):
            follow(bpy.context)
        if preview.is_open:
            _try_another_height(preview)
    return _TICK if preview.is_open else None


def _try_another_height(preview: Preview) -> None:
    is_quiet = time.monotonic() - preview.changed_at > _QUIET_SECONDS and not is_playing()
    if is_quiet and preview.coverage and not preview.coverage.is_done:
        preview.coverage.advance()
        if preview.coverage.is_done:  # A redraw for each try would be slow in a large level.
            _redraw()


def _request(context: Context, rig: Object, action: ParkourAction) -> Request:
    options = preview_options()
    obstacle = selected_obstacle(context, rig) if options.against == "SELECTED" else None
    return Request(action, Pace[options.approach], obstacle=obstacle)


def _stop_playback() -> None:
    if is_playing():
        with bpy.context.temp_override(window=window_manager().windows[0]):
            bpy.ops.screen.animation_cancel(restore_frame=False)


def _redraw() -> None:
    redraw_viewports(editors=("VIEW_3D", "DOPESHEET_EDITOR"))


def show_frame(scene: bpy.types.Scene, *_: object) -> None:
    preview = running_jobs.find(Preview)
    # A render changes frames from its own thread.
    is_rendering = bpy.app.is_job_running("RENDER")  # type: ignore[func-returns-value]
    if preview and scene == preview.scene and not is_rendering:
        with preview.closed_on_error():
            preview.show()


class PARKOUR_OT_preview(Command):
    """Put the selected action on the timeline, to play or scrub while you edit it"""

    bl_label = "Preview Action"
    needs = [
        no_job,
        need(active_action, "Select one of a character's actions first"),
        object_or_pose_mode,
    ]

    def run(self, context: Context) -> None:
        start(context, rig_of(context), action_of(context))


class PARKOUR_OT_preview_end(Command):
    """Put the character and the timeline back as they were. Your edits to the action stay"""

    bl_label = "End Preview"
    needs = [need(lambda _: running_jobs.find(Preview), "No preview is running")]

    def run(self, context: Context) -> None:
        running_jobs.end_preview()


class PARKOUR_OT_preview_view(Command):
    """Move the view so that it shows the whole of the previewed move, and the obstacle's arrows"""

    bl_label = "Frame Preview"
    needs = [*PARKOUR_OT_preview_end.needs, need(find_viewport, "Open a 3D Viewport first")]

    def run(self, context: Context) -> None:
        preview, space = present(running_jobs.find(Preview)), present(find_viewport(context))
        points = np.array(drawing.points_of_interest(preview))
        low, high = Vector(points.min(axis=0)), Vector(points.max(axis=0))
        view = present(space.region_3d)
        if view.view_perspective == "CAMERA":
            view.view_perspective = "PERSP"
        view.view_location = low.lerp(high, 0.5)
        view.view_distance = (high - low).length * space.lens / _FRAMING_LENS


class PARKOUR_OT_show_frame(Command):
    """Move the playhead to this frame"""

    bl_label = "Show Frame"
    bl_options = {"INTERNAL"}

    frame: int = props.integer("Frame", "The frame to show")

    def run(self, context: Context) -> None:
        current_scene().frame_set(self.frame)
