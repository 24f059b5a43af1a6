"""The real level as something to keep limbs out of, where a few planes cannot describe it."""

from dataclasses import dataclass

from mathutils import Vector

from ..geometry import ZERO, at_height
from ..world.protocol import Hit, World
from .plan import Placement

_NEAR = 0.3  # at size 1: with nothing this near to a point, it is not worth a ray


@dataclass(frozen=True, slots=True)
class LevelSolid:
    """Triangles have no inside, so a point is inside when its limb's root cannot see it."""

    world: World
    placement: Placement
    size: float

    def escape(self, point: Vector, radius: float, root: Vector) -> Vector:
        spot = self.placement.to_world(point)
        touch = self.world.nearest(spot, _NEAR * self.size)
        if touch is None:
            return ZERO
        if wall := self._hiding(spot, self.placement.to_world(root)):
            push = wall.normal * ((wall.point - spot).dot(wall.normal) + radius)
        else:
            away = spot - touch.point
            push = away.normalized() * max(0.0, radius - away.length)
        return self.placement.direction_to_stage(push)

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
