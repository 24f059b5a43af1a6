"""Ladders, pipes, bars, zip lines and ropes, as the controller reads them: a line and a kind."""

from bisect import bisect_right
from collections.abc import Hashable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

from mathutils import Matrix, Vector

from ..collision.protocol import Collider
from ..geometry import FORWARD, NEGLIGIBLE, clamp, flat
from ..refusal import Refusal, Rule

_LOOSE_FIT = 0.02  # metres


class RailKind(StrEnum):
    """Each is also the name of the mode in which the character is on such a rail."""

    LADDER = "LADDER"
    PIPE = "PIPE"
    BAR = "BAR"
    ZIP_LINE = "ZIP_LINE"
    ROPE = "ROPE"

    @property
    def label(self) -> str:
        return self.replace("_", " ").lower()

    @property
    def is_braced(self) -> bool:
        """It is climbed from one side, and does not swing."""
        return self in (RailKind.LADDER, RailKind.PIPE)

    @property
    def is_upright(self) -> bool:
        return self in (RailKind.LADDER, RailKind.PIPE, RailKind.ROPE)


@dataclass(frozen=True, eq=False)
class Rail:
    """In metres and world space. A place on it is given by its distance `along` the line."""

    id: str
    name: str  # for messages
    kind: RailKind
    # The centre line of what the hands hold, with no point repeated. A ladder's runs through the
    # middles of its rungs. An upright rail goes from bottom to top, and a zip line downhill.
    line: tuple[Vector, ...]
    # Horizontal and of unit length: the climber's side of a ladder or pipe. With Blender's stubs,
    # mypy takes a plain Vector here for a descriptor.
    normal: Vector | Any = FORWARD
    radius: float = 0.02  # of what the hands hold
    width: float = 0.5  # of a ladder's rungs
    carrier: Collider | None = None  # the moving collider that it goes with

    @cached_property
    def _values(self) -> Hashable:
        """Rails are equal by value, so that what is known of one outlasts an edit elsewhere."""
        vectors = tuple(each[:] for each in (*self.line, self.normal))
        return self.id, self.name, self.kind, vectors, self.radius, self.width, self.carrier

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Rail) and self._values == other._values)

    def __hash__(self) -> int:
        return hash(self.id)

    @cached_property
    def marks(self) -> tuple[float, ...]:
        """How far along each point of the line is."""
        return (0.0, *accumulate((end - start).length for start, end in pairwise(self.line)))

    @property
    def length(self) -> float:
        return self.marks[-1]

    @property
    def half_width(self) -> float:
        """From the line to either side: half a ladder's rung, or else the radius."""
        return self.width / 2 if self.kind is RailKind.LADDER else self.radius

    def _segment(self, along: float) -> int:
        return max(0, min(bisect_right(self.marks, along), len(self.line) - 1) - 1)

    def tangent(self, along: float) -> Vector:
        index = self._segment(along)
        return (self.line[index + 1] - self.line[index]).normalized()

    def at(self, along: float) -> Vector:
        """Past either end, the line goes straight on."""
        index = self._segment(along)
        return self.line[index] + self.tangent(along) * (along - self.marks[index])

    def nearest(self, point: Vector) -> float:
        """How far along the place that is nearest to a point is."""
        places = []
        for mark, (start, end) in zip(self.marks, pairwise(self.line), strict=False):
            way = (end - start).normalized()
            onward = clamp((point - start).dot(way), 0.0, (end - start).length)
            places.append(((start + way * onward - point).length_squared, mark + onward))
        return min(places)[1]

    def touches(self, point: Vector) -> bool:
        """Whether a point is on its surface, which may be square or a little off the line."""
        return (self.at(self.nearest(point)) - point).length <= self.radius * 2 + _LOOSE_FIT

    def moved(self, matrix: Matrix | None) -> "Rail":
        if matrix is None:
            return self
        normal = flat(matrix.to_quaternion() @ self.normal)
        return replace(
            self,
            line=tuple(matrix @ point for point in self.line),
            normal=normal.normalized() if normal.length > NEGLIGIBLE else self.normal,
        )


def no_action_for(kind: RailKind) -> Refusal:
    return Refusal(f"The character has no action for a {kind.label}", Rule.CLIP)
