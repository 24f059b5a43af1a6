"""Bars and ropes, held against the closed forms of a pendulum."""

import math
from itertools import pairwise

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from support.blockout import actions_in, hold, until
from support.motion_limits import Recording
from support.rail_levels import RailLevel
from support.rail_scenes import DECK, FORWARD, on_a_rail

HIGH, GRAVITY = DECK + 2.4, 9.81


def over_a_pit(size=1.0):
    level = RailLevel(size)
    level.deck((-6, 0), DECK)
    return level


def on_the_ground(frame):
    return frame.state == "GROUND"


def period_of(swing, rest):
    """From its passes through the bottom. It also gives the widest swing between them."""
    passes = [
        index + (rest - before) / (after - before)
        for index, (before, after) in enumerate(pairwise(swing))
        if before < rest <= after
    ]
    between = swing[int(passes[0]) : int(passes[1])]
    return (passes[1] - passes[0]) / 60, (max(between) - min(between)) / 2


@pytest.mark.parametrize("size", [0.7, 1.5])
@pytest.mark.parametrize("rope", [0, 1.5, 5])
def test_the_period_is_that_of_a_pendulum_from_the_pivot_to_the_hips(rope, size):
    level = over_a_pit(size)
    level.rail("ROPE", (0, 0.4, DECK + 0.3), (0, 0.4, HIGH + rope), 0.02) if rope else level.bar(
        0.4, HIGH
    )
    rig = level.finish(start=(0, -0.3, DECK))
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig)
        until(run, on_a_rail, jump=True)
        # The catch leaves the body swinging, so it is measured as it passes under the pivot.
        count = len(hold(run, 2.5 + rope / 2))
        lowest = min(range(20 - count, 0), key=lambda index: run.head(index, "hips").z)
        rest = run.frames[lowest].position.y
        length = (HIGH + rope) * size - run.head(lowest, "hips").z
        hold(sim, 3 + rope, shift=True, **FORWARD)
        period, width = period_of([frame.position.y for frame in hold(sim, 11)], rest)
    angle = math.asin(width / length)
    assert angle > math.radians(10)
    expected = math.tau * math.sqrt(length / (GRAVITY * size)) * (1 + angle**2 / 16)
    assert period == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("speed", [2.5, 4.5])
@pytest.mark.parametrize("kind", ["BAR", "ROPE"])
def test_a_catch_keeps_its_speed_and_so_does_letting_go(kind, speed):
    level = RailLevel()
    level.bar(0, 2.95) if kind == "BAR" else level.rail(kind, (0, 0, 2.2), (0, 0, 7), 0.02)
    with api.Simulation(level.finish(start=(0, -6, 0), run_speed=speed, jump_height=1.0)) as sim:
        until(sim, lambda frame: frame.position.y > -0.8 - speed * 0.4, **FORWARD)
        until(sim, on_a_rail, jump=True, **FORWARD)
        swing = hold(sim, 0.35)
        assert swing[0].mode == kind
        assert swing[0].velocity.length == pytest.approx(speed, rel=0.15)
        flying = sim.step(drop=True)
    assert flying.state == "AIR"
    assert (flying.velocity - swing[-1].velocity).length < 0.45


def test_the_stick_pumps_and_a_swing_comes_to_rest():
    level = over_a_pit()
    level.bar(0.4, HIGH + 0.3)
    with api.Simulation(level.finish(start=(0, -0.3, DECK))) as sim:
        rest = until(sim, on_a_rail, jump=True)[-1].position
        assert max(frame.position.z for frame in hold(sim, 8, **FORWARD)) > rest.z + 0.5
        assert hold(sim, 20)[-1].velocity.length == 0


def test_hand_over_hand_along_a_bar_and_across_monkey_bars():
    level = over_a_pit()
    for index in range(7):
        level.bar(0.3 + 0.5 * index, HIGH, half=3)
    rig = level.finish(start=(0, -0.3, DECK))
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, level.solids)
        until(run, on_a_rail, jump=True)
        along = hold(run, 2, move=(1, 0))[30:]
        assert (along[-1].position - along[0].position).x * 60 / 89 == pytest.approx(0.8, rel=0.02)
        hold(run, 0.5)
        across = until(run, lambda frame: frame.position.y > 3.299, **FORWARD)
    assert "AIR" not in {frame.state for frame in across}
    assert 3.0 * 60 / len(across) == pytest.approx(0.8, rel=0.02)
    run.check()


@pytest.mark.parametrize("degrees", [0, 200])
@pytest.mark.parametrize("apart", [1.2, 2.5, 3.9])
def test_holding_forward_and_jump_crosses_a_row_of_bars(apart, degrees):
    level = over_a_pit()
    for index in range(3):
        level.bar(0.3 + apart * index, HIGH)
    level.deck((0.3 + apart * 3, 20), DECK)
    rig = level.finish(degrees, start=(0, -0.3, DECK))
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, level.solids)
        until(run, on_a_rail, jump=True, **FORWARD)
        end = level.local(until(run, on_the_ground, 9, jump=True, **FORWARD)[-1].position)
    assert end.z == pytest.approx(DECK) and end.y > apart * 3
    run.check()


