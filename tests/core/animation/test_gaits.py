"""Starts, stops, pivots, the sprint and short legs, measured on the evaluated armature."""

import math
from itertools import pairwise

import bpy
import numpy as np
import pytest

from parkour_addon import api
from parkour_addon.scene.clips.importing import action_from_built_in
from parkour_addon.scene.data.curves import curve_sets
from support import weight
from support.blockout import character, floor, hold, until
from support.motion_limits import LIMITS, Recording
from support.move_scenes import ACCELERATION, FORWARD, record_move
from support.rigs import import_character

FEET = ("left_foot", "right_foot")
ON_FOOT = (*LIMITS, *weight.WEIGHT)


def skating(recording):
    """The furthest that the ball of a foot moves along a level floor while it is on it."""
    worst, touching = 0.0, 0.002 * recording.size
    for foot in FEET:
        slid = 0.0
        for before, after in pairwise(recording.pad(i, foot) for i in range(len(recording.frames))):
            slid = slid + (after - before).xy.length if max(before.z, after.z) < touching else 0.0
            worst = max(worst, slid)
    return worst / recording.size


def lean(recording, index):
    """Of the trunk towards +Y, in degrees."""
    trunk = recording.head(index, "neck") - recording.head(index, "hips")
    return math.degrees(math.atan2(trunk.y, trunk.z))


def footing(recording, index):
    """How far along +Y from the centre of mass each foot is that is on the floor."""
    centre = weight.centre(recording.poses[index])
    pads = (recording.pad(index, foot) for foot in FEET)
    return [pad.y - centre.y for pad in pads if pad.z < 0.005]


def while_at(recording, slowest, fastest):
    """The frames at those speeds along +Y."""
    return [i for i, frame in enumerate(recording.frames) if slowest < frame.velocity.y < fastest]


def cadence(recording):
    ahead = [
        recording.head(index, FEET[0]).y > recording.head(index, FEET[1]).y
        for index in range(len(recording.frames))
    ]
    passes = [index for index, (a, b) in enumerate(pairwise(ahead)) if a != b]
    return (len(passes) - 1) / (passes[-1] - passes[0]) * 60


def steadily(rig, solids, seconds=1.5, **inputs):
    with api.Simulation(rig) as sim:
        hold(sim, 1.5, **inputs)
        hold(recording := Recording(sim, rig, solids), seconds, **inputs)
    return recording


def assert_starts(recording):
    driving = while_at(recording, 2.0, 3.5)
    assert min(lean(recording, index) for index in driving) > 25
    assert all(place < 0.05 for index in driving for place in footing(recording, index))
    assert skating(recording) < 0.02


def assert_stops(recording):
    braking = while_at(recording, 1.0, 3.0)
    assert min(lean(recording, index) for index in braking) < -10
    last = while_at(recording, 0.5, 1.5)
    assert max(place for index in last for place in footing(recording, index)) > 0.15
    heights = weight.centres(recording)[:, 2]
    assert heights[-1] - heights.min() > 0.12
    assert all(0 < place < 0.2 for place in footing(recording, -1))
    assert skating(recording) < 0.02


def assert_pivots(recording):
    turning = [i for i, frame in enumerate(recording.frames) if abs(frame.facing.y) < 0.5]
    planted = ([recording.pad(index, foot) for index in turning] for foot in FEET)
    still = [pads for pads in planted if (pads[0] - pads[-1]).length < 0.01]
    assert any(pads[0].y > recording.frames[turning[0]].position.y + 0.1 for pads in still)
    assert max(lean(recording, index) for index in while_at(recording, -3.0, -1.5)) < -25
    assert skating(recording) < 0.02


def test_a_start_leans_and_drives_from_behind():
    assert_starts(record_move(api.add_character(), "Start", inertia=True)[0])


@pytest.mark.parametrize("share", [0, 0.35, 0.7, 1])
def test_a_stop_plants_and_sits_back_from_any_part_of_a_step(share):
    assert_stops(record_move(api.add_character(), "Stop", share, inertia=True)[0])


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_reversal_turns_on_a_planted_foot_and_pushes_off(mirrored):
    assert_pivots(record_move(api.add_character(), "Pivot", 0.5, mirrored, inertia=True)[0])


def test_without_acceleration_a_stop_still_settles_and_no_foot_skates():
    rig = api.add_character()
    for name in ("Start", "Pivot", "Stop"):
        recording, level = record_move(rig, name)
        assert skating(recording) < 0.02, name
        bpy.data.batch_remove(level)
    heights = weight.centres(recording)[:, 2]
    assert heights[-1] - heights.min() > 0.08


def test_a_route_starts_and_stops_in_the_same_way():
    solids, rig = [floor()], character()
    with api.Simulation(rig) as sim:
        recording = Recording(sim, rig, solids)
        for held in api.find_route(rig, (0, 9, 0)).inputs:
            recording.step(**held._asdict())
        hold(recording, 1.0)
    leans = [lean(recording, index) for index in range(len(recording.frames))]
    assert max(leans[:40]) > 30 and min(leans[40:]) < -10
    assert skating(recording) < 0.02
    recording.check(ON_FOOT)


