"""Keyframed platforms. Blender's own evaluation of their keys says where they are."""

import math
from itertools import pairwise

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.scene.takes.replay import Replay
from support.blockout import actions_in, block, character, floor, hold, until
from support.climb_scenes import add_row, add_wall
from support.keyed_motion import key_steadily
from support.scene_parts import add_box, add_object


def raft(speed=(0, 0, 0), degrees=0.0):
    """Its top is at z = 0."""
    return key_steadily(add_box("Raft", (0, 0, -0.25), (8, 8, 0.5)), speed, degrees)


def bone_on(platform, rig, role):
    head = rig.matrix_world @ rig.pose.bones[role].head
    return platform.matrix_world.inverted() @ head


def shown_on(platform, sim):
    sim.show()
    return platform.matrix_world.inverted() @ sim.frame.position


def widest(points):
    return max((point - points[0]).length for point in points)


@pytest.mark.parametrize("source", ["SCENE", "CACHED"])
@pytest.mark.parametrize(
    ("speed", "degrees"),
    [((3, 0, 0), 0), ((0, 0, 4), 0), ((0, 0, -4), 0), ((0, 0, 0), 90), ((-8, 2, 1), -40)],
)
def test_a_standing_character_keeps_its_place_and_its_feet(speed, degrees, source):
    platform, rig = raft(speed, degrees), character((2, 1, 0), ray_source=source)
    with api.Simulation(rig) as sim:
        places, toes = [], []
        for _ in range(90):
            sim.step()
            places.append(shown_on(platform, sim))
            toes.append(bone_on(platform, rig, "left_toes"))
    assert {frame.state for frame in sim.take().frames} == {"GROUND"}
    assert widest([Vector((2, 1, 0.25)), *places]) < 1e-3
    assert widest(toes) < 0.01
    turn = math.radians(degrees * 1.5)
    assert sim.frame.facing[:] == pytest.approx((-math.sin(turn), math.cos(turn)), abs=1e-3)
    if not degrees:
        assert sim.frame.velocity[:] == pytest.approx(speed, abs=0.01)


@pytest.mark.parametrize("air_control", [0.0, 1.0])
@pytest.mark.parametrize("speed", [(4, 0, 0), (0, -2, 2), (0, 0, -2)])
def test_a_jump_on_the_spot_comes_down_on_the_same_spot(speed, air_control):
    platform, rig = raft(speed), character(air_control=air_control)
    with api.Simulation(rig) as sim:
        sim.step(jump=True)
        flight = until(sim, lambda frame: frame.state == "GROUND")
        assert shown_on(platform, sim)[:] == pytest.approx((0, 0, 0.25), abs=0.08)
    assert len(flight) / 60 == pytest.approx(2 * math.sqrt(2 * 0.8 / 9.81), abs=0.06)


@pytest.mark.parametrize(("height", "action"), [(0.6, "StepUp"), (1.2, "JumpUp"), (2, "ClimbUp")])
@pytest.mark.parametrize(("speed", "degrees"), [((1.5, 0, 0), 0), ((0, 0.5, 0.2), 15)])
def test_an_action_lands_on_a_moving_obstacle(height, action, speed, degrees):
    floor()
    box = key_steadily(add_box("Box", (0, 2.6, height / 2), (4, 4, height)), speed, degrees)
    with api.Simulation(character()) as sim:
        frames, targets = [sim.step(jump=True)], {}
        while frames[-1].state == "ACTION":
            sim.show()
            for limb, target in frames[-1].contacts:
                targets.setdefault(limb, []).append(box.matrix_world.inverted() @ target)
            frames.append(sim.step())
        landed = shown_on(box, sim)
        hold(sim, 0.5)
        assert (shown_on(box, sim) - landed).length < 0.05
    assert actions_in(frames) == [action]
    assert (sim.frame.state, landed.z) == ("GROUND", pytest.approx(height / 2, abs=0.01))
    last = targets["right_hand" if action == "ClimbUp" else "right_foot"][-3:]
    assert widest(last) < 1e-3


