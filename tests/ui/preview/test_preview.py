"""Preview Action, without a window: the timer's work is done by calling `follow`."""

import sys

import bpy
import pytest
from mathutils import Vector

import parkour_addon
from parkour_addon import api
from parkour_addon.core.moves import MOVES
from parkour_addon.scene.data.jobs import running_jobs
from parkour_addon.scene.run import preview as session
from parkour_addon.scene.run.preview import Preview
from parkour_addon.scene.run.ruler import ruler_for
from parkour_addon.ui.common import jobs
from parkour_addon.ui.preview import drawing, driver
from parkour_addon.ui.preview.options import preview_options
from support.blockout import block, character, floor, turn
from support.motion_limits import Recording
from support.play_state import handler_counts, object_state

ops = bpy.ops.parkour


@pytest.fixture
def rig():
    preview_options().approach = "RUNNING"
    yield character()
    running_jobs.end_preview()


def choose(rig, name):
    names = [slot.action.name for slot in rig.parkour.actions]
    rig.parkour.active_action_index = names.index(name)
    return bpy.data.node_groups[name]


def start(rig, name):
    choose(rig, name)
    ops.preview()
    return running_jobs.find(Preview)


def follow(**options):
    for name, value in options.items():
        setattr(preview_options(), name, value)
    driver.follow(bpy.context)


def bone_at(rig, bone, frame):
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    posed = rig.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return posed.matrix_world @ posed.pose.bones[bone].head


def reported(preview):
    return {measure.limit.label: measure for measure in preview.measures}


def everything():
    scene = bpy.context.scene
    bpy.context.view_layer.update()
    return {
        "objects": {
            each.name: (object_state(each), "parkour_preview" in each) for each in bpy.data.objects
        },
        "actions": [(each.name, each.users, each.use_fake_user) for each in bpy.data.actions],
        "nla": [each.animation_data.use_nla for each in bpy.data.objects if each.animation_data],
        "frames": (scene.frame_start, scene.frame_current_final, scene.frame_end),
        "range": (scene.use_preview_range, scene.frame_preview_start, scene.frame_preview_end),
        "scene": "parkour_preview" in scene,
        # Blender cannot list its draw handlers, but holds a reference to each one's function.
        "handlers": (handler_counts(), sys.getrefcount(drawing._draw_windows)),
        "timer": bpy.app.timers.is_registered(driver.tick),
    }


def animate(rig):
    rig.pose.bones["head"].rotation_quaternion = (0.8, 0.6, 0, 0)
    rig.keyframe_insert("location", frame=1)
    rig.location.x = 2
    rig.keyframe_insert("location", frame=200)
    bpy.context.scene.frame_set(120)


def test_every_trigger_has_a_preview_obstacle_that_starts_it(rig):
    rig.scale *= 0.6
    rig.parkour.size, rig.parkour.shift_runs, rig.parkour.jump_dodges = 0.6, True, True
    rig.rotation_euler.z = 1.0
    preview, seen = start(rig, "VaultFence"), set()
    for slot in rig.parkour.actions:
        action = choose(rig, slot.action.name)
        for approach in ("STANDING", "WALKING", "RUNNING"):
            follow(approach=approach)
            assert preview.problem == "", (action.name, approach)
            assert preview.run.action.name == action.name
            assert preview.run.frames[-1].state in ("GROUND", "HANG")
            # The ledge that Grab is shown on is low enough to climb, and Play would climb it.
            reasons = [each for each in preview.objections if not each.startswith("Turn on")]
            assert reasons == ["Play chooses ClimbUp first."] * (action.trigger == "GRAB")
        seen.add(action.trigger)
    assert seen == set(MOVES)
    assert len(bpy.data.objects) == 2


@pytest.mark.smoke
@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_scrubbing_shows_the_hand_on_the_edge_and_follows_each_edit(unit, empty_scene):
    empty_scene.unit_settings.scale_length = unit
    rig = character()
    preview, action = start(rig, "ClimbUp"), bpy.data.node_groups["ClimbUp"]

    def wrist():
        frame = ruler_for(action, empty_scene).frame_of(action.windows[0].end)
        return bone_at(rig, "right_hand", frame) * unit

    for height in (1.7, 2.3):
        follow(extent=height, approach="RUNNING")
        assert (wrist().yz - Vector((3.0, height))).length < 0.07
    before = wrist()
    action.windows[0].offset.z = 0.1
    follow()
    assert wrist().z - before.z == pytest.approx(0.1, abs=0.01)
    assert bone_at(rig, "left_foot", empty_scene.frame_preview_end).z * unit > 2.3
    assert bone_at(rig, "left_foot", -50).z * unit < 0.2
    run = preview.run
    assert run.original_path[0] == run.matched_path[0]
    lift = run.lift
    follow(extent=2.5)
    assert preview.run.lift - lift == pytest.approx(0.2, abs=0.01)
    ops.preview_end()


