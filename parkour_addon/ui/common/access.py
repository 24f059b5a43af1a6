"""Parts of Blender that the interface can rely on, which its type stubs call optional or omit."""

from collections.abc import Callable, Container
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import bpy
import gpu

from ...scene.data.access import present

parkour_operators: Any = bpy.ops.parkour  # type: ignore[attr-defined]


def window_manager() -> bpy.types.WindowManager:
    return present(bpy.context.window_manager)


def in_window_of(is_wanted: Callable[[bpy.types.Scene], object]) -> AbstractContextManager[object]:
    """A timer runs in the first window's scene. This moves to one that shows the wanted scene."""
    if not (bpy.context.scene and is_wanted(bpy.context.scene)):
        for window in window_manager().windows:
            if is_wanted(window.scene):
                shown: Any = {"scene": window.scene, "view_layer": window.view_layer}
                return bpy.context.temp_override(window=window, **shown)
    return nullcontext()


def is_playing() -> bool:
    """Whether the timeline is."""
    return any(window.screen.is_animation_playing for window in window_manager().windows)


def interface_scale() -> float:
    return present(bpy.context.preferences).system.ui_scale


def display_scale() -> float:
    """The window's pixels for each of the system's points: 2 on a Retina display."""
    return interface_scale() / present(bpy.context.preferences).view.ui_scale


def built_in_shader(name: str) -> Any:
    return gpu.shader.from_builtin(name)


def redraw_viewports(only: str = "", editors: Container[str] = ("VIEW_3D",)) -> None:
    """`only` is a type of region: "UI" redraws the sidebar, and spares a level that is slow."""
    areas = (area for window in window_manager().windows for area in window.screen.areas)
    for region in (region for area in areas if area.type in editors for region in area.regions):
        if only in ("", region.type):
            region.tag_redraw()


def drawn_region() -> bpy.types.Region:
    """For panels and draw handlers, which always have one."""
    return present(bpy.context.region)


def show_prompt(window: bpy.types.Window | None, text: str, cursor: Any = None) -> None:
    """Puts a modal operator's keys in the status bar."""
    assert window is not None
    window.workspace.status_text_set(text)
    if cursor:
        window.cursor_modal_set(cursor)


def hide_prompt(window: bpy.types.Window | None) -> None:
    """The window may have been closed meanwhile."""
    if window and window in window_manager().windows[:]:
        window.cursor_modal_restore()
        with bpy.context.temp_override(window=window):
            window.workspace.status_text_set(None)
