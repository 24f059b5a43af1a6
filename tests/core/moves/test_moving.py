"""The capsule on slopes, stairs and walls. Expected values are worked out by hand."""

import math
from itertools import pairwise

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from support.blockout import (
    actions_in,
    block,
    character,
    floor,
    hold,
    hold_jump,
    prism,
    run,
    turn,
    turned,
    until,
)
from support.motion_limits import Recording
from support.scene_parts import add_object

STOP = 0.27  # the capsule's radius and skin


def speeds(frames):
    return [(after.position - before.position).length * 60 for before, after in pairwise(frames)]


def ramp(degrees, height=3.0):
    length = height / math.tan(math.radians(degrees))
    prism([(0, 0), (length, height), (length + 30, height), (length + 30, 0)], width=30)
    return length


def stairs(riser, tread, count=10):
    outline = [(0, 0)]
    for step in range(count):
        outline += [(step * tread, (step + 1) * riser), ((step + 1) * tread, (step + 1) * riser)]
    return prism([*outline, (40, count * riser), (40, 0)], width=80)


@pytest.mark.smoke
@pytest.mark.parametrize(
    ("inputs", "speed"),
    [
        ({"move": (0, 1)}, 5),
        ({"move": (1, 1)}, 5),
        ({"move": (0, 0.5)}, 2.5),
        ({"move": (-1, 0), "shift": True}, 1.4),
    ],
)
def test_speed_follows_the_stick(inputs, speed):
    floor()
    frames = run(character(), 1, **inputs)
    assert frames[5].velocity.length == pytest.approx(speed * 0.95, rel=0.01), "smoothed over 0.1 s"
    assert frames[-1].velocity.length == pytest.approx(speed, abs=1e-3)


def test_the_body_turns_at_its_rate_and_keeps_its_facing():
    floor()
    with api.Simulation(character()) as sim:
        facing = hold(sim, 0.1, move=(1, 0))[-1].facing
        assert math.degrees(facing.angle((0, 1))) == pytest.approx(50, abs=0.01)
        assert hold(sim, 1)[-1].facing == facing


def test_input_is_relative_to_the_camera():
    floor()
    with api.Simulation(character(degrees=90)) as sim:
        assert hold(sim, 1, move=(0, 1))[-1].velocity[:] == pytest.approx((-5, 0, 0), abs=1e-3)
        sim.step(look=(90, 0))
        assert hold(sim, 1, move=(0, 1))[-1].velocity[:] == pytest.approx((0, 5, 0), abs=1e-3)


@pytest.mark.parametrize("degrees", [5, 15, 30, 40, 45])
@pytest.mark.parametrize("heading", [0, 35])
def test_walkable_slopes_are_run_up_and_down_without_a_hop_or_an_action(degrees, heading):
    floor(80)
    length = ramp(degrees, height=1.5)
    with api.Simulation(character((8, -1, 0), heading)) as sim:
        hold_jump(sim)
        frames = until(sim, lambda f: f.position.y > length + 1, 9, move=(0, 1), jump=True)
        assert frames[-1].position.z == pytest.approx(1.5, abs=1e-3)
        frames += until(sim, lambda f: f.position.y < -1, 9, move=(0, -1), jump=True)
    assert {frame.state for frame in frames} == {"GROUND"}
    for frame in frames:
        surface = min(1.5, max(0.0, frame.position.y * math.tan(math.radians(degrees))))
        assert frame.position.z == pytest.approx(surface, abs=0.01)


@pytest.mark.parametrize("degrees", [47, 55, 70, 85])
@pytest.mark.parametrize("heading", [0, 50])
def test_steeper_slopes_are_not_climbed_and_are_slid_down(degrees, heading):
    floor()
    length = ramp(degrees)
    rig = character((8, -1, 0), heading)
    with api.Simulation(rig) as sim:
        hold_jump(sim)
        frames = hold(sim, 2, move=(0, 1), jump=True)
    assert max(frame.position.z for frame in frames) < 1e-3 and not actions_in(frames)
    rig.location = (0, length * 0.8 - 0.3, 2.8)
    frames = run(rig, 3)
    assert all(after.position.z <= before.position.z + 1e-4 for before, after in pairwise(frames))
    assert (frames[-1].state, frames[-1].position.z) == ("GROUND", pytest.approx(0, abs=1e-3))


