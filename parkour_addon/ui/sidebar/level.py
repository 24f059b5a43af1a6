"""What the character collides with, and the tags that choose actions."""

from typing import Any

from bpy.types import Context, Object, UILayout

from ...scene.data.access import current_scene, current_view_layer
from ...scene.data.properties import (
    collection_properties,
    is_character,
    object_properties,
    scene_properties,
)
from ...scene.rig.characters import find_character
from ..common.panels import SidebarPanel, labelled


class PARKOUR_PT_level(SidebarPanel):
    bl_label = "Level"

    def draw(self, context: Context) -> None:
        obj = current_view_layer().objects.active
        if obj is None or _belongs_to_character(obj):
            self.layout.label(text="Select an obstacle to tag it")
            self.layout.operator("parkour.add_demo_course", icon="MOD_BUILD")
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


def _belongs_to_character(obj: Object | None) -> bool:
    return obj is not None and (is_character(obj) or _belongs_to_character(obj.parent))


def _draw_collider(layout: UILayout, collider: Any, icon: Any) -> None:
    column = layout.column()
    column.label(text=collider.id_data.name, icon=icon)
    labelled(column, "Tag", collider, "tag")
    column.prop(collider, "collide")
