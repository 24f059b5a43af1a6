"""api.find_route on levels built here: what it finds, how it runs, and what it says otherwise."""

import math
from itertools import pairwise

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.core.navigation.proof import Failed, Prover
from parkour_addon.core.progress import finished
from parkour_addon.scene.routes.finder import finder_for
from parkour_addon.scene.routes.finding import route_steps
from support.blockout import actions_in, block, character, floor, turn, turned


def miss(take, goal):
    return (take.frames[-1].position - Vector(goal)).length


def length_of(take):
    return sum((b.position - a.position).xy.length for a, b in pairwise(take.frames))


def corridor():
    """A fence, a wall to climb and a gap, with no way round any of them."""
    return [
        block((-3, 3), (-2, 12), (-1, 0), "Floor"),
        block((-3, 3), (5, 5.2), (0, 1), "Fence"),
        block((-3, 3), (12, 19), (-1, 2), "Wall"),
        block((-3, 3), (21.5, 28), (-1, 2), "Far"),
    ]


@pytest.mark.parametrize(("degrees", "across"), [(0, 0), (37, 2), (100, -2)])
def test_a_run_goes_straight_and_never_stops_for_an_obstacle(degrees, across):
    turn(corridor(), degrees)
    rig, goal = (
        character(turned((-across, 0, 0), degrees), degrees),
        turned((across, 27, 2), degrees),
    )
    take = api.find_route(rig, goal)

    assert actions_in(take.frames) == ["VaultOver", "ClimbUp", "GapJump"]
    assert miss(take, goal) < 0.1
    assert length_of(take) < math.hypot(27, across * 2) * 1.02
    entries = [a for a, b in pairwise(take.frames) if b.action and not a.action]
    assert min(frame.velocity.length for frame in entries) > 4.5
    with api.Simulation(rig) as sim:
        assert [sim.step(*inputs) for inputs in take.inputs] == list(take.frames[1:])


@pytest.mark.parametrize("profile", ["Souls", "Platformer", "First Person", "Click to Move"])
def test_every_profile_is_routed(profile):
    corridor()
    rig = character()
    api.apply_profile(rig, profile)
    assert miss(api.find_route(rig, (1, 16, 2)), (1, 16, 2)) < 0.3


def test_a_way_round_a_wall_turns_only_one_way_and_keeps_running():
    floor(12)
    block((-12, 2), (4, 5), (0, 6))
    take = api.find_route(character((-4, 0, 0), -60), (-4, 9, 0))
    running = take.frames[40:-60]
    assert min(frame.velocity.length for frame in running) > 2.5
    turns = [a.velocity.xy.angle_signed(b.velocity.xy) for a, b in pairwise(running)]
    assert sum(map(abs, turns)) < abs(sum(turns)) + math.radians(15)


def test_waypoints_are_passed_in_order_without_a_stop():
    floor(12)
    waypoints = [(5, 4, 0), (0, 8, 0), (-5, 4, 0)]
    frames = api.find_route(character(), (-2, -3, 0), waypoints, start=(2, -3, 0)).frames
    assert frames[0].position[:] == pytest.approx((2, -3, 0), abs=1e-3)
    passes = [min(frames, key=lambda f: (f.position - Vector(w)).length) for w in waypoints]
    assert (
        max((f.position - Vector(w)).length for f, w in zip(passes, waypoints, strict=True)) < 0.3
    )
    assert min(frame.velocity.length for frame in passes) > 3.5
    assert sorted(passes, key=frames.index) == passes


def test_a_goal_may_be_a_mesh_a_floating_empty_or_a_climb_point():
    floor(8)
    crate, rig = block((2, 4), (2, 4), (0, 1.2)), character()
    block((-4, -1), (3, 5), (0, 2.75))
    point = api.add_climb_point((-2.5, 3, 2.75), (0, -1, 0))
    empty = bpy.data.objects.new("Marker", None)
    empty.location = (0, -4, 1.5)
    assert miss(api.find_route(rig, crate), (3, 3, 1.2)) < 0.1
    assert miss(api.find_route(rig, empty), (0, -4, 0)) < 0.1
    assert api.find_route(rig, point).frames[-1].state == "HANG"


def test_a_bridge_of_planks_is_crossed_at_a_run():
    block((-2, 2), (-2, 1), (-1, 0))
    block((-2, 2), (6.4, 9), (-1, 0))
    for index in range(20):
        block((-0.6, 0.6), (1.04 + index * 0.27, 1.27 + index * 0.27), (-0.05, 0))
    take = api.find_route(character(), (0, 8, 0))
    assert actions_in(take.frames) == []
    assert take.duration < 3.2


