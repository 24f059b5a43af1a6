"""Routes: their panel, their buttons and their overlay."""

from typing import Any

import bpy

from . import clicking, operators, overlay, panels, watching

PANELS: tuple[Any, ...] = panels.CLASSES
_CLASSES = (*operators.CLASSES, *clicking.CLASSES)


def register() -> None:
    for interface_type in _CLASSES:
        bpy.utils.register_class(interface_type)
    watching.register()
    overlay.register()


def unregister() -> None:
    overlay.unregister()
    watching.unregister()
    for interface_type in reversed(_CLASSES):
        bpy.utils.unregister_class(interface_type)
