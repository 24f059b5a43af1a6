"""The Acceleration setting in Play, and in the level check."""

import math

import pytest
from mathutils import Vector

from parkour_addon import api
from support.blockout import actions_in, block, character, floor, hardest_push, hold, until

ACCELERATION = 7
LIMIT = ACCELERATION * 1.05


@pytest.fixture
def rig():
    return character(acceleration=ACCELERATION, camera_mode="FIXED")


def test_it_is_off_in_every_profile(rig):
    for profile in (
        "Parkour",
        "Freerunner",
        "Souls",
        "Platformer",
        "First Person",
        "Click to Move",
    ):
        rig.parkour.acceleration = ACCELERATION
        api.apply_profile(rig, profile)
        assert rig.parkour.acceleration == 0


def test_a_reversal_brakes_along_its_line_and_turns_at_a_standstill(rig):
    floor()
    with api.Simulation(rig) as sim:
        frames = hold(sim, 1, move=(0, 1)) + hold(sim, 2, move=(0, -1)) + hold(sim, 1)
    assert hardest_push(frames) < LIMIT
    assert frames[179].velocity.y == pytest.approx(-5, abs=0.05)
    assert frames[-1].velocity.length < 0.01
    assert all(
        f.facing.dot(f.velocity.xy.normalized()) > 0.5 for f in frames if f.velocity.length > 1
    )


def test_in_a_corner_the_body_faces_the_way_that_it_runs(rig):
    floor()
    with api.Simulation(rig) as sim:
        frames = hold(sim, 1, move=(0, 1)) + hold(sim, 1.3, move=(1, 0))
    assert hardest_push(frames) < LIMIT
    assert max(f.facing.angle(f.velocity.xy) for f in frames) < math.radians(10)
    assert frames[-1].velocity.x == pytest.approx(5, abs=0.05)


@pytest.mark.parametrize("smoothing", [0, 0.1, 0.6])
@pytest.mark.parametrize("distance", [0.5, 8])
def test_a_clicked_goal_is_reached_without_overshooting(rig, distance, smoothing):
    floor()
    rig.parkour.input_smoothing = smoothing
    with api.Simulation(rig) as sim:
        frames = [sim.step(goal=(0, distance, 0)), *hold(sim, 4)]
    assert max(frame.position.y for frame in frames) < distance + 0.005
    assert frames[-1].position.y == pytest.approx(distance, abs=0.03)
    assert hardest_push(frames) < LIMIT


@pytest.mark.parametrize("degrees", [0, 40, 70])
def test_the_edge_guard_brakes_in_time(rig, degrees):
    block((-2, 40), (-1, 5), (-9, 0))
    stick = (math.sin(math.radians(degrees)), math.cos(math.radians(degrees)))
    with api.Simulation(rig) as sim:
        frames = hold(sim, 4.5, move=stick)
    assert {frame.state for frame in frames} == {"GROUND"}
    assert max(frame.position.y for frame in frames) < 4.76
    assert frames[-1].position.y > 4.4
    assert hardest_push(frames) < LIMIT * 1.1


@pytest.mark.parametrize("jumps", [True, False])
def test_the_runner_keeps_its_speed_for_a_gap_and_is_still_stopped_at_it(rig, jumps):
    block((-2, 2), (-1, 6), (-9, 0))
    block((-2, 2), (9, 14), (-9, 0))
    with api.Simulation(rig) as sim:
        assert until(sim, lambda f: f.position.y > 5.2, move=(0, 1))[-1].velocity.y > 4.9
        frames = [sim.step(move=(0, 1), jump=jumps), *hold(sim, 1.3, move=(0, 1))]
    assert actions_in(frames) == ["GapJump"] * jumps
    assert frames[-1].position.y > 9 if jumps else frames[-1].position.y < 5.76


def test_a_wall_takes_the_speed_so_that_the_runner_leaves_it_at_once(rig):
    floor()
    block((-4, 4), (3, 4), (0, 5))
    with api.Simulation(rig) as sim:
        at_the_wall = hold(sim, 2, move=(0, 1))[-1].position
        assert (hold(sim, 0.7, move=(0, -1))[-1].position - at_the_wall).y < -0.5


def test_the_check_takes_the_run_up_that_a_long_jump_needs():
    block((-0.4, 0.4), (-3.6, 0.4), (-9, 0))
    block((-2, 2), (5.6, 10), (-9, 0))
    rig = character(acceleration=ACCELERATION, edge_guard=False, air_control=0)
    (goal,) = api.check_level(rig, goals=[Vector((0, 9, 0))]).goals
    assert goal.reached
