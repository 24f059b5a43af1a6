"""Play: the keyboard, the mouse and gamepads drive the character in a 3D Viewport.

Start with `session`, which is one run and needs no window. `operators` passes it a window's events,
and `window` draws it.
"""

from ..common.hooks import Hooks
from ..controls.bindings import SHORTCUTS
from . import operators, overlay, start_operators


def register(hooks: Hooks) -> None:
    hooks.settings("parkour", "Parkour", overlay.ParkourWindowSettings)
    operators.register(hooks)
    hooks.classes(start_operators)
    for operator, alt in SHORTCUTS.items():
        keys = {"type": "P", "ctrl": True, "shift": True, "alt": alt}
        hooks.shortcut("3D View", "VIEW_3D", operator, value="PRESS", **keys)
