"""How long Generate Climb Points takes on a town of 58,772 triangles."""

import os
import time
from pathlib import Path

import bpy

from parkour_addon import api


def _timed() -> tuple[int, str]:
    wall, cpu = time.perf_counter(), time.process_time()
    count = len(api.generate_climb_points())
    return count, f"{time.perf_counter() - wall:.1f} s ({time.process_time() - cpu:.1f} s of CPU)"


def run() -> list[tuple[str, str, str]]:
    folder = os.environ.get("PARKOUR_TEST_DATA")
    if not folder:
        return [("Generating climb points for zdm2.glb", "needs PARKOUR_TEST_DATA", "15 s")]
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(Path(folder) / "levels" / "zdm2.glb"))
    (count, first), (_, second) = _timed(), _timed()
    return [
        (f"Generating {count:,} climb points for zdm2.glb", first, "15 s"),
        ("Generating them again", second, "15 s"),
    ]