@pytest.mark.parametrize(("gap", "is_crossed"), [(3.9, True), (4.5, False)])
def test_holding_jump_lets_go_only_for_a_landing_in_reach(gap, is_crossed):
    level = over_a_pit()
    level.bar(0.3, HIGH)
    level.deck((0.3 + gap, 12), DECK)
    with api.Simulation(level.finish(start=(0, -0.3, DECK))) as sim:
        end = hold(sim, 3, jump=True, **FORWARD)[-1]
    assert end.mode == ("GROUND" if is_crossed else "BAR") and end.position.z > DECK - 0.01


def test_it_turns_round_to_jump_back():
    level = over_a_pit()
    level.bar(2.5, HIGH)
    rig = level.finish(start=(0, -3, DECK))
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, level.solids)
        until(run, lambda frame: frame.position.y > -0.9, **FORWARD)
        run.step(jump=True, **FORWARD)
        until(run, on_a_rail)
        end = until(run, on_the_ground, jump=True, move=(0, -1))[-1]
    assert end.position.z == pytest.approx(DECK) and end.facing.y < -0.9
    run.check()


def test_a_swing_stops_at_a_wall():
    level = over_a_pit()
    level.bar(2.5, HIGH)
    level.block((-3, 3), (3.2, 4), (0, 9))
    rig = level.finish(start=(0, -3, DECK))
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, level.solids)
        until(run, lambda frame: frame.position.y > -0.9, **FORWARD)
        run.step(jump=True, **FORWARD)
        assert hold(run, 3)[-1].mode == "BAR"
    run.check()


def test_a_rope_is_climbed_at_its_speed_and_left_by_a_ledge():
    level = RailLevel()
    level.house(5)
    level.rail("ROPE", (0, -0.3, 0.5), (0, -0.3, 7), 0.02)
    rig = level.finish(start=(0, -1, 0))
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, level.solids[:-1])
        until(run, on_a_rail, jump=True)
        up = hold(run, 2.5, **FORWARD)[30:]
        assert (up[-1].position - up[0].position).z * 60 / 119 == pytest.approx(0.6, rel=0.02)
        assert until(run, on_the_ground, **FORWARD)[-1].position.z == pytest.approx(5)
    run.check()


def test_the_hands_stay_on_the_rope_that_is_shown():
    level = over_a_pit()
    curve = level.rail("ROPE", (0, 0.4, DECK + 0.3), anchor := Vector((0, 0.4, 9)), 0.02)
    rig = level.finish(start=(0, -0.3, DECK))
    down = curve.matrix_world.to_quaternion().conjugated() @ Vector((0, 0, -1))
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig)
        until(run, on_a_rail, jump=True)
        widest = 0
        for _ in range(240):
            run.step(shift=True, move=(0.6, 0.8))
            line, hand = (
                curve.matrix_world.to_quaternion() @ down,
                run.pad(-1, "left_hand") - anchor,
            )
            assert hand.cross(line).length < 0.035
            widest = max(widest, hand.xy.length)
        assert widest > 0.6
        sim.step(drop=True)
        assert sim.step().swings and not hold(sim, 6)[-1].swings
    assert actions_in(run.frames) == ["Rope"]


@pytest.mark.parametrize("end", [0.3, 1.0, 1.4])
def test_a_runner_grabs_a_short_rope_and_does_not_slide_under_it(end):
    level = RailLevel()
    level.rail("ROPE", (0, 0, end), (0, 0, 7), 0.03)
    with api.Simulation(level.finish(start=(0, -5, 0))) as sim:
        until(sim, lambda frame: frame.position.y > -1.1, **FORWARD)
        frames = until(sim, on_a_rail, jump=True, **FORWARD) + hold(sim, 3)
    assert "Slide" not in actions_in(frames)
    assert min(frame.view.distance for frame in frames) == pytest.approx(5, abs=0.01)


def test_a_press_of_drop_between_two_bars_waits_for_the_second():
    level = over_a_pit()
    for index in range(5):
        level.bar(0.3 + 0.5 * index, HIGH)
    with api.Simulation(level.finish(start=(0, -0.3, DECK))) as sim:
        until(sim, on_a_rail, jump=True)
        assert hold(sim, 0.9, **FORWARD)[-1].state == "ACTION"
        sim.step(drop=True, **FORWARD)
        assert until(sim, lambda frame: frame.state == "AIR", 1, **FORWARD)[-1].position.y < 1.4


def test_a_rope_moves_from_the_catch_and_its_bake_ends_at_rest():
    level = RailLevel()
    level.rail("ROPE", (0, 0, 0.6), (0, 0, 6), 0.02)
    rig, rope, scene = level.finish(start=(0, -4, 0)), level.solids[-1], bpy.context.scene
    with api.Simulation(rig) as sim:
        until(sim, lambda frame: frame.position.y > -0.7, **FORWARD)
        assert until(sim, on_a_rail, jump=True, **FORWARD)[-5].swings
        hold(sim, 0.3)
        sim.step(drop=True)
        assert hold(sim, 0.2)[-1].swings
        take = sim.take()
    api.bake(rig, take)
    scene.frame_set(end := scene.frame_start + int(take.duration * scene.render.fps))
    assert rope.matrix_world.to_quaternion().angle > 0.1
    scene.frame_set(end + 6 * scene.render.fps)
    assert rope.matrix_world.to_quaternion().angle == pytest.approx(0, abs=1e-4)
