"""The wall run, the run up a wall and the wall jump, in play."""

import math
from itertools import pairwise

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from support.blockout import actions_in, block, character, floor, hold, prism, turn, until
from support.clips import action_named, export, keyed_mannequin, start_afresh
from support.motion_limits import Recording
from support.move_scenes import record_move

FORWARD = {"move": (0, 1)}
HELD = {"jump": True, **FORWARD}


def freerunner(location=(0, -3, 0), degrees=0.0, **settings):
    rig = character(location, degrees)
    api.apply_profile(rig, "Freerunner")
    for name, value in settings.items():
        setattr(rig.parkour, name, value)
    return rig


def side_wall(height=5, end=30, face=0.55):
    floor()
    return block((face, face + 1), (-1, end), (0, height), "Wall")


def jump_and_hold(sim, **inputs):
    """From a full run, until it lands."""
    frames = hold(sim, 0.6, **FORWARD, **inputs)
    return frames + until(sim, lambda frame: "land" in frame.events, **HELD, **inputs)


def played(rig, **inputs):
    with api.Simulation(rig) as sim:
        return jump_and_hold(sim, **inputs)


def on_the_wall(frames):
    return [frame for frame in frames if frame.mode == "WALL_RUN"]


def refusal_in(frames, action):
    return next(f.refusal for f in frames if f.refusal and f.refusal.action == action)


@pytest.mark.parametrize(
    ("speed", "seconds", "drag", "size"), [(5, 1.2, 0.05, 1), (7, 0.8, 0.3, 1), (5, 1.2, 0.05, 2)]
)
def test_a_wall_run_has_the_length_and_height_of_its_closed_form(speed, seconds, drag, size):
    side_wall(face=0.55 * size, height=9)
    rig = freerunner(run_speed=speed, wall_run_time=seconds, wall_run_drag=drag, size=size)
    frames = played(rig)
    run = on_the_wall(frames)
    length = run[-1].position.y - frames[frames.index(run[0]) - 1].position.y
    expected = size * speed * ((1 - drag) ** seconds - 1) / math.log(1 - drag)
    assert length == pytest.approx(expected, rel=0.02)
    assert len(run) == round(seconds * 60)
    assert max(frame.position.z for frame in run) == pytest.approx(size, rel=0.02)
    assert {(frame.state, frame.action) for frame in run} == {("AIR", "WallRun")}


def test_other_profiles_only_jump_beside_a_wall():
    side_wall()
    frames = played(character((0, -3, 0)))
    assert not actions_in(frames) and not any(frame.refusal for frame in frames[37:-1])


def test_a_wall_run_ends_with_the_button_or_the_wall():
    side_wall(end=4)
    rig = freerunner()
    assert on_the_wall(played(rig))[-1].position.y == pytest.approx(4, abs=0.1)
    with api.Simulation(rig) as sim:
        hold(sim, 0.6, **FORWARD)
        until(sim, lambda frame: frame.mode == "WALL_RUN", **HELD)
        assert len(on_the_wall(hold(sim, 0.5, **FORWARD))) < 10


def test_a_wall_run_stops_at_what_is_in_its_way():
    side_wall()
    block((-2, 0.6), (4, 5), (0, 5))
    frames = played(freerunner())
    assert on_the_wall(frames) and max(frame.position.y for frame in frames) < 3.75


@pytest.mark.parametrize(("face", "runs"), [(0.75, True), (0.8, False)])
def test_the_wall_has_to_be_near(face, runs):
    side_wall(face=face)
    assert bool(on_the_wall(played(freerunner()))) == runs


def leaning_wall(degrees):
    floor()
    top = 5 * math.tan(math.radians(degrees))
    wall = prism([(0, 0), (3, 0), (3, 5), (top, 5)], 40, "Wall")
    turn([wall], -90)
    wall.location.x = 0.6 - top * 1.6 / 5
    return wall


