"""The cost of one step of the demo's run: controller, scanner, pose and writing to the rig."""

import bpy
import numpy as np

from benchmarks._measuring import Row, timed
from parkour_addon import api
from parkour_addon.scene.courses.building import add_course, course_waypoints
from parkour_addon.scene.courses.demo import run_course


def step_costs(rig, inputs):
    """In ms: of each step, and of Blender's own update, which runs between them as in Play."""
    steps, updates = [], []
    with api.Simulation(rig) as simulation:
        for held in inputs:
            steps.append(timed(simulation.step, *held)[0] + timed(simulation.write)[0])
            updates.append(timed(bpy.context.view_layer.update)[0])
    return np.array(steps) * 1000, np.array(updates) * 1000


def in_words(costs):
    median, worst = np.percentile(costs, (50, 99))
    return f"median {median:.2f} ms, 99th percentile {worst:.1f} ms"


def run():
    add_course()
    rig = api.add_character()
    inputs = run_course(rig, course_waypoints()).inputs
    rig.parkour.ray_source = "CACHED"
    cached, updates = step_costs(rig, inputs)
    rig.parkour.ray_source = "SCENE"
    in_scene, _ = step_costs(rig, inputs)
    return [
        Row(
            "One step on the demo course, Cached rays",
            in_words(cached),
            "median at most 1 ms (1.5 ms at worst), 99th percentile 3 ms",
            f"Blender's own update: median {np.median(updates):.2f} ms",
        ),
        Row(
            "The same with scene.ray_cast",
            in_words(in_scene),
            "median at most 4 ms",
            f"Cached: median {np.median(cached):.2f} ms",
        ),
    ]
