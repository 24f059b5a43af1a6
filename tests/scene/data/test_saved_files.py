import json
from pathlib import Path

import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.actions.sets import load_action_set
from parkour_addon.scene.characters.profiles import read_profile
from parkour_addon.scene.exchange.gltf_import import import_gltf
from parkour_addon.scene.exchange.importing import import_json
from parkour_addon.scene.features.checking import find_problems
from parkour_addon.scene.routes.results import parsed
from parkour_addon.scene.routes.saved import saved_routes
from parkour_addon.scene.takes.store import read_take
from parkour_addon.ui.routes import watching
from support.exchange_scenes import everything
from support.rail_props import described_rails, line_of, near, read_rails
from support.scene_parts import add_box, add_floor, add_instance

V1 = Path(__file__).resolve().parents[3] / "test_scenes" / "v1"
YARD = str(V1 / "yard.blend")
RAILS_V1, SHOT_V1 = V1.with_name("rails_v1"), V1.with_name("shot_v1")


def actions_taken(rig):
    with api.Simulation(rig) as sim:
        assert sim.notices == ()
        frames = [sim.step(move=(0, 1), jump=True) for _ in range(130)]
        sim.show()
    assert frames[-1].position.y > 4.5
    return {frame.action for frame in frames} - {None}


def load(kind, name, link):
    with bpy.data.libraries.load(YARD, link=link) as (_, wanted):
        setattr(wanted, kind, [name])
    return getattr(wanted, kind)[0]


@pytest.mark.smoke
def test_a_version_1_file_opens_whole_and_plays():
    bpy.ops.wm.open_mainfile(filepath=YARD)
    scene = bpy.context.scene.parkour
    stored = scene.character.parkour
    assert scene.collision_collection.parkour.tag == "Yard"
    assert (stored.run_speed, stored.size) == pytest.approx((4, 1.05))
    assert (stored.ray_source, stored.format_version, scene.format_version) == ("SCENE", 1, 1)
    vault, dash = stored.actions[0].action, stored.actions[-1].action
    assert (vault.action_id, vault.obstacle_tag, vault.mirror) == (
        "parkour.vault_fence",
        "Gate",
        "ALWAYS",
    )
    assert (vault.windows[0].limb, vault.windows[0].target) == ("left_hand", "FRONT_EDGE")
    assert (dash.clips[0].source, dash.clips[0].trim_end) == ("ACTION", 0.75)
    assert dash.clips[0].action == scene.character.animation_data.action
    assert actions_taken(scene.character) == {"VaultGate"}


@pytest.mark.smoke
def test_a_version_1_file_keeps_its_climb_network():
    bpy.ops.wm.open_mainfile(filepath=YARD)
    left, middle, right = (bpy.data.objects[name] for name in ("Left", "Middle", "Right"))
    assert api.neighbours(middle) == [
        (right, "JUMP", (1, -1), False),
        (left, "MOVE", (-1, 0), True),
    ]
    stored = [point.parkour_climb for point in (left, middle, right)]
    assert [(each.mount, each.format_version) for each in stored] == [(0, 1), (1, 1), (0, 1)]
    assert len({each.uid for each in stored}) == 3
    assert find_problems(bpy.context.scene, bpy.context.view_layer) == []


@pytest.mark.smoke
def test_a_version_1_file_keeps_its_clips_takes_routes_goals_and_generation():
    bpy.ops.wm.open_mainfile(filepath=YARD)
    scene = bpy.context.scene
    rig = scene.parkour.character
    clip = rig.parkour_clips.library[0].action
    assert (clip.name, clip.parkour.move, clip.parkour.format_version) == (
        "Own Backstep",
        "BACKSTEP",
        1,
    )
    assert [(e.limb, e.surface, e.end) for e in clip.parkour.plants] == [
        ("left_foot", "FLOOR", 0.125)
    ]
    assert bpy.data.node_groups["Backstep"].clips[0].action == clip
    assert (rig.parkour_clips.fall.name, rig.parkour_clips.format_version) == ("Fall", 1)

    played, routed = rig.parkour_takes.takes
    assert (played.name, len(read_take(played).inputs)) == ("Warm-Up", 10)
    run = read_take(routed)
    assert [name for _, name in run.moves()] == ["VaultGate"]
    assert run.frames[-1].position[:] == pytest.approx((0, 8, 0), abs=0.2)

    (route,) = saved_routes(scene)
    assert (route.name, route.id, route.problem) == ("Over the Gate", routed.route_id, "")
    markers = (route.start, *route.waypoints, route.goal)
    assert [each.location[:] for each in markers] == [(0, 0, 0), (1, 2, 0), (0, 8, 0)]
    assert parsed(scene.parkour_routes.routes[0].result).moves[0][0] == "VaultGate"
    report = api.check_level(rig)
    assert sorted(report.goals) == [("Forbidden", True, False, True), ("Goal", False, True, True)]
    assert report.routes[0].passed and report.notices == ()

    # The record tells a deleted point from a missing one.
    tower = bpy.data.objects["Tower"]
    count = len(tower.children)
    bpy.data.objects.remove(tower.children[0])
    assert len(api.generate_climb_points([tower])) == count - 1 > 2
    assert api.bake(rig, run).frame_range[1] > 24