@pytest.mark.parametrize(
    ("build", "settings", "rule", "measured", "limit"),
    [
        (lambda: side_wall(1.9), {}, "height", 1.9, 2),
        (side_wall, {"run_speed": 2.8}, "speed", 2.8, 3),
        (lambda: leaning_wall(-18), {}, "slope", 18, 15),
        (lambda: api.set_tag(side_wall(), "NoClimb"), {}, "no_climb", None, None),
    ],
)
def test_a_wall_run_refuses_with_numbers(build, settings, rule, measured, limit):
    build()
    frames = played(freerunner((0, -2, 0), **settings))
    refusal = refusal_in(frames, "WallRun")
    assert not on_the_wall(frames)
    assert (refusal.rule, refusal.obstacle) == (rule, "Wall")
    assert (refusal.measured, refusal.limit) == pytest.approx((measured, limit), abs=0.02)


@pytest.mark.parametrize(("degrees", "runs"), [(44, True), (48, False)])
def test_the_heading_into_the_wall(degrees, runs):
    side_wall(face=5 * math.sin(math.radians(degrees)) + 0.2)
    frames = played(freerunner((0, 0, 0), -degrees))
    assert bool(on_the_wall(frames)) == runs
    assert runs or refusal_in(frames, "WallRun").measured == pytest.approx(degrees, abs=0.1)


def arc_of_pieces(radius):
    """Separate boxes with seams between them. It bends to the left if the radius is positive."""
    floor()
    pieces = []
    for index in range(-2, 14):
        piece = block((0.55 + radius, 1.05 + radius), (-0.34, 0.34), (0, 4))
        turn([piece], math.degrees(max(index, 0) * 0.7 / (radius + 0.55)))
        piece.location += Vector((-radius, 1.5 + min(index, 0) * 0.7, 0))
        pieces.append(piece)
    return pieces


@pytest.mark.parametrize(
    "build",
    [
        lambda: arc_of_pieces(6),
        lambda: arc_of_pieces(-7),
        lambda: [leaning_wall(14.9)],
        lambda: [leaning_wall(-14.9)],
    ],
    ids=["hollow", "bulging", "leaning back", "overhanging"],
)
def test_each_step_is_planted_on_a_wall_of_any_shape(build):
    solids, rig = build(), freerunner()
    with api.Simulation(rig) as sim:
        jump_and_hold(recording := Recording(sim, rig, solids))
    recording.check()
    run = on_the_wall(recording.frames)
    steps = [b.contacts[0] for a, b in pairwise(run) if b.contacts and not a.contacts]
    assert len(run) == 72 and len(steps) >= 4
    assert all(one.limb != two.limb for one, two in pairwise(steps))
    for _, spot in steps:
        local = ((each, each.matrix_world.inverted() @ spot) for each in solids)
        nearest = (each.matrix_world @ each.closest_point_on_mesh(p)[1] for each, p in local)
        assert min((point - spot).length for point in nearest) < 0.015


def test_the_feet_stay_on_a_moving_wall():
    wall = side_wall()
    for frame, place in ((1, (0, 0, 0)), (241, (0.5, -10, 3))):
        wall.delta_location = place
        wall.keyframe_insert("delta_location", frame=frame)
    for curve in wall.animation_data.action.fcurves:
        for key in curve.keyframe_points:
            key.interpolation = "LINEAR"
    bpy.context.scene.frame_set(1)
    rig = freerunner()
    with api.Simulation(rig) as sim:
        jump_and_hold(recording := Recording(sim, rig))
    recording.check(["contact", "turn"])
    pairs = pairwise(on_the_wall(recording.frames))
    moves = [b.contacts[0][1] - a.contacts[0][1] for a, b in pairs if a.contacts and b.contacts]
    assert len(moves) > 10
    assert all((move * 60 - Vector((0.05, -1, 0.3))).length < 0.01 for move in moves)


