"""How far the obstacle actions can get, and where they are tried at one crossing."""

import math
from collections.abc import Iterator, Sequence

from ...collision.scanner import DEEPEST, HIGHEST, LANDING_FALL
from ...geometry import flat, right_of, yaw_rotation
from ...sim.actions import Action, Finish
from ...sim.context import CharacterContext
from ...sim.envelope import Crossing, Envelope, Runway
from ...sim.site import Attempt, Script

_LANDING = 3.0  # in capsule radii: the farthest past an obstacle that its landing begins
_INWARDS = 0.5  # of the way from an edge to the middle of its patch
_ASKEW = (math.radians(30.0), math.radians(-30.0))
# In scanner reaches.
_STAND_OFFS = (0.7, 0.5, 0.9)  # from the obstacle: the first with ground is taken
_ASIDE = (0.3, -0.3, 0.7, -0.7)
_RUN_UPS = (1.2, 0.6, 0.0, -0.5, -1.0)


def obstacle_envelopes(context: CharacterContext, actions: Sequence[Action]) -> list[Envelope]:
    """A runner's scanner sees across a gap, so an obstacle need not stand on the same ground."""
    settings, size, envelopes = context.settings, context.settings.size, []
    sight = _sight(context) + context.capsule.radius
    for finish in Finish:
        if not (same := [action for action in actions if action.finish is finish]):
            continue
        highest = min(max(action.height.high for action in same), HIGHEST * size)
        deepest = max(action.depth.high for action in same)
        span = sight + min(deepest, DEEPEST * size) + context.capsule.radius * _LANDING
        if finish is Finish.ON_TOP:
            envelopes.append(Envelope.box(sight, settings.step_height / 2, highest, _attempts))
        elif finish is Finish.BEYOND:
            envelopes.append(Envelope.box(span, -LANDING_FALL * size, highest, _attempts))
        else:
            fall = LANDING_FALL * size
            envelopes.append(Envelope.box(span, -fall, fall, _attempts))
    return envelopes


def _sight(context: CharacterContext) -> float:
    return context.settings.scan_reach + context.settings.run_speed * context.settings.scan_lead


def _attempts(runway: Runway, crossing: Crossing, thorough: bool) -> Iterator[Attempt]:
    context, facing, edge = runway.context, crossing.facing, crossing.edge
    reach, radius = context.settings.scan_reach, context.capsule.radius
    # Across a gap, or behind a wall, there is no standing near the far side.
    near = crossing.span <= radius
    for aside in _ASIDE if thorough else (0.0,):
        shift = right_of(facing) * (aside * reach)
        spots = [edge + shift - facing * (reach * each) for each in _STAND_OFFS] * near
        spots += [crossing.lip + shift - facing * (radius * each) for each in (1.5, 1.0, 0.0)]
        origin = runway.stand(crossing.start, spots)
        yield Attempt(origin, facing, "jump", is_held=True)
    for angle in _ASKEW if thorough else ():
        yield Attempt(crossing.start, yaw_rotation(angle) @ facing, "jump", is_held=True)
    is_across = crossing.span + radius > reach and crossing.rise > context.settings.step_height
    if crossing.span > _sight(context) + radius or not (
        is_across or (thorough and crossing.rise > 0)
    ):
        return
    # The nearest point may be a corner, which the scanner's rays miss.
    inside = edge.lerp(crossing.end.position, _INWARDS)
    for aim in (inside, crossing.end.position, edge) if is_across else (edge,):
        way = flat(aim - crossing.lip).normalized() if is_across else facing
        mark = edge - way * (_sight(context) + radius)
        origin = runway.stand(crossing.start, [mark - way * (reach * each) for each in _RUN_UPS])
        yield Attempt(
            origin, way, "jump", script=Script(crossing.end.position, mark, is_fitted=True)
        )
