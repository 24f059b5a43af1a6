"""What the editor's panels share."""

import textwrap
from typing import Any

import bpy
from bpy.types import Context, UILayout

from ...scene.data.parkour_action import ParkourAction
from ..common.access import interface_scale
from ..common.active import active_action
from ..common.panels import SidebarPanel

_LETTER_WIDTH = 6.0
_MARGINS = 80


class ActionPanel(SidebarPanel):
    bl_parent_id = "PARKOUR_PT_actions"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_action(context) is not None

    def draw(self, context: Context) -> None:
        if action := active_action(context):
            self.draw_action(self.layout, action)

    def draw_action(self, layout: UILayout, action: ParkourAction) -> None:
        raise NotImplementedError


def paragraph(layout: UILayout, text: str, icon: Any = "INFO") -> None:
    """Blender's labels do not wrap."""
    assert bpy.context.region is not None
    letters = (bpy.context.region.width / interface_scale() - _MARGINS) / _LETTER_WIDTH
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(12, int(letters)))):
        column.label(text=line, icon="BLANK1" if number else icon)
