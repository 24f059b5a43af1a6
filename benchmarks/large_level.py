"""Play in large levels: the cost of a step, and the time and memory that starting takes.

Each object has a mesh of its own, which is the dearest case.
"""

from itertools import count, islice

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from benchmarks._measuring import (
    REPEATS,
    Figure,
    at_most,
    fresh_figures,
    in_a_new_blender,
    measured,
    no_target,
    timed,
    times_row,
)
from parkour_addon import api
from parkour_addon.ui.play.session import PlaySession
from support.large_levels import add_city
from support.player import layout_viewport
from support.scene_parts import key_slide

STEPS, SLOW_STEPS = 45, 3  # in each stretch
PLATFORMS = 20


def start_play(rig):
    """Up to the first frame, with the depsgraph of the scene that is shown up to date."""
    session = PlaySession(rig, layout_viewport().spaces.active)
    session.advance(0.0)
    bpy.context.view_layer.update()
    return session


def step_cost(rig, steps):
    """In ms, running down a street with Jump held, so that the scanner looks ahead in each step.

    It gives the median of each stretch of one run.
    """
    session = start_play(rig)
    session.press("W")
    session.press("SPACE")
    clock = ((step + 0.5) / 60 for step in count(1))
    for now in islice(clock, 60):  # the press itself is spent on a hop
        session.advance(now)
    medians = []
    for _ in range(REPEATS):
        costs = [
            timed(session.advance, now)[0] + timed(bpy.context.view_layer.update)[0]
            for now in islice(clock, steps)
        ]
        medians.append(float(np.median(costs)) * 1000)
    assert session.simulation.frame.state == "GROUND"
    assert session.simulation.frame.velocity.y > 4
    session.close()
    return medians


def city_with_character(objects, cuts):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    add_city(objects, cuts)
    return api.add_character()


def step_costs():
    rig = city_with_character(100, 0)
    rig.parkour.ray_source = "CACHED"
    small = step_cost(rig, STEPS)
    for index in range(PLATFORMS):
        block = bpy.data.objects[f"Block {40 + index}"]  # the two rows along the street
        key_slide(block, block.location.copy(), block.location + Vector((0, 0, 3)), (1, 200))
    moving = step_cost(rig, STEPS)
    rig = city_with_character(10_000, 0)
    rig.parkour.ray_source = "CACHED"
    large = step_cost(rig, STEPS)
    bpy.context.scene.parkour.use_stand_in = False
    no_proxy = step_cost(rig, SLOW_STEPS)
    rig.parkour.ray_source = "SCENE"
    return small, moving, large, no_proxy, step_cost(rig, SLOW_STEPS)


def start_and_leave(objects):
    starting, session = timed(start_play, city_with_character(objects, 0))
    return starting, timed(session.close)[0]


def one_tree():
    """The usual way to get a level's collision: all of it in lists, then one tree."""
    vertices, faces = [], []
    for each in bpy.data.collections["City"].objects:
        first, matrix = len(vertices), each.matrix_world
        vertices += [(matrix @ vertex.co)[:] for vertex in each.data.vertices]
        faces += [[first + index for index in face.vertices] for face in each.data.polygons]
    return BVHTree.FromPolygons(vertices, faces)


def plain_start(objects, cuts):
    add_city(objects, cuts)
    return measured(one_tree)[:2]


def starts(objects, cuts):
    """The first Play since Blender started, which also compiles the moves; then two more."""
    rig = city_with_character(objects, cuts)
    first, peak, session = measured(start_play, rig)
    triangles = sum(len(each.shape.triangles) for each in session.simulation.level.shapes)
    session.close()
    again, session = timed(start_play, rig)
    session.close()
    bpy.data.objects["Block 7"].location.z += 1
    bpy.context.view_layer.update()
    edited, session = timed(start_play, rig)
    session.close()
    return triangles, first, peak, again, edited


def start_rows(objects, cuts, seconds, megabytes=None):
    triangles, first, peak, again, edited = fresh_figures(
        ("", "s", "MB", "s", "s"), starts, objects, cuts
    )
    plain, plain_peak = fresh_figures(("s", "MB"), plain_start, objects, cuts)
    level = f"{triangles.median:,.0f} triangles in {objects:,} objects"
    memory, baseline = "Memory that it adds, at the peak", f"one plain tree: {plain_peak}"
    return [
        at_most(f"The first Play, {level}", first, seconds, f"one plain tree: {plain}"),
        at_most(memory, peak, megabytes, baseline)
        if megabytes
        else no_target(memory, peak, baseline),
        at_most("Again, with nothing changed", again, 0.5, f"the first: {first}"),
        no_target("Again, with one object moved", edited, f"with nothing changed: {again}"),
    ]


def run():
    small, moving, large, no_proxy, in_scene = (
        Figure(each, "ms") for each in in_a_new_blender(step_costs)
    )
    starting, leaving = fresh_figures(("s", "s"), start_and_leave, 10_000)
    step = "Step plus Blender's update"
    return [
        times_row(f"{step}, 10,000 objects", large, "100 objects", small, 2),
        times_row("The same, against the full scene", large, "no proxy level", no_proxy, 1 / 50),
        times_row("In the full scene, Cached rays", no_proxy, "scene.ray_cast", in_scene),
        no_target("Starting Play at 10,000 objects", starting),
        no_target("Leaving it", leaving),
        times_row(f"{step}, 100 objects of which {PLATFORMS} move", moving, "all still", small),
        *start_rows(336, 4, 1),
        *start_rows(840, 9, 5, 500),
    ]
