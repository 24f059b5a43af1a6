"""Saves the fixture for today's format: `python -m test_scenes.make_scene`, with bpy 4.2.

A fixture stands for the files that users have saved, so one that has shipped is never remade.
"""

import os
import sys
import tempfile
from pathlib import Path

import bpy

import parkour_addon
from parkour_addon import api
from parkour_addon.scene.fields import FORMAT_VERSION
from parkour_addon.scene.parkour_action import new_action


def add_box(name: str, location: tuple[float, ...], size: tuple[float, ...]) -> bpy.types.Object:
    bpy.ops.mesh.primitive_cube_add(size=1, location=location, scale=size)
    bpy.context.object.name = name
    return bpy.context.object


def build() -> None:
    """Uses every kind of stored value, away from its default."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    level = bpy.data.collections.new("Level")
    scene.collection.children.link(level)
    api.set_tag(level, "Yard")
    scene.parkour.collision_collection = level
    rig = api.add_character()

    view_layer = bpy.context.view_layer
    view_layer.active_layer_collection = view_layer.layer_collection.children["Level"]
    add_box("Floor", (0, 5, -0.5), (10, 20, 1))
    add_box("Curtain", (0, 1.5, 1.5), (4, 0.1, 3)).parkour.collide = False
    api.set_tag(add_box("Gate", (0, 4, 0.5), (4, 0.1, 1)), "Gate")
    wall = add_box("Wall", (0, 14, 1.25), (4, 2, 2.5))
    left, middle, right = (
        api.add_climb_point((x, 13, 2.5), (0, -1, 0), mount=x == 0, parent=wall)
        for x in (-0.6, 0, 1.5)
    )
    left.name, middle.name, right.name = "Left", "Middle", "Right"
    api.link(left, middle, "MOVE")
    api.link(middle, right, two_way=False, direction=(1, -1))

    rig.parkour.run_speed, rig.parkour.size, rig.parkour.ray_source = 4.0, 1.05, "SCENE"
    vault = bpy.data.node_groups["VaultFence"]
    vault.name, vault.obstacle_tag, vault.mirror = "VaultGate", "Gate", "ALWAYS"
    with api.Simulation(rig) as sim:
        for _ in range(10):
            sim.step(move=(0, 1))
    own = rig.parkour.actions.add().action = new_action("Dash")
    own.obstacle_tag = "Dash"
    clip = own.clips.add()
    clip.source, clip.action, clip.trim_end = "ACTION", api.bake(rig, sim.take()), 0.75


if __name__ == "__main__":
    path = Path(__file__).resolve().parent / f"v{FORMAT_VERSION}" / "yard.blend"
    if bpy.app.version[:2] != (4, 2):
        sys.exit("Run this with bpy 4.2, so that every supported Blender can open the file.")
    if path.exists():
        sys.exit(f"{path} exists. Delete it first, if its format has not shipped.")
    parkour_addon.register()
    build()
    path.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:  # a .blend records where it was saved
        saved = Path(folder, path.name)
        bpy.ops.wm.save_as_mainfile(filepath=str(saved), compress=True)
        path.write_bytes(saved.read_bytes())
    sys.stdout.flush()
    os._exit(0)  # Blender 4.2 can crash at interpreter exit once classes are registered