@pytest.mark.smoke
def test_version_1_points_that_were_generated_notice_when_their_edge_goes():
    bpy.ops.wm.open_mainfile(filepath=YARD)
    rig, tower = bpy.context.scene.parkour.character, bpy.data.objects["Tower"]
    points = [each for each in bpy.data.objects if each.parkour_climb.is_point]
    ids = {each: each.parkour_climb.uid for each in points}
    for vertex in tower.data.vertices:
        vertex.co.z -= 0.6 * (vertex.co.z > 0)
    tower.data.update()
    with api.Simulation(rig) as sim:
        (notice,) = sim.notices
    assert notice.startswith(f"{len(tower.children)} climb points on 'Tower' have lost")
    assert {each for each in points if each.parkour_climb.needs_edge} == set(tower.children)

    bpy.ops.parkour.mend_climb_points()
    assert {each: each.parkour_climb.uid for each in points} == ids
    bpy.ops.parkour.generate_climb_points(grouped=True)
    assert set(bpy.data.collections["Tower Points"].objects) == set(tower.children)
    for point in tower.children:
        assert point.name.startswith("Tower Point")
        assert point.matrix_world.translation.z == pytest.approx(2.15, abs=1e-3)


@pytest.mark.smoke
def test_the_version_1_preset_profile_and_export_agree_with_their_file():
    bpy.ops.wm.open_mainfile(filepath=YARD)
    rig, saved = bpy.context.scene.parkour.character, everything()
    assert read_profile(V1 / "profile.toml").run_speed == 4
    rig.parkour.actions.clear()
    load_action_set(rig, V1 / "actions.toml")
    assert everything() == saved

    bpy.data.batch_remove([each for each in bpy.data.objects if each.parkour_climb.is_point])
    bpy.data.batch_remove(bpy.data.node_groups[:])
    api.set_tag(bpy.data.objects["Gate"], "")
    assert import_json(V1 / "yard.json").notices == ()
    assert everything() == saved


@pytest.mark.parametrize("link", [True, False])
def test_an_action_and_a_level_from_another_file_play(link):
    rig = api.add_character()
    own, vault = rig.parkour.actions[0].action, load("node_groups", "VaultGate", link)
    rig.parkour.actions[0].action = vault
    add_instance("Yard", load("collections", "Level", link), (0, 0, 0))
    assert actions_taken(rig) == {"VaultGate"}
    assert own.action_id == "parkour.vault_fence"
    assert (vault.action_id == own.action_id) == link  # a link is its library's data-block


def test_a_linked_character_needs_an_override(empty_scene):
    add_floor()
    api.set_tag(add_box("Gate", (0, 4, 0.5), (4, 0.1, 1)), "Gate")
    linked = load("objects", "Mannequin", link=True)
    empty_scene.collection.objects.link(linked)
    with pytest.raises(api.ParkourError, match="library override"):
        api.Simulation(linked)
    rig = linked.override_create(remap_local_usages=True)
    assert actions_taken(rig) == {"VaultGate"}


@pytest.mark.smoke
def test_version_1_rails_keep_their_values_their_take_and_their_baked_swing():
    bpy.ops.wm.open_mainfile(filepath=str(RAILS_V1 / "gym.blend"))
    scene, hemp = bpy.context.scene, bpy.data.objects["Hemp"]
    rails = {rail.kind: rail for rail in read_rails()}
    assert {kind: rail.name for kind, rail in rails.items()} == {
        kind: kind.replace("_", " ").title()
        for kind in ("LADDER", "PIPE", "BAR", "ZIP_LINE", "ROPE")
    }
    assert line_of(rails["ZIP_LINE"]) == near([(-6, 10, 6), (-6, 5, 4), (-6, 0, 3)])
    assert [rails[kind].normal[:] for kind in ("LADDER", "PIPE")] == near([(0, -1, 0), (1, 0, 0)])
    assert (rails["LADDER"].width, rails["PIPE"].radius) == near((0.625, 0.0625))
    take = read_take(scene.parkour.character.parkour_takes.takes["Swing"])
    frame = int(take.duration * 24)
    last = take.frame_at(frame / 24)
    assert (last.mode, last.swings[0].rail) == ("ROPE", rails["ROPE"].id)

    at_rest = described_rails()
    scene.frame_set(1 + frame)
    assert hemp.matrix_world.to_quaternion().angle == near(last.swings[0].rotation.angle)
    assert last.swings[0].rotation.angle > 0.01
    assert described_rails() == at_rest
    bpy.data.batch_remove([each for each in bpy.data.objects if each.parkour_rail.is_rail])
    scene.frame_set(1)
    assert import_json(RAILS_V1 / "gym.json", actions=False).notices == ()
    assert described_rails() == at_rest


