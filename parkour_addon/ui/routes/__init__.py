"""Routes: their panel, their buttons and their overlay.

Start with `operators`. `clicking` makes a route from clicks. `watching` finds those that are
out of date.
"""

from ..common.hooks import Hooks
from ..common.watching import watch_edits
from . import clicking, operators, overlay, panels, watching


def register(hooks: Hooks) -> None:
    hooks.classes(operators, clicking, panels)
    watch_edits(hooks, watching.notice, watching.compare)
    hooks.overlay(overlay.draw_in_scene, overlay.draw_on_screen)
    hooks.undo.callback(overlay.drawing_of.cache_clear)