@pytest.mark.parametrize(("riser", "tread"), [(0.1, 0.3), (0.18, 0.25), (0.3, 0.3), (0.3, 0.6)])
@pytest.mark.parametrize(("heading", "shift"), [(0, False), (0, True), (40, False), (75, False)])
def test_stairs_are_smooth_ground_both_ways(riser, tread, heading, shift):
    floor(80)
    stairs(riser, tread)
    rig = character((20, -1, 0), heading)
    with api.Simulation(rig) as sim:
        hold_jump(sim)
        recording = Recording(sim, rig)
        held = {"jump": True, "shift": shift}
        top = until(recording, lambda f: f.position.y > tread * 10, 12, move=(0, 1), **held)[-1]
        until(recording, lambda f: f.position.y < -0.5, 12, move=(0, -1), **held)
    frames = recording.frames
    assert top.position.z == pytest.approx(riser * 10, abs=1e-3)
    assert {frame.state for frame in frames} == {"GROUND"}
    hips = [recording.head(index, "hips").z for index in range(len(frames))]
    for heights in (hips, [frame.view.eye.z for frame in frames]):
        rises = [after - before for before, after in pairwise(heights)]
        assert max(abs(after - before) for before, after in pairwise(rises)) < 0.05


@pytest.mark.parametrize("height", [0.31, 0.35, 1.0])
def test_what_is_taller_than_a_step_stops_the_body_at_its_radius(height):
    floor()
    block((-5, 5), (2, 4), (0, height))
    end = run(character(), 1.5, move=(0, 1))[-1]
    assert end.position[:] == pytest.approx((0, 2 - STOP, 0), abs=2e-3)


def test_pushing_a_wall_does_not_run_on_the_spot():
    solids = [floor(), block((-5, 5), (2, 4), (0, 3))]
    rig = character()
    with api.Simulation(rig) as sim:
        recording = Recording(sim, rig, solids)
        hold(recording, 2, move=(0, 1))
    assert (recording.pad(-1, "left_foot") - recording.pad(-20, "left_foot")).length < 0.005


@pytest.mark.parametrize("heading", [20, 45, 80])
@pytest.mark.parametrize("seams", [False, True])
def test_sliding_along_a_wall_is_steady(heading, seams):
    for x in range(-30, 30, 1 if seams else 60):
        block((x, x + (1 if seams else 60)), (-5, 0), (-1, 0))
        block((x, x + (1 if seams else 60)), (0, 1), (0, 3))
    frames = run(character((0, -0.3, 0), heading), 2, move=(0, 1))[40:]
    along = 5 * math.sin(math.radians(heading))
    assert speeds(frames) == pytest.approx([along] * (len(frames) - 1), abs=0.1)
    assert all(frame.position[1:] == pytest.approx((-STOP, 0), abs=2e-3) for frame in frames)


@pytest.mark.parametrize("opening", [15, 30, 60, 90, 120, 165])
@pytest.mark.parametrize("offset", [0.0, 0.1])
def test_the_body_comes_to_rest_in_a_corner(opening, offset):
    floor()
    for sign in (-1, 1):
        side = block(sorted((0, sign * 0.2)), (-12, 0.2), (0, 3))
        turn([side], sign * opening / 2)
    frames = run(character((offset, -4, 0)), 5, move=(0, 1))
    assert max(speeds(frames)) < 5.01 and max(speeds(frames[-30:])) < 0.01
    assert max(abs(frame.position.z) for frame in frames) < 1e-4
    deepest = -STOP / math.sin(math.radians(opening / 2))
    assert deepest - 0.09 < frames[-1].position.y < deepest + 0.01


@pytest.mark.parametrize(("ceiling", "passes"), [(1.72, True), (1.6, False), (1.0, False)])
def test_a_low_ceiling_is_passed_or_stops_the_body(ceiling, passes):
    floor()
    block((-5, 5), (2, 4), (ceiling, 3))
    frames = run(character(), 2, move=(0, 1))
    assert (frames[-1].position.y > 8) == passes
    assert max(abs(frame.position.z) for frame in frames) < 1e-4
    assert max(speeds(frames)) < 5.01 and (passes or max(speeds(frames[-30:])) < 0.01)


