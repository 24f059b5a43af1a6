"""The list that heads the Clips and the Windows page."""

from bpy.types import UILayout

from ...scene.data.parkour_action import ParkourAction
from ..common.panels import button
from .tab import editor_state

_FEWEST_ROWS, _MOST_ROWS = 2, 4  # a longer list scrolls, so that the page keeps to the screen


def draw_part_list(layout: UILayout, action: ParkourAction, part: str) -> UILayout:
    """`part` is "clip" or "window". Returns the column of buttons beside the list."""
    parts, state, index = f"{part}s", editor_state(), f"{part}_index"
    row = layout.row()
    row.template_list(
        f"PARKOUR_UL_action_{parts}",
        *("", action, parts, state, index),
        rows=_FEWEST_ROWS,
        maxrows=_MOST_ROWS,
    )
    buttons = row.column(align=True)
    button(buttons, f"{part}_add", "", "ADD")
    if getattr(action, parts):
        button(buttons, f"{part}_remove", "", "REMOVE", index=getattr(state, index))
    return buttons
