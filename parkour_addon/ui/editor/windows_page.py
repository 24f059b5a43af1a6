"""The editor's Windows page: when each hand or foot of the selected action meets its target."""

from typing import Any

from bpy.types import Context, UILayout

from ...scene.data.access import current_scene
from ...scene.data.fields import draw_field, label_for
from ...scene.data.parkour_action import MatchWindow, ParkourAction, uses
from ...scene.run.ruler import Ruler, ruler_for
from ..common.panels import RowList, button, paragraph
from .part_list import draw_part_list
from .tab import editor_state

_OBSTACLE_AXES = ("Side", "Forward", "Up")


class PARKOUR_UL_action_windows(RowList):
    def draw_row(self, layout: UILayout, owner: Any, item: Any, index: int) -> None:
        layout.label(
            text=f"{label_for(item.limb)} to {label_for(item.target)}",
            icon="NONE" if item.start < item.end else "ERROR",
        )

    def draw_filter(self, context: Context | None, layout: UILayout) -> None:
        layout.label(text="Their order does not matter")


def draw_windows(layout: UILayout, action: ParkourAction) -> None:
    if not uses(action, "windows"):
        paragraph(layout, "An action with this trigger needs no match windows.", "INFO")
        return
    draw_part_list(layout, action, "window")
    if action.windows:
        index = editor_state().window_index
        _draw_window(layout.box(), action.windows[index], index, ruler_for(action, current_scene()))
    layout.operator("parkour.detect_contacts", icon="VIEWZOOM")
    if uses(action, "turn_to_obstacle"):
        layout.prop(action, "turn_to_obstacle")


def _draw_window(layout: UILayout, window: MatchWindow, index: int, ruler: Ruler | None) -> None:
    column = layout.column()
    row = column.row(align=True)
    row.prop(window, "limb", text="")
    row.prop(window, "target", text="")
    span = column.column(align=True)
    span.alert = window.start >= window.end
    for side in ("start", "end"):
        row = span.split(factor=0.6, align=True) if ruler else span
        row.prop(window, side)
        if ruler:
            row, frame = row.row(align=True), round(ruler.frame_of(getattr(window, side)))
            button(row, "show_frame", str(frame), frame=frame)
            button(row, "window_from_playhead", "", "EYEDROPPER", index=index, side=side.upper())
    if ruler:
        caption = span.row()
        caption.active, caption.alert, caption.alignment = False, False, "RIGHT"
        caption.label(text=ruler.caption)
    table = column.split(factor=0.6)
    offsets, weights = table.column(align=True), table.column(align=True)
    offsets.label(text="Offset")
    weights.label(text="Weight")
    for axis, name in enumerate(_OBSTACLE_AXES):
        draw_field(offsets, window, "offset", index=axis, text=name)
        weights.prop(window, "weights", index=axis, text="", slider=True)
