"""Finds the ledge that the mouse means. Everything is in metres."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mathutils import Vector

from ...core.collision.capsule import Capsule
from ...core.collision.protocol import Collider
from ...core.features.network import ClimbPoint
from ...core.geometry import DOWN, UP, flat, heading
from ..common.viewport import FARTHEST, Ray

# Shares of the capsule's radius, so that they follow the character's size.
_SEARCH_RADII = (1.0, 3.0, 6.0, 12.0)
_BEVEL = 0.35
_FINGERS = 0.06
_FLATTEST_WALL = 0.9  # its normal's Z
_MOST_TRIED = 100  # of the triangles within one radius; hovering must stay quick on dense meshes


class LedgeSpot(NamedTuple):
    position: Vector
    normal: Vector
    collider: Collider

    def point(self) -> ClimbPoint:
        return ClimbPoint("", "New point", self.position, self.normal)


def ledge_under(capsule: Capsule, rays: Sequence[Ray]) -> LedgeSpot | None:
    """The first ray is the mouse's. The rest lie round it, and catch an edge that it missed."""
    hits = [capsule.world.ray(*ray, FARTHEST) for ray in rays]
    seen = hits[0].distance if hits[0] else math.inf
    for hit in sorted(filter(None, hits[1:]), key=lambda each: each.distance):
        is_in_front = hit.distance < seen - capsule.radius * 3
        if is_in_front and (ledge := nearest_ledge(capsule, hit.point, _SEARCH_RADII[:2])):
            return ledge
    return nearest_ledge(capsule, hits[0].point) if hits[0] else None


def nearest_ledge(
    capsule: Capsule, spot: Vector, radii: Sequence[float] = _SEARCH_RADII
) -> LedgeSpot | None:
    sheet = _sheet_edge(capsule, spot)
    # An edge with a wall knows its normal better, so it wins unless it is clearly further.
    furthest = (sheet.position - spot).length + capsule.radius / 2 if sheet else math.inf
    tried: set[tuple[float, ...]] = set()
    for radius in radii:
        places = _candidates(capsule, spot, radius * capsule.radius)
        fresh = {key: at for at in places if (key := at.to_tuple(3)) not in tried}
        tried.update(fresh)
        nearest_first = sorted(fresh.values(), key=lambda at: (at - spot).length_squared)
        for place in nearest_first[:_MOST_TRIED]:
            if (place - spot).length > furthest:
                return sheet
            for normal in _wall_normals(capsule, place):
                if ledge := ledge_at(capsule, place, normal):
                    return ledge
    return sheet


def _candidates(capsule: Capsule, spot: Vector, radius: float) -> list[Vector]:
    """From a wall, the nearest point of a top is on its edge; so is a wall's, from a top."""
    world = capsule.world
    touches = world.overlap(spot, radius)
    surface = world.nearest(spot, capsule.radius)
    if surface is None:
        return [touch.point for touch in touches]
    if capsule.can_stand_on(surface.face_normal):
        return [touch.point for touch in touches if abs(touch.face_normal.z) < _FLATTEST_WALL]
    # The front of a sill is its nearest part only from further out.
    out = flat(surface.face_normal).normalized() * capsule.radius
    for viewpoint in (spot + out, spot - out):
        touches += world.overlap(viewpoint, min(radius + capsule.radius, 5 * capsule.radius))
    tops = (touch.point for touch in touches if capsule.can_stand_on(touch.face_normal))
    return [top for top in tops if (top - spot).length <= radius]


def ledge_at(capsule: Capsule, spot: Vector, normal: Vector) -> LedgeSpot | None:
    """A ledge has a top behind it, room for fingers over it, and more than a step's drop."""
    world, bevel, fingers = capsule.world, _BEVEL * capsule.radius, _FINGERS * capsule.radius
    top = world.ray(spot - normal * fingers + UP * fingers * 2, DOWN, fingers * 4)
    if top is None or not capsule.can_stand_on(top.normal):
        return None
    spot = spot + UP * ((top.point - spot).dot(top.normal) / top.normal.z)
    outside = spot + normal * bevel + UP * fingers * 2
    if world.ray(outside, -normal, bevel + fingers) or world.ray(
        outside, DOWN, capsule.step_height + bevel
    ):
        return None
    beyond = world.ray(spot + normal * fingers + UP * fingers * 2, DOWN, fingers * 2.3)
    return None if beyond else LedgeSpot(spot, normal, top.collider)


def _wall_normals(capsule: Capsule, place: Vector) -> Iterator[Vector]:
    """Both ways, since faces may be wound inside out."""
    around = capsule.world.overlap(place, _FINGERS * capsule.radius)
    around.sort(key=lambda t: (capsule.can_stand_on(t.face_normal), (t.point - place).length))
    walls = (each.face_normal for each in around if abs(each.face_normal.z) < _FLATTEST_WALL)
    normals = (flat(wall).normalized() for wall in walls)
    for normal in {each.to_tuple(2): each for each in normals}.values():
        yield from (normal, -normal)


def _sheet_edge(capsule: Capsule, spot: Vector) -> LedgeSpot | None:
    """A platform with no thickness has no wall to ask, but its edge can be seen from outside."""
    world, reach, ledges = capsule.world, 3.0 * capsule.radius, []
    for eighth in range(8):
        outside = spot + heading(eighth * math.pi / 4) * reach
        touch = world.nearest(outside, reach * 1.01)
        if touch and (away := flat(outside - touch.point)).length > _FINGERS * capsule.radius:
            normal = away.normalized()
            abreast = spot + normal * (touch.point - spot).dot(normal)
            ledges.append(ledge_at(capsule, abreast, normal))
    return min(filter(None, ledges), key=lambda at: (at.position - spot).length, default=None)
