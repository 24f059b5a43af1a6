"""Routes plan their speed, in every profile, with Acceleration on or off."""

import math
from itertools import pairwise

import pytest
from mathutils import Vector

from parkour_addon import api
from support.blockout import actions_in, block, character, floor, hardest_push
from support.routed_runs import recorded

ROOT_LIMIT = 7.7  # m/s²: the gait needs the rest of the 10 that the centre of mass may have


def routed(rig, goal, waypoints=()):
    take = api.find_route(rig, goal, list(waypoints))
    assert (take.frames[-1].position - Vector(goal)).length < 0.1 * rig.parkour.size
    return take


@pytest.mark.parametrize("acceleration", [0, 7])
def test_a_route_that_turns_back_brakes_plants_turns_and_pushes_off(acceleration):
    floor(12)
    frames = routed(character(acceleration=acceleration), (0, 0, 0), [(0, 7, 0)]).frames
    speeds = [frame.velocity.y for frame in frames]
    assert max(speeds) > 4.9 and min(speeds) < -4.9
    assert hardest_push(frames) < ROOT_LIMIT
    assert max(abs(frame.position.x) for frame in frames) < 0.05
    assert max(frame.position.y for frame in frames) == pytest.approx(7, abs=0.2)
    turning = [frame for frame in frames if abs(frame.facing.y) < 0.7]
    assert turning and max(frame.velocity.length for frame in turning) < 1
    slow = [frame for frame in frames if frame.position.y > 6 and frame.velocity.length < 1]
    assert len(slow) < 36, "it does not dawdle"


def test_the_centre_of_mass_keeps_to_its_limit_in_a_start_a_corner_a_reversal_and_a_stop():
    solids = [floor(12)]
    recording = recorded(character(), solids, (0, 6, 0), [(0, 6, 0), (5, 6, 0)])
    recording.check(["push_on_foot"])


@pytest.mark.parametrize(
    ("profile", "settings"),
    [
        ("Souls", {}),
        ("First Person", {}),
        ("Platformer", {"input_smoothing": 0}),
        ("Parkour", {"input_smoothing": 0.6}),
        ("Parkour", {"acceleration": 30}),
        ("Parkour", {"acceleration": 3}),
        ("Parkour", {"size": 2}),
    ],
)
def test_a_winding_route_keeps_to_the_limit_and_its_inputs_replay_it(profile, settings):
    size = settings.get("size", 1)
    floor(9 * size)
    for x, y in (((-9, 1), 3), ((-1, 9), 5)):
        block([end * size for end in x], (y * size, (y + 0.3) * size), (0, 6 * size))
    rig = character()
    api.apply_profile(rig, profile)
    for name, value in settings.items():
        setattr(rig.parkour, name, value)
    take = routed(rig, (2 * size, 7 * size, 0))
    assert hardest_push(take.frames) < ROOT_LIMIT * size
    with api.Simulation(rig) as sim:
        assert [sim.step(*inputs) for inputs in take.inputs] == list(take.frames[1:])


def test_it_slows_before_a_beam_and_before_a_duct():
    block((-2, 2), (-1, 6), (-4, 0))
    block((-0.1, 0.1), (6, 13), (-0.2, 0), "Beam")
    block((-2, 2), (13, 26), (-4, 0))
    api.set_tag(block((-2, 2), (19, 23), (1.3, 6), "Duct"), "NoClimb")
    rig = character()
    slides = [i for i, slot in enumerate(rig.parkour.actions) if "Slide" in slot.action.name]
    for index in reversed(slides):
        rig.parkour.actions.remove(index)
    frames = routed(rig, (0, 25, 0)).frames
    assert {"BALANCE", "CROUCH"} <= {frame.mode for frame in frames}
    assert hardest_push(frames) < ROOT_LIMIT


def test_it_turns_along_a_narrow_walkway_without_the_edge_guard_braking_it():
    block((-0.45, 0.45), (-1, 6), (-4, 0))
    block((0.45, 7), (5.1, 6), (-4, 0))
    block((6.1, 7), (-1, 5.1), (-4, 0))
    frames = routed(character(), (6.55, 0, 0)).frames
    assert hardest_push(frames) < ROOT_LIMIT


def test_it_comes_to_a_grab_more_slowly_than_to_a_vault():
    block((-2, 2), (-1, 12), (-1, 0))
    block((-2, 2), (5, 5.2), (0, 1), "Fence")
    block((-2, 2), (12, 14), (-1, 2.75))
    frames = api.find_route(character(), api.add_climb_point((0, 12, 2.75), (0, -1, 0))).frames
    entries = [a.velocity.length for a, b in pairwise(frames) if b.action and not a.action]
    assert actions_in(frames) == ["VaultOver", "IdleToHang"]
    assert entries[0] > 4.9 and entries[1] < 3


def test_a_jump_with_no_room_for_a_human_run_up_is_still_routed():
    block((-0.5, 0.5), (-0.5, 0.5), (-9, 0))
    block((-2, 2), (5, 9), (-9, 0))
    frames = routed(character(edge_guard=False, air_control=0), (0, 8, 0)).frames
    assert ROOT_LIMIT < hardest_push(frames) < math.inf


@pytest.mark.parametrize(
    ("move", "boxes"),
    [
        ("GapJump", [((-3, 3), (11.2, 20), (-9, 0))]),
        ("Slide", [((-9, 9), (8, 9), (0.8, 9)), ((-3, 3), (8, 20), (-9, 0))]),
    ],
)
def test_a_slow_runner_is_told_which_move_needs_more_speed(move, boxes):
    block((-3, 3), (-4, 8), (-9, 0), "Near")
    for box in boxes:
        block(*box, "Far")
    rig = character()
    assert actions_in(api.find_route(rig, (0, 16, 0)).frames) == [move]
    rig.parkour.run_speed = 2.5
    with pytest.raises(api.NoRoute, match=f"'Far': {move} needs more speed.* Raise Run Speed"):
        api.find_route(rig, (0, 16, 0))
