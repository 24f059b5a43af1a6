"""A million random steps over the real levels, with generated climb points, in every profile.

Each run starts where the last one stood. Most advance the controller alone, and follow the
capsule's axis or the move's hips. The rest are posed, and follow the evaluated armature.
More runs begin on rails: the levels' own, those of seeded levels, and some on a moving platform.
"""

import gc
import math
import random
from collections import Counter
from itertools import cycle
from typing import NamedTuple

import bpy
from mathutils import Vector

from benchmarks._measuring import Row, megabytes, not_measured, test_data
from parkour_addon import api
from parkour_addon.core.features.rails import RailKind
from parkour_addon.core.geometry import FORWARD
from parkour_addon.core.sim.context import CharacterContext
from parkour_addon.core.sim.controller import Controller
from parkour_addon.core.sim.inputs import Inputs
from parkour_addon.scene.run.compiling import compile_run
from support.level_player import fresh_controller
from support.rail_scenes import RAILS
from support.rail_soak import from_stations, on_a_platform, trunk_of
from support.random_play import crossings, long_spells, play, random_inputs, standstills
from support.real_levels import STARTS, import_level
from support.seeded_rail_levels import build

SECONDS, RUNS = 84, 40  # on each level
POSED_EVERY = 10
RAIL_LEVELS, RAIL_RUNS, PLATFORM_RUNS = 35, 30, 6
PROFILES = ("Parkour", "Souls", "Platformer", "Freerunner", "First Person", "Parkour", "Parkour")


class Moment(NamedTuple):
    """The part of a frame that the checks read."""

    state: str
    action: str | None
    position: Vector
    velocity: Vector
    events: tuple[str, ...]


def inputs_for(seed):
    """With a Drop every four seconds, which ends any hang, and some dodges."""
    chance, inputs = random.Random(seed), random_inputs(seed, SECONDS)
    return [
        {**held, "drop": step % 240 == 0, "dodge": chance.random() < 0.002}
        for step, held in enumerate(inputs)
    ]


def advance(body, position, inputs):
    controller = Controller(body, position, FORWARD)
    state, moments, trunks = controller.start, [], []
    for held in inputs:
        state = controller.advance(state, Inputs(**held))
        moments.append(
            Moment(state.name, state.action, state.position, state.velocity, state.events)
        )
        trunks.append(trunk_of(body, state))
    return moments, trunks


def is_trapped(body, position):
    """Random input can stay in a corner by chance, so every way out is tried."""
    for eighth in range(8):
        move = (math.cos(eighth * math.tau / 8), math.sin(eighth * math.tau / 8))
        tries = [{"move": move, "jump": step % 40 > 20} for step in range(120)]
        if any(
            (each.position - position).length > 0.5 for each in advance(body, position, tries)[0]
        ):
            return False
    return True


def faults_in(body, frames, trunks):
    yield from (("through geometry", each) for each in crossings(body.world, frames, trunks))
    for step, (frame, trunk) in enumerate(zip(frames, trunks, strict=True)):
        if not math.isfinite(sum(each.length for each in (frame.position, frame.velocity, *trunk))):
            yield "NaN", step
    yield from (("stuck", each) for each in long_spells(frames))
    for step in standstills(frames):
        if is_trapped(body, frames[step].position):
            yield "stuck", (step, frames[step].position[:])


def soak(folder, name, counts):
    """Gives the megabytes that the second half of the runs added."""
    bpy.ops.wm.read_homefile(use_empty=True)
    import_level(folder, name)
    rig, position, memory = api.add_character(STARTS[name]), Vector(STARTS[name]), []
    bpy.context.scene.parkour_generation.use_rim = True  # one level has no other ledges
    for point in api.generate_climb_points():
        point.hide_viewport = True  # it still counts, but not in Blender's update after a pose
    api.generate_rails()
    assert compile_run(rig).climbing.network.points
    count_on_rails(name, from_stations(fresh_controller(rig), name, RAIL_RUNS), counts)
    for number, profile in zip(range(RUNS), cycle(PROFILES), strict=False):
        api.apply_profile(rig, profile)
        compiled, inputs = compile_run(rig), inputs_for(f"{name} {number}")
        body = CharacterContext(compiled.character, compiled.world, compiled.climbing.network)
        if number % POSED_EVERY == POSED_EVERY // 2:
            frames, trunks = play(rig, inputs, (position[:], (0, 1)))
            counts["posed"] += len(frames)
        else:
            frames, trunks = advance(body, position, inputs)
        for kind, detail in faults_in(body, frames, trunks):
            print(
                f"{name}, run {number}, {profile}, from {position[:]}: {kind} at {detail}",
                flush=True,
            )
            counts[kind] += 1
        counts.update(
            steps=len(frames), moves=sum("enter:ACTION" in each.events for each in frames)
        )
        position = next((e.position for e in reversed(frames) if e.state == "GROUND"), position)
        del frames, trunks
        gc.collect()
        memory.append(megabytes())
    return max(memory[RUNS // 2 :]) - max(memory[: RUNS // 2])


def count_on_rails(where, played, counts):
    faults, modes = played
    for kind, *detail in faults:
        print(f"{where}: {kind} at {detail}", flush=True)
        counts[kind] += 1
    counts.update(steps=len(modes), railed=sum(mode in set(RailKind) for mode in modes))


def soak_rails(counts):
    for seed in range(RAIL_LEVELS):
        bpy.ops.wm.read_homefile(use_empty=True)
        controller = fresh_controller(build(seed).rig)
        count_on_rails(f"Seed {seed}", from_stations(controller, seed, RAIL_RUNS), counts)
    for name in RAILS:
        count_on_rails(f"A moving {name}", on_a_platform(name, 0, PLATFORM_RUNS), counts)


def run():
    if (folder := test_data()) is None:
        return [not_measured("The soak", "needs PARKOUR_TEST_DATA")]
    counts = Counter()
    growth = max(soak(folder, name, counts) for name in STARTS)
    soak_rails(counts)
    share = counts["posed"] / counts["steps"]
    kinds = ("through geometry", "NaN", "stuck")
    return [
        Row(
            f"{counts['steps']:,} random steps, {share:.0%} posed, {counts['moves']:,} moves, "
            f"{counts['railed']:,} steps on rails",
            ", ".join(f"{counts[kind]} {kind}" for kind in kinds),
            "none",
            is_met=not any(counts[kind] for kind in kinds),
        ),
        Row(
            "Growth in memory, second half of a level's runs",
            f"{growth:.1f} MB at most",
            "none",
            is_met=None if math.isnan(growth) else growth <= 0,
        ),
    ]
