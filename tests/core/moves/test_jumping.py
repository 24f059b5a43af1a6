"""Jumps, rolls and catches, each number against its closed form."""

import math
from itertools import pairwise

import pytest
from mathutils import Vector

from parkour_addon import api
from support.blockout import (
    actions_in,
    block,
    character,
    floor,
    hold,
    prism,
    run,
    turn,
    turned,
    until,
)
from support.motion_limits import Recording
from support.walls import Wall, grab, grip_misses

GRAVITY = 9.81


def jumps_in(frames):
    return sum("jump" in frame.events for frame in frames)


def landed(frame):
    return "land" in frame.events


@pytest.mark.smoke
@pytest.mark.parametrize("height", [0.3, 0.8, 1.27, 2.0])
@pytest.mark.parametrize("move", [(0, 0), (0, 1)])
def test_one_press_is_one_jump_of_the_set_height(height, move):
    solids, rig = [floor()], character(jump_height=height)
    with api.Simulation(rig) as sim:
        recording = Recording(sim, rig, solids)
        hold(recording, 0.5, move=move)
        frames = hold(recording, 2.5, move=move, jump=True)
    assert jumps_in(frames) == 1
    assert max(frame.position.z for frame in frames) == pytest.approx(height, abs=0.01)
    flight = sum(frame.state == "AIR" for frame in frames) / 60
    assert flight == pytest.approx(2 * math.sqrt(2 * height / GRAVITY), abs=0.02)
    assert min(frame.velocity.y for frame in frames) == pytest.approx(5 * move[1], abs=0.01)
    recording.check()


@pytest.mark.parametrize(("early", "jumps"), [(1, 1), (12, 1), (14, 0)])
def test_a_press_before_landing_counts_for_a_fifth_of_a_second(early, jumps):
    floor()
    rig = character((0, 0, 1))
    first_on_ground = next(i for i, frame in enumerate(run(rig, 1)) if landed(frame)) + 1
    with api.Simulation(rig) as sim:
        hold(sim, (first_on_ground - early) / 60)
        assert jumps_in([sim.step(jump=True), *hold(sim, 0.6)]) == jumps


@pytest.mark.parametrize(("late", "jumps"), [(1, 1), (12, 1), (14, 0)])
def test_a_press_after_running_off_an_edge_counts_for_a_fifth_of_a_second(late, jumps):
    block((-5, 5), (-5, 1), (-9, 0))
    with api.Simulation(character(edge_guard=False)) as sim:
        until(sim, lambda frame: frame.state == "AIR", move=(0, 1))
        hold(sim, (late - 1) / 60, move=(0, 1))
        frames = [sim.step(jump=True), sim.step(), sim.step(jump=True), *hold(sim, 0.3)]
    assert jumps_in(frames) == jumps


@pytest.mark.parametrize("control", [0, 0.3, 1])
def test_air_control_mixes_the_take_off_velocity_with_the_stick(control):
    floor()
    with api.Simulation(character(air_control=control)) as sim:
        hold(sim, 1, move=(0, 1))
        sim.step(move=(0, 1), jump=True)
        velocity = hold(sim, 0.6, move=(1, 0))[-1].velocity
    assert velocity.xy[:] == pytest.approx((5 * control, 5 * (1 - control)), abs=0.01)


def test_a_ceiling_cuts_a_jump_short():
    floor()
    block((-5, 5), (-5, 5), (2, 3))
    frames = run(character(), 1.5, jump=True)
    assert max(frame.position.z for frame in frames) == pytest.approx(0.3, abs=0.01)
    assert frames[-1].state == "GROUND"


def test_jumping_does_not_climb_a_steep_slope():
    floor()
    prism([(0, 0), (6, 8), (6, 0)])
    with api.Simulation(character((0, -1, 0), air_control=1)) as sim:
        frames = [sim.step(move=(0, 1), jump=step % 10 == 0) for step in range(400)]
    assert max(frame.position.z for frame in frames) < 1.5


def roofs(gap, rise, degrees=0.0, depth=8.0):
    solids = [block((-9, 9), (-9, 0), (-9, 0)), block((-9, 9), (gap, gap + depth), (-9, rise))]
    turn(solids, degrees)
    return solids


