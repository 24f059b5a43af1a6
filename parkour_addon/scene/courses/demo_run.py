"""The demo's run: a route through a course's waypoints."""

from collections.abc import Sequence

import bpy
from mathutils import Vector

from ...core.progress import finished
from ..routes.finding import route_steps
from ..run.take import Take

_PAUSES = (0.4, 1.0)  # seconds of standing, before and after the run


def run_course(rig: bpy.types.Object, waypoints: Sequence[Vector]) -> Take:
    """Runs from where the rig stands to the last waypoint, and leaves the rig as it was."""
    return finished(route_steps(rig, waypoints[-1], list(waypoints[:-1]), pauses=_PAUSES))
