"""The character's settings: the main ones, then a closed sub-panel for each group."""

from bpy.types import Context, Panel, UILayout

from ...core.sim.settings import ABOUT
from ...scene.data.access import current_scene
from ...scene.data.metric_fields import draw_field
from ...scene.data.properties import ObjectProperties, scene_properties
from ..common.active import character_of
from ..common.panels import CharacterPanel

_MAIN_SETTINGS = ("size", "run_speed")


class PARKOUR_PT_character(CharacterPanel):
    bl_label = "Character"

    def draw(self, context: Context) -> None:
        layout, character = self.layout, character_of(context)
        scene = scene_properties(current_scene())
        if scene.character == character.id_data:
            layout.prop(scene, "character", text="", icon="ARMATURE_DATA")
        else:  # The active object is another character, which is used in place of the scene's.
            layout.label(text=character.id_data.name, icon="ARMATURE_DATA")
        _draw_settings(layout, character, list(_MAIN_SETTINGS))


def _draw_settings(
    layout: UILayout, character: ObjectProperties, names: list[str], group: str = ""
) -> None:
    column = layout.column(align=True)
    for name in names:
        # Under "Camera", "Camera Distance" is "Distance", which fits a narrow sidebar.
        label = character.bl_rna.properties[name].name
        row = column.row(align=True)
        draw_field(row, character, name, text=label.removeprefix(f"{group} "))
        if name == "size" and character.custom_size > 0.0:
            row.operator("parkour.reset_size", text="", icon="LOOP_BACK")


def _group_panel(group: str) -> type[Panel]:
    names = [
        name for name, about in ABOUT.items() if about.group == group and name not in _MAIN_SETTINGS
    ]

    def draw(panel: CharacterPanel, context: Context) -> None:
        _draw_settings(panel.layout, character_of(context), names, group)

    members = {
        "bl_label": group,
        "bl_parent_id": PARKOUR_PT_character.__name__,
        "draw": draw,
    }
    return type(
        f"PARKOUR_PT_settings_{group.lower().replace(' ', '_')}", (CharacterPanel,), members
    )


GROUP_PANELS = tuple(map(_group_panel, dict.fromkeys(about.group for about in ABOUT.values())))