def test_a_step_under_a_low_ceiling_is_not_taken():
    floor()
    block((-5, 5), (2, 9), (0, 0.25))
    block((-5, 5), (-5, 9), (1.8, 3))
    assert max(frame.position.z for frame in run(character(), 2, move=(0, 1))) < 0.11


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize("degrees", [0, 33])
def test_a_single_sided_plane_stops_thirty_metres_a_second(flipped, degrees):
    floor()
    mesh = bpy.data.meshes.new("Sheet")
    corners = [(-9, 10, 0), (9, 10, 0), (9, 10, 3), (-9, 10, 3)]
    mesh.from_pydata(corners, [], [(3, 2, 1, 0) if flipped else (0, 1, 2, 3)])
    turn([add_object("Sheet", mesh)], degrees)
    frames = run(character(degrees=degrees, run_speed=30), 1.5, move=(0, 1))
    assert max(speeds(frames)) > 29.9
    assert turned(frames[-1].position, -degrees).y == pytest.approx(10 - STOP, abs=2e-3)


def test_with_no_ground_there_is_a_notice_and_a_respawn():
    with api.Simulation(character((1, 2, 3))) as sim:
        assert any("no ground" in notice for notice in sim.notices)
        frames = until(sim, lambda frame: "respawn" in frame.events)
    assert frames[-1].position[:] == (1, 2, 3)
    assert frames[59].position.z == pytest.approx(3 - 9.81 / 2, abs=1e-3)


@pytest.mark.parametrize(("half", "height"), [(0.2, 3), (1, 0.6), (1, 2), (2, 4), (10, 1)])
def test_a_start_inside_a_box_is_pushed_out(half, height):
    floor()
    block((-half, half), (-half, half), (0, height))
    with api.Simulation(character((0.05, 0, 0))) as sim:
        assert any("inside the level" in notice for notice in sim.notices)
        end = hold(sim, 0.5)[-1]
    beside = max(abs(end.position.x), abs(end.position.y)) >= half + 0.2
    assert end.state == "GROUND" and (beside or end.position.z == pytest.approx(height))


def test_a_room_made_from_one_cube_is_not_a_box_to_leave():
    block((-6, 6), (-6, 6), (0, 4))
    with api.Simulation(character()) as sim:
        assert not sim.notices and sim.step().position.length < 1e-4


def test_a_groove_between_steep_slopes_can_be_walked_along():
    floor()
    for sign in (-1, 1):
        prism([(0, 0.5), (sign * 2, 4), (sign * 2, 0), (0, 0)], width=6)
    with api.Simulation(character((0, 0.1, 3), degrees=90)) as sim:
        until(sim, lambda frame: frame.state == "GROUND")
        assert hold(sim, 2, move=(0, 1))[-1].position.x < -3.5


@pytest.mark.parametrize("where", ["floor", "wall"])
def test_touching_kill_respawns(where):
    floor()
    api.set_tag(block((-5, 5), (3, 5), (0, 0.01 if where == "floor" else 3)), " kill ")
    with api.Simulation(character()) as sim:
        frames = until(sim, lambda frame: "respawn" in frame.events, move=(0, 1))
    assert 2.6 < frames[-2].position.y < 3.01 and frames[-1].position.length < 1e-4


@pytest.mark.parametrize("degrees", [0, 70])
def test_the_camera_stays_in_front_of_a_wall_behind(degrees):
    floor()
    turn([block((-9, 9), (-1, -0.3), (0, 9))], degrees)
    with api.Simulation(character(degrees=degrees)) as sim:
        frames = hold(sim, 1, look=(1.2, 0.5)) + hold(sim, 1, look=(-2.4, -1))
        frames += hold(sim, 1, look=(1.2, 0)) + hold(sim, 3, move=(0, 1))
    assert all(turned(frame.view.eye, -degrees).y > -0.3 for frame in frames)
    assert all(frame.view.eye.z > 0 for frame in frames)
    assert frames[-1].view.distance == pytest.approx(5, abs=0.01)


@pytest.mark.parametrize(("look", "pitch"), [(-3, 45), (3, -20)])
def test_the_camera_orbits_within_its_pitch_limits(look, pitch):
    floor()
    view = run(character(camera_collision=False), 1, look=(0, look))[-1].view
    angle = math.radians(pitch)
    expected = Vector((0, -5 * math.cos(angle), 1 + 5 * math.sin(angle)))
    assert (view.eye - expected).length < 1e-3
