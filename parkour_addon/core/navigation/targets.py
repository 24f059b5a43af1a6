"""Finds the ground, or the climb point, that a goal or a waypoint stands for."""

from typing import NamedTuple

from mathutils import Vector

from ..collision.capsule import Capsule
from ..collision.spawn import is_buried
from ..geometry import DOWN, UP
from ..refusal import Refusal, Rule
from ..sim.context import CharacterContext
from .explorer import Explorer

# At size 1.
_ON_A_POINT = 0.1
_SUNK, _AFLOAT = 0.5, 2.0  # how far under and over the ground a marker may be


class RouteTarget(NamedTuple):
    name: str  # for messages, such as "the goal"
    position: Vector  # of the feet or the climb point; as it was given if there is neither
    place: int | None
    refusal: Refusal | None = None  # why there is no place


def target_at(explorer: Explorer, position: Vector, name: str) -> RouteTarget:
    body, size = explorer.body, explorer.body.settings.size
    for point in body.network.near(position, _ON_A_POINT * size):
        place = explorer.hang_at(point)
        if isinstance(place, Refusal):
            return RouteTarget(name, position, None, place)
        return RouteTarget(name, body.network.points[point].position, place)
    for rise in (body.capsule.step_height / 4, _SUNK * size):
        ground = body.world.ray(position + UP * rise, DOWN, rise + _AFLOAT * size)
        footing = explorer.walker.stand_near(ground.point, rise) if ground else None
        if footing and not _is_shut_in(body.capsule, footing.position):
            return RouteTarget(name, footing.position, explorer.place_under(footing))
    return RouteTarget(name, position, None, _no_place(body, position, name))


def _is_shut_in(capsule: Capsule, position: Vector) -> bool:
    """A body on a step may seem to overlap the next, which is no reason to call it buried."""
    return not capsule.overlaps(position) and is_buried(capsule, position)


def _no_place(body: CharacterContext, position: Vector, name: str) -> Refusal:
    world, hips = body.world, position + UP * (body.capsule.height / 2)
    above = world.ray(position + UP * body.capsule.step_height, UP, 1e6)
    cause = (
        (above if above and above.from_behind else None)
        or world.nearest(hips, body.capsule.radius)
        or world.ray(position, DOWN, _AFLOAT * body.settings.size)
    )
    text = f"There is no {'room to stand' if cause else 'ground'} at {name}"
    return Refusal(text, Rule.ROOM_ON_TOP, obstacle=cause.collider.name if cause else None)