@pytest.mark.parametrize("moves", ["near", "far"])
@pytest.mark.parametrize("speed", [(1.5, 0, 0), (0, 0.8, 0.6), (-1, 0, -1)])
def test_a_gap_jump_lands_though_one_side_moves(speed, moves):
    sides = {"near": block((-1, 1), (-3, 0.4), (-1, 0)), "far": block((-0.7, 0.7), (3, 5), (-1, 0))}
    key_steadily(sides[moves], speed)
    with api.Simulation(character()) as sim:
        sim.step(jump=True)
        frames = until(sim, lambda frame: "land" in frame.events)
        landed = shown_on(sides["far"], sim)
    assert not any("respawn" in frame.events for frame in frames)
    assert (landed.x, landed.z) == pytest.approx((0, 0.5), abs=0.1)


@pytest.mark.parametrize("parented", [True, False])
@pytest.mark.parametrize(("speed", "degrees"), [((0.8, 0, 0.3), 0), ((0, 0, 0), 20)])
def test_climb_points_go_with_their_wall(speed, degrees, parented):
    floor()
    wall = add_wall(height=2.7)
    for point in add_row(wall if parented else None, 0, 0.6, z=2.7):
        point.parkour_climb.mount = True
    key_steadily(wall, speed, degrees)
    rig = character((0, -0.6, 0))
    with api.Simulation(rig) as sim:
        frames = hold(sim, 0.2) + until(sim, lambda frame: frame.state == "HANG", jump=True)
        for x in (0, 0.6):
            hold(sim, 0.3)
            wrists = []
            for _ in range(20):
                sim.step()
                sim.show()
                wrists.append(bone_on(wall, rig, "right_hand"))
            assert widest(wrists) < 0.01
            assert wrists[0][:] == pytest.approx((x + 0.25, -1, 1.35), abs=0.12)
            if not x:
                frames += until(sim, lambda frame: frame.state == "HANG", move=(1, 0))
        frames += until(sim, lambda frame: frame.state == "GROUND", move=(0, 1))
        assert shown_on(wall, sim).z == pytest.approx(1.35, abs=0.01)
    assert actions_in(frames) == ["IdleToHang", "ShimmyRight", "ClimbFromHang"]
    steps = pairwise(sim.take().frames)
    assert max((after.position - before.position).length for before, after in steps) < 0.2


def test_a_hold_that_carries_the_climber_into_a_wall_lets_go():
    floor()
    wall = add_wall(height=2.7)
    add_row(wall, 0, z=2.7)
    key_steadily(wall, (1, 0, 0))
    block((3, 4), (-3, -0.05), (0, 4))
    with api.Simulation(character((0, -0.6, 0))) as sim:
        until(sim, lambda frame: frame.state == "HANG", jump=True)
        until(sim, lambda frame: frame.state != "HANG")
    assert sim.frame.action == "JumpFromHang"
    assert 2.5 < sim.frame.position.x < 2.9


def test_a_moving_wall_pushes_and_then_crushes():
    floor()
    key_steadily(block((-3, 3), (-2, -1), (0, 3)), (0, 2, 0))
    block((-3, 3), (3, 4), (0, 3))
    with api.Simulation(character()) as sim:
        assert hold(sim, 1.5)[-1].position.y == pytest.approx(2 + 0.27, abs=0.01)
        frames = until(sim, lambda frame: "respawn" in frame.events, seconds=1)
    assert frames[-2].position.y < 3 - 0.1


def test_walls_that_close_on_a_falling_character_crush_it():
    key_steadily(block((-3, 3), (-2, -0.4), (-50, 9)), (0, 0.5, 0), seconds=1)
    block((-3, 3), (0.3, 2), (-50, 9))
    with api.Simulation(character()) as sim:
        until(sim, lambda frame: "respawn" in frame.events, seconds=1.5)


def test_a_block_that_swallows_a_climber_respawns_it_in_the_open():
    floor()
    block((-2, 2), (0.6, 3), (0, 2))
    key_steadily(block((-9, -3), (-1, 4), (0, 6)), (6, 0, 0), seconds=1)
    with api.Simulation(character()) as sim:
        sim.step(jump=True)
        until(sim, lambda frame: frame.state != "ACTION")
        assert "respawn" in sim.frame.events
        assert hold(sim, 0.2)[-1].position.y < -1.2


def test_a_platform_that_grows_lifts_the_character():
    pillar = add_box("Pillar", (0, 0, 0), (3, 3, 2))
    for frame, scale in ((25, 3), (1, 1)):
        pillar.scale.z = scale
        pillar.keyframe_insert("scale", frame=frame)
    with api.Simulation(character((0, 0, 1))) as sim:
        frames = hold(sim, 1.2)
    assert {frame.state for frame in frames} == {"GROUND"}
    assert frames[-1].position.z == pytest.approx(3, abs=1e-3)


