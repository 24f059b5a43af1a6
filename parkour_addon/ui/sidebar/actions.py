"""The character's ordered list of actions, and every field of the selected one."""

from typing import Any

from bpy.types import Context, Menu, UILayout, UIList

from ...scene.parkour_action import ClipEntry, MatchWindow, ParkourAction
from ..active import active_action, active_slot, character_of
from .base import CharacterPanel, SidebarPanel, labelled

_OBSTACLE_AXES = ("Side", "Forward", "Up")


class PARKOUR_UL_actions(UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Context,
        layout: UILayout,
        data: Any,
        item: Any,
        icon: int,
        active_data: Any,
        active_property: str,
    ) -> None:
        if item.action is None:
            layout.label(text="Empty", icon="ERROR")
            return
        row = layout.split(factor=0.55)
        row.prop(item.action, "name", text="", emboss=False)
        band = row.row()
        band.alignment = "RIGHT"
        band.label(text=_height_band(item.action))

    def draw_filter(self, context: Context | None, layout: UILayout) -> None:
        """No sorting or filtering: the order decides which action wins."""
        layout.label(text="The first that fits wins")


class PARKOUR_MT_actions(Menu):
    bl_label = "More"
    bl_description = "Duplicate the selected action, or restore the defaults"
    layout: UILayout

    def draw(self, context: Context) -> None:
        self.layout.operator("parkour.action_duplicate", icon="DUPLICATE")
        self.layout.operator("parkour.actions_restore", icon="LOOP_BACK")


class PARKOUR_PT_actions(CharacterPanel):
    bl_label = "Actions"

    def draw(self, context: Context) -> None:
        character = character_of(context)
        row = self.layout.row()
        row.template_list(
            "PARKOUR_UL_actions", "", character, "actions", character, "active_action_index", rows=6
        )
        buttons = row.column(align=True)
        buttons.operator("parkour.action_add", text="", icon="ADD")
        buttons.operator("parkour.action_remove", text="", icon="REMOVE")
        buttons.separator()
        buttons.menu("PARKOUR_MT_actions", text="", icon="DOWNARROW_HLT")
        buttons.separator()
        buttons.operator("parkour.action_move", text="", icon="TRIA_UP").direction = "UP"
        buttons.operator("parkour.action_move", text="", icon="TRIA_DOWN").direction = "DOWN"
        if slot := active_slot(character):
            self.layout.template_ID(slot, "action")


class ActionPanel(SidebarPanel):
    bl_parent_id = "PARKOUR_PT_actions"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_action(context) is not None

    def draw(self, context: Context) -> None:
        if action := active_action(context):
            self.draw_action(self.layout, action)

    def draw_action(self, layout: UILayout, action: ParkourAction) -> None:
        raise NotImplementedError


class PARKOUR_PT_action_conditions(ActionPanel):
    bl_label = "Conditions"

    def draw_action(self, layout: UILayout, action: ParkourAction) -> None:
        labelled(layout, "Trigger", action, "trigger")
        _draw_band(layout, action, "height_min", "height_max")
        _draw_band(layout, action, "depth_min", "depth_max")
        labelled(layout, "Tag", action, "obstacle_tag")


class PARKOUR_PT_action_motion(ActionPanel):
    bl_label = "Motion"

    def draw_action(self, layout: UILayout, action: ParkourAction) -> None:
        labelled(layout, "Finish", action, "finish")
        labelled(layout, "Mirror", action, "mirror")
        layout.prop(action, "turn_to_obstacle")
        column = layout.column(align=True)
        column.prop(action, "blend_time")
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
                    _item_button(header, "parkour.clip_move", icon, index).direction = direction
            _item_button(header, "parkour.clip_remove", "X", index)
            _draw_clip(box, clip)
        layout.operator("parkour.clip_add", icon="ADD")


class PARKOUR_PT_action_windows(ActionPanel):
    bl_label = "Match Windows"

    def draw_action(self, layout: UILayout, action: ParkourAction) -> None:
        for index, window in enumerate(action.windows):
            box = layout.box()
            header = box.row(align=True)
            header.label(text=f"Window {index + 1}")
            _item_button(header, "parkour.window_remove", "X", index)
            _draw_window(box, window)
        layout.operator("parkour.window_add", icon="ADD")


def _height_band(action: ParkourAction) -> str:
    if action.height_max:
        return f"{action.height_min:.3g}–{action.height_max:.3g} m"
    return f"from {action.height_min:.3g} m" if action.height_min else ""


def _item_button(layout: UILayout, operator: str, icon: Any, index: int) -> Any:
    button = layout.operator(operator, text="", icon=icon, emboss=False)
    button.index = index
    return button


def _draw_band(layout: UILayout, action: ParkourAction, low: str, high: str) -> None:
    column = layout.column(align=True)
    limit = getattr(action, high)
    column.alert = 0.0 < limit < getattr(action, low)
    column.prop(action, low)
    label = action.bl_rna.properties[high].name
    column.prop(action, high, text=label if limit else f"{label} (Any)")


def _draw_span(layout: UILayout, owner: Any, start: str, end: str) -> None:
    column = layout.column(align=True)
    column.alert = getattr(owner, start) >= getattr(owner, end)
    column.prop(owner, start)
    column.prop(owner, end)


def _draw_clip(layout: UILayout, clip: ClipEntry) -> None:
    column = layout.column(align=True)
    column.row(align=True).prop(clip, "source", expand=True)
    motion = "built_in" if clip.source == "BUILT_IN" else "action"
    column.alert = not getattr(clip, motion)
    column.prop(clip, motion, text="", placeholder="Choose a move")
    _draw_span(layout, clip, "trim_start", "trim_end")
    column = layout.column(align=True)
    column.prop(clip, "speed")
    column.prop(clip, "height", text="For Height" if clip.height else "For Height (Any)")


def _draw_window(layout: UILayout, window: MatchWindow) -> None:
    column = layout.column()
    labelled(column, "Limb", window, "limb")
    labelled(column, "Target", window, "target")
    _draw_span(layout, window, "start", "end")
    for name, label in (("offset", "Offset"), ("weights", "Weights")):
        column = layout.column(align=True)
        column.label(text=label)
        for index, axis in enumerate(_OBSTACLE_AXES):
            column.prop(window, name, index=index, text=axis, slider=name == "weights")


CLASSES = (
    PARKOUR_UL_actions,
    PARKOUR_MT_actions,
    PARKOUR_PT_actions,
    PARKOUR_PT_action_conditions,
    PARKOUR_PT_action_motion,
    PARKOUR_PT_action_clips,
    PARKOUR_PT_action_windows,
)
