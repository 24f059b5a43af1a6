"""The top of the Parkour tab in the 3D Viewport's sidebar, and Add > Parkour.

Start with `panels`. Other features add theirs below.
"""

import bpy

from ..common.hooks import Hooks
from . import add_operators, panels, profile_operators


def register(hooks: Hooks) -> None:
    hooks.classes(add_operators, profile_operators, panels, *panels.GROUP_PANELS)
    hooks.menu_entry(bpy.types.VIEW3D_MT_add, add_operators.draw_add_menu_entry)
