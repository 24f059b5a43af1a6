"""Brings a finding into view, from a side where no wall hides it."""

import math

from bpy.types import Context
from mathutils import Vector

from ...core.analysis.check.findings import Finding
from ...core.geometry import UP, heading
from ...scene.data.access import current_view_layer
from ..common.viewport import view_to_frame
from .result import CheckResult

_DISTANCE, _NEAREST, _AIM = 12.0, 2.0, 0.5  # metres, at size 1
_SHORT_OF_A_WALL = 0.9  # the share of the way to a wall at which the view stops
# Directions to look from: twelve headings at each of three slopes, the best slope first.
_SIDES = [
    (heading(index * math.tau / 12) + UP * slope).normalized()
    for slope in (0.6, 1.5, 0.15)
    for index in range(12)
]


def show_finding(context: Context, result: CheckResult, finding: Finding) -> None:
    """Selects what there is to move: the obstacle, or else the goal."""
    objects = current_view_layer().objects
    view = view_to_frame(context, objects.get(finding.obstacle) or objects.get(finding.subject))
    if view is None:
        return
    size, scale = result.body.settings.size, result.metres_per_unit
    focus = finding.position * scale + UP * (_AIM * size)

    def room(side: Vector) -> float:
        hit = result.body.world.ray(focus, side, _DISTANCE * size)
        return hit.distance * _SHORT_OF_A_WALL if hit else _DISTANCE * size

    present = view.view_rotation @ UP
    side = max(sorted(_SIDES, key=lambda each: -each.dot(present)), key=room)
    view.view_location = focus / scale
    view.view_rotation = side.to_track_quat("Z", "Y")
    view.view_distance = max(room(side), _NEAREST * size) / scale
    view.view_perspective = "PERSP"
