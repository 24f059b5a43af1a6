"""Adds Play to Blender, and takes it away."""

import bpy

from . import file_events, operators, sdl, shortcuts, start_operators


def register() -> None:
    operators.register()
    for operator in start_operators.CLASSES:
        bpy.utils.register_class(operator)
    shortcuts.register()
    file_events.register()


def unregister() -> None:
    file_events.unregister()  # It ends any run, which closes the pads before SDL goes.
    sdl.unload()
    shortcuts.unregister()
    for operator in start_operators.CLASSES:
        bpy.utils.unregister_class(operator)
    operators.unregister()
