"""Tells which edges are those of a rail, and so get no climb points."""

import math
from collections.abc import Iterable

from mathutils import Vector

from ..rails import Rail, RailKind
from .lookup import RailLookup

# Lengths are in metres, for a character of size 1.
_ON_IT = 0.02  # an edge this near to a rail's surface is its own
_HALF_A_RUNG = 0.085  # of the deepest one: the wall behind a ladder is further off
_CORNER = math.sqrt(2.0)  # of a square rod, in radii


class RailEdges:
    def __init__(self, rails: Iterable[Rail], size: float) -> None:
        held = [rail for rail in rails if rail.kind not in (RailKind.PIPE, RailKind.ROPE)]
        self._lookup, self._size = RailLookup(held, size), size
        self._reach = max((each.width / 2 + each.radius for each in held), default=0.0)

    def has(self, position: Vector) -> bool:
        return any(self._is_on(rail, position) for rail in self._lookup.near(position, self._reach))

    def _is_on(self, rail: Rail, position: Vector) -> bool:
        along, slack = rail.nearest(position), _ON_IT * self._size
        offset, corner = position - rail.at(along), rail.radius * _CORNER + slack
        if rail.kind is not RailKind.LADDER:
            return offset.length <= corner
        up = rail.tangent(along)
        across = up.cross(rail.normal).normalized()
        return (
            abs(offset.dot(across)) <= rail.width / 2 + slack
            and abs(offset.dot(across.cross(up))) <= max(corner, _HALF_A_RUNG * self._size)
            and abs(offset.dot(up)) <= corner + abs(offset.dot(rail.normal) * up.dot(rail.normal))
        )
