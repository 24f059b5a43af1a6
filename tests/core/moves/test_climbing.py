"""Climbing through the API, measured on the evaluated armature."""

import math
from itertools import pairwise

import pytest

from parkour_addon import api
from support.blockout import actions_in, hold, hold_jump, until
from support.motion_limits import Recording
from support.walls import EDGE, Wall, grab, grip_misses, take


def ledge(braced=True, **options):
    wall = Wall(**options)
    wall.block((-5, 5), (0, 3), (0 if braced else EDGE - 0.3, EDGE))
    return wall


def tall_wall():
    wall = Wall()
    wall.block((-5, 5), (0, 3), (0, 9))
    return wall


@pytest.mark.parametrize("braced", [True, False])
@pytest.mark.parametrize(("gap", "degrees"), [(0.3, 0), (0.5, 37), (0.7, 200)])
def test_a_held_direction_chains_shimmies_with_no_drift(gap, degrees, braced):
    wall = ledge(braced)
    points = [wall.point(index * gap, EDGE) for index in range(5)]
    for pair in pairwise(points):
        api.link(*pair, kind="MOVE")
    rig = wall.finish(degrees)
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, wall.solids)
        grab(run)
        for move, name, last in ((1, "ShimmyRight", -1), (-1, "ShimmyLeft", 0)):
            frames = until(run, lambda frame: frame.state == "HANG", move=(move, 0))
            assert actions_in(frames) == [name] * 4
            assert max(grip_misses(run, points[last])) < 0.01
    run.check()


HOPS = {
    (0, 1): "HangHopUp",
    (1, 1): "HangHopUp",
    (1, 0): "HangHopRight",
    (-1, 0): "HangHopLeft",
    (-1, 1): "HangHopUp",
}
BACK = {"HangHopUp": "HangHopDown", "HangHopRight": "HangHopLeft", "HangHopLeft": "HangHopRight"}


@pytest.mark.parametrize("direction", HOPS)
@pytest.mark.parametrize(("length", "degrees"), [(0.6, 90), (1.2, 0), (1.8, 143)])
def test_hops_end_on_the_grips_both_ways(direction, length, degrees):
    wall = tall_wall()
    right, up = (part * length / math.hypot(*direction) for part in direction)
    start, end = wall.hold(0, EDGE), wall.hold(right, EDGE + up)
    api.link(start, end)
    rig = wall.finish(degrees, start=(0, -0.7, 0))
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, wall.solids)
        grab(run)
        assert run.step(move=direction).state == "HANG", "a Jump link needs Jump"
        assert actions_in(take(run, move=direction, jump=True)) == [HOPS[direction]]
        assert max(grip_misses(run, end)) < 0.01
        back = take(run, move=(-direction[0], -direction[1]), jump=True)
        assert actions_in(back) == [BACK[HOPS[direction]]]
        assert max(grip_misses(run, start)) < 0.01
    run.check()


@pytest.mark.parametrize("kind", ["MOVE", "JUMP"])
def test_without_ik_the_matched_hand_still_arrives(kind):
    wall = ledge()
    start, end = wall.point(0, EDGE), wall.point(0.7 if kind == "MOVE" else 1.7, EDGE)
    api.link(start, end, kind=kind)
    rig = wall.finish(20, use_ik=False)
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig)
        grab(run)
        first = len(run.frames)
        take(run, move=(1, 0), jump=True)
    grip = dict(run.frames[-1].contacts)["right_hand"]
    arrival = next(
        index
        for index, frame in enumerate(run.frames[first:], first)
        if any((target - grip).length < 1e-3 for _, target in frame.contacts)
    )
    assert (run.pad(arrival, "right_hand") - grip).length < 0.01


@pytest.mark.parametrize("braced", [True, False])
@pytest.mark.parametrize("corner", ["outer", "inner"])
def test_shimmies_round_corners(corner, braced):
    wall, bottom = Wall(), 0 if braced else EDGE - 0.3
    if corner == "outer":
        wall.block((-4, 0.3), (0, 3), (bottom, EDGE))
        end = wall.point(0.3, EDGE, y=0.3, normal=(1, 0, 0))
    else:
        wall.block((-4, 3), (0, 3), (bottom, EDGE))
        wall.block((0.45, 3), (-3, 0.1), (bottom, EDGE))
        end = wall.point(0.45, EDGE, y=-0.45, normal=(-1, 0, 0))
    start = wall.point(0, EDGE)
    api.link(start, end, kind="MOVE")
    rig = wall.finish(10, start=(-0.1, -0.6, 0))
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, wall.solids)
        grab(run)
        assert actions_in(take(run, move=(1, 0))) == ["ShimmyRight"]
        assert max(grip_misses(run, end)) < 0.01
        assert actions_in(take(run, move=(-1, 0))) == ["ShimmyLeft"]
        assert max(grip_misses(run, start)) < 0.01
    run.check()


@pytest.mark.smoke
@pytest.mark.parametrize("braced", [True, False])
@pytest.mark.parametrize("size", [1.2 / 1.8, 1, 3 / 1.8])
def test_every_size_grabs_mounts_lowers_and_lets_go(size, braced):
    wall = ledge(braced, size=size)
    point = wall.point(0, EDGE, mount=True)
    rig = wall.finish(37)
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, wall.solids)
        hang = grab(run)
        assert len(hang.contacts) == (4 if braced else 2)
        top = take(run, move=(0, 1))[-1]
        assert (top.state, top.position.z) == ("GROUND", pytest.approx(EDGE * size, abs=1e-3))
        hold(run, 0.3, move=(0, 0.3))
        hold(run, 0.6, move=(0, -0.1))
        assert take(run, drop=True)[-1].state == "HANG"
        assert max(grip_misses(run, point)) < 0.01
        run.step(drop=True)
        assert until(run, lambda frame: frame.state == "GROUND")[-1].position.z < 1e-3
        hold(run, 0.5)
    assert actions_in(run.frames) == ["IdleToHang", "ClimbFromHang", "DropToHang", "JumpFromHang"]
    run.check()


