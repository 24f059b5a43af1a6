"""Plays the graph's moves again in the controller's own steps, which its trials cut short."""

from parkour_addon.core.geometry import FORWARD, ZERO
from parkour_addon.core.navigation.trials import LONGEST_MOVE, is_settled, onwards, standing
from parkour_addon.core.sim.controller import Controller
from parkour_addon.core.sim.inputs import STEP
from parkour_addon.core.sim.plan import Hanging
from parkour_addon.core.sim.state import Dodging


def moves_from_the_ground(graph):
    return [link for link in graph.links() if link.attempt and graph.places[link.source].footing]


def ends_at_its_target(explorer, link):
    body, attempt, target = explorer.body, link.attempt, explorer.graph.places[link.target]
    controller = Controller(body, ZERO, FORWARD)
    footing = body.capsule.support(attempt.position, attempt.position.z)
    state, has_begun = standing(controller, footing, attempt.facing, attempt.running), False
    for step in range(round(LONGEST_MOVE / STEP)):
        inputs = onwards(body.settings, state, ZERO if attempt.drop else attempt.facing)
        jump, drop = attempt.jump and (not step or attempt.catches), attempt.drop and not step
        state = controller.advance(state, inputs._replace(jump=jump, drop=drop))
        if isinstance(state.mode, Dodging) or (has_begun and is_settled(state)):
            break
        has_begun = has_begun or not is_settled(state)
    if isinstance(state.mode, Hanging):
        return state.mode.point == target.point
    return (state.position - target.position).length < 0.7
