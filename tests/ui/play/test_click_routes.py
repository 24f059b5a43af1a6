"""Click to Move in a Play session: it follows a route, and gives way to the keys."""

import pytest
from mathutils import Vector

from parkour_addon import api
from support.blockout import actions_in, block


@pytest.fixture
def click(play, rig):
    block((-3, 3), (3, 8), (0, 2), "Wall")
    block((-8, -5), (-1, 1), (0, 5), "Tower")
    api.apply_profile(rig, "Click to Move")
    player = play()

    def at(point):
        player.session.pointer.go_to(Vector(point))
        return player

    return at


def frames_until_idle(player):
    for _ in range(240):
        player.wait(0.25)
        if player.session.pointer.goal is None:
            return player.session.simulation.take().frames
    raise AssertionError("The marker never went")


def test_a_click_on_a_wall_top_climbs_it(click):
    frames = frames_until_idle(click((1, 6, 2)))
    assert actions_in(frames) == ["ClimbUp"]
    assert (frames[-1].position - Vector((1, 6, 2))).length < 0.1


def test_keys_take_over_from_a_route(click):
    player = click((1, 6, 2))
    player.wait(0.25)
    player.session.press("S")
    player.wait(0.5)
    player.session.release("S")
    player.wait(3)
    assert player.session.simulation.frame.position.y < 0


@pytest.mark.slow
def test_a_click_out_of_reach_runs_to_the_closest_point_and_says_why(click):
    player = click((-5.5, 0, 5))
    frames = frames_until_idle(player)
    assert "'Tower'" in player.session.readout.message
    assert (frames[-1].position - Vector((-4.7, 0, 0))).length < 0.6
