"""Live Check, with the test calling its timer, since Blender runs none without a window."""

import gc
import weakref

import bmesh
import bpy
import pytest

import parkour_addon
from parkour_addon import api
from parkour_addon.core.progress import finished
from parkour_addon.scene.check.checking import check_steps
from parkour_addon.scene.data.caches import caches
from parkour_addon.scene.data.jobs import running_jobs
from parkour_addon.scene.run.preview import Preview, Request
from parkour_addon.ui.check import result as result_module
from parkour_addon.ui.check.background import IDLE
from parkour_addon.ui.check.legend import status_of
from parkour_addon.ui.check.live import live_check, tick
from parkour_addon.ui.check.result import compare, result_for
from parkour_addon.ui.check.settings import check_settings
from parkour_addon.ui.play.session import PlaySession
from support.blockout import block, character, floor
from support.check_levels import goal, lane
from support.player import layout_viewport
from support.scene_parts import add_collection
from support.whole_file import differences, whole_file

MOST_SLICES = 5000


def shown():
    return result_for(bpy.context.scene)


def settled():
    """The result once the timer has nothing more to do."""
    assert bpy.app.timers.is_registered(tick)
    assert any(tick() == IDLE for _ in range(MOST_SLICES)), "it never comes to rest"
    return shown()


def move_wall(z):
    bpy.data.objects["Wall"].location.z += z


def begin_an_update():
    move_wall(0.01)
    live_check().work(0)
    assert live_check().is_working


@pytest.fixture
def rig():
    rig = lane()
    goal("Flag", (0, 6, 2.1))
    check_settings().live = True
    assert settled().report.passed
    return rig


def test_the_last_result_is_shown_as_updating_until_the_next_is_ready(rig):
    first = shown()
    move_wall(5)
    live_check().work(0)
    assert (shown(), status_of(first).text) == (first, "Updating...")
    second = settled()
    assert status_of(second).text == "Failed"
    rows = [row.name for row in check_settings().rows]
    caches.clear()
    assert rows == [each.text for each in api.check_level(rig).findings]


def test_a_drag_restarts_it_and_a_pause_in_the_drag_shows_the_result(rig):
    first = shown()
    for _ in range(10):
        move_wall(0.5)
        live_check().work(0)
        assert shown() is first
    assert not settled().report.passed
    move_wall(-5)
    assert settled().report.passed


def test_an_edit_just_before_the_last_step_is_not_lost(rig):
    move_wall(0.01)
    while live_check().work(0) or live_check().progress < 0.95:
        assert live_check().is_working
    move_wall(5)
    assert not settled().report.passed


def test_each_kind_of_edit_is_followed_and_selecting_is_none(rig, empty_scene):
    first, wall, flag = shown(), bpy.data.objects["Wall"], bpy.data.objects["Flag"]
    wall.select_set(True)
    bpy.context.view_layer.objects.active = wall
    assert settled() is first
    for owner, name, value in [
        (rig.location, "y", 40.0),
        (flag.parkour_goal, "forbidden", True),
        (flag.location, "x", 30.0),
    ]:
        before = getattr(owner, name)
        for setting in (value, before):
            setattr(owner, name, setting)
            getattr(owner, "owner", owner).id_data.update_tag()  # as the interface does
            assert (status_of(settled()).text == "Passed") == (setting == before), name
    bpy.data.objects["Terrace"].hide_set(True)
    assert not settled().report.passed
    last = shown()
    empty_scene.frame_set(9)
    assert settled() is not last


@pytest.mark.parametrize("has_hidden_colliders", [False, True])
def test_it_changes_nothing_and_does_not_set_itself_off(rig, empty_scene, has_hidden_colliders):
    lift = block((5, 6), (0, 1), (-1, 0), "Lift")
    lift.keyframe_insert("location")
    empty_scene.frame_set(12)
    if has_hidden_colliders:
        empty_scene.parkour.collision_collection = solid = add_collection("Solid")
        for name in ("Floor", "Wall", "Terrace", "Lift"):
            solid.objects.link(bpy.data.objects[name])
        bpy.data.objects["Terrace"].hide_viewport = True
    bpy.context.view_layer.update()
    before = whole_file()
    result = settled()
    assert result.report.passed
    assert settled() is result
    assert differences(before) == []


def test_it_follows_a_rename_and_a_display_type_that_change_what_collides(rig):
    barrier = block((-30, 30), (1, 1.3), (0, 9), "Barrier")
    bpy.data.objects["Floor"].modifiers.new("Boolean", "BOOLEAN").object = barrier
    assert not settled().report.passed
    for name, value, passes in [
        ("display_type", "WIRE", True),
        ("display_type", "SOLID", False),
        ("hide_viewport", True, True),
        ("name", "Barrier-colonly", False),
        ("location", (0, -20, 0), True),
    ]:
        setattr(barrier, name, value)
        assert settled().report.passed == passes, name


def test_it_follows_a_mesh_in_edit_mode(rig):
    wall = bpy.context.view_layer.objects.active = bpy.data.objects["Wall"]
    bpy.ops.object.mode_set(mode="EDIT")
    assert settled().report.passed
    for vertex in bmesh.from_edit_mesh(wall.data).verts:
        vertex.co.z *= 5
    bmesh.update_edit_mesh(wall.data)
    result = settled()
    assert not result.report.passed
    assert (settled(), bpy.context.mode) == (result, "EDIT_MESH")


