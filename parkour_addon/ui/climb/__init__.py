"""Authoring climb networks: the tool, the overlay, the buttons and their panels."""

import bpy
from bpy.props import PointerProperty

from ..sidebar.add_operators import PARKOUR_MT_add
from . import add_operators, generate, link_operators, overlay, panels, problems, settings, tool

PANELS = (
    panels.PARKOUR_PT_climb,
    problems.PARKOUR_PT_climb_problems,  # above the point, whose height changes with each click
    panels.PARKOUR_PT_climb_point,
    panels.PARKOUR_PT_climb_selection,
    panels.PARKOUR_PT_climb_overlay,
)
_CLASSES = (
    *settings.CLASSES,
    *add_operators.CLASSES,
    *link_operators.CLASSES,
    *generate.CLASSES,
    *problems.CLASSES,
    *tool.CLASSES,
)


def register() -> None:
    for interface_type in _CLASSES:
        bpy.utils.register_class(interface_type)
    pointer = PointerProperty(type=settings.ParkourClimbSettings, name="Parkour Climbing")  # type: ignore[func-returns-value]
    bpy.types.WindowManager.parkour_climb = pointer  # type: ignore[attr-defined]
    for part in (overlay, tool):
        part.register()
    PARKOUR_MT_add.append(panels.draw_add_menu_entries)
    bpy.types.VIEW3D_MT_edit_mesh_edges.append(panels.draw_edge_menu_entry)


def unregister() -> None:
    bpy.types.VIEW3D_MT_edit_mesh_edges.remove(panels.draw_edge_menu_entry)
    PARKOUR_MT_add.remove(panels.draw_add_menu_entries)
    for part in (tool, overlay):
        part.unregister()
    del bpy.types.WindowManager.parkour_climb  # type: ignore[attr-defined]
    for interface_type in reversed(_CLASSES):
        bpy.utils.unregister_class(interface_type)
