"""Each shipped profile: how it differs from the default, and that it can still vault and climb."""

import math

import pytest
from mathutils import Vector

from parkour_addon import api
from support.blockout import actions_in, block, character, floor, hold, run, until

PROFILES = ("Parkour", "Souls", "Platformer", "First Person", "Click to Move")
AHEAD = (0, 1)


def playing(profile, location=(0, 0, 0)):
    floor()
    rig = character(location)
    api.apply_profile(rig, profile)
    return rig


def lands(frame):
    return "land" in frame.events


def looking(frame):
    return frame.view.rotation @ Vector((0, 0, -1))


def take_off_speed(frames):
    return math.sqrt(2 * 9.81 * max(frame.position.z for frame in frames))


@pytest.mark.parametrize(
    ("profile", "plain", "with_shift"),
    [("Parkour", 5, 1.4), ("Souls", 1.4, 1.4 * 2.7), ("First Person", 6, 1.4)],
)
def test_speeds_with_and_without_shift(profile, plain, with_shift):
    with api.Simulation(playing(profile)) as sim:
        speeds = [hold(sim, 1, move=AHEAD, shift=shift)[-1].velocity.y for shift in (False, True)]
    assert speeds == pytest.approx((plain, with_shift), abs=0.01)


@pytest.mark.parametrize(
    ("profile", "height"), [("Parkour", 0.8), ("Platformer", 1.27), ("First Person", 2)]
)
def test_jump_height(profile, height):
    with api.Simulation(playing(profile)) as sim:
        frames = until(sim, lands, jump=True)
    assert max(frame.position.z for frame in frames) == pytest.approx(height, abs=0.01)


@pytest.mark.parametrize("profile", PROFILES)
def test_the_edge_guard(profile):
    block((-2, 2), (-1, 1), (0, 3))
    end = run(playing(profile, (0, 0, 3)), 1.5, move=AHEAD)[-1]
    assert (end.position.z > 2.99) == (profile in ("Parkour", "Click to Move"))


@pytest.mark.parametrize(("profile", "velocity"), [("Souls", (0, 3.78)), ("Platformer", (5, 0))])
def test_air_control_is_none_or_full(profile, velocity):
    rig = playing(profile)
    rig.parkour.camera_swing_delay = 10  # Input is relative to the camera.
    shift = rig.parkour.shift_runs
    with api.Simulation(rig) as sim:
        hold(sim, 1, move=AHEAD, shift=shift)
        sim.step(move=AHEAD, shift=shift, jump=True)
        flight = until(sim, lands, move=(1, 0), shift=shift)
    assert flight[-2].velocity.xy[:] == pytest.approx(velocity, abs=0.01)


def test_souls_jump_backsteps_when_standing_rolls_when_walking_and_jumps_when_running():
    def press(sim, **inputs):
        hold(sim, 0.6, **inputs)
        pressed = sim.step(jump=True, **inputs)
        return [pressed, *until(sim, lambda frame: frame.state == "GROUND", **inputs)]

    with api.Simulation(playing("Souls")) as sim:
        standing, walking = press(sim), press(sim, move=AHEAD)
        running = press(sim, move=AHEAD, shift=True)
    assert actions_in(standing) == ["Backstep"]
    assert standing[5].velocity[:] == pytest.approx((0, -3, 0), abs=0.01)
    assert actions_in(walking) == ["Roll"]
    assert (actions_in(running), running[0].state) == ([], "AIR")
    assert [take_off_speed(walking), take_off_speed(running)] == pytest.approx((3, 3), abs=0.02)


@pytest.mark.parametrize(
    ("profile", "impact", "rolls"),
    [("Souls", 4.8, False), ("Souls", 5.2, True), ("Platformer", 5.2, False)],
)
def test_souls_rolls_on_landing_at_over_five_metres_a_second(profile, impact, rolls):
    height = impact**2 / (2 * 9.81)
    block((-2, 2), (-1, 1), (0, height))
    with api.Simulation(playing(profile, (0, 0, height))) as sim:
        frames = until(sim, lands, move=AHEAD, shift=profile == "Souls")
    assert actions_in(frames) == ["LandingRoll"] * rolls


@pytest.mark.parametrize("profile", ["Parkour", "Platformer"])
def test_the_platformer_camera_has_three_rings_and_swings_back(profile):
    rig = playing(profile)
    rig.parkour.camera_collision = False
    with api.Simulation(rig) as sim:
        distances = [sim.step(look=(0, up)).view.distance for up in (90, -32.5, -90)]
        sim.step(look=(90, 0))
        off_centre = math.degrees(looking(hold(sim, 4)[-1]).xy.angle(AHEAD))
    if profile == "Platformer":
        assert distances == pytest.approx((2.5, 5, 7), abs=0.01)
        assert off_centre < 5
    else:
        assert (*distances, off_centre) == pytest.approx((5, 5, 5, 90), abs=0.01)


def test_first_person_looks_through_the_eyes_and_turns_the_body():
    frame = run(playing("First Person"), 0.5, look=(3, 0))[-1]
    assert (frame.view.eye - Vector((0, 0, 1.68))).length < 0.3
    assert (*frame.facing, *looking(frame).xy) == pytest.approx((1, 0, 1, 0), abs=1e-3)


def test_click_to_move_runs_to_a_goal_under_a_camera_that_never_turns():
    """The clicks themselves are in the window tests."""
    rig = playing("Click to Move")
    assert rig.parkour.click_to_move
    with api.Simulation(rig) as sim:
        frames = [sim.step(goal=(3, -2, 0)), *hold(sim, 1.8, look=(2, 2))]
    assert frames[-1].position[:] == pytest.approx((3, -2, 0), abs=0.05)
    assert frames[-1].velocity.length < 0.01
    assert all(frame.view.rotation == frames[0].view.rotation for frame in frames)


@pytest.mark.parametrize("profile", PROFILES)
def test_a_vault_a_wall_and_a_climb_by_holds(profile):
    rig = playing(profile)
    api.set_tag(block((-2, 2), (0.7, 0.8), (0, 1)), "Fence")
    block((-2, 2), (4, 9), (0, 2))
    tower = block((-2, 2), (7, 9), (2, 5.9))
    block((-0.5, 0.5), (6.9, 7), (4.62, 4.7))
    low = api.add_climb_point((0, 6.9, 4.7), (0, -1, 0), parent=tower)
    api.link(low, api.add_climb_point((0, 7, 5.9), (0, -1, 0), mount=True, parent=tower))
    with api.Simulation(rig) as sim:
        frames = until(sim, lambda frame: frame.state == "HANG", 12, move=AHEAD, jump=True)
        sim.step()
        frames += until(
            sim, lambda frame: "exit:ClimbFromHang" in frame.events, move=AHEAD, jump=True
        )
    assert actions_in(frames) == [
        "VaultFence",
        "ClimbUp",
        "IdleToHang",
        "HangHopUp",
        "ClimbFromHang",
    ]
    assert frames[-1].position.z == pytest.approx(5.9, abs=0.01)
