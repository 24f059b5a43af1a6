"""Ladders and pipes, judged by where Blender shows the hands and feet."""

import math
from itertools import pairwise

import pytest
from mathutils import Vector

from parkour_addon import api
from support.blockout import actions_in, hold, until
from support.motion_limits import Recording
from support.rail_levels import RUNG, RailLevel
from support.rail_scenes import FORWARD, on_a_rail

KINDS = ("LADDER", "PIPE")


def house_with(kind, height=5.0, parapet=0.0, size=1.0, **shape):
    level = RailLevel(size)
    level.house(height, parapet)
    (level.ladder if kind == "LADDER" else level.pipe)(shape.pop("top", height), **shape)
    return level


def on_the_ground(frame):
    return frame.state == "GROUND"


def rise_rate(frames):
    return (frames[-1].position.z - frames[0].position.z) * 60 / (len(frames) - 1)


@pytest.mark.parametrize("size", [0.67, 1.0, 1.6])
@pytest.mark.parametrize(("kind", "speed"), [("LADDER", 1.0), ("PIPE", 0.7)])
def test_it_climbs_and_slides_at_the_set_speeds(kind, speed, size):
    level = house_with(kind, 9.0, size=size)
    with api.Simulation(level.finish(37)) as sim:
        assert until(sim, on_a_rail, **FORWARD)[-1].mode == kind
        assert rise_rate(hold(sim, 5.5, **FORWARD)[20:]) == pytest.approx(speed * size, rel=0.02)
        down = hold(sim, 1, move=(0, -1))[25:]
        assert rise_rate(down) == pytest.approx(-speed * size, rel=0.02)
        sim.step(drop=True)
        assert rise_rate(hold(sim, 0.7)[18:]) == pytest.approx(-3 * size, rel=0.02)
        assert until(sim, on_the_ground)[-1].position.z == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize(("spacing", "lean"), [(0.2, 0), (0.27, 0.45), (0.33, 0.2), (0.4, 0)])
def test_hands_and_feet_are_on_the_real_rungs_wherever_it_stops(spacing, lean):
    level = RailLevel()
    level.house(6)
    _, rungs = level.ladder(6, spacing=spacing, lean=lean)
    rig = level.finish(start=(0, -1.2 - lean * 6, 0))
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, level.solids)
        until(run, on_a_rail, **FORWARD)
        for seconds in (0.9, 0.13, 0.52, 0.31):
            hold(run, seconds, **FORWARD)
            assert len(hold(run, 0.8)[-1].contacts) == 4
            for limb, _ in run.frames[-1].contacts:
                pad = run.pad(-1, limb)
                assert min((pad - rung).yz.length for rung in rungs) < RUNG + 0.01
                assert abs(pad.x) < 0.25
    run.check()


def test_a_line_drawn_on_the_wall_behind_a_ladder_still_finds_its_rungs():
    level = RailLevel()
    level.house(5)
    curve, rungs = level.ladder(5)
    curve.location.y += 0.12
    with api.Simulation(level.finish()) as sim:
        until(sim, on_a_rail, **FORWARD)
        hold(sim, 1, **FORWARD)
        targets = [target for _, target in hold(sim, 0.6)[-1].contacts]
    assert len(targets) == 4
    assert all(min((at - rung).yz.length for rung in rungs) < RUNG + 0.012 for at in targets)


@pytest.mark.parametrize(("past", "parapet"), [(-0.5, 0), (0, 0.5), (1.0, 0), (1.0, 1.1)])
@pytest.mark.parametrize("kind", KINDS)
def test_it_leaves_at_the_top_and_comes_back_down(kind, past, parapet):
    """`past` is how far the rail goes on over the edge."""
    level = house_with(kind, 3.6, parapet, top=3.6 + past)
    rig = level.finish(-110)
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, level.solids)
        until(run, on_a_rail, **FORWARD)
        top = level.local(until(run, on_the_ground, 9, **FORWARD)[-1].position)
        assert top.y > 0.2 and top.z == pytest.approx(3.6 - parapet, abs=0.01)
        hold(run, 0.3)
        hold(run, 0.7, move=(0, -0.3))
        run.step(drop=True)
        assert until(run, on_a_rail)[-1].mode == kind
        foot = level.local(until(run, on_the_ground, move=(0, -1))[-1].position)
        hold(run, 0.3)
    assert foot.y < -0.3 and foot.z == pytest.approx(0, abs=0.01)
    run.check()


@pytest.mark.parametrize("kind", KINDS)
def test_a_foot_out_of_reach_is_refused_with_its_height(kind):
    level = house_with(kind, 7, foot=3.1)
    with api.Simulation(level.finish(start=(0, -0.8, 0), jump_height=0.1)) as sim:
        refusal = sim.step(jump=True).refusal
    assert refusal.rule == "height" and refusal.limit == pytest.approx(2.85)
    assert 3.1 < refusal.measured < 3.7 and f"{refusal.measured:.2f} m" in refusal


@pytest.mark.parametrize("kind", KINDS)
def test_one_that_starts_high_is_jumped_to_and_slid_off(kind):
    level = house_with(kind, 7, foot=2.2)
    rig = level.finish(start=(0, -0.8, 0))
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, level.solids)
        assert until(run, on_a_rail, jump=True)[-1].mode == kind
        hold(run, 2, **FORWARD)
        run.step(drop=True)
        assert "AIR" in [frame.state for frame in until(run, on_the_ground)]
    run.check()


def test_it_stops_under_what_blocks_it():
    level = house_with("LADDER", 8)
    level.block((-1, 1), (-1.2, -0.3), (4, 4.2))
    rig = level.finish()
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, level.solids)
        assert hold(run, 5, **FORWARD)[-1].mode == "LADDER"
    assert 3.5 < run.head(-1, "head").z < 3.85
    run.check()


