"""Registers the stored data's types and handlers with Blender. `ui` registers its own."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import bpy

from .scene.check.goals import GoalProperties
from .scene.clips.properties import CharacterClips, ClipProperties
from .scene.data.caches import caches
from .scene.data.fields import label_for, pointer
from .scene.data.guards import keep_overridden
from .scene.data.jobs import running_jobs
from .scene.data.parkour_action import settle_action_ids
from .scene.data.properties import CollectionProperties, ObjectProperties, SceneProperties
from .scene.data.rail_properties import RailProperties
from .scene.data.registrar import Registrar
from .scene.data.route_properties import SceneRoutes
from .scene.features.generation_record import GenerationProperties
from .scene.features.generation_settings import GenerationSettings, MaterialProperties
from .scene.features.properties import ClimbProperties, after_update, settle_all
from .scene.features.rails import settle_all_rails
from .scene.level.scratch import sweep
from .scene.rig.compiling import size_property
from .scene.takes.store import CharacterTakes

_GROUPS: tuple[tuple[Any, str, Any], ...] = (
    (bpy.types.Object, "parkour", ObjectProperties),
    (bpy.types.Object, "parkour_climb", ClimbProperties),
    (bpy.types.Object, "parkour_rail", RailProperties),
    (bpy.types.Object, "parkour_clips", CharacterClips),
    (bpy.types.Object, "parkour_takes", CharacterTakes),
    (bpy.types.Object, "parkour_goal", GoalProperties),
    (bpy.types.Action, "parkour", ClipProperties),
    (bpy.types.Collection, "parkour", CollectionProperties),
    (bpy.types.Collection, "parkour_generated", GenerationProperties),
    (bpy.types.Material, "parkour", MaterialProperties),
    (bpy.types.Scene, "parkour_generation", GenerationSettings),
    (bpy.types.Scene, "parkour", SceneProperties),
    (bpy.types.Scene, "parkour_routes", SceneRoutes),
)


def _with_parts(stored_type: Any) -> Iterator[Any]:
    """First the types of ours that its properties hold, since Blender must know those already."""
    for declared in stored_type.__annotations__.values():
        part = declared.keywords.get("type")
        if part is not None and part.__module__.startswith(__package__):
            yield from _with_parts(part)
    yield stored_type


STORED_TYPES = tuple(dict.fromkeys(part for *_, group in _GROUPS for part in _with_parts(group)))
_registered = ExitStack()


def _before_saving(*_: object) -> None:
    settle_action_ids()
    settle_all()
    settle_all_rails()
    for block in (*bpy.data.objects, *bpy.data.collections, *bpy.data.actions, *bpy.data.materials):
        if block.override_library:
            keep_overridden(block, [name for owner, name, _ in _GROUPS if isinstance(block, owner)])


def _leave_the_file(*_: object) -> None:
    running_jobs.end_all()
    caches.clear()


def is_registered() -> bool:
    return _before_saving in bpy.app.handlers.save_pre


def register() -> None:
    registrar = Registrar(_registered)
    for stored_type in STORED_TYPES:
        registrar.add_group(stored_type)
    ObjectProperties.size = size_property()
    for owner, name, group in _GROUPS:
        declared = pointer(group, label_for(name), "", override={"LIBRARY_OVERRIDABLE"})
        registrar.add_property(owner, name, declared)
    registrar.handler(after_update, "depsgraph_update_post")
    registrar.handler(_before_saving, "save_pre")
    registrar.handler(sweep, "save_pre", "load_post", "undo_post", "redo_post")
    registrar.handler(_leave_the_file, "load_pre")


def unregister() -> None:
    _leave_the_file()
    _registered.close()
