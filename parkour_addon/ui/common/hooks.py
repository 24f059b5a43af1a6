"""Adds parts of the interface to Blender, and notes how to take each away again."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import bpy
from bpy.types import SpaceView3D, Window

from ...scene.data.registrar import Registrar
from . import props
from .access import hide_prompt, show_prompt, window_manager


class Hooks(Registrar):
    """The interface has one stack for as long as it is enabled, and each job has its own."""

    def classes(self, *sources: ModuleType | type) -> None:
        """A module stands for the classes named `PARKOUR_...` that it defines, in their order."""
        for source in sources:
            for each in blender_classes(source) if isinstance(source, ModuleType) else [source]:
                self.add_class(each)

    def settings(self, name: str, label: str, group: type[props.WindowGroup]) -> None:
        """Makes the group `WindowManager.<name>`."""
        self.add_group(group)
        self.add_property(bpy.types.WindowManager, name, props.pointer(label, "", type=group))

    def drawing(self, draw: Callable[[], None], stage: str, space: Any = SpaceView3D) -> None:
        handle = space.draw_handler_add(draw, (), "WINDOW", stage)
        self.undo.callback(space.draw_handler_remove, handle, "WINDOW")

    def overlay(self, in_scene: Callable[[], None], on_screen: Callable[[], None]) -> None:
        """Draws in every 3D Viewport: in the scene's space, and then in pixels."""
        self.drawing(in_scene, "POST_VIEW")
        self.drawing(on_screen, "POST_PIXEL")

    def menu_entry(self, menu: Any, draw: Callable[..., None]) -> None:
        menu.append(draw)
        self.undo.callback(menu.remove, draw)

    def shortcut(self, keymap: str, space: Any, operator: str, **event: Any) -> None:
        if config := window_manager().keyconfigs.addon:
            config.keymaps.new(name=keymap, space_type=space).keymap_items.new(operator, **event)
            self.undo.callback(_remove_shortcut, keymap, operator)

    def prompt(self, window: Window | None, text: str, cursor: Any = None) -> None:
        show_prompt(window, text, cursor)
        self.undo.callback(hide_prompt, window)

    def timer_events(self, window: Window | None, seconds: float) -> None:
        """Sends TIMER events to the window's modal operators."""
        timer = window_manager().event_timer_add(seconds, window=window)
        self.undo.callback(window_manager().event_timer_remove, timer)


def blender_classes(module: ModuleType) -> list[type]:
    named = (each for name, each in vars(module).items() if name.startswith("PARKOUR_"))
    return [each for each in named if each.__module__ == module.__name__]


def start_timer(function: Callable[[], float | None], delay: float = 0.0) -> None:
    """One that is running already keeps its own time."""
    if not bpy.app.timers.is_registered(function):
        bpy.app.timers.register(function, first_interval=delay)


def stop_timer(function: Callable[[], float | None]) -> None:
    if bpy.app.timers.is_registered(function):
        bpy.app.timers.unregister(function)


def _remove_shortcut(keymap_name: str, operator: str) -> None:
    """It is looked up again, since Blender may have rebuilt its keymaps meanwhile."""
    config = window_manager().keyconfigs.addon
    keymap = config and config.keymaps.get(keymap_name)
    if keymap and (item := keymap.keymap_items.get(operator)):
        keymap.keymap_items.remove(item)
