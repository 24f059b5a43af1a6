"""The Routes panel's operators, their takes, and `parkour route`."""

import math
import subprocess
import sys

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.scene.routes.results import parsed
from parkour_addon.scene.routes.saved import add_route, read_route
from parkour_addon.scene.takes.store import read_take
from parkour_addon.ui.routes import watching
from parkour_addon.ui.routes.overlay import drawing_of
from support.blockout import block, character
from support.command import parkour, save
from tools.build_zip import ROOT

GOAL = (0, 6, 2)


@pytest.fixture
def rig():
    block((-2, 2), (-2, 4), (-1, 0), "Floor")
    block((-2, 2), (4, 8), (-1, 2), "Wall")
    return character()


@pytest.fixture
def route(empty_scene, rig):
    empty_scene.cursor.location = GOAL
    bpy.ops.parkour.add_route()
    bpy.ops.parkour.solve_route()
    return empty_scene.parkour_routes.routes[0]


def is_stale(route):
    bpy.context.view_layer.update()
    watching.compare()
    return watching.is_out_of_date(route)


def end_of(rig):
    (kept,) = rig.parkour_takes.takes
    return read_take(kept).frames[-1].position


def test_a_solved_route_is_labelled_and_has_one_take(rig, route):
    assert (end_of(rig) - Vector(GOAL)).length < 0.1
    labels = drawing_of(route.result, route.name, 1.0, True, False).labels
    seconds = rig.parkour_takes.takes[0].duration
    assert [label.text for label in labels] == [f"Route: {seconds:.1f} s", "ClimbUp"]

    route.goal.location.x = 1.5
    assert is_stale(route)
    bpy.ops.parkour.solve_take()
    assert end_of(rig).x == pytest.approx(1.5, abs=0.1)
    assert not is_stale(route)
    bpy.ops.parkour.bake_take()
    bpy.context.scene.frame_set(30)
    assert not is_stale(route)


def test_a_raised_wall_dates_the_route_and_then_stops_it(rig, route):
    assert not is_stale(route)
    bpy.data.objects["Wall"].location.z += 0.6
    assert is_stale(route)
    route.goal.location.z += 0.6
    bpy.ops.parkour.solve_route()
    note = drawing_of(route.result, route.name, 1.0, True, is_stale(route)).note
    assert note.text.startswith("'Wall': 2.60 m high")
    assert note.position.yz[:] == pytest.approx((4, 2.6), abs=0.02)
    assert (end_of(rig) - Vector(GOAL)).length < 0.1  # the last good take


def test_a_route_survives_saving(route, tmp_path):
    result = parsed(route.result)
    bpy.ops.wm.open_mainfile(filepath=str(save(tmp_path / "level.blend")))
    route = bpy.context.scene.parkour_routes.routes[0]
    assert parsed(route.result) == result
    assert not is_stale(route)


def test_waypoints_are_ordered_and_only_the_routes_own_empties_are_removed(empty_scene, rig):
    own = bpy.data.objects.new("Mine", None)
    empty_scene.collection.objects.link(own)
    before = set(bpy.data.objects)
    route = add_route(empty_scene, own)
    for x in (1, -1, 0):
        empty_scene.cursor.location = (x, 2, 0)
        bpy.ops.parkour.add_waypoint()
    bpy.ops.parkour.change_waypoint(index=1, earlier=True)
    bpy.ops.parkour.change_waypoint(index=2)
    assert [each.marker.location.x for each in route.waypoints] == [-1, 1]
    bpy.ops.parkour.remove_route()
    assert set(bpy.data.objects) == before


@pytest.mark.parametrize("suffix", [".blend", ".glb", ".fbx"])
def test_the_command_bakes_to_a_new_file(rig, capfd, tmp_path, suffix):
    level, output = save(tmp_path / "level.blend"), tmp_path / f"run{suffix}"
    before = level.read_bytes()
    outcome = parkour(capfd, "route", level, "--via", "1,2,0", "--goal", "Wall", "-o", output)
    assert outcome.status == 0 and "ClimbUp" in outcome.out
    assert level.read_bytes() == before

    if suffix == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(output))
    else:
        bpy.ops.wm.read_homefile(use_empty=True)
        importer = bpy.ops.import_scene.gltf if suffix == ".glb" else bpy.ops.import_scene.fbx
        importer(filepath=str(output))
    bpy.context.scene.frame_set(250)
    (runner,) = (each for each in bpy.data.objects if each.type == "ARMATURE")
    assert (runner.matrix_world.translation - Vector(GOAL)).length < 0.3


