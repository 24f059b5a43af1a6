"""A level as one .glb: what an engine finds in it, and what comes back on import."""

import json
import struct

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.scene.check.goals import add_goal, goal_objects
from parkour_addon.scene.exchange.gltf_import import import_gltf
from parkour_addon.scene.routes.saved import add_route, saved_routes
from support.climb_scenes import read
from support.command import parkour, save
from support.exchange_scenes import add_marked_level, everything, validator
from support.rail_props import add_one_of_each, described_rails, near
from support.rigs import generate_rigify
from support.scene_parts import add_box, add_collection, add_instance
from support.whole_file import differences, whole_file


@pytest.fixture
def path(tmp_path):
    return tmp_path / "level.glb"


def gltf_in(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


def level_in(path):
    (level,) = (each["extras"] for each in gltf_in(path)["nodes"] if each["name"] == "Parkour")
    return level["parkour_level"]


def export(path, **options):
    options = {"traversal_links": False} | options
    assert bpy.ops.parkour.export_gltf(filepath=str(path), **options) == {"FINISHED"}
    validator(2).validate(level := level_in(path))
    return level


def new_file():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)


def authored():
    scene, whole = bpy.context.scene, everything()
    marked = (e for e in scene.objects if e.parkour_climb.is_point or e.parkour_rail.is_rail)
    return whole | {
        "parents": {each.name: each.parent and each.parent.name for each in marked},
        "rails": described_rails(),
        "goals": {(e.name, e.location[:], e.parkour_goal.forbidden) for e in goal_objects(scene)},
        "routes": [
            (e.id, e.name, [marker.location[:] for marker in (*e.waypoints, e.goal)])
            for e in saved_routes(scene)
        ],
    }


def keep_actions(rig, *names):
    for index in reversed(range(len(rig.parkour.actions))):
        if rig.parkour.actions[index].action.name not in names:
            rig.parkour.actions.remove(index)


@pytest.mark.smoke
def test_import_gives_the_same_network_rails_tags_actions_goals_and_routes(path, empty_scene):
    rig = add_marked_level()
    rig.location, rig.parkour.run_speed, rig.parkour.actions[1].action.name = (1, -2, 0), 3.5, "Own"
    add_one_of_each()
    add_goal(Vector((3, 6, 4)), True)
    add_route(empty_scene, Vector((0, 8, 0)), [Vector((1, 2, 0))], name="Way")
    before, whole = authored(), whole_file()
    export(path)
    assert differences(whole) == []

    new_file()
    assert import_gltf(path).notices == ()
    assert authored() == before
    stand_in = bpy.context.scene.parkour.character
    assert (stand_in.location[:], stand_in.parkour.run_speed) == (near((1, -2, 0)), 3.5)
    assert len(before["actions"]) > 40 and len(before["rails"]) == 5
    assert not [each.name for each in bpy.data.objects if "parkour_node" in each]


def test_names_that_are_taken_do_not_lose_tags_or_parents(path):
    add_marked_level()
    export(path)
    new_file()
    tower, fence = add_box("Tower", (50, 0, 0), (1, 1, 1)), add_box("Ограда", (60, 0, 0), (1, 1, 1))
    import_gltf(path, actions=False)
    assert (tower.children, fence.parkour.tag) == ((), "")
    assert len(bpy.data.objects["Tower.001"].children) == 3
    assert bpy.data.objects["Ограда.001"].parkour.tag == "Fence"


def test_ledges_are_the_lines_that_shimmies_follow(path):
    add_box("Wall", (0, 1, 1.5), (8, 2, 3))
    points = [api.add_climb_point((x, 0, 3), (0, -1, 0)) for x in (-1, 0, 1, 3)]
    for first, second, kind in ((0, 1, "MOVE"), (2, 1, "MOVE"), (2, 3, "JUMP")):
        api.link(points[first], points[second], kind)
    (ledge,) = export(path)["ledges"]
    assert sorted(ledge["line"]) == [[-1, 3, 0], [0, 3, 0], [1, 3, 0]]
    assert ledge["line"][1] == [0, 3, 0]


def test_an_instances_nodes_carry_its_tag(path):
    kit = add_collection("Kit")
    add_box("Panel", (0, 0, 0.5), (3, 0.1, 1), kit)
    api.set_tag(add_instance("Railing", kit, (0, 5, 0)), "Fence")
    export(path)
    panels = [each for each in gltf_in(path)["nodes"] if "mesh" in each]
    assert sorted(each["extras"]["parkour_node"]["tags"] for each in panels) == [[], ["Fence"]]


