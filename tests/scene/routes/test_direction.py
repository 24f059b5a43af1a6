"""A director's notes on waypoints, through the API."""

import math
import re

import bpy
import numpy as np
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.api import Waypoint
from parkour_addon.scene.takes.packing import pack, unpack
from support import shots, weight
from support.blockout import block, character, floor, hold
from support.routed_runs import recorded
from support.scene_parts import add_object
from support.shots import arrival, moves_in, nearest_step, path_of, speeds_of
from support.walls import Wall

GOAL = (0, 26, 0)


@pytest.fixture
def hero():
    return shots.street()[0]


def curve_through(points):
    data = bpy.data.curves.new("Line", "CURVE")
    data.dimensions = "3D"
    spline = data.splines.new("POLY")
    spline.points.add(len(points) - 1)
    for each, point in zip(spline.points, points, strict=True):
        each.co = (*point, 1)
    return add_object("Line", data)


@pytest.mark.parametrize(
    ("speed", "expected"), [("walk", 1.4), ("jog", 3.2), ("run", 5), ("sprint", 6.5), (2.2, 2.2)]
)
def test_a_leg_is_run_at_its_speed_and_the_next_at_a_run(speed, expected):
    floor()
    take = api.find_route(character(), (0, 30, 0), [Waypoint((0, 15, 0), speed=speed)])
    speeds = speeds_of(take)
    assert speeds[nearest_step(take, (0, 9, 0))] == pytest.approx(expected, rel=0.03)
    assert speeds[nearest_step(take, (0, 22, 0))] == pytest.approx(5, rel=0.03)


def test_changes_of_speed_and_a_stop_keep_to_the_limits_on_weight():
    stops = [
        Waypoint((0, 14, 0), speed="sprint"),
        Waypoint((0, 18, 0), speed="walk", wait=1, facing=(1, 0)),
    ]
    run = recorded(character(), [floor()], Waypoint((8, 18, 0), speed="jog"), stops)
    run.check(weight.WEIGHT)
    passing = next(frame for frame in run.frames if frame.position.y >= 14.3)
    assert passing.velocity.length < 1.6


def test_a_walker_sets_off_upright():
    floor()
    take = api.find_route(character(), Waypoint((0, 4, 0), speed="walk"))
    assert min(frame.pose.hips.z for frame in take.frames) > 0.87


def test_a_walker_takes_a_run_up_for_a_gap_and_walks_on():
    block((-3, 3), (-2, 10), (-9, 0))
    block((-3, 3), (12.5, 24), (-9, 0))
    take = api.find_route(character(), Waypoint((0, 22, 0), speed="walk"))
    assert moves_in(take)[0] == "GapJump"
    for y in (2, 19):
        assert speeds_of(take)[nearest_step(take, (0, y, 0))] == pytest.approx(1.4, rel=0.05)


@pytest.mark.parametrize("beyond", [1.2, 1.8, 2.5])
def test_it_takes_a_fence_slowly_for_a_stop_just_beyond(hero, beyond):
    take = api.find_route(hero, Waypoint((0, 16 + beyond, 0), wait=1))
    assert path_of(take)[:, 1].max() < 16 + beyond + 0.3
    assert not take.notices


def test_a_stop_that_it_has_to_run_past_is_told():
    block((-3, 3), (-2, 10), (-9, 0))
    block((-3, 3), (12.8, 24), (-9, 0))
    take = api.find_route(character(), (0, 13.3, 0))
    (notice,) = take.notices
    assert f"{path_of(take)[:, 1].max() - 13.3:.1f} m" in notice and "past the goal" in notice


