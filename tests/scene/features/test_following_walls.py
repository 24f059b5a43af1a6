"""Generated points stay generated through Apply Transforms, Shift+D and a copy of the scene."""

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from support.blockout import block, floor
from support.climb_scenes import select, unlink
from support.generated_walls import (
    BUILDS,
    SHAPES,
    add_wall,
    off_the_top,
    points_in_scene,
    shift_top,
)
from support.known_ledges import ROOF, is_one_ring, network, shimmy_round


@pytest.fixture(autouse=True)
def ground(empty_scene):
    api.set_tag(floor(), "NoClimb")


def apply(wall):
    select(wall)
    bpy.ops.object.transform_apply()
    return wall


def move_and_apply(wall):
    wall.location.xy += Vector((1.2, -4))
    wall.rotation_euler.z += 0.5
    return apply(wall)


def mirror_and_apply(wall):
    wall.scale.x = -1
    return apply(wall)


def apply_to_everything(wall, **parts):
    """Blender clears the points' own transforms too."""
    select(wall, *wall.children)
    bpy.ops.object.transform_apply(**parts)
    return wall


def apply_rotation_to_everything(wall):
    return apply_to_everything(wall, location=False)


def duplicate(wall):
    select(wall, *wall.children)
    bpy.ops.object.duplicate()
    (copy,) = (each for each in bpy.context.selected_objects if each.type == "MESH")
    copy.location.x += 12
    bpy.context.view_layer.update()
    return copy


def copy_scene(wall):
    bpy.ops.scene.new(type="FULL_COPY")
    assert wall.name not in bpy.context.scene.objects
    bpy.context.view_layer.update()
    return next(e for e in bpy.context.scene.objects if e.type == "MESH" and e.children)


def duplicate_twice_and_apply(wall):
    return move_and_apply(duplicate(duplicate(wall)))


KEEPING_POINTS = [
    apply,
    move_and_apply,
    mirror_and_apply,
    duplicate,
    copy_scene,
    duplicate_twice_and_apply,
]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize(
    "change", [*KEEPING_POINTS, apply_to_everything, apply_rotation_to_everything]
)
def test_points_follow_a_wall_that_is_then_lowered(change, build, shape):
    wall = add_wall(build, *shape)
    count = len(api.generate_climb_points(grouped=True))
    wall = change(wall)
    before = set(wall.children)
    shift_top(wall, -0.6)
    api.generate_climb_points(grouped=True)
    assert len(wall.children) == count
    if change in KEEPING_POINTS:
        assert set(wall.children) == before
    for each in {point.parent for point in points_in_scene()}:
        assert off_the_top(each.children, each) == []
    found = network()
    assert len(found.links) == len(found.points)
    assert all(len(shimmy_round(found, i)) == count + 1 for i in range(len(found.points)))


@pytest.mark.smoke
@pytest.mark.parametrize("change", KEEPING_POINTS)
def test_the_users_edits_come_along(change):
    wall = add_wall("plain", *SHAPES[0])
    api.generate_climb_points(grouped=True)
    front = sorted((p for p in wall.children if p.location.y < 0.6), key=lambda p: p.location.x)
    bpy.data.objects.remove(front[1])
    front[3].location.x += 0.1
    front[3].name = "Mine"
    unlink(front[5], front[6])
    count, links = len(wall.children), len(network().links)

    wall = change(wall)
    mine = next(point for point in wall.children if point.name.startswith("Mine"))
    bpy.context.view_layer.update()
    place = mine.matrix_world.translation.copy()
    shift_top(wall, -0.6)
    for _ in range(2):
        api.generate_climb_points(grouped=True)
        assert len(wall.children) == count
        assert off_the_top(wall.children, wall) == [mine.name]
        assert (mine.matrix_world.translation - place).length < 1e-4
        others = set(wall.children) - {mine}
        shimmies = [e for p in others for e in api.neighbours(p) if e.target in others]
        assert sum(each.kind == "MOVE" for each in shimmies) == 2 * (links - 2)


@pytest.mark.parametrize("change", [apply_to_everything, apply_rotation_to_everything])
@pytest.mark.parametrize("shape", SHAPES)
def test_points_whose_own_transforms_were_applied_are_put_back_by_mending(change, shape):
    wall = add_wall("plain", *shape)
    before = {p: p.matrix_world.translation.copy() for p in api.generate_climb_points(grouped=True)}
    change(wall)
    bpy.ops.parkour.mend_climb_points()
    assert set(points_in_scene()) == set(before)
    assert all((p.matrix_world.translation - at).length < 1e-3 for p, at in before.items())
    assert off_the_top(before, wall) == []
    assert is_one_ring(network())


def test_the_only_point_of_a_hold_follows_it_unless_it_was_moved_by_hand():
    block((-5, 5), (0, 2), (0, 12))
    holds = [block((x - 0.2, x + 0.2), (-0.1, 0.1), (2.4, 2.5)) for x in (0, 3)]
    carried, nudged = (api.generate_climb_points([hold])[0] for hold in holds)
    holds[0].location.x -= 2
    shift_top(apply(holds[0]), 0.2)
    nudged.location.x += 0.1
    api.generate_climb_points(holds)
    assert len(points_in_scene()) == 2
    assert carried.matrix_world.translation[:] == pytest.approx((-2, -0.1, 2.7), abs=1e-3)
    assert nudged.matrix_world.translation[:] == pytest.approx((3.1, -0.1, 2.5), abs=1e-3)


def test_points_that_were_all_moved_by_hand_stay():
    wall = add_wall("plain", *SHAPES[0])
    points = api.generate_climb_points(grouped=True)
    for point in points:
        point.location.z += 0.02
    api.generate_climb_points(grouped=True)
    assert set(wall.children) == set(points)
    assert [p.matrix_world.translation.z for p in points] == pytest.approx([ROOF + 0.02] * 24)


def test_a_copy_of_a_point_on_the_same_wall_is_the_users_own():
    wall = add_wall("plain", *SHAPES[0])
    select(api.generate_climb_points(grouped=True)[0])
    bpy.ops.object.duplicate()
    (copy,) = bpy.context.selected_objects
    assert copy not in api.generate_climb_points(grouped=True)
    assert len(wall.children) == 25


def test_generating_in_a_copy_of_the_scene_leaves_the_first_scene_alone():
    wall = add_wall("plain", *SHAPES[0])
    before = {p: (p.name, p.matrix_basis.copy()) for p in api.generate_climb_points(grouped=True)}
    bpy.data.objects.remove(copy_scene(wall))
    assert api.generate_climb_points(grouped=True) == points_in_scene() == []
    assert {p: (p.name, p.matrix_basis) for p in wall.children} == before


def test_links_between_walls_that_are_copied_together_stay_generated():
    walls = [block((x, x + 2), (0, 2), (0, ROOF)) for x in (0, 3)]
    api.generate_climb_points(grouped=True)
    links = len(network().links)
    select(*walls, *points_in_scene())
    bpy.ops.object.duplicate()
    copies = [each for each in bpy.context.selected_objects if each.type == "MESH"]
    for apart, copy in enumerate(copies, 1):
        copy.location.y += 10 * apart
    api.generate_climb_points(grouped=True)
    assert len(network().links) < 2 * links
    for point in (point for copy in copies for point in copy.children):
        assert {each.target.parent for each in api.neighbours(point)} == {point.parent}
