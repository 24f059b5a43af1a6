"""The top of the Parkour tab in the 3D Viewport's sidebar, and Add > Parkour.

`play`, `character` and `level` are its first three panels. Other features add theirs below.
"""

import bpy

from ..common.hooks import Hooks
from . import add_operators, character, level, play, profile_operators


def register(hooks: Hooks) -> None:
    hooks.classes(add_operators, profile_operators)
    hooks.classes(play, character, *character.GROUP_PANELS, level)
    hooks.menu_entry(bpy.types.VIEW3D_MT_add, add_operators.draw_add_menu_entry)
