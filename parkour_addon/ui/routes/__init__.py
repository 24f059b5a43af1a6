"""Routes: their panel, their buttons and their overlay.

Start with `operators`. `clicking` makes a route from clicks. `watching` finds those that are
out of date, and `updating` solves them again. `direction` has the notes on each waypoint.
"""

from ..common.hooks import Hooks, stop_timer
from ..common.watching import watch_edits
from . import clicking, direction, operators, overlay, panels, updating, watching


def register(hooks: Hooks) -> None:
    hooks.classes(operators, clicking, updating, panels, direction)
    watch_edits(hooks, watching.notice, updating.compare_and_update)
    hooks.undo.callback(stop_timer, updating.start_when_idle)
    hooks.overlay(overlay.draw_in_scene, overlay.draw_on_screen)
    hooks.undo.callback(overlay.drawing_of.cache_clear)
