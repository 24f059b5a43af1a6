"""Two minutes of seeded random input on each real level."""

from itertools import pairwise

import bpy
import pytest

from parkour_addon import api
from support.blockout import actions_in, character
from support.random_play import crossings, long_spells, play, random_inputs, standstills
from support.real_levels import STARTS, import_level
from support.scene_parts import read_level

OBSTACLE_ACTIONS = {"VaultFence", "VaultOver", "StepUp", "JumpUp", "ClimbUp"}


@pytest.mark.data
@pytest.mark.slow
def test_random_play_on_the_real_levels(test_data):
    taken = []
    for name, start in STARTS.items():
        bpy.ops.wm.read_homefile(use_empty=True)
        import_level(test_data, name)
        rig, inputs = character(start), random_inputs(name, 120)
        frames, trunks = play(rig, inputs)

        steps = [b.position - a.position for a, b in pairwise(frames) if "respawn" not in b.events]
        assert sum(step.xy.length for step in steps) >= 100, name
        assert list(crossings(read_level().trees, frames, trunks)) == [], name
        assert list(long_spells(frames)) == list(standstills(frames)) == [], name
        with api.Simulation(rig) as sim:
            assert [sim.step(**held) for held in inputs] == frames, name
        taken += [action for action in actions_in(frames) if action in OBSTACLE_ACTIONS]
    assert len(taken) >= 20