def test_ctrl_c_stops_a_render_and_leaves_no_video(route, tmp_path):
    level, video = save(tmp_path / "level.blend"), tmp_path / "out" / "run.mp4"
    video.parent.mkdir()
    # As a terminal would, once the first frame is drawn.
    code = (
        "import bpy, os, signal, sys; from parkour_addon import cli\n"
        "stop = bpy.app.handlers.persistent(lambda *_: signal.raise_signal(signal.SIGINT))\n"
        "bpy.app.handlers.render_post.append(stop)\n"
        "os._exit(cli.main(sys.argv[1:]))"
    )
    command = [sys.executable, "-c", code, "route", level, "--render", video, "--draft"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=300)
    assert result.returncode == 130, result.stderr
    assert list(video.parent.iterdir()) == []


def test_the_command_renders_a_saved_route(route, capfd, tmp_path):
    level, video = save(tmp_path / "level.blend"), tmp_path / "take #2.mp4"
    assert parkour(capfd, "route", level, "--render", video, "--draft").status == 0
    assert (tmp_path / "level-route.blend").exists()
    assert bpy.data.movieclips.load(str(video)).frame_duration > 3


def test_the_command_refuses_in_words_and_writes_nothing(rig, capfd, tmp_path):
    bpy.data.objects["Wall"].location.z += 1
    level, taken = save(tmp_path / "level.blend"), tmp_path / "taken.blend"
    taken.write_text("mine")
    for arguments, status, words in (
        (("--goal", "Wall"), 1, "'Wall': 3.00 m high"),
        (("--goal", "0,2,0", "-o", level, "--overwrite"), 2, "is an input"),
        (("--goal", "0,2,0", "-o", taken), 2, "already exists"),
        (("--goal", "0,2,0", "-o", tmp_path / "none" / "a.glb"), 2, "no folder"),
        (("--via", "0,2,0"), 2, "Add --goal"),
        ((), 2, "no saved route"),
    ):
        outcome = parkour(capfd, "route", level, *arguments)
        assert (outcome.status, words in outcome.err) == (status, True), outcome.err
    assert sorted(tmp_path.iterdir()) == [level, taken]
    assert taken.read_text() == "mine"


def select(each):
    bpy.context.view_layer.objects.active = each


def test_a_route_is_run_and_baked_by_the_character_that_it_was_added_for(empty_scene, rig):
    select(second := character((1, -1, 0)))
    empty_scene.parkour.character, empty_scene.cursor.location = rig, GOAL
    bpy.ops.parkour.add_route()
    bpy.ops.parkour.solve_route()
    bpy.ops.parkour.bake_take()
    assert second.animation_data.action and not rig.animation_data

    select(rig)
    bpy.ops.parkour.solve_route(every=True)
    (route,) = empty_scene.parkour_routes.routes
    assert not rig.parkour_takes.takes and not is_stale(route)
    assert (end_of(second) - Vector(GOAL)).length < 0.1
    report = api.check_level(rig)
    assert not report.routes and f"because {second.name} runs it" in " ".join(report.notices)
    assert [each.name for each in api.check_level(second).routes] == ["Route"]

    empty_scene.collection.objects.unlink(second)
    assert "Choose another" in read_route(empty_scene, route).problem


def test_a_route_with_no_character_is_run_by_the_selected_one(empty_scene, rig):
    add_route(empty_scene, GOAL)
    select(second := character((1, -1, 0)))
    bpy.ops.parkour.solve_route()
    assert len(second.parkour_takes.takes) == 1 and not rig.parkour_takes.takes


def test_a_route_begins_on_its_frame_where_the_characters_own_animation_has_it(empty_scene, rig):
    for frame, x in ((1, -1.5), (100, 1.5)):
        rig.location.x, rig.rotation_euler.z = x, math.pi + x
        rig.keyframe_insert("location", frame=frame)
        rig.keyframe_insert("rotation_euler", frame=frame)
    empty_scene.frame_set(1)
    route = add_route(empty_scene, GOAL, character=rig)
    route.use_start_frame, route.start_frame = True, 100
    bpy.ops.parkour.solve_route()
    first = read_take(rig.parkour_takes.takes[0]).frames[0]
    assert first.position.x == pytest.approx(1.5, abs=0.03)
    assert first.facing.angle(Vector((-math.sin(1.5), math.cos(1.5)))) < 0.05
    assert empty_scene.frame_current == 1 and not is_stale(route)

    bpy.ops.parkour.bake_take(blend=6)
    assert rig.animation_data.action.frame_range[0] == 100
    empty_scene.frame_set(1)
    assert rig.location.x == pytest.approx(-1.5)
    route.start_frame = 50
    assert is_stale(route)
