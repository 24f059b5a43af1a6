"""`World.solids` gives a level's triangles, and keys that tell which of them an edit changed."""

import math

import bpy
import numpy as np
import pytest

from parkour_addon.core.collision.cached import CachedWorld
from parkour_addon.scene.level.scene_world import SceneWorld
from support.scene_parts import add_box, add_floor, add_object, key_slide, read_level

WORLDS = {
    "trees": lambda level: level.trees,
    "scene": lambda level: SceneWorld(level, 1.0),
    "meshes": lambda level: CachedWorld(level.meshes()),
}


@pytest.fixture(params=WORLDS)
def solids(request):
    return lambda: {s.collider.name: s for s in WORLDS[request.param](read_level()).solids()}


def extent(solid):
    points = solid.corners().reshape(-1, 3)
    return [*points.min(0), *points.max(0)]


@pytest.mark.parametrize("mirror", [1, -1])
def test_corners_are_in_metres_and_wound_outwards(solids, mirror):
    bpy.context.scene.unit_settings.scale_length = 0.5
    add_box("Crate", (10, 0, 2), (2, 4, 6)).scale.x = mirror
    crate = solids()["Crate"]
    assert extent(crate) == pytest.approx([4.5, -1, -0.5, 5.5, 1, 2.5])
    assert np.linalg.det(crate.corners()).sum() / 6 == pytest.approx(1 * 2 * 3)  # signed volume


def test_unsound_triangles_are_left_out(solids):
    mesh = bpy.data.meshes.new("Scraps")
    points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (2, 0, 0), (math.nan, 0, 0)]
    mesh.from_pydata(points, [], [(0, 1, 2), (0, 1, 3), (0, 2, 4)])
    add_object("Scraps", mesh)
    assert solids()["Scraps"].corners().tolist() == [[[0, 0, 0], [1, 0, 0], [0, 1, 0]]]


def test_only_the_keys_of_changed_triangles_change(solids):
    floor, moved, bent = add_floor(), add_box("Moved", (0, 0, 1)), add_box("Bent", (3, 0, 1))
    key_slide(add_box("Lift", (0, 0, 0)), (6, 0, 0), (6, 0, 5))
    before = {solid.key for solid in solids().values()}
    floor.name, floor.parkour.tag = "Street", "Wet"
    moved.location.x += 0.001
    bent.data.vertices[0].co.z -= 0.1
    add_box("Added", (9, 0, 1))
    changed = {name for name, solid in solids().items() if solid.key not in before}
    assert changed == {"Moved", "Bent", "Added"}


def test_a_moving_collider_is_where_it_stands_now():
    key_slide(add_box("Lift", (0, 0, 0)), (6, 0, 0), (6, 0, 5))
    level = read_level()
    (first,) = level.trees.solids()
    level.timeline.go_to(2.0)
    (raised,) = level.trees.solids()
    level.timeline.put_away()
    assert extent(first) == pytest.approx([5.5, -0.5, -0.5, 6.5, 0.5, 0.5])
    assert extent(raised) == pytest.approx([5.5, -0.5, 4.5, 6.5, 0.5, 5.5])
    assert raised.key != first.key