@pytest.mark.parametrize("degrees", [0, 143])
def test_it_goes_from_a_pipe_to_a_ledge_to_a_ladder(degrees):
    level = RailLevel()
    level.house(8, half=4)
    level.pipe(4.4, x=-2)
    api.link(level.hold(-0.8, 4), level.hold(0.6, 4))
    level.ladder(8, foot=3.3, x=2)
    rig = level.finish(degrees, start=(-2, -1.5, 0))
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, level.solids)
        hold(run, 5, **FORWARD)
        until(run, lambda frame: frame.mode == "LADDER", move=(1, 0), jump=True)
        assert until(run, on_the_ground, 9, **FORWARD)[-1].position.z == pytest.approx(8)
    assert list(dict.fromkeys(actions_in(run.frames)))[:3] == ["Pipe", "HangHopRight", "Ladder"]
    run.check()
    names = [name for _, name in api.find_route(rig, level.at(2, 1.5, 8)).moves()]
    assert names.index("Pipe") < names.index("Ladder")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("button", ["dodge", "jump"])
def test_it_ejects_onto_a_landing_behind(kind, button):
    level = house_with(kind, 8)
    level.block((-2, 2), (-6, -3), (3, 3.3))
    rig = level.finish()
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, level.solids)
        until(run, lambda frame: frame.position.z > 3.6, 9, **FORWARD)
        run.step(**{button: True})
        assert until(run, on_the_ground)[-1].position.z == pytest.approx(3.3)
    assert "Eject" in actions_in(run.frames)
    run.check()


@pytest.mark.parametrize("kind", KINDS)
def test_a_leap_over_a_gap_catches_it(kind):
    level = house_with(kind, 10, foot=3.5)
    level.deck((-8, -3), 4)
    rig = level.finish(start=(0.2, -6, 4))
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, level.solids)
        until(run, lambda frame: frame.position.y > -3.9, **FORWARD)
        run.step(jump=True, **FORWARD)
        assert until(run, on_a_rail)[-1].mode == kind
    run.check()


def test_running_past_or_beside_one_does_not_enter_it():
    level = house_with("LADDER")
    for start, way in (((-2, -0.5, 0), (1, 0)), ((0.7, -2, 0), (0, 1))):
        with api.Simulation(level.finish(start=start)) as sim:
            assert {frame.state for frame in hold(sim, 1, move=way)} == {"GROUND"}


def test_a_bent_pipe_is_followed():
    level = RailLevel()
    level.house(6)
    line = [(0, -0.1, 0), (0, -0.1, 2.4), (0.4, -0.1, 3.2), (0.4, -0.1, 5.9)]
    level.rods(pairwise(line), 0.05, "Pipe")
    api.add_rail(line, "PIPE", (0, -1, 0)).parkour_rail.radius = 0.05
    rig = level.finish()
    with api.Simulation(rig) as sim:
        run = Recording(sim, rig, level.solids)
        until(run, on_a_rail, **FORWARD)
        end = until(run, on_the_ground, 12, **FORWARD)[-1].position
    assert math.dist(end, Vector((0.4, 0.3, 6))) < 0.2
    run.check()


def test_the_hints_name_only_keys_that_work():
    with api.Simulation(house_with("LADDER", 7, top=4).finish()) as sim:
        until(sim, on_a_rail, **FORWARD)
        assert {hint.label for hint in sim.runner.hints()} == {"Climb", "Slide Down", "Eject"}
        hold(sim, 4, **FORWARD)
        assert {hint.label for hint in sim.runner.hints()} == {"Slide Down", "Eject"}


@pytest.mark.parametrize("degrees", [0, 70])
def test_a_ladder_through_a_hatch_is_left_at_its_rim_and_taken_from_every_side(degrees):
    level = RailLevel()
    level.house(7)
    level.ladder(4.5)
    for x, y in (((-2.5, -0.48), (-3, 0)), ((0.48, 2.5), (-3, 0)), ((-0.48, 0.48), (-3, -1.05))):
        level.block(x, y, (3.3, 3.5))
    rig = level.finish(degrees)
    with api.Simulation(rig) as sim:
        until(sim, on_a_rail, **FORWARD)
        assert until(sim, on_the_ground, **FORWARD)[-1].position.z == pytest.approx(3.5)
    for x, y in ((0.9, -0.6), (-0.9, -0.6), (0, -1.5)):
        rig.location = level.at(x, y, 3.5)
        with api.Simulation(rig) as sim:
            sim.step(drop=True)
            assert until(sim, on_a_rail)[-1].mode == "LADDER"


@pytest.mark.parametrize("x", [-0.75, 0.75])
def test_one_that_sticks_up_past_the_edge_is_taken_from_either_side(x):
    with api.Simulation(house_with("LADDER", 4, top=5).finish(start=(x, 0.5, 4))) as sim:
        sim.step(drop=True)
        assert until(sim, on_a_rail)[-1].mode == "LADDER"


@pytest.mark.parametrize("kind", ["PIPE", "ROPE"])
def test_a_level_foot_or_neck_does_not_stop_the_check(kind):
    level = RailLevel()
    level.house(6)
    line = [(0.6, -0.3, 0.1), (0, -0.3, 0.1), (0, -0.3, 5.5), (0, -0.3, 5.9), (0.4, -0.3, 5.9)]
    api.add_rail(line, kind, (0, -1, 0))
    assert api.check_level(level.finish(), goals=[(0, 1.5, 6)]).goals[0].reached
