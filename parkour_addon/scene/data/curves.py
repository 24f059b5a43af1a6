"""Reads and makes an Action's F-curves, both before and since Blender 4.4 gave Actions slots."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from typing import Any, NamedTuple

import bpy
import numpy as np
from numpy.typing import NDArray

from .channels import Channel

HAS_SLOTS = bpy.app.version >= (4, 4, 0)

_OBJECT_GROUP = "Object Transforms"


class Keys(NamedTuple):
    """The keys of one channel. Without `slopes`, straight lines join them."""

    times: NDArray[Any]
    values: NDArray[Any]  # a row for each time
    slopes: tuple[NDArray[Any], NDArray[Any]] | None = None  # arriving at each key, and leaving it
    kinds: Sequence[str] = ()  # Blender's key types, such as "BREAKDOWN"


def curve_sets(action: Any) -> list[list[bpy.types.FCurve]]:
    """The curves for each thing that the Action animates."""
    if not HAS_SLOTS:
        return [list(action.fcurves)]
    strips = (strip for layer in action.layers for strip in layer.strips)
    return [list(bag.fcurves) for strip in strips for bag in strip.channelbags]


def all_curves(action: Any) -> list[bpy.types.FCurve]:
    return [curve for each in curve_sets(action) for curve in each]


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


def nla_strips(animation: Any) -> list[Any]:
    """Those of every track, muted or not."""
    return [strip for track in animation.nla_tracks for strip in track.strips]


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
    add_keys(holder, channel, Keys(np.asarray(times[: len(values)]), values), indices)


def add_keys(
    holder: Any, channel: Channel, keys: Keys, indices: Sequence[int] | None = None
) -> None:
    group_name = channel.bone or _OBJECT_GROUP
    group = holder.groups.get(group_name) or holder.groups.new(group_name)
    join = key_choices("interpolation")["BEZIER" if keys.slopes else "LINEAR"]
    kinds = [key_choices("type")[kind] for kind in keys.kinds]
    for index in range(keys.values.shape[1]) if indices is None else indices:
        curve = holder.fcurves.new(channel.data_path, index=index)
        curve.group, points, values = group, curve.keyframe_points, keys.values[:, index]
        slopes = [each[:, index] for each in keys.slopes or ()]
        # An animator has no use for the keys of a curve that is flat throughout.
        count = 1 if slopes and not np.ptp(values) and not np.any(slopes) else len(values)
        points.add(count)
        points.foreach_set("co", _pairs(keys.times[:count], values[:count]))
        points.foreach_set("interpolation", [join] * count)
        if slopes and count > 1:
            points.foreach_set("type", kinds)
            _set_handles(points, keys.times, values, *slopes)
        curve.update()


def _set_handles(
    points: Any,
    times: NDArray[Any],
    values: NDArray[Any],
    arriving: NDArray[Any],
    leaving: NDArray[Any],
) -> None:
    """A handle that reaches a third of the way to the next key leaves the timing even."""
    thirds = np.diff(times) / 3.0
    for side, slopes, reach in (
        ("left", arriving, -np.append(thirds[0], thirds)),
        ("right", leaving, np.append(thirds, thirds[-1])),
    ):
        numbers = key_choices(f"handle_{side}_type")
        types = np.where(arriving == leaving, numbers["ALIGNED"], numbers["FREE"])
        points.foreach_set(f"handle_{side}_type", types.tolist())
        points.foreach_set(f"handle_{side}", _pairs(times + reach, values + slopes * reach))


def _pairs(times: NDArray[Any], values: NDArray[Any]) -> NDArray[np.float32]:
    return np.column_stack((times, values)).astype(np.float32).ravel()


@cache
def key_choices(name: str) -> dict[str, int]:
    """`foreach_set` takes a menu's choices by number."""
    menu: Any = bpy.types.Keyframe.bl_rna.properties[name]
    return {item.identifier: item.value for item in menu.enum_items}


def changing(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Which rows need a key: the ends, and each that differs from a neighbour."""
    differs = (np.diff(values, axis=0) != 0.0).any(axis=1)
    return np.asarray(np.append(differs, True) | np.append(True, differs))


def slot_of(animation: Any) -> Any:
    return animation.action_slot if HAS_SLOTS else None


def assign_undoably(animation: Any, action: Any, undo: ExitStack) -> None:
    undo.callback(assign, animation, animation.action, slot_of(animation))
    assign(animation, action)


def assign(animation: Any, action: Any, slot: Any = None) -> None:
    """Without `slot`, the Action's first is used."""
    animation.action = action
    if HAS_SLOTS and action is not None:
        animation.action_slot = slot or next(iter(action.slots), None)
