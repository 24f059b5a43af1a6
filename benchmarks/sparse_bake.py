"""Sparse and reduced bakes on 65 bones: one minute of play, and ten. All times are CPU time."""

import time

import bpy

from benchmarks._measuring import FRESH_REPEATS, Figure, at_most, no_target, times_row
from benchmarks.bake import RATE, add_rig, keys_in, record
from parkour_addon import api
from parkour_addon.scene.courses.building import add_course

TOLERANCE = 0.005


def baked(rig, take, **options):
    """The seconds that it took, and its keys."""
    start = time.process_time()
    action = api.bake(rig, take, **options)
    seconds, keys = time.process_time() - start, keys_in(action)
    bpy.data.actions.remove(action)
    return seconds, keys


def short_and_long(rig, takes, **options):
    """A figure for each take, and the first one's keys. They take turns, so both meet one load."""
    runs = [[baked(rig, take, **options) for take in takes] for _ in range(FRESH_REPEATS)]
    short, long = (Figure([each[index][0] for each in runs], "s") for index in (0, 1))
    return short, long, runs[0][0][1]


def run():
    add_course()
    bpy.context.scene.render.fps = RATE
    rig = add_rig()
    takes = record(rig, 60), record(rig, 600)
    dense = baked(rig, takes[0])[1]
    short, long, keys = short_and_long(rig, takes, sparse=True)
    rows = [
        at_most(f"A sparse bake of 60 s at {RATE} fps: {keys / dense:.1%} of the keys", short, 5),
        times_row("A sparse bake of 600 s", long, "60 s", short, 12),
    ]
    short, long, keys = short_and_long(rig, takes, tolerance=TOLERANCE)
    return [
        *rows,
        no_target(f"Reduce Keys at {TOLERANCE * 1000:.0f} mm, 60 s: {keys:,} keys", short),
        times_row("Reduce Keys, 600 s", long, "60 s", short, 12),
    ]
