"""Plays the graph's moves again one step at a time, where its trials skip ahead."""

from itertools import chain, islice

from parkour_addon.core.geometry import FORWARD, ZERO
from parkour_addon.core.moves.dodge.dodging import Dodging
from parkour_addon.core.navigation.passages import is_in_a_solid
from parkour_addon.core.navigation.trials import LONGEST_MOVE, onwards, ready_for
from parkour_addon.core.sim.controller import Controller
from parkour_addon.core.sim.inputs import STEP


def moves_from_the_ground(explorer, graph, rng, most):
    """As routes find them, at patches picked at random from the ground outside solids."""
    patches = (~is_in_a_solid(graph)).nonzero()[0].tolist()
    rng.shuffle(patches)
    return list(islice(chain.from_iterable(map(explorer.surveyor(graph).leaving, patches)), most))


def ends_at_its_target(explorer, graph, link):
    body, attempt = explorer.context, link.attempt
    controller = Controller(body, ZERO, FORWARD)
    state, has_begun = ready_for(controller, attempt), False
    for step in range(round(LONGEST_MOVE / STEP)):
        inputs = onwards(body.settings, state, attempt.facing * attempt.steers)
        inputs = attempt.pressed(inputs) if not step or attempt.catches else inputs
        state = controller.advance(state, inputs)
        if isinstance(state.mode, Dodging) or (has_begun and state.is_settled):
            break
        has_begun = has_begun or not state.is_settled
    if state.name == "HANG":
        return state.mode.node().point == link.target - graph.patches
    return (state.position - graph.place(link.target)).length < 0.7
