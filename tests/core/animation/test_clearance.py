"""The skin stays out of the level: at walls, beside props, and on a real level."""

from itertools import pairwise

import pytest

from parkour_addon import api
from support.blockout import actions_in, hold, hold_jump, until
from support.motion_limits import Recording
from support.skin_depth import SkinGauge
from support.walls import Wall, grab

FORWARD = {"move": (0, 1)}


class Gauged(Recording):
    """Its depths ignore buried faces, such as the bottom of a box on the floor."""

    def __init__(self, sim, rig, solids):
        super().__init__(sim, rig)
        self._gauge = SkinGauge(rig, solids)

    def _depth(self, graph):
        return self._gauge.depth()


@pytest.mark.parametrize(
    ("height", "depth", "degrees", "run_up"),
    [(0.9, 2, 0, 2.0), (1.1, 2, 0, 2.6), (1.45, 2, 0, 3.3), (0.9, 0.05, 0, 2.3), (1.2, 2, 25, 2.9)],
)
def test_running_at_a_box_without_jumping(height, depth, degrees, run_up):
    wall = Wall()
    wall.block((-6, 6), (0, depth), (0, height))
    rig = wall.finish(37, (0, -run_up, 0), degrees)
    with api.Simulation(rig) as sim:
        run = Gauged(sim, rig, wall.solids)
        hold(run, 1.3, **FORWARD)
    run.check()
    assert not actions_in(run.frames)
    if not degrees:  # the runner has pulled up, and does not run on the spot
        for foot in ("left_foot", "right_foot"):
            assert run.pad(-1, foot).z < 0.08
            assert (run.pad(-1, foot) - run.pad(-2, foot)).length * 60 < 1


@pytest.mark.parametrize(("side", "gap", "out"), [(1, 0.1, 0.5), (-1, 0.3, 0.25), (1, 0.45, 1)])
def test_shimmying_up_to_a_buttress(side, gap, out):
    wall = Wall()
    wall.block((-4, 4), (0, 2), (0, 2.8))
    wall.block(sorted((side * (1 + gap), side * 3)), (-out, 0), (0, 2))
    points = [wall.point(side * step / 2, 2.8) for step in range(5)]
    for near, far in pairwise(points):
        api.link(near, far, kind="MOVE")
    rig = wall.finish(37)
    with api.Simulation(rig) as sim:
        grab(sim)
        run = Gauged(sim, rig, wall.solids)
        hold(run, 2.2, move=(side, 0))
    run.check()
    assert actions_in(run.frames)[0] == ("ShimmyRight" if side > 0 else "ShimmyLeft")


@pytest.mark.parametrize(
    ("side", "height", "room", "run_up"),
    [(1, 1.0, 0.32, 3.2), (-1, 1.2, 0.32, 3.2), (1, 1.45, 0.4, 0.5), (-1, 0.9, 0.36, 0.5)],
)
def test_a_jump_up_beside_a_plinth_and_a_door_frame(side, height, room, run_up):
    wall = Wall()
    wall.block((-2, 2), (0, 3), (0, height))
    wall.block(sorted((side * room, side * 1)), (-0.6, 0.5), (0, height + 0.3))
    for x in (-room - 0.15, room + 0.6):
        wall.block(sorted((side * x, side * (x + 0.15))), (0.05, 0.25), (height, height + 2.1))
    wall.block((-1.2, 1.2), (0.05, 0.25), (height + 2.1, height + 2.25))
    rig = wall.finish(37, (0, -run_up, 0))
    with api.Simulation(rig) as sim:
        if run_up > 1:
            hold_jump(sim)
        run = Gauged(sim, rig, wall.solids)
        until(run, lambda frame: frame.action, jump=True, **FORWARD)
        until(run, lambda frame: frame.state == "GROUND")
        hold(run, 0.2)
    assert actions_in(run.frames) == ["JumpUp"]
    run.check()


@pytest.mark.parametrize("room", [0.3, 0.6, 0.9])
def test_a_backstep_plants_its_feet_short_of_a_wall(room):
    wall = Wall()
    wall.block((-6, 6), (-4, -2 - room), (0, 4))
    rig = wall.finish(37, (0, -2, 0))
    with api.Simulation(rig) as sim:
        hold(sim, 0.1)
        run = Gauged(sim, rig, wall.solids)
        run.step(dodge=True)
        hold(run, 1.0)
    assert actions_in(run.frames) == ["Backstep"]
    run.check()
