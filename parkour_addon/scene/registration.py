"""Registers the stored data's types with Blender."""

from typing import Any

import bpy
from bpy.props import PointerProperty

from ..core.errors import ParkourError
from . import parkour_action, properties

_CLASSES = (*parkour_action.CLASSES, *properties.CLASSES)
_GROUPS: tuple[tuple[Any, Any], ...] = (
    (bpy.types.Object, properties.ObjectProperties),
    (bpy.types.Collection, properties.CollectionProperties),
    (bpy.types.Scene, properties.SceneProperties),
)


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _before_saving(*_: object) -> None:
    parkour_action.settle_action_ids()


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
    for owner, group in _GROUPS:
        owner.parkour = PointerProperty(  # type: ignore[func-returns-value]
            type=group, name="Parkour", override={"LIBRARY_OVERRIDABLE"}
        )
    bpy.app.handlers.save_pre.append(_before_saving)


def unregister() -> None:
    bpy.app.handlers.save_pre.remove(_before_saving)
    for owner, _ in _GROUPS:
        del owner.parkour
    for stored_type in reversed(_CLASSES):
        bpy.utils.unregister_class(stored_type)
