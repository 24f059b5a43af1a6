"""The cost of one step: controller, scanner, pose and writing to the rig."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import bpy
import numpy as np

from benchmarks import _lane
from benchmarks._measuring import (
    REPEATS,
    ROOT,
    Figure,
    at_most,
    no_target,
    not_measured,
    timed,
    times_row,
)
from parkour_addon import api
from parkour_addon.scene.courses.building import add_course, course_waypoints
from parkour_addon.scene.courses.demo import run_course

RELEASED = "a9fa7a1"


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


def start_lane(tree):
    command, pipe = [sys.executable, _lane.__file__], subprocess.PIPE
    variables = os.environ | {"PYTHONPATH": str(tree)}
    return subprocess.Popen(command, env=variables, stdin=pipe, stdout=pipe, text=True)


def run_lane(blender):
    print(file=blender.stdin, flush=True)
    for line in blender.stdout:
        if line.startswith(_lane.REPORT):
            return json.loads(line.removeprefix(_lane.REPORT))
    raise RuntimeError("The Blender that runs the lane has stopped. Its error is above.")


def lane_figures(runs):
    """The median step, the slowest step that starts a move, and the moves."""
    medians = [np.median([cost for cost, _ in run]) for run in runs]
    starts = [max(cost for cost, action in run if action) for run in runs]
    return Figure(medians, "ms"), Figure(starts, "ms"), [action for _, action in runs[0] if action]


def against_the_release():
    """The two versions take turns, each in its own Blender, so that both meet the same load."""
    measure = "The median step on a lane of obstacles, CPU time"
    with TemporaryDirectory() as old:
        archive = Path(old) / "released.zip"
        try:
            subprocess.run(["git", "archive", "-o", archive, RELEASED], cwd=ROOT, check=True)
        except (OSError, subprocess.CalledProcessError):
            return [not_measured(measure, f"It needs git, and a clone that has {RELEASED}")]
        with ZipFile(archive) as files:
            files.extractall(old)
        with start_lane(ROOT) as own, start_lane(old) as released:
            runs = [(run_lane(own), run_lane(released)) for _ in range(1 + REPEATS)]
    first = Figure([max(cost for cost, action in runs[0][0] if action)], "ms")
    (step, start, moves), (old_step, old_start, old_moves) = map(
        lane_figures, zip(*runs[1:], strict=True)
    )
    if moves != old_moves:
        return [not_measured(measure, f"The moves differ: {moves}, and {RELEASED}: {old_moves}")]
    return [
        times_row(measure, step, RELEASED, old_step, 1),
        at_most(
            f"The slowest step there that starts one of {len(moves)} moves",
            start,
            8,
            f"{RELEASED}: {old_start}",
        ),
        no_target("The same in a character's first run", first),
    ]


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
        *against_the_release(),
    ]
