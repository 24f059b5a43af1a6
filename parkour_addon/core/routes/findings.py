"""What the level check reports, and its findings about ground."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from mathutils import Vector

from .check_reach import Reach
from .graph import Graph

_SMALLEST_AREA = 4  # places; less is a ledge or a post, and not ground that anyone expects to reach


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


def area_of(graph: Graph, places: Iterable[int]) -> float:
    """In square metres, seen from above."""
    return sum(graph.places[each].point is None for each in places) * graph.spacing**2


def traps(reach: Reach) -> Iterator[Finding]:
    for trap in sorted(reach.traps, key=len, reverse=True):
        position, name = _middle(reach.graph, trap)
        area = area_of(reach.graph, trap)
        where = f"{_shown(area)} on '{name}'" if area else f"The hang at '{name}'"
        yield Finding(FindingKind.TRAP, f"{where} can be entered but not left", position, name)


def unreachable_ground(reach: Reach) -> Iterator[Finding]:
    areas = (area for area in reach.unreached_areas() if len(area) >= _SMALLEST_AREA)
    for area in sorted(areas, key=len, reverse=True):
        position, name = _middle(reach.graph, area)
        text = f"{_shown(area_of(reach.graph, area))} on '{name}' cannot be reached"
        yield Finding(FindingKind.UNREACHABLE, text, position, name)


def _middle(graph: Graph, indices: set[int]) -> tuple[Vector, str]:
    """The place that is nearest to their centre, and the name that most of them have."""
    places = [graph.places[index] for index in sorted(indices)]
    places = [place for place in places if place.point is None] or places
    centre = sum((place.position for place in places), Vector()) / len(places)
    middle = min(places, key=lambda place: (place.position - centre).length_squared)
    return middle.position, Counter(place.name for place in places).most_common(1)[0][0]


def _shown(area: float) -> str:
    return f"{area:,.0f} m²" if area >= 10 else f"{area:.2g} m²"
