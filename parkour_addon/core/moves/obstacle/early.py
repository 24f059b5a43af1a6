"""A runner leaves the ground sooner for a high obstacle, so as to rise without losing speed."""

from ...collision.obstacle import Obstacle
from ...geometry import flat, heading
from ...sim.actions import BAND_SLACK, Action, Finish
from ...sim.move import Situation
from ...sim.stride import is_running
from .refusals import obstacle_refusal

_RISE_SECONDS = 0.18  # sooner, for each metre of height over the lowest
_LOWEST, _HIGHEST = 0.3, 1.5  # metres at size 1
_LEVEL = 0.05  # metres at size 1: ground that differs by less is the same floor


def obstacle_to_rise_to(situation: Situation) -> Obstacle | None:
    """Only with ground all the way to the scanner's usual reach, so that no new gap is crossed."""
    context, state, size = situation.context, situation.state, situation.settings.size
    if not is_running(context, state.velocity):
        return None
    facing, farthest = heading(state.yaw), situation.reach(_RISE_SECONDS * (_HIGHEST - _LOWEST))
    scanner, highest = context.scanner, max(context.capsule.height, _HIGHEST * size)
    if scanner.is_open(state.position, facing, farthest, scanner.knee_height, highest):
        return None
    obstacle = scanner.scan(state.position, facing, farthest).obstacle
    if obstacle is None or obstacle.height > _HIGHEST * size + BAND_SLACK:
        return None
    usual = facing * (flat(obstacle.edge - state.position).length - situation.reach())
    spots = (state.position + usual * share for share in (0.5, 1.0))
    has_ground = all(context.capsule.stand(spot, _LEVEL * size, _LEVEL * size) for spot in spots)
    return obstacle if has_ground and not obstacle_refusal(context, obstacle) else None


def is_due(situation: Situation, action: Action, obstacle: Obstacle) -> bool:
    """By the way to where the hands go, which for a dive is far in from the edge."""
    inset = next((each.on_top(obstacle.depth).y for each in action.windows_as_played(False)), 0.0)
    reach = situation.reach(_RISE_SECONDS * (obstacle.height / situation.settings.size - _LOWEST))
    distance = flat(obstacle.edge - situation.state.position).length
    return action.finish is not Finish.UNDER and distance + inset <= reach
