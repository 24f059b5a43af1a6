"""Zip lines: gravity along the cable, and letting go in time."""

import math
from itertools import pairwise

import pytest

from parkour_addon import api
from support.blockout import hold, until
from support.rail_levels import RailLevel
from support.rail_scenes import on_a_rail

TOP = 40.0


def cable(degrees, length, sag=0.0):
    level, slope = RailLevel(), math.radians(degrees)
    level.deck((-3, 0.1), TOP)
    shares = [index / 12 for index in range(13)] if sag else (0, 1)
    line = [
        (
            0,
            math.cos(slope) * length * s - 0.3,
            TOP + 2.7 - math.sin(slope) * length * s - sag * 4 * s * (1 - s),
        )
        for s in shares
    ]
    level.rods(pairwise(line), 0.012, "Cable")
    level.points.append(api.add_rail(line, "ZIP_LINE"))
    return level, line[-1]


def ride(level, degrees=0):
    return api.Simulation(level.finish(degrees, start=(0, -0.2, TOP)))


@pytest.mark.parametrize("degrees", [4, 15, 40])
def test_it_gains_gravity_along_the_cable_up_to_its_limit(degrees):
    with ride(cable(degrees, 50)[0], 65) as sim:
        assert until(sim, on_a_rail, jump=True)[-1].mode == "ZIP_LINE"
        frames = until(sim, lambda frame: frame.state == "AIR", 15)[:-1]
    speeds = [frame.velocity.length for frame in frames]
    gain = 9.81 * math.sin(math.radians(degrees))
    assert speeds[0] >= 2 and speeds[60] - speeds[0] == pytest.approx(gain, rel=0.02)
    assert max(speeds) == pytest.approx(min(12, math.sqrt(4 + 2 * gain * 50)), rel=0.02)


def test_a_sagging_cable_slows_it_but_never_stops_it():
    level, end = cable(3, 24, sag=1.6)
    with ride(level) as sim:
        until(sim, on_a_rail, jump=True)
        frames = until(sim, lambda frame: frame.state == "AIR", 15)[:-1]
    speeds = [frame.velocity.length for frame in frames]
    assert min(speeds) > 1.9 and speeds[-1] < max(speeds) - 0.5
    assert frames[-1].position.y > end[1] - 0.6


@pytest.mark.parametrize("button", ["jump", "drop"])
def test_it_is_left_with_its_velocity(button):
    with ride(cable(15, 40)[0]) as sim:
        until(sim, on_a_rail, jump=True)
        riding, flying = hold(sim, 2)[-1], sim.step(**{button: True})
    assert flying.state == "AIR" and (flying.velocity - riding.velocity).length < 0.25


@pytest.mark.parametrize("degrees", [6, 14, 30])
@pytest.mark.parametrize("is_walled", [False, True])
def test_it_lets_go_in_time_to_stay_on_the_roof_at_its_end(degrees, is_walled):
    level, (_, y, z) = cable(degrees, 30)
    level.deck((y - 6, y + 0.3), z - 2.4)
    if is_walled:
        level.block((-2, 2), (y - 1, y + 0.3), (z - 2.4, z + 2))
    with ride(level) as sim:
        until(sim, on_a_rail, jump=True)
        until(sim, lambda frame: frame.state == "GROUND", 15)
        end = hold(sim, 1)[-1]
    assert end.position.y < y - 1.4 or not is_walled
    assert end.state == "GROUND" and end.position.z == pytest.approx(z - 2.4, abs=0.01)
