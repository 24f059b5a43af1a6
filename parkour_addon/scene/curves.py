"""Reads and makes an Action's F-curves, both before and since Blender 4.4 gave Actions slots."""

from typing import Any

import bpy

HAS_SLOTS = bpy.app.version >= (4, 4, 0)


def curve_sets(action: Any) -> list[list[bpy.types.FCurve]]:
    """The curves for each thing that the Action animates."""
    if not HAS_SLOTS:
        return [list(action.fcurves)]
    strips = (strip for layer in action.layers for strip in layer.strips)
    return [list(bag.fcurves) for strip in strips for bag in strip.channelbags]


def new_curve_holder(action: Any, owner: bpy.types.Object) -> Any:
    """Readies an empty Action to animate `owner`. The result has `fcurves` and `groups`."""
    if not HAS_SLOTS:
        return action
    slot = action.slots.new("OBJECT", owner.name)
    strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
    return strip.channelbag(slot, ensure=True)


def assign(animation: Any, action: Any) -> None:
    """Assigns an Action that animates one thing."""
    animation.action = action
    if HAS_SLOTS:
        animation.action_slot = action.slots[0]
