"""A roof whose edge is at y = 0, with the drop towards +Y."""

import math

import pytest

from parkour_addon import api
from support.blockout import (
    actions_in,
    block,
    character,
    floor,
    hold,
    hold_jump,
    run,
    turn,
    turned,
    until,
)
from support.motion_limits import Recording


def roof(height, bottomless=False):
    return [block((-30, 30), (-20, 0), (0, height), "Roof"), *([] if bottomless else [floor()])]


@pytest.mark.parametrize("heading", [0, 30, 55])
@pytest.mark.parametrize(("bottomless", "degrees"), [(False, 0), (True, 110)])
def test_the_character_stops_with_both_feet_on_the_roof(heading, bottomless, degrees):
    turn(roof(3, bottomless), degrees)
    rig = character(turned((0, -3, 3), degrees), degrees + heading)
    with api.Simulation(rig) as sim:
        recording = Recording(sim, rig)
        frames = hold(recording, 3, move=(0, 1))
    assert {frame.state for frame in frames} == {"GROUND"} and frames[-1].velocity.length < 0.01
    for foot in ("left_foot", "right_foot"):
        sole = turned(recording.pad(-1, foot), -degrees)
        assert -0.6 < sole.y < 0 and sole.z == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize("heading", [62, 75, -88])
def test_at_a_glancing_angle_it_runs_along_the_edge(heading):
    roof(3)
    frames = run(character((0, -0.5, 3), heading), 3, move=(0, 1))
    assert all(frame.state == "GROUND" and frame.position.y < -0.15 for frame in frames)
    assert frames[-1].velocity.x == pytest.approx(-math.copysign(5, heading), abs=0.1)


def test_running_along_an_edge_stops_at_the_roof_corner():
    roof(3)
    end = run(character((-27, -0.4, 3), 70), 3, move=(0, 1))[-1]
    assert end.state == "GROUND" and end.position.x > -29.8 and end.position.y < -0.2


def test_coasting_does_not_carry_it_over():
    roof(3)
    with api.Simulation(character((0, -9, 3), input_smoothing=1.0)) as sim:
        until(sim, lambda frame: frame.position.y > -1, move=(0, 1))
        assert {frame.state for frame in hold(sim, 2)} == {"GROUND"}


def test_facing_away_it_turns_on_the_spot_first():
    roof(3)
    frames = run(character((0, -0.45, 3), 180), 0.5, move=(0, -1))
    turning = [frame for frame in frames if frame.facing.y < math.cos(math.radians(80))]
    assert len(turning) >= 11 and all(frame.velocity.length == 0 for frame in turning)
    assert frames[-1].facing.y == pytest.approx(1)


@pytest.mark.parametrize(
    ("height", "moves"), [(0.5, []), (0.75, []), (0.8, ["JumpDown"]), (1.0, ["JumpDown"])]
)
def test_small_drops_are_run_off_or_jumped_by_themselves(height, moves):
    roof(height)
    frames = run(character((0, -2, height)), 2.5, move=(0, 1))
    assert actions_in(frames) == moves
    assert (frames[-1].state, frames[-1].position.z) == ("GROUND", pytest.approx(0, abs=1e-4))


@pytest.mark.parametrize("height", [1.1, 4])
@pytest.mark.parametrize("heading", [0, 45])
def test_a_deep_drop_takes_a_fresh_press_and_lands_without_sliding(height, heading):
    solids = roof(height)
    rig = character((0, -3, height), heading)
    with api.Simulation(rig) as sim:
        hold_jump(sim)
        recording = Recording(sim, rig, solids)
        assert not actions_in(hold(recording, 2, move=(0, 1), jump=True)), "Jump is only held"
        recording.step()
        assert recording.step(jump=True).action == "JumpDown"
        flight = until(recording, lambda frame: "land" in frame.events)
        assert flight[-2].velocity.xy.length == pytest.approx(2.5, abs=1e-3)
        landed = len(recording.frames) + 2
        assert all(f.position == flight[-1].position for f in hold(recording, 0.33, move=(1, 0)))
        for foot in ("left_foot", "right_foot"):
            assert (recording.pad(-1, foot) - recording.pad(landed, foot)).length < 0.01
        assert hold(recording, 0.3, move=(1, 0))[-1].velocity.length > 4
    recording.check()


def test_no_jump_down_beyond_fifty_degrees_or_through_a_rail():
    roof(0.9)
    assert not actions_in(run(character((0, -2, 0.9), 55), 2, move=(0, 1)))
    api.set_tag(block((5, 9), (-0.05, 0), (1.85, 1.9)), "NoClimb")
    assert not actions_in(run(character((7, -2, 0.9)), 2, move=(0, 1), jump=True))


def test_the_drop_is_measured_across_one_face():
    floor()
    for tier in range(4):
        block((-9, 9), (-9, tier * 0.3), (0, 2 - tier * 0.5))
    frames = run(character((0, -1, 2)), 4, move=(0, 1), shift=True)
    assert not actions_in(frames) and frames[-1].position.z < 1e-4


def test_cracks_and_narrow_beams_are_walked():
    for plank in range(12):
        block((-0.15, 0.15), (plank * 0.5 - 0.3, plank * 0.5 + 0.1), (2.9, 3))
    frames = run(character((0, 0, 3)), 4, move=(0, 1), shift=True)
    assert {frame.state for frame in frames} == {"GROUND"} and frames[-1].position.y > 5


def test_with_the_guard_off_it_runs_off_the_edge():
    roof(3)
    frames = run(character((0, -2, 3), edge_guard=False), 1, move=(0, 1))
    assert not actions_in(frames) and frames[-1].state == "AIR"
    assert frames[-1].velocity.y == pytest.approx(5, abs=0.05)