def test_a_step_that_fails_is_dropped_and_another_is_found(monkeypatch):
    block((-6, 6), (-2, 4), (-1, 0))
    block((-6, -2), (4, 9), (-1, 2), "Near")
    block((2, 6), (4, 9), (-1, 2), "Other")
    block((-6, 6), (9, 12), (-1, 2))
    rig, prove = character((-4, 0, 0)), Prover.prove
    assert max(frame.position.x for frame in api.find_route(rig, (-4, 10, 2)).frames) < 0

    def failing_at_the_near_wall(self, start, leg, *rest):
        if leg.move and leg.move.obstacle == "Near":
            return Failed(leg.move, leg.move.attempt.position)
        return (yield from prove(self, start, leg, *rest))

    monkeypatch.setattr(Prover, "prove", failing_at_the_near_wall)
    take = api.find_route(rig, (-4, 10, 2))
    assert max(frame.position.x for frame in take.frames) > 2
    assert miss(take, (-4, 10, 2)) < 0.3


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_no_route_names_the_wall_with_its_height(empty_scene, unit):
    empty_scene.unit_settings.scale_length = unit
    for name, y, top in (("Floor", (-2, 4), 0), ("Wall", (4, 8), 2.62)):
        block((-2 / unit, 2 / unit), [end / unit for end in y], (-1 / unit, top / unit), name)
    with pytest.raises(api.NoRoute, match=r"'Wall': 2.62 m high; ClimbUp allows") as caught:
        api.find_route(character(), (0, 6 / unit, 2.62 / unit))
    error = caught.value
    assert (error.obstacle, error.refusal.limit) == ("Wall", pytest.approx(2.5))
    assert error.refusal.measured == pytest.approx(2.62, abs=0.005)
    assert (error.closest * unit - Vector((0, 3.7, 0))).length < 0.5
    assert (error.obstacle_position * unit).yz[:] == pytest.approx((4, 2.62), abs=0.02)


def test_no_route_measures_a_gap():
    block((-2, 2), (-2, 3), (-1, 0))
    block((-2, 2), (9, 12), (-1, 0), "Far")
    with pytest.raises(api.NoRoute, match=r"'Far': The gap is 6.00 m wide; GapJump allows 4.00"):
        api.find_route(character(), (0, 10, 0))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"goal": (0, 2, 9)}, "no ground at the goal"),
        ({"goal": (3, 3, 0)}, "no room to stand at the goal"),
        ({"goal": (0, 2, 0), "waypoints": [(0, 1, 0), (0, 30, 0)]}, "no ground at waypoint 2"),
        ({"goal": (0, 2, 0), "start": (0, 30, 0)}, "no ground at the start"),
        ({"goal": (0, math.nan, 0)}, "3 finite numbers"),
        ({"goal": (0, 2, 0), "waypoints": "abc"}, "Give a list"),
    ],
)
def test_a_marker_that_cannot_be_used_is_named(arguments, words):
    floor(5)
    block((2, 4), (2, 4), (0, 5))
    with pytest.raises(api.ParkourError, match=words):
        api.find_route(character(), **arguments)


def test_a_search_reports_progress_and_can_be_cancelled():
    corridor()
    rig = character()
    shares = list(route_steps(rig, (0, 16, 2)))
    assert 0 <= min(shares) < 0.1 and 0.9 < max(shares) <= 1
    steps = route_steps(rig, (0, 27, 2))
    while next(steps) < 0.95:
        pass
    steps.close()
    assert rig.location == Vector((0, 0, 0))
    assert miss(api.find_route(rig, (0, 27, 2)), (0, 27, 2)) < 0.3


def test_a_huge_flat_level_has_few_patches():
    floor(5000)
    rig = character()
    assert miss(api.find_route(rig, (12, 16, 0)), (12, 16, 0)) < 0.1
    assert finished(finder_for(rig).explorer.graph()).count < 500


def test_the_graph_is_kept_until_the_level_changes():
    wall, rig = corridor()[2], character()
    graph = finished(finder_for(rig).explorer.graph())
    assert finished(finder_for(rig).explorer.graph()) is graph
    wall.location.z += 0.7
    with pytest.raises(api.NoRoute, match="Wall"):
        api.find_route(rig, (0, 16, 2.7))


def test_a_moving_platform_is_the_same_level_on_every_frame(empty_scene):
    floor(6)
    lift, rig = block((3, 5), (3, 5), (0, 0.5)), character()
    for frame in (1, 40):
        lift.location.z = frame / 20
        lift.keyframe_insert("location", frame=frame)
    empty_scene.frame_set(1)
    finder = finder_for(rig)
    empty_scene.frame_set(20)
    assert finder_for(rig) is finder
    assert miss(api.find_route(rig, (-4, 4, 0)), (-4, 4, 0)) < 0.1
    lift.keyframe_insert("location", frame=60)
    assert finder_for(rig) is not finder
