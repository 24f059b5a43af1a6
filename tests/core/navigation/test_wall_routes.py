"""Routes and verdicts that need the moves on walls."""

import pytest

from parkour_addon import api
from support.blockout import block, character, floor


def gap_along_a_wall(width=7, tag=""):
    block((-3, 0.6), (-5, 0), (10, 12), "Near")
    block((-3, 0.6), (width, width + 4), (10, 12), "Far")
    api.set_tag(block((0.6, 1.2), (-1, width + 1), (10, 18), "Wall"), tag)
    return (-1.5, -3.5, 12), (-1, width + 2, 12)


def high_wall(height=3.3, tag=""):
    floor(6)
    api.set_tag(block((-1.5, 1.5), (0, 3), (0, height), "Wall"), tag)
    return (1, -4, 0), (0, 1.5, height)


def alley(height=4.2, tag=""):
    """The lower side is too high to run up, but not to jump to from the wall opposite."""
    block((-2, 2), (-6, 6), (-1, 0), "Floor")
    block((-4.5, -2), (-1.5, 1.5), (0, height), "Roof")
    api.set_tag(block((1, 2), (-1.5, 1.5), (0, 9), "Wall"), tag)
    return (0, -4, 0), (-3, 0, height)


def runner(start, profile):
    rig = character(start)
    api.apply_profile(rig, profile)
    return rig


@pytest.mark.parametrize(
    ("build", "move"),
    [(gap_along_a_wall, "WallRun"), (high_wall, "WallRunUp"), (alley, "WallJump")],
)
def test_only_a_freerunner_has_a_route(build, move):
    start, goal = build()
    rig = runner(start, "Freerunner")
    assert move in [name for _, name in api.find_route(rig, goal).moves()]
    assert api.check_level(rig, goals=[goal]).goals[0].verdict == "REACHED"
    api.apply_profile(rig, "Parkour")
    with pytest.raises(api.NoRoute):
        api.find_route(rig, goal)
    assert api.check_level(rig, goals=[goal]).goals[0].verdict == "OUT_OF_REACH"


@pytest.mark.parametrize(
    "build",
    [
        lambda: gap_along_a_wall(tag="NoClimb"),
        lambda: gap_along_a_wall(21),
        lambda: high_wall(3.7),
        lambda: alley(6.5),
    ],
    ids=["NoClimb", "too far", "too high", "too high an alley"],
)
def test_what_the_walls_do_not_reach_is_no_close_call(build):
    start, goal = build()
    report = api.check_level(runner(start, "Freerunner"), goals=[goal])
    assert report.goals[0].verdict == "OUT_OF_REACH"
