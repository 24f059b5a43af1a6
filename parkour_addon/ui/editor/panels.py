"""The fields of the selected action, as far as its trigger uses them."""

from bpy.types import Context, UILayout

from ...core.sim.actions import BANDS
from ...scene.data.access import current_scene
from ...scene.data.fields import draw_field
from ...scene.data.parkour_action import ClipEntry, MatchWindow, ParkourAction, uses
from ...scene.run.ruler import Ruler, ruler_for
from ..common.active import action_of, active_action
from ..common.panels import CharacterPanel, button, labelled
from .preview_panel import draw_preview

_OBSTACLE_AXES = ("Side", "Forward", "Up")


class ActionPanel(CharacterPanel):
    bl_parent_id = "PARKOUR_PT_actions"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_action(context) is not None

    def draw(self, context: Context) -> None:
        self.draw_action(self.layout, action_of(context))

    def draw_action(self, layout: UILayout, action: ParkourAction) -> None:
        raise NotImplementedError


class PARKOUR_PT_action_preview(ActionPanel):
    bl_label = "Preview"
    bl_options = set()

    def draw_action(self, layout: UILayout, action: ParkourAction) -> None:
        draw_preview(layout)


class PARKOUR_PT_action_conditions(ActionPanel):
    bl_label = "Conditions"

    def draw_action(self, layout: UILayout, action: ParkourAction) -> None:
        labelled(layout, "Trigger", action, "trigger")
        for measure in BANDS:
            if uses(action, measure):
                _draw_band(layout, action, f"{measure}_min", f"{measure}_max")
        if uses(action, "obstacle_tag"):
            labelled(layout, "Tag", action, "obstacle_tag")


class PARKOUR_PT_action_motion(ActionPanel):
    bl_label = "Motion"

    def draw_action(self, layout: UILayout, action: ParkourAction) -> None:
        for field in ("finish", "stance", "mirror"):
            if uses(action, field):
                labelled(layout, field.title(), action, field)
        if uses(action, "turn_to_obstacle"):
            layout.prop(action, "turn_to_obstacle")
        column = layout.column(align=True)
        column.prop(action, "blend_time")
        if uses(action, "control_delay"):
            column.prop(action, "control_delay")


class PARKOUR_PT_action_clips(ActionPanel):
    bl_label = "Clips"

    def draw_action(self, layout: UILayout, action: ParkourAction) -> None:
        for index, clip in enumerate(action.clips):
            box = layout.box()
            header = box.row(align=True)
            header.label(text=f"Clip {index + 1}")
            for direction, icon, place in (("UP", "TRIA_UP", -1), ("DOWN", "TRIA_DOWN", 1)):
                if 0 <= index + place < len(action.clips):
                    button(header, "clip_move", "", icon, False, index=index, direction=direction)
            button(header, "clip_remove", "", "X", emboss=False, index=index)
            _draw_clip(box, clip, has_variants=len(action.clips) > 1)
        layout.operator("parkour.clip_add", icon="ADD")
        if any(clip.source == "BUILT_IN" for clip in action.clips):
            layout.operator("parkour.clip_to_action", icon="ACTION")


class PARKOUR_PT_action_windows(ActionPanel):
    bl_label = "Match Windows"

    @classmethod
    def poll(cls, context: Context) -> bool:
        action = active_action(context)
        return action is not None and uses(action, "windows")

    def draw_action(self, layout: UILayout, action: ParkourAction) -> None:
        layout.operator("parkour.detect_contacts", icon="VIEWZOOM")
        ruler = ruler_for(action, current_scene())
        if ruler and action.windows:
            caption = layout.row()
            caption.active = False
            caption.label(text=ruler.caption, icon="TIME")
        for index, window in enumerate(action.windows):
            box = layout.box()
            header = box.row(align=True)
            header.label(text=f"Window {index + 1}")
            button(header, "window_remove", "", "X", emboss=False, index=index)
            _draw_window(box, window, index, ruler)
        layout.operator("parkour.window_add", icon="ADD")


def _draw_band(layout: UILayout, action: ParkourAction, low: str, high: str) -> None:
    column = layout.column(align=True)
    limit = getattr(action, high)
    column.alert = 0.0 < limit < getattr(action, low)
    draw_field(column, action, low)
    label = action.bl_rna.properties[high].name
    draw_field(column, action, high, text=label if limit else f"{label} (Any)")


def _draw_clip(layout: UILayout, clip: ClipEntry, has_variants: bool) -> None:
    column = layout.column(align=True)
    column.row(align=True).prop(clip, "source", expand=True)
    motion = "built_in" if clip.source == "BUILT_IN" else "action"
    column.alert = not getattr(clip, motion)
    column.prop(clip, motion, text="", placeholder="Choose a move")
    column = layout.column(align=True)
    column.alert = clip.trim_start >= clip.trim_end
    column.prop(clip, "trim_start")
    column.prop(clip, "trim_end")
    column = layout.column(align=True)
    column.prop(clip, "speed")
    if has_variants or clip.height:
        draw_field(column, clip, "height", text="For Height" if clip.height else "For Height (Any)")


def _draw_window(layout: UILayout, window: MatchWindow, index: int, ruler: Ruler | None) -> None:
    column = layout.column()
    labelled(column, "Limb", window, "limb")
    labelled(column, "Target", window, "target")
    span = layout.column(align=True)
    span.alert = window.start >= window.end
    for side in ("start", "end"):
        row = span.split(factor=0.6, align=True) if ruler else span
        row.prop(window, side)
        if ruler:
            row, frame = row.row(align=True), round(ruler.frame_of(getattr(window, side)))
            row.operator("parkour.show_frame", text=str(frame)).frame = frame
            button(row, "window_from_playhead", "", "EYEDROPPER", index=index, side=side.upper())
    table = layout.split(factor=0.6)
    offsets, weights = table.column(align=True), table.column(align=True)
    offsets.label(text="Offset")
    weights.label(text="Weight")
    for axis, name in enumerate(_OBSTACLE_AXES):
        draw_field(offsets, window, "offset", index=axis, text=name)
        weights.prop(window, "weights", index=axis, text="", slider=True)
