"""Asks the controller's capsule where it can stand, and where it can walk in a straight line."""

import math
from collections.abc import Iterator

from mathutils import Vector

from ..character.character import Body
from ..geometry import DOWN, FORWARD, RIGHT, UP, at_height, flat, right_of
from ..world.capsule import Footing
from ..world.protocol import KILL, Collider, Hit

SIDES = (RIGHT, FORWARD, -RIGHT, -FORWARD)
# In capsule radii.
_STRIDE = 2.7  # two bodies this far apart, with a third between them, leave no gap
_EVEN = 0.08  # ground that keeps this near to a straight line needs no stepping
_NUDGE = 0.8  # the farthest that a place is moved, away from a wall or an edge
_FOOT_ROOM = 0.4  # to either side of a run


class Walker:
    def __init__(self, body: Body) -> None:
        self._capsule, self._world = body.capsule, body.capsule.world
        self._radius = body.capsule.radius
        self._edge_drop = body.settings.edge_drop

    def ground(self, point: Vector, rise: float, fall: float) -> Hit | None:
        hit = self._world.ray(point + UP * rise, DOWN, rise + fall)
        return hit if hit and self._capsule.can_stand_on(hit.normal) else None

    def stand_near(self, point: Vector, slack: float) -> Footing | None:
        """On the ground within `slack` of the height of `point`, clear of walls and edges."""
        ground = self.ground(point, slack, slack)
        if ground is None:
            return None
        step, spot = self._capsule.step_height, ground.point
        inward = self._off_edges(spot)
        footing = self._capsule.stand(spot + inward, step, step) if inward.length else None
        footing = footing or self._capsule.stand(spot, step / 4, step)
        footing = footing or self._capsule.stand(spot + self._off_walls(spot), step, step)
        return footing if footing and not _kills(footing.collider) else None

    def is_walled(self, position: Vector, travel: Vector) -> bool:
        knee = position + UP * (self._capsule.step_height * 1.5)
        hit = self._world.ray(knee, travel.normalized(), travel.length)
        return hit is not None and not self._capsule.can_stand_on(hit.normal)

    def joins(self, start: Footing, end: Footing) -> bool:
        """For two places that are at most a stride apart."""
        if start.collider and end.collider and self._is_even(start.position, end.position):
            return True
        return self.reaches(start, end.position)

    def reaches(self, start: Footing, end: Vector, slack: float = 0.5) -> bool:
        """Whether a walk straight at `end` arrives within `slack` radii of it."""
        footing = self.walk(start, end)
        if footing is None or abs(footing.position.z - end.z) > self._capsule.step_height:
            return False
        return flat(footing.position - end).length <= self._radius * slack

    def walk(self, start: Footing, end: Vector) -> Footing | None:
        """Where a walk at `end` stops. None if it falls, or is killed."""
        footing = start
        strides = math.ceil(flat(end - start.position).length / (self._radius * _STRIDE))
        for left in range(strides, 0, -1):
            travel = flat(end - footing.position) / left
            moved = self._capsule.walk(footing, travel)
            if moved.footing is None or _kills(moved.footing.collider):
                return None
            if any(_kills(push.collider) for push in moved.pushes):
                return None
            made, footing = (moved.position - footing.position).dot(travel), moved.footing
            if made < travel.length_squared / 2:
                break
        return footing

    def is_open(self, start: Vector, end: Vector) -> bool:
        """Whether a runner can go straight, with ground under both feet and no wall to brush."""
        travel, radius = flat(end - start), self._radius
        side = right_of(travel.normalized())
        count = max(1, math.ceil(travel.length / radius))
        here, slack = start, self._capsule.step_height + self._capsule.tolerance
        for index in range(1, count + 1):
            ground = self.ground(at_height(start + travel * (index / count), here.z), slack, slack)
            if ground is None or _kills(ground.collider):
                return False
            if self._capsule.overlaps(ground.point) and index < count:
                footing = self._capsule.support(here, here.z)
                if footing is None or not self.reaches(footing, ground.point, 0.25):
                    return False
            here = ground.point
            if 2 < index < count - 2 and not self._has_room(here, side):
                return False
        return abs(here.z - end.z) <= slack

    def _has_room(self, spot: Vector, side: Vector) -> bool:
        room = self._radius * _FOOT_ROOM
        return not any(self._is_drop(spot + side * reach) for reach in (room, -room))

    def _is_even(self, start: Vector, end: Vector) -> bool:
        middle, slack = start.lerp(end, 0.5), self._radius * _EVEN
        if (end - start).length > self._radius * _STRIDE * 1.1:
            return False
        ground = self.ground(middle, self._capsule.step_height, slack)
        if ground is None or ground.point.z > middle.z + slack or _kills(ground.collider):
            return False
        return not self._capsule.overlaps(middle)

    def _is_drop(self, point: Vector) -> bool:
        rise = self._capsule.step_height * 1.5
        return self._world.ray(point + UP * rise, DOWN, rise + self._edge_drop) is None

    def _off_edges(self, spot: Vector) -> Vector:
        shift = Vector()
        for side in SIDES:
            if self._is_drop(spot + side * self._radius):
                is_close = self._is_drop(spot + side * (self._radius / 2))
                shift -= side * (self._radius * _NUDGE * (1.0 if is_close else 0.6))
        return shift

    def _off_walls(self, spot: Vector) -> Vector:
        shift = Vector()
        for away in self._pushes(spot, shift):
            shift += away
        return shift if max(map(abs, shift[:])) < self._radius * 0.92 else Vector()

    def _pushes(self, spot: Vector, shift: Vector) -> Iterator[Vector]:
        capsule, radius = self._capsule, self._radius
        low = capsule.step_height + radius * 0.2
        for height in (low, low, capsule.height / 2, capsule.height - radius):
            centre = spot + shift + UP * height
            if touch := self._world.nearest(centre, radius):
                away = flat(centre - touch.point)
                yield away.normalized() * (radius + capsule.tolerance - away.length)


def _kills(collider: Collider | None) -> bool:
    return collider is not None and collider.has_tag(KILL)
