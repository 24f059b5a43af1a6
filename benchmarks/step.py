"""The cost of one step of the demo's run: controller, scanner, pose and writing to the rig."""

import time

import bpy
import numpy as np

from parkour_addon import api
from parkour_addon.scene.courses import add_course, course_waypoints
from parkour_addon.scene.demo_run import run_course

TARGETS = {"CACHED": "median at most 1.5 ms", "SCENE": "median at most 4 ms"}


def step_costs(rig, inputs):
    """In ms. Blender's own update runs between steps, as in Play, and is not counted."""
    costs = []
    with api.Simulation(rig) as simulation:
        for held in inputs:
            start = time.perf_counter()
            simulation.step(*held)
            simulation.write()
            costs.append((time.perf_counter() - start) * 1000)
            bpy.context.view_layer.update()
    return costs


def run():
    add_course()
    rig = api.add_character()
    inputs = run_course(rig, course_waypoints()).inputs
    rows = []
    for source, target in TARGETS.items():
        rig.parkour.ray_source = source
        median, worst = np.percentile(step_costs(rig, inputs), (50, 99))
        result = f"median {median:.2f} ms, 99th percentile {worst:.1f} ms"
        rows.append((f"One step on the demo course, {source.title()} rays", result, target))
    return rows
