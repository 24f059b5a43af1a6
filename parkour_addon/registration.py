"""Registers the stored data's types and handlers with Blender. `ui` registers its own."""

from typing import Any

import bpy
from bpy.props import PointerProperty

from .core.animation.cache import forget_clips
from .scene.check import goals
from .scene.clips import properties as clip_properties
from .scene.data import parkour_action, properties
from .scene.data.app_handlers import attach, detach
from .scene.data.editable import keep_overridden
from .scene.data.fields import label_for
from .scene.data.metric_fields import add_metric_twins
from .scene.features import generation_survey, identity
from .scene.features import properties as climb_properties
from .scene.level import scratch
from .scene.level import store as level_store
from .scene.rig.size import size_property
from .scene.routes import properties as route_properties
from .scene.takes import store as take_store

_CLASSES = (
    *parkour_action.CLASSES,
    *properties.CLASSES,
    *climb_properties.CLASSES,
    *generation_survey.CLASSES,
    *clip_properties.CLASSES,
    *take_store.CLASSES,
    *route_properties.CLASSES,
    *goals.CLASSES,
)
_GROUPS: tuple[tuple[Any, str, Any], ...] = (
    (bpy.types.Object, "parkour", properties.ObjectProperties),
    (bpy.types.Object, "parkour_climb", climb_properties.ClimbProperties),
    (bpy.types.Object, "parkour_clips", clip_properties.CharacterClips),
    (bpy.types.Action, "parkour", clip_properties.ClipProperties),
    (bpy.types.Collection, "parkour", properties.CollectionProperties),
    (bpy.types.Collection, "parkour_generated", generation_survey.GenerationProperties),
    (bpy.types.Scene, "parkour", properties.SceneProperties),
    *take_store.GROUPS,
    *route_properties.GROUPS,
    *goals.GROUPS,
)


def _before_saving(*_: object) -> None:
    parkour_action.settle_action_ids()
    identity.settle_all()
    for block in (*bpy.data.objects, *bpy.data.collections, *bpy.data.actions):
        if block.override_library:
            keep_overridden(block, [name for owner, name, _ in _GROUPS if isinstance(block, owner)])


_SWEEPS = ("save_pre", "load_post", "undo_post", "redo_post")
_HANDLERS: tuple[tuple[Any, Any], ...] = (
    (bpy.app.handlers.depsgraph_update_post, identity.after_update),
    (bpy.app.handlers.save_pre, _before_saving),
    *((getattr(bpy.app.handlers, event), scratch.sweep) for event in _SWEEPS),
    (bpy.app.handlers.load_pre, level_store.forget_level),
)


def is_registered() -> bool:
    return _before_saving in bpy.app.handlers.save_pre


def register() -> None:
    for stored_type in _CLASSES:
        bpy.utils.register_class(stored_type)
        add_metric_twins(stored_type)
    properties.ObjectProperties.size = size_property()
    for owner, name, group in _GROUPS:
        pointer = PointerProperty(  # type: ignore[func-returns-value]
            type=group, name=label_for(name), override={"LIBRARY_OVERRIDABLE"}
        )
        setattr(owner, name, pointer)
    attach(_HANDLERS)


def unregister() -> None:
    detach(_HANDLERS)
    level_store.forget_level()
    forget_clips()
    for owner, name, _ in _GROUPS:
        delattr(owner, name)
    for stored_type in reversed(_CLASSES):
        bpy.utils.unregister_class(stored_type)
