"""What the check says about small levels, worked out by hand."""

import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.routes.saved import add_route
from support.blockout import block, turn, turned
from support.check_levels import goal, lane, texts
from support.real_levels import STARTS, import_level
from support.take_runs import file_state


@pytest.mark.smoke
def test_a_level_that_works_has_no_findings_and_is_left_as_it_was():
    rig = lane()
    goal("Flag", (0, 6, 2.9))  # It floats a metre over the terrace.
    add_route(bpy.context.scene, (0, 6, 2.1), name="Main")
    before = file_state(rig)
    report = api.check_level(rig)
    assert (report.passed, report.findings) == (True, ())
    assert (report.reachable_area, report.unreachable_area) == (pytest.approx(24, abs=1.5), 0)
    assert [route.name for route in report.routes if 1 < route.seconds < 10] == ["Main"]
    assert all(map(report.reachable, [(1, 1, 0), (0, 4, 2.2), (-1, 6, 2.1)]))
    assert not any(map(report.reachable, [(0, 1, 1.5), (0, 4, 0), (5, 0, 0)]))
    assert file_state(rig) == before


@pytest.mark.parametrize(("degrees", "scale"), [(0, 1), (37, 0.01)])
def test_a_wall_just_too_high_is_one_near_miss_on_its_edge(empty_scene, degrees, scale):
    empty_scene.unit_settings.scale_length = scale
    rig = lane(wall=2.54)
    walls = [each for each in empty_scene.objects if each.type == "MESH" and not each.parent]
    for each in walls:
        each.location, each.scale = each.location / scale, (1 / scale,) * 3
    turn(walls, degrees)
    report = api.check_level(rig)
    miss, ground = report.findings
    assert miss.text.startswith("'Wall' is 4 cm too high for ClimbUp")
    _, y, z = turned(miss.position * scale, -degrees)
    assert (y, z) == pytest.approx((3, 2.54), abs=0.05)
    assert ground.kind == "UNREACHABLE"
    assert report.unreachable_area == pytest.approx(12, abs=3)
    assert report.passed
    assert report.reachable(turned((0, 2, 0), degrees) / scale)
    assert not report.reachable(turned((0, 4, 2.54), degrees) / scale)


@pytest.mark.parametrize(("height", "points"), [(3.2, False), (12, False), (4.5, True)])
def test_a_wall_out_of_reach_fails_goals_and_routes_and_is_named(height, points):
    rig = lane(wall=height)
    if points:
        api.generate_climb_points([bpy.data.objects["Wall"]])
    add_route(bpy.context.scene, goal("Flag", (0, 6, 2.1)), name="Main")
    report = api.check_level(rig)
    failures = [(each.kind, each.subject, each.obstacle) for each in report.findings if each.fails]
    assert failures == [("GOAL_UNREACHABLE", "Flag", "Wall"), ("ROUTE_BROKEN", "Main", "Wall")]
    assert all("'Wall'" in each.text for each in report.findings[:2])
    assert texts(report, "NEAR_MISS") == []


def test_a_wall_with_a_long_way_round_is_a_near_miss_unless_another_move_takes_it():
    block((-1.5, 10), (-1, 2), (-1, 0), "Floor")
    block((-1.5, 10), (2, 3), (-1, 2.6), "Wall")
    block((8, 10), (0.5, 2), (0, 1.3), "Crate")
    rig = api.add_character()
    assert texts(api.check_level(rig), "NEAR_MISS") == ["'Wall' is 10 cm too high for ClimbUp"]
    api.generate_climb_points()
    assert api.check_level(rig).findings == ()


@pytest.mark.parametrize(("gap", "misses"), [(4.3, 1), (6, 0)])
def test_a_gap_that_is_too_wide_is_measured(gap, misses):
    block((-1, 1), (-1, 1), (-1, 0), "Near")
    block((-1, 1), (1 + gap, 3 + gap), (-1, 0), "Far")
    rig = api.add_character()
    rig.parkour.jump_height = 0.3
    report = api.check_level(rig, goals=[bpy.data.objects["Far"]])
    assert f"The gap is {gap:.2f} m wide" in report.findings[0].text
    assert report.findings[0].obstacle == "Far"
    assert len(texts(report, "NEAR_MISS")) == misses


