"""Draws the network in every 3D Viewport, and has it read again when the scene changes."""

import time
from collections.abc import Callable

import bpy
import gpu
from bpy.types import Depsgraph, Scene, ViewLayer, Window

from ...scene.data.caches import caches
from ...scene.data.jobs import running_jobs
from ...scene.data.rail_properties import is_rail
from ...scene.data.swings import ShownSwings
from ...scene.features.properties import is_point
from ...scene.level.scratch import is_scratch
from ...scene.run.ropes import swing_matrix
from ..common.access import redraw_viewports, window_manager
from ..common.canvas import Canvas
from ..common.hooks import Hooks, start_timer, stop_timer
from ..common.viewport import shows_overlays
from ..common.watching import watch_edits
from ..play.session import PlaySession
from .settings import ui_settings
from .survey import NOTHING, Drawing, Survey, Surveys, Wanted, survey_of
from .tool import tool_is_active

# A big network is read less often while it is being dragged, so that the drag stays smooth.
_REST_PER_SECOND_OF_WORK = 3.0
_LONGEST_REST = 0.4  # seconds
_QUIET = 0.3  # seconds after an edit of the level, before it is searched for lost edges
_DIMMED = 0.25  # the network's opacity beneath another overlay

_overlays_above: list[Callable[[], object]] = []


def dim_beneath(hooks: Hooks, is_shown: Callable[[], object]) -> None:
    """Dims the network wherever another overlay is shown, unless the climb tool is in use."""
    _overlays_above.append(is_shown)
    hooks.undo.callback(_overlays_above.remove, is_shown)


def wanted_in(
    view_layer: ViewLayer, is_animating: bool = False, is_editing: bool = False
) -> Wanted:
    settings, active = ui_settings(), view_layer.objects.active
    is_ours = is_point(active) or is_rail(active)
    is_shown = active and is_ours and active.select_get(view_layer=view_layer)
    is_playing = bool(running_jobs.find(PlaySession))
    name = active.name if active and is_shown and not is_playing else ""
    # These need the level, which an animation would have read again on every frame.
    with_ghost = settings.show_ghost and not is_animating
    with_edges = not (is_animating or is_playing or is_editing)
    return Wanted(name, settings.show_jumps, with_ghost, with_edges)


def watched_survey(window: Window) -> Survey:
    """For drawing: if it is out of date, it is refreshed and drawn again in a moment."""
    survey = survey_of(*_level_in(window))
    if not survey.is_ready(_wanted_by(window)):
        start_timer(_catch_up, min(survey.cost * _REST_PER_SECOND_OF_WORK, _LONGEST_REST))
    return survey


def _level_in(window: Window) -> tuple[Scene, ViewLayer]:
    """Play may be showing a proxy level, which has no points of its own."""
    if (session := running_jobs.find(PlaySession)) and is_scratch(window.scene):
        level = session.simulation.level
        return level.scene, level.view_layer
    return window.scene, window.view_layer


def _wanted_by(window: Window) -> Wanted:
    is_editing = time.perf_counter() < survey_of(*_level_in(window)).level_edited_at + _QUIET
    return wanted_in(window.view_layer, window.screen.is_animation_playing, is_editing)


def _catch_up() -> None:
    for window in window_manager().windows:
        survey = survey_of(*_level_in(window))
        if not survey.is_ready(wanted := _wanted_by(window)):
            survey.prepare(*_level_in(window), wanted)
        if time.perf_counter() < survey.level_edited_at + _QUIET + survey.cost:
            stop_timer(_draw_when_quiet)
            start_timer(_draw_when_quiet, _QUIET)
    redraw_viewports()


def _draw_when_quiet() -> None:
    """That draw asks for what was put off during the edit."""
    redraw_viewports()


def _shown() -> tuple[Survey, Drawing, Drawing] | None:
    """The survey, the active point's drawing and the tool's."""
    context, window = bpy.context, bpy.context.window
    if not (window and shows_overlays()):
        return None
    has_tool = not running_jobs.find(PlaySession) and tool_is_active(context)
    if not (has_tool or ui_settings().show_network):
        return None
    survey = watched_survey(window)
    preview = survey.preview if has_tool else NOTHING
    # One ghost and one note at a time.
    is_busy = preview.note or any(layer.shades is not None for layer in preview.picture.layers)
    return survey, NOTHING if is_busy else survey.focus, preview


def draw_in_scene() -> None:
    if shown := _shown():
        survey, focus, preview = shown
        is_dim = any(each() for each in _overlays_above) and not tool_is_active(bpy.context)
        look = ui_settings().show_hidden, _DIMMED if is_dim else 1.0
        survey.overview.draw(*look)
        for rope, picture in survey.ropes.items():
            with gpu.matrix.push_pop():  # type: ignore[func-returns-value, attr-defined]
                if swing := caches.of(ShownSwings).swings.get(rope):
                    gpu.matrix.multiply_matrix(swing_matrix(swing))
                picture.draw(*look)
        focus.picture.draw(through_walls=True)
        preview.picture.draw(through_walls=True)


def draw_on_screen() -> None:
    if shown := _shown():
        survey, focus, preview = shown
        if note := preview.note or focus.note:
            Canvas().note(note.text, note.position / survey.metres_per_unit, note.is_warning)


def _after_update(scene: Scene, depsgraph: Depsgraph | None) -> None:
    surveys = caches.of(Surveys)
    if depsgraph is None:
        # The old picture stays until the new one is ready, so that the network does not blink.
        for each in surveys.values():
            each.forget_level()
            each.forget_network()
    # Play changes nothing but the pose, sixty times a second.
    elif depsgraph.mode == "VIEWPORT" and not running_jobs.find(PlaySession):
        layer = depsgraph.view_layer
        if survey := surveys.get((scene.session_uid, layer.name if layer else "")):
            survey.notice(depsgraph)


def register(hooks: Hooks) -> None:
    watch_edits(hooks, _after_update)
    hooks.handler(_after_update, "frame_change_post")
    hooks.undo.callback(stop_timer, _catch_up)
    hooks.undo.callback(stop_timer, _draw_when_quiet)
    hooks.overlay(draw_in_scene, draw_on_screen)
