"""The three cameras, and running to a goal."""

import math

import pytest
from mathutils import Vector

from parkour_addon import api
from support.blockout import block, character, floor, hold, run
from support.motion_limits import Recording


def looking(view):
    return view.rotation @ Vector((0, 0, -1))


def test_speed_inversion_and_framing():
    floor()
    rig = character(
        camera_speed_x=2, camera_invert_x=True, camera_invert_y=True, camera_offset_x=0.5
    )
    view = run(rig, 1 / 60, look=(45, 15))[0].view
    assert looking(view)[:] == pytest.approx((-math.cos(math.pi / 6), 0, -0.5), abs=1e-4)
    assert view.focus[:] == pytest.approx((0, 0.5, 1), abs=1e-4)


@pytest.mark.parametrize(("look", "distance"), [(90, 2.5), (2.5, 5), (-90, 7)])
def test_three_rings(look, distance):
    floor()
    rig = character(camera_rings=True, camera_collision=False)
    assert run(rig, 1 / 60, look=(0, look))[0].view.distance == pytest.approx(distance, abs=1e-3)


@pytest.mark.parametrize("swings", [False, True])
def test_the_orbit_swings_back_behind(swings):
    floor()
    with api.Simulation(character(camera_swings_back=swings)) as sim:
        sim.step(look=(90, 0))
        assert looking(hold(sim, 0.95)[-1].view).y == pytest.approx(0, abs=1e-4)
        angle = math.degrees(looking(hold(sim, 3.05)[-1].view).xy.angle((0, 1)))
    assert angle == pytest.approx(90 * math.exp(-3) if swings else 90, abs=0.2)


def test_first_person_turns_the_body_strafes_and_hides_the_head():
    floor()
    rig = character(camera_mode="FIRST_PERSON")
    with api.Simulation(rig) as sim:
        recording = Recording(sim, rig)
        assert recording.step(look=(90, 0)).facing[:] == pytest.approx((1, 0), abs=1e-5)
        end = hold(recording, 1, move=(1, 0))[-1]
        assert (*end.facing, *end.velocity.xy) == pytest.approx((1, 0, 0, -5), abs=1e-3)
        for look, pitch in ((2, 45), (-3, -45)):
            view = hold(recording, 1, look=(0, look), move=(0, -1))[-1].view
            assert math.degrees(math.asin(looking(view).z)) == pytest.approx(pitch, abs=0.01)
    for index, frame in enumerate(recording.frames):
        skull = recording.head(index, "head") + Vector((0, 0, 0.09))
        assert 0.11 < (frame.view.eye - skull).dot(frame.facing.to_3d()) < 0.3


def test_first_person_eyes_stay_out_of_a_wall():
    floor()
    block((-5, 5), (3, 4), (0, 4))
    frames = run(character(camera_mode="FIRST_PERSON"), 2, move=(0, 1))
    assert max(frame.view.eye.y for frame in frames) < 2.95


def test_the_fixed_camera_follows_without_turning():
    floor()
    frames = run(character(camera_mode="FIXED"), 1, move=(1, 0), look=(3, 3))
    for frame in frames:
        angle = math.radians(40)
        offset = (0, -5 * math.cos(angle), 1 + 5 * math.sin(angle))
        assert (frame.view.eye - frame.position)[:] == pytest.approx(offset, abs=1e-3)


def test_a_press_cycles_the_camera():
    floor()
    with api.Simulation(character()) as sim:
        modes = [sim.step(switch_camera=step % 3 < 2).view.mode for step in range(7)]
    assert modes == ["FIRST_PERSON"] * 3 + ["FIXED"] * 3 + ["ORBIT"]


def test_a_goal_is_run_to_and_stopped_at_until_the_stick_takes_over():
    floor()
    with api.Simulation(character()) as sim:
        sim.step(goal=(-4, 3, 0))
        frames = hold(sim, 2.5)
        assert frames[-1].position[:] == pytest.approx((-4, 3, 0), abs=0.05)
        assert (
            max(frame.position.length for frame in frames) < 5.05
            and frames[-1].velocity.length < 1e-4
        )
        sim.step(goal=(9, 3, 0))
        sim.step(move=(0, 1))
        assert hold(sim, 1)[-1].position.x < -3.5


@pytest.mark.parametrize(("parapet", "action"), [(1.0, "OverToHang"), (0.0, "DropToHang")])
def test_the_orbit_swings_out_to_see_a_character_that_lowers_itself_to_a_hang(parapet, action):
    floor()
    block((-6, 6), (-8, 0), (0, 5))
    block((-6, 6), (-0.3, 0), (0, 5 + parapet))
    api.add_climb_point((0, 0, 5 + parapet), (0, 1, 0), mount=True)
    with api.Simulation(character((0, -0.8, 5))) as sim:
        hold(sim, 0.5)
        frames = [sim.step(drop=True), *hold(sim, 2.5)]
        assert (frames[0].action, frames[-1].state) == (action, "HANG")
        assert frames[-1].view.distance > 4.9 and frames[-1].view.eye.y > 2
        assert min(frame.view.distance for frame in frames) > 1.5
        # A player who looks along the wall is left alone for as long as they do.
        before = looking(sim.step(look=(0.01, 0)).view)
        turned = looking(hold(sim, 0.5, look=(-1, 0))[-1].view)
    assert math.degrees(before.xy.angle(turned.xy)) == pytest.approx(30, abs=0.1)