def test_a_pit_is_a_trap_until_it_has_a_goal_or_a_way_out():
    block((-1.5, 1.5), (-1, 1), (-4, 0), "Rim")
    block((-1.5, 1.5), (1, 6), (-4, -3.5), "Pit")
    rig = api.add_character()
    (trap,) = (each for each in api.check_level(rig).findings if each.kind == "TRAP")
    assert (trap.obstacle, trap.position.z) == ("Pit", pytest.approx(-3.5))
    assert texts(api.check_level(rig, goals=[(0, 3, -3.5)]), "TRAP") == []
    block((-1.5, 1.5), (1, 2), (-4, -1.8), "Step")
    assert api.check_level(rig).findings == ()


def test_a_forbidden_goal_shows_its_shortcut_until_that_is_closed():
    rig = lane()
    goal("Vault", (0, 6, 2.1), forbidden=True)
    (finding,) = api.check_level(rig).findings
    assert (finding.kind, finding.fails, finding.obstacle) == ("FORBIDDEN_REACHED", True, "Wall")
    assert "ClimbUp at 'Wall'" in finding.text
    assert finding.path[0].length < 0.5
    assert (finding.path[-1] - finding.position).length < 0.5
    api.set_tag(bpy.data.objects["Wall"], "NoClimb")
    report = api.check_level(rig)
    assert report.passed
    assert "NoClimb" in texts(report, "UNREACHABLE")[0]


def test_a_goal_in_the_void_or_a_route_without_one_cannot_pass():
    rig = lane()
    goal("Lost", (30, 0, 0), forbidden=True)
    bpy.data.objects.remove(add_route(bpy.context.scene, (0, 1, 0)).goal)
    misplaced, broken = api.check_level(rig).findings
    assert (misplaced.kind, misplaced.subject) == ("GOAL_MISPLACED", "Lost")
    assert broken.fails and "has no goal" in broken.text
    for bad in ({"goals": "Flag"}, {"goals": (0, 1, 2)}, {"forbidden": [(1, 2)]}):
        with pytest.raises(api.ParkourError, match="Give"):
            api.check_level(rig, **bad)


def test_a_renamed_wall_is_reported_under_its_new_name():
    rig = lane(wall=2.6)
    api.check_level(rig)
    bpy.data.objects["Wall"].name = "Gate"
    assert api.check_level(rig).findings[0].obstacle == "Gate"


def test_many_small_areas_share_a_finding_and_the_inside_of_a_solid_is_no_area():
    block((-1, 4), (-2, 2), (-1, 0), "Floor")
    block((1, 3.5), (-1.3, 1.3), (-0.5, 2), "Block")
    for index in range(12):
        block((index * 20 + 20, index * 20 + 21), (0, 1), (-1, 0), f"Isle {index}")
    report = api.check_level(api.add_character())
    assert len(report.findings) == 9
    assert report.findings[-1].text == "4 smaller areas cannot be reached, 4 m² in all"
    assert report.unreachable_area == pytest.approx(
        12, abs=0.1
    )  # a turned or shifted edge cuts cells


def test_a_room_made_of_one_cube_is_not_taken_for_a_solid():
    block((-4, 4), (-3, 4), (0, 6), "Room")
    block((-1, 1), (2, 4), (0, 2.6), "Stage")
    report = api.check_level(api.add_character())
    assert texts(report, "NEAR_MISS")[0].startswith("'Stage' is 10 cm too high")
    assert [each.obstacle for each in report.findings[1:]] == ["Room", "Stage"]  # with its roof


@pytest.mark.data
@pytest.mark.slow
def test_a_real_level_has_few_findings(test_data):
    import_level(test_data, "collision_world.glb")
    rig = api.add_character(STARTS["collision_world.glb"])
    api.generate_climb_points()
    report = api.check_level(rig)
    assert len(report.findings) <= 5
    assert report.reachable_area > 1200
