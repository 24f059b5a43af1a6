"""Two minutes of seeded random input on each real level."""

import math
import random
from itertools import groupby, pairwise

import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.level import Level
from support.blockout import actions_in, character
from support.real_levels import STARTS, import_level

OBSTACLE_ACTIONS = {"VaultFence", "VaultOver", "StepUp", "JumpUp", "ClimbUp"}


def random_inputs(seed, seconds):
    chance, inputs = random.Random(seed), []
    while len(inputs) < seconds * 60:
        angle = chance.uniform(0, math.tau)
        held = {
            "move": (math.cos(angle), math.sin(angle)),
            "look": (chance.uniform(-0.3, 0.3), 0),
            "shift": chance.random() < 0.1,
        }
        jumps = chance.random() < 0.7
        count = chance.randint(30, 150)
        inputs += [{**held, "jump": jumps and step % 40 < 36} for step in range(count)]
    return inputs[: seconds * 60]


def play(rig, inputs):
    """The frames, and where Blender shows the hips and the head."""
    frames, trunks = [], []
    bones = [rig.pose.bones[api.bone_map(rig)[role]] for role in ("hips", "head")]
    with api.Simulation(rig) as sim:
        for held in inputs:
            frames.append(sim.step(**held))
            sim.show()
            trunks.append([rig.matrix_world @ bone.head for bone in bones])
    return frames, trunks


def crossings(frames, trunks):
    world = Level(bpy.context.scene, bpy.context.view_layer).trees
    for frame, pair in zip(frames[1:], pairwise(trunks), strict=True):
        for start, end in zip(*pair, strict=True):
            travel = end - start
            if "respawn" not in frame.events and world.ray(
                start, travel.normalized(), travel.length
            ):
                yield frame.state, frame.action, frame.position[:]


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
        assert list(crossings(frames, trunks)) == [], name
        spells = groupby(frames, lambda frame: (frame.state, frame.action))
        assert max(len(list(run)) for (state, _), run in spells if state != "GROUND") < 360, name
        for second in range(0, 110, 5):
            spell = [frame.position for frame in frames[second * 60 : second * 60 + 600]]
            assert max((position - spell[0]).length for position in spell) > 0.3, (name, second)
        with api.Simulation(rig) as sim:
            assert [sim.step(**held) for held in inputs] == frames, name
        taken += [action for action in actions_in(frames) if action in OBSTACLE_ACTIONS]
    assert len(taken) >= 20
