"""The cost of the climb overlay at 5,000 points, in the real window that $BLENDER opens."""

import os
import shutil
import tempfile
from pathlib import Path

from benchmarks._measuring import REPEATS, Figure, Row, at_most, no_target, not_measured
from support.blender_window import TOOLS, BlenderWindow
from tools.build_zip import build_zip

REDRAWS = 10
MEASURE = "Climb overlay at 5,000 points, Python per redraw"

SCENE = """
    api, overlay = addon("api"), addon("ui.climb.overlay")
    with in_viewport():
        bpy.ops.mesh.primitive_cube_add(size=1, location=(30, 1, 31), scale=(62, 2, 62))
    rows = [
        [api.add_climb_point((x * 0.6, 0, 2 + z * 1.2), (0, -1, 0), z == 49) for x in range(100)]
        for z in range(50)
    ]
    for row, above in zip(rows, [*rows[1:], []]):
        for left, right in zip(row, row[1:]):
            api.link(left, right, "MOVE")
        for x, (low, high) in enumerate(zip(row, above)):
            api.link(low, high, "JUMP", two_way=x % 4 != 0)
    addon("ui.common.active").select_only([rows[1][1]])
    survey = addon("ui.climb.survey").survey_of(main_window().scene, main_window().view_layer)
"""
# Software drawing does the GPU's work inside GPUBatch.draw, so that call's time is left out.
PROFILED_HANDLERS = """
    import cProfile
    costs = []

    def profiled():
        profile = cProfile.Profile()
        profile.runcall(overlay.draw_in_scene)
        profile.runcall(overlay.draw_on_screen)
        calls = profile.getstats()
        costs.append(sum(c.inlinetime for c in calls if "'draw' of 'GPUBatch'" not in str(c.code)))

    bpy.types.SpaceView3D.draw_handler_add(profiled, (), "WINDOW", "POST_VIEW")
"""
REBUILD = """
    survey.forget_network()
    survey.prepare(main_window().scene, main_window().view_layer, overlay.wanted_in(main_window().view_layer))
"""  # noqa: E501


def run() -> list[Row]:
    executable = shutil.which(os.environ.get("BLENDER", "blender"))
    if executable is None or not all(map(shutil.which, TOOLS)):
        return [not_measured(MEASURE, "needs $BLENDER, Xvfb, xdotool and ImageMagick")]
    with tempfile.TemporaryDirectory() as folder:
        blender = BlenderWindow(executable, build_zip(Path(folder)), Path(folder))
        try:
            blender.run("start_afresh()")
            blender.run(SCENE)
            blender.wait_for("len(survey.network.points) == 5000 and bool(survey.focus.note)")
            blender.run(PROFILED_HANDLERS)
            while blender.value("len(costs)") < REDRAWS:
                blender.redraw()
            redraws, rebuilds = blender.value("costs"), []
            for _ in range(REPEATS):
                blender.run(REBUILD)
                rebuilds.append(blender.value("survey.cost"))
        finally:
            blender.close()
    return [
        at_most(MEASURE, Figure(redraws, "s").in_milliseconds(), 2),
        no_target("Rebuilding it after an edit", Figure(rebuilds, "s").in_milliseconds()),
    ]
