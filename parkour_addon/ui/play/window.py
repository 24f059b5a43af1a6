"""What Play adds to a window: the display, the overlay, the status bar and the cursor."""

from collections.abc import Callable

import bpy
from bpy.types import Event, SpaceView3D, Window

from ..common.access import parkour_operators, window_manager
from ..common.sketch import draw_labels, draw_lines
from ..common.viewport import Pixel
from .cursor_hold import PARKOUR_OT_hold_cursor, is_hold_wanted
from .display import draw_display
from .hints import Hints
from .overlay import goal_marker
from .session import PlaySession


class BorrowedWindow:
    """Lasts until the session closes."""

    def __init__(self, window: Window, event: Event, session: PlaySession) -> None:
        self._window, self._session = window, session
        self._hints: Hints | None = None
        # Where the cursor was when it vanished, which is where it comes back.
        self._hidden_at: Pixel | None = None
        self._mouse: Pixel | None = None
        session.move_mouse((event.mouse_x, event.mouse_y))
        for stage, draw in (("POST_VIEW", _draw_in_scene), ("POST_PIXEL", _draw_on_screen)):
            _add_drawing(session, stage, draw)
        session.way_out.callback(self._give_back)

    def follow_mouse(self, event: Event) -> None:
        x, y = pixel = (event.mouse_x, event.mouse_y)
        last_x, last_y = self._mouse or pixel
        self._session.move_mouse(pixel, (x - last_x, y - last_y))
        self._mouse = pixel

    def forget_mouse(self) -> None:
        """The cursor's next move is a jump, which must not turn the camera."""
        self._mouse = None

    def refresh(self) -> None:
        """Makes the status bar and the cursor fit the device and the camera in use."""
        hints, before = self._session.hints(), self._hints
        if hints != before:
            self._hints = hints
            names = (f"{hint.keys}: {hint.label}" for hint in hints.status_bar())
            self._window.workspace.status_text_set("  |  ".join(names))
        if before is None or hints.has_free_cursor != before.has_free_cursor:
            self._set_cursor(hints.has_free_cursor)
        if is_hold_wanted() and not PARKOUR_OT_hold_cursor.is_running:
            parkour_operators.hold_cursor("INVOKE_DEFAULT")

    def _set_cursor(self, is_free: bool) -> None:
        self._show_cursor_again()
        self._window.cursor_modal_set("DEFAULT" if is_free else "NONE")
        self._hidden_at = None if is_free else self._session.pointer.pixel
        self.forget_mouse()

    def _show_cursor_again(self) -> None:
        if self._hidden_at is not None:
            self._window.cursor_warp(*self._hidden_at)

    def _give_back(self) -> None:
        window = self._window
        if window in window_manager().windows[:]:
            window.cursor_modal_restore()
            self._show_cursor_again()
            with bpy.context.temp_override(window=window):
                window.workspace.status_text_set(None)


def _add_drawing(session: PlaySession, stage: str, draw: Callable[[PlaySession], None]) -> None:
    handle = SpaceView3D.draw_handler_add(draw, (session,), "WINDOW", stage)
    session.way_out.callback(SpaceView3D.draw_handler_remove, handle, "WINDOW")


def _draw_in_scene(session: PlaySession) -> None:
    region = bpy.context.region
    if region and bpy.context.space_data == session.viewport.space:
        if session.sketch:
            draw_lines(region, session.sketch)
        if session.pointer.goal is not None:
            draw_lines(region, goal_marker(session.pointer.goal, session.pointer.marker_radius))


def _draw_on_screen(session: PlaySession) -> None:
    area, region, space = bpy.context.area, bpy.context.region, session.viewport.space
    view = bpy.context.region_data
    if area and region and view and area.spaces.active == space and view == space.region_3d:
        if session.sketch:
            draw_labels(region, view, session.sketch)
        draw_display(area, region, session.readout, session.clock, session.hints())
