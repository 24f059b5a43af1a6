"""What the character senses and would do right now, for drawing. It changes nothing."""

from typing import NamedTuple

from mathutils import Vector

from ..collision.obstacle import Obstacle
from ..collision.probe import Probe, ScanRay
from ..moves.air.edge_jumps import leap_from_edge
from ..moves.obstacle.move import decide
from ..refusal import Rule
from .context import CharacterContext
from .plan import Plan
from .state import Acting, Grounded, State


class Insight(NamedTuple):
    position: Vector
    radius: float
    height: float
    rays: tuple[ScanRay, ...] = ()
    obstacle: Obstacle | None = None
    targets: tuple[Vector, ...] = ()
    verdict: str = ""  # the action that Jump would start, or why there is none


def look_around(body: CharacterContext, state: State) -> Insight:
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


def _targets(body: CharacterContext, plan: Plan) -> tuple[Vector, ...]:
    placement = plan.anchor.placement(body.world)
    return tuple(placement.to_world(target) for target in plan.path.targets)
