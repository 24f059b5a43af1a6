"""Check Level: its buttons, its list of findings, its overlay, Live Check and Show Me.

Start with `result`, the last check, which all the rest presents. `live` keeps it current.
"""

from ..climb.overlay import dim_beneath
from ..common.hooks import Hooks
from ..common.watching import watch_edits
from . import live, operators, overlay, panels, result, settings, show_me


def register(hooks: Hooks) -> None:
    hooks.classes(settings.ParkourCheckRow, operators, show_me, panels)
    hooks.settings("parkour_check", "Parkour Check", settings.ParkourCheckSettings)
    watch_edits(hooks, result.notice, result.compare)
    live.register(hooks)
    overlay.register(hooks)
    dim_beneath(hooks, overlay.shown_result)
