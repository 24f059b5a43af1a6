"""What the level check reports."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from mathutils import Vector

from ...navigation.graph import Graph


class FindingKind(StrEnum):
    """The gravest first. The first four fail the check."""

    GOAL_UNREACHABLE = "GOAL_UNREACHABLE"
    GOAL_MISPLACED = "GOAL_MISPLACED"
    FORBIDDEN_REACHED = "FORBIDDEN_REACHED"
    ROUTE_BROKEN = "ROUTE_BROKEN"
    TRAP = "TRAP"
    NEAR_MISS = "NEAR_MISS"
    UNREACHABLE = "UNREACHABLE"


class Finding(NamedTuple):
    kind: FindingKind
    text: str
    position: Vector
    obstacle: str = ""  # the name of the object or climb point that it is about
    subject: str = ""  # the name of the goal or route
    path: tuple[Vector, ...] = ()  # of the shortcut to a forbidden goal

    def __str__(self) -> str:
        return self.text

    @property
    def fails(self) -> bool:
        return self.kind in tuple(FindingKind)[:4]

    def scaled(self, scale: float) -> "Finding":
        path = tuple(point * scale for point in self.path)
        return self._replace(position=self.position * scale, path=path)


def area_of(graph: Graph, nodes: Iterable[int]) -> float:
    """In square metres, seen from above."""
    return sum(graph.nodes[each].point is None for each in nodes) * graph.spacing**2


def shown_area(area: float) -> str:
    return f"{area:,.0f} m²" if area >= 10 else f"{area:.2g} m²"
