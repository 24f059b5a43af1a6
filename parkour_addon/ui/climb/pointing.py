"""What lies under the mouse: a climb point, or a place on a ledge for a new one."""

from typing import NamedTuple

import numpy as np
from mathutils import Matrix, Vector
from numpy.typing import NDArray

from ...core.features.network import ClimbPoint
from ..common.viewport import Ray
from .snapping import ledge_under
from .survey import Survey

Pixel = tuple[float, float]

PICK_RADIUS = 14  # interface units
_AROUND = ((0, 0), (0, -1), (-1, 0), (1, 0), (0, 1))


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
        depth = np.where(clip[:, 3:] > 1e-6, clip[:, 3:], np.nan)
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
        sight = point.position + point.normal * (capsule.radius * 0.2) - origin
        if not capsule.world.ray(origin, sight.normalized(), sight.length - capsule.radius):
            return Target(point, *survey.owner(index))
    x, y = pixel
    rays = [lens.ray((x + a * lens.pick_radius, y + b * lens.pick_radius)) for a, b in _AROUND]
    ledge = ledge_under(capsule, rays)
    if ledge is None:
        return None
    # A second point in the same place is never wanted.
    for index in survey.network.near(ledge.position, capsule.radius * 0.4):
        if points[index].normal.dot(ledge.normal) > 0.7:
            return Target(points[index], *survey.owner(index))
    return Target(ledge.point(), carrier=ledge.collider.name)
