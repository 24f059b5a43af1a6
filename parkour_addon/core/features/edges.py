"""Tells whether a climb point is still on an edge, and finds the edge for one that is not."""

from collections.abc import Hashable, Iterable, Sequence
from enum import Enum
from functools import cached_property

import numpy as np
from mathutils import Vector
from numpy.typing import NDArray

from ..collision.cached import ColliderMesh
from ..collision.capsule import Capsule
from ..collision.protocol import Collider, Solid, World
from ..geometry import DOWN, UP, nearest_between, right_of
from ..progress import Steps, finished, mapped
from .network import ClimbPoint
from .rims import Rim, graspable, rims_of
from .spacing_grid import SAME_FACING

_POINTS_IN_A_SLICE = 500  # testing so many takes a few milliseconds
_MOST_CHANGES = 200  # with more changed solids, testing every point is quicker than choosing some
# Lengths are in metres, for a character of size 1.
_ON_THE_EDGE = 0.06  # a point this near to a surface is on it
_BEFORE, _ASIDE, _ABOVE, _BELOW = 0.075, 0.02, 0.07, 0.13  # the room that an edge has round it
_INTO_THE_WALL = 0.015  # a wall that goes on upwards is sought this far behind the edge
_TO_A_HAND = 0.2  # along the edge
_LOOKED_AT = 0.45  # the test of a point looks no further than this
_FURTHEST_EDGE = 1.5  # a point is not moved further to find one

_Place = tuple[float, ...]  # a position and a normal


class EdgeFault(Enum):
    GONE = "Nothing is there to hold"
    COVERED = "The surface goes on above the point, or in front of it"


def edge_fault(world: World, point: ClimbPoint, size: float) -> EdgeFault | None:
    fault = _fault_at(world, point.position, point.normal, size)
    if fault is not EdgeFault.COVERED:
        return fault
    # A baluster or a drainpipe may stand between the hands.
    side = right_of(point.normal) * (_TO_A_HAND * size)
    hands = (point.position + side, point.position - side)
    return fault if all(_fault_at(world, hand, point.normal, size) for hand in hands) else None


def _fault_at(world: World, position: Vector, normal: Vector, size: float) -> EdgeFault | None:
    touch = world.nearest(position, _ON_THE_EDGE * size)
    if touch is None:
        return EdgeFault.GONE
    before = touch.point + (normal * _BEFORE + UP * _ABOVE) * size
    # One ray on each side, or a point that faces along its edge would pass.
    side, depth = right_of(normal) * (_ASIDE * size), (_ABOVE + _BELOW) * size
    for hit in (
        world.ray(before, -normal, (_BEFORE + _INTO_THE_WALL) * size),
        world.ray(before + side, DOWN, depth),
        world.ray(before - side, DOWN, depth),
    ):
        # A platform that passes by covers the edge only for a moment.
        if hit and (hit.collider == touch.collider or world.displacement(hit.collider) is None):
            return EdgeFault.COVERED
    return None


class _Bounded:
    def __init__(self, solid: Solid) -> None:
        self._solid = solid

    @cached_property
    def _box(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        corners = self._solid.corners().reshape(-1, 3)
        return corners.min(axis=0, initial=np.inf), corners.max(axis=0, initial=-np.inf)

    def near(self, positions: NDArray[np.float64], reach: float) -> NDArray[np.intp]:
        """The rows that are within reach of its box."""
        low, high = self._box
        return np.flatnonzero(
            ((low - reach <= positions) & (positions <= high + reach)).all(axis=1)
        )


class EdgeCache:
    """Keeps its answers across edits, and tests only the points near a solid that has changed."""

    def __init__(self) -> None:
        self._size = 0.0
        self._solids: dict[Hashable, _Bounded] = {}
        self._faults: dict[_Place, EdgeFault | None] = {}

    def fault_steps(
        self, points: Sequence[ClimbPoint], world: World, size: float
    ) -> Steps[list[EdgeFault | None]]:
        solids = {(key := e.key): self._solids.get(key) or _Bounded(e) for e in world.solids()}
        places = [point.position[:] + point.normal[:] for point in points]
        changed = [solids.get(key) or self._solids[key] for key in solids.keys() ^ self._solids]
        is_kept = size == self._size and len(changed) <= _MOST_CHANGES
        known = self._faults.copy() if is_kept else {}
        if known and changed:
            positions = np.array(places).reshape(-1, 6)[:, :3]
            for solid in changed:
                yield 0.0
                for index in solid.near(positions, _LOOKED_AT * size):
                    known.pop(places[index], None)

        def fault_of(index: int) -> EdgeFault | None:
            place = places[index]
            return known[place] if place in known else edge_fault(world, points[index], size)

        faults = yield from mapped(fault_of, range(len(points)), _POINTS_IN_A_SLICE)
        self._size, self._solids = size, solids
        self._faults = dict(zip(places, faults, strict=True))
        return faults


class EdgeFinder:
    def __init__(self, capsule: Capsule, slope_limit: float, size: float) -> None:
        self._capsule, self._slope_limit, self._size = capsule, slope_limit, size
        self._rims: dict[int, list[Rim]] = {}  # by collider index

    def nearest(
        self, point: ClimbPoint, meshes: Iterable[ColliderMesh]
    ) -> tuple[ClimbPoint, Collider] | None:
        """The point moved onto the nearest edge of these that faces its way, or that it is on."""
        size, position = self._size, point.position
        reach = _FURTHEST_EDGE * size
        near = {touch.collider.index for touch in self._capsule.world.overlap(position, reach)}
        rims = [
            rim
            for mesh in meshes
            if mesh.collider.index in near
            for rim in self._rims_of(mesh)
            if (nearest_between(position, rim.start, rim.end) - position).length <= reach
        ]
        found = []
        for rim in finished(graspable(rims, self._capsule, size)):
            moved = point._replace(
                position=nearest_between(position, rim.start, rim.end), normal=rim.normal
            )
            gap, facing = (moved.position - position).length, rim.normal.dot(point.normal)
            suits = gap <= (reach if facing > SAME_FACING else _ON_THE_EDGE * size)
            if suits and edge_fault(self._capsule.world, moved, size) is None:
                found.append((gap, moved, rim.collider))
        return min(found, key=lambda each: each[0])[1:] if found else None

    def _rims_of(self, mesh: ColliderMesh) -> list[Rim]:
        if (index := mesh.collider.index) not in self._rims:
            self._rims[index] = rims_of(mesh, self._slope_limit, self._size)
        return self._rims[index]
