"""What the character senses and would do right now, for drawing. It changes nothing."""

from typing import NamedTuple

from mathutils import Vector

from ..world.obstacle import Obstacle
from ..world.probe import Probe, ScanRay
from .character import Body
from .choice import decide
from .edge_moves import leap_from_edge
from .plan import Plan
from .refusal import Rule
from .state import Acting, Grounded, State


class Insight(NamedTuple):
    position: Vector
    radius: float
    height: float
    rays: tuple[ScanRay, ...] = ()
    obstacle: Obstacle | None = None
    targets: tuple[Vector, ...] = ()
    verdict: str = ""  # the action that Jump would start, or why there is none


def look_around(body: Body, state: State) -> Insight:
    insight = Insight(state.position, body.settings.capsule_radius, body.settings.capsule_height)
    if isinstance(state.mode, Acting):
        return insight._replace(targets=_targets(body, state.mode.plan))
    if not isinstance(state.mode, Grounded):
        return insight
    scan, outcome = decide(body, state)
    probe = Probe(body.world)
    leap = leap_from_edge(body, state, probe)
    if not isinstance(outcome, Plan):
        outcome = leap or outcome
    insight = insight._replace(rays=(*scan.probe.rays, *probe.rays), obstacle=scan.obstacle)
    if isinstance(outcome, Plan):
        return insight._replace(targets=_targets(body, outcome), verdict=outcome.action.name)
    return insight if outcome.rule is Rule.NO_OBSTACLE else insight._replace(verdict=outcome)


def _targets(body: Body, plan: Plan) -> tuple[Vector, ...]:
    placement = plan.anchor.placement(body.world)
    return tuple(placement.to_world(target) for target in plan.path.targets)