def test_it_keeps_the_chosen_finding_and_leaves_the_selection_alone(rig):
    move_wall(5)
    settled()
    check_settings().row_index = 0
    assert bpy.context.selected_objects
    bpy.ops.object.select_all(action="DESELECT")
    move_wall(1)
    assert check_settings().chosen(settled()).subject == "Flag"
    assert not bpy.context.selected_objects
    move_wall(-6)
    assert check_settings().chosen(settled()) is None


@pytest.mark.parametrize(
    "start",
    [
        lambda rig: PlaySession(rig, layout_viewport().spaces.active),
        lambda rig: Preview(rig, Request(rig.parkour.actions[0].action)),
    ],
)
def test_it_waits_for_other_jobs_and_then_catches_up(rig, start):
    first = shown()
    move_wall(5)
    live_check().work(0)
    job = start(rig)
    try:
        assert settled() is first
        assert live_check().pause and job.is_open
    finally:
        running_jobs.end_all()
    assert not settled().report.passed
    assert not live_check().pause


def test_it_blocks_no_button_and_adds_no_undo_step(rig):
    bpy.ops.ed.undo_push(message="Before")
    move_wall(5)
    bpy.ops.ed.undo_push(message="Move")
    assert not settled().report.passed
    begin_an_update()
    assert bpy.ops.parkour.check_level.poll() and bpy.ops.parkour.add_goal.poll()
    bpy.ops.ed.undo()
    assert not live_check().is_working
    assert settled().report.passed
    bpy.ops.ed.redo()
    assert not settled().report.passed


def test_deleting_the_character_midway_is_explained_and_a_new_one_is_checked(rig):
    begin_an_update()
    bpy.data.objects.remove(rig)
    assert settled() is None
    assert "no character" in live_check().problem
    api.add_character()
    assert settled().report.passed
    assert live_check().problem == ""


def test_a_problem_is_shown_with_the_last_result_until_an_edit_cures_it(rig):
    first, rig.location.x = shown(), 50
    assert settled() is first
    assert "no ground under" in live_check().problem
    assert status_of(first).text == "Out of date"
    rig.location.x = 0
    assert (status_of(settled()).text, live_check().problem) == ("Passed", "")


def test_a_fault_is_shown_and_printed_once(rig, monkeypatch, capsys):
    monkeypatch.setattr(result_module, "check_steps", lambda rig: 1 / 0)
    move_wall(1)
    settled()
    settled()
    assert "ZeroDivisionError" in live_check().problem
    assert capsys.readouterr().err.count("Traceback") == 1


def test_it_follows_the_user_to_another_scene(rig):
    bpy.context.window.scene = bpy.data.scenes.new("Second")
    lane(wall=7)
    goal("Other", (0, 6, 2.1))
    assert [(each.name, each.passed) for each in settled().report.goals] == [("Other", False)]


@pytest.mark.parametrize("is_edited", [False, True])
def test_switched_off_it_leaves_a_result_that_knows_whether_it_holds(rig, is_edited):
    result = shown()
    if is_edited:
        move_wall(1)
    check_settings().live = False
    assert not bpy.app.timers.is_registered(tick)
    assert (shown(), result.is_out_of_date) == (result, is_edited)
    move_wall(1)
    bpy.context.view_layer.update()
    compare()
    assert result.is_out_of_date


def reload():
    bpy.ops.wm.read_homefile(use_empty=True)


def enable_again():
    parkour_addon.unregister()
    parkour_addon.register()


@pytest.mark.parametrize("end", [reload, enable_again, lambda: bpy.ops.parkour.clear_check()])
def test_loading_disabling_and_clearing_end_it_midway(rig, end):
    begin_an_update()
    end()
    assert not bpy.app.timers.is_registered(tick)
    assert (check_settings().live, live_check().is_working, shown()) == (False, False, None)


def test_an_outdated_graph_is_freed_without_the_garbage_collector():
    """A check hides old objects from the collector, so a cycle among them might stay for ever."""
    floor(5)
    crate, rig = block((1, 2), (1, 2), (0, 1), "Crate"), character()
    gc.disable()
    try:
        graph = weakref.ref(finished(check_steps(rig))[1].graph)
        crate.location.x += 1
        cancelled = check_steps(rig)
        next(cancelled)
        cancelled.close()
        assert gc.get_freeze_count() == 0
        finished(check_steps(rig))
        assert graph() is None
    finally:
        gc.enable()


def test_an_edit_to_a_rail_is_noticed(rig):
    curve = api.add_rail([(0, 2, 6), (1, 2, 6)], "BAR")
    bpy.context.view_layer.update()
    assert settled().report.notices == ()
    curve.parkour_rail.kind = "LADDER"
    bpy.context.view_layer.update()
    assert "'Bar' is not used" in settled().report.notices[0]
    curve.data.splines[0].points[1].co = (0, 0, 3, 1)
    bpy.context.view_layer.update()
    assert settled().report.notices == ()
