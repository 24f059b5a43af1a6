"""What the character senses and would do right now, for drawing. It changes nothing."""

from typing import NamedTuple

from mathutils import Vector

from ..collision.obstacle import Obstacle
from ..collision.probe import ScanRay
from ..refusal import Rule
from .context import CharacterContext
from .move import Cue, Situation
from .state import Start, State


class Insight(NamedTuple):
    position: Vector
    radius: float
    height: float
    rays: tuple[ScanRay, ...] = ()
    obstacle: Obstacle | None = None
    targets: tuple[Vector, ...] = ()
    verdict: str = ""  # the action that Jump would start, or why there is none


def look_around(context: CharacterContext, state: State) -> Insight:
    height = context.capsules[state.mode.stance].height
    insight = Insight(state.position, context.settings.capsule_radius, height)
    if plan := state.mode.fitted:
        return insight._replace(targets=plan.targets(context.world))
    if not state.is_on_foot:
        return insight
    situation = Situation(context, state)
    held, pressed = situation.choose(Cue.JUMP_HELD), situation.start(Cue.JUMP_PRESSED)
    outcome, scan = held if isinstance(held, Start) else pressed or held, situation.scan
    insight = insight._replace(
        rays=(*scan.probe.rays, *situation.probe.rays), obstacle=scan.obstacle
    )
    if isinstance(outcome, Start):
        plan = outcome.state.mode.fitted
        targets = plan.targets(context.world) if plan else ()
        return insight._replace(targets=targets, verdict=outcome.name)
    is_news = outcome and outcome.rule is not Rule.NO_OBSTACLE
    return insight._replace(verdict=str(outcome)) if is_news else insight
