"""Draws the latest check in every 3D Viewport of its scene, and has the moves in view proved."""

import time
from contextlib import nullcontext
from typing import Any

import bpy
from bpy.types import RegionView3D

from ...core.geometry import DOWN, FAR, clamp
from ...scene.data.caches import caches
from ...scene.data.jobs import running_jobs
from ..common.access import redraw_viewports
from ..common.canvas import Canvas
from ..common.hooks import Hooks, start_timer, stop_timer
from ..common.painter import drawn_nearer
from ..common.viewport import shows_overlays
from ..play.session import PlaySession
from ..takes.replay import Viewing
from .background import AT_ONCE, IDLE, REDRAW, SLICE, pause_reason
from .legend import draw_legend
from .nearby_moves import Focus
from .result import CheckResult, LastCheck, result_for
from .settings import check_settings
from .shapes import MOVE_WIDTHS

_FADED = 0.55  # the opacity of what is out of date
_LEAST_RADIUS, _MOST_RADIUS = 10.0, 50.0  # metres at size 1, round the view's centre

_published_at = 0.0


def shown_result() -> CheckResult | None:
    """The result, if the viewport that is being drawn shows it."""
    return result_for(bpy.context.scene) if shows_overlays() and check_settings().show else None


def focus_of(view: RegionView3D, result: CheckResult) -> Focus:
    """The view's pivot often hangs in the air, so the ground in the middle of the view is taken."""
    scale, size = result.metres_per_unit, result.context.settings.size
    centre, distance = view.view_location * scale, view.view_distance * scale
    if view.is_perspective:
        eye = view.view_matrix.inverted_safe()
        ahead = (eye.to_3x3() @ DOWN).normalized()
        if hit := result.context.world.ray(eye.translation * scale, ahead, FAR):
            centre, distance = hit.point, hit.distance
    return Focus(centre, clamp(distance, _LEAST_RADIUS * size, _MOST_RADIUS * size))


def draw_in_scene() -> None:
    if not (result := shown_result()):
        return
    view: Any = bpy.context.region_data
    settings, moves = check_settings(), result.moves
    groups = [group for group in MOVE_WIDTHS if getattr(settings, f"show_{group}")]
    opacity = _FADED if result.is_out_of_date else 1.0
    with drawn_nearer() if view.is_perspective else nullcontext():
        if settings.show_ground:
            result.ground.draw(opacity=opacity)
        for pictures, share in ((moves.earlier, _FADED), (moves.pictures, opacity)):
            for picture in filter(None, map(pictures.get, groups)):
                picture.draw(opacity=share)
        if settings.show_findings:
            result.findings.draw(through_walls=True, opacity=opacity)
    if groups and not running_jobs.open:
        moves.look_at(view.as_pointer(), focus_of(view, result))
        if _is_proving(result):
            start_timer(prove_moves)


def _is_proving(result: CheckResult) -> bool:
    return not result.is_out_of_date and result.moves.has_work


def prove_moves() -> float | None:
    global _published_at
    if (result := caches.of(LastCheck).result) is None:
        return None
    if pause_reason():
        return IDLE
    if _is_proving(result):
        result.moves.work(SLICE)
    is_done, now = not _is_proving(result), time.perf_counter()
    if is_done or now - _published_at > REDRAW:
        _published_at = now
        if result.moves.publish() or is_done:
            redraw_viewports()
    return None if is_done else AT_ONCE


def draw_on_screen() -> None:
    result, settings = shown_result(), check_settings()
    if not result or running_jobs.find(PlaySession) or running_jobs.find(Viewing):
        return
    if settings.show_legend:
        draw_legend(result)
    if settings.show_findings and (finding := settings.chosen(result)):
        Canvas().note(finding.text, finding.position, finding.fails)


def register(hooks: Hooks) -> None:
    hooks.overlay(draw_in_scene, draw_on_screen)
    hooks.undo.callback(stop_timer, prove_moves)
