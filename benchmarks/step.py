"""The cost of one step of the demo's run: controller, scanner, pose and writing to the rig."""

import bpy
import numpy as np

from benchmarks._measuring import REPEATS, Figure, at_most, no_target, timed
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


def figures(rig, inputs, ray_source):
    """Over several runs: the median step, the 99th percentile, and Blender's median update."""
    rig.parkour.ray_source = ray_source
    runs = [step_costs(rig, inputs) for _ in range(REPEATS)]
    rows = [(*np.percentile(steps, (50, 99)), np.median(updates)) for steps, updates in runs]
    return [Figure(each, "ms") for each in np.transpose(rows).tolist()]


def run():
    add_course()
    rig = api.add_character()
    inputs = run_course(rig, course_waypoints()).inputs
    cached, slow, update = figures(rig, inputs, "CACHED")
    in_scene, _, _ = figures(rig, inputs, "SCENE")
    return [
        at_most("The median step on the demo course, Cached rays", cached, 1),
        at_most("Its 99th percentile", slow, 3),
        no_target("Blender's own update after that step", update),
        at_most("The median step with scene.ray_cast", in_scene, 4, f"Cached rays: {cached}"),
    ]
