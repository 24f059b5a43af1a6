"""One character after another."""

import numpy as np
import pytest

from parkour_addon import api
from parkour_addon.api import Waypoint
from support import shots
from support.blockout import block, character, floor, hold
from support.shots import least_gap, moves_in, path_of


def seconds_behind(leader, follower, y):
    first, second = (np.argmax(path_of(take)[:, 1] > y) for take in (leader, follower))
    return (second - first) / 60


@pytest.mark.parametrize("delay", [0.8, 1.5, 4])
def test_it_follows_at_its_delay_and_stops_short(delay):
    hero, chaser = shots.street()
    stops = [Waypoint((0, 5, 0), speed="walk", wait=2), (5, 24, 0)]
    take = api.find_route(hero, (0, 32, 0), stops)
    chase = api.follow(chaser, take, delay=delay)
    assert moves_in(chase) == ["VaultFence"]
    for y in (11, 27):
        assert seconds_behind(take, chase, y) == pytest.approx(delay, abs=0.25)
    assert least_gap(take, chase) > 0.5
    assert 1 < np.linalg.norm(path_of(take)[-1] - path_of(chase)[-1]) < 2


def test_it_waits_before_a_fence_that_the_leader_stands_just_beyond():
    hero, chaser = shots.street()
    take = api.find_route(hero, (0, 30, 0), [Waypoint((0, 17.1, 0), wait=3)])
    assert least_gap(take, api.follow(chaser, take)) > 0.5


def test_it_makes_way_for_a_leader_that_turns_back():
    floor()
    hero, chaser = character(), character((0, -3, 0))
    take = api.find_route(hero, (0, 2, 0), [(0, 14, 0)])
    chase = api.follow(chaser, take, delay=1)
    assert least_gap(take, chase) > 0.5
    assert path_of(chase)[:, 1].max() > 12


def test_a_smaller_follower_uses_its_own_moves():
    floor()
    block((-40, 40), (10, 16), (0, 1.2))
    hero, child = character(), character((0, -2, 0))
    child.scale *= 0.6
    take = api.find_route(hero, (0, 14, 1.2))
    chase = api.follow(child, take)
    assert (moves_in(take), moves_in(chase)) == (["JumpUp"], ["ClimbUp"])
    assert least_gap(take, chase) > 0.5


def test_it_follows_a_played_run():
    hero, chaser = shots.street(fence=8)
    with api.Simulation(hero) as sim:
        hold(sim, 1, move=(0, 1))
        hold(sim, 1.5, move=(0, 1), jump=True)
        hold(sim, 2, move=(0.4, 1))
        take = sim.take()
    chase = api.follow(chaser, take)
    assert least_gap(take, chase) > 0.5
    assert np.linalg.norm(path_of(take)[-1] - path_of(chase)[-1]) < 2


def test_one_that_begins_inside_its_leader_is_told():
    floor()
    (notice,) = api.follow(character(), api.find_route(character(), (0, 9, 0))).notices
    assert "begins inside the leader" in notice


def test_a_meeting_that_cannot_be_avoided_is_explained():
    floor()
    for x in ((-9, -0.45), (0.45, 9)):
        block(x, (-9, 20), (0, 6))
    hero, chaser = character(), character((0, -3, 0))
    take = api.find_route(hero, (0, -6, 0), [(0, 10, 0)])
    with pytest.raises(api.ParkourError, match=r"would run into the leader on frame \d+"):
        api.follow(chaser, take)


@pytest.mark.parametrize(("delay", "words"), [(-1, "delay is -1"), ("2", "delay is '2'")])
def test_a_bad_delay_is_refused(delay, words):
    hero, chaser = shots.street()
    with pytest.raises(api.ParkourError, match=words):
        api.follow(chaser, api.find_route(hero, (0, 5, 0)), delay)
