"""How Check Level's time and memory grow with the level: yards of 8 by 8 m, side by side."""

import time
import tracemalloc
from itertools import product

import bpy

from parkour_addon import api
from parkour_addon.core.progress import finished
from parkour_addon.scene.data.caches import caches
from parkour_addon.scene.routes.finder import FinderCache, finder_for
from parkour_addon.ui.check.result import result_steps

# Centre and size: a floor, a wall to climb, a near miss and a tower.
_YARD = (
    ((0, 0, -0.5), (8, 8, 1)),
    ((-2, 2, 1), (2, 2, 2)),
    ((2, -2, 1.3), (2, 2, 2.6)),
    ((2, 2, 3), (2, 2, 6)),
)


def _level(side: int) -> bpy.types.Object:
    bpy.ops.wm.read_homefile(use_empty=True)
    caches.pop(FinderCache, None)
    for x, y, ((u, v, z), size) in product(range(side), range(side), _YARD):
        bpy.ops.mesh.primitive_cube_add(size=1, location=(x * 8 + u, y * 8 + v, z))
        bpy.context.object.scale = size
    return api.add_character((-2, -2, 0))


def _measured(side: int) -> tuple[str, str, str]:
    rig, start = _level(side), time.process_time()
    places = len(finished(finder_for(rig).whole_graph()).nodes)
    graph_done = time.process_time()
    finished(result_steps(rig))
    graph, rest = graph_done - start, time.process_time() - graph_done
    tracemalloc.start()
    finished(result_steps(rig))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    result = (
        f"graph {graph / places * 1e3:.2f} ms; findings and overlay "
        f"{rest / places * 1e3:.2f} ms and {peak / places / 1e3:.2f} kB"
    )
    return f"Check Level, for each of {places:,} places (CPU)", result, "the same at every size"


def run() -> list[tuple[str, str, str]]:
    return [_measured(side) for side in (2, 4, 8)]
