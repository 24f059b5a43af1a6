"""Play in large levels: the cost of a step, and the time and memory that starting takes.

Each object has a mesh of its own, which is the dearest case.
"""

from itertools import count, islice

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from benchmarks._measuring import Row, in_a_new_blender, measured, timed
from parkour_addon import api
from parkour_addon.ui.play.session import PlaySession
from support.large_levels import add_city
from support.player import layout_viewport
from support.scene_parts import key_slide

STRETCHES, STEPS, SLOW_STEPS = 8, 45, 5
PLATFORMS = 20


def start_play(rig):
    """Up to the first frame, with the depsgraph of the scene that is shown up to date."""
    session = PlaySession(rig, layout_viewport().spaces.active)
    session.advance(0.0)
    bpy.context.view_layer.update()
    return session


def step_cost(rig, steps):
    """In ms, running down a street with Jump held, so that the scanner looks ahead in each step.

    It is the median of the quietest stretch, since a shared machine's speed drifts by 2x.
    """
    session = start_play(rig)
    session.press("W")
    session.press("SPACE")
    clock = ((step + 0.5) / 60 for step in count(1))
    for now in islice(clock, 60):  # the press itself is spent on a hop
        session.advance(now)
    medians = []
    for _ in range(STRETCHES):
        costs = [
            timed(session.advance, now)[0] + timed(bpy.context.view_layer.update)[0]
            for now in islice(clock, steps)
        ]
        medians.append(float(np.median(costs)))
    assert session.simulation.frame.state == "GROUND"
    assert session.simulation.frame.velocity.y > 4
    session.close()
    return min(medians) * 1000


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
    starting, session = timed(start_play, rig)
    leaving = timed(session.close)[0]
    large = step_cost(rig, STEPS)
    bpy.context.scene.parkour.use_stand_in, rig.parkour.ray_source = False, "SCENE"
    return small, moving, large, step_cost(rig, SLOW_STEPS), starting, leaving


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


def start_rows(objects, cuts, target):
    triangles, first, peak, again, edited = in_a_new_blender(starts, objects, cuts)
    plain, plain_peak = in_a_new_blender(plain_start, objects, cuts)
    level = f"{triangles:,} triangles in {objects:,} objects"
    rows = [
        Row(f"The first Play, {level}", f"{first:.2f} s", target, f"one plain tree: {plain:.2f} s"),
        Row("Again, with nothing changed", f"{again:.2f} s", "0.5 s", f"the first: {first:.2f} s"),
        Row("Again, with one object moved", f"{edited:.2f} s", "", f"the first: {first:.2f} s"),
    ]
    baseline = f"one plain tree: {plain_peak:.0f} MB"
    limit = "500 MB" if triangles >= 1_000_000 else ""
    return [*rows, Row("Memory that it adds, at the peak", f"{peak:.0f} MB", limit, baseline)]


def run():
    small, moving, large, in_scene, starting, leaving = in_a_new_blender(step_costs)
    return [
        Row(
            "Step plus Blender's update, 10,000 objects",
            f"{large:.2f} ms: {large / small:.2f}x",
            "at most 2x",
            f"100 objects: {small:.2f} ms",
        ),
        Row(
            "The same, against scene.ray_cast in the full scene",
            f"{large:.2f} ms: {in_scene / large:.0f}x faster",
            "at least 50x",
            f"{in_scene:.0f} ms",
        ),
        Row(
            "Starting Play at 10,000 objects; leaving it", f"{starting:.1f} s; {leaving:.1f} s", ""
        ),
        Row(
            f"Step plus Blender's update, 100 objects of which {PLATFORMS} move",
            f"{moving:.2f} ms",
            "",
            f"all still: {small:.2f} ms",
        ),
        *start_rows(336, 4, "1 s"),
        *start_rows(840, 9, "5 s"),
    ]
