"""How far the skin goes into the real levels, on seeded routes that each have a move."""

import random

import bpy
import numpy as np

from benchmarks._measuring import Row, not_measured, test_data
from parkour_addon import api
from support.real_levels import STARTS, import_level, spots_under_random_rays
from support.skin_depth import SkinGauge

ROUTES = 20
NEAREST, FURTHEST, LEAST_RISE = 2.0, 8.0, 0.5  # metres from a start to its goal
MOST_STEPS = 900  # a longer route is mostly running, which would flatter the share
DEEP, MOST_DEEP_FRAMES, DEEPEST = 0.03, 0.005, 0.08


def open_level(data, name):
    """The character, the level's objects, and seeded spots on them."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    import_level(data, name)
    level = [each for each in bpy.context.scene.objects if each.type == "MESH"]
    spots = spots_under_random_rays(name)
    rig = api.add_character(location=STARTS[name])
    api.generate_climb_points()
    return rig, level, spots


def seeded_routes(rig, spots, seed):
    """Takes between reachable spots at different heights."""
    spots, chance = list(filter(api.check_level(rig).reachable, spots)), random.Random(seed)
    found = 0
    while found < ROUTES:
        start, goal = chance.sample(spots, 2)
        if NEAREST < (goal - start).length < FURTHEST and abs(goal.z - start.z) > LEAST_RISE:
            try:
                take = api.find_route(rig, goal, start=start)
            except api.NoRoute:  # some drops are one way
                continue
            if len(take.frames) <= MOST_STEPS and any(frame.action for frame in take.frames):
                found += 1
                yield take


def depths_on(take, rig, gauge):
    first = take.frames[0]
    with api.Simulation(rig, start=(first.position, first.facing)) as simulation:
        for inputs in take.inputs:
            simulation.step(*inputs)
            simulation.show()
            yield gauge.depth()[0]


def rows_for(data, name):
    rig, level, spots = open_level(data, name)
    gauge, takes = SkinGauge(rig, level), list(seeded_routes(rig, spots, name))
    depths = np.array([depth for take in takes for depth in depths_on(take, rig, gauge)])
    share, worst = float((depths > DEEP).mean()), float(depths.max())
    return [
        Row(
            f"{name}, {ROUTES} routes: frames with skin more than {DEEP * 100:g} cm inside",
            f"{share:.2%} of {len(depths):,}",
            f"under {MOST_DEEP_FRAMES:.1%}",
            is_met=share < MOST_DEEP_FRAMES,
        ),
        Row(
            "The deepest skin on them",
            f"{worst * 100:.1f} cm",
            f"at most {DEEPEST * 100:g} cm",
            is_met=worst <= DEEPEST,
        ),
    ]


def run():
    if (data := test_data()) is None:
        return [not_measured("Skin inside the real levels", "PARKOUR_TEST_DATA is not set")]
    return [row for name in STARTS for row in rows_for(data, name)]
