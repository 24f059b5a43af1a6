"""The character's own clips, and the gaits that they can replace."""

from typing import Any

from bpy.types import Action, Context, UILayout, UIList

from ...core.rigging.slots import GAITS, Move
from ...scene.clips.properties import character_clips, clip_properties, offered_move
from ...scene.clips.using import is_in_use
from ...scene.data.fields import label_for
from ..common.active import character_of
from ..common.panels import CharacterPanel, labelled
from .library_operators import active_clip


class PARKOUR_UL_clips(UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Context,
        layout: UILayout,
        clips: Any,
        slot: Any,
        _icon: int,
        _owner: Any,
        _index_name: str,
    ) -> None:
        if slot.action is None:
            layout.label(text="Missing", icon="ERROR")
        elif is_in_use(clips.id_data, slot.action):
            layout.prop(slot.action, "name", text="", emboss=False, icon="CHECKMARK")
        elif offered_move(slot.action) is Move.NONE:
            layout.prop(slot.action, "name", text="", emboss=False, icon="QUESTION")
        else:
            layout.prop(slot.action, "name", text="", emboss=False, icon="DOT")

    def filter_items(self, context: Context, clips: Any, _name: str) -> Any:
        wanted = self.filter_name.casefold()
        names = (slot.action.name.casefold() if slot.action else "" for slot in clips.library)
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
    if offered_move(clip) in (Move.WALK, Move.RUN):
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
        for move in GAITS:
            name, split = move.name.lower(), column.split(factor=0.32, align=True)
            split.label(text=label_for(name.removeprefix("hang_")))
            row = split.row(align=True)
            row.prop(clips, name, text="", placeholder="Built-in")
            if clips.gait(move) is None:
                row.operator("parkour.clip_to_action", text="", icon="GREASEPENCIL").gait = name


CLASSES = (PARKOUR_UL_clips, PARKOUR_PT_own_clips, PARKOUR_PT_gaits)
