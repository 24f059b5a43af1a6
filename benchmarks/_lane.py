"""Runs down a lane of obstacles for each line that it reads, and prints what each step cost.

It uses only the released API, so it serves for whichever version Python finds.
"""

import json
import os
import sys
import time

import bpy

import parkour_addon
from parkour_addon import api

# The front, the depth and the height of each box: two to vault, then three terraces.
LANE = ((6, 0.1, 1.1), (14, 0.6, 1.0), (22, 30, 0.5), (30, 22, 1.7), (38, 14, 3.7))
LENGTH, MOST_STEPS = 46, 1200
REPORT = "Steps: "


def add_box(front, depth, height, width=4):
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, front + depth / 2, height / 2))
    bpy.context.object.scale = (width, depth, abs(height))


def steps(rig):
    """For each: its ms of CPU time, and the action that it starts, if any."""
    found, before = [], ""
    with api.Simulation(rig) as simulation:
        for _ in range(90):  # the press is spent on a hop, and from then on Jump is only held
            frame = simulation.step(jump=True)
        while frame.position.y < LENGTH and len(found) < MOST_STEPS:
            start = time.process_time()
            frame = simulation.step(move=(0, 1), jump=True)
            simulation.write()
            cost = (time.process_time() - start) * 1000
            found.append((cost, frame.action if frame.action != before else ""))
            before = frame.action
            bpy.context.view_layer.update()
    return found


if __name__ == "__main__":
    parkour_addon.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    for box in ((-5, LENGTH + 10, -1), *LANE):
        add_box(*box)
    character = api.add_character((0, 0, 0), (0, 1))
    character.parkour.ray_source = "CACHED"
    for _ in sys.stdin:
        print(f"\n{REPORT}{json.dumps(steps(character))}", flush=True)
    os._exit(0)
