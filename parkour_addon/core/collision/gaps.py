"""Finds the far side of a gap, and a clear arc onto it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from mathutils import Vector

from ..geometry import UP, at_height, ballistic, flat, lift_for
from .capsule import Capsule
from .probe import Probe

_GROUND = 0.7  # a push whose normal has less Z than this clips a wall or an edge
_HEAD = 0.9  # of the body's height: a ceiling is looked for from here
_STRIDE = 0.3  # of the radius, between the rays that seek a far side: less than a beam is wide
_GRATING_SAMPLES = 9  # strides apart: a grating that is deep enough to land on has one
_LOWEST_ARC, _ARC_SPACING = 0.6, 0.5  # of the radius: the first apex over both edges, and each next


class Arc(NamedTuple):
    velocity: Vector  # at the lip
    landing: Vector


@dataclass(frozen=True, slots=True)
class GapFinder:
    capsule: Capsule
    gravity: float
    speed: float  # the fastest that a jump flies forwards
    widest: float  # from edge to edge
    highest_apex: float
    deepest: float  # the lowest landing, below the lip
    step: float  # seconds; an arc is tried in the steps in which it will be flown

    def far_edge(self, probe: Probe, lip: Vector, direction: Vector) -> Vector | None:
        """Where the ground comes back up out of the gap. The floor of the gap is no landing."""
        capsule, stride = self.capsule, self.capsule.radius * _STRIDE
        height_at = partial(self._height_at, probe, lip, direction, 0.0)
        heights, has_risen = self._heights_up_to_a_rise(height_at, lip)
        # Filling in cracks costs several rays, so a few samples tell whether there is a grating.
        filled = partial(self._height_at, probe, lip, direction, capsule.widest_crack)
        samples = {*range(_GRATING_SAMPLES, len(heights), _GRATING_SAMPLES), len(heights) - 1}
        if any(filled(each * stride) > heights[each - 1] for each in samples):
            height_at = filled
            heights, has_risen = self._heights_up_to_a_rise(height_at, lip)
        if not has_risen:
            return None
        index, height = len(heights), heights[-1]
        cut = height - capsule.step_height / 2
        far = probe.boundary(lambda d: height_at(d) > cut, index * stride, (index - 1) * stride)
        within = far <= self.widest + capsule.tolerance * 2
        return at_height(lip + direction * far, height) if within else None

    def _height_at(
        self, probe: Probe, lip: Vector, direction: Vector, crack: float, distance: float
    ) -> float:
        capsule, spot = self.capsule, lip + direction * distance
        # From no higher than a jump can go, and from under any ceiling.
        rise, head = self.highest_apex, capsule.height * _HEAD
        if rise > head and capsule.world.ray(spot + UP * head, UP, capsule.height):
            rise = head
        hit = probe.ground(spot, rise, self.deepest + capsule.step_height * 2, crack)
        return hit.point.z if hit and capsule.can_stand_on(hit.normal) else -math.inf

    def _heights_up_to_a_rise(
        self, height_at: Callable[[float], float], lip: Vector
    ) -> tuple[list[float], bool]:
        """One for each stride from the lip, and whether the last is a landing."""
        step, stride = self.capsule.step_height, self.capsule.radius * _STRIDE
        heights = [height_at(stride)]
        for index in range(2, math.ceil(self.widest / stride) + 2):
            heights.append(height := height_at(index * stride))
            if height - heights[-2] > step and height >= lip.z - self.deepest:
                return heights, True
        return heights, False

    def arc(self, lip: Vector, far_edge: Vector) -> Arc | None:
        """The lowest arc that touches nothing on its way."""
        tried = (self._flown(lip, velocity, far_edge) for velocity in self._launches(lip, far_edge))
        return next(filter(None, tried), None)

    def arc_onto(self, lip: Vector, spot: Vector) -> Arc | None:
        """The lowest clear arc that comes down on one spot."""
        before = spot - flat(spot - lip).normalized() * self.capsule.radius
        tried = (self._flown(lip, velocity, before) for velocity, _ in self._aimed(lip, spot))
        return Arc(arc.velocity, spot) if (arc := next(filter(None, tried), None)) else None

    def arc_through(self, lip: Vector, spot: Vector) -> Arc | None:
        """The lowest arc that is clear as far as a spot in the air, which is its `landing`."""
        clear = (
            way for way, seconds in self._aimed(lip, spot) if self._is_clear(lip, way, seconds)
        )
        return next((Arc(velocity, spot) for velocity in clear), None)

    def _flights(self, rise: float) -> Iterator[tuple[float, float]]:
        """The upward speed and the seconds of each arc that is tried, the lowest first."""
        radius = self.capsule.radius
        lowest = max(rise, 0.0) + radius * _LOWEST_ARC
        count = math.ceil((self.highest_apex - lowest) / (radius * _ARC_SPACING))
        for index in range(count + 1 if lowest <= self.highest_apex else 0):
            apex = min(lowest + index * radius * _ARC_SPACING, self.highest_apex)
            lift = lift_for(self.gravity, apex)
            yield lift, (lift + lift_for(self.gravity, apex - rise)) / self.gravity

    def _aimed(self, lip: Vector, spot: Vector) -> Iterator[tuple[Vector, float]]:
        for lift, seconds in self._flights(spot.z - lip.z):
            if (forward := flat(spot - lip) / seconds).length <= self.speed:
                yield forward + UP * lift, seconds

    def _is_clear(self, position: Vector, velocity: Vector, seconds: float) -> bool:
        room = 0.0
        for _ in range(int(seconds / self.step)):
            travel, velocity = ballistic(velocity, self.gravity, self.step)
            if (room := room - travel.length) <= 0.0:
                if self.capsule.fly(position, travel).pushes:
                    return False
                room = self.capsule.room_round(position + travel, self.capsule.height)
            position = position + travel
        return True

    def _launches(self, lip: Vector, far_edge: Vector) -> Iterator[Vector]:
        """At full speed where the far side is deep enough for it, and else just onto its edge."""
        radius, rise = self.capsule.radius, far_edge.z - lip.z
        direction = flat(far_edge - lip).normalized()
        nearest = flat(far_edge - lip).length + radius
        for lift, seconds in self._flights(rise):
            furthest = self.speed * seconds
            if furthest < nearest - radius / 2:
                continue
            beyond = at_height(lip + direction * (furthest + radius * 2), far_edge.z)
            if self.capsule.ground(beyond + UP * radius, radius * 2):
                yield direction * self.speed + UP * lift
            yield direction * (min(nearest, furthest) / seconds) + UP * lift

    def _flown(self, position: Vector, velocity: Vector, far_edge: Vector) -> Arc | None:
        capsule, flying, room = self.capsule, velocity, 0.0
        while flying.z > 0.0 or position.z > far_edge.z - capsule.step_height:
            travel, after = ballistic(flying, self.gravity, self.step)
            if (room := room - travel.length) > 0.0:
                position, flying = position + travel, after
                continue
            moved = capsule.fly(position, travel)
            if any(push.normal.z < _GROUND or not moved.contact for push in moved.pushes):
                return None
            if moved.contact:
                is_across = (moved.position - far_edge).dot(flat(velocity)) > 0.0
                return Arc(velocity, moved.position) if is_across else None
            position, flying = moved.position, after
            room = capsule.room_round(position, capsule.height)
        return None
