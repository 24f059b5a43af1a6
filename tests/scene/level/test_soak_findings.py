"""What the soak has found, each in a level of its own."""

import math

import pytest

from parkour_addon import api
from support.blockout import block, character, floor, prism
from support.random_play import crossings, play
from support.scene_parts import read_level


def souls(**place):
    rig = character(**place)
    api.apply_profile(rig, "Souls")
    return rig


def roll_and_wait(seconds):
    walking = [{"move": (0, 1)}] * 20
    return [*walking, {"move": (0, 1), "dodge": True}] + [{}] * (seconds * 60)


@pytest.mark.parametrize("degrees", [50, 60, 75])
def test_a_diving_roll_does_not_climb_a_steep_slope(degrees):
    floor()
    prism([(1, 0), (30, 0), (30, 9), (1 + 9 / math.tan(math.radians(degrees)), 9)])
    frames, _ = play(souls(), roll_and_wait(3))
    assert "Roll" in {frame.action for frame in frames}
    assert max(frame.position.z for frame in frames) < 0.7
    assert frames[-1].state == "GROUND"


@pytest.mark.parametrize("height", [0.6, 0.85, 1.1])
def test_a_roll_keeps_its_head_out_of_a_beam(height):
    floor()
    block((-3, 3), (1.2, 3), (height, height + 0.2))
    frames, trunks = play(souls(), roll_and_wait(2))
    assert "Roll" in {frame.action for frame in frames}
    assert list(crossings(read_level().trees, frames, trunks)) == []
