"""A bake over an animator's own work, judged on the evaluated bones of each frame."""

import bpy
import numpy as np
import pytest

from parkour_addon import api
from parkour_addon.scene.data import curves
from support.blockout import hold
from support.scene_parts import add_box
from support.take_runs import bone_ends, file_state, furthest, played, record

BEGINS, BLEND = 100, 8


@pytest.fixture
def take(rig):
    return record(rig, 150)


def shown(rig, first, last):
    ends = []
    for frame in range(first, last + 1):
        bpy.context.scene.frame_set(frame)
        ends.append(bone_ends(rig))
    return np.array(ends)


def wave(rig, frames, mode="QUATERNION"):
    """Keys one arm, and nothing else."""
    arm = rig.pose.bones["right_upper_arm"]
    arm.rotation_mode = mode
    for frame, angle in zip(frames, (0.2, 1.4), strict=True):
        arm.rotation_euler, arm.rotation_quaternion = (angle, 0, 0.4), (1, angle, 0, 0.2)
        arm.keyframe_insert(
            "rotation_quaternion" if mode == "QUATERNION" else "rotation_euler", frame=frame
        )


def push_down(rig, extrapolation="HOLD"):
    animation = rig.animation_data
    action = animation.action
    strip = animation.nla_tracks.new().strips.new("Own", int(action.frame_range[0]), action)
    curves.assign(strip, action)
    strip.extrapolation, animation.action = extrapolation, None


def worst_jerk(ends):
    """The largest change in any bone's travel from one frame to the next."""
    return np.linalg.norm(np.diff(ends, 2, axis=0), axis=-1).max()


@pytest.mark.parametrize("strip", [True, False])
@pytest.mark.parametrize("own", ["a strip", "a strip that ends", "the active Action", "Euler keys"])
def test_earlier_frames_are_untouched_and_the_run_blends_in(rig, take, own, strip):
    wave(rig, (20, BEGINS), "XYZ" if own == "Euler keys" else "QUATERNION")
    if "strip" in own:
        push_down(rig, "NOTHING" if "ends" in own else "HOLD")
    before = shown(rig, 1, BEGINS)
    action = api.bake(rig, take, start_frame=BEGINS, strip=strip, blend=BLEND)
    last = round(action.frame_range[1])
    after = shown(rig, 1, last + 10)
    assert furthest(after[:BEGINS], before) < 1e-4
    assert furthest(after[last - 1 :], after[last - 1]) < 1e-4  # it stays where the run ends

    plain = played(rig, api.bake(rig, take))
    cut = np.concatenate((before[-3:], plain[1:2]))
    assert worst_jerk(after[BEGINS - 3 : BEGINS + 1]) < worst_jerk(cut) / 4
    assert furthest(after[BEGINS - 1 + BLEND : last], plain[BLEND:]) < 1e-4


def test_it_blends_back_into_what_follows_and_stays_where_it_ran_to(rig, take):
    wave(rig, (20, 240))
    before = shown(rig, 230, 230)[0]
    last = round(api.bake(rig, take, start_frame=BEGINS, strip=True, blend=BLEND).frame_range[1])
    arm = rig.pose.bones["right_upper_arm"]
    wanted = [
        curve.evaluate(230)
        for curve in curves.curves_in(rig.animation_data.nla_tracks[0].strips[0])
    ]
    running, after = shown(rig, last - BLEND, last - BLEND)[0], shown(rig, last - 1, 230)
    assert arm.rotation_quaternion[:] == pytest.approx(wanted, abs=1e-5)
    assert worst_jerk(after[:4]) < furthest(after[1], running) / 8
    assert furthest(after[-1], before) > 5
    assert (rig.location - take.frames[-1].position).length < 1e-3


