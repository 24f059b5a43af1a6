"""Finds the drops ahead of a character on the ground."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from mathutils import Vector

from ..geometry import UP, at_height, flat, right_of
from .capsule import SUBSTEP, Capsule
from .probe import Probe
from .protocol import Collider, Hit

_BOTTOMLESS = 200.0  # in body heights: a deeper drop is infinite
_PAST_THE_LIP = 0.2  # of the radius: where the drop is measured, clear of the face
_BRIDGED = (1.0, 0.7)  # of the radius: ground this far past a lip makes it only a crack
_DROP_RAYS = 12  # substeps out from the lip that are tried, to get past a steep slope
_DEPTH_ROUNDING = 1e-3  # metres: a drop built at exactly the least depth is no edge
_AHEAD = 1e-6  # metres: an offset any smaller gives no direction


class Edge(NamedTuple):
    lip: Vector
    normal: Vector  # horizontal, out over the drop
    drop: float  # infinite when bottomless
    collider: Collider

    def distance_from(self, position: Vector) -> float:
        return (self.lip - position).dot(self.normal)


@dataclass(frozen=True, slots=True)
class EdgeFinder:
    capsule: Capsule
    reach: float
    spacing: float
    least_drop: float

    def find(self, probe: Probe, position: Vector, direction: Vector) -> list[Edge]:
        """The edges that three downward rays see in `direction`, deepest first."""
        edges = self.each(probe, position, direction)
        return sorted(edges, key=lambda edge: -round(edge.drop, 2))

    def each(self, probe: Probe, position: Vector, direction: Vector) -> Iterator[Edge]:
        """The same edges as they are found, the middle ray's first."""
        side, crack = right_of(direction) * self.spacing, self.capsule.widest_crack
        for lane in (0.0, -1.0, 1.0):
            offset = direction * self.reach + side * lane
            if probe.ground(position + offset, self.reach, self.least_drop, crack):
                continue
            if edge := self._edge_towards(probe, position, offset):
                yield edge

    def _edge_towards(self, probe: Probe, position: Vector, offset: Vector) -> Edge | None:
        """Follows the ground towards a ray that found none, up to the lip of the drop."""
        capsule = self.capsule
        direction, length = offset.normalized(), offset.length
        step, stride = capsule.highest_step, capsule.radius * SUBSTEP
        last = self._ground(probe, position) or self._toe_hold(position)
        if last is None:
            return None
        reached = 0.0
        while reached < length:
            here = at_height(position + direction * reached, last.point.z)
            if capsule.world.ray(here + UP * step, direction, stride):
                return None
            if ground := self._ground(probe, here + direction * stride):
                reached, last = reached + stride, ground
                continue
            lip = here + direction * probe.boundary(
                lambda far, start=here: self._ground(probe, start + direction * far) is not None,  # type: ignore[misc]
                0.0,
                stride,
            )
            if edge := self._edge_at(probe, lip, direction, last.collider):
                return edge
            reached += stride
            last = probe.ground(here + direction * stride, step, self.least_drop) or last
        return None

    def _ground(self, probe: Probe, point: Vector) -> Hit | None:
        step = self.capsule.highest_step
        hit = probe.ground(point, step, step, self.capsule.widest_crack)
        return hit if hit and self.capsule.can_stand_on(hit.normal) else None

    def _toe_hold(self, position: Vector) -> Hit | None:
        """The ground of a body whose centre is over a crack, or just past the lip."""
        touch = self.capsule.world.nearest(position, self.capsule.radius)
        return touch and Hit(touch.point, UP, 0.0, touch.collider, False)

    def _edge_at(
        self, probe: Probe, lip: Vector, direction: Vector, collider: Collider
    ) -> Edge | None:
        capsule = self.capsule
        outside = lip + direction * (capsule.radius * _PAST_THE_LIP)
        touch = capsule.world.nearest(outside, capsule.radius)
        away = flat(outside - touch.point) if touch else direction
        normal = away.normalized() if away.dot(direction) > _AHEAD else direction
        if touch and abs(touch.point.z - lip.z) < capsule.tolerance:
            lip = touch.point
        # Between planks, one ray alone might fall into the next crack.
        if any(self._ground(probe, lip + normal * (capsule.radius * far)) for far in _BRIDGED):
            return None
        drop = self._drop(probe, lip, normal)
        is_deep = drop > self.least_drop + _DEPTH_ROUNDING
        return Edge(lip, normal, drop, collider) if is_deep else None

    def _drop(self, probe: Probe, lip: Vector, normal: Vector) -> float:
        """Down to the first walkable ground, past any face that is too steep to stand on."""
        capsule = self.capsule
        drop = 0.0
        for index in range(_DROP_RAYS):
            point = lip + normal * (capsule.radius * (_PAST_THE_LIP + SUBSTEP * index))
            hit = capsule.ground(point + UP * capsule.tolerance, capsule.height * _BOTTOMLESS)
            if hit is None:
                return math.inf
            drop = lip.z - hit.point.z
            if capsule.can_stand_on(hit.normal):
                break
        return drop
