"""Reads and makes an Action's F-curves, both before and since Blender 4.4 gave Actions slots."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .channels import Channel

HAS_SLOTS = bpy.app.version >= (4, 4, 0)

_OBJECT_GROUP = "Object Transforms"
_LINEAR = bpy.types.Keyframe.bl_rna.properties["interpolation"].enum_items["LINEAR"].value  # type: ignore[attr-defined]


def curve_sets(action: Any) -> list[list[bpy.types.FCurve]]:
    """The curves for each thing that the Action animates."""
    if not HAS_SLOTS:
        return [list(action.fcurves)]
    strips = (strip for layer in action.layers for strip in layer.strips)
    return [list(bag.fcurves) for strip in strips for bag in strip.channelbags]


def assigned_curves(owner: Any) -> list[bpy.types.FCurve]:
    """Those of the Action that is assigned to it, and of its own slot."""
    return curves_in(owner.animation_data)


def curves_in(animation: Any) -> list[bpy.types.FCurve]:
    """The same for animation data, or for an NLA strip."""
    if animation is None or (action := animation.action) is None:
        return []
    if not HAS_SLOTS:
        return list(action.fcurves)
    if (slot := animation.action_slot) is None:
        return []
    bags = (strip.channelbag(slot) for layer in action.layers for strip in layer.strips)
    return [curve for bag in bags if bag for curve in bag.fcurves]


def new_curve_holder(action: Any, owner: bpy.types.Object) -> Any:
    """Readies an empty Action to animate `owner`. The result has `fcurves` and `groups`."""
    if not HAS_SLOTS:
        return action
    slot = action.slots.new("OBJECT", owner.name)
    strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
    return strip.channelbag(slot, ensure=True)


def add_curves(
    holder: Any,
    channel: Channel,
    times: Sequence[float] | NDArray[Any],
    values: NDArray[Any],
    indices: Sequence[int] | None = None,
) -> None:
    """`values` has a row for each time, or just one for a channel that never changes.

    With `indices`, only those of its columns are keyed.
    """
    group_name = channel.bone or _OBJECT_GROUP
    group = holder.groups.get(group_name) or holder.groups.new(group_name)
    keys = np.empty((len(values), 2), dtype=np.float32)
    keys[:, 0] = times[: len(values)]
    linear = [_LINEAR] * len(keys)
    for index in range(values.shape[1]) if indices is None else indices:
        keys[:, 1] = values[:, index]
        curve = holder.fcurves.new(channel.data_path, index=index)
        curve.group = group
        curve.keyframe_points.add(len(keys))
        curve.keyframe_points.foreach_set("co", keys.ravel())
        curve.keyframe_points.foreach_set("interpolation", linear)
        curve.update()


def changing(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Which rows need a key: the ends, and each that differs from a neighbour."""
    differs = (np.diff(values, axis=0) != 0.0).any(axis=1)
    return np.asarray(np.append(differs, True) | np.append(True, differs))


def slot_of(animation: Any) -> Any:
    return animation.action_slot if HAS_SLOTS else None


def assign(animation: Any, action: Any, slot: Any = None) -> None:
    """Without `slot`, the Action's first is used."""
    animation.action = action
    if HAS_SLOTS and action is not None:
        animation.action_slot = slot or next(iter(action.slots), None)
