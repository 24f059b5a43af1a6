"""On each third-party level, a spot that the check calls reachable gets a route."""

import random
from collections import Counter
from itertools import islice

import pytest

from parkour_addon import api
from parkour_addon.core.progress import finished
from parkour_addon.core.sim.inputs import Inputs
from parkour_addon.scene.routes.finder import finder_for
from support.judge import AT_THE_GOAL, route_miss
from support.level_player import fresh_controller
from support.move_links import ends_at_its_target, moves_from_the_ground
from support.random_play import random_inputs
from support.real_levels import STARTS, import_level, spots_under_random_rays

GOALS, MOVES = 40, 300


@pytest.mark.data
@pytest.mark.slow
@pytest.mark.parametrize("name", STARTS)
def test_reachable_goals_get_routes_and_play_stays_in_reach(test_data, name):
    import_level(test_data, name)
    spots = spots_under_random_rays(name)  # before there is a character for them to hit
    rig = api.add_character(location=STARTS[name])
    api.generate_climb_points()
    report = api.check_level(rig)
    goals = list(islice(filter(report.reachable, spots), GOALS))
    assert len(goals) == GOALS
    controller = fresh_controller(rig)
    misses = {goal.to_tuple(3): route_miss(rig, controller, goal) for goal in goals}
    assert {goal: miss for goal, miss in misses.items() if miss is None or miss > AT_THE_GOAL} == {}

    state = controller.start
    played = [state := controller.advance(state, Inputs(**e)) for e in random_inputs(name, 120)]
    verdicts = Counter(report.verdict(each.position) for each in played if each.name == "GROUND")
    assert verdicts["REACHED"] >= verdicts.total() * 0.98, verdicts

    explorer = finder_for(rig).explorer
    graph = finished(explorer.graph())
    moves = moves_from_the_ground(explorer, graph, random.Random(name), MOVES)
    assert sum(ends_at_its_target(explorer, graph, link) for link in moves) >= len(moves) * 0.98
