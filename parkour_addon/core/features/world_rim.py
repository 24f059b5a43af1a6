"""Finds the world's outer rim: where the ground ends over a void, with nothing to jump to.

The ground is the broad slab under the character, with all that joins it at about its level. A tower
or a floating ledge is no part of it, whatever lies beneath that.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from mathutils import Vector
from mathutils.geometry import box_fit_2d

from ..arrays import Floats, components
from ..collision.cached import ColliderMesh
from ..collision.capsule import Capsule
from ..collision.protocol import KILL, Collider
from ..geometry import DOWN, UP, right_of
from .rims import vertex_numbers

_BROAD = 2.5  # a slab is at least so many times as wide as it is thick
# Lengths are in metres, for a character of size 1.
_SAME_LEVEL = 1.5  # the top of a kerb or of the next tile is within this of the ground's
_JOINED = 0.1  # parts with a narrower crack between them are one ground
_OFF_THE_EDGE = 0.3  # the void is sought this far out
_VOID = 50.0  # it goes on at least this far below the ground
_LONGEST_JUMP, _JUMP_STRIDE = 6.0, 0.4  # a place to jump to is sought so far out, in such steps
_HIGHEST_JUMP, _LOWEST_JUMP = 4.0, 10.0  # and so far above and below the edge
_FOOTING = 0.15  # such a place is at least this wide, which a cable or a bar is not


class _Part:
    """Triangles of one collider that share their vertices."""

    def __init__(self, collider: Collider, vertices: Floats) -> None:
        self.collider, self._plan = collider, vertices[:, :2]
        self.low, self.high = vertices.min(axis=0), vertices.max(axis=0)

    @cached_property
    def _axes(self) -> Floats:
        """Those of the smallest rectangle round it, so that a turned level gives the same parts."""
        angle = box_fit_2d((self._plan - self._plan[0]).tolist())
        return np.array([(math.cos(angle), -math.sin(angle)), (math.sin(angle), math.cos(angle))])

    @cached_property
    def _spans(self) -> Floats:
        along = self._plan @ self._axes.T
        return np.array([along.min(axis=0), along.max(axis=0)])

    @property
    def area(self) -> float:
        return float(np.prod(self._spans[1] - self._spans[0]))

    def meets(self, plan: Floats, slack: float) -> bool:
        """Whether no side of its rectangle has all of these points beyond it."""
        along, (low, high) = plan @ self._axes.T, self._spans
        return bool(((along.min(0) <= high + slack) & (along.max(0) >= low - slack)).all())

    def touches(self, other: "_Part", slack: float) -> bool:
        return self.meets(other._plan, slack) and other.meets(self._plan, slack)


class WorldRim:
    def __init__(
        self, capsule: Capsule, meshes: Sequence[ColliderMesh], size: float, start: Vector | None
    ) -> None:
        """`start` is where the character stands."""
        self._capsule, self._meshes, self._size, self._start = capsule, meshes, size, start

    def has(self, position: Vector, normal: Vector, collider: Collider) -> bool:
        size = self._size
        outside, plan = position + normal * (_OFF_THE_EDGE * size), np.array([position[:2]])
        if self._has_ground(outside, _VOID * size):
            return False
        parts = self._ground.get(collider.index, ())
        part = next((each for each in parts if each.meets(plan, _JOINED * size)), None)
        if part is None or not part.low[2] - size <= position.z <= part.high[2] + size:
            return False
        depth = position.z - part.low[2] + _VOID * size
        return not (self._has_ground(outside, depth) or self._faces_a_landing(position, normal))

    def _has_ground(self, origin: Vector, depth: float) -> bool:
        hit = self._capsule.world.ray(origin, DOWN, depth)
        return bool(hit and not hit.collider.has_tag(KILL))

    def _faces_a_landing(self, position: Vector, normal: Vector) -> bool:
        """Whoever jumps back from there may need this edge to catch."""
        size, depth = self._size, (_HIGHEST_JUMP + _LOWEST_JUMP) * self._size
        offsets = (Vector(), normal * (_FOOTING * size), right_of(normal) * (_FOOTING * size))
        for stride in range(1, round(_LONGEST_JUMP / _JUMP_STRIDE) + 1):
            above = position + (normal * (stride * _JUMP_STRIDE) + UP * _HIGHEST_JUMP) * size
            if all(self._has_ground(above + offset, depth) for offset in offsets):
                return True
        return False

    @cached_property
    def _ground(self) -> dict[int, list[_Part]]:
        """Its parts, by their collider's index."""
        parts = [part for mesh in self._meshes for part in _parts_of(mesh, self._size)]
        by_collider: dict[int, list[_Part]] = {}
        for part in _ground_among(parts, self._start, self._size):
            by_collider.setdefault(part.collider.index, []).append(part)
        return by_collider


def _ground_among(parts: Sequence[_Part], start: Vector | None, size: float) -> list[_Part]:
    lows, highs = np.array([(each.low, each.high) for each in parts]).transpose(1, 0, 2)
    slack, areas = _JOINED * size, np.prod((highs - lows)[:, :2], axis=1)

    def slab_round(first: int) -> list[_Part]:
        found = [first]
        is_free = np.abs(highs[:, 2] - highs[first, 2]) <= _SAME_LEVEL * size
        is_free[first] = False
        for index in found:
            is_near = ((lows <= highs[index] + slack) & (highs >= lows[index] - slack)).all(axis=1)
            for other in np.flatnonzero(is_near & is_free).tolist():
                if parts[index].touches(parts[other], slack):
                    is_free[other] = False
                    found.append(other)
        slab = [parts[index] for index in found]
        is_broad = math.sqrt(_area(slab)) >= _BROAD * (highs[first, 2] - lows[first, 2])
        return slab if is_broad else []

    if start is not None:
        plan = np.array([start[:2]])
        is_under = ((lows[:, :2] - slack <= plan) & (plan <= highs[:, :2] + slack)).all(axis=1)
        under = np.flatnonzero(is_under & (lows[:, 2] <= start.z + size)).tolist()
        slabs = (slab_round(index) for index in under if parts[index].meets(plan, slack))
        return max(slabs, key=_area, default=[])
    # With no character to say which is the ground, it has to be much the largest thing.
    slab = max(map(slab_round, sorted({int(areas.argmax()), int(highs[:, 2].argmin())})), key=_area)
    members, most = set(slab), _area(slab) / 2
    rivals = (parts[index] for index in np.flatnonzero(areas > most).tolist())
    return [] if any(each not in members and each.area > most for each in rivals) else slab


def _area(parts: Sequence[_Part]) -> float:
    return sum(part.area for part in parts)


def _parts_of(mesh: ColliderMesh, size: float) -> list[_Part]:
    corners = mesh.corners().reshape(-1, 3)
    if not len(corners):
        return []
    numbers = vertex_numbers(corners, size)
    _, firsts = np.unique(numbers, return_index=True)
    following = np.roll(numbers.reshape(-1, 3), -1, axis=1).ravel()
    labels = components(int(numbers.max()) + 1, numbers, following)[numbers[firsts]]
    order = np.argsort(labels, kind="stable")
    groups = np.split(corners[firsts[order]], np.flatnonzero(np.diff(labels[order])) + 1)
    return [_Part(mesh.collider, group) for group in groups]
