"""The rooftop course, which `parkour demo` runs."""

from itertools import groupby

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.scene.courses.building import add_course, add_runner, course_waypoints
from parkour_addon.scene.courses.demo import run_course
from support.motion_limits import Recording

COURSE = "rooftops"
MOVES = ["VaultOver", "KongVault", "Slide", "GapJump", "WallRun", "WallRunUp", "AirMantle"]
MOVES += ["Balance", "VaultFence", "Leap", "Bar", "Bar", "Ladder", "Ladder"]
MOVES += ["ZipLine", "JumpDown", "LandingRoll", "KongVault", "GapJump"]


def assert_flows(frames, unit=1.0):
    assert [name for name, _ in groupby(frame.action for frame in frames) if name] == MOVES
    assert 43 < len(frames) / 60 < 50
    # Between the start and the finish, only the first steps after a climb or a drop are slow.
    run = frames[45:-90]
    spells = groupby(run, lambda f: f.state == "GROUND" and f.velocity.length * unit < 2)
    assert max((len(list(spell)) for is_slow, spell in spells if is_slow), default=0) <= 20
    # The course turns left twice, and the runner never faces back along it.
    ways = [Vector((0, 1)), Vector((-1, 0)), Vector((0, -1))]
    legs = [max(range(3), key=lambda leg: frame.facing.dot(ways[leg])) for frame in run]
    assert [leg for leg, _ in groupby(legs)] == [0, 1, 2]


@pytest.mark.slow
def test_the_run_flows_through_every_move_within_the_motion_limits():
    course, rig = add_course(COURSE), add_runner(COURSE)
    take = run_course(rig, course_waypoints(COURSE))
    assert_flows(take.frames)
    solids = [each for each in course.objects if each.type == "MESH" and each.parkour.collide]
    with api.Simulation(rig) as sim:
        recording = Recording(sim, rig, solids)
        for held in take.inputs:
            recording.step(**held._asdict())
    recording.check()
    assert (recording.frames[-1].position - course_waypoints(COURSE)[-1]).length < 0.3


@pytest.mark.slow
def test_it_flows_elsewhere_and_in_centimetres(empty_scene):
    empty_scene.unit_settings.scale_length, start = 0.01, (250, -130, -70)
    add_course(COURSE, start)
    take = run_course(add_runner(COURSE, start), course_waypoints(COURSE, start))
    assert_flows(take.frames, 0.01)


def test_each_rail_lies_in_its_mesh_and_a_ladder_has_rungs(empty_scene):
    empty_scene.unit_settings.scale_length = 0.01
    course = add_course(COURSE, (250, -130, -70))
    bpy.context.view_layer.update()
    rails = [each for each in course.objects if each.parkour_rail.is_rail]
    assert sorted(each.parkour_rail.kind for each in rails) == ["BAR", "BAR", "LADDER", "ZIP_LINE"]
    for rail in rails:
        mesh = rail.parent
        first, last = (rail.matrix_world @ each.co.xyz for each in rail.data.splines[0].points)
        spots = (mesh.matrix_world.inverted() @ first.lerp(last, n / 24) for n in range(1, 24))
        near = [(mesh.closest_point_on_mesh(spot)[1] - spot).length < 3.1 for spot in spots]
        is_ladder = rail.parkour_rail.kind == "LADDER"
        assert near == [not is_ladder or n % 2 == 0 for n in range(1, 24)], mesh.name


def test_the_button_adds_a_freerunner_and_leaves_the_users_character_alone(empty_scene):
    own = api.add_character(location=(5, 0, 0))
    empty_scene.cursor.location = (1, 2, 3)
    bpy.ops.parkour.add_demo_course(course=COURSE)
    runner = empty_scene.parkour.character
    assert runner != own and runner.location[:] == (1, 2, 3)
    assert runner.parkour.wall_run and not own.parkour.wall_run

    bpy.ops.parkour.add_demo_course(course=COURSE)
    assert {each for each in bpy.data.objects if each.parkour.is_character} == {own, runner}
