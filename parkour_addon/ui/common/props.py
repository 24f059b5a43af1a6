"""Properties of operators, and of settings that belong to no scene. Stored data uses `fields`."""

from typing import Any

import bpy

from ...scene.data.fields import Declared, maker
from .access import redraw_viewports


class WindowGroup(Declared, bpy.types.PropertyGroup):
    """Kept on the window manager, and so in no scene and no undo step."""


switch = maker(bpy.props.BoolProperty)
integer = maker(bpy.props.IntProperty)
number = maker(bpy.props.FloatProperty)
vector = maker(bpy.props.FloatVectorProperty)
text = maker(bpy.props.StringProperty)
choice = maker(bpy.props.EnumProperty)
rows = maker(bpy.props.CollectionProperty)
pointer = maker(bpy.props.PointerProperty)


def overlay_switch(name: str, description: str, default: bool) -> Any:
    return switch(name, description, default=default, update=lambda _, __: redraw_viewports())


def file_filter(pattern: str) -> Any:
    return text("Filter", "The files to list", default=pattern, options={"HIDDEN"})
