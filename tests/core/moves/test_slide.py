"""Sliding: in Play, in routes and in the check."""

import math

import bpy
import pytest

from parkour_addon import api
from support.blockout import (
    actions_in,
    block,
    character,
    floor,
    hold,
    hold_jump,
    prism,
    turn,
    turned,
    until,
)
from support.low_places import AHEAD, exported_links, low_wall, modes_in, remove_action, yard
from support.motion_limits import Recording


def at_full_speed(sim):
    return hold(sim, 0.6, **AHEAD)[-1]


@pytest.mark.smoke
def test_it_loses_its_speed_at_the_friction_and_ends_in_a_crouch():
    floor()
    with api.Simulation(character()) as sim:
        at_full_speed(sim)
        frames = hold(sim, 2, crouch=True, **AHEAD)
    assert modes_in(frames) == ["SLIDE", "CROUCH"] and {f.state for f in frames} == {"GROUND"}
    assert frames[59].velocity.length == pytest.approx(5 - 2.5, abs=0.05)


def test_a_tap_slides_and_ends_in_a_run_and_a_slow_press_only_crouches():
    floor()
    with api.Simulation(character()) as sim:
        at_full_speed(sim)
        frames = [sim.step(crouch=True, **AHEAD), *hold(sim, 1.5, **AHEAD)]
        assert (
            modes_in(frames) == ["SLIDE", "GROUND"] and min(f.velocity.length for f in frames) > 3
        )
        hold(sim, 0.5, move=(0, 0.55))
        assert sim.step(crouch=True, move=(0, 0.55)).mode == "CROUCH"


def test_it_gains_speed_downhill():
    slope = math.radians(25)
    prism([(-4, -20), (-4, 0), (4, 0), (30, -26 * math.tan(slope)), (30, -20)])
    with api.Simulation(character()) as sim:
        until(sim, lambda frame: frame.position.y > 5, **AHEAD)
        frames = hold(sim, 1.1, crouch=True, **AHEAD)
    gain = frames[-1].velocity.length - frames[-61].velocity.length
    assert gain == pytest.approx(9.81 * math.sin(slope) - 2.5 * math.cos(slope), abs=0.05)


@pytest.mark.parametrize("gap", [0.8, 1.0, 1.3, 1.6])
@pytest.mark.parametrize(("depth", "degrees"), [(0.0, 0), (0.4, 30), (3.0, 0)])
def test_holding_jump_slides_under_a_wall(gap, depth, degrees):
    floor()
    wall = block((-9, 9), (4, 4 + max(depth, 0.001)), (gap, 4), "Wall")
    turn([wall], degrees)
    rig = character()
    with api.Simulation(rig) as sim:
        hold_jump(sim)
        run = Recording(sim, rig, [wall])
        frames = until(run, lambda frame: frame.position.y > 7 + depth, jump=True, **AHEAD)
    assert actions_in(frames)[0] == "Slide" and "AIR" not in modes_in(frames)
    run.check(["depth"])


@pytest.mark.parametrize("short", [2.0, 1.5, 1.0, 0.6, 0.3])
@pytest.mark.parametrize("button", ["jump", "crouch"])
def test_an_early_or_late_press_gets_under_without_the_head_in_the_wall(short, button):
    floor()
    rig, wall = character(), low_wall(0.9)
    with api.Simulation(rig) as sim:
        until(sim, lambda frame: frame.position.y > 4 - short - 0.1, **AHEAD)
        run = Recording(sim, rig, [wall])
        frames = [run.step(**{button: True}, **AHEAD), *hold(run, 2, **AHEAD)]
    assert actions_in(frames) == ["Slide"] and frames[-1].position.y > 6
    run.check(["depth"])


@pytest.mark.parametrize(
    ("gap", "depth", "walks", "words"),
    [
        (0.6, 0.4, False, "0.60 m of clearance; Slide allows 0.80 to 1.70"),
        (1.0, 4.0, False, "1.00 m of clearance but 4.00 m deep; Slide allows up to 3.00"),
        (1.0, 0.4, True, "1.00 m of clearance; Slide needs a run of 3.0 m/s"),
    ],
)
def test_it_is_refused_with_the_clearance(gap, depth, walks, words):
    floor()
    low_wall(gap, depth)
    with api.Simulation(character()) as sim:
        hold_jump(sim)
        frames = hold(sim, 3, jump=True, shift=walks, **AHEAD)
    refusal = next(frame.refusal for frame in frames if frame.refusal and frame.refusal.obstacle)
    assert refusal == words and (refusal.action, refusal.obstacle) == ("Slide", "Wall")
    assert frames[-1].position.y < 4


def test_a_vault_wins_and_jump_never_slides_off_a_roof():
    block((-3, 3), (-3, 8.1), (-9, 0), "Roof")
    low_wall(0.9, depth=0.1, top=1.0)
    low_wall(0.9, depth=0.1, front=8, top=1.0)
    with api.Simulation(character()) as sim:
        hold_jump(sim)
        frames = hold(sim, 5, jump=True, **AHEAD)
    assert actions_in(frames) == ["VaultOver", "Perch", "Balance"]
    assert frames[-1].position.z == pytest.approx(1, abs=0.01)


