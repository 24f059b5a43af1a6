"""The ground under a foot and ahead of the body, found with as few rays as will do."""

import math
from collections.abc import Sequence

from mathutils import Vector

from ...animation.obstacle_proxy import Plane
from ...geometry import DOWN, UP, ZERO, at_height, flat, yaw_rotation
from ..context import CharacterContext
from ..state import State
from ..stride import step_length

_LEVEL = 1.0 - 1e-6  # the upward part of a normal
# Metres at size 1.
_EVEN = 0.004  # ground this near to the root's plane is part of it
_SKIM = 0.015  # the height at which a ray looks along that plane for anything that rises from it
_PACE = 0.25  # between the rays that follow uneven ground: less than a stair's tread


class Underfoot:
    """For one step. Points are in character space."""

    def __init__(self, context: CharacterContext, state: State, rise: float) -> None:
        """`rise` is the root's, since the last step."""
        self._capsule, self._size = context.capsule, context.settings.size
        self._root, self._turn = state.position, yaw_rotation(state.yaw)
        self.back, contact = self._turn.conjugated(), state.mode.contact
        self._plane = Plane(ZERO, self.back @ contact.normal if contact else UP)
        self.is_level = self._plane.normal.z > _LEVEL
        self.yaw, self.rise, self.velocity = state.yaw, rise, self.back @ flat(state.velocity)
        self.descent = max(0.0, -state.stride.climb)  # the root's speed downwards, smoothed
        self._shorter = 1.0 - step_length(state.stride)

    def to_world(self, point: Vector) -> Vector:
        return self._root + self._turn @ point

    def stepped(self, spot: Vector) -> Vector:
        """Where a step to `spot` on level ground goes on this ground, which may shorten it."""
        if self._shorter < _EVEN:
            return spot
        way = self.velocity.normalized()
        return spot - way * (spot.dot(way) * self._shorter)

    def at(self, spot: Vector) -> Plane | None:
        """What can be stood on there, within a step of the root."""
        capsule = self._capsule
        beyond = max(0.0, flat(spot).length - capsule.radius)
        reach = capsule.highest_step + beyond
        found = self._between(spot, reach, reach * 2.2)
        if found and found.point.z > self._plane.height_at(spot) + capsule.highest_step:
            # Stairs lead up to it, unless it is the top of a box that the body runs at.
            return found if found.point.z < self.height_ahead(spot) + _EVEN * self._size else None
        return found

    def _between(self, spot: Vector, top: float, depth: float) -> Plane | None:
        hit = self._capsule.walkable_ground(self.to_world(at_height(spot, top)), depth)
        return hit and Plane(at_height(spot, hit.point.z - self._root.z), self.back @ hit.normal)

    def _over_the_plane(self, spot: Vector, height: float) -> Vector:
        """In world space."""
        point = self._turn @ spot
        point.z = height if self.is_level else height + self._plane.height_at(spot)
        return self._root + point

    def even(self, spots: Sequence[Vector], first: Vector, last: Vector) -> Plane | None:
        """The root's own plane, if `spots` are on it and nothing rises from `first` to `last`."""
        ray, above = self._capsule.world.ray, self._capsule.highest_step
        slack, skim = _EVEN * self._size, _SKIM * self._size
        for spot in spots:
            hit = ray(self._over_the_plane(spot, above), DOWN, above + slack)
            if hit is None or hit.distance < above - slack:
                return None
        start = self._over_the_plane(first, skim)
        way = self._over_the_plane(last, skim) - start
        return None if ray(start, way.normalized(), way.length) else self._plane

    def height_ahead(self, spot: Vector) -> float:
        """Of the ground that leads towards `spot`, as far as it can be walked."""
        if self.even((spot,), ZERO, spot):
            return self._plane.height_at(spot)
        count = max(1, math.ceil(flat(spot).length / (_PACE * self._size)))
        before = ground = self._plane
        step = self._capsule.highest_step
        for index in range(1, count + 1):
            point = spot * (index / count)
            heights = ground.point.z, ground.height_at(point)
            top = max(heights) + step
            if (found := self._between(point, top, top - min(heights) + step)) is None:
                break
            before, ground = ground, found
        # Going down stairs, the heel finds the step before.
        return max(before.height_at(ground.point), ground.point.z)
