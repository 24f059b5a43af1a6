"""The settings of Generate Climb Points, in the sidebar."""

from typing import Any

import bpy
from bpy.types import Context, Material, UILayout

from ...scene.data.access import current_scene
from ...scene.data.fields import draw_field
from ...scene.features.generation_settings import generation_settings, material_properties
from ..common.panels import RowList, labelled
from .panels import ClimbSubPanel
from .settings import ui_settings


class PARKOUR_UL_climb_materials(RowList):
    def draw_row(self, layout: UILayout, owner: Any, item: Material, index: int) -> None:
        layout.prop(material_properties(item), "skip_climb_points", text=item.name, translate=False)


class PARKOUR_PT_climb_generation(ClimbSubPanel):
    bl_label = "Generation"
    bl_order = 0  # beside the buttons that it is for
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, stored = self.layout, generation_settings(current_scene())
        column = layout.column()
        for name in ("spacing", "use_rails", "use_rim", "use_heights"):
            draw_field(column, stored, name)
        if stored.use_heights:
            heights = column.column(align=True)
            draw_field(heights, stored, "height_min")
            draw_field(heights, stored, "height_max")
        layout.label(text="Leave Out Faces With")
        labelled(layout, "Attribute", stored, "skip_attribute")
        if count := len(bpy.data.materials):
            lists = ("PARKOUR_UL_climb_materials", "", bpy.data, "materials")
            layout.template_list(*lists, ui_settings(), "material_index", rows=min(count, 4))
