"""The tab's first three panels: starting Play, the character's settings, and the level."""

from typing import Any

from bpy.types import Context, Panel, UILayout

from ...core.moves import ABOUT
from ...scene.actions.sets import missing_moves
from ...scene.characters.profiles import profile_label
from ...scene.data.access import current_scene, current_view_layer
from ...scene.data.fields import draw_field
from ...scene.data.properties import (
    ObjectProperties,
    collection_properties,
    object_properties,
    scene_properties,
)
from ...scene.rig.characters import character_holding, find_character
from ..common.active import character_of
from ..common.panels import CharacterPanel, SidebarPanel, labelled, paragraph
from ..play.overlay import window_settings
from ..rig.panels import draw_rig_status
from .add_operators import draw_add_rooftops

_MAIN_SETTINGS = ("size", "run_speed")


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
            if missing := missing_moves(character_of(context).id_data):
                box = layout.box()
                paragraph(box, f"This character lacks {', '.join(missing)}.", "INFO")
                box.operator("parkour.add_new_moves", icon="ADD")
            return
        layout.label(text="No character yet", icon="INFO")
        layout.operator("parkour.add_character", icon="ARMATURE_DATA")
        layout.operator("parkour.add_demo_course", icon="SCENE_DATA")
        draw_add_rooftops(layout)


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


class PARKOUR_PT_level(SidebarPanel):
    bl_label = "Level"

    def draw(self, context: Context) -> None:
        obj = current_view_layer().objects.active
        if obj is None or character_holding(obj):
            self.layout.label(text="Select an obstacle to tag it")
            self.layout.operator("parkour.add_demo_course", icon="MOD_BUILD")
            draw_add_rooftops(self.layout)
        else:
            _draw_collider(self.layout, object_properties(obj), "OBJECT_DATA")


class LevelSubPanel(SidebarPanel):
    bl_parent_id = "PARKOUR_PT_level"
    bl_options = {"DEFAULT_CLOSED"}


class PARKOUR_PT_level_collection(LevelSubPanel):
    bl_label = "Active Collection"

    def draw(self, context: Context) -> None:
        collection = context.collection
        if collection is None or collection == current_scene().collection:
            self.layout.label(text="Pick one in the Outliner")
        else:
            _draw_collider(self.layout, collection_properties(collection), "OUTLINER_COLLECTION")


class PARKOUR_PT_level_collision(LevelSubPanel):
    bl_label = "Collision"

    def draw(self, context: Context) -> None:
        column = self.layout.column()
        column.label(text="Collision Collection")
        column.prop(scene_properties(current_scene()), "collision_collection", text="")
        if rig := find_character(context):
            column.label(text="Ray Source")
            column.row().prop(object_properties(rig), "ray_source", expand=True)
        column.prop(scene_properties(current_scene()), "use_stand_in")


def _draw_collider(layout: UILayout, collider: Any, icon: Any) -> None:
    column = layout.column()
    column.label(text=collider.id_data.name, icon=icon)
    labelled(column, "Tag", collider, "tag")
    column.prop(collider, "collide")
    if getattr(collider, "doubtful", "WARN") != "WARN":  # to take back a choice in What Collides
        labelled(column, "Doubtful", collider, "doubtful")
