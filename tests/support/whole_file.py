"""The user's data as plain values, so that any trace of an operation shows as a difference."""

from functools import cache

import bpy
from mathutils import Vector

from parkour_addon.scene.data.curves import curve_sets
from parkour_addon.scene.data.fields import METRIC_PREFIX
from support.play_state import handler_counts, plain, settings_of

_INTERFACE = ("screens", "window_managers", "workspaces", "all_ids")
_TIMELINE = ("frame_start", "frame_end", "frame_current", "frame_subframe", "use_preview_range")


@cache
def _stored_fields(kind):
    """Size and the twins of lengths only give another property's value, and slowly."""
    prefix = "parkour" if kind is bpy.types.Object else ""
    return [
        (field.identifier, field.type)
        for field in kind.bl_rna.properties
        if field.is_runtime
        and field.identifier.startswith(prefix)
        and not field.identifier.startswith(("size", "action_id", "bl_", METRIC_PREFIX))
    ]


def stored_values(group):
    """Every registered property, through collections and nested groups."""
    values = {}
    for name, kind in _stored_fields(type(group)):
        value = getattr(group, name)
        if kind == "COLLECTION":
            values[name] = [stored_values(item) for item in value]
        elif isinstance(value, bpy.types.PropertyGroup):
            values[name] = stored_values(value)
        else:
            values[name] = value.name_full if kind == "POINTER" and value else _exact(value)
    return values


def _exact(value):
    return value[:] if isinstance(value, Vector) else value


def _transform(owner):
    """As text, since it may hold NaN, which must equal itself."""
    return owner.rotation_mode, repr([row[:] for row in owner.matrix_basis])


def _details(block):
    if isinstance(block, bpy.types.Object):
        animation = block.animation_data
        return {
            "transform": _transform(block),
            "pose": [_transform(bone) for bone in block.pose.bones] if block.pose else [],
            "parent": plain(block.parent),
            "hidden": (block.hide_viewport, block.mode),
            "animation": animation and settings_of(animation, skip=("action_slot",)),
        }
    if isinstance(block, bpy.types.Scene):
        timing = [getattr(block, name) for name in _TIMELINE]
        return {
            "timing": [*timing, block.render.fps, block.render.fps_base],
            "camera": plain(block.camera),
            "children": sorted(plain([*block.collection.objects, *block.collection.children])),
            "layers": [
                plain([layer.objects.active, layer.objects.selected]) for layer in block.view_layers
            ],
        }
    if isinstance(block, bpy.types.Collection):
        return {"children": sorted(plain([*block.objects, *block.children]))}
    if isinstance(block, bpy.types.Action):
        return {"keys": [len(c.keyframe_points) for each in curve_sets(block) for c in each]}
    if isinstance(block, bpy.types.Armature):
        return {"pose_position": block.pose_position}
    return {}


def whole_file(selection=True):
    state = {"handlers": handler_counts(), "context": (bpy.context.scene.name, bpy.context.mode)}
    for kind in bpy.data.bl_rna.properties:
        if kind.type == "COLLECTION" and kind.identifier not in _INTERFACE:
            for block in getattr(bpy.data, kind.identifier):
                stored = stored_values(block)
                own = sorted(name for name in block.keys() if not hasattr(block, name))  # noqa: SIM118
                facts = {"fake user": block.use_fake_user, "own": own, **stored, **_details(block)}
                for name, value in facts.items():
                    state[f"{kind.identifier}[{block.name_full}].{name}"] = value
    return {name: each for name, each in state.items() if selection or ".layers" not in name}


def differences(before):
    """The names of what has changed since `before`."""
    after = whole_file()
    return sorted(name for name in before | after if before.get(name) != after.get(name))