class Scrubber:
    """Gives a Recording the preview's frames, shown through the timeline."""

    def __init__(self, preview):
        self.preview, self.index = preview, preview.run.entry - 1

    def step(self):
        self.index += 1
        return self.preview.run.frames[self.index]

    def show(self):
        frame = self.preview.frame_of(self.index)
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)


@pytest.mark.parametrize(("use_ik", "sunk"), [(True, 0.0), (False, -0.15)])
def test_the_report_matches_the_evaluated_armature_and_skin(rig, use_ik, sunk):
    floor()
    wall = block((-2, 2), (4, 7), (0, 1.2))
    wall.select_set(True)
    rig.parkour.use_ik = use_ik
    choose(rig, "JumpUp").windows[0].offset.z = sunk
    preview = start(rig, "JumpUp")
    recording = Recording(Scrubber(preview), rig, [wall])
    for _ in preview.run.frames[preview.run.entry :]:
        recording.step()
    report, real = reported(preview), {key: v[0] for key, v in recording.worst().items()}
    assert report["Slide"].value == pytest.approx(real["slide"], abs=0.002)
    assert report["Penetration"].value == pytest.approx(real["depth"], abs=0.03)
    assert report["Joint Speed"].value == pytest.approx(real["joint_speed"], rel=0.01)
    assert report["Joint Turn"].value == pytest.approx(real["turn"], rel=0.01)
    assert report["Penetration"].is_broken == (real["depth"] > 0.03) == (not use_ik)
    if use_ik:
        assert report["Miss"].value == pytest.approx(real["contact"], abs=0.002)


def test_a_hold_out_of_reach_is_reported_as_a_miss(rig):
    preview = start(rig, "ClimbUp")
    assert not reported(preview)["Miss"].is_broken
    windows = bpy.data.node_groups["ClimbUp"].windows
    rival = windows.add()  # it lifts the body while the right hand is due on the edge
    rival.limb, rival.start, rival.end = "left_hand", 0.1, windows[0].end + 0.001
    rival.offset, rival.weights = (0, 0, 1.5), (0, 0, 1)
    follow()
    recording, run = Recording(Scrubber(preview), rig), preview.run
    miss = reported(preview)["Miss"]
    for _ in range(run.entry, miss.step + 1):
        recording.step()
    assert miss.is_broken and miss.part == "right_hand"
    gap = recording.pad(-1, "right_hand") - run.arrivals[0].target
    assert miss.value == pytest.approx(gap.yz.length, abs=0.002)


def test_the_covered_heights_are_those_that_keep_the_limits(rig):
    preview = start(rig, "ClimbUp")
    while not preview.coverage.is_done:
        preview.coverage.advance()
    band = next(band for band in preview.coverage.bands if band.holds(2.0))
    assert 0.35 < band.low <= 1.5 and band.high >= 2.5
    for height, is_good in ((band.low, True), (band.low - 0.03, False)):
        follow(extent=height)
        assert (not preview.problem and not any(m.is_broken for m in preview.measures)) == is_good
    assert preview.coverage.is_done
    bpy.data.node_groups["ClimbUp"].clips[0].speed = 1.1
    follow()
    assert not preview.coverage.is_done


def test_the_selected_obstacle_is_met_squarely_and_followed(rig):
    floor()
    crate = block((-1, 1), (6, 8), (0, 1.0), "Crate")
    turn([crate], 100)
    crate.select_set(True)
    preview = start(rig, "StepUp")
    facing = preview.run.frames[preview.run.entry].facing.to_3d()
    sides = [crate.matrix_world.to_3x3() @ face.normal for face in crate.data.polygons]
    assert min(facing.angle(-side) for side in sides) == pytest.approx(0, abs=1e-3)
    assert preview.objections[0] == "1.00 m high; StepUp allows 0.30 to 0.80."
    assert not preview.dimensions
    crate.location.z -= 0.4
    bpy.context.view_layer.update()
    follow()
    assert preview.run.frames[-1].position.z == pytest.approx(0.6, abs=0.01)
    api.set_tag(crate, "NoClimb")
    follow()
    assert "NoClimb" in preview.problem
    crate.parkour.collide = False
    follow()
    assert "Crate has no solid side" in preview.problem
    bpy.data.objects.remove(crate)
    follow()
    assert preview.setting.boxes and not preview.problem


