"""What Play adds to a window: the display, the overlay, the status bar and the cursor."""

from typing import ClassVar

import bpy
from bpy.types import Context, Event, Window

from ...scene.data.jobs import running_jobs
from ..common.access import (
    display_scale,
    hide_prompt,
    parkour_operators,
    show_prompt,
    window_manager,
)
from ..common.hooks import Hooks
from ..common.operators import ModalOperator, Result, need
from ..common.viewport import Pixel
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
        Hooks(session.way_out).overlay(self._draw_in_scene, self._draw_on_screen)
        session.way_out.callback(self._give_back)

    def follow_mouse(self, event: Event) -> None:
        x, y = pixel = (event.mouse_x, event.mouse_y)
        last_x, last_y = self._mouse or pixel
        scale = display_scale()
        self._session.move_mouse(pixel, ((x - last_x) / scale, (y - last_y) / scale))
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
            show_prompt(self._window, "  |  ".join(names))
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
        if self._window in window_manager().windows[:]:
            hide_prompt(self._window)
            self._show_cursor_again()

    def _draw_in_scene(self) -> None:
        session = self._session
        if bpy.context.space_data == session.viewport.space:
            if session.sketch:
                session.sketch.draw_lines()
            if session.pointer.goal is not None:
                goal_marker(session.pointer.goal, session.pointer.marker_radius).draw_lines()

    def _draw_on_screen(self) -> None:
        session, space = self._session, self._session.viewport.space
        if bpy.context.space_data == space and bpy.context.region_data == space.region_3d:
            if session.sketch:
                session.sketch.draw_labels()
            draw_display(session.readout, session.clock, session.hints())


def is_hold_wanted() -> bool:
    session = running_jobs.find(PlaySession)
    return session is not None and not session.has_free_cursor


# Blender holds the cursor for as long as an operator that asks for it runs. Play outlasts a switch
# to a camera with a free cursor, so the holding is an operator of its own, on top of Play's.
class PARKOUR_OT_hold_cursor(ModalOperator):
    """Keep the cursor in the viewport while the mouse turns Play's camera"""

    bl_label = "Hold Cursor"
    bl_options = {"INTERNAL", "BLOCKING", "GRAB_CURSOR"}
    needs = [need(lambda _: is_hold_wanted(), "Only Play holds the cursor")]

    is_running: ClassVar[bool] = False

    def begin(self, context: Context, event: Event) -> None:
        PARKOUR_OT_hold_cursor.is_running = True

    def modal(self, context: Context, event: Event) -> Result:
        if is_hold_wanted():
            return {"PASS_THROUGH"}
        self.cancel(context)
        return {"CANCELLED", "PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        PARKOUR_OT_hold_cursor.is_running = False
