"""The character's own clips, and the gaits that they can replace."""

from typing import Any

from bpy.types import Action, Context, UILayout, UIList

from ...scene.clips.properties import (
    GAITS,
    character_clips,
    clip_properties,
    offered_slot,
    pointer_name,
)
from ...scene.clips.using import is_in_use
from ...scene.data.fields import label_for
from ..common.active import character_of
from ..common.panels import CharacterPanel, labelled
from .operators import active_clip


class PARKOUR_UL_clips(UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Context,
        layout: UILayout,
        clips: Any,
        row: Any,
        _icon: int,
        _owner: Any,
        _index_name: str,
    ) -> None:
        if row.action is None:
            layout.label(text="Missing", icon="ERROR")
        elif is_in_use(clips.id_data, row.action):
            layout.prop(row.action, "name", text="", emboss=False, icon="CHECKMARK")
        elif offered_slot(row.action) is None:
            layout.prop(row.action, "name", text="", emboss=False, icon="QUESTION")
        else:
            layout.prop(row.action, "name", text="", emboss=False, icon="DOT")

    def filter_items(self, context: Context, clips: Any, _name: str) -> Any:
        wanted = self.filter_name.casefold()
        names = (row.action.name.casefold() if row.action else "" for row in clips.library)
        return [self.bitflag_filter_item * (wanted in name) for name in names], []


class PARKOUR_PT_own_clips(CharacterPanel):
    bl_label = "Your Clips"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, rig = self.layout, character_of(context).id_data
        clips = character_clips(rig)
        row = layout.row(align=True)
        row.operator("parkour.import_clips", icon="IMPORT")
        row.operator("parkour.import_action", text="", icon="ACTION")
        if not clips.library:
            return
        layout.template_list("PARKOUR_UL_clips", "", clips, "library", clips, "active_index")
        layout.operator("parkour.use_clips", text="Use All")
        if clip := active_clip(rig):
            _draw_clip(layout.column(), clip)
        row = layout.row(align=True)
        row.operator("parkour.use_clips", text="Use This Clip").only_active = True
        row.operator("parkour.measure_clip", text="", icon="FILE_REFRESH")
        row.operator("parkour.unlist_clip", text="", icon="X")


def _draw_clip(layout: UILayout, clip: Action) -> None:
    stored = clip_properties(clip)
    labelled(layout, "Move", stored, "move")
    if (slot := offered_slot(clip)) and slot.has_stride:
        labelled(layout, "Speed", stored, "speed")
    elif stored.height:
        layout.label(text=f"Made for {stored.height:.2f} m")


class PARKOUR_PT_gaits(CharacterPanel):
    bl_label = "Locomotion"
    bl_parent_id = "PARKOUR_PT_own_clips"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        clips = character_clips(character_of(context).id_data)
        column = self.layout.column()
        for gait in GAITS:
            name, split = pointer_name(gait), column.split(factor=0.32, align=True)
            split.label(text=gait.short_label or label_for(name))
            row = split.row(align=True)
            row.prop(clips, name, text="", placeholder="Built-in")
            if clips.gait(gait) is None:
                row.operator("parkour.clip_to_action", text="", icon="GREASEPENCIL").gait = name
