"""The check and the routes, judged by a player that knows nothing of either."""

import math

import pytest
from mathutils import Vector

from support.blockout import block, character
from support.buildings import without
from support.judge import MOST_CLOSE_CALLS, close_call_share, judge
from support.level_player import play
from support.seeded_levels import Level, Top

LEVELS, THIN_LEVELS, WALL_LEVELS = 60, 40, 2  # `python -m tests.verdict_sweep` runs any number


@pytest.mark.slow
def test_what_the_player_reaches_is_reached_and_little_else_is_a_close_call():
    """One test, since the share of close calls is taken over all the levels."""
    goals = [goal for seed in range(LEVELS) for goal in judge(seed)]
    earned = [goal for goal in goals if goal.top != "Start"]
    assert 0.3 < sum(bool(goal.way) for goal in earned) / len(earned) < 0.8, "one-sided levels"
    wrong = [str(goal) for goal in goals if goal.faults]
    assert not wrong, "\n".join(wrong)
    close = [str(goal) for goal in goals if goal.verdict == "CLOSE_CALL"]
    assert close_call_share(goals) < MOST_CLOSE_CALLS, "\n".join(close)


@pytest.mark.slow
def test_no_verdict_is_wrong_on_levels_with_thin_walls_and_beams():
    goals = [goal for seed in range(THIN_LEVELS) for goal in judge(seed, is_thin=True)]
    wrong = [str(goal) for goal in goals if goal.faults]
    assert not wrong, "\n".join(wrong)
    ways = " ".join(goal.way for goal in goals if goal.way)
    assert not [move for move in ("PostHop", "Leap", "AirMantle", "Eject") if move not in ways]


@pytest.mark.parametrize(("beyond", "lands"), [(0.1, True), (0.7, False)])
def test_the_player_jumps_as_far_as_the_arithmetic_allows_and_no_further(beyond, lands):
    """The body's width adds up to 0.54 m to the flight of a jump in the last instant of grace."""
    rig = without(character(edge_guard=False), "AirMantle")
    speed, gravity, grace = rig.parkour.run_speed, rig.parkour.gravity, rig.parkour.jump_grace
    height, sunk = rig.parkour.jump_height, gravity * grace**2 / 2
    seconds = grace + math.sqrt(2 * height / gravity) + math.sqrt(2 * (height - sunk) / gravity)
    far = 2 + speed * seconds + beyond
    block((-2, 2), (-2, 2), (-1, 0), "Start")
    block((-2, 2), (far, far + 4), (-1, 0), "Far")
    tops = [Top("Start", Vector(), (2, 2)), Top("Far", Vector((0, far + 2, 0)), (2, 2))]
    assert ("Far" in play(Level(rig, [], tops, None, "Parkour"))) == lands


@pytest.mark.slow
def test_no_verdict_is_wrong_on_levels_with_walls_to_run_along_and_jump_between():
    goals = [goal for seed in range(WALL_LEVELS) for goal in judge(seed, has_walls=True)]
    wrong = [str(goal) for goal in goals if goal.faults]
    assert not wrong, "\n".join(wrong)
    ways = " ".join(goal.way for goal in goals if goal.way)
    assert "WallRun, WallJump, WallRun, WallJump" in ways
