"""What the user sees and presses: operators, panels, menus and viewport drawing."""

import bpy
from bpy.props import PointerProperty

from . import action_operators, action_part_operators, add_operators, sidebar
from .play import file_events
from .play import operators as play_operators
from .window_settings import ParkourWindowSettings

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (
        ParkourWindowSettings,
        *add_operators.CLASSES,
        *action_operators.CLASSES,
        *action_part_operators.CLASSES,
        *sidebar.CLASSES,
    )
)


def register() -> None:
    _register_classes()
    bpy.types.WindowManager.parkour = PointerProperty(type=ParkourWindowSettings, name="Parkour")  # type: ignore[attr-defined]
    play_operators.register()
    file_events.register()
    bpy.types.VIEW3D_MT_add.append(add_operators.draw_add_menu_entry)


def unregister() -> None:
    bpy.types.VIEW3D_MT_add.remove(add_operators.draw_add_menu_entry)
    file_events.unregister()
    play_operators.unregister()
    del bpy.types.WindowManager.parkour  # type: ignore[attr-defined]
    _unregister_classes()
