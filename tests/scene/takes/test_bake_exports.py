"""A bake away from the add-on: in a plain Blender, and through glTF and FBX."""

import subprocess
import sys

import bpy
import numpy as np
import pytest

from parkour_addon import api
from parkour_addon.scene.takes.store import keep_take, read_take
from support.take_runs import furthest, record_shown

RATES = (24, 30, 60)
WITHOUT_THE_ADDON = """
import os, sys
import bpy, numpy as np
for path in sys.argv[2:]:
    bpy.ops.wm.open_mainfile(filepath=path)
    rig, ends = bpy.data.objects[sys.argv[1]], []
    assert not hasattr(rig, "parkour")
    for frame in range(1, bpy.context.scene.frame_end + 1):
        bpy.context.scene.frame_set(frame)
        world = rig.matrix_world
        ends.append([[(world @ b.head)[:], (world @ b.tail)[:]] for b in rig.pose.bones])
    np.save(path + ".npy", ends)
    bpy.ops.outliner.orphans_purge(do_recursive=True)
    bpy.ops.wm.save_mainfile()
os._exit(0)
"""


def bake_at(rig, take, rate, **options):
    scene = bpy.context.scene
    scene.render.fps, scene.frame_end = rate, 1 + 2 * rate
    return api.bake(rig, take, **options)


def on_steps(rate):
    """The frames, from 0, that fall on a step of the simulation, and those steps."""
    frames = [frame for frame in range(2 * rate + 1) if frame * 60 % rate == 0]
    return frames, [frame * 60 // rate for frame in frames]


@pytest.mark.smoke
def test_bakes_play_and_takes_survive_a_save_without_the_add_on(rig, tmp_path):
    take, shown = record_shown(rig)
    keep_take(rig, take, "Vault")
    name, paths = rig.name, [str(tmp_path / f"{rate}.blend") for rate in RATES]
    for rate, path in zip(RATES, paths, strict=True):
        bake_at(rig, take, rate)
        bpy.ops.wm.save_as_mainfile(filepath=path)
    subprocess.run([sys.executable, "-c", WITHOUT_THE_ADDON, name, *paths], check=True)
    for rate, path in zip(RATES, paths, strict=True):
        frames, steps = on_steps(rate)
        gap = furthest(np.load(f"{path}.npy")[frames], shown[steps])
        assert gap < 1e-3, rate
    bpy.ops.wm.open_mainfile(filepath=paths[0])
    assert read_take(bpy.data.objects[name].parkour_takes.takes["Vault"]) == take


def through_gltf(path):
    bpy.ops.export_scene.gltf(filepath=f"{path}.glb", use_selection=True)
    return lambda: bpy.ops.import_scene.gltf(filepath=f"{path}.glb")


def through_fbx(path):
    """By default the exporter leaves out keys, by a measure of its own."""
    options = {"add_leaf_bones": False, "bake_anim_simplify_factor": 0.0}
    bpy.ops.export_scene.fbx(filepath=f"{path}.fbx", use_selection=True, **options)
    return lambda: bpy.ops.import_scene.fbx(filepath=f"{path}.fbx")


@pytest.mark.parametrize("export", [through_gltf, through_fbx])
@pytest.mark.parametrize(("rate", "root_motion"), [(24, "OBJECT"), (30, "BONE"), (60, "OBJECT")])
def test_a_bake_survives_export_and_import(rig, tmp_path, export, rate, root_motion):
    take, shown = record_shown(rig)
    keep_take(rig, take, "Vault")
    bake_at(rig, take, rate, root_motion=root_motion)
    names = [bone.name for bone in rig.pose.bones]
    for each in (rig, *rig.children):
        each.select_set(True)
    import_it = export(tmp_path / "run")

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.render.fps = rate
    import_it()
    (copy,) = (each for each in scene.objects if each.type == "ARMATURE")
    first, last = map(round, copy.animation_data.action.frame_range)
    assert last - first == 2 * rate
    worst = 0
    for frame, step in zip(*on_steps(rate), strict=True):
        scene.frame_set(first + frame)
        # Neither format has tails, but every joint is some bone's head.
        heads = np.array([(copy.matrix_world @ copy.pose.bones[name].head)[:] for name in names])
        worst = max(worst, furthest(heads, shown[step, :, 0]))
    assert worst < 1e-3
