"""Authoring climb networks: the tool, the overlay, the buttons and their panels.

Start with `survey`, the network as it was last read, which the rest draws and edits. `gesture` is
what the tool's clicks and drags do. The modules for rails are named `rail_`.
"""

import bpy

from ..common.hooks import Hooks
from ..sidebar.add_operators import PARKOUR_MT_add
from . import (
    add_operators,
    generation_panel,
    link_operators,
    overlay,
    panels,
    problems,
    rail_operators,
    rail_panel,
    rail_tool,
    settings,
    tool,
)


def register(hooks: Hooks) -> None:
    hooks.classes(settings.ParkourClimbProblem)
    hooks.settings("parkour_climb", "Parkour Climbing", settings.ParkourClimbSettings)
    hooks.classes(add_operators, link_operators, problems, tool, panels, generation_panel)
    hooks.classes(rail_operators, rail_tool, rail_panel)
    overlay.register(hooks)
    tool.register(hooks)
    hooks.menu_entry(PARKOUR_MT_add, panels.draw_add_menu_entries)
    hooks.menu_entry(bpy.types.VIEW3D_MT_edit_mesh_edges, panels.draw_edge_menu_entry)
