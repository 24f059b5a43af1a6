"""Plays an attempt that begins on a rail. A trial and a route both play it here."""

from ..geometry import NEGLIGIBLE
from ..progress import Steps
from ..sim.inputs import STEP
from ..sim.mode import AIR, NavNode
from ..sim.site import Attempt
from ..sim.state import RESPAWN
from .pilot import Pilot, Trace

_LONGEST = 15.0  # seconds
_PATIENCE = 0.25  # seconds in which the body has to move
_STEPS_IN_A_SLICE = 20


def ride(pilot: Pilot, trace: Trace, attempt: Attempt) -> Steps[tuple[Trace, bool]]:
    """The keys stay down until the body is off the rail, or at the station that it `expects`."""
    rail, speed, waited = attempt.origin.rail, pilot.brisk.speed, 0.0
    if attempt.button and getattr(trace.state.held, attempt.button):  # it needs a fresh press
        trace = pilot.step(trace, pilot.still(trace.state))
    has_flown = False
    for step in range(round(_LONGEST / STEP)):
        state, node = trace.state, trace.state.mode.node()
        if RESPAWN in state.events or waited > _PATIENCE:
            break
        if node and (node.rail != rail or has_flown or _has_passed(node, attempt)):
            return trace, True
        if state.started or not step % _STEPS_IN_A_SLICE:
            yield 0.0
        has_flown |= state.name == AIR
        inputs = pilot.heading(state, attempt.facing * attempt.steers, speed)
        jump = attempt.catches and state.name == AIR
        trace = pilot.step(trace, attempt.pressed(inputs) if node else inputs._replace(jump=jump))
        is_still = (trace.state.position - state.position).length < NEGLIGIBLE
        waited = waited + STEP if is_still and not state.action else 0.0
    return trace, False


def _has_passed(node: NavNode, attempt: Attempt) -> bool:
    first, target = attempt.origin.point, attempt.expects
    if first is None or target is None or node.point is None:
        return False
    return (node.point - target) * (target - first) >= 0
