"""What the check's timers share. They work while the user edits, so they borrow nothing."""

import traceback

import bpy

from ...core.errors import ParkourError
from ...scene.data.jobs import running_jobs
from ..common.access import is_playing

# Seconds.
SLICE = 0.015  # of work, after which Blender handles events and draws
AT_ONCE = 0.001  # to the next slice
IDLE = 0.1  # between looks at whether there is work; too short to be seen as a delay
REDRAW = 0.25  # between redraws that only show progress, since a large level is slow to draw


def pause_reason() -> str:
    """Why no work may be done now, to follow "Paused". Empty if it may."""
    if running_jobs.open:
        return "until Parkour is free" if running_jobs.refusal() else "during the preview"
    if is_playing():
        return "during playback"
    is_rendering = bpy.app.is_job_running("RENDER")  # type: ignore[func-returns-value]
    return "while rendering" if is_rendering else ""


def explained(error: Exception) -> str:
    """For the panel, since a timer has no operator to report through."""
    if isinstance(error, ParkourError):
        return str(error)
    traceback.print_exception(error)
    return f"Parkour failed with {error!r}. Please report it, with the system console's text."
