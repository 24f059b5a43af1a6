"""Saves the fixtures for shots and the .glb: `python -m test_scenes.make_shot`, with bpy 4.2."""

from pathlib import Path

import bpy
from mathutils import Vector

from parkour_addon import api
from parkour_addon.scene.actions.sets import save_action_set
from parkour_addon.scene.check.goals import add_goal
from parkour_addon.scene.data.fields import FORMAT_VERSION
from parkour_addon.scene.routes.saved import add_route
from parkour_addon.ui.routes import watching
from test_scenes.make_scene import add_box, save_fixtures


def build() -> None:
    """A directed chase that Auto Update keeps, with values away from their defaults."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    add_box("Floor", (0, 5, -0.5), (16, 24, 1))
    api.set_tag(add_box("Fence", (0, 7, 0.5), (16, 0.1, 1)), "Fence")
    shed = add_box("Shed", (6, 12, 1.5), (2, 2, 3))
    bpy.data.materials.new("Glass").parkour.skip_climb_points = True
    bpy.data.materials["Glass"].use_fake_user = True
    hero, chaser = (api.add_character((0, y, 0), (0, 1)) for y in (0, -3))
    hero.name, chaser.name = "Hero", "Chaser"
    scene.parkour.character = bpy.context.view_layer.objects.active = hero
    hero.parkour.wall_run, hero.parkour.ladder_speed = True, 1.25
    bpy.data.node_groups["Slide"].clearance_max = 1.125
    scene.parkour_generation.spacing, scene.parkour_generation.use_rails = 0.75, False
    api.generate_climb_points([shed])
    api.add_rail([(-6, 12, 2.5), (-4, 12, 2.5)], "BAR")
    add_goal(Vector((6, 12, 3)), False).name = "Roof"

    hero.pose.bones["head"].keyframe_insert("rotation_quaternion", frame=1)
    hero.pose.bones["head"].keyframe_insert("rotation_quaternion", frame=12)
    nod = hero.parkour_clips.first_clip = hero.animation_data.action
    nod.name, hero.animation_data.action = "Nod", None

    route = add_route(scene, (0, 12, 0), [(0, 2, 0)], name="Escape", character=hero)
    route.use_start_frame, route.start_frame, route.blend = True, 20, 6
    stop, goal = route.waypoints[0].direction, route.goal_direction
    stop.pace, stop.wait, stop.look_at, stop.clip = "WALK", 12, shed, nod
    goal.use_arrival, goal.arrival, goal.use_facing, goal.facing = True, 180, True, 1.5
    goal.moves.add().name = "VaultOver"
    follower = add_route(scene, None, name="Chase", character=chaser)
    follower.leader, follower.delay = hero, 30
    for each in scene.parkour_routes.routes:
        each.auto_update = True
    bpy.context.view_layer.update()
    watching.compare()
    bpy.ops.parkour.update_routes()


def write_files(folder: Path) -> None:
    save_action_set(bpy.data.objects["Hero"], folder / "actions.toml")
    bpy.ops.parkour.export_json(filepath=str(folder / "street.json"), version=2, axes="UNITY")
    bpy.ops.parkour.export_gltf(filepath=str(folder / "street.glb"))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "street.blend"), compress=True)


if __name__ == "__main__":
    save_fixtures(f"shot_v{FORMAT_VERSION}", build, write_files)