@pytest.mark.parametrize("running", [False, True])
@pytest.mark.parametrize("rise", [0.5, 0, -2])
@pytest.mark.parametrize(
    ("gap", "degrees", "depth"), [(1, 0, 8), (1, 20, 0.8), (2, 75, 8), (3, 190, 1), (4, 33, 8)]
)
def test_gap_jumps_land_on_the_far_side_and_touch_nothing(gap, degrees, depth, rise, running):
    solids = roofs(gap, rise, degrees, depth)
    rig = character(turned((0, -4 if running else -0.3, 0), degrees), degrees)
    with api.Simulation(rig) as sim:
        recording, move = Recording(sim, rig, solids), (0, running)
        until(recording, lambda f: turned(f.position, -degrees).y > -0.9, move=move)
        assert recording.step(move=move, jump=True).action == "GapJump"
        frames = until(recording, landed)
        end = turned(hold(recording, 0.6)[-1].position, -degrees)
    assert gap < end.y < gap + depth and end.z == pytest.approx(rise, abs=1e-3)
    flight = [frame.velocity for frame in frames if frame.state == "AIR"]
    for before, after in pairwise(flight):
        assert (after - before)[:] == pytest.approx((0, 0, -GRAVITY / 60), abs=1e-3), "touched"
    assert flight[0].xy.length < 5.001 and max(frame.position.z for frame in frames) < 1.501
    if depth == 8:
        assert flight[0].xy.length == pytest.approx(5, abs=1e-3)
    recording.check()


@pytest.mark.parametrize(
    ("gap", "settings", "action"),
    [
        (2, {}, "GapJump"),
        (9, {}, "JumpDown"),
        (4.1, {}, "JumpDown"),
        (3.5, {"run_speed": 2.5}, "JumpDown"),
        (2, {"run_speed": 2.5}, "GapJump"),
        (2, {"edge_guard": False}, None),
    ],
)
def test_jump_at_an_edge(gap, settings, action):
    roofs(gap, 0)
    frame = run(character((0, -0.3, 0), **settings), 1 / 60, jump=True)[0]
    assert (frame.action, frame.state) == (action, "ACTION" if action else "AIR")


def test_no_gap_jump_into_a_beam():
    roofs(3, 0)
    block((-9, 9), (1.4, 1.6), (1.7, 6))
    assert run(character((0, -0.3, 0)), 1 / 60, jump=True)[0].action == "JumpDown"


@pytest.mark.parametrize("holds_jump", [True, False])
def test_hands_that_pass_a_point_catch_it_with_jump_held(holds_jump):
    wall = Wall()
    wall.block((-5, 5), (0, 3), (0, 9))
    point = wall.hold(0, 4)
    rig = wall.finish(25, start=(0, -0.5, 4))
    with api.Simulation(rig) as sim:
        recording = Recording(sim, rig, wall.solids)
        end = hold(recording, 2, jump=holds_jump)[-1]
    assert end.state == ("HANG" if holds_jump else "GROUND")
    if holds_jump:
        assert max(grip_misses(recording, point)) < 0.01
        recording.check()


def test_a_low_wall_is_not_caught_without_room_for_the_legs():
    wall = Wall()
    wall.block((-5, 5), (0, 3), (-5, 0.6))
    wall.point(0, 0.6)
    frames = run(wall.finish(start=(0, -0.4, 1.5)), 1, jump=True)
    assert "AirCatch" not in actions_in(frames) and "HANG" not in {f.state for f in frames}


def test_a_point_just_released_is_not_caught_but_the_next_one_is():
    wall = Wall()
    wall.block((-5, 5), (0, 3), (0, 9))
    upper, lower = wall.hold(0, 7), wall.hold(0, 4.5)
    rig = wall.finish(start=(0, -0.5, 5.2))
    with api.Simulation(rig) as sim:
        recording = Recording(sim, rig)
        grab(recording)
        assert max(grip_misses(recording, upper)) < 0.01
        recording.step(drop=True)
        until(recording, lambda frame: frame.state == "HANG", move=(0, 1), jump=True)
        assert max(grip_misses(recording, lower)) < 0.01


