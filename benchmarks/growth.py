"""How generating climb points grows with the level: yards of 8 by 8 m, in rows."""

from itertools import product

import bpy

from benchmarks._measuring import fresh_figures, growth_rows, measured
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


def yards_in_words(size):
    return f"{size[0] * size[1]} yards"


def costs(across, along):
    """Seconds and megabytes. Compiling the moves would flatter the ratio, so it is done first."""
    api.Simulation(add_yards(across, along)).close()
    return measured(api.generate_climb_points)[:2]


def run():
    small, large = (fresh_figures(("s", "MB"), costs, *size) for size in (SMALL, LARGE))
    name = f"Generating climb points for ten times the level, {yards_in_words(LARGE)}"
    return growth_rows(name, large, yards_in_words(SMALL), small, 12)
