"""How far the obstacle actions can get, and where they are tried at one crossing."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from ...collision.scanner import HIGHEST, LANDING_FALL
from ...geometry import UP, at_height, flat, right_of, yaw_rotation
from ...sim.actions import Action, Band, Finish
from ...sim.context import CharacterContext
from ...sim.envelope import Crossing, Envelope, Runway
from ...sim.fixture import top_speed
from ...sim.site import Attempt, Script

_LEAST_TOP = 1.4  # in capsule radii: a little less than an action needs
_SEARCHED = 0.8  # in capsule radii: of the spheres that look for something to vault
_LANDING = 3.0  # in capsule radii: the farthest past an obstacle that its landing begins
_INWARDS = 0.5  # of the way from an edge to the middle of its patch
_ASKEW = (math.radians(30.0), math.radians(-30.0))
# In scanner reaches.
_STAND_OFFS = (0.7, 0.5, 0.9)  # from the obstacle: the first with ground is taken
_ASIDE = (0.3, -0.3, 0.7, -0.7)
_RUN_UPS = (1.2, 0.6, 0.0, -0.5, -1.0)


def obstacle_envelopes(
    context: CharacterContext, actions: Sequence[Action], fall: float | None = None
) -> list[Envelope]:
    """A runner's scanner sees across a gap, so an obstacle need not stand on the same ground.

    `fall` is how far below the start a move may end, if that is not the scanner's own limit.
    """
    settings, size, envelopes = context.settings, context.settings.size, []
    sight = _sight(context) + context.capsule.radius
    fall = LANDING_FALL * size if fall is None else fall
    for finish in Finish:
        if not (same := [action for action in actions if action.finish is finish]):
            continue
        highest = min(max(action.height.high for action in same), HIGHEST * size)
        deepest = max(action.depth.high for action in same)
        span = sight + min(deepest, context.scanner.deepest) + context.capsule.radius * _LANDING
        if finish is Finish.ON_TOP:
            lowest = settings.step_height / 2
            envelopes.append(Envelope.box(sight, lowest, highest, _onto, holds_for=_has_a_top))
        elif finish is Finish.BEYOND:
            heights = Band(min(action.height.low for action in same), highest)
            crosses = partial(_has_an_obstacle, heights)
            envelopes.append(Envelope.box(span, -fall, highest, _attempts, holds_for=crosses))
        else:
            envelopes.append(Envelope.box(span, -fall, fall, _attempts))
    return envelopes


def _sight(context: CharacterContext) -> float:
    settings = context.settings
    return settings.scan_reach + top_speed(settings) * settings.scan_lead


def _has_a_top(context: CharacterContext, crossing: Crossing) -> bool:
    """An action that ends on top needs more than a sill."""
    capsule, edge = context.capsule, crossing.edge
    knee, depth = edge + UP * (capsule.step_height * 1.5), capsule.radius * _LEAST_TOP
    ways = (crossing.facing, flat(crossing.end.position - edge).normalized())
    return any(
        not capsule.world.ray(knee, way, depth)
        and capsule.ground(knee + way * depth, capsule.step_height * 3)
        for way in ways
    )


def has_a_free_top(context: CharacterContext, crossing: Crossing) -> bool:
    """Whether no wall stands just behind the edge, as one does behind a sill."""
    capsule = context.capsule
    knee = crossing.edge + UP * (capsule.step_height * 1.5)
    ways = (crossing.facing, flat(crossing.end.position - crossing.edge).normalized())
    return any(
        w.length and not capsule.world.ray(knee, w, capsule.radius * _LEAST_TOP) for w in ways
    )


def _has_an_obstacle(heights: Band, context: CharacterContext, crossing: Crossing) -> bool:
    """Whether anything lies across the way that is high enough to vault, and to come down from."""
    radius, start = (
        context.capsule.radius * _SEARCHED,
        at_height(crossing.start.position, crossing.lip.z),
    )
    across = flat(crossing.end.position - start)
    way, length = across.normalized(), across.length
    lowest = max(heights.low, max(0.0, crossing.rise) + context.capsule.step_height) + radius / 2
    for level in range(math.ceil((heights.high + radius - lowest) / (radius * 1.5))):
        line, along = start + UP * (lowest + level * radius * 1.5), 0.0
        while along <= length:
            centre = line + way * along
            if (touch := context.world.nearest(centre, length - along + radius)) is None:
                break
            if (room := (touch.point - centre).length) < radius:
                return True
            along += math.sqrt(room**2 - (radius * 0.75) ** 2)
    return False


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


def at_a_run(runway: Runway, crossing: Crossing, thorough: bool) -> Iterator[Attempt]:
    """For a move that needs speed."""
    context, facing = runway.context, crossing.facing
    for aside in _ASIDE[:2] if thorough else (0.0,):
        reach = context.settings.scan_reach
        mark = crossing.lip + right_of(facing) * (aside * reach) - facing * _sight(context)
        origin = runway.stand(crossing.start, [mark - facing * (reach * each) for each in _RUN_UPS])
        yield Attempt(
            origin, facing, "jump", script=Script(crossing.end.position, mark, is_fitted=True)
        )


def _onto(runway: Runway, crossing: Crossing, thorough: bool) -> Iterator[Attempt]:
    yield from _attempts(runway, crossing, thorough)
    context, edge, middle = runway.context, crossing.edge, crossing.end.position
    reach, radius = context.settings.scan_reach, context.capsule.radius
    step = context.capsule.step_height
    past_the_lip = crossing.lip + crossing.facing * radius + UP * step
    is_across = crossing.span + radius > reach and not context.capsule.ground(
        past_the_lip, step * 2
    )
    is_across = is_across and not context.world.nearest(past_the_lip + UP * step, radius)
    # The nearest point may be a corner, which has no room for the body beside it.
    asides = (_ASIDE if thorough else (0.0,)) if is_across else (0.0,) * thorough
    for aside in asides:
        shift = right_of(crossing.facing) * (aside * reach)
        way = flat(edge.lerp(middle, _INWARDS) - crossing.lip).normalized()
        way = way if is_across and not aside else crossing.facing
        mark = edge + shift - way * (_sight(context) + radius / 2)
        origin = runway.stand(crossing.start, [mark - way * (reach * each) for each in _RUN_UPS])
        yield Attempt(origin, way, "jump", script=Script(middle, mark, is_fitted=True))