def test_an_edit_that_breaks_the_action_is_explained_until_it_is_mended(rig):
    preview, window = start(rig, "StepUp"), bpy.data.node_groups["StepUp"].windows[0]
    for owner, name, bad, words in (
        (window, "start", 0.9, "End it after it starts"),
        (window.id_data.clips[0], "built_in", "", "names no built-in move"),
        (rig.parkour, "capsule_radius", 1.0, "wider than it is high"),
    ):
        good = getattr(owner, name)
        setattr(owner, name, bad)
        follow()
        assert words in preview.problem
        setattr(owner, name, good)
        follow()
        assert preview.run and not preview.problem


def fail(*_):
    raise ZeroDivisionError


@pytest.mark.smoke
@pytest.mark.parametrize("way", ["end", "error", "save", "load", "simulate", "disable", "emptied"])
def test_no_way_out_leaves_a_trace(rig, way, tmp_path, monkeypatch):
    animate(rig)
    path = str(tmp_path / "scene.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    before = everything()
    start(rig, "VaultOver")
    rig.parkour.run_speed = 4
    follow()
    bpy.context.scene.frame_set(20, subframe=0.5)
    assert everything()["objects"] != before["objects"]
    if way == "end":
        ops.preview_end()
    elif way == "error":
        monkeypatch.setattr(session, "measure", fail)
        preview_options().extent = 1.3
        with pytest.raises(ZeroDivisionError):
            driver.tick()
    elif way == "simulate":
        api.Simulation(rig).close()
    elif way == "disable":
        parkour_addon.unregister()
        parkour_addon.register()
    elif way == "emptied":
        rig.parkour.actions.clear()
        follow()
    else:
        if way == "save":
            bpy.ops.wm.save_as_mainfile(filepath=path)
            assert everything() == before
        bpy.ops.wm.open_mainfile(filepath=path)
    assert running_jobs.find(Preview) is None
    assert everything() == before


def test_a_file_written_without_warning_opens_as_it_was_before_the_preview(rig, tmp_path):
    """As an autosave is."""
    animate(rig)
    before, path = everything(), str(tmp_path / "autosave.blend")
    start(rig, "VaultOver")
    bpy.context.scene.frame_set(20)
    bpy.app.handlers.save_pre.remove(jobs._keep_jobs_out_of_the_file)
    try:
        bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    finally:
        bpy.app.handlers.save_pre.append(jobs._keep_jobs_out_of_the_file)
    bpy.ops.wm.open_mainfile(filepath=path)
    assert everything() == before


def test_an_action_assigned_during_a_preview_ends_it_and_stays(rig):
    start(rig, "StepUp")
    rig.animation_data_create().action = mine = bpy.data.actions.new("Mine")
    follow()
    assert (running_jobs.find(Preview), rig.animation_data.action) == (None, mine)


def test_a_window_is_set_from_the_previews_playhead(rig, empty_scene):
    start(rig, "ClimbUp")
    action = bpy.data.node_groups["ClimbUp"]
    frame = round(ruler_for(action, empty_scene).frame_of(action.windows[0].end)) + 2
    empty_scene.frame_set(frame)
    ops.window_from_playhead(index=0, side="END")
    assert action.windows[0].end > 0.31
    assert ruler_for(action, empty_scene).frame_of(action.windows[0].end) == pytest.approx(frame)


def test_without_a_preview_windows_count_the_frames_of_their_action(rig, empty_scene):
    for frame in (100, 200):
        rig.pose.bones["hips"].keyframe_insert("location", frame=frame)
    action = choose(rig, "StepUp")
    clip, window = action.clips[0], action.windows[0]
    clip.source, clip.action, clip.trim_start = "ACTION", rig.animation_data.action, 0.2
    window.start, window.end = 0.1, 0.3
    empty_scene.frame_set(160)
    ops.window_from_playhead(index=0, side="START")
    assert (window.start, window.end) == pytest.approx((0.5, 0.7))
    empty_scene.frame_set(110)
    with pytest.raises(RuntimeError, match="from frame 120 to 200"):
        ops.window_from_playhead(index=0, side="END")
