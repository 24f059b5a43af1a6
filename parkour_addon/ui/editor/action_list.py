"""The character's ordered list of actions, which heads the action editor."""

from typing import Any

from bpy.types import Context, Menu, UILayout

from ...scene.data.parkour_action import ParkourAction, uses
from ..common.active import active_slot, character_of
from ..common.panels import RowList, labelled, paragraph
from . import chart
from .tab import EditorPanel, editor_state, shown_rows


class PARKOUR_UL_actions(RowList):
    def draw_row(self, layout: UILayout, owner: Any, item: Any, index: int) -> None:
        if item.action is None:
            layout.label(text="Empty", icon="ERROR")
            return
        trouble = chart.shadowing_by_row(owner).get(index)
        never_wins = bool(trouble and trouble.never_wins)
        note = "Never wins" if never_wins else _height_band(item.action)
        row = layout.split(factor=0.55) if note else layout
        row.prop(item.action, "name", text="", emboss=False)
        if note:
            cell = row.row()
            cell.alert, cell.alignment = never_wins, "RIGHT"
            cell.label(text=note)

    def filter_items(self, context: Context, character: Any, _name: str) -> Any:
        shown = shown_rows(character)
        rows = range(len(character.actions))
        return [self.bitflag_filter_item * (row in shown) for row in rows], []

    def draw_filter(self, context: Context | None, layout: UILayout) -> None:
        """No sorting: the order decides which action wins."""
        layout.label(text="The first that fits wins")


class PARKOUR_MT_actions(Menu):
    bl_label = "More"
    bl_description = "Duplicate the selected action, or load or save the whole list"
    layout: UILayout

    def draw(self, context: Context) -> None:
        self.layout.operator("parkour.action_duplicate", icon="DUPLICATE")
        self.layout.operator("parkour.actions_restore", icon="LOOP_BACK")
        self.layout.separator()
        self.layout.menu("PARKOUR_MT_action_sets", icon="PRESET")


class PARKOUR_PT_actions(EditorPanel):
    bl_label = "Actions"

    def draw_header_preset(self, context: Context) -> None:
        self.layout.emboss = "NONE"
        self.layout.menu("PARKOUR_MT_action_sets", text="", icon="PRESET")

    def draw(self, context: Context) -> None:
        character = character_of(context)
        labelled(self.layout, "Show", editor_state(), "family")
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
        if trouble := chart.shadowing_by_row(character).get(character.active_action_index):
            paragraph(self.layout, f"{trouble.reason}.", "ERROR" if trouble.never_wins else "INFO")


def _height_band(action: ParkourAction) -> str:
    if not uses(action, "height") or not (action.height_min or action.height_max):
        return ""
    if action.height_max:
        return f"{action.height_min:.3g}–{action.height_max:.3g} m"
    return f"from {action.height_min:.3g} m"
