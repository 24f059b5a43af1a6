"""Registers the stored data's types with Blender."""

from typing import Any

import bpy
from bpy.props import PointerProperty

from ...core.animation.cache import forget_clips
from ...core.errors import ParkourError
from ..check import properties as check_properties
from ..clips import properties as clip_properties
from ..features import generation_data
from ..features import identity as climb_identity
from ..features import properties as climb_properties
from ..level import scratch
from ..level import store as level_store
from ..routes import properties as route_properties
from ..takes import properties as take_properties
from . import parkour_action, properties
from .app_handlers import attach, detach
from .editable import keep_overridden
from .fields import label_for
from .metric_fields import add_metric_twins

_CLASSES = (
    *parkour_action.CLASSES,
    *properties.CLASSES,
    *climb_properties.CLASSES,
    *generation_data.CLASSES,
    *clip_properties.CLASSES,
    *take_properties.CLASSES,
    *route_properties.CLASSES,
    *check_properties.CLASSES,
)
_GROUPS: tuple[tuple[Any, str, Any], ...] = (
    (bpy.types.Object, "parkour", properties.ObjectProperties),
    (bpy.types.Object, "parkour_climb", climb_properties.ClimbProperties),
    (bpy.types.Object, "parkour_clips", clip_properties.CharacterClips),
    (bpy.types.Action, "parkour", clip_properties.ClipProperties),
    (bpy.types.Collection, "parkour", properties.CollectionProperties),
    (bpy.types.Collection, "parkour_generated", generation_data.GenerationProperties),
    (bpy.types.Scene, "parkour", properties.SceneProperties),
    *take_properties.GROUPS,
    *route_properties.GROUPS,
    *check_properties.GROUPS,
)


def _before_saving(*_: object) -> None:
    parkour_action.settle_action_ids()
    climb_identity.settle_all()
    for block in (*bpy.data.objects, *bpy.data.collections, *bpy.data.actions):
        if block.override_library:
            keep_overridden(block, [name for owner, name, _ in _GROUPS if isinstance(block, owner)])


_SWEEPS = ("save_pre", "load_post", "undo_post", "redo_post")
_HANDLERS: tuple[tuple[Any, Any], ...] = (
    (bpy.app.handlers.depsgraph_update_post, climb_identity.after_update),
    (bpy.app.handlers.save_pre, _before_saving),
    *((getattr(bpy.app.handlers, event), scratch.sweep) for event in _SWEEPS),
    (bpy.app.handlers.load_pre, level_store.forget_level),
)


def is_registered() -> bool:
    return _before_saving in bpy.app.handlers.save_pre


def require_registered() -> None:
    if not hasattr(bpy.types.Object, "parkour"):
        raise ParkourError(
            "Parkour is not registered. Enable the add-on, or call parkour_addon.register() first."
        )


def register() -> None:
    for stored_type in _CLASSES:
        bpy.utils.register_class(stored_type)
        add_metric_twins(stored_type)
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
