"""What lies under the mouse: a climb point, or a ledge for a new one. All is in metres."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from mathutils import Matrix, Vector
from numpy.typing import NDArray

from ...core.collision.capsule import Capsule
from ...core.collision.protocol import Collider
from ...core.features.network import ClimbPoint
from ...core.geometry import DOWN, FAR, UP, flat, heading
from ..common.viewport import Ray
from .survey import Survey

Pixel = tuple[float, float]

PICK_RADIUS = 14  # interface units
_AROUND = ((0, 0), (0, -1), (-1, 0), (1, 0), (0, 1))

# Shares of the capsule's radius, so that they follow the character's size.
_SEARCH_RADII = (1.0, 3.0, 6.0, 12.0)
_BEVEL = 0.35  # how far a rounded edge may reach out from its top
_FINGERS = 0.06  # the thickness of a finger
_OFF_THE_WALL = 0.2  # where a point is looked for, so that its own wall does not hide it
_SAME_PLACE = 0.4  # a new point is not offered this near to an old one

_SAME_WALL = 0.7  # the cosine of the angle within which two points face the same way
_IN_FRONT = 1e-6  # the least depth of a place that is not behind the view
_FLATTEST_WALL = 0.9  # the greatest Z of a wall's normal
_MOST_TRIED = 100  # of the triangles within one radius; hovering must stay quick on dense meshes


class Lens(NamedTuple):
    """Between a region's pixels and the world, in metres."""

    to_clip: Matrix
    size: Pixel
    pick_radius: float = PICK_RADIUS

    def ray(self, pixel: Pixel) -> Ray:
        x, y = np.array(pixel) / self.size * 2 - 1
        ends = np.linalg.solve(np.array(self.to_clip), np.array(((x, y, -1, 1), (x, y, 0.9, 1))).T)
        near, far = (ends[:3] / ends[3]).T
        return Ray(Vector(near), Vector(far - near).normalized())

    def within_reach(self, places: NDArray[np.float64], pixel: Pixel) -> list[int]:
        """The places that are drawn near the pixel, nearest first."""
        matrix = np.array(self.to_clip)
        clip = places @ matrix[:, :3].T + matrix[:, 3]
        depth = np.where(clip[:, 3:] > _IN_FRONT, clip[:, 3:], np.nan)
        gaps = np.linalg.norm((clip[:, :2] / depth + 1) / 2 * self.size - pixel, axis=1)
        near = np.flatnonzero(gaps <= self.pick_radius)
        return [int(index) for index in near[np.argsort(gaps[near])]]


class Target(NamedTuple):
    point: ClimbPoint
    name: str = ""  # of the empty, if the point exists
    carrier: str = ""  # the object that a new point will follow, or an existing one's instancer

    @property
    def is_new(self) -> bool:
        return not self.name

    @property
    def is_instanced(self) -> bool:
        return bool(self.name and self.carrier)


def target_at(survey: Survey, lens: Lens, pixel: Pixel) -> Target | None:
    capsule, points = survey.rules.capsule, survey.network.points
    origin = lens.ray(pixel).origin
    for index in lens.within_reach(survey.places, pixel):
        point = points[index]
        sight = point.position + point.normal * (capsule.radius * _OFF_THE_WALL) - origin
        if not capsule.world.ray(origin, sight.normalized(), sight.length - capsule.radius):
            return Target(point, *survey.owner(index))
    x, y = pixel
    rays = [lens.ray((x + a * lens.pick_radius, y + b * lens.pick_radius)) for a, b in _AROUND]
    ledge = ledge_under(capsule, rays)
    if ledge is None:
        return None
    # A second point in the same place is never wanted.
    for index in survey.network.near(ledge.position, capsule.radius * _SAME_PLACE):
        if points[index].normal.dot(ledge.normal) > _SAME_WALL:
            return Target(points[index], *survey.owner(index))
    return Target(ledge.point(), carrier=ledge.collider.name)


class LedgeSpot(NamedTuple):
    position: Vector
    normal: Vector
    collider: Collider

    def point(self) -> ClimbPoint:
        return ClimbPoint("", "New point", self.position, self.normal)


def ledge_under(capsule: Capsule, rays: Sequence[Ray]) -> LedgeSpot | None:
    """The first ray is the mouse's. The rest lie round it, and catch an edge that it missed."""
    hits = [capsule.world.ray(*ray, FAR) for ray in rays]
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