@pytest.mark.parametrize(
    ("height", "move", "actions"), [(2.3, 1, []), (2.7, 1, ["LandingRoll"]), (2.7, 0, [])]
)
def test_a_landing_over_seven_metres_a_second_rolls_when_moving(height, move, actions):
    assert (math.sqrt(2 * GRAVITY * height) > 7) == (height > 2.5)
    solids, rig = [floor()], character((0, 0, height))
    with api.Simulation(rig) as sim:
        recording = Recording(sim, rig, solids)
        assert actions_in(hold(recording, 2, move=(0, move))) == actions
    recording.check()


@pytest.mark.parametrize(
    ("move", "action", "speed"), [(0, "Backstep", -3), (1, "Roll", 5), (0.3, "Roll", 3)]
)
def test_dodges_lock_input(move, action, speed):
    solids, rig = [floor()], character()
    with api.Simulation(rig) as sim:
        recording = Recording(sim, rig, solids)
        hold(recording, 0.6, move=(0, move))
        frames = [recording.step(move=(0, move), dodge=True)]
        frames += until(recording, lambda f: not f.action, move=(1, 0), dodge=True, jump=True)[:-1]
        assert not actions_in(hold(recording, 0.5, dodge=True)), "one press, one dodge"
    assert {frame.action for frame in frames} == {action}
    assert all(f.velocity[:] == pytest.approx((0, speed, 0), abs=0.01) for f in frames)
    recording.check()


def test_dodges_stop_at_walls_and_edges():
    solids = [block((-5, 5), (-0.6, 5), (-9, 0)), block((-5, 5), (1.5, 3), (0, 3))]
    rig = character()
    with api.Simulation(rig) as sim:
        recording = Recording(sim, rig, solids)
        assert -0.4 < hold(recording, 1, dodge=True)[-1].position.y < -0.3
        recording.step()
        recording.step(move=(0, 1), dodge=True)
        assert hold(recording, 1)[-1].position.y == pytest.approx(1.5 - 0.27, abs=0.01)
    recording.check(["depth"])


def test_every_state_and_action_is_entered_and_left():
    block((-5, 5), (-5, 0), (-1, 0))
    block((-5, 5), (0, 2), (-1, 1.2))
    block((-5, 5), (2, 9), (-1, 0))
    with api.Simulation(character((0, -0.5, 0))) as sim:
        frames = [
            sim.step(jump=True),
            *hold(sim, 2, move=(0, 1)),
            sim.step(jump=True),
            *hold(sim, 2),
        ]
    assert [frame.events for frame in frames if frame.events] == [
        ("exit:GROUND", "enter:ACTION", "enter:JumpUp"),
        ("exit:JumpUp", "exit:ACTION", "enter:GROUND"),
        ("exit:GROUND", "enter:ACTION", "enter:JumpDown"),
        ("exit:JumpDown", "exit:ACTION", "enter:AIR"),
        ("land", "exit:AIR", "enter:GROUND"),
    ]


@pytest.mark.parametrize("speed", [4.0, 5.6, 7.0])
@pytest.mark.parametrize("short", [0.15, 0.19, 0.22])
def test_steering_at_a_corner_that_is_out_of_reach_does_not_keep_the_body_up(speed, short):
    floor()
    block((0, 2), (0, 2), (0, 1 + short))
    rig = character((-0.5, -0.5, 0), run_speed=speed, jump_height=1.0, air_control=1.0)
    rig.parkour.actions.clear()
    flight = 2 * math.sqrt(2 / GRAVITY)
    for aim in ((0.0, 0.0), (0.05, 0.0), (0.1, 0.1), (-0.1, 0.1), (0.3, 0.02)):
        with api.Simulation(rig) as sim:
            frames = [sim.step(jump=True)]
            while not landed(frames[-1]):
                frames.append(sim.step(move=(Vector(aim) - frames[-1].position.xy).normalized()))
        assert frames[-1].position.z < 0.01
        assert len(frames) / 60 < flight + 0.15