def test_a_selection_has_only_what_is_on_it(path):
    close, far = (add_box(name, (x, 0, 0.4), (3, 3, 0.8)) for name, x in (("Near", 0), ("Far", 9)))
    floors = [add_box("Floor", (x, 0, -0.5), (8, 8, 1)) for x in (0, 9)]
    for box in (close, far):
        api.set_tag(box, box.name)
        api.add_climb_point((box.location.x, -1.5, 0.8), (0, -1, 0), parent=box)
    api.add_character((0, -3, 0))
    for each in bpy.context.view_layer.objects:
        each.select_set(each in (close, floors[0]))
    level = export(path, use_selection=True, traversal_links=True)
    assert {each["name"] for each in gltf_in(path)["nodes"]} == {"Near", "Floor", "Parkour"}
    assert [each["parent"] for each in level["points"]] == ["Near"]
    assert [each["tag"] for each in level["tags"]] == ["Near"]
    ends = [e[f"{side}_position"] for e in level["traversal_links"] for side in ("start", "end")]
    assert ends and max(x for x, _, _ in ends) < 4.2


@pytest.mark.smoke
@pytest.mark.parametrize("has_root", [True, False])
def test_the_characters_actions_are_animations_that_travel_on_a_level_root(path, has_root):
    add_box("Floor", (0, 0, -0.5), (4, 4, 1))
    rig = api.add_character((1, 1, 0))
    if not has_root:
        bpy.context.view_layer.objects.active = rig
        bpy.ops.object.mode_set(mode="EDIT")
        for bone in [each for each in rig.data.edit_bones if each.name == "root"]:
            rig.data.edit_bones.remove(bone)
        bpy.ops.object.mode_set(mode="OBJECT")
    keep_actions(rig, "VaultOver", "ClimbUp")
    rig.parkour.run_speed = 4.5
    whole = whole_file()
    level = export(path, character=True)
    assert differences(whole) == []
    timings = {each["name"]: each["animation"] for each in level["actions"]}

    new_file()
    bpy.ops.import_scene.gltf(filepath=str(path))
    (runner,) = (each for each in bpy.data.objects if each.type == "ARMATURE")
    root, scene = runner.pose.bones[level["character"]["root"]], bpy.context.scene
    tracks = runner.animation_data.nla_tracks
    assert {track.name for track in tracks} == set(timings) == {"VaultOver", "ClimbUp"}
    runner.animation_data.action, timing = None, timings["ClimbUp"]
    for track in tracks:
        track.mute = track.name != "ClimbUp"
    first, last = (getattr(tracks["ClimbUp"].strips[0], f"frame_{e}") for e in ("start", "end"))
    assert (last - first) / 24 == pytest.approx(timing["seconds"], abs=1e-3)

    def pose_at(seconds, name=root.name):
        frame = first + seconds * 24
        scene.frame_set(int(frame), subframe=frame % 1)
        return runner.matrix_world @ runner.pose.bones[name].matrix

    poses = [pose_at(timing["seconds"] * step / 10) for step in range(11)]
    assert root.parent is None and poses[0].translation.length < 0.01
    assert poses[-1].translation.z > 1.4 and poses[-1].translation.y < -0.3  # glTF's front
    up = poses[0].to_quaternion().inverted() @ Vector((0, 0, 1))
    assert min((pose.to_quaternion() @ up).z for pose in poses) > 0.9999
    hold = max(
        (each for each in timing["contacts"] if each["limb"] == "left_hand"),
        key=lambda each: each["end"] - each["start"],
    )
    hand = level["character"]["bones"]["left_hand"]
    height = pose_at((hold["start"] + hold["end"]) / 2, hand).translation.z
    assert height == pytest.approx(poses[-1].translation.z, abs=0.12)
    assert any(abs(window["end"] - hold["start"]) < 0.1 for window in timing["windows"])

    new_file()
    assert import_gltf(path).notices == ()
    back = bpy.context.scene.parkour.character.parkour
    assert back.run_speed == pytest.approx(4.5)
    assert back.id_data.matrix_world.translation[:] == near((1, 1, 0), 0.02)
    assert sorted(slot.action.name for slot in back.actions) == ["ClimbUp", "VaultOver"]


