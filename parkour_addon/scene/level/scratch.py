"""Scenes that exist only during a run. They are marked, so that none is ever left in a file."""

from collections.abc import Iterable
from typing import Any

import bpy

from ..data.guards import is_deleted

_MARK = "parkour_scratch"


def new_scratch_scene(
    name: str, home: bpy.types.Scene, view_layer: bpy.types.ViewLayer
) -> bpy.types.Scene:
    """An empty scene that keeps time as `home` does. A window that shows it goes back there."""
    scene = bpy.data.scenes.new(name)
    # Names, since a pointer would draw the whole level into this scene's depsgraph.
    scene[_MARK] = {"scene": home.name, "view_layer": view_layer.name}
    for setting in ("fps", "fps_base", "frame_map_old", "frame_map_new"):
        setattr(scene.render, setting, getattr(home.render, setting))
    for setting in ("frame_end", "frame_start", "frame_current", "frame_subframe"):
        setattr(scene, setting, getattr(home, setting))
    return scene


def add_scratch_object(scene: bpy.types.Scene, added: bpy.types.Object) -> None:
    """Links an object that goes when the scene does, and so does a mesh that only it uses."""
    added[_MARK] = True
    scene.collection.objects.link(added)


def remove_scratch_scene(scene: bpy.types.Scene) -> None:
    if is_deleted(scene):
        return
    _send_windows_home(scene)
    added = [each for each in scene.collection.objects if is_scratch(each)]
    meshes = [each.data for each in added if each.data is not None and each.data.users == 1]
    bpy.data.batch_remove([*added, *meshes])
    bpy.data.scenes.remove(scene)


def sweep(*_: object) -> None:
    """Before a save, and for a file or an undo step that was made in the middle of a run."""
    for scene in [each for each in bpy.data.scenes if is_scratch(each)]:
        remove_scratch_scene(scene)


def is_scratch(data_block: Any) -> bool:
    return _MARK in data_block and data_block.library is None


def _send_windows_home(scene: Any) -> None:
    others = [each for each in bpy.data.scenes if not is_scratch(each)]
    home = bpy.data.scenes.get(scene[_MARK]["scene"]) or next(iter(others), None)
    for window in all_windows():
        if window.scene == scene and home is not None:
            window.scene = home
            if view_layer := home.view_layers.get(scene[_MARK]["view_layer"]):
                window.view_layer = view_layer


def all_windows() -> Iterable[bpy.types.Window]:
    return [window for manager in bpy.data.window_managers for window in manager.windows]
