"""Draws the keys, the pad's buttons and the sticks' settings."""

from collections.abc import Collection
from typing import Any

from bpy.types import UILayout

from ...scene.data.fields import version_notices
from ..common.access import window_manager
from ..common.panels import paragraph
from . import gamepad, sdl
from .bindings import CLIP_BUTTONS, DIRECTIONS, LAYOUTS, SHORTCUTS, Control, conflicts
from .preferences import SLOTS, UNBOUND, slot_name, stored_controls, wanted_bindings

_GROUPS = (
    (*DIRECTIONS, Control.GO_TO),
    (Control.JUMP, Control.DROP, Control.DODGE, Control.CROUCH, Control.SHIFT, Control.RESPAWN),
    CLIP_BUTTONS,
    (Control.CAMERA, Control.PAUSE, Control.STEP, Control.SLOW, Control.OVERLAY),
    (Control.LEAVE, Control.BAKE),
)
_LABEL_SHARE = 0.22


def draw_controls(layout: UILayout, width: float) -> None:
    stored, clashes = stored_controls(), conflicts(wanted_bindings())
    for notice in version_notices("This set of controls", stored):
        paragraph(layout, notice, "ERROR", width)
    _draw_gamepad(layout.box(), stored, width)

    box = layout.box()
    row = _labelled(box, "Reset To").row(align=True)
    for name in LAYOUTS:
        row.operator("parkour.reset_controls", text=name).to = name
    row.operator("parkour.reset_controls", text="Gamepad Defaults").to = "GAMEPAD"
    for clash in clashes.values():
        warning = box.column()
        warning.alert = True
        paragraph(warning, clash, "ERROR", width)
    if stored.leave_key == stored.leave_other_key == UNBOUND:
        paragraph(box, "Leave has no key, so Esc leaves", "INFO", width)
    titles = _labelled(box, "").grid_flow(columns=len(SLOTS), even_columns=True)
    for title in ("Key", "Other Key", "Gamepad"):
        titles.label(text=title)
    for group in _GROUPS:
        column = box.column(align=True)
        for control in group:
            _draw_binding(column, stored, control, clashes)
    _labelled(box, "Mouse Speed").prop(stored, "mouse_speed", text="")
    _draw_shortcuts(layout)


def _draw_shortcuts(layout: UILayout) -> None:
    """The keys that start Play are ordinary keymap items, unlike the keys during Play."""
    config = window_manager().keyconfigs.user
    keymap = config and config.keymaps.get("3D View")
    items: Any = keymap.keymap_items if keymap else ()
    if shortcuts := [item for item in items if item.idname in SHORTCUTS]:
        column = layout.box().column(align=True)
        for item in sorted(shortcuts, key=lambda each: each.name):
            _labelled(column, item.name).prop(item, "type", text="", full_event=True)


def _draw_gamepad(layout: UILayout, stored: Any, width: float) -> None:
    if problem := sdl.load().problem:
        paragraph(layout, f"{problem}. The keyboard works without it.", "ERROR", width)
        return
    if names := gamepad.connected_names():
        paragraph(layout, f"Gamepad: {', '.join(names)}", "CHECKMARK", width)
    else:
        paragraph(layout, "No gamepad found. Connect one at any time", "INFO", width)
    column = layout.column()
    row = _labelled(column, "Dead Zones").split()
    row.prop(stored, "move_dead_zone", text="Left Stick")
    row.prop(stored, "look_dead_zone", text="Right Stick")
    halves = _labelled(column, "Look").split()
    halves.prop(stored, "pad_look_speed", text="Per Second")
    row = halves.row()
    row.prop(stored, "pad_invert_x")
    row.prop(stored, "pad_invert_y")


def _draw_binding(
    layout: UILayout, stored: Any, control: Control, clashes: Collection[str]
) -> None:
    cells = _labelled(layout, control.value).grid_flow(columns=len(SLOTS), even_columns=True)
    for slot in SLOTS:
        name, cell = slot_name(control, slot), cells.row(align=True)
        cell.alert = getattr(stored, name) in clashes
        cell.prop(stored, name, text="", event=slot != "button")
        if slot != "button" and getattr(stored, name) != UNBOUND:
            cell.operator("parkour.clear_key", text="", icon="X").slot = name


def _labelled(layout: UILayout, label: str) -> UILayout:
    row = layout.split(factor=_LABEL_SHARE)
    row.label(text=label)
    return row