def test_with_no_room_to_get_up_the_stick_edges_it_on_and_back():
    floor()
    low_wall(0.9, depth=7)
    with api.Simulation(character()) as sim:
        at_full_speed(sim)
        stopped = hold(sim, 3, crouch=True)[-1]
        assert (stopped.mode, stopped.velocity.length) == ("SLIDE", pytest.approx(0, abs=1e-4))
        assert hold(sim, 1, move=(0, -1))[-1].position.y < stopped.position.y - 0.8
        assert until(sim, lambda frame: frame.mode == "GROUND", 9, **AHEAD)[-1].position.y > 11


@pytest.mark.parametrize("gap", [0.8, 1.2, 1.6])
@pytest.mark.parametrize(
    ("degrees", "profile"), [(0, "Parkour"), (31, "Souls"), (45, "First Person")]
)
def test_routes_slide_under_a_wall(gap, degrees, profile):
    yard()
    low_wall(gap)
    turn(list(bpy.data.objects), degrees)
    rig = character(degrees=degrees)
    api.apply_profile(rig, profile)
    assert actions_in(api.find_route(rig, turned((0, 10, 0), degrees)).frames) == ["Slide"]


def test_the_check_and_the_export_use_it_and_blame_a_gap_that_is_too_low(tmp_path):
    yard()
    wall, rig, goals = low_wall(0.9), character(), [(0, 9, 0)]
    assert api.check_level(rig, goals=goals).passed
    ways = {link["end_position"][1] > 4 for link in exported_links(tmp_path, "Slide")}
    assert ways == {True, False}

    wall.location.z -= 0.15
    report = api.check_level(rig, goals=goals)
    assert not report.passed
    assert "'Wall' is 5 cm too low underneath for Slide" in report.findings[0].text

    wall.location.z += 0.15
    remove_action(rig, "Slide")
    assert not api.check_level(rig, goals=goals).passed


@pytest.mark.data
def test_downloaded_clips_replace_the_crouch_and_the_slide(test_data):
    floor()
    rig, wall = character(), low_wall(1.0)
    files = [
        test_data / f"clips/traversal/{name}.fbx"
        for name in ("slide", "crouch_idle", "crouch_walk")
    ]
    api.import_clips(rig, files, use=True)
    played = {slot.action.name: slot.action.clips[0].source for slot in rig.parkour.actions}
    assert {name for name, source in played.items() if source == "ACTION"} == {"Crouch", "Slide"}
    assert rig.parkour_clips.crouch_walk
    with api.Simulation(rig) as sim:
        hold_jump(sim)
        run = Recording(sim, rig, [wall])
        frames = until(run, lambda frame: frame.position.y > 9, jump=True, **AHEAD)
        frames += hold(run, 1) + hold(run, 1, crouch=True) + hold(run, 1, crouch=True, **AHEAD)
    assert actions_in(frames) == ["Slide", "Crouch"]
    run.check(["depth"])


@pytest.mark.parametrize("height", [0.86, 0.9, 1.42])
def test_brushing_a_side_wall_does_not_get_it_up_into_the_ceiling(height):
    floor()
    roof = low_wall(height, depth=6)
    for x in ((-3, -0.6), (0.6, 3)):
        block(x, (4, 10), (0, height))
    rig = character()
    with api.Simulation(rig) as sim:
        at_full_speed(sim)
        run = Recording(sim, rig, [roof])
        run.step(crouch=True, **AHEAD)
        until(run, lambda frame: frame.position.y > 11, 9, move=(0.15, 1))
    run.check(["depth"])


@pytest.mark.parametrize("degrees", [0, 33])
@pytest.mark.parametrize(("middle", "width"), [(0.0, 0.7), (0.4, 0.8), (-1.1, 1.2), (1.3, 1.6)])
def test_a_narrow_hole_is_found_wherever_the_grid_falls(middle, width, degrees):
    yard()
    low_wall(1.0)
    for x in ((-3, middle - width / 2), (middle + width / 2, 3)):
        block(x, (4, 4.4), (0, 1.0), "Wall")
    turn(list(bpy.data.objects), degrees)
    rig, goal = character(degrees=degrees), turned((0, 9, 0), degrees)
    assert not api.check_level(rig, forbidden=[goal]).passed
    assert "Slide" in actions_in(api.find_route(rig, goal).frames)


def test_a_route_blames_the_gap_and_not_the_wall_over_it():
    yard()
    low_wall(0.78)
    with pytest.raises(api.NoRoute, match=r"0\.78 m of clearance"):
        api.find_route(character(), (0, 9, 0))


def test_it_leaves_the_refusal_to_a_users_own_move_under():
    floor()
    low_wall(1.0, front=0.6)
    rig = character()
    own = rig.parkour.actions[1].action
    own.finish, own.stance, own.height_min, own.height_max = "UNDER", "CROUCHED", 0, 0
    with api.Simulation(rig) as sim:
        assert sim.step(jump=True).refusal == f"1.00 m of clearance; {own.name} allows 1.20 or more"
