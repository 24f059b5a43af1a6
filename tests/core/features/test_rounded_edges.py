"""A wall with a round bevel, or a subdivided one, gets one row of points that can be climbed."""

import bmesh
import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.features.checking import find_problems
from support.blockout import actions_in, block, character, floor, hold, until
from support.generated_walls import add_wall, bevel, off_the_top, open_up
from support.known_ledges import ROOF, edit_mesh, generated, is_one_ring, network
from support.link_driving import LinkDriver

SHAPES = [(4.2, 3.0, 0), (6.5, 1.2, 37), (2.0, 2.0, 200)]


@pytest.fixture(autouse=True)
def ground(empty_scene):
    floor()


def subdivide(wall, levels):
    wall.modifiers.new("Subdivision", "SUBSURF").levels = levels


def assert_one_row(wall, length, depth, radius):
    points = api.generate_climb_points()
    assert off_the_top(points, wall, slack=radius * 1.05) == []
    assert is_one_ring(network())
    perimeter = 2 * (length + depth) - 1.8 * radius
    assert perimeter / 0.75 <= len(points) <= perimeter / 0.45
    assert all(point.parkour_climb.mount for point in points)
    assert find_problems(bpy.context.scene, bpy.context.view_layer) == []


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("segments", [2, 3, 4, 8, 16])
@pytest.mark.parametrize("radius", [0.12, 0.16, 0.2, 0.3])
def test_a_round_bevel_gives_one_row(radius, segments, shape):
    wall = add_wall("plain", *shape)
    bevel(wall, radius, segments)
    assert_one_row(wall, *shape[:2], radius)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("radius", [0.12, 0.3])
def test_a_round_bevel_of_loose_single_sided_faces_gives_one_row(radius, shape):
    wall = add_wall("plain", *shape)
    bevel(wall, radius, 6)
    with bpy.context.temp_override(object=wall):
        bpy.ops.object.modifier_apply(modifier="Bevel")
    edit_mesh(wall, open_up)
    assert_one_row(wall, *shape[:2], radius)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("levels", [1, 2, 3])
@pytest.mark.parametrize("support", ["bevel", "loop cuts"])
def test_a_subdivided_wall_gives_one_row(support, levels, shape):
    def cut(mesh):
        bmesh.ops.subdivide_edges(mesh, edges=mesh.edges, cuts=8, use_grid_fill=True)

    wall = add_wall("plain", *shape)
    bevel(wall, 0.25, 2) if support == "bevel" else edit_mesh(wall, cut)
    subdivide(wall, levels)
    assert_one_row(wall, *shape[:2], 0.25)


@pytest.mark.parametrize("radius", [0.12, 0.2, 0.3])
def test_the_character_grabs_a_rounded_edge_climbs_up_and_lowers_onto_it_again(radius):
    bevel(block((-3, 3), (0.6, 4), (0, ROOF)), radius, 8)
    rig = character()
    api.generate_climb_points()
    with api.Simulation(rig) as sim:
        frames = [sim.step(jump=True), *until(sim, lambda frame: frame.state == "HANG")]
        frames += hold(sim, 0.3)
        frames += until(sim, lambda frame: frame.state == "GROUND", move=(0, 1))
        assert sim.frame.position.z == pytest.approx(ROOF, abs=0.03)
        frames += [*hold(sim, 0.5), sim.step(drop=True)]
        frames += until(sim, lambda frame: frame.state == "HANG")
    assert actions_in(frames) == ["IdleToHang", "ClimbFromHang", "DropToHang"]


@pytest.mark.parametrize("radius", [0.12, 0.3])
def test_the_character_shimmies_round_a_rounded_roof_without_entering_it(radius):
    bevel(add_wall("plain", 2.5, 2, 37), radius, 8)
    rig = character((-3, -3, 0))
    api.generate_climb_points()
    driver = LinkDriver(rig)
    assert len(driver.network.links) > 10
    assert list(filter(None, map(driver.failure, driver.network.links))) == []


def test_a_steep_cone_has_no_top_and_gets_no_points():
    bpy.ops.mesh.primitive_cylinder_add(radius=1, depth=ROOF, location=(0, 0, ROOF / 2))
    tower = bpy.context.object
    bpy.ops.mesh.primitive_cone_add(radius1=1, depth=2, location=(0, 0, ROOF + 1))
    assert generated(tower, bpy.context.object).points == ()
