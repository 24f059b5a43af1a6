"""How long a route over the demo course takes to find."""

from itertools import pairwise

from benchmarks._measuring import at_most, fresh_figures, no_target, timed
from parkour_addon import api
from parkour_addon.scene.courses.building import add_course

GOAL = (13.9, 42, 0.5)
VIA = [(0, 38.5, 2.9)]


def route_costs():
    """The seconds of a first search and of a second, and the route's metres and moves."""
    add_course()
    rig = api.add_character()
    api.Simulation(rig).close()  # compiles the moves, as the first Play does
    first, take = timed(api.find_route, rig, GOAL, VIA)
    again, _ = timed(api.find_route, rig, GOAL, VIA)
    metres = sum((b.position - a.position).length for a, b in pairwise(take.frames))
    return first, again, metres, len(take.moves())


def run():
    first, again, metres, moves = fresh_figures(("s", "s", "m", ""), route_costs)
    about = f"a route of {metres.median:.0f} m and {moves.median:.0f} moves"
    return [
        at_most(f"Finding, proving and posing {about}", first, 2),
        no_target("The same route again", again, f"the first: {first}"),
    ]
