"""Draws the tint in every 3D Viewport of its scene."""

import bpy

from ...scene.data.jobs import running_jobs
from ..common.painter import drawn_nearer
from ..common.viewport import shows_overlays
from .view import view_for


def draw_in_scene() -> None:
    view = view_for(bpy.context.scene)
    if not (view and shows_overlays()):
        return
    if view.has_movers and running_jobs.open:  # A run takes platforms away from their tint.
        return
    with drawn_nearer():
        view.picture.draw()
