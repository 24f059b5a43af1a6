"""The character's takes."""

from typing import Any

from bpy.types import Context, UILayout

from ...scene.takes.store import KeptTake, active_take, character_takes, is_newer
from ..common.active import rig_of
from ..common.jobs import draw_progress
from ..common.panels import CharacterPanel, RowList, paragraph
from .operators import NEWER_TAKE


class PARKOUR_UL_takes(RowList):
    def draw_row(self, layout: UILayout, owner: Any, item: KeptTake, index: int) -> None:
        if is_newer(item):
            layout.label(text=item.name, icon="ERROR", translate=False)
            return
        icon: Any = "TRACKING" if item.route_id else "REC"
        layout.prop(item, "name", text="", emboss=False, icon=icon)
        length = layout.row()
        length.alignment, length.active = "RIGHT", False
        length.label(text=f"{item.duration:.{int(item.duration < 10)}f} s")


class PARKOUR_PT_takes(CharacterPanel):
    bl_label = "Takes"

    def draw(self, context: Context) -> None:
        layout, rig = self.layout, rig_of(context)
        listed = character_takes(rig)
        if not listed.takes:
            words = "No takes yet. Play and press Enter, or find a route."
            paragraph(layout, words, "INFO")
            return
        layout.template_list(
            "PARKOUR_UL_takes", "", listed, "takes", listed, "active_index", rows=3
        )
        if (kept := active_take(rig)) and is_newer(kept):
            paragraph(layout, f"{NEWER_TAKE}.", "ERROR")
        if draw_progress(layout, "parkour.solve_take", "Solving"):
            return
        row = layout.row(align=True)
        row.operator("parkour.replay_take", icon="PLAY")
        row.operator("parkour.delete_take", text="", icon="TRASH")
        layout.operator("parkour.take_over", icon="REC")
        layout.operator("parkour.solve_take", icon="FILE_REFRESH")
        layout.operator("parkour.bake_take", text="Bake...", icon="ACTION")
