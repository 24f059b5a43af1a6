"""Adds Play to Blender, and takes it away."""

import bpy

from ..controls import sdl, shortcuts
from . import operators, start_operators


def register() -> None:
    operators.register()
    for operator in start_operators.CLASSES:
        bpy.utils.register_class(operator)
    shortcuts.register()


def unregister() -> None:
    sdl.unload()
    shortcuts.unregister()
    for operator in start_operators.CLASSES:
        bpy.utils.unregister_class(operator)
    operators.unregister()
