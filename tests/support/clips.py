"""Clips keyed and exported by the tests themselves, and what Blender shows when they play."""

import math

import bpy
from mathutils import Matrix

from parkour_addon import api
from parkour_addon.scene.clips.importing import action_from_built_in
from parkour_addon.scene.data import curves
from support.play_state import object_state

JOINTS = ("hips", "head", "left_hand", "right_hand", "left_foot", "right_foot")
TO_Y_UP = Matrix.Rotation(-math.pi / 2, 4, "X")


def start_afresh(fps=30):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    bpy.context.scene.render.fps = fps


def play(rig, action):
    curves.assign(rig.animation_data or rig.animation_data_create(), action)
    return action


def keyed_mannequin(move):
    """A mannequin that plays a built-in move as an ordinary Action."""
    rig = api.add_character(facing=(0, -1))
    return rig, play(rig, action_from_built_in(rig, move))


def curves_of(action, path):
    return [c for each in curves.curve_sets(action) for c in each if c.data_path == path]


def export(rig, path):
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = map(round, rig.animation_data.action.frame_range)
    bpy.context.view_layer.objects.active = rig
    if path.suffix == ".fbx":
        only = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False}
        bpy.ops.export_scene.fbx(filepath=str(path), bake_anim_simplify_factor=0, **only)
    elif path.suffix == ".bvh":
        # BVH is Y-up, and the exporter writes the armature's own axes.
        rig.data.transform(TO_Y_UP)
        for mode in ("EDIT", "OBJECT"):  # which rebuilds the pose on the turned bones
            bpy.ops.object.mode_set(mode=mode)
        bpy.ops.export_anim.bvh(filepath=str(path))
    else:
        kind = "GLB" if path.suffix == ".glb" else "GLTF_SEPARATE"
        bpy.ops.export_scene.gltf(filepath=str(path), export_format=kind)
    return path


def joint_paths(rig, seconds):
    """Where the evaluated joints are, at times from the start of the rig's Action."""
    scene, bones, found = bpy.context.scene, api.bone_map(rig), []
    for time in seconds:
        frame = rig.animation_data.action.frame_range[0] + time * scene.render.fps
        scene.frame_set(int(frame), subframe=frame % 1)
        posed = rig.evaluated_get(bpy.context.evaluated_depsgraph_get())
        found.append({j: posed.matrix_world @ posed.pose.bones[bones[j]].head for j in JOINTS})
    return found


def widest_miss(paths, expected):
    """Each is taken from where its hips begin, on the ground plane."""
    shift = (paths[0]["hips"] - expected[0]["hips"]).xy.to_3d()
    pairs = zip(paths, expected, strict=True)
    return max((own[j] - shift - other[j]).length for own, other in pairs for j in JOINTS)


def file_state():
    """Everything that an import could disturb."""
    scene, layer = bpy.context.scene, bpy.context.view_layer
    kinds = (each.identifier for each in bpy.data.bl_rna.properties if each.type == "COLLECTION")
    return {
        **{kind: set(getattr(bpy.data, kind).keys()) for kind in kinds},
        "poses": {each.name: object_state(each) for each in bpy.data.objects},
        "timing": (scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end),
        "frame": scene.frame_current,
        "selection": (layer.objects.active, list(layer.objects.selected), bpy.context.mode),
        "collection": layer.active_layer_collection.name,
    }


def action_named(rig, name):
    """Also selects its row."""
    names = [slot.action.name for slot in rig.parkour.actions]
    rig.parkour.active_action_index = names.index(name)
    return rig.parkour.actions[names.index(name)].action
