"""Holds a verdict of Reached against a route, and the route against a replay."""

from mathutils import Vector

from parkour_addon import api
from support.judge import AT_THE_GOAL


def replayed(rig, inputs):
    with api.Simulation(rig) as sim:
        return [sim.frame, *(sim.step(*each) for each in inputs)]


def assert_ends_at(rig, take, point):
    last = replayed(rig, take.inputs)[-1]
    assert last.state == "GROUND"
    assert (last.position - Vector(point)).length <= AT_THE_GOAL


def assert_reached(rig, point):
    """By the check and by a route, which it returns."""
    report = api.check_level(rig, forbidden=[point])
    assert (report.goals[0].verdict, report.passed) == ("REACHED", False)
    assert report.reachable(point)
    take = api.find_route(rig, point)
    assert_ends_at(rig, take, point)
    return take
