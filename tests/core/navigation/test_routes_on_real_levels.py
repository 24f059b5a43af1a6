"""On each third-party level, what the check calls reachable is what routes and play find."""

import random

import pytest

from parkour_addon import api
from parkour_addon.core.geometry import heading
from parkour_addon.core.progress import finished
from parkour_addon.core.sim.context import CharacterContext
from parkour_addon.core.sim.controller import Controller
from parkour_addon.core.sim.inputs import Inputs
from parkour_addon.scene.routes.finder import finder_for
from parkour_addon.scene.routes.finding import proof_steps
from parkour_addon.scene.run.compiling import compile_run
from support.move_links import ends_at_its_target, moves_from_the_ground
from support.random_play import random_inputs
from support.real_levels import STARTS, import_level

GOALS, MOVES = 40, 300


def states_of(controller, inputs):
    """Unposed, since a pose changes no position and costs most of a step."""
    state = controller.start
    return [state := controller.advance(state, held) for held in inputs]


@pytest.mark.data
@pytest.mark.slow
@pytest.mark.parametrize("name", STARTS)
def test_reachable_goals_get_routes_and_play_stays_in_reach(test_data, name):
    import_level(test_data, name)
    rig = api.add_character(location=STARTS[name])
    api.generate_climb_points()
    report, finder, run = api.check_level(rig), finder_for(rig), compile_run(rig)
    body = CharacterContext(run.character, run.world, run.climbing.network)
    player = Controller(body, run.start.origin, heading(run.start.yaw))

    ground = [place.position for place in finder.explorer.graph.nodes if place.contact]
    random.Random(name).shuffle(ground)
    reachable = filter(report.reachable, ground)
    goals, failures, misses = [next(reachable) for _ in range(GOALS)], [], []
    for goal in goals:
        try:
            inputs = finished(proof_steps(finder, goal)).inputs
        except api.NoRoute as error:
            failures.append(str(error))
        else:
            misses.append((states_of(player, inputs)[-1].position - goal).length)
            routed = goal
    misses.append((api.find_route(rig, routed).frames[-1].position - routed).length)

    played = states_of(player, [Inputs(**held) for held in random_inputs(name, 120)])
    stands = [state.position for state in played if state.name == "GROUND"]
    share = sum(map(report.reachable, stands)) / len(stands)

    moves = moves_from_the_ground(finder.explorer.graph)
    moves = random.Random(name).sample(moves, min(MOVES, len(moves)))
    true = sum(ends_at_its_target(finder.explorer, link) for link in moves)
    print(
        f"{name}: {GOALS - len(failures)} routes, worst miss {max(misses):.2f} m, play {share:.1%},"
        f" {true} of {len(moves)} moves"
    )
    assert true >= len(moves) * 0.98
    assert len(failures) <= GOALS * 0.05, "\n".join(failures)
    assert max(misses) <= 0.3
    assert share >= 0.98
