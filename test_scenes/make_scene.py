"""Saves the fixtures for today's format: `python -m test_scenes.make_scene`, with bpy 4.2.

A fixture stands for the files that users have saved, so one that has shipped is never remade.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import bpy
from mathutils import Vector

import parkour_addon
from parkour_addon import api
from parkour_addon.core.moves.air.slots import FALL
from parkour_addon.core.progress import finished
from parkour_addon.scene.actions.sets import save_action_set
from parkour_addon.scene.characters.profiles import save_profile
from parkour_addon.scene.check.goals import add_goal
from parkour_addon.scene.clips.importing import action_from_built_in
from parkour_addon.scene.data.fields import FORMAT_VERSION
from parkour_addon.scene.data.parkour_action import new_action
from parkour_addon.scene.data.preset_folder import PresetFolder
from parkour_addon.scene.exchange.exporting import export_steps
from parkour_addon.scene.routes.saved import add_route
from parkour_addon.scene.takes.solving import solving
from parkour_addon.scene.takes.store import keep_take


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
    keep_take(rig, sim.take(), "Warm-Up")

    source = action_from_built_in(rig, "backstep")
    (imported,) = api.import_clips(rig, source, use=True)
    bpy.data.actions.remove(source)
    rig.parkour_clips.library.remove(0)
    imported.name = "Own Backstep"
    plant = imported.parkour.plants.add()
    plant.limb, plant.surface, plant.end = "left_foot", "FLOOR", 0.125
    rig.parkour_clips.set_gait(FALL, action_from_built_in(rig, "fall"))

    api.generate_climb_points([add_box("Tower", (-4, 9, 1.375), (1, 1, 2.75))])
    add_goal(Vector((0, 8, 0)), forbidden=False)
    add_box("Perch", (4, 0, 8), (1, 1, 1))
    add_goal(Vector((4, 0, 8.5)), forbidden=True)
    route = add_route(
        scene, (0, 8, 0), waypoints=[(1, 2, 0)], start=(0, 0, 0), name="Over the Gate"
    )
    keep_take(rig, finished(solving(rig, route)), route.name, route.uid)


def write_files(folder: Path) -> None:
    rig = bpy.context.scene.parkour.character
    save_action_set(rig, folder / "actions.toml")
    with mock.patch.object(PresetFolder, "user_folder", folder):
        save_profile(rig, "profile")
    finished(export_steps(folder / "yard.json", "UNITY", True))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "yard.blend"), compress=True)


def save_fixtures(name: str, build: Callable[[], None], write: Callable[[Path], None]) -> None:
    folder = Path(__file__).resolve().parent / name
    if bpy.app.version[:2] != (4, 2):
        sys.exit("Run this with bpy 4.2, so that every supported Blender can open the file.")
    if folder.exists():
        sys.exit(f"{folder} exists. Delete it first, if its format has not shipped.")
    parkour_addon.register()
    build()
    with tempfile.TemporaryDirectory() as drafts:  # a .blend records where it was saved
        write(Path(drafts))
        shutil.copytree(drafts, folder)
    sys.stdout.flush()
    os._exit(0)  # Blender 4.2 can crash at interpreter exit once classes are registered


if __name__ == "__main__":
    save_fixtures(f"v{FORMAT_VERSION}", build, write_files)
