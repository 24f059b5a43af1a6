"""Seeded random input, and what must hold whatever the input is."""

import math
import random
from itertools import groupby, pairwise

from parkour_addon import api

LONGEST_SPELL = 360  # steps in the air, on a wall or in one action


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


def play(rig, inputs, start=None):
    """The frames, and where Blender shows the hips and the head."""
    frames, trunks = [], []
    bones = [rig.pose.bones[api.bone_map(rig)[role]] for role in ("hips", "head")]
    with api.Simulation(rig, start=start) as sim:
        for held in inputs:
            frames.append(sim.step(**held))
            sim.show()
            trunks.append([rig.matrix_world @ bone.head for bone in bones])
    return frames, trunks


def crossings(world, frames, trunks):
    """The steps in which a point of the trunk went through a surface."""
    for step, (frame, pair) in enumerate(zip(frames[1:], pairwise(trunks), strict=True), 1):
        for start, end in zip(*pair, strict=True):
            travel = end - start
            if "respawn" not in frame.events and world.ray(
                start, travel.normalized(), travel.length
            ):
                yield step, frame.state, frame.action, frame.position[:]


def long_spells(frames):
    """The steps at which a spell off the ground began that went on too long."""
    spell, step = (lambda frame: (frame.state, frame.action)), 0
    for (state, action), members in groupby(frames, spell):
        run = list(members)
        starts = [
            i for i, frame in enumerate(run) if {"respawn", f"enter:{action}"} & {*frame.events}
        ]
        longest = max(end - start for start, end in pairwise([0, *starts, len(run)]))
        if state != "GROUND" and longest >= LONGEST_SPELL:
            yield step, state, action, run[-1].position[:]
        step += len(run)


def standstills(frames):
    """The last step of each ten seconds in which the character got nowhere."""
    for first in range(0, len(frames) - 600, 300):
        spell = [frame.position for frame in frames[first : first + 600]]
        if max((position - spell[0]).length for position in spell) <= 0.3:
            yield first + 599
