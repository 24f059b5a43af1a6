"""The editor's Clips page: what the selected action plays, and how it blends in."""

from typing import Any

from bpy.types import Context, Menu, UILayout

from ...scene.data.fields import draw_field
from ...scene.data.parkour_action import ClipEntry, ParkourAction, uses
from ..common.panels import RowList, button, labelled
from .clip_names import clip_columns, clip_name
from .part_list import draw_part_list
from .tab import editor_state


def label_of(clip: ClipEntry) -> str:
    """It is empty while nothing is chosen."""
    if clip.source == "BUILT_IN":
        return clip.built_in and clip_name(clip.built_in).label
    return clip.action.name if clip.action else ""


class PARKOUR_UL_action_clips(RowList):
    def draw_row(self, layout: UILayout, owner: Any, item: Any, index: int) -> None:
        label = label_of(item)
        layout.label(text=label or "No clip chosen", icon="NONE" if label else "ERROR")
        if item.height:
            cell = layout.row()
            cell.alignment = "RIGHT"
            cell.label(text=f"{item.height:.3g} m")

    def draw_filter(self, context: Context | None, layout: UILayout) -> None:
        layout.label(text="They play in this order")


class PARKOUR_MT_built_in_clips(Menu):
    bl_label = "Built-in Clip"
    bl_description = "Choose the built-in clip to play"
    bl_options = {"SEARCH_ON_KEY_PRESS"}
    layout: UILayout

    def draw(self, context: Context) -> None:
        row, index = self.layout.row(), editor_state().clip_index
        for heading, clips in clip_columns().items():
            column = row.column()
            column.label(text=heading)
            column.separator()
            for clip, name in clips.items():
                button(column, "clip_choose", name.label, index=index, clip=clip)


def draw_clips(layout: UILayout, action: ParkourAction) -> None:
    index = editor_state().clip_index
    buttons = draw_part_list(layout, action, "clip")
    if len(action.clips) > 1:
        buttons.separator()
        for direction, icon in (("UP", "TRIA_UP"), ("DOWN", "TRIA_DOWN")):
            button(buttons, "clip_move", "", icon, index=index, direction=direction)
    if action.clips:
        _draw_clip(layout.box(), action.clips[index], has_variants=len(action.clips) > 1)
    column = layout.column()
    if uses(action, "mirror"):
        labelled(column, "Mirror", action, "mirror")
    times = column.column(align=True)
    times.prop(action, "blend_time")
    if uses(action, "control_delay"):
        times.prop(action, "control_delay")
    if any(clip.source == "BUILT_IN" for clip in action.clips):
        column.operator("parkour.clip_to_action", icon="ACTION")


def _draw_clip(layout: UILayout, clip: ClipEntry, has_variants: bool) -> None:
    column, label = layout.column(align=True), label_of(clip)
    column.row(align=True).prop(clip, "source", expand=True)
    chooser = column.row(align=True)
    chooser.alert = not label
    if clip.source == "BUILT_IN":
        chooser.menu("PARKOUR_MT_built_in_clips", text=label or "Choose a clip")
    else:
        chooser.prop(clip, "action", text="", placeholder="Choose an Action")
        if clip.action:
            button(column, "edit_clip_keys", "Edit Keys", "KEYFRAME", action=clip.action.name_full)
    column = layout.column(align=True)
    trims = column.column(align=True)
    trims.alert = clip.trim_start >= clip.trim_end
    trims.prop(clip, "trim_start")
    trims.prop(clip, "trim_end")
    column.prop(clip, "speed")
    if has_variants or clip.height:
        draw_field(column, clip, "height", text="For Height" if clip.height else "For Height (Any)")
