"""The character's takes."""

from typing import Any

from bpy.types import Context, UILayout, UIList

from ...scene.takes.store import KeptTake, active_take, character_takes, is_newer
from ..common.active import character_of
from ..common.jobs import draw_progress
from ..common.panels import CharacterPanel, draw_paragraph
from .base import NEWER_TAKE


class PARKOUR_UL_takes(UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Context,
        layout: UILayout,
        _takes: Any,
        kept: KeptTake,
        _icon: int,
        _owner: Any,
        _index_name: str,
    ) -> None:
        if is_newer(kept):
            layout.label(text=kept.name, icon="ERROR", translate=False)
            return
        icon: Any = "TRACKING" if kept.route_id else "REC"
        layout.prop(kept, "name", text="", emboss=False, icon=icon)
        length = layout.row()
        length.alignment, length.active = "RIGHT", False
        length.label(text=f"{kept.duration:.{int(kept.duration < 10)}f} s")


class PARKOUR_PT_takes(CharacterPanel):
    bl_label = "Takes"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, rig = self.layout, character_of(context).id_data
        listed = character_takes(rig)
        if not listed.takes:
            words = "No takes yet. Play and press Enter, or find a route."
            draw_paragraph(layout, context, words, "INFO")
            return
        layout.template_list(
            "PARKOUR_UL_takes", "", listed, "takes", listed, "active_index", rows=3
        )
        if (kept := active_take(rig)) and is_newer(kept):
            draw_paragraph(layout, context, f"{NEWER_TAKE}.", "ERROR")
        if draw_progress(layout, "parkour.solve_take", "Solving"):
            return
        row = layout.row(align=True)
        row.operator("parkour.replay_take", icon="PLAY")
        row.operator("parkour.delete_take", text="", icon="TRASH")
        layout.operator("parkour.solve_take", icon="FILE_REFRESH")
        layout.operator("parkour.bake_take", text="Bake...", icon="ACTION")
