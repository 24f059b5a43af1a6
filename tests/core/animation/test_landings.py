"""Flight and coming down, judged on the evaluated armature and skin."""

from itertools import groupby, pairwise

import bpy
import numpy as np
import pytest

from parkour_addon import api
from support import weight
from support.blockout import actions_in, block, character, floor, hold, until
from support.motion_limits import Recording
from support.move_scenes import ACCELERATION, record_move

FORWARD = {"move": (0, 1)}
FEET, HANDS = ("left_foot", "right_foot"), ("left_hand", "right_hand")


class SkinRecording(Recording):
    """Also keeps the height of the lowest skin of each part."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        names = [group.name for group in self.skin.vertex_groups]
        self._parts = np.array([names[each.groups[0].group] for each in self.skin.data.vertices])
        self.heights = []

    def step(self, **inputs):
        frame = super().step(**inputs)
        self.heights.append(self._skin_points(bpy.context.evaluated_depsgraph_get())[:, 2])
        return frame

    def lowest(self, index, *parts):
        return self.heights[index][np.isin(self._parts, parts)].min()


def indices(recording, wanted):
    return [index for index, frame in enumerate(recording.frames) if wanted(frame)]


def landing_of(recording):
    return indices(recording, lambda frame: "land" in frame.events)[0]


def stays(recording, limb, span):
    """The longest run of frames in which a palm or a sole is still on the floor."""

    def is_still(pair):
        before, after = (recording.pad(index, limb) for index in pair)
        return abs(after.z) < 0.012 and (after - before).length < 0.004

    return max(
        (len(list(run)) + 1 for is_on, run in groupby(pairwise(span), is_still) if is_on), default=0
    )


@pytest.mark.parametrize("runs_off", [False, True])
def test_a_landing_roll_from_three_metres(runs_off):
    solids = [floor(), block((-2, 2), (-6, -1), (0, 3))]
    rig = character((0, -4 if runs_off else 0, 3), edge_guard=False)
    with api.Simulation(rig) as sim:
        until(sim, lambda frame: frame.state == "AIR", **FORWARD)
        recording = SkinRecording(sim, rig, solids)
        hold(recording, 1.8, **FORWARD)
    roll = indices(recording, lambda frame: frame.action == "LandingRoll")
    recording.check()

    # The fall is met by the feet, and is taken up over many frames.
    sinking, first = -weight.velocities(recording)[:, 2], roll[0]
    assert sinking[first - 2] > 7 and recording.heights[first].min() < 0.01
    assert max(sinking[first - 2 : first + 8] - sinking[first - 1 : first + 9]) < 3
    assert min(sinking[first : first + 15]) > 0.3
    assert all(stays(recording, foot, roll[:12]) >= 4 for foot in FEET)

    # The hands go down, then one shoulder, then the other side's hip. The head never does.
    assert all(stays(recording, hand, roll) >= 3 for hand in HANDS)
    assert min(recording.lowest(index, "head") for index in roll) > 0.02
    over = min(roll, key=lambda index: recording.head(index, "right_upper_arm").z)
    assert recording.lowest(over, "right_upper_arm", "right_shoulder", "upper_chest") < 0.03
    shoulders = [recording.head(over, f"{side}_upper_arm").z for side in ("left", "right")]
    assert shoulders[0] - shoulders[1] > 0.12
    seated = min(roll, key=lambda index: recording.head(index, "hips").z)
    hips = [recording.head(seated, f"{side}_upper_leg").z for side in ("left", "right")]
    assert seated > over and hips[1] - hips[0] > 0.03

    # It steps out on one foot and then the other, and neither skates.
    rising = range(seated, roll[-1] + 1)
    assert all(stays(recording, foot, rising) >= 4 for foot in FEET)
    for foot in FEET:
        pads = pairwise(recording.pad(index, foot) for index in rising)
        assert sum((b - a).xy.length for a, b in pads if max(a.z, b.z) < 0.006) < 0.02


def test_a_harder_fall_sinks_deeper_and_the_feet_stay():
    solids, rig, depths = [floor()], character(), []
    for height in (0.5, 1, 2, 4):
        api.setup_character(rig, (0, 0, height))
        with api.Simulation(rig) as sim:
            until(sim, lambda frame: frame.position.z < 1.5)
            recording = Recording(sim, rig, solids)
            hold(recording, 1.6)
        recording.check(("depth", "turn", "hips_speed", *weight.WEIGHT))
        heights, landed = weight.centres(recording)[:, 2], landing_of(recording)
        depths.append((heights[-1] - heights.min()) / (2 * 9.81 * height) ** 0.5)
        for foot in FEET:
            pads = [recording.pad(index, foot) for index in range(landed, len(heights))]
            assert max((pad - pads[0]).length for pad in pads) < 0.02
    assert min(depths) > 0.045 and max(depths) < min(depths) * 1.5, "for each m/s of the fall"


@pytest.mark.parametrize("name", ["JumpDown", "PostHop"])
def test_the_legs_brake_a_landing_that_stops(name):
    recording, _ = record_move(api.add_character(), name, share=1, inertia=True)
    landed, speeds = landing_of(recording), weight.velocities(recording)[:, 1]
    assert speeds[landed - 2] > 1.5 and abs(speeds[-1]) < 0.3
    changes = [change for index, change, _ in weight.accelerations(recording) if index > landed - 6]
    assert max(np.hypot(*change[:2]) for change in changes) < weight.WEIGHT["push"]
    for foot in FEET:
        pads = [recording.pad(index, foot) for index in range(landed, landed + 20)]
        assert max((pad - pads[0]).length for pad in pads) < 0.02


@pytest.mark.parametrize("steps", [0, *range(60, 82, 3)])
def test_a_free_jump_pushes_off_a_planted_foot_at_any_moment_of_the_stride(steps):
    solids, rig, stick = [floor()], character(acceleration=ACCELERATION), FORWARD if steps else {}
    with api.Simulation(rig) as sim:
        hold(sim, steps / 60, **stick)
        recording = Recording(sim, rig, solids)
        hold(recording, 0.1, **stick)
        assert recording.step(jump=True, **stick).position.z > 0.06, "the capsule does not wait"
        until(recording, lambda frame: "land" in frame.events, **stick)
    recording.check(("depth", "turn", "parabola", "fall", "push"))
    assert max(stays(recording, foot, range(5, 20)) for foot in FEET) >= 3

    def legs(index):
        soles = min(recording.pad(index, foot).z for foot in FEET)
        return recording.head(index, "hips").z - soles

    last = len(recording.frames) - 2
    assert legs((last + 10) // 2) < 0.72, "tucked at the top"
    assert legs(last) > 0.85, "and down again to meet the ground"


def test_the_legs_come_down_by_the_time_that_is_left():
    floor()
    rig = character()
    for height in (1.5, 6):
        api.setup_character(rig, (0, 0, height))
        with api.Simulation(rig) as sim:
            recording = Recording(sim, rig)
            until(recording, lambda frame: "land" in frame.events)
        for foot in FEET:
            early, late = (
                recording.pad(i, foot).z - recording.frames[i].position.z for i in (-22, -3)
            )
            assert early > 0.1 and abs(late) < 0.04


@pytest.mark.parametrize("press", [{"dodge": True, **FORWARD}, {"jump": True}])
def test_repeats_change_sides_and_differ_but_replay_alike(press):
    floor()
    rig, runs = character(), []
    for _ in range(2):
        with api.Simulation(rig) as sim:
            recording, poses = Recording(sim, rig), []
            for _ in range(3):
                recording.step(**press)
                hold(recording, 0.3)
                poses.append(
                    {
                        role: m.translation - recording.frames[-1].position
                        for role, m in recording.poses[-1].items()
                    }
                )
                hold(sim, 2)
        runs.append(poses)
    assert runs[0] == runs[1]
    part, axis = ("upper_arm", 2) if "dodge" in press else ("lower_leg", 1)
    sides = [pose[f"left_{part}"][axis] > pose[f"right_{part}"][axis] for pose in runs[0]]
    assert sides[0] == sides[2] != sides[1]
    assert 0.01 < max((runs[0][0][role] - runs[0][2][role]).length for role in runs[0][0]) < 0.35


@pytest.mark.parametrize("share", [0, 1])
def test_an_eject_from_a_braced_hang_is_pushed_by_the_legs(share):
    recording, _ = record_move(api.add_character(), "Eject", share, inertia=True)
    recording.check(weight.WEIGHT)


@pytest.mark.data
@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("library_ue.glb", ("Jump",)),
        ("mixamo/Falling To Landing.fbx", ("JumpDown",)),
        ("mixamo/Jump.fbx", ("Jump",)),
        ("traversal/slide.fbx", ("Slide",)),
    ],
)
def test_a_users_clip_falls_no_faster_than_gravity(test_data, file, names):
    rig = api.add_character()
    api.import_clips(rig, [test_data / "clips" / file], use=True)
    for name in names:
        recording, level = record_move(rig, name, inertia=True)
        assert name == "Jump" or name in actions_in(recording.frames)
        recording.check(("fall", "depth"), slack=2)
        bpy.data.batch_remove(level)


@pytest.mark.parametrize("acceleration", [0, ACCELERATION])
@pytest.mark.parametrize("away", [(1, 0), (0, -1)])
def test_a_roll_that_ends_at_a_wall_gets_up_and_turns_away_over_its_capsule(acceleration, away):
    solids = [floor(), block((-9, 9), (3, 4), (0, 4))]
    rig = character(acceleration=acceleration)
    with api.Simulation(rig) as sim:
        hold(sim, 0.4, **FORWARD)
        until(sim, lambda frame: frame.action, dodge=True, **FORWARD)
        hold(sim, 0.4, **FORWARD)
        run = Recording(sim, rig, solids)
        hold(run, 1.2, move=away)
    assert run.frames[0].action == "Roll" and run.frames[-1].state == "GROUND"
    strays = [(run.head(i, "hips") - f.position).xy.length for i, f in enumerate(run.frames)]
    assert max(strays) < 0.6
    run.check(["joint_speed", "hips_speed", "depth"])
