"""The cost of the climb overlay at 5,000 points, in the real window that $BLENDER opens."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT), str(ROOT / "tests")]

from support.blender_window import TOOLS, BlenderWindow  # noqa: E402
from tools.build_zip import build_zip  # noqa: E402

REDRAWS = 10
TARGET = "at most 2 ms"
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
    import cProfile, statistics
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


def run() -> list[tuple[str, str, str]]:
    executable = shutil.which(os.environ.get("BLENDER", "blender"))
    if executable is None or not all(map(shutil.which, TOOLS)):
        return [(MEASURE, "not measured: needs $BLENDER, Xvfb, xdotool and ImageMagick", TARGET)]
    with tempfile.TemporaryDirectory() as folder:
        blender = BlenderWindow(executable, build_zip(Path(folder)), Path(folder))
        try:
            blender.run("start_afresh()")
            blender.run(SCENE)
            blender.wait_for("len(survey.network.points) == 5000 and bool(survey.focus.note)")
            blender.run(PROFILED_HANDLERS)
            while blender.value("len(costs)") < REDRAWS:
                blender.redraw()
            redraw = blender.value("statistics.median(costs)")
            blender.run(REBUILD)
            rebuild = blender.value("survey.cost")
        finally:
            blender.close()
    return [
        (MEASURE, f"{redraw * 1000:.2f} ms", TARGET),
        ("Climb overlay at 5,000 points, rebuild after an edit", f"{rebuild * 1000:.0f} ms", ""),
    ]


if __name__ == "__main__":
    for row in run():
        print(" | ".join(row))
