"""The add-on's preferences: keys, pad buttons and sticks."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import EnumProperty, PointerProperty
from bpy.types import AddonPreferences, Context, Operator, PropertyGroup, UILayout

from ..common.access import interface_scale, window_manager
from ..common.operators import Result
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

_POPUP_WIDTH = 620


class ParkourPreferences(AddonPreferences):
    bl_idname = ADDON
    layout: UILayout

    def draw(self, context: Context) -> None:
        draw_controls(self.layout, context.region.width if context.region else 0)


class ParkourControls(PropertyGroup):
    """Stands in for the preferences where the package has no entry in them."""


ParkourPreferences.__annotations__ = control_properties()
ParkourControls.__annotations__ = control_properties()


def _changed(context: Context) -> Result:
    """Blender notices a change to the preferences only when one of their own buttons makes it."""
    if has_preferences() and context.preferences:
        context.preferences.is_dirty = True
    return {"FINISHED"}


class PARKOUR_OT_edit_controls(Operator):
    """Change the keys, the gamepad's buttons and how the sticks respond"""

    bl_idname = "parkour.edit_controls"
    bl_label = "Keys and Gamepad"
    bl_options = {"INTERNAL"}
    layout: UILayout

    def execute(self, context: Context) -> Result:
        if has_preferences():
            bpy.ops.preferences.addon_show(module=ADDON)
        return {"FINISHED"}

    def invoke(self, context: Context, event: bpy.types.Event) -> Result:
        if has_preferences():
            return self.execute(context)
        return window_manager().invoke_popup(self, width=_POPUP_WIDTH)

    def draw(self, context: Context) -> None:
        note = "These last until you load another file. Install the zip to keep them"
        self.layout.label(text=note, icon="INFO")
        draw_controls(self.layout, round(_POPUP_WIDTH * interface_scale()))


class PARKOUR_OT_reset_controls(Operator):
    """Put back the default keys or the gamepad's defaults"""

    bl_idname = "parkour.reset_controls"
    bl_label = "Reset Controls"
    bl_options = {"INTERNAL"}

    if TYPE_CHECKING:
        to: str
    else:
        to: EnumProperty(
            name="To",
            description="A layout for the keyboard, or the gamepad's defaults",
            items=[(name, name, "") for name in (*LAYOUTS, "GAMEPAD")],
        )

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        if properties.to == "GAMEPAD":
            return "Put back the gamepad's default buttons and stick settings"
        return f"Put back the default keys, and move with {properties.to}"

    def execute(self, context: Context) -> Result:
        if self.to == "GAMEPAD":
            reset_pad()
        else:
            use_layout(self.to)
        return _changed(context)


class PARKOUR_OT_clear_key(Operator):
    """Take this key away"""

    bl_idname = "parkour.clear_key"
    bl_label = "Clear Key"
    bl_options = {"INTERNAL"}

    if TYPE_CHECKING:
        slot: str
    else:
        slot: EnumProperty(
            name="Slot",
            description="The key to clear",
            items=[(name, name, "") for name in key_slots()],
        )

    def execute(self, context: Context) -> Result:
        setattr(stored_controls(), self.slot, UNBOUND)
        return _changed(context)


_CLASSES = (
    ParkourPreferences,
    ParkourControls,
    PARKOUR_OT_edit_controls,
    PARKOUR_OT_reset_controls,
    PARKOUR_OT_clear_key,
)


def register() -> None:
    for preferences_type in _CLASSES:
        bpy.utils.register_class(preferences_type)
    bpy.types.WindowManager.parkour_controls = PointerProperty(type=ParkourControls)  # type: ignore[attr-defined, func-returns-value]


def unregister() -> None:
    del bpy.types.WindowManager.parkour_controls  # type: ignore[attr-defined]
    for preferences_type in reversed(_CLASSES):
        bpy.utils.unregister_class(preferences_type)