@pytest.mark.parametrize("over_a_strip", [False, True])
def test_a_looping_action_and_a_single_keyed_axis_stay_as_they_were(rig, take, over_a_strip):
    if over_a_strip:
        wave(rig, (30, 60))
        push_down(rig)
    wave(rig, (1, 12))
    rig.keyframe_insert("location", index=1, frame=5)
    for curve in curves.assigned_curves(rig):
        if "rotation" in curve.data_path:
            curve.modifiers.new("CYCLES")
    rig.animation_data.action_influence = 0.5
    before = shown(rig, 1, BEGINS - 1)
    api.bake(rig, take, start_frame=BEGINS, strip=True)
    assert furthest(shown(rig, 1, BEGINS - 1), before) < 1e-4


def test_baking_again_replaces_the_earlier_version_and_keeps_it(rig, take):
    wave(rig, (20, BEGINS))
    before, short = shown(rig, 1, BEGINS), record(rig, 40)
    earlier = api.bake(rig, take, start_frame=BEGINS, strip=True, blend=BLEND)
    bpy.context.scene.frame_set(140)
    api.bake(rig, short, start_frame=BEGINS, strip=True, blend=BLEND)
    assert furthest(shown(rig, 1, BEGINS), before) < 1e-4
    bpy.context.scene.frame_set(200)
    assert (rig.location - short.frames[-1].position).length < 1e-3
    assert earlier.users == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"start_frame": 1.5}, "whole number"),
        ({"start_frame": -1}, "whole number"),
        ({"blend": 500}, "shorter blend"),
        ({"camera": "TOP"}, '"FOLLOW"'),
        ({"start_frame": 20, "blend": 4}, r"On frame 20 .* 6\.0 m from where the run begins"),
        ({"start_frame": 60, "blend": 4}, "from where the run ends"),
    ],
)
def test_what_cannot_be_baked_is_explained_and_changes_nothing(rig, take, options, words):
    for frame, step in ((20, -6), (60, 6), (300, 0)):
        rig.location.y += step
        rig.keyframe_insert("location", frame=frame)
    before = shown(rig, 50, 70)
    bpy.context.scene.frame_set(1)
    state = file_state(rig)
    with pytest.raises(api.ParkourError, match=words):
        api.bake(rig, take, strip=True, **options)
    assert file_state(rig) == state
    assert furthest(shown(rig, 50, 70), before) == 0


@pytest.mark.parametrize("kind", ["FOLLOW", "SIDE"])
def test_a_tracking_camera_keeps_the_runner_in_sight_and_moves_smoothly(rig, kind):
    add_box("Wall", (3, 5, 2), (1, 30, 4))
    action = api.bake(rig, record(rig, 115), camera=kind, start_frame=BEGINS)
    scene, eyes = bpy.context.scene, []
    for frame in range(BEGINS, round(action.frame_range[1]) + 1):
        scene.frame_set(frame)
        chest, view = rig.matrix_world @ rig.pose.bones["chest"].head, scene.camera.matrix_world
        seen = view.inverted() @ chest
        assert seen.xy.length < -seen.z * 0.4 and view.translation.x < 2.5
        eyes.append((view.translation[:], (view.translation - chest)[:]))
    places, from_the_runner = np.array(eyes).transpose(1, 0, 2)
    assert worst_jerk(places[5:-5]) < 0.05
    assert from_the_runner[:20, int(kind == "FOLLOW")].max() < -3


def test_a_run_on_a_lift_agrees_with_it_from_its_own_start_frame(rig):
    lift = add_box("Lift", (1, -0.5, 0), (2, 2, 0.2))
    for frame, height in ((BEGINS, 0), (BEGINS + 48, 2)):
        lift.location.z = height
        lift.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(1)
    rig.location.z = 0.1
    with api.Simulation(rig, start_frame=BEGINS) as sim:
        hold(sim, 1.5)
    api.bake(rig, sim.take(), start_frame=BEGINS)
    bpy.context.scene.frame_set(BEGINS + 30)
    assert lift.location.z > 1 and rig.location.z == pytest.approx(lift.location.z + 0.1, abs=0.01)
