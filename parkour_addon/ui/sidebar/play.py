"""The top panel: the Play button."""

from bpy.types import Context

from ...scene.characters import find_character
from ..window_settings import window_settings
from .base import SidebarPanel
from .rig import draw_rig_status


class PARKOUR_PT_play(SidebarPanel):
    bl_label = "Parkour"

    def draw(self, context: Context) -> None:
        layout = self.layout
        button = layout.row()
        button.scale_y = 1.8
        button.operator("parkour.play", icon="PLAY")
        draw_rig_status(layout, context)
        if find_character(context):
            layout.prop(window_settings(), "show_overlay")
            return
        layout.label(text="No character yet", icon="INFO")
        layout.operator("parkour.add_character", icon="ARMATURE_DATA")


CLASSES = (PARKOUR_PT_play,)
