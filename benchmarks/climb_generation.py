"""How long Generate Climb Points takes on a town of 58,772 triangles."""

import os
from pathlib import Path

import bpy

from benchmarks._measuring import Row, timed
from parkour_addon import api


def run():
    folder = os.environ.get("PARKOUR_TEST_DATA")
    if not folder:
        return [Row("Generating climb points for zdm2.glb", "needs PARKOUR_TEST_DATA", "15 s")]
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(Path(folder) / "levels" / "zdm2.glb"))
    first, points = timed(api.generate_climb_points)
    second, _ = timed(api.generate_climb_points)
    return [
        Row(f"Generating {len(points):,} climb points for zdm2.glb", f"{first:.1f} s", "15 s"),
        Row("Generating them again", f"{second:.1f} s", "15 s", f"the first: {first:.1f} s"),
    ]
