"""The limits on weight for the ways on and off a rail that have no scene of their own."""

import math
from itertools import pairwise

import numpy as np
import pytest

from parkour_addon import api
from support import weight
from support.blockout import actions_in
from support.clips import export, keyed_mannequin, start_afresh
from support.motion_limits import LIMITS
from support.move_scenes import MOVES, Scene, record_move
from support.rail_scenes import WAYS


@pytest.fixture
def record(monkeypatch):
    for name, build in WAYS.items():
        monkeypatch.setitem(MOVES, name, lambda *each, build=build: Scene(*build(*each)))

    def recorded(name, share, mirrored=False, rig=None):
        return record_move(rig or api.add_character(), name, share, mirrored, inertia=True)[0]

    return recorded


def indices_of(run, action):
    return [index for index, frame in enumerate(run.frames) if frame.action == action]


@pytest.mark.parametrize(
    ("name", "share", "mirrored"),
    [
        ("HopAcross", 0, True),
        ("HopAcross", 1, False),
        ("HopAlong", 0.5, False),
        ("HopAlong", 1, True),
        ("LeapToARail", 0, False),
        ("LeapToARail", 1, True),
    ],
)
def test_a_hop_or_a_catch_flies_freely_and_within_the_limits(record, name, share, mirrored):
    run = record(name, share, mirrored)
    run.check((*LIMITS, *weight.WEIGHT))
    falling = (-change[2] for _, change, frames in weight.accelerations(run) if frames[0].action)
    assert sum(abs(each - 9.81) < 0.5 for each in falling) >= 3


@pytest.mark.parametrize("name", ["RunAtABar", "JumpAtABar"])
def test_a_runner_swings_on_a_bar_with_its_speed_and_no_flick_of_an_elbow(record, name):
    """A swing of 5 m/s on a 1 m pendulum pulls at 25 m/s², so the limit on pushes is left out.

    A free jump is not aimed, so its catch also draws the body to the bar.
    """
    run = record(name, 0)
    run.check((*LIMITS, "fall", "parabola") if name == "RunAtABar" else LIMITS)
    reach = indices_of(run, "Bar")
    assert run.frames[reach[-1]].velocity.length > 3.5

    def bend(index):
        top, elbow, wrist = (
            run.head(index, f"left_{r}") for r in ("upper_arm", "lower_arm", "hand")
        )
        return math.degrees((elbow - top).angle(wrist - elbow))

    bends = [bend(index) for index in range(reach[-1] - 8, reach[-1] + 6)]
    assert max(abs(after - before) for before, after in pairwise(bends)) < 20


def test_a_jump_to_a_bar_dips_with_both_feet_planted(record):
    run = record("Bar", 0.5)
    planted = [i for i, f in enumerate(run.frames[:20]) if len(f.contacts) == 2]
    heights = weight.centres(run)[planted, 2]
    assert {limb for limb, _ in run.frames[planted[0]].contacts} == {"left_foot", "right_foot"}
    assert len(planted) >= 8 and heights.min() < heights[0] - 0.04
    assert weight.velocities(run)[planted[-1], 2] > 2


@pytest.mark.parametrize("goes_on", [False, True])
@pytest.mark.parametrize("share", [0, 1])
def test_a_ladder_is_left_on_the_feet_without_sinking_or_stopping(record, share, goes_on):
    run = record("OffTheTop", share, goes_on)
    run.check((*LIMITS, *weight.WEIGHT))
    first = max(index for index, frame in enumerate(run.frames) if frame.mode == "LADDER")
    last = indices_of(run, "Ladder")[-1]
    assert set(actions_in(run.frames)) == {"Ladder"} and last - first <= 1.4 * 60
    speeds = weight.velocities(run)[first - 10 : last - 10]
    assert speeds[:, 2].min() > -0.05 and np.linalg.norm(speeds, axis=1).min() > 0.4
    assert all(frame.contacts for frame in run.frames[first:last:6])


def test_a_clip_from_a_file_replaces_the_top_of_a_ladder(record, tmp_path):
    path = export(keyed_mannequin("ladder_top")[0], tmp_path / "ladder_top.bvh")
    start_afresh()
    rig = api.add_character()
    api.import_clips(rig, path, use=True)
    assert rig.parkour_clips.ladder_top
    run = record("OffTheTop", 0.5, rig=rig)
    run.check(slack=2)
    assert any(run.frames[index].contacts for index in indices_of(run, "Ladder")[-40:])