@pytest.mark.parametrize("facing", [0, 40])
@pytest.mark.parametrize("height", [1.5, 2.2, 2.85])
def test_grabs_across_the_band(height, facing):
    wall = tall_wall()
    point = wall.hold(0, height)
    rig = wall.finish(start=(0.3, -0.8, 0), facing=facing)
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, wall.solids)
        grab(run)
        assert max(grip_misses(run, point)) < 0.01
        take(run, drop=True)
        hold(run, 1.2)
    assert run.frames[-1].state == "GROUND"
    run.check()


def test_a_running_grab_needs_only_jump_held():
    wall = ledge()
    wall.point(0, EDGE, mount=True)
    rig = wall.finish(start=(0, -4, 0))
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, wall.solids)
        hold_jump(sim)
        frames = until(run, lambda frame: frame.state == "HANG", move=(0, 1), jump=True)
        frames += hold(run, 0.2, move=(0, 1), jump=True)
        assert (actions_in(frames), frames[-1].state) == (["IdleToHang"], "HANG"), "up waits"
        run.step()
        assert run.step(move=(0, 1)).action == "ClimbFromHang"
    run.check()


def test_a_point_out_of_reach_is_explained():
    wall = tall_wall()
    wall.hold(0, 3.0)
    with api.Simulation(wall.finish()) as sim:
        assert "3.00 m up; a grab allows 1.50 to 2.85" in sim.step(jump=True).refusal


def test_a_wall_that_climb_up_can_take_is_climbed():
    wall = Wall()
    wall.block((-5, 5), (0, 3), (0, 2.4))
    wall.point(0, 2.4)
    with api.Simulation(wall.finish()) as sim:
        assert sim.step(jump=True).action == "ClimbUp"


def test_a_short_hold_brings_the_hands_together():
    wall = tall_wall()
    wall.hold(0, EDGE, width=0.3)
    with api.Simulation(wall.finish()) as sim:
        grips = dict(grab(sim).contacts)
    assert -0.13 < grips["left_hand"].x < -0.04 and 0.04 < grips["right_hand"].x < 0.13


def test_input_takes_the_exact_link_then_the_same_y_then_the_same_x():
    wall = tall_wall()
    start = wall.hold(0, EDGE)
    for x, z in ((1, 1), (1.2, 0), (-1, -1)):
        api.link(start, wall.hold(x, EDGE + z), two_way=False)
    rig = wall.finish(start=(0, -0.7, 0))

    def reached(move):
        with api.Simulation(rig) as sim:
            grab(sim)
            grips = dict(take(sim, move=move, jump=True)[-1].contacts)
            assert "No link" in sim.step(move=(-move[0], -move[1]), jump=True).refusal
        middle = (grips["left_hand"] + grips["right_hand"]) / 2
        return round(middle.x, 2), round(middle.z - EDGE, 2)

    assert reached((1, 0)) == (1.2, 0)
    assert reached((-1, 1)) == (1, 1)
    assert reached((1, -1)) == (-1, -1)
    assert reached((-1, 0)) == (-1, -1)


@pytest.mark.parametrize("roofed", [False, True])
def test_mounting_wins_over_an_upward_link_where_there_is_room(roofed):
    wall = ledge()
    wall.block((-5, 5), (0, 3), (EDGE + 0.9, EDGE + 1.2) if roofed else (EDGE + 3, EDGE + 3.2))
    api.link(wall.point(0, EDGE, mount=True), wall.point(0, EDGE + 1.2))
    with api.Simulation(wall.finish()) as sim:
        grab(sim)
        if roofed:
            assert "No room" in sim.step(move=(0, 1)).refusal
        assert sim.step(move=(0, 1), jump=True).action == (
            "HangHopUp" if roofed else "ClimbFromHang"
        )


def test_a_blocked_link_is_refused_by_name():
    wall = tall_wall()
    api.link(wall.hold(0, EDGE), wall.hold(1.7, EDGE))
    wall.block((0.8, 0.9), (-2, 0), (0, 9))
    with api.Simulation(wall.finish()) as sim:
        grab(sim)
        frame = sim.step(move=(1, 0), jump=True)
    assert frame.state == "HANG" and wall.solids[-1].name in frame.refusal


def test_drop_needs_a_fresh_press():
    wall = ledge()
    wall.point(0, EDGE)
    with api.Simulation(wall.finish(start=(0, 0.7, EDGE), facing=180)) as sim:
        frames = hold(sim, 3, drop=True)
    assert (actions_in(frames), frames[-1].state) == (["DropToHang"], "HANG")


@pytest.mark.parametrize("rise", [1.0, 1.1, 1.2, 1.25, 1.3, 1.35, 1.4, 1.5])
@pytest.mark.parametrize("flush", [False, True])
def test_the_feet_find_room_beside_the_hold_that_the_hands_left(rise, flush):
    wall = Wall()
    wall.block((-5, 5), (0, 3), (0, EDGE + rise if flush else 9))
    start = wall.hold(0, EDGE)
    end = wall.point(0, EDGE + rise) if flush else wall.hold(0, EDGE + rise)
    api.link(start, end)
    rig = wall.finish(start=(0, -0.7, 0))
    with api.Simulation(rig) as sim:
        grab(sim)
        run = Recording(sim, rig, wall.solids)
        take(run, move=(0, 1), jump=True)
        assert max(grip_misses(run, end)) < 0.01
        take(run, move=(0, -1), jump=True)
    run.check()