def test_it_waits_turned_to_its_facing(hero):
    take = api.find_route(hero, GOAL, [Waypoint((0, 6, 0), wait=2, facing=(-1, 0))])
    there = np.flatnonzero(np.linalg.norm(path_of(take) - (0, 6, 0), axis=1) < 0.1)
    still = [step for step in there if speeds_of(take)[step] < 0.3]
    assert len(still) / 60 == pytest.approx(2, abs=0.15)
    assert take.frames[still[len(still) // 2]].facing.angle((-1, 0)) < math.radians(2)


@pytest.mark.parametrize("seen", [(0, -5, 1.6), (4, 6, 5), (-3, 9, 0)])
def test_it_looks_at_a_point_while_it_waits(hero, seen):
    take = api.find_route(hero, GOAL, [Waypoint((0, 6, 0), wait=2, look_at=seen)])
    off = np.array(shots.replayed(hero, take, lambda: shots.degrees_off(hero, seen)))
    first = int(np.flatnonzero((speeds_of(take) < 0.05) & (path_of(take)[:, 1] > 5))[0])
    assert off[first + 30 : first + 110].max() < 10
    assert off[first + 200] > 30 and not take.notices


def test_it_watches_a_moving_object_as_it_runs_past(hero):
    drone = add_object("Drone", None)
    for frame, y in ((1, -40), (200, 12), (300, 4)):
        drone.location = (4, y, 3)
        drone.keyframe_insert("location", frame=frame)
    take = api.find_route(hero, GOAL, [Waypoint((0, 8, 0), look_at=drone)], start_frame=200)
    step = nearest_step(take, (0, 8, 0))
    assert speeds_of(take)[step] > 4.5
    api.bake(hero, take, start_frame=200)
    bpy.context.scene.frame_set(200 + round(step / 60 * bpy.context.scene.render.fps))
    assert shots.degrees_off(hero, drone.location) < 10


def test_a_look_too_far_round_for_its_facing_is_told(hero):
    stop = Waypoint((0, 6, 0), wait=1, facing=(0, 1), look_at=(0, -5, 1.6))
    (notice,) = api.find_route(hero, GOAL, [stop]).notices
    assert "180° round" in notice


@pytest.mark.parametrize(("wait", "lifts_a_knee"), [(2, True), (0, False)])
def test_a_clip_plays_whole_at_a_stop_and_from_the_waist_up_on_the_move(hero, wait, lifts_a_knee):
    def heights():
        return [shots.head_of(hero, bone).z for bone in ("right_hand", "right_foot")]

    stop = Waypoint((0, 4, 0), speed="walk", wait=wait)
    goal, clip = Waypoint((0, 9, 0), speed="walk"), shots.wave(hero)
    plain = api.find_route(hero, goal, [stop])
    take = api.find_route(hero, goal, [Waypoint(**{**vars(stop), "clip": clip})])
    assert (path_of(take) == path_of(plain)).all()
    (hand, foot), (plain_hand, plain_foot) = (
        np.max(shots.replayed(hero, each, heights), axis=0) for each in (take, plain)
    )
    assert hand > 1.8 and plain_hand < 1.3
    assert (foot > plain_foot + 0.1) == lifts_a_knee


def test_a_clip_at_the_goal_plays_to_its_end(hero):
    take = api.find_route(hero, Waypoint((0, 4, 0), clip=shots.wave(hero, 72)))
    assert take.duration - arrival(path_of(take)) / 60 > 72 / bpy.context.scene.render.fps


def test_a_clip_gives_way_to_a_move_that_needs_the_hands(hero):
    clip = shots.wave(hero, 72).name
    with api.Simulation(hero, start=((0, 11, 0), (0, 1))) as sim:
        frames = hold(sim, 0.5, move=(0, 1), clip=clip) + hold(sim, 1.5, move=(0, 1), jump=True)
    assert any("hand" in contact.limb for frame in frames for contact in frame.contacts)


@pytest.mark.parametrize(
    ("notes", "made"),
    [
        ({}, "VaultFence"),
        ({"use": ["VaultOver"]}, "VaultOver"),
        ({"use": "VaultOver", "speed": "sprint"}, "VaultOver"),
        ({"avoid": ["VaultFence"]}, "VaultOver"),
    ],
)
def test_moves_are_used_or_avoided_by_name(hero, notes, made):
    assert moves_in(api.find_route(hero, Waypoint(GOAL, **notes))) == [made]


def test_no_route_for_avoiding_every_move_says_so(hero):
    every = [slot.action.name for slot in hero.parkour.actions]
    with pytest.raises(api.NoRoute, match="avoid fewer actions"):
        api.find_route(hero, Waypoint(GOAL, avoid=every))


def test_the_choice_of_moves_holds_for_one_leg_only(hero):
    api.set_tag(block((-60, 60), (28, 28.1), (0, 1), "Other"), "Fence")
    take = api.find_route(hero, (0, 36, 0), [Waypoint((0, 22, 0), avoid=["VaultFence"])])
    assert moves_in(take) == ["VaultOver", "VaultFence"]
    assert speeds_of(take)[nearest_step(take, (0, 22, 0))] > 4.5


def test_it_goes_out_of_its_way_for_a_move_and_round_one_that_it_avoids():
    floor()
    block((2, 5), (8, 8.1), (0, 1))
    rig, vaults = character(), ["VaultOver", "Jump", "Perch", "PerchLow", "ClimbOver"]
    assert moves_in(api.find_route(rig, (0, 16, 0))) == []
    assert moves_in(api.find_route(rig, Waypoint((0, 16, 0), use=["VaultOver"]))) == ["VaultOver"]
    assert moves_in(api.find_route(rig, Waypoint((4, 16, 0), avoid=vaults), start=(4, 0, 0))) == []


@pytest.mark.parametrize("seconds", [7.0, 9.37, 15.0, 45.0])
def test_it_arrives_on_time(hero, seconds):
    take = api.find_route(hero, Waypoint(GOAL, arrive=seconds))
    assert arrival(path_of(take)) / 60 == pytest.approx(seconds, abs=1 / 48)
    assert bool(take.notices) == (seconds > 40)


def test_it_passes_each_of_several_waypoints_on_time(hero):
    times = {(0, 8, 0): 3.5, (3, 22, 0): 8.25, (3, 30, 0): 12.0}
    take = api.find_route(hero, (3, 36, 0), [Waypoint(p, arrive=t) for p, t in times.items()])
    for point, seconds in times.items():
        assert (step := nearest_step(take, point)) / 60 == pytest.approx(seconds, abs=1 / 24)
        assert speeds_of(take)[step] > 1


def test_it_takes_a_hold_on_time_and_climbs_on():
    wall = Wall()
    wall.block((-3, 3), (0, 3), (0, 6))
    first, second = wall.hold(0, 2.7), wall.hold(0, 3.7)
    api.link(first, second)
    rig = wall.finish()
    take = api.find_route(rig, second, [Waypoint(first, arrive=4)])
    (_, grab), (seconds, hop) = take.moves()
    assert (grab, hop) == ("IdleToHang", "HangHopUp")
    assert arrival(path_of(take)[: round(seconds * 60)]) / 60 == pytest.approx(4, abs=1 / 24)


def test_a_frame_that_is_too_early_is_explained_and_the_earliest_works(hero):
    rate = bpy.context.scene.render.fps
    with pytest.raises(api.ParkourError, match=r"Frame 49 is too early; the earliest is") as error:
        api.find_route(hero, Waypoint(GOAL, arrive=48 / rate))
    earliest = int(re.search(r"earliest is (\d+)", str(error.value))[1])
    take = api.find_route(hero, Waypoint(GOAL, arrive=(earliest - 1) / rate))
    assert 1 + arrival(path_of(take)) / 60 * rate == pytest.approx(earliest, abs=1)
    with pytest.raises(api.ParkourError, match="too early"):
        api.find_route(hero, Waypoint(GOAL, arrive=(earliest - 3) / rate))


def test_a_speed_that_gives_way_to_a_frame_is_told(hero):
    (notice,) = api.find_route(hero, Waypoint(GOAL, speed="sprint", arrive=9)).notices
    assert "in place of 6.5" in notice


def test_it_follows_a_curve_over_what_the_curve_crosses(hero):
    points = [(4 * math.sin(y / 4), y, 0) for y in np.arange(1, 30.1, 0.25)]
    take = api.find_route(hero, curve_through(points))
    assert moves_in(take) == ["VaultFence"]
    path = path_of(take)
    misses = [np.linalg.norm(path - p, axis=1).min() for p in points if not 13 < p[1] < 21]
    assert max(misses) < 0.4
    assert speeds_of(take)[60:-90].min() > 2


@pytest.mark.parametrize("scale", [1, 0.01])
def test_a_directed_takes_inputs_replay_it_after_saving(empty_scene, scale):
    empty_scene.unit_settings.scale_length = scale
    block(*np.array([(-9, 9), (-9, 30), (-1, 0)]) / scale)
    api.set_tag(block(*np.array([(-9, 9), (16, 16.1), (0, 1)]) / scale), "Fence")
    rig = character()
    first, goal, seen = (Vector(each) / scale for each in ((0, 3, 0), GOAL, (5, 0, 2)))
    stop = Waypoint(first, speed="walk", wait=1, look_at=seen, clip=shots.wave(rig))
    take = api.find_route(rig, Waypoint(goal, speed="sprint", use=["VaultOver"]), [stop])
    with api.Simulation(rig) as sim:
        again = [sim.step(*inputs) for inputs in unpack(pack(take)).inputs]
    assert [(f.position, f.pose) for f in again] == [(f.position, f.pose) for f in take.frames[1:]]
    assert moves_in(take) == ["VaultOver"]


@pytest.mark.parametrize(
    ("notes", "words"),
    [
        ({"speed": 12}, "12 m/s, and the character can go at 0.3 to 7.5"),
        ({"speed": "dash"}, "one of: walk, jog, run, sprint"),
        ({"speed": math.nan}, "nan m/s"),
        ({"wait": -1}, "wait is -1"),
        ({"arrive": "soon"}, "arrive is 'soon'"),
        ({"facing": (0, 0, 1)}, "no direction along the ground"),
        ({"look_at": "Chaser"}, "look at"),
        ({"clip": "Dance"}, "no Action called 'Dance'"),
        ({"use": ["Backflip"]}, "no such action. Choose from: VaultFence"),
        ({"use": ["ClimbUp"]}, "has no place for ClimbUp"),
        ({"use": ["Slide"], "avoid": ["Slide"]}, "both used and avoided"),
    ],
)
def test_notes_that_cannot_be_met_are_explained(hero, notes, words):
    with pytest.raises(api.ParkourError, match=words):
        api.find_route(hero, Waypoint((0, 6, 0), **notes))
