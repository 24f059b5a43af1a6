"""The top panel: the ways to start Play, and the control profile."""

from bpy.types import Context

from ...scene.characters.profiles import profile_label
from ...scene.rig.characters import find_character
from ..common.active import character_of
from ..common.panels import SidebarPanel
from ..play.settings import window_settings
from ..rig.panels import draw_rig_status


class PARKOUR_PT_play(SidebarPanel):
    bl_label = "Parkour"

    def draw(self, context: Context) -> None:
        layout, has_character = self.layout, find_character(context) is not None
        starts = layout.column(align=True)
        button = starts.row(align=True)
        button.scale_y = 1.8
        button.operator("parkour.play", icon="PLAY")
        if has_character:
            row = starts.row(align=True)
            row.operator("parkour.play_from_here", text="From Here")
            row.operator("parkour.resume")
            row = layout.row(align=True)
            profile = profile_label(character_of(context))
            row.menu("PARKOUR_MT_profiles", text=profile, icon="PRESET")
            row.operator("parkour.edit_controls", text="", icon="PREFERENCES")
        draw_rig_status(layout, context)
        if has_character:
            layout.prop(window_settings(), "show_overlay")
            return
        layout.label(text="No character yet", icon="INFO")
        layout.operator("parkour.add_character", icon="ARMATURE_DATA")
        layout.operator("parkour.add_demo_course", icon="SCENE_DATA")
