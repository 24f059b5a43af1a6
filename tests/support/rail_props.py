"""Rails to test with, and ways to read back those that a scene stores."""

from dataclasses import replace

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Matrix, Quaternion

from parkour_addon import api
from parkour_addon.core.sim.frame import Swing
from parkour_addon.scene.features.reading import read_network
from support.scene_parts import add_box, add_object

UPRIGHT = [(0, 0, 0), (0, 0, 4)]


def ladder_mesh(height=4.0, width=0.5, name="Steel"):
    """One mesh at the origin, with its rungs along X."""
    boxes = [((x, 0, height / 2), (0.04, 0.04, height)) for x in (-width / 2, width / 2)]
    boxes += [((0, 0, z), (width, 0.03, 0.03)) for z in np.arange(0.3, height, 0.3)]
    built, mesh = bmesh.new(), bpy.data.meshes.new(name)
    for centre, size in boxes:
        bmesh.ops.create_cube(built, size=1, matrix=Matrix.LocRotScale(centre, None, size))
    built.to_mesh(mesh)
    built.free()
    return add_object(name, mesh)


def read_rails():
    return read_network(bpy.context.scene, bpy.context.view_layer).network.rails


def line_of(rail):
    return [point[:] for point in rail.line]


def near(numbers, tolerance=1e-3):
    return pytest.approx(np.array(numbers, dtype=float), abs=tolerance)


def add_one_of_each():
    """On and round a wall whose front is at y = 0.15. It gives the curves, by kind."""
    wall = add_box("Wall", (0, 1.65, 2), (6, 3, 4))
    lines = {
        "LADDER": UPRIGHT,
        "PIPE": [(2, 0, 0), (2, 0, 2), (2.2, 0, 2.5), (2.2, 0, 4)],
        "BAR": [(-2, -3, 2.6), (0, -3, 2.6)],
        "ZIP_LINE": [(-2.5, 0.6, 6.2), (-6, -4, 4), (-9.5, -8.6, 2.6)],
        "ROPE": [(3, -3, 0.8), (3, -3, 5)],
    }
    return {
        kind: api.add_rail(line, kind, parent=wall if kind in ("LADDER", "PIPE") else None)
        for kind, line in lines.items()
    }


def described_rails():
    """By id, as plain numbers."""
    return {
        rail.id: (
            rail.name,
            rail.kind,
            np.round([*line_of(rail), rail.normal[:], (rail.radius, rail.width, 0)], 4).tolist(),
        )
        for rail in read_rails()
    }


def rotation_at(seconds):
    return Quaternion((0.8, 0.6, 0), 0.7 * seconds)


def swinging_take(rig, curve, steps=60):
    """The rope turns at a steady rate, so where it should be is known at any time."""
    with api.Simulation(rig) as sim:
        frames = [sim.frame, *(sim.step() for _ in range(steps))]
    (rope,) = (each for each in read_rails() if each.id == curve.parkour_rail.uid)
    swung = [
        replace(
            frame, swings=(Swing(rope.id, rope.line[-1], rotation_at(index / 60)),) if index else ()
        )
        for index, frame in enumerate(frames)
    ]
    return replace(sim.take(), frames=tuple(swung))
