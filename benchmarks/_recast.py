"""Times Recast on the open scene. It only finds walkable ground, so it is a floor for the check."""

import json
import math
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from parkour_addon.scene.routes.finder import finder_for

CELL = 0.1  # metres


def recast_seconds(rig, repeats):
    """Of each build, on the triangles that the character collides with. None without Node.js."""
    node, npm = shutil.which("node"), shutil.which("npm")
    if not (node and npm):
        return None
    context = finder_for(rig).explorer.context
    x, y, z = np.concatenate([each.corners() for each in context.world.solids()]).reshape(-1, 3).T
    settings = context.settings
    agent = {
        "slope": math.degrees(settings.slope_limit),
        "height": settings.capsule_height,
        "step": settings.step_height,
        "radius": settings.capsule_radius,
    }
    corners = np.stack([x, z, -y], axis=1).ravel().tolist()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(Path(__file__).with_name("recast"), Path(name) / "recast"))
        job = {"corners": corners, "cell": CELL, "agent": agent, "repeats": repeats}
        (folder / "job.json").write_text(json.dumps(job))
        quietly = ("--no-audit", "--no-fund", "--loglevel=error")
        _run([npm, "install", "--ignore-scripts", "--no-package-lock", *quietly], folder)
        return json.loads(_run([node, "time.mjs", "job.json"], folder))


def _run(command, folder):
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout
