"""Finds the ground, or the climb point, that a goal or a waypoint stands for."""

from typing import NamedTuple

from mathutils import Vector

from ..character.refusal import Refusal, Rule
from ..geometry import DOWN, UP
from ..world.spawn import is_buried
from .explorer import Explorer

# At size 1.
_ON_A_POINT = 0.1
_SUNK, _AFLOAT = 0.5, 2.0  # how far under and over the ground a marker may be


class Target(NamedTuple):
    name: str  # for messages, such as "the goal"
    position: Vector  # of the feet or the climb point; as it was given if there is neither
    place: int | None
    refusal: Refusal | None = None  # why there is no place


def target_at(explorer: Explorer, position: Vector, name: str) -> Target:
    body, size = explorer.body, explorer.body.settings.size
    for point in body.network.near(position, _ON_A_POINT * size):
        place = explorer.hang_at(point)
        if isinstance(place, Refusal):
            return Target(name, position, None, place)
        return Target(name, body.network.points[point].position, place)
    for rise in (body.capsule.step_height / 4, _SUNK * size):
        ground = body.world.ray(position + UP * rise, DOWN, rise + _AFLOAT * size)
        footing = explorer.walker.stand_near(ground.point, rise) if ground else None
        # A body on a step may seem to overlap the next, which is no reason to call it buried.
        if footing and (
            body.capsule.overlaps(footing.position) or not is_buried(body.capsule, footing.position)
        ):
            return Target(name, footing.position, explorer.place_under(footing))
    touch = body.world.nearest(position + UP * (body.capsule.height / 2), body.capsule.radius)
    touch = touch or body.world.ray(position, DOWN, _AFLOAT * size)  # type: ignore[assignment]
    text = f"There is no {'room to stand' if touch else 'ground'} at {name}"
    obstacle = touch.collider.name if touch else None
    return Target(name, position, None, Refusal(text, Rule.ROOM_ON_TOP, obstacle=obstacle))