def test_setting_off_at_a_walk_stays_upright():
    solids, rig = [floor()], character(acceleration=ACCELERATION)
    with api.Simulation(rig) as sim:
        hold(recording := Recording(sim, rig, solids), 0.8, shift=True, **FORWARD)
    assert max(lean(recording, index) for index in range(48)) < 15


@pytest.mark.parametrize("speed", [2.2, 3.0, 4.0, 6.2, 12.0])
def test_at_any_speed_the_body_falls_freely_between_steps(speed):
    solids, rig = [floor(80)], character(run_speed=speed)
    recording = steadily(rig, solids, 1.0, **FORWARD)
    recording.check(weight.WEIGHT)
    assert skating(recording) < 0.02 and 2.0 < cadence(recording) < 3.8
    if speed > 3.5:
        flight = max(weight.flights(recording), key=len)
        heights = weight.centres(recording)[flight, 2]
        assert np.polyfit(np.array(flight) / 60, heights, 2)[0] * 2 == pytest.approx(-9.81, abs=0.5)


def knee_lift(rig, solids):
    recording = steadily(rig, solids, 0.7, **FORWARD)
    return max(
        recording.head(index, "left_lower_leg").z - recording.head(index, "left_upper_leg").z
        for index in range(len(recording.frames))
    )


def test_the_sprint_blends_in_above_the_run_but_not_over_a_users_own_run():
    solids, rig = [floor()], character()
    running = knee_lift(rig, solids)
    rig.parkour.run_speed = 7.5
    assert knee_lift(rig, solids) > running + 0.04
    rig.parkour_clips.run = action_from_built_in(rig, "run")
    assert knee_lift(rig, solids) == pytest.approx(running, abs=0.025)


def imported(rig, names):
    """Built-in moves, as a user's clips under other names, with their plants left to be found."""
    sources = []
    for move, name in names.items():
        sources.append(action_from_built_in(rig, move))
        sources[-1].name = name
    user = api.add_character(location=(5, 0, 0))
    return user, api.import_clips(user, sources, use=True)


def test_a_users_clips_fill_the_slots_and_play():
    names = {"start": "Take 1", "stop": "Run To Idle", "pivot": "Take 3", "sprint": "Sprint"}
    rig, clips = imported(api.add_character(location=(9, 0, 0)), names)
    assert [clip.parkour.move for clip in clips] == ["START", "STOP", "PIVOT", "SPRINT"]
    stored = rig.parkour_clips
    assert [stored.start, stored.stop, stored.pivot, stored.sprint] == clips
    assert stored.run == stored.sprint  # as when a sprint was only ever a run
    stored.run = None
    for name, judge in (("Start", assert_starts), ("Stop", assert_stops), ("Pivot", assert_pivots)):
        recording, level = record_move(rig, name, inertia=True)
        assert not recording.sim.notices
        judge(recording)
        bpy.data.batch_remove(level)


def test_an_edited_stop_is_the_one_that_plays():
    solids, rig = [floor()], character(acceleration=ACCELERATION)
    rig.parkour_clips.stop = clip = action_from_built_in(rig, "stop")

    def head_at_the_halt():
        with api.Simulation(rig) as sim:
            hold(sim, 1.5, **FORWARD)
            until(recording := Recording(sim, rig, solids), lambda f: f.velocity.length < 0.1)
        return recording.poses[-1]["head"].to_quaternion()

    before = head_at_the_halt()
    for curves in curve_sets(clip):
        for curve in curves:
            if '"head"' in curve.data_path and curve.array_index == 2:
                for key in curve.keyframe_points:
                    key.co.y = key.handle_left.y = key.handle_right.y = 0.4
    assert before.rotation_difference(head_at_the_halt()).angle > math.radians(20)


@pytest.mark.parametrize(
    ("slot", "problem"),
    [("start", "standing to a run"), ("stop", "a run to standing"), ("pivot", "turn round")],
)
def test_a_clip_that_cannot_serve_says_why_and_the_built_in_one_plays(slot, problem):
    floor()
    rig = character()
    setattr(rig.parkour_clips, slot, action_from_built_in(rig, "walk"))
    with api.Simulation(rig) as sim:
        (notice,) = sim.notices
    assert problem in notice and "plays instead" in notice


@pytest.mark.data
@pytest.mark.parametrize("model", ["ue_bunny.glb", "kaykit_knight.glb"])
def test_short_legs_bound_at_a_believable_cadence(test_data, model):
    rig = import_character(test_data / "rigs" / model)
    bpy.data.batch_remove([each for each in bpy.data.objects if each.type == "MESH"])
    api.setup_character(rig, (0, 0, 0), (0, 1))
    solids = [floor(80)]
    # A small child, whose legs are as short, walks at 2.5 steps a second and runs at 4.
    for inputs, fewest, most in (({}, 3, 4), ({"shift": True}, 2, 3), ({"crouch": True}, 2.5, 4)):
        recording = steadily(rig, solids, **inputs, **FORWARD)
        assert fewest < cadence(recording) < most, inputs
        assert skating(recording) < 0.02, inputs
        lowest = [min(recording.pad(i, foot).z for i in range(40)) for foot in FEET]
        assert lowest == pytest.approx([0, 0], abs=0.002 * recording.size), inputs
        recording.check(("fall", "turn", "bend"))
