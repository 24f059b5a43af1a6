"""A light scene that looks like a large one, for Play to show in its place.

After each pose Blender goes through every object in the view layer, hidden or not. The stand-in
has the character, the lights and what moves, and the rest merged into a few meshes.
"""

from contextlib import suppress
from operator import attrgetter
from typing import Any

import bpy

from ..data.arguments import is_deleted
from ..data.properties import scene_properties
from .merging import fill_mesh
from .proxy_plan import StandInPlan, plan_stand_in
from .reading import Level
from .scratch import add_scratch_object, new_scratch_scene, remove_scratch_scene

MOST_OBJECTS = 500  # beyond this, Blender's update costs more than the step does
_SETTINGS = (
    "unit_settings",
    "render",
    "display",
    "display.shading",
    "display_settings",
    "view_settings",
    "eevee",
    "eevee.ray_tracing_options",
    "cycles",
)


class StandIn:
    """It does nothing in a small level. After `put_away` or a save, `show` builds it again."""

    def __init__(self, level: Level, rig: bpy.types.Object, space: Any) -> None:
        self._level, self._rig, self._space = level, rig, space
        self._scene: bpy.types.Scene | None = None
        self._is_wanted = (
            scene_properties(level.scene).use_stand_in
            and len(level.view_layer.objects) > MOST_OBJECTS
            and not level.timeline.needs_own_scene
            and not _has_local_view(space)  # a change of scene would end it
        )

    def show(self) -> bpy.types.Scene | None:
        """Puts the stand-in in the viewport's window, if there is to be one."""
        if self._scene is not None and is_deleted(self._scene):
            self._scene = None
        if self._scene is None and self._is_wanted:
            self._level.view_layer.update()
            plan = plan_stand_in(self._level, self._space)
            self._is_wanted = len(plan.kept) < len(self._level.view_layer.objects) / 2
            if self._is_wanted:
                self._build(plan)
        return self._scene

    def put_away(self) -> None:
        scene, self._scene = self._scene, None
        if scene is not None:
            remove_scratch_scene(scene)

    def _build(self, plan: StandInPlan) -> None:
        home, view_layer, rig = self._level.scene, self._level.view_layer, self._rig
        self._level.timeline.hold_frame()
        scene = self._scene = new_scratch_scene(f"{home.name} (Play)", home, view_layer)
        for settings in map(attrgetter, _SETTINGS):
            with suppress(AttributeError):  # Cycles may be off
                _copy_settings(settings(home), settings(scene))
        scene.world, scene.camera = home.world, home.camera
        scene_properties(scene).character = rig
        for batch, parts in plan.merged:
            merged = bpy.data.objects.new("Stand-In", bpy.data.meshes.new("Stand-In"))
            add_scratch_object(scene, merged)
            fill_mesh(merged.data, parts)
            if batch.colour is not None:
                merged.color = batch.colour

        window = _window_of(self._space)
        # A viewport whose camera is not in the scene would forget it.
        cameras = [home.camera, *(each.camera for each in _viewports(window))]
        needed = {rig, *filter(None, cameras)} - set(plan.kept)
        for each in (*plan.kept, *needed):
            scene.collection.objects.link(each)
        shown_in = scene.view_layers[0]
        shown_in.material_override = view_layer.material_override
        shown_in.update()
        shown_in.objects.active = rig
        for each in needed:
            each.hide_set(not each.visible_get(view_layer=view_layer), view_layer=shown_in)
        if window is not None:
            window.scene = scene


def _copy_settings(source: Any, target: Any) -> None:
    for field in source.bl_rna.properties:
        if field.is_readonly or field.type in ("POINTER", "COLLECTION", "STRING"):
            continue
        if field.identifier == "wireframe_color_type":  # in a scene, reading it prints a warning
            continue
        value = getattr(source, field.identifier)
        if getattr(field, "is_array", False) or getattr(target, field.identifier) != value:
            with suppress(TypeError, AttributeError):  # it does not apply to the choices so far
                setattr(target, field.identifier, value)


def _window_of(space: Any) -> Any:
    windows = (window for manager in bpy.data.window_managers for window in manager.windows)
    return next((window for window in windows if space in _viewports(window)), None)


def _viewports(window: Any) -> list[Any]:
    areas = window.screen.areas if window else ()
    return [space for area in areas for space in area.spaces if space.type == "VIEW_3D"]


def _has_local_view(space: Any) -> bool:
    return any(each.local_view for each in _viewports(_window_of(space)))