@pytest.mark.parametrize("side", [1, -1])
def test_the_first_person_camera_tilts_away_from_the_wall(side):
    side_wall(face=0.55 if side > 0 else -1.55)
    with api.Simulation(freerunner(camera_mode="FIRST_PERSON")) as sim:
        run = on_the_wall(jump_and_hold(sim))
        after = hold(sim, 1)[-1]

    def tilt(frame):
        return math.degrees(math.asin((frame.view.rotation @ Vector((0, 1, 0))).x))

    assert tilt(run[-1]) == pytest.approx(-10 * side, abs=0.1)
    assert abs(tilt(run[0])) < 2 and abs(tilt(after)) < 0.1


def kick(sim, **inputs):
    sim.step(**inputs)
    return sim.step(jump=True, **inputs)


def test_a_wall_is_run_along_once_and_the_wall_opposite_too():
    side_wall()
    block((-3.5, -2.5), (-1, 30), (0, 6), "Opposite")
    with api.Simulation(freerunner(air_control=0)) as sim:
        frames = hold(sim, 0.6, **FORWARD)
        for _ in range(2):
            frames += until(sim, lambda frame: frame.mode == "WALL_RUN", **HELD)
            frames += hold(sim, 0.4, **HELD)
            assert [hint.label for hint in sim.runner.hints()] == ["Wall Jump"]
            frames.append(kick(sim, **FORWARD))
        frames += until(sim, lambda frame: frame.state == "GROUND", **HELD)
    assert actions_in(frames)[:4] == ["WallRun", "WallJump", "WallRun", "WallJump"]
    assert actions_in(frames).count("WallRun") == 2
    assert "only once" in refusal_in(frames, "WallRun")


def test_a_wall_jump_goes_out_and_up_twice_before_landing():
    floor()
    block((-3, 3), (0.5, 1), (0, 9))
    block((-3, 3), (-3.3, -2.8), (0, 9))
    with api.Simulation(freerunner((0, 0, 0), air_control=0)) as sim:
        sim.step(jump=True)
        before = hold(sim, 0.35)[-1]
        for way, reached in ((-1, lambda y: y < -2.3), (1, lambda y: y > 0)):
            frames = [sim.step(jump=True), *until(sim, lambda f, r=reached: r(f.position.y))]
            assert frames[0].action == "WallJump"
            assert frames[-1].velocity.y == pytest.approx(4 * way, rel=0.02)
            rise = max(frame.position.z for frame in frames) - before.position.z
            assert rise == pytest.approx(1, rel=0.02)
            assert frames[-1].facing.y * way > 0.99
            before = frames[-1]
        assert not sim.runner.hints()
        refusal = kick(sim).refusal
    assert (refusal.action, refusal.measured, refusal.limit) == ("WallJump", 3, 2)


def test_a_wall_jump_is_aimed_at_a_hold():
    floor()
    block((-3, 3), (0.5, 1), (0, 9))
    block((-3, 3), (-4, -2.2), (0, 3.5))
    api.add_climb_point((0.6, -2.2, 3.5), (0, 1, 0))
    with api.Simulation(freerunner((0, 0, 0))) as sim:
        sim.step(jump=True)
        hold(sim, 0.35)
        sim.step(jump=True)
        assert until(sim, lambda frame: frame.state == "HANG", 2)[-1].position.x > 0.5


def test_a_wall_jump_is_aimed_at_a_ladder():
    floor()
    block((-3, 3), (0.5, 1), (0, 9))
    block((-3, 3), (-4, -2.2), (0, 9))
    api.add_rail([(0.6, -2.04, 2.5), (0.6, -2.04, 6)], "LADDER", (0, 1, 0))
    with api.Simulation(freerunner((0, 0, 0))) as sim:
        sim.step(jump=True)
        hold(sim, 0.35)
        sim.step(jump=True)
        assert until(sim, lambda frame: frame.mode == "LADDER", 2)[-1].position.x > 0.5


