"""The add-on's preferences: keys, pad buttons and sticks."""

from typing import Any

import bpy
from bpy.types import AddonPreferences, Context, UILayout

from ..common import props
from ..common.access import drawn_region, interface_scale, window_manager
from ..common.operators import Command, Result
from .bindings import LAYOUTS
from .layout import draw_controls
from .preferences import (
    ADDON,
    UNBOUND,
    control_properties,
    has_preferences,
    key_slots,
    reset_pad,
    stored_controls,
    use_layout,
)

# Interface units.
_POPUP_WIDTH = 620
_PREFERENCES_INSET = 46  # of the boxes that Blender draws round an add-on's preferences


class ParkourPreferences(AddonPreferences):
    bl_idname = ADDON
    layout: UILayout

    def draw(self, context: Context) -> None:
        draw_controls(self.layout, drawn_region().width - _PREFERENCES_INSET * interface_scale())


class ParkourControls(props.WindowGroup):
    """Takes the place of the preferences where the package has no entry in them."""


ParkourPreferences.__annotations__ = control_properties()
ParkourControls.__annotations__ = control_properties()


def _changed(context: Context) -> None:
    """Blender notices a change to the preferences only when one of their own buttons makes it."""
    if has_preferences() and context.preferences:
        context.preferences.is_dirty = True


class PARKOUR_OT_edit_controls(Command):
    """Change the keys, the gamepad's buttons and how the sticks respond"""

    bl_label = "Keys and Gamepad"
    bl_options = {"INTERNAL"}

    def run(self, context: Context) -> None:
        if has_preferences():
            bpy.ops.preferences.addon_show(module=ADDON)

    def invoke(self, context: Context, event: bpy.types.Event) -> Result:
        if has_preferences():
            return self.execute(context)
        return window_manager().invoke_popup(self, width=_POPUP_WIDTH)

    def draw(self, context: Context) -> None:
        note = "These last until you load another file. Install the zip to keep them"
        self.layout.label(text=note, icon="INFO")
        draw_controls(self.layout, _POPUP_WIDTH * interface_scale())


class PARKOUR_OT_reset_controls(Command):
    """Put back the default keys or the gamepad's defaults"""

    bl_label = "Reset Controls"
    bl_options = {"INTERNAL"}

    to: str = props.choice(
        "To",
        "A layout for the keyboard, or the gamepad's defaults",
        items=[(name, name, "") for name in (*LAYOUTS, "GAMEPAD")],
    )

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        if properties.to == "GAMEPAD":
            return "Put back the gamepad's default buttons and stick settings"
        return f"Put back the default keys, and move with {properties.to}"

    def run(self, context: Context) -> None:
        if self.to == "GAMEPAD":
            reset_pad()
        else:
            use_layout(self.to)
        _changed(context)


class PARKOUR_OT_clear_key(Command):
    """Take this key away"""

    bl_label = "Clear Key"
    bl_options = {"INTERNAL"}

    slot: str = props.choice(
        "Slot", "The key to clear", items=[(name, name, "") for name in key_slots()]
    )

    def run(self, context: Context) -> None:
        setattr(stored_controls(), self.slot, UNBOUND)
        _changed(context)