def test_json_warns_that_it_will_not_meet_a_plain_gltf_at_another_unit_scale(tmp_path, capfd):
    bpy.context.scene.unit_settings.scale_length = 0.01
    bpy.ops.parkour.export_json(filepath=str(tmp_path / "level.json"))
    assert "Blender's glTF exporter does not" in capfd.readouterr().out


def test_links_that_a_plain_gltf_loses_are_named(path):
    add_marked_level()
    bpy.ops.export_scene.gltf(filepath=str(path), export_extras=True)
    new_file()
    bpy.ops.import_scene.gltf(filepath=str(path))
    found = read()
    if bpy.app.version < (5, 0):
        assert (len(found.network.points), len(found.network.links)) == (4, 0)
        assert any("3 of 3 climb links have lost their targets" in each for each in found.notices)
    else:  # its custom properties are apart from an add-on's, so no half of a network comes back
        assert not found.network.points


def spoil_a_link(path):
    path.write_bytes(path.read_bytes().replace(b'"kind":"MOVE"', b'"kind":"WALK"'))


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda path: path.unlink(), "Cannot read"),
        (lambda path: path.write_bytes(b""), "not a whole .glb"),
        (lambda path: path.write_bytes(path.read_bytes()[:500]), "not a whole .glb"),
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "Blender could not read"),
        (save, "has no Parkour data"),
        (spoil_a_link, r"links\[\d\]"),
    ],
)
def test_a_bad_file_is_refused_in_words_and_changes_nothing(path, spoil, said):
    add_marked_level()
    export(path)
    spoil(path)
    new_file()
    whole = whole_file()
    with pytest.raises(api.ParkourError, match=said):
        import_gltf(path)
    assert differences(whole) == []


def test_a_level_that_is_already_here_is_refused(path):
    add_marked_level()
    export(path)
    with pytest.raises(api.ParkourError, match="already has High"):
        import_gltf(path)


@pytest.mark.slow
def test_a_rigify_character_has_only_its_deform_bones_and_travels_once(path):
    add_box("Floor", (0, 0, -0.5), (4, 4, 1))
    keep_actions(api.setup_character(generate_rigify()), "ClimbUp")
    level = export(path, character=True)
    new_file()
    bpy.ops.import_scene.gltf(filepath=str(path))
    (runner,) = (each for each in bpy.data.objects if each.type == "ARMATURE")
    root, *others = runner.pose.bones
    assert root.name == level["character"]["root"] == "root"
    assert all(each.name.startswith("DEF-") and root in each.parent_recursive for each in others)
    bpy.context.scene.frame_set(100)
    top, toe = (runner.matrix_world @ runner.pose.bones[e].head for e in ("root", "DEF-toe.L"))
    assert top.z > 1.4 and (toe - top).length < 0.6


def test_a_failure_after_the_meshes_takes_them_back(path):
    add_marked_level()
    export(path)
    bpy.context.window.scene = bpy.data.scenes.new("Other")
    whole = whole_file()
    with pytest.raises(api.ParkourError, match="not in the scene Other"):
        import_gltf(path)
    assert differences(whole) == []


def test_an_export_that_is_refused_keeps_the_earlier_file(path):
    path.write_text("earlier")
    with pytest.raises(RuntimeError, match="nothing to export"):
        export(path)
    add_box("Floor", (0, 0, -0.5), (4, 4, 1))
    with pytest.raises(RuntimeError, match="no character to export"):
        export(path, character=True)
    assert [each.read_text() for each in path.parent.iterdir()] == ["earlier"]


def test_the_command_writes_it_and_checks_the_goals_in_it(path, tmp_path, capfd):
    add_box("Floor", (0, 0, -0.5), (6, 6, 1))
    add_box("Block", (0, 2, 2.5), (2, 2, 5))
    api.add_character()
    add_goal(Vector((0, 2, 5)), False).name = "Summit"
    level = save(tmp_path / "level.blend")
    assert parkour(capfd, "export", level, "-o", path, "--no-traversal-links").status == 0
    refused = parkour(capfd, "export", level, "-o", path, "--axes", "unreal")
    assert refused.status == 2 and "glTF's axes" in refused.err
    outcome = parkour(capfd, "check", path)
    assert outcome.status == 1 and "'Summit' cannot be reached" in outcome.out
