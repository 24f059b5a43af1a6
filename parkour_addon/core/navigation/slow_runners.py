"""Says which move a slow character lacks the speed for, where one of the usual speed has a way."""

from copy import copy
from dataclasses import replace

from ..progress import Steps, between
from ..refusal import Refusal, Rule
from ..sim.context import CharacterContext
from ..sim.controller import Controller
from .explorer import Explorer
from .routing import Blocked, Obstruction, Router
from .targets import target_at

_SAME_PLACE = 6.0  # metres at size 1, from a move's run-up to what it crosses


def blamed_on_speed(explorer: Explorer, controller: Controller, blocked: Blocked) -> Steps[Blocked]:
    """With that move as its obstruction, or else as it is."""
    slow = explorer.context
    own, usual = slow.settings.run_speed, type(slow.settings)().run_speed * slow.settings.size
    if own >= usual or blocked.target.node is None:
        return blocked
    character = replace(slow.character, settings=replace(slow.settings, run_speed=usual))
    fast = copy(controller)
    fast.context = CharacterContext(character, slow.world, slow.network, posed=False)
    quick, router = Router(Explorer(fast.context), fast), Router(explorer, controller)
    route = yield from between(1.0, 1.0, quick.route(quick.at_rest(), [blocked.target]))
    for link in () if isinstance(route, Blocked) else route.links:
        if not (link.attempt and link.end):
            continue
        beyond = target_at(explorer, link.end, link.action)
        if beyond.node is None:
            continue
        outcome = yield from between(1.0, 1.0, router.route(router.at_rest(), [beyond]))
        if isinstance(outcome, Blocked):
            text = (
                f"{link.action} needs more speed: it works at a Run Speed of {usual:.2g} m/s, "
                f"and not at {own:.2g}"
            )
            found, place = blocked.obstruction, link.attempt.position
            if found is None or (found.position - place).length > _SAME_PLACE * slow.settings.size:
                found = Obstruction(place, Refusal("", obstacle=link.obstacle or None))
            name = found.refusal.obstacle
            why = Refusal(
                text, Rule.SPEED, action=link.action, obstacle=name, measured=own, limit=usual
            )
            return blocked._replace(obstruction=found._replace(refusal=why))
    return blocked
