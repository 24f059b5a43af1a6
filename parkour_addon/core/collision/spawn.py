"""Finds room for a character that was put inside the level."""

import math
from collections.abc import Iterator

from mathutils import Vector

from ..geometry import DOWN, UP, heading
from .capsule import Capsule
from .protocol import Collider, Hit

_DIRECTIONS = tuple(heading(index * math.tau / 16) for index in range(16))
_RINGS = 40  # of places that are tried, half a radius apart
_HIGHEST_ROOM = 3  # in body heights: how far above the character a place is sought
_ROOM_WIDTH = 3.5  # in body heights: a closed shape wider than this is taken for a room


def is_buried(capsule: Capsule, position: Vector) -> bool:
    """Whether the body overlaps the level, or is shut inside one solid."""
    return capsule.overlaps(position) or solid_around(capsule, position) is not None


def solid_around(capsule: Capsule, position: Vector) -> Collider | None:
    world, centre = capsule.world, position + UP * (capsule.height / 2)
    reach = capsule.height * _ROOM_WIDTH
    above = world.ray(centre, UP, reach * 100)
    if above is None or not above.from_behind:
        return None
    walls: list[Hit] = []
    for direction in _DIRECTIONS[::2]:
        hit = world.ray(centre, direction, reach * 2)
        # A moving collider may overlap the solid, so rays pass through all but the solid's faces.
        while world.has_movers and hit and hit.collider != above.collider:
            passed = (hit.point - centre).length + capsule.tolerance
            hit = world.ray(centre + direction * passed, direction, max(0.0, reach * 2 - passed))
        if hit is None or not hit.from_behind:
            return None
        walls.append(hit)
    widths = ((walls[index].point - walls[index + 4].point).length for index in range(4))
    return above.collider if min(widths) < reach else None


def nearest_room(capsule: Capsule, position: Vector) -> Vector | None:
    """The nearest place where the whole body can stand."""
    best: Vector | None = None
    for ring in range(_RINGS):
        radius = ring * capsule.radius / 2
        if best is not None and radius >= (best - position).length:
            break
        for direction in _DIRECTIONS if ring else _DIRECTIONS[:1]:
            for ground in _surfaces(capsule, position + direction * radius):
                if best is not None and (ground - position).length >= (best - position).length:
                    continue
                contact = capsule.stand(ground, capsule.tolerance, capsule.tolerance)
                if contact and not is_buried(capsule, contact.position):
                    best = contact.position
    return best


def _surfaces(capsule: Capsule, column: Vector) -> Iterator[Vector]:
    origin = column + UP * (capsule.height * _HIGHEST_ROOM)
    floor = column.z - capsule.height
    while origin.z > floor and (hit := capsule.ground(origin, origin.z - floor)):
        yield hit.point
        origin = hit.point + DOWN * capsule.tolerance
