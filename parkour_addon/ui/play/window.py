"""What Play adds to a window: the display, the overlay, the status bar and a hidden cursor."""

from collections.abc import Callable

import bpy
from bpy.types import Event, SpaceView3D, Window

from ..access import window_manager
from .bindings import all_hints, exit_hints, wall_hints
from .display import draw_display
from .overlay import draw_labels, draw_lines
from .session import PlaySession


def take_over_window(window: Window, event: Event, session: PlaySession) -> None:
    """Lasts until the session closes."""
    for stage, draw in (("POST_VIEW", _draw_in_scene), ("POST_PIXEL", _draw_on_screen)):
        _add_drawing(session, stage, draw)
    session.on_close(_give_back, window, (event.mouse_x, event.mouse_y))
    window.cursor_modal_set("NONE")
    hints = (f"{hint.keys}: {hint.label}" for hint in all_hints(session.bindings))
    window.workspace.status_text_set("   |   ".join(hints))


def _give_back(window: Window, cursor: tuple[int, int]) -> None:
    if window in window_manager().windows[:]:
        window.cursor_modal_restore()
        window.cursor_warp(*cursor)
        with bpy.context.temp_override(window=window):
            window.workspace.status_text_set(None)


def _add_drawing(session: PlaySession, stage: str, draw: Callable[[PlaySession], None]) -> None:
    handle = SpaceView3D.draw_handler_add(draw, (session,), "WINDOW", stage)
    session.on_close(SpaceView3D.draw_handler_remove, handle, "WINDOW")


def _draw_in_scene(session: PlaySession) -> None:
    region = bpy.context.region
    if region and session.sketch and bpy.context.space_data == session.viewport.space:
        draw_lines(region, session.sketch)


def _draw_on_screen(session: PlaySession) -> None:
    area, region, space = bpy.context.area, bpy.context.region, session.viewport.space
    view = bpy.context.region_data
    if area and region and view and area.spaces.active == space and view == space.region_3d:
        if session.sketch:
            draw_labels(region, view, session.sketch)
        keys = session.bindings
        draw_display(area, region, session.readout, exit_hints(keys), wall_hints(keys))
