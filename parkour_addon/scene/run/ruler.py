"""Turns a window's share of its clip into a frame of the timeline, and back."""

from collections.abc import Callable
from typing import NamedTuple

import bpy

from ...core.animation.built_in import built_in_clip
from ...core.errors import ParkourError
from ...core.geometry import clamp, lerp
from ..data.jobs import running_jobs
from ..data.parkour_action import ClipEntry, ParkourAction
from ..data.units import frames_per_second
from .preview import Preview


class Ruler(NamedTuple):
    frame_of: Callable[[float], float]
    share_at: Callable[[float], float]
    caption: str  # whose frames they are


def ruler_for(action: ParkourAction, scene: bpy.types.Scene) -> Ruler | None:
    """The preview's frames, else those of the action's one Action. None if a clip is missing."""
    preview = running_jobs.find(Preview)
    if preview and preview.request.action == action and (run := preview.run):
        return Ruler(
            lambda share: preview.frame_of(run.step_of(share)),
            lambda frame: run.share_at(preview.step_at(frame)),
            "Frames of the preview",
        )
    lowest = min((clip.height for clip in action.clips if clip.height), default=0.0)
    clips = [clip for clip in action.clips if clip.height in (0.0, lowest)]
    if len(clips) == 1 and clips[0].source == "ACTION" and (keyed := clips[0].action):
        ends = (clips[0].trim_start, clips[0].trim_end)
        first, last = (lerp(keyed.frame_range[0], keyed.frame_range[1], end) for end in ends)
        return _even(first, last - first, f"Frames of {keyed.name}")
    try:
        length = sum(_frames_in(clip, frames_per_second(scene)) for clip in clips)
    except ParkourError:
        return None
    return _even(scene.frame_start, length, f"Frames, counted from {scene.frame_start}")


def _even(first: float, length: float, caption: str) -> Ruler | None:
    if not length > 0.0:
        return None
    return Ruler(
        lambda share: first + share * length,
        lambda frame: clamp((frame - first) / length, 0.0, 1.0),
        caption,
    )


def _frames_in(clip: ClipEntry, rate: float) -> float:
    if clip.source == "BUILT_IN":
        whole = built_in_clip(clip.built_in).duration * rate
    elif clip.action:
        whole = clip.action.frame_range[1] - clip.action.frame_range[0]
    else:
        raise ParkourError("A clip has no Action. Choose one.")
    return whole * (clip.trim_end - clip.trim_start) / clip.speed
