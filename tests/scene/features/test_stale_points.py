"""Points whose edge has gone or moved: Play, the check, the export and Mend Points."""

import json

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.scene.features.checking import apply_fix, find_problems
from support.blockout import block, character, floor, hold, turned
from support.climb_scenes import select
from support.generated_walls import (
    BUILDS,
    SHAPES,
    add_wall,
    off_the_top,
    points_in_scene,
    shift_top,
)
from support.known_ledges import ROOF, is_one_ring, network
from support.scene_parts import add_collection, add_instance, key_slide
from support.whole_file import differences, whole_file


@pytest.fixture(autouse=True)
def ground(empty_scene):
    api.set_tag(floor(12), "NoClimb")


def facing(depth, degrees):
    """A character within a grab of the wall's front."""
    return character(Vector((3, 2, 0)) + turned((0.1, -depth / 2 - 0.6), degrees), degrees)


def play(rig):
    """The height at which a jump leaves the hands hanging, if any, and the run's notices."""
    with api.Simulation(rig) as sim:
        frames = [sim.step(jump=True), *hold(sim, 1.5)]
    hanging = (frame for frame in frames if frame.state == "HANG")
    heights = [each.target.z for frame in hanging for each in frame.contacts if "hand" in each.limb]
    return max(heights, default=None), sim.notices


def exported(folder):
    bpy.ops.parkour.export_json(filepath=str(folder / "level.json"))
    return json.loads((folder / "level.json").read_text())


def delete(wall):
    select(wall)
    bpy.ops.object.delete()


def lower(wall):
    shift_top(wall, -0.6)


def heighten(wall):
    shift_top(wall, 0.5)


def resize(wall, metres):
    for vertex in wall.data.vertices:
        vertex.co.x += metres if vertex.co.x > 0 else -metres
        vertex.co.y += metres if vertex.co.y > 0 else -metres
    wall.data.update()


def shrink(wall):
    resize(wall, -0.15)


def widen(wall):
    resize(wall, 0.12)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("change", [delete, lower, heighten, shrink, widen])
def test_such_points_are_unused_and_reported_until_they_are_mended(change, build, shape, tmp_path):
    wall, rig = add_wall(build, *shape), facing(*shape[1:])
    count = len(api.generate_climb_points(grouped=True))
    assert play(rig) == (pytest.approx(ROOF, abs=0.05), ())
    change(wall)

    height, (notice,) = play(rig)
    assert height is None
    where = "a deleted object (such as 'Wall Point" if change is delete else "'Wall' have lost"
    assert notice.startswith(f"{count} climb points on {where}")
    assert "Mend Points" in notice
    level = exported(tmp_path)
    assert level["points"] == level["links"] == []
    assert len(points_in_scene()) == count

    bpy.ops.parkour.mend_climb_points()
    assert play(rig)[1] == ()
    if change is delete:
        assert points_in_scene() == []
        assert bpy.data.collections["Climb Points"].children[:] == []
    else:
        assert off_the_top(points_in_scene(), wall) == []
        assert is_one_ring(network())
        assert len(exported(tmp_path)["points"]) == len(points_in_scene()) > count * 0.6


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("build", BUILDS)
def test_the_check_fails_a_goal_that_only_such_points_lead_to(build, shape):
    wall, rig = add_wall(build, *shape), facing(*shape[1:])
    api.generate_climb_points(grouped=True)
    report = api.check_level(rig, goals=[(3, 2, ROOF)])
    assert (report.passed, report.notices) == (True, ())
    shift_top(wall, 0.1)
    report = api.check_level(rig, goals=[(3, 2, ROOF + 0.1)])
    assert not report.passed
    assert "on 'Wall' have lost their edge" in report.notices[0]
    bpy.ops.parkour.mend_climb_points()
    assert api.check_level(rig, goals=[(3, 2, ROOF + 0.1)]).passed


@pytest.mark.smoke
def test_only_the_points_that_lost_their_edge_are_left_out_and_they_return_with_it(tmp_path):
    wall, other = add_wall("plain", *SHAPES[0]), block((-8, -5), (0, 2), (0, ROOF), "Other")
    api.generate_climb_points(grouped=True)
    whole = exported(tmp_path)
    lower(wall)
    level = exported(tmp_path)
    assert {point["parent"] for point in level["points"]} == {"Other"}
    assert len(level["points"]) == len(level["links"]) == len(other.children)
    shift_top(wall, 0.6)
    assert exported(tmp_path) == whole


