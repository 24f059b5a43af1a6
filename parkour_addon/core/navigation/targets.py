"""Finds the ground, or the climb point, that a goal or a waypoint stands for."""

from typing import NamedTuple

from mathutils import Vector

from ..collision.capsule import TOE_HOLD, Capsule
from ..collision.protocol import KILL
from ..collision.spawn import is_buried
from ..geometry import DOWN, FAR, UP, flat
from ..refusal import Refusal, Rule
from ..sim.context import CharacterContext
from ..sim.mode import NavNode
from .explorer import Explorer

# At size 1.
_ON_A_POINT = 0.1
_SUNK, _AFLOAT = 0.5, 2.0  # how far under and over the ground a marker may be


class RouteTarget(NamedTuple):
    name: str  # for messages, such as "the goal"
    position: Vector  # of the feet or the climb point; as it was given if there is neither
    node: NavNode | None
    refusal: Refusal | None = None  # why there is no node


def target_at(explorer: Explorer, position: Vector, name: str) -> RouteTarget:
    context, size = explorer.context, explorer.context.settings.size
    for point in context.network.near(position, _ON_A_POINT * size):
        node = explorer.places.hold(point)
        if isinstance(node, Refusal):
            return RouteTarget(name, position, None, node)
        return RouteTarget(name, context.network.points[point].position, node)
    for rise in (context.capsule.step_height / 4, _SUNK * size):
        ground = explorer.walker.below(
            _over_its_ground(context.capsule, position), rise, _AFLOAT * size
        )
        stood = explorer.places.near(ground.point, rise) if ground else None
        perched = explorer.walker.perch(ground.point) if ground and not stood else None
        place = stood or (perched and NavNode.on(perched))
        stood = (place and explorer.places.guided(place)) or stood
        if stood and not _is_shut_in(context.capsule, stood.position):
            return RouteTarget(name, stood.position, stood)
    return RouteTarget(name, position, None, _no_node(context, position, name))


def _over_its_ground(capsule: Capsule, position: Vector) -> Vector:
    """Feet that stand with only their toes on an edge count as on it."""
    touch = capsule.world.nearest(position + UP * capsule.tolerance, capsule.radius * TOE_HOLD)
    if touch is None or capsule.ground(
        position + UP * capsule.step_height, capsule.step_height * 2
    ):
        return position
    return position + flat(touch.point - position).normalized() * (capsule.radius * TOE_HOLD * 1.1)


def _is_shut_in(capsule: Capsule, position: Vector) -> bool:
    """A body on a step may seem to overlap the next, which is no reason to call it buried."""
    return not capsule.overlaps(position) and is_buried(capsule, position)


def _no_node(context: CharacterContext, position: Vector, name: str) -> Refusal:
    world, hips = context.world, position + UP * (context.capsule.height / 2)
    above = world.ray(position + UP * context.capsule.step_height, UP, FAR)
    cause = (
        (above if above and above.from_behind else None)
        or world.nearest(hips, context.capsule.radius)
        or world.ray(position, DOWN, _AFLOAT * context.settings.size)
    )
    text = f"There is no {'room to stand' if cause else 'ground'} at {name}"
    if cause and cause.collider.has_tag(KILL):
        text = f"The ground at {name} has the tag {KILL}"
    return Refusal(text, Rule.ROOM_ON_TOP, obstacle=cause.collider.name if cause else None)
