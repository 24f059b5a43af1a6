"""The real level as something to keep limbs out of, where a few planes cannot describe it."""

from mathutils import Vector

from ..collision.protocol import Hit, World
from ..geometry import ZERO, Placement, at_height, yaw_rotation

_NEAR = 0.3  # at size 1: with nothing this near to a point, it is not worth a ray


class LevelSolid:
    """Triangles have no inside, so a point is inside when its limb's root cannot see it."""

    def __init__(self, world: World, placement: Placement, size: float) -> None:
        self.world, self._near, self._origin = world, _NEAR * size, placement.origin
        self._turn, self._back = yaw_rotation(placement.yaw), yaw_rotation(-placement.yaw)

    def escape(self, point: Vector, radius: float, root: Vector) -> Vector:
        spot = self._origin + self._turn @ point
        touch = self.world.nearest(spot, self._near)
        if touch is None:
            return ZERO
        if wall := self._hiding(spot, self._origin + self._turn @ root):
            return self._back @ (wall.normal * ((wall.point - spot).dot(wall.normal) + radius))
        away = spot - touch.point
        return (
            self._back @ (away.normalized() * (radius - away.length))
            if away.length < radius
            else ZERO
        )

    def _hiding(self, spot: Vector, root: Vector) -> Hit | None:
        direct = self._between(root, spot)
        if direct is None:
            return None
        # Fingers over an edge, or a foot under one, are seen from level with them, or from above.
        for corner in (at_height(root, spot.z), at_height(spot, root.z)):
            if not self._between(root, corner) and not self._between(corner, spot):
                return None
        return direct

    def _between(self, start: Vector, end: Vector) -> Hit | None:
        travel = end - start
        return self.world.ray(start, travel.normalized(), travel.length)
