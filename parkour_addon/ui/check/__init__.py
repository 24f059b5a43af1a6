"""Check Level: its buttons, its list of findings and its overlay."""

from typing import Any

import bpy
from bpy.props import PointerProperty

from . import operators, overlay, panels, settings, watching

PANELS: tuple[Any, ...] = panels.CLASSES
_CLASSES = (*settings.CLASSES, *operators.CLASSES)


def register() -> None:
    for interface_type in _CLASSES:
        bpy.utils.register_class(interface_type)
    pointer = PointerProperty(type=settings.ParkourCheckSettings, name="Parkour Check")  # type: ignore[func-returns-value]
    bpy.types.WindowManager.parkour_check = pointer  # type: ignore[attr-defined]
    watching.register()
    overlay.register()


def unregister() -> None:
    overlay.unregister()
    watching.unregister()
    del bpy.types.WindowManager.parkour_check  # type: ignore[attr-defined]
    for interface_type in reversed(_CLASSES):
        bpy.utils.unregister_class(interface_type)
