"""The traversal graph's links are ones that the controller can take."""

import pytest

from parkour_addon.core.geometry import FORWARD, ZERO
from parkour_addon.core.navigation.trials import begin_move, see_through
from parkour_addon.core.progress import finished
from parkour_addon.core.sim.controller import Controller
from parkour_addon.core.sim.site import Attempt
from parkour_addon.scene.routes.finder import finder_for
from support.blockout import block, character, floor


def runs_of(graph):
    """As the plan's two ends."""
    ends = ((link.source, link.target) for link in graph.links() if link.is_run)
    return {tuple(graph.nodes[end].position.xy.to_tuple(2) for end in pair) for pair in ends}


@pytest.mark.parametrize("has_pole", [False, True])
def test_a_run_crosses_a_square_unless_a_thin_pole_stands_in_its_middle(has_pole):
    floor(3)
    if has_pole:
        block((0.99, 1.01), (0.99, 1.01), (0, 4), "Pole")
    runs = runs_of(finished(finder_for(character()).whole_graph()))
    assert ((0.75, 0.75), (1.25, 0.75)) in runs
    assert (((0.75, 0.75), (1.25, 1.25)) in runs) != has_pole


def test_no_run_joins_two_storeys():
    floor(3)
    block((-2, 2), (-2, 2), (2.2, 2.4), "Deck")
    graph = finished(finder_for(character()).whole_graph())
    heights = [round(place.position.z, 1) for place in graph.nodes]
    runs = (link for link in graph.links() if link.is_run)
    assert {(heights[run.source], heights[run.target]) for run in runs} == {(0, 0), (2.4, 2.4)}


def test_a_jump_that_is_held_for_a_catch_takes_one_step_of_a_stair():
    floor(8)
    for step in range(8):
        block((-1.5, 1.5), (1 + step * 0.6, 8), (0, 0.4 * (step + 1)), "Stair")
    controller = Controller(finder_for(character()).explorer.context, ZERO, FORWARD)
    attempt = Attempt(controller.start.mode.node(), FORWARD, "jump", running=True, catches=True)
    outcome = see_through(controller, begin_move(controller, attempt), attempt)
    assert outcome.start.name == "StepUp"
    assert outcome.end.position.z == pytest.approx(0.4, abs=0.01)