@pytest.mark.parametrize("name", ["Warm-Up", "Over the Gate"])
def test_a_version_1_take_bakes_to_the_poses_that_its_release_gave(name):
    released = json.loads(V1.with_name("v1_poses.json").read_bytes())[name]
    bpy.ops.wm.open_mainfile(filepath=YARD)
    rig = bpy.context.scene.parkour.character
    api.bake(rig, read_take(rig.parkour_takes.takes[name]))
    for frame, tails in released.items():
        bpy.context.scene.frame_set(int(frame))
        found = [(rig.matrix_world @ rig.pose.bones[bone].tail)[:] for bone in tails]
        assert found == near(list(tails.values()), 2e-4)


@pytest.mark.smoke
def test_a_version_1_shot_keeps_its_direction_its_settings_and_its_strips():
    bpy.ops.wm.open_mainfile(filepath=str(SHOT_V1 / "street.blend"))
    scene, (hero, chaser) = bpy.context.scene, (bpy.data.objects[e] for e in ("Hero", "Chaser"))
    route, follower = scene.parkour_routes.routes
    stop, goal = route.waypoints[0].direction, route.goal_direction
    assert (route.character, route.start_frame, route.blend) == (hero, 20, 6)
    assert (stop.pace, stop.wait, stop.look_at.name, stop.clip.name) == ("WALK", 12, "Shed", "Nod")
    assert (goal.arrival, goal.facing, goal.moves[0].name) == (180, 1.5, "VaultOver")
    assert (follower.character, follower.leader, follower.delay) == (chaser, hero, 30)
    assert (hero.parkour.wall_run, hero.parkour.ladder_speed) == (True, 1.25)
    assert hero.parkour_clips.first_clip == stop.clip
    slide, generation = bpy.data.node_groups["Slide"], scene.parkour_generation
    assert (slide.trigger, slide.clearance_max) == ("SLIDE", 1.125)
    assert (generation.spacing, generation.use_rails) == (0.75, False)
    glass = bpy.data.materials["Glass"].parkour
    assert glass.skip_climb_points
    assert {each.format_version for each in (route, follower, generation, glass)} == {1}
    assert "VaultOver" in [name for _, name in read_take(hero.parkour_takes.takes[-1]).moves()]

    scene.frame_set(180)
    assert hero.matrix_world.translation[:] == near((0, 12, 0), 0.2)
    assert chaser.matrix_world.translation.y > 3
    # The strips are still known as the routes' own, so an edit refreshes them.
    strips = sum(len(track.strips) for track in hero.animation_data.nla_tracks)
    watching.compare()
    route.goal.location.x = 1
    bpy.context.view_layer.update()
    watching.compare()
    bpy.ops.parkour.update_routes()
    scene.frame_set(181)
    assert hero.matrix_world.translation[:] == near((1, 12, 0), 0.2)
    assert sum(len(track.strips) for track in hero.animation_data.nla_tracks) == strips


@pytest.mark.smoke
@pytest.mark.parametrize("name", ["street.glb", "street.json"])
def test_version_2_exports_agree_with_their_file(name):
    bpy.ops.wm.open_mainfile(filepath=str(SHOT_V1 / "street.blend"))
    saved, rails = everything(), described_rails()
    bpy.ops.wm.read_homefile(use_empty=True)
    rig = api.add_character()
    if name.endswith(".json"):
        add_box("Shed", (6, 12, 1.5), (2, 2, 3))
        add_box("Fence", (0, 7, 0.5), (16, 0.1, 1))
    assert (import_json if name.endswith(".json") else import_gltf)(SHOT_V1 / name).notices == ()
    assert everything() | {"parents": None} == saved | {"parents": None}
    assert described_rails() == rails
    assert bpy.data.objects["Roof"].parkour_goal.is_goal
    assert [route.name for route in saved_routes(bpy.context.scene)] == ["Escape"]
    load_action_set(rig, SHOT_V1 / "actions.toml")
    assert everything()["actions"] == saved["actions"]
