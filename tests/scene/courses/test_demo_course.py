"""The demo course, and the run that is routed over it."""

from itertools import groupby

import bmesh
import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.scene.courses.building import add_course, course_waypoints, solids
from parkour_addon.scene.courses.demo import run_course
from support.blockout import actions_in

MOVES = ["VaultFence", "VaultOver", "StepUp", "JumpUp", "JumpDown", "ClimbUp", "JumpDown"]
MOVES += ["GapJump"]
MOVES += ["IdleToHang", "ShimmyLeft", "ShimmyRight", "HangHopUp", "HangHopRight", "HangHopDown"]
MOVES += ["ShimmyRight", "ShimmyRight", "HangHopUp", "HangHopLeft", "HangHopUp", "ClimbFromHang"]
MOVES += ["DropToHang", "JumpFromHang", "LandingRoll"]


@pytest.mark.parametrize(
    ("shape", "share_of_box"),
    [
        ({}, 1),
        ({"shape": "ramp"}, 1 / 2),
        ({"shape": "stairs", "steps": 4}, 5 / 8),
        ({"shape": "cylinder"}, 0.7725),
        ({"shape": "cone"}, 0.7725 / 3),
    ],  # of 20 sides
)
def test_pieces_are_closed_solids_that_face_outward(shape, share_of_box):
    (solid,) = solids({"low": [1, 1, 1], "high": [3, 4, 5], "towards": "-X", **shape})
    data = bpy.data.meshes.new("Piece")
    data.from_pydata(solid.vertices, [], solid.faces)
    mesh = bmesh.new()
    mesh.from_mesh(data)
    assert all(edge.is_contiguous for edge in mesh.edges)
    assert mesh.calc_volume(signed=True) == pytest.approx(24 * share_of_box, rel=1e-3)


def test_the_course_is_one_light_collection(empty_scene):
    course = add_course()
    assert list(empty_scene.collection.children) == [course]
    assert 10 < len(course.objects) < 100
    assert course.objects["Fence"].parkour.tag == "Fence"


def test_an_unknown_course_is_named_and_adds_nothing():
    with pytest.raises(api.ParkourError, match=r"'moon'.*demo"):
        add_course("moon")
    assert not bpy.data.collections


@pytest.mark.parametrize(
    ("ray_source", "unit", "start"),
    [
        pytest.param("CACHED", 1.0, (0, 0, 0), marks=pytest.mark.smoke),
        ("SCENE", 1.0, (-40, 13, 5)),
        ("CACHED", 0.01, (250, 0, -70)),
    ],
)
def test_the_run_takes_every_move_and_finishes(empty_scene, ray_source, unit, start):
    empty_scene.unit_settings.scale_length = unit
    add_course(location=start)
    rig = api.add_character(location=start)
    rig.parkour.ray_source = ray_source

    frames = run_course(rig, course_waypoints(location=start)).frames

    assert actions_in(frames) == MOVES
    assert frames[-1].state == "GROUND"
    assert ((frames[-1].position - Vector(start)) * unit - Vector((28, 19, 0.5))).length < 0.3
    # Only a landing from a drop, which locks the controls, may slow the run to a jog.
    running = frames[45 : next(i for i, f in enumerate(frames) if f.action == "IdleToHang")]
    spells = groupby(running, lambda f: f.state == "GROUND" and f.velocity.length * unit < 2)
    assert sum(is_slow for is_slow, _ in spells) <= MOVES.count("JumpDown")


def test_the_inputs_repeat_the_run():
    add_course()
    rig = api.add_character()
    run = run_course(rig, course_waypoints())
    with api.Simulation(rig) as simulation:
        frames = [simulation.step(*inputs) for inputs in run.inputs]
    assert frames[-1].position == run.frames[-1].position


def test_a_run_that_cannot_finish_says_where_and_why():
    add_course().objects["Climb Wall"].scale.z = 3
    rig = api.add_character()
    with pytest.raises(api.NoRoute, match=r"no route to waypoint 7.*Climb Wall"):
        run_course(rig, course_waypoints())
    assert rig.location == Vector((0, 0, 0))


def test_the_wall_off_the_line_is_refused_with_its_height():
    add_course()
    with api.Simulation(api.add_character(location=(0, 2.5, 0), facing=(-1, 0))) as simulation:
        frames = [simulation.step(move=(0, 1), jump=step > 90) for step in range(120)]
    assert actions_in(frames) == []
    assert any("2.70" in str(frame.refusal) for frame in frames)
