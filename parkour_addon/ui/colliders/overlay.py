"""Draws the tint in every 3D Viewport of its scene."""

from typing import Any

import bpy
import gpu
from bpy.types import RegionView3D, SpaceView3D
from mathutils import Matrix

from ...scene.data.jobs import running_jobs
from .view import view_for

_NEARER = 0.002  # of the distance from the eye, so that the tint does not fight with the level


def draw_in_scene() -> None:
    view, space = view_for(bpy.context.scene), bpy.context.space_data
    if not (view and isinstance(space, SpaceView3D) and space.overlay.show_overlays):
        return
    if view.has_movers and running_jobs.open:  # A run takes platforms away from their tint.
        return
    region: Any = bpy.context.region_data
    with gpu.matrix.push_pop():  # type: ignore[func-returns-value, attr-defined]
        gpu.matrix.load_matrix(_nearer(region) @ region.view_matrix)
        view.picture.draw()


def _nearer(region: RegionView3D) -> Matrix:
    if region.is_perspective:
        return Matrix.Scale(1.0 - _NEARER, 4)
    return Matrix.Translation((0.0, 0.0, _NEARER * region.view_distance))
