"""How long the traversal graph takes to build, how that grows, and how long a route takes."""

import os
from itertools import pairwise, product
from pathlib import Path
from statistics import median

import bpy

from benchmarks._measuring import Row, in_a_new_blender, measured, timed
from parkour_addon import api
from parkour_addon.core.animation.cache import ClipCache
from parkour_addon.core.progress import finished
from parkour_addon.scene.courses.building import add_course
from parkour_addon.scene.data.caches import caches
from parkour_addon.scene.routes.finder import FinderCache, finder_for
from parkour_addon.scene.routes.finding import proof_steps

# The start, the target in seconds, and how often the graph is built.
LEVELS = {
    "collision_world.glb": ((0.7, 0.6, -1.745), 5, 9),
    "zdm2.glb": ((-11.3, 11, -6.816), 60, 1),
}
GOAL = (13.9, 42, 0.5)  # of the demo course
VIA = [(0, 38.5, 2.9)]


def run():
    return [*_real_levels(), *_growth(), *_route()]


def _real_levels():
    folder = os.environ.get("PARKOUR_TEST_DATA")
    for name, (start, target, builds) in LEVELS.items():
        if not folder:
            yield Row(f"The graph of {name}", "needs PARKOUR_TEST_DATA", f"{target} s")
            continue
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.import_scene.gltf(filepath=str(Path(folder) / "levels" / name))
        rig = api.add_character(start)
        api.generate_climb_points()
        times, places = zip(*(_new_graph(rig) for _ in range(builds)), strict=True)
        result = f"{median(times):.1f} s"
        if builds > 1:
            result += f" ({min(times):.1f} to {max(times):.1f} s)"
        yield Row(f"The graph of {name}, {places[0]:,} places", result, f"{target} s")


def _new_graph(rig):
    """Its seconds and its places, with nothing kept from the last."""
    caches.pop(FinderCache, None)
    caches.pop(ClipCache, None)
    seconds, graph = timed(finished, finder_for(rig).whole_graph())
    return seconds, len(graph.nodes)


def _growth():
    small, large = (in_a_new_blender(yard_graph, count) for count in (4, 8))
    for what, index, unit in (("Time", 0, "s"), ("Memory", 1, "MB")):
        result, baseline = (f"{each[index]:.1f} {unit}" for each in (large, small))
        yield Row(f"{what} for the graph of an 80 m yard", result, "4 times", f"40 m: {baseline}")


def yard_graph(count):
    """A square of 10 m plots, each with a crate."""
    for x, y in product(range(count), repeat=2):
        bpy.ops.mesh.primitive_plane_add(size=10, location=(x * 10, y * 10, 0))
        bpy.ops.mesh.primitive_cube_add(size=2, location=(x * 10 + 3, y * 10 + 3, 0.5))
    return measured(finished, finder_for(api.add_character()).whole_graph())[:2]


def _route():
    bpy.ops.wm.read_homefile(use_empty=True)
    add_course()
    rig = api.add_character()
    reading, finder = timed(finder_for, rig)
    proving, _ = timed(finished, proof_steps(finder, GOAL, VIA))
    posing, take = timed(api.find_route, rig, GOAL, VIA)
    metres = sum((b.position - a.position).length for a, b in pairwise(take.frames))
    about = f"a route of {metres:.0f} m and {len(take.moves())} moves"
    yield Row(f"Finding and proving {about}, with no graph yet", f"{proving:.2f} s", "2 s")
    yield Row(
        "The same again, with its posed take", f"{posing:.2f} s", "", f"reading: {reading:.2f} s"
    )
