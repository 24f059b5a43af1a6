"""Routes keep their speed, and the limits on weight, from one move into the next."""

from itertools import pairwise

import pytest
from mathutils import Vector

from parkour_addon import api
from support import weight
from support.blockout import actions_in, block, character, floor, hold, until
from support.rail_levels import RailLevel
from support.routed_runs import recorded


def landings(frames):
    return [index for index, frame in enumerate(frames) if "land" in frame.events]


def first(frames, action):
    return next(index for index, frame in enumerate(frames) if frame.action == action)


@pytest.mark.parametrize("height", [0.9, 1.2])
@pytest.mark.parametrize("depth", [0.8, 1.2])
def test_it_hops_down_from_a_crate_and_runs_on(height, depth):
    solids = [floor(20), block((-20, 20), (7, 7 + depth), (0, height))]
    run = recorded(character(), solids, (0, 16, 0))
    assert actions_in(run.frames) == ["JumpUp", "JumpDown"]
    span = slice(first(run.frames, "JumpDown"), landings(run.frames)[-1] + 30)
    assert weight.velocities(run)[span, 1].min() > 2
    run.check(weight.WEIGHT)


@pytest.mark.parametrize(
    ("height", "crouch", "runs_on"), [(0.9, False, False), (0.9, True, True), (2, True, True)]
)
def test_in_play_a_jump_down_runs_on_only_with_crouch_held(height, crouch, runs_on):
    floor()
    block((-2, 2), (-3, 0), (0, height))
    with api.Simulation(character((0, -0.4, height))) as sim:
        sim.step(jump=True)
        until(sim, lambda frame: "land" in frame.events, move=(0, 1), crouch=crouch)
        slowest = min(frame.velocity.y for frame in hold(sim, 0.2, move=(0, 1)))
    assert slowest > 2 if runs_on else slowest == 0


def test_it_does_not_roll_into_a_wall():
    roof, wall = block((-3, 3), (-4, 0), (0, 6)), block((-3, 3), (6, 6.3), (0, 9))
    run = recorded(character((0, -3, 6)), [floor(12), roof, wall], (1, 5.5, 0))
    run.check(weight.WEIGHT)


def test_it_strides_over_a_row_of_posts():
    posts = [block((-0.2, 0.2), (y, y + 0.4), (-9, 0)) for y in (3, 5, 7)]
    decks = [block((-1, 1), ends, (-9, 0)) for ends in ((-1, 1.4), (9, 14))]
    run = recorded(character(), [*posts, *decks], (0, 12, 0))
    first_post, *_, far_side = landings(run.frames)
    assert weight.velocities(run)[first_post:far_side, 1].min() > 2.5
    run.check(weight.WEIGHT)


def test_a_gap_jump_onto_a_parapet_is_braked_by_the_legs():
    solids = [block((-3, 3), (-5, 0), (-9, 0)), block((-3, 3), (2.3, 2.6), (-9, 0.4))]
    run = recorded(character((0, -4, 0)), solids, (0, 2.45, 0.4))
    assert "GapJump" in actions_in(run.frames)
    run.check(weight.WEIGHT)


def test_it_gets_up_from_a_slide_that_has_run_out_with_the_rest_of_its_clip():
    solids = [floor(12), block((-12, 12), (2.6, 4.4), (1, 6))]
    run = recorded(character(), solids, (0, 8, 0))
    last = max(index for index, frame in enumerate(run.frames) if frame.mode == "SLIDE")
    assert run.frames[last].pose.hips.z > 0.6
    run.check(weight.WEIGHT)


def test_it_rides_a_zip_line_to_its_end_and_lands_at_a_jog():
    level, top, end = RailLevel(), 40, Vector((0, 28, 35.3))
    level.deck((-3, 0.1), top)
    level.deck((22, 29), 33)
    line = [(0, -0.3, top + 2.7), end[:]]
    level.rods([line], 0.012, "Cable")
    level.points.append(api.add_rail(line, "ZIP_LINE"))
    frames = api.find_route(level.finish(0, start=(0, -2, top)), (0, 27, 33)).frames
    riding = [frame.velocity.length for frame in frames if frame.mode == "ZIP_LINE"]
    assert max(riding) > 9 and riding[-1] < 4
    assert max(before - after for before, after in pairwise(riding)) * 60 < 10


def test_a_slight_acceleration_gets_past_a_creep():
    floor(12)
    take = api.find_route(character(acceleration=0.5), (0, 0, 0), [(0, 8, 0), (5, 8, 0)])
    assert take.duration < 30


def test_an_acceleration_too_slight_for_a_route_is_refused_with_the_remedy():
    floor(12)
    with pytest.raises(api.ParkourError, match=r"Acceleration is 0.01 .* to 0.25 or more"):
        api.find_route(character(acceleration=0.01), (0, 8, 0))
