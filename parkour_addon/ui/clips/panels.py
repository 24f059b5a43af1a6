"""The character's own clips, and the gaits that they can replace."""

from typing import Any

from bpy.types import Action, Context, UILayout

from ...scene.clips.properties import GAITS, character_clips, clip_properties, offered_slot
from ...scene.clips.using import is_in_use
from ...scene.data.fields import label_for
from ..common.active import character_of
from ..common.panels import CharacterPanel, RowList, button, label_split, labelled, paragraph
from ..controls.bindings import CLIP_BUTTONS, keycap, settled
from ..controls.preferences import wanted_bindings
from .review import draw_review, open_review


class PARKOUR_UL_clips(RowList):
    def draw_row(self, layout: UILayout, owner: Any, item: Any, index: int) -> None:
        if (clip := item.action) is None:
            layout.label(text="Missing", icon="ERROR")
            return
        unused: Any = "DOT" if offered_slot(clip) else "QUESTION"
        icon: Any = "CHECKMARK" if is_in_use(owner.id_data, clip) else unused
        layout.prop(clip, "name", text="", emboss=False, icon=icon)

    def filter_items(self, context: Context, clips: Any, _name: str) -> Any:
        wanted = self.filter_name.casefold()
        names = (row.action.name.casefold() if row.action else "" for row in clips.library)
        return [self.bitflag_filter_item * (wanted in name) for name in names], []


class PARKOUR_PT_own_clips(CharacterPanel):
    bl_label = "Your Clips"

    def draw(self, context: Context) -> None:
        layout, clips = self.layout, character_clips(character_of(context).id_data)
        if open_review().name == clips.id_data.name_full:
            draw_review(layout, clips.id_data)
            return
        row = layout.row(align=True)
        row.operator("parkour.import_clips", icon="IMPORT")
        row.operator("parkour.import_action", text="", icon="ACTION")
        if not clips.library:
            return
        layout.template_list("PARKOUR_UL_clips", "", clips, "library", clips, "active_index")
        layout.operator("parkour.review_clips")
        if clip := clips.active():
            _draw_clip(layout.column(), clip)
        row = layout.row(align=True)
        row.operator("parkour.use_clips", text="Use This Clip").only_active = True
        if clip:
            button(row, "preview_clip", "", "PLAY", action=clip.name_full)
        row.operator("parkour.measure_clip", text="", icon="FILE_REFRESH")
        row.operator("parkour.unlist_clip", text="", icon="X")


def _draw_clip(layout: UILayout, clip: Action) -> None:
    stored = clip_properties(clip)
    labelled(layout, "Move", stored, "move")
    if (slot := offered_slot(clip)) and slot.has_stride:
        labelled(layout, "Speed", stored, "speed")
    elif stored.height:
        layout.label(text=f"Made for {stored.height:.2f} m")
    paragraph(layout, stored.why)


class PARKOUR_PT_gaits(CharacterPanel):
    bl_label = "Locomotion"
    bl_parent_id = "PARKOUR_PT_own_clips"

    def draw(self, context: Context) -> None:
        clips = character_clips(character_of(context).id_data)
        column = self.layout.column()
        for name, gait in GAITS.items():
            split = label_split(column)
            split.label(text=gait.short_label or label_for(name))
            row = split.row(align=True)
            row.prop(clips, name, text="", placeholder="Built-in")
            if clips.gait(gait) is None:
                button(row, "clip_to_action", "", "GREASEPENCIL", gait=name)


class PARKOUR_PT_clip_buttons(CharacterPanel):
    bl_label = "Spare Buttons"
    bl_parent_id = "PARKOUR_PT_own_clips"

    def draw(self, context: Context) -> None:
        clips, bindings = character_clips(character_of(context).id_data), settled(wanted_bindings())
        column = self.layout.column()
        for control in CLIP_BUTTONS:
            keys = " / ".join(map(keycap, bindings[control]))
            labelled(column, keys or "No key", clips, control.name.lower())
