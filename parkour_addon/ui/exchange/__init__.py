"""File > Import and File > Export."""

from typing import Any

import bpy

from . import operators

PANELS: tuple[Any, ...] = ()


def register() -> None:
    for interface_type in operators.CLASSES:
        bpy.utils.register_class(interface_type)
    bpy.types.TOPBAR_MT_file_import.append(operators.draw_import_entry)
    bpy.types.TOPBAR_MT_file_export.append(operators.draw_export_entry)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(operators.draw_export_entry)
    bpy.types.TOPBAR_MT_file_import.remove(operators.draw_import_entry)
    for interface_type in reversed(operators.CLASSES):
        bpy.utils.unregister_class(interface_type)