def test_mending_leaves_other_walls_alone():
    wall, other = add_wall("plain", *SHAPES[0]), block((-8, -5), (0, 2), (0, ROOF))
    api.generate_climb_points(grouped=True)
    before = {point: point.matrix_basis.copy() for point in other.children}
    bpy.context.scene.parkour_generation.spacing = 0.4
    new = block((-8, -5), (5, 7), (0, ROOF))
    lower(wall)
    bpy.ops.parkour.mend_climb_points()
    assert {point: point.matrix_basis for point in other.children} == before
    assert new.children == ()
    state = whole_file()
    bpy.ops.parkour.mend_climb_points()
    assert differences(state) == []


@pytest.mark.parametrize(("width", "is_lost"), [(0.03, False), (0.2, False), (0.7, True)])
def test_a_post_between_the_hands_leaves_a_point_its_edge_and_a_crate_does_not(width, is_lost):
    block((-2.1, 2.1), (0.6, 3), (0, ROOF), "Wall")
    api.generate_climb_points(grouped=True)
    block((-width / 2, width / 2), (0.6, 0.7), (ROOF, ROOF + 1))
    with api.Simulation(character()) as sim:
        notices = [notice.partition(",")[0] for notice in sim.notices]
    assert notices == ["A climb point on 'Wall' has lost its edge"] * is_lost


def test_a_point_that_a_script_put_in_the_air_is_still_climbed():
    api.add_climb_point((0, 0.6, 2.5), (0, -1, 0))
    assert play(character()) == (pytest.approx(2.5, abs=0.05), ())


def test_a_generated_point_can_be_told_that_it_needs_no_edge():
    wall, rig = add_wall("plain", *SHAPES[0]), facing(*SHAPES[0][1:])
    for point in api.generate_climb_points(grouped=True):
        point.parkour_climb.needs_edge = False
    wall.parkour.collide = False
    api.generate_climb_points(grouped=True)
    assert play(rig) == (pytest.approx(ROOF, abs=0.05), ())


@pytest.mark.parametrize("change", [lower, heighten, delete])
def test_points_that_were_placed_or_edited_by_hand_are_mended_too(change, empty_scene):
    wall = block((-3, 3), (0, 2), (0, ROOF), "Wall")
    edited = next(
        p for p in api.generate_climb_points(grouped=True) if p.location.y < 0.01 < p.location.x
    )
    edited.location.x += 0.1
    shed = block((-3, 3), (6, 8), (0, ROOF), "Shed")
    empty_scene.cursor.location = (1, 6, ROOF)
    bpy.ops.parkour.add_climb_point()
    placed, free = bpy.context.object, api.add_climb_point((1, 5, ROOF), (0, -1, 0))
    api.link(free, placed)
    places = {point: point.location.xy[:] for point in (edited, placed)}
    change(wall)
    change(shed)
    problems = find_problems(empty_scene, bpy.context.view_layer)
    lost = [each for each in problems if each.kind == "lost_edge"]
    assert len(lost) == (1 if change is delete else 2)

    apply_fix(lost[0])
    if change is delete:
        assert points_in_scene() == [free]
        assert len(free.parkour_climb.links) == 0
        return
    assert shed.children == (placed,)
    assert placed.name == "Shed Point"
    assert off_the_top(wall.children, wall) == off_the_top([placed], shed) == []
    for point, place in places.items():
        assert point.matrix_world.translation.xy[:] == pytest.approx(place, abs=1e-3)


def test_points_on_a_moving_wall_and_under_a_passing_platform_keep_their_edge(empty_scene):
    wall, rig = block((-2, 2), (0.6, 3), (0, ROOF)), character()
    api.generate_climb_points(grouped=True)
    key_slide(wall, wall.location.copy(), wall.location + Vector((5, 0, 0)))
    key_slide(block((-9, 9), (-1, 1), (ROOF, ROOF + 0.05)), (0, 0, 9), (0, 0, ROOF + 0.03))
    for frame in (1, 6, 11):
        empty_scene.frame_set(frame)
        with api.Simulation(rig) as sim:
            assert sim.notices == ()


def test_a_kit_whose_wall_was_lowered_is_reported_by_its_instance():
    wall, rig = add_wall("plain", *SHAPES[0]), character((-5, -5, 0))
    api.generate_climb_points(grouped=True)
    kit, scene = add_collection("Kit"), bpy.context.scene
    kit.objects.link(wall)
    kit.children.link(bpy.data.collections["Climb Points"])
    scene.collection.objects.unlink(wall)
    scene.collection.children.unlink(bpy.data.collections["Climb Points"])
    scene.collection.children.unlink(kit)
    for x in (0, 4.2):  # they cover each other's ends, as the pieces of a kit do
        add_instance("Piece", kit, (x, 0, 0))
    assert play(rig)[1] == ()
    lower(wall)
    assert "on 'Piece', 'Piece.001' have lost" in play(rig)[1][0]
