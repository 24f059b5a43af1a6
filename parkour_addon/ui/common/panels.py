"""What the tab's panels share."""

from typing import Any

from bpy.types import Context, Panel, UILayout

from ...scene.data.metric_fields import draw_field
from ...scene.rig.characters import find_character


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Parkour"
    layout: UILayout


class CharacterPanel(SidebarPanel):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return find_character(context) is not None


def labelled(layout: UILayout, label: str, owner: Any, name: str) -> None:
    """Blender's own split gives the label 40%, which cuts off menus in a narrow sidebar."""
    row = layout.split(factor=0.32, align=True)
    row.label(text=label)
    draw_field(row, owner, name, text="")
