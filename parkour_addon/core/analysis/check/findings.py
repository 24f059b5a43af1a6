"""What the level check reports."""

from enum import StrEnum
from typing import NamedTuple

from mathutils import Vector


class FindingKind(StrEnum):
    """The gravest first. The first four fail the check."""

    GOAL_UNREACHABLE = "GOAL_UNREACHABLE"
    GOAL_MISPLACED = "GOAL_MISPLACED"
    FORBIDDEN_REACHED = "FORBIDDEN_REACHED"
    ROUTE_BROKEN = "ROUTE_BROKEN"
    TRAP = "TRAP"
    CLOSE_CALL = "CLOSE_CALL"
    NEAR_MISS = "NEAR_MISS"
    UNREACHABLE = "UNREACHABLE"


class Finding(NamedTuple):
    kind: FindingKind
    text: str
    position: Vector
    obstacle: str = ""  # the name of the object or climb point that it is about
    subject: str = ""  # the name of the goal or route
    path: tuple[Vector, ...] = ()  # of the shortcut to a forbidden goal
    margin: float | None = None  # of a close call: metres by which the best input might get there

    def __str__(self) -> str:
        return self.text

    @property
    def fails(self) -> bool:
        return self.kind in tuple(FindingKind)[:4]

    def scaled(self, scale: float) -> "Finding":
        path = tuple(point * scale for point in self.path)
        return self._replace(position=self.position * scale, path=path)


def shown_area(area: float) -> str:
    return f"{area:,.0f} m²" if area >= 10 else f"{area:.2g} m²"
