"""The keys, the gamepad and the sticks, and the preferences in which the user changes them.

Start with `bindings`, the one table of what each key does. `preferences` stores it.
"""

from ..common.hooks import Hooks
from . import operators, sdl


def register(hooks: Hooks) -> None:
    hooks.classes(operators.ParkourPreferences, operators)
    hooks.settings("parkour_controls", "Parkour Controls", operators.ParkourControls)
    hooks.undo.callback(sdl.unload)
