"""Finds the ground, or the climb point, that a goal or a waypoint stands for."""

from typing import Any, NamedTuple

from mathutils import Vector

from ..collision.capsule import TOE_HOLD, Capsule
from ..collision.protocol import KILL
from ..collision.spawn import is_buried
from ..geometry import DOWN, FAR, UP, flat
from ..refusal import Refusal, Rule
from ..sim.context import CharacterContext
from ..sim.mode import NavNode
from .direction import Direction
from .explorer import Explorer

# At size 1.
_ON_A_POINT, _INSIDE = 0.1, 0.03
_SUNK, _AFLOAT = 0.5, 2.0  # how far under and over the ground a marker may be


class RouteTarget(NamedTuple):
    name: str  # for messages, such as "the goal"
    position: Vector  # of the feet or the climb point; as it was given if there is neither
    node: NavNode | None
    refusal: Refusal | None = None  # why there is no node
    direction: Direction = Direction()
    by_way_of: tuple[str, ...] = ()  # the names of moves that the way there should have
    is_loose: bool = False  # the run may cut its corner

    def directed(self, **notes: Any) -> "RouteTarget":
        return self._replace(direction=self.direction._replace(**notes))


def target_at(explorer: Explorer, position: Vector, name: str) -> RouteTarget:
    context, size = explorer.context, explorer.context.settings.size
    stood = _stood_at(explorer, position)
    for index in context.network.near(position, _ON_A_POINT * size):
        point = context.network.points[index]
        # All of a thin top is near its points, so only its very edge stands for them.
        if stood and stood.guide and (point.position - position).dot(point.normal) > _INSIDE * size:
            break
        if isinstance(node := explorer.places.hold(index), Refusal):
            return RouteTarget(name, position, None, node)
        return RouteTarget(name, point.position, node)
    if stood:
        return RouteTarget(name, stood.position, stood)
    return RouteTarget(name, position, None, _no_node(context, position, name))


def _stood_at(explorer: Explorer, position: Vector) -> NavNode | None:
    capsule, size, places = (
        explorer.context.capsule,
        explorer.context.settings.size,
        explorer.places,
    )
    for rise in (capsule.step_height / 4, _SUNK * size):
        ground = explorer.walker.below(_over_its_ground(capsule, position), rise, _AFLOAT * size)
        if ground is None:
            continue
        stood = places.near(ground.point, rise)
        perched = None if stood else explorer.walker.perch(ground.point)
        place = NavNode.on(perched) if perched else stood
        stood = (place and places.guided(place)) or stood
        if not stood and (freed := explorer.walker.unwedged(ground.point)):
            stood = NavNode.on(freed)
        if stood and not _is_shut_in(capsule, stood.position):
            return stood
    return None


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
