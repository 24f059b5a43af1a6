"""Parts of Blender that the interface can rely on, which its type stubs call optional or omit."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import bpy
import gpu

parkour_operators: Any = bpy.ops.parkour  # type: ignore[attr-defined]


def window_manager() -> bpy.types.WindowManager:
    manager = bpy.context.window_manager
    assert manager is not None
    return manager


def in_window_of(is_wanted: Callable[[bpy.types.Scene], object]) -> AbstractContextManager[object]:
    """A timer runs in the first window's scene. This moves to one that shows the wanted scene."""
    if not (bpy.context.scene and is_wanted(bpy.context.scene)):
        for window in window_manager().windows:
            if is_wanted(window.scene):
                shown: Any = {"scene": window.scene, "view_layer": window.view_layer}
                return bpy.context.temp_override(window=window, **shown)
    return nullcontext()


def interface_scale() -> float:
    preferences = bpy.context.preferences
    assert preferences is not None
    return preferences.system.ui_scale


def built_in_shader(name: str) -> Any:
    return gpu.shader.from_builtin(name)


def redraw_viewports() -> None:
    for window in window_manager().windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
