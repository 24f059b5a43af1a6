"""Check Level and routes: the first check, a check after an edit, and how both grow."""

import tempfile
from pathlib import Path

import bpy
from mathutils import Vector

from benchmarks._measuring import (
    FRESH_REPEATS,
    REPEATS,
    Figure,
    Row,
    at_most,
    fresh_figures,
    growth_rows,
    measured,
    not_measured,
    test_data,
    timed,
    times_row,
)
from benchmarks._recast import CELL, recast_seconds
from benchmarks.growth import LARGE, SMALL, add_yards, yards_in_words
from parkour_addon import api
from parkour_addon.scene.check.checking import check_steps
from support.blockout import block, floor
from support.real_levels import STARTS, import_level
from support.scene_parts import add_box, key_slide

TOWN = "zdm2.glb"
CRATE, PUSH = Vector((2.0, 0.0, 0.5)), Vector((0.0, 1.0, 0.0))  # from the start; then moved by this
SMALL_GROUND, LARGE_GROUND = 30, 500  # metres across
TOWER_TOP = (0, 11, 8)
PROPS, STEPS = 1000, 300


def run():
    return [*town_rows(), *ground_rows(), *yard_rows(), prop_row()]


def slices(steps):
    """The seconds from each yield to the next."""
    ended, found = object(), []
    while True:
        seconds, share = timed(next, steps, ended)
        found.append(seconds)
        if share is ended:
            return found


def town_checks(path, start):
    """Seconds: the first check; then, after each edit, the check and its longest slice."""
    bpy.ops.wm.open_mainfile(filepath=path)
    rig = next(each for each in bpy.context.scene.objects if each.type == "ARMATURE")

    def check():
        bpy.context.view_layer.update()  # Blender does this after any edit, with or without a check
        found = slices(check_steps(rig))
        return sum(found), max(found)

    first, _ = check()
    crate = add_box("Crate", Vector(start) + CRATE)
    added = check()
    crate.location += PUSH
    return first, *added, *check()


def town_rows():
    if (folder := test_data()) is None:
        return [not_measured(f"Checking {TOWN}", "needs PARKOUR_TEST_DATA")]
    import_level(folder, TOWN)
    rig, points = api.add_character(STARTS[TOWN]), len(api.generate_climb_points())
    recast = recast_seconds(rig, REPEATS)
    with tempfile.TemporaryDirectory() as scratch:
        path = str(Path(scratch) / "town.blend")
        bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
        first, *edits = fresh_figures(("s",) * 5, town_checks, path, STARTS[TOWN])
    name = f"First check of {TOWN}, with its {points:,} points"
    rows = [
        times_row(name, first, f"Recast at {CELL} m cells", Figure(recast, "s"), 15)
        if recast
        else Row(name, str(first), "at most 15x", "Recast: needs Node.js and npm")
    ]
    for edit, whole, longest in zip(("adding", "moving"), edits[::2], edits[1::2], strict=True):
        rows += [
            times_row(f"The same after {edit} one crate", whole, "the first check", first, 0.1),
            at_most(f"Its longest slice, after {edit} it", longest.in_milliseconds(), 30),
        ]
    return rows


def no_route(rig):
    try:
        api.find_route(rig, TOWER_TOP)
    except api.NoRoute:
        return
    raise AssertionError("The tower was climbed, so it is no longer too high.")


def ground_costs(across, job):
    """Seconds and megabytes. Compiling the moves would flatter the ratio, so it is done first."""
    floor(across / 2)
    block((-1, 1), (10, 12), (0, TOWER_TOP[2]), "Tower")
    rig = api.add_character()
    api.Simulation(rig).close()
    return measured({"check": api.check_level, "route": no_route}[job], rig)[:2]


def ground_rows():
    for job, words in (("check", "the check"), ("route", '"no route"')):
        small, large = (
            fresh_figures(("s", "MB"), ground_costs, across, job)
            for across in (SMALL_GROUND, LARGE_GROUND)
        )
        name = f"A {LARGE_GROUND} m ground with a too-high tower, {words}"
        yield from growth_rows(name, large, f"{SMALL_GROUND} m", small, 3)


def yard_costs(across, along):
    rig = add_yards(across, along)
    api.generate_climb_points()
    api.Simulation(rig).close()
    return measured(api.check_level, rig)[:2]


def yard_rows():
    small, large = (fresh_figures(("s", "MB"), yard_costs, *size) for size in (SMALL, LARGE))
    name = f"Checking ten times the level, {yards_in_words(LARGE)}"
    return growth_rows(name, large, yards_in_words(SMALL), small, 11)


def mean_step(rig):
    """In ms, running and jumping. The mean, so that work which comes only now and then counts."""
    with api.Simulation(rig) as simulation:
        costs = (timed(simulation.step, (0, 1), jump=step % 90 < 40)[0] for step in range(STEPS))
        return sum(costs) / STEPS * 1000


def prop_row():
    bpy.ops.wm.read_homefile(use_empty=True)
    floor(60)
    props = bpy.data.collections.new("Props")
    for index in range(PROPS):
        place = Vector((20 + index % 25, index // 25 - 10, 0.5))
        prop = add_box("Prop", place, (0.5, 0.5, 0.5), props)
        key_slide(prop, place, place + Vector((0, 0, 2)), (1, STEPS))
    rig, children = api.add_character(), bpy.context.scene.collection.children
    mean_step(rig)  # the first run also prepares each clip that it plays
    without, among = [], []
    for _ in range(FRESH_REPEATS):  # in turn, so that a drift in the machine's speed falls on both
        without.append(mean_step(rig))
        children.link(props)
        among.append(mean_step(rig))
        children.unlink(props)
    name = f"A step, with {PROPS:,} keyed props 20 m away"
    return times_row(name, Figure(among, "ms"), "with none", Figure(without, "ms"), 1.5)
