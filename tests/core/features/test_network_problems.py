import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.features.checking import apply_fix, find_problems
from parkour_addon.scene.features.placement import placement_of
from support.climb_scenes import OUT, add_row, add_wall, select
from support.scene_parts import add_box, add_floor, add_object


def problems():
    return find_problems(bpy.context.scene, bpy.context.view_layer)


def fix_the_only(kind, words):
    (problem,) = problems()
    assert problem.kind == kind
    assert words in problem.text
    apply_fix(problem)
    assert problems() == []


@pytest.fixture
def wall():
    add_floor()
    return add_wall()


@pytest.mark.smoke
@pytest.mark.parametrize(("normal", "words"), [((0, 1, 0), "180°"), ((1, 0.2, 0), "101°")])
@pytest.mark.parametrize("z", [2.5, 2.0])
def test_a_point_facing_into_its_wall_is_turned(wall, normal, words, z):
    point = api.add_climb_point((0, 0, z), normal, parent=wall)
    fix_the_only("facing_the_wall", words)
    assert placement_of(point)[1][:] == pytest.approx(OUT, abs=1e-4)


@pytest.mark.parametrize("side", [-1, 1])
def test_the_rim_of_a_sheet_can_be_held_from_either_side(side):
    add_floor()
    mesh = bpy.data.meshes.new("Sheet")
    mesh.from_pydata([(-2, 0, 0), (2, 0, 0), (2, 0, 2.5), (-2, 0, 2.5)], [], [(0, 1, 2, 3)])
    api.add_climb_point((0, 0, 2.5), (0, side, 0), parent=add_object("Sheet", mesh))
    assert problems() == []


@pytest.mark.parametrize("spot", [(1, -0.3, 2.5), (1, 0, 2.8), (1, -0.3, 2.2)])
def test_a_floating_point_is_snapped_to_the_edge(wall, spot):
    point = api.add_climb_point(spot, OUT)
    fix_the_only("floating", "0.30 m off the surface of 'Wall'")
    assert placement_of(point)[0][:] == pytest.approx((1, 0, 2.5), abs=1e-4)


def test_a_point_too_low_to_hang_from_has_no_fix(wall):
    add_row(wall, 0, z=0.6)
    (problem,) = problems()
    assert (problem.kind, problem.fix_label) == ("no_room_to_hang", "")
    assert "0.60 m" in problem.text
    with pytest.raises(api.ParkourError, match="by hand"):
        apply_fix(problem)


def test_a_mount_under_a_ceiling_is_cleared(wall):
    api.add_climb_point((0, 0, 2.5), OUT, mount=True)
    assert problems() == []
    add_box("Ceiling", (0, 1, 3.5), (6, 2, 0.2))
    fix_the_only("no_room_to_mount", "1.70 m high")


def test_a_mount_left_behind_by_its_wall_is_moved_up(wall):
    point = api.add_climb_point((0, 0, 2.5), OUT, mount=True)
    wall.location.z += 0.4
    fix_the_only("no_room_to_mount", "0.40 m below")
    assert point.parkour_climb.mount


@pytest.mark.parametrize(("gap", "kinds"), [(1.5, ["JUMP"]), (2.5, [])])
def test_a_long_shimmy_becomes_a_hop_or_goes(wall, gap, kinds):
    a, _ = add_row(wall, 0, gap)
    fix_the_only("out_of_reach", f"{gap:.2f} m away; a Move link allows 0.70")
    assert [each.kind for each in api.neighbours(a)] == kinds


def test_a_blocked_link_is_removed(wall):
    add_row(wall, -0.8, 0.8, kind="JUMP")
    assert problems() == []
    add_box("Fin", (0, -1, 2), (0.1, 2, 4))
    fix_the_only("blocked", "'Fin', within its 1.60 m")


def test_of_two_links_for_one_input_the_longer_goes(wall):
    a, b = add_row(wall, 0, 1, kind="JUMP")
    api.link(add_row(wall, 1.6)[0], a)
    fix_the_only("same_input", "two Jump links for right")
    assert [each.target for each in api.neighbours(a)] == [b]


def test_a_deleted_target_is_reported(wall):
    select(add_row(wall, 0, 0.6)[1])
    bpy.ops.object.delete()
    fix_the_only("missing_target", "Link 1 of 'ClimbPoint'")


@pytest.mark.parametrize("way_down", [True, False])
def test_an_island_is_given_a_way_in(way_down):
    add_floor()
    wall = add_wall(9)
    (low,), (high, _) = add_row(wall, 0), add_row(wall, 0, 0.6, z=3.7)
    add_row(wall, 0, z=9)  # entered from the top
    if way_down:
        api.link(high, low, two_way=False)
    fix_the_only("island", "and 1 more point cannot be entered")
    assert [each.target for each in api.neighbours(low)] == [high]
