"""Properties of operators, and of settings that belong to no scene. Stored data uses `fields`."""

from collections.abc import Callable
from typing import Any

import bpy

from ...scene.data.fields import Declared
from .access import redraw_viewports


class WindowGroup(Declared, bpy.types.PropertyGroup):
    """Kept on the window manager, and so in no scene and no undo step."""


def _labelled(kind: Any) -> Callable[..., Any]:
    """Takes the label and the tooltip first, and then any of Blender's keywords."""
    return lambda name, description, **more: kind(name=name, description=description, **more)


switch = _labelled(bpy.props.BoolProperty)
integer = _labelled(bpy.props.IntProperty)
number = _labelled(bpy.props.FloatProperty)
vector = _labelled(bpy.props.FloatVectorProperty)
text = _labelled(bpy.props.StringProperty)
choice = _labelled(bpy.props.EnumProperty)
rows = _labelled(bpy.props.CollectionProperty)
pointer = _labelled(bpy.props.PointerProperty)


def overlay_switch(name: str, description: str, default: bool) -> Any:
    return switch(name, description, default=default, update=lambda _, __: redraw_viewports())


def file_filter(pattern: str) -> Any:
    return text("Filter", "The files to list", default=pattern, options={"HIDDEN"})
