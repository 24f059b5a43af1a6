"""The real level as something to keep limbs out of, where a few planes cannot describe it."""

from mathutils import Vector

from ..collision.protocol import Hit, World, ray_between
from ..geometry import ZERO, Placement, at_height, yaw_rotation

_NEAR = 0.3  # metres at size 1: with nothing this near to a point, it is not worth a ray


class LevelSolid:
    """Triangles have no inside, so a point is inside when its limb's root cannot see it."""

    def __init__(self, world: World, placement: Placement, size: float) -> None:
        self.world, self._near, self._origin = world, _NEAR * size, placement.origin
        self._turn, self._back = yaw_rotation(placement.yaw), yaw_rotation(-placement.yaw)

    def escape(self, point: Vector, radius: float, root: Vector) -> Vector:
        spot = self._origin + self._turn @ point
        if (touch := self.world.nearest(spot, self._near)) is None:
            return ZERO
        if wall := self._hiding(spot, self._origin + self._turn @ root):
            return self._back @ (wall.normal * ((wall.point - spot).dot(wall.normal) + radius))
        away = spot - touch.point
        depth = radius - away.length
        return self._back @ (away.normalized() * depth) if depth > 0.0 else ZERO

    def _hiding(self, spot: Vector, root: Vector) -> Hit | None:
        direct = ray_between(self.world, root, spot)
        if direct is None:
            return None
        # Fingers over an edge, or a foot under one, are hidden but free: a bent path gets there.
        for corner in (at_height(root, spot.z), at_height(spot, root.z)):
            if not (ray_between(self.world, root, corner) or ray_between(self.world, corner, spot)):
                return None
        return direct
