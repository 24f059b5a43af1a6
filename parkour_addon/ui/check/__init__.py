"""Check Level: its buttons, its list of findings and its overlay.

Start with `result`, the last check, which all the rest presents.
"""

from ..common.hooks import Hooks
from ..common.watching import watch_edits
from . import operators, overlay, panels, result, settings


def register(hooks: Hooks) -> None:
    hooks.classes(settings.ParkourCheckRow, operators, panels)
    hooks.settings("parkour_check", "Parkour Check", settings.ParkourCheckSettings)
    watch_edits(hooks, result.notice, result.compare)
    hooks.overlay(overlay.draw_in_scene, overlay.draw_on_screen)
