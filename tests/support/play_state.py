"""Everything that Play must put back, as plain values. Used with and without a window."""

import bpy


def plain(value):
    if isinstance(value, bpy.types.ID):
        return value.name
    if isinstance(value, float):
        return round(value, 5) + 0.0
    if value is None or isinstance(value, str | int):
        return value
    return [plain(item) for item in value]


def settings_of(struct, skip=()):
    return {
        prop.identifier: plain(getattr(struct, prop.identifier))
        for prop in struct.bl_rna.properties
        if not prop.is_readonly and prop.identifier not in skip
    }


def object_state(obj):
    bones = obj.pose.bones if obj.pose else ()
    return {
        "transform": plain([obj.rotation_mode, obj.matrix_basis]),
        "action": plain(obj.animation_data and obj.animation_data.action),
        "pose": {bone.name: plain([bone.rotation_mode, bone.matrix_basis]) for bone in bones},
    }


def view_state(space):
    # The matrix follows from the rest, but only at the next draw.
    view = settings_of(space.region_3d, skip=("view_matrix",))
    return {"view": view, "space": settings_of(space), "overlay": settings_of(space.overlay)}


def scene_state(space):
    scene = bpy.context.scene
    return {
        "objects": {obj.name: object_state(obj) for obj in bpy.data.objects},
        "actions": bpy.data.actions.keys(),
        "texts": bpy.data.texts.keys(),  # where takes are recorded
        "frames": [scene.frame_start, scene.frame_current, scene.frame_end],
        "cursor": plain(scene.cursor.matrix),
        **view_state(space),
    }


def handler_counts():
    events = {name: getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)}
    return {name: len(event) for name, event in events.items() if isinstance(event, list)}
