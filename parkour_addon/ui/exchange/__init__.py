"""File > Import and File > Export. `operators` holds both, and `scene.exchange` does the work."""

import bpy

from ..common.hooks import Hooks
from . import operators


def register(hooks: Hooks) -> None:
    hooks.classes(operators)
    hooks.menu_entry(bpy.types.TOPBAR_MT_file_import, operators.draw_import_entry)
    hooks.menu_entry(bpy.types.TOPBAR_MT_file_export, operators.draw_export_entry)