def test_a_run_starts_on_the_start_frame_and_a_respawn_finds_the_platform(empty_scene):
    platform = raft((2, 0, 0))
    empty_scene.frame_set(49)
    with api.Simulation(character((5, 0, 0))) as sim:
        assert sim.frame.position[:] == pytest.approx((1, 0, 0), abs=1e-4)
        hold(sim, 0.5, move=(0, 1))
        sim.step(respawn=True)
        assert shown_on(platform, sim)[:] == pytest.approx((1, 0, 0.25), abs=1e-3)


@pytest.mark.smoke
@pytest.mark.parametrize(("rate", "start", "unit"), [(24, 1, 1.0), (30, 101, 0.01), (60, 0, 1.0)])
def test_a_bake_and_the_platforms_keys_agree_on_every_frame(empty_scene, rate, start, unit):
    empty_scene.render.fps, empty_scene.unit_settings.scale_length = rate, unit
    empty_scene.frame_start = start
    pivot = add_object("Pivot")
    platform = add_box("Deck", Vector((3, 0, -0.25)) / unit, Vector((4, 4, 0.5)) / unit)
    platform.parent = pivot
    first = empty_scene.frame_start
    for frame, height, turn in ((first + rate * 2, 3, 2), (first, 0, 0)):  # easing in and out
        pivot.location.z, pivot.rotation_euler.z = height / unit, turn
        pivot.keyframe_insert("location", frame=frame)
        pivot.keyframe_insert("rotation_euler", frame=frame)
    empty_scene.frame_set(first)
    rig = character(Vector((3, 1, 0)) / unit)
    with api.Simulation(rig) as sim:
        hold(sim, 2)
    api.bake(rig, sim.take())
    toes = []
    for frame in range(first, first + rate * 2 + 1):
        empty_scene.frame_set(frame)
        toes.append(bone_on(platform, rig, "left_toes") * unit)
    assert platform.matrix_world.translation.z * unit == pytest.approx(2.75)
    assert widest(toes) < 0.01


@pytest.mark.smoke
def test_a_run_leaves_the_frame_and_unkeyed_changes_as_they_were(empty_scene, tmp_path):
    platform, rig = raft((2, 0, 0)), character()
    empty_scene.frame_set(3, subframe=0.5)
    platform.location.y = 0.5
    before = platform.location[:]
    with api.Simulation(rig) as sim:
        hold(sim, 0.5)
        sim.show()
        assert empty_scene.frame_float == pytest.approx(13)
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "during.blend"), copy=True)
        assert hold(sim, 0.5)[-1].position.x == pytest.approx(2 - 2.5 / 12, abs=1e-3)
    assert (empty_scene.frame_float, platform.location[:]) == (3.5, before)
    assert list(bpy.data.scenes) == [empty_scene]
    with bpy.data.libraries.load(str(tmp_path / "during.blend")) as (saved, _):
        assert saved.scenes == [empty_scene.name]


def test_a_replay_moves_the_platform_too(empty_scene):
    platform, rig = raft((2, 0, 0)), character()
    with api.Simulation(rig) as sim:
        hold(sim, 1)
    replay = Replay(rig, sim.take())
    replay.advance(0.75)
    assert replay.show().position.x == pytest.approx(1.5, abs=1e-3)
    assert platform.matrix_world.translation.x == pytest.approx(1.5, abs=1e-3)
    replay.close()
    assert (empty_scene.frame_float, platform.location.x) == (1, 0)


def test_a_falling_rigid_body_is_ridden(empty_scene):
    floor()
    platform = add_box("Slab", (0, 0, 3), (4, 4, 0.5))
    bpy.context.view_layer.objects.active = platform
    bpy.ops.rigidbody.object_add()
    empty_scene.gravity.z = -2
    with api.Simulation(character((0, 0, 3.25))) as sim:
        hold(sim, 1)
        assert shown_on(platform, sim).z == pytest.approx(0.25, abs=0.01)
    assert sim.frame.position.z == pytest.approx(2.25, abs=0.1)
    assert empty_scene.frame_current == 1
