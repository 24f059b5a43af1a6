"""Crouching: in Play, in routes, in the check and in the export."""

import bpy
import pytest

from parkour_addon import api
from support.blockout import block, character, floor, hold, turn, turned, until
from support.low_places import (
    AHEAD,
    bent_duct,
    exported_links,
    low_wall,
    modes_in,
    remove_action,
    yard,
)
from support.motion_limits import Recording


@pytest.mark.smoke
def test_it_crouches_along_a_duct_and_cannot_stand_up_inside():
    floor()
    rig, duct = character(), low_wall(1.2, depth=4, front=1.5)
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, [duct])
        inside = until(run, lambda frame: frame.position.y > 3, crouch=True, **AHEAD)[-1]
        assert (inside.state, inside.mode) == ("GROUND", "CROUCH")
        assert inside.velocity.length == pytest.approx(1.5, abs=0.01)
        assert inside.view.distance > 1.2 and inside.view.eye.z < 1.2  # the camera came in too
        for pressed in ({}, {"jump": True}, {"dodge": True}):
            waiting = hold(run, 0.4, **pressed)
            assert modes_in(waiting) == ["CROUCH"]
            assert waiting[-1].refusal == "1.20 m of headroom; standing needs 1.70 m"
        out = until(run, lambda frame: frame.mode == "GROUND", **AHEAD)[-1]
        hold(run, 0.4, **AHEAD)
    assert 5.5 < out.position.y < 5.9
    run.check()


@pytest.mark.parametrize(("gap", "passes"), [(1.15, False), (1.2, True), (1.69, True)])
@pytest.mark.parametrize("size", [0.5, 1.0])
def test_the_crouch_height_is_the_lowest_gap_that_it_passes(gap, passes, size):
    floor()
    low_wall(gap * size, front=1)
    with api.Simulation(character(size=size)) as sim:
        assert (hold(sim, 3, crouch=True, **AHEAD)[-1].position.y > 1.6) == passes


def test_with_room_a_crouch_gives_way_to_a_jump_and_comes_back():
    floor()
    with api.Simulation(character()) as sim:
        frames = hold(sim, 0.5, crouch=True) + hold(sim, 1.5, crouch=True, jump=True)
    assert [mode for mode in modes_in(frames) if mode != "GROUND"] == ["CROUCH", "AIR", "CROUCH"]


def test_it_stays_low_through_a_fall_inside_a_tunnel():
    floor()
    block((-3, 3), (-2, 3), (0, 0.6), "Step")
    solids = [low_wall(1.85, depth=2.4, front=1), low_wall(1.6, depth=4, front=3.9)]
    rig = character((0, 0, 0.6))
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, solids)
        frames = until(run, lambda frame: frame.position.y > 0.9, crouch=True, **AHEAD)
        frames += until(run, lambda frame: frame.position.y > 3.3, **AHEAD)
        frames += until(run, lambda frame: frame.position.y > 6, crouch=True, **AHEAD)
    assert "AIR" in modes_in(frames) and frames[-1].position.z == pytest.approx(0, abs=0.01)
    assert not any("respawn" in frame.events for frame in frames)
    run.check(["depth"])


def test_the_edge_guard_holds_at_a_raised_mouth_until_drop_and_a_route_gets_out():
    yard()
    block((-3, 3), (-3, 5), (0, 2.9), "Deck")
    low_wall(4.15, depth=3, front=2, top=9)
    rig = character((0, 0, 2.9))
    with api.Simulation(rig) as sim:
        assert hold(sim, 5, crouch=True, **AHEAD)[-1].position.z == pytest.approx(2.9, abs=0.01)
        assert hold(sim, 3, drop=True, **AHEAD)[-1].position.z == pytest.approx(0, abs=0.01)
    assert api.find_route(rig, (0, 9, 0)).frames[-1].position.y > 8.5


def test_it_rides_a_moving_duct():
    platform, roof = block((-2, 2), (-2, 6), (-0.2, 0), "Platform"), low_wall(1.3, 4, 1)
    roof.parent, roof.matrix_parent_inverse = platform, platform.matrix_basis.inverted()
    for frame, x in ((1, 0), (120, 4)):
        platform.location.x = x
        platform.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(1)
    with api.Simulation(character()) as sim:
        hold(sim, 1.5, crouch=True, **AHEAD)
        last = hold(sim, 4)[-1]
    assert last.mode == "CROUCH" and last.position.x == pytest.approx(4, abs=0.02)


@pytest.mark.parametrize("degrees", [0, 17, 45])
@pytest.mark.parametrize("profile", ["Parkour", "Souls", "First Person"])
def test_a_route_follows_a_bent_duct(degrees, profile):
    yard()
    bent_duct()
    turn(list(bpy.data.objects), degrees)
    rig = character(degrees=degrees)
    api.apply_profile(rig, profile)
    goal = turned((0, 10, 0), degrees)
    take = api.find_route(rig, goal)
    assert (take.frames[-1].position - goal).length < 0.3
    assert "CROUCH" in modes_in(take.frames) and take.frames[-1].mode == "GROUND"


def test_the_check_and_the_export_see_through_a_duct_only_with_a_low_move(tmp_path):
    yard()
    bent_duct()
    rig, goals = character(), [(0, 10, 0), (0, 5.5, 0)]
    report = api.check_level(rig, goals=goals)
    assert report.passed and report.reachable((1.5, 7, 0))
    assert not [each for each in report.findings if each.kind == "TRAP"]
    assert api.find_route(rig, goals[1]).frames[-1].mode == "CROUCH"
    ends = sorted(
        (a["start_position"][1], a["end_position"][1]) for a in exported_links(tmp_path, "Crouch")
    )
    assert [(start < 3, end > 8) for start, end in ends] == [(True, True), (False, False)]

    remove_action(rig, "Crouch")
    assert "SLIDE" in modes_in(api.check_level(rig, goals=goals[:1]).goals[0].take.frames)
    remove_action(rig, "Slide")
    assert not api.check_level(rig, goals=goals[:1]).passed


def test_a_route_walks_round_a_table_that_it_could_crouch_under():
    floor(12)
    block((-1, 1), (3, 7), (1.3, 4), "Table")
    assert "CROUCH" not in modes_in(api.find_route(character(), (0, 10, 0)).frames)
