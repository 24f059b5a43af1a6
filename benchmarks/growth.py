"""How generating climb points and checking a level grow with it: yards of 8 by 8 m, in rows."""

from itertools import product

import bpy

from benchmarks._measuring import Row, in_a_new_blender, measured
from parkour_addon import api
from support.scene_parts import add_box

# Centre and size: a floor, a wall to climb, a wall to hang from and a tower.
YARD = (
    ((0, 0, -0.5), (8, 8, 1)),
    ((-2, 2, 1), (2, 2, 2)),
    ((2, -2, 1.3), (2, 2, 2.6)),
    ((2, 2, 3), (2, 2, 6)),
)
SMALL, LARGE = (2, 3), (6, 10)


def add_yards(across, along):
    bpy.ops.wm.read_homefile(use_empty=True)
    for x, y, ((u, v, z), size) in product(range(across), range(along), YARD):
        add_box("Block", (x * 8 + u, y * 8 + v, z), size)
    return api.add_character((-2, -2, 0))


def costs(across, along):
    """Seconds and megabytes of each. Compiling the moves would flatter the ratio, so it is done."""
    rig = add_yards(across, along)
    api.Simulation(rig).close()
    return measured(api.generate_climb_points)[:2], measured(api.check_level, rig)[:2]


def run():
    small, large = (in_a_new_blender(costs, *size) for size in (SMALL, LARGE))
    names = ("Generating climb points", "Checking the level")
    return [
        Row(
            f"{name}, ten times as large ({LARGE[0] * LARGE[1]} yards)",
            f"{seconds:.1f} s, {peak:.0f} MB: {seconds / few_seconds:.1f}x, {peak / few_peak:.1f}x",
            "at most 12x the time and memory",
            f"{SMALL[0] * SMALL[1]} yards: {few_seconds:.2f} s, {few_peak:.1f} MB",
        )
        for name, (few_seconds, few_peak), (seconds, peak) in zip(names, small, large, strict=True)
    ]
