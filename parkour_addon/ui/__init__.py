"""What the user sees and presses: operators, panels, menus and viewport drawing."""

import bpy
from bpy.props import PointerProperty

from . import (
    action_operators,
    action_part_operators,
    add_operators,
    climb,
    preview,
    rig_operators,
    sidebar,
)
from .play import file_events
from .play import operators as play_operators
from .window_settings import ParkourWindowSettings

# Panels appear in this order, and the action editor is long enough to hide any that follow it.
_PANELS = sorted((*sidebar.CLASSES, *climb.PANELS), key=sidebar.actions.CLASSES.__contains__)
_CLASSES = (
    ParkourWindowSettings,
    *add_operators.CLASSES,
    *rig_operators.CLASSES,
    *action_operators.CLASSES,
    *action_part_operators.CLASSES,
    *_PANELS,
)


def register() -> None:
    for interface_type in _CLASSES:
        bpy.utils.register_class(interface_type)
    bpy.types.WindowManager.parkour = PointerProperty(type=ParkourWindowSettings, name="Parkour")  # type: ignore[attr-defined, func-returns-value]
    play_operators.register()
    file_events.register()
    climb.register()
    preview.register()
    bpy.types.VIEW3D_MT_add.append(add_operators.draw_add_menu_entry)


def unregister() -> None:
    bpy.types.VIEW3D_MT_add.remove(add_operators.draw_add_menu_entry)
    preview.unregister()
    climb.unregister()
    file_events.unregister()
    play_operators.unregister()
    del bpy.types.WindowManager.parkour  # type: ignore[attr-defined]
    for interface_type in reversed(_CLASSES):
        bpy.utils.unregister_class(interface_type)