def test_a_wall_jump_does_not_break_a_fatal_fall():
    floor()
    block((-3, 3), (0.5, 1), (0, 20))
    with api.Simulation(freerunner((0, 0, 11))) as sim:
        until(sim, lambda frame: frame.position.z < 5)
        assert sim.step(jump=True).action == "WallJump"
        assert "respawn" in until(sim, lambda f: {"land", "respawn"} & {*f.events})[-1].events


@pytest.mark.parametrize("has_hold", [False, True])
@pytest.mark.parametrize(("height", "is_reached"), [(3.0, True), (3.5, True), (3.56, False)])
def test_a_run_up_a_wall_reaches_a_top_or_a_hold(height, is_reached, has_hold):
    floor()
    block((-3, 3), (0, 3), (0, 6 if has_hold else height))
    if has_hold:
        block((-1, 1), (-0.08, 0), (height - 0.1, height))
        api.add_climb_point((0, -0.08, height), (0, -1, 0))
    with api.Simulation(freerunner()) as sim:
        until(sim, lambda frame: frame.position.y > -1.8, **FORWARD)
        frames = [sim.step(**HELD), *until(sim, lambda frame: frame.action, **FORWARD)]
        frames += until(sim, lambda frame: frame.state in ("GROUND", "HANG"))
    ending = ["AirCatch" if has_hold else "AirMantle"] * is_reached
    assert actions_in(frames) == ["WallRunUp", *ending]
    assert (frames[-1].position.z > 0.5) == is_reached


@pytest.mark.parametrize("degrees", [14.9, -14.9])
def test_a_leaning_wall_is_run_up(degrees):
    floor()
    wall = prism([(0, 0), (4, 0), (4, 3.2), (3.2 * math.tan(math.radians(degrees)), 3.2)])
    rig = freerunner((0, -4.5, 0))
    with api.Simulation(rig) as sim:
        recording = Recording(sim, rig, [wall])
        until(recording, lambda frame: frame.position.y > -2, **FORWARD)
        until(recording, lambda f: f.state == "GROUND" and f.position.z > 3, 3, **HELD)
    recording.check()


@pytest.mark.parametrize(
    ("degrees", "speed", "rule", "measured", "limit"),
    [(35, 5, "angle", 35, 30), (0, 2.5, "speed", 2.5, 3)],
)
def test_a_run_up_refuses_with_numbers(degrees, speed, rule, measured, limit):
    floor()
    block((-9, 9), (0, 3), (0, 3.2))
    with api.Simulation(freerunner((0, -9, 0), degrees, run_speed=speed)) as sim:
        refusal = refusal_in(until(sim, lambda f: f.position.y > -0.6, **HELD), "WallRunUp")
    assert refusal.rule == rule
    assert (refusal.measured, refusal.limit) == pytest.approx((measured, limit), abs=0.05)


def test_a_hold_that_a_grab_takes_is_not_run_up_to():
    floor()
    block((-3, 3), (0, 3), (0, 2.8))
    api.add_climb_point((0, 0, 2.8), (0, -1, 0))
    with api.Simulation(freerunner((0, -9, 0))) as sim:
        assert actions_in(until(sim, lambda f: f.state == "HANG", **HELD)) == ["IdleToHang"]


@pytest.mark.parametrize(
    ("built_in", "name"),
    [("wall_run", "WallRun"), ("wall_run_up", "WallRunUp"), ("wall_jump", "WallJump")],
)
def test_a_clip_from_a_file_replaces_the_built_in_one(tmp_path, built_in, name):
    source, _ = keyed_mannequin(built_in)
    path = export(source, tmp_path / f"{built_in}.bvh")
    start_afresh()
    rig = api.add_character()
    api.import_clips(rig, path, use=True)
    assert action_named(rig, name).clips[0].source != "BUILT_IN"
    recording, _ = record_move(rig, name)
    recording.check(slack=2)
    assert any(frame.contacts for frame in recording.frames if frame.action == name)
