"""A rail as it is found: in this package's units, and with no name yet."""

from typing import NamedTuple

from mathutils import Vector

from ...geometry import FORWARD
from ..rails import RailKind


class Candidate(NamedTuple):
    kind: RailKind
    line: tuple[Vector, ...]
    radius: float
    colliders: tuple[int, ...]  # the indices of those that it is made of, the main one first
    normal: Vector = FORWARD
    width: float | None = None  # only a ladder has one
