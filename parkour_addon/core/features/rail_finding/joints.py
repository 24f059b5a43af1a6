"""Which rods touch which. That tells a post from a pipe, and a fence from a ladder."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from mathutils import Vector
from mathutils.geometry import intersect_line_line

from ...geometry import nearest_between
from ..network import kd_tree
from .rods import Rod

_SPACING = 0.4  # between the places by which a rod is looked up
_PARALLEL = 0.95  # the cosine above which two rods go the same way
_TOUCHING = 0.05  # rods with a smaller gap are joined: a corner hides the last bit of each


class Joints:
    def __init__(self, rods: Sequence[Rod]) -> None:
        places = [(place, rod) for rod in rods for place, _ in rod.places(_SPACING)]
        self._rods = [rod for _, rod in places]
        self._tree = kd_tree([place for place, _ in places])
        self._known: dict[tuple[Rod, float], dict[Rod, Vector]] = {}

    def near(self, rod: Rod, gap: float = _TOUCHING) -> dict[Rod, Vector]:
        """The rods that come within `gap` of its surface, each with the place on this one."""
        if (rod, gap) not in self._known:
            reach = 2 * _SPACING + gap
            found = (e for at, _ in rod.places(_SPACING) for e in self._tree.find_range(at, reach))
            near = self._known[rod, gap] = {}
            for other in dict.fromkeys(self._rods[index] for _, index, _ in found):
                if other is not rod:
                    here, there = min(_approaches(rod, other), key=lambda e: (e[0] - e[1]).length)
                    if (here - there).length <= rod.radius + other.radius + gap:
                        near[other] = here
        return self._known[rod, gap]

    def is_in_a_row(self, rod: Rod, gap: float) -> bool:
        """Whether it is one of three or more side by side, with gaps smaller than `gap`."""
        first = self.beside(rod, gap)
        return len(first.union(*(self.beside(each, gap) for each in first)) - {rod}) > 1

    def beside(self, rod: Rod, gap: float) -> set[Rod]:
        """The layers of one pipe, and the strands of one rope, are not beside each other."""
        return {
            other
            for other in self.near(rod, gap)
            if abs(other.way.dot(rod.way)) > _PARALLEL
            and other.length > rod.length / 2
            and (other.middle - rod.middle).cross(rod.way).length > _TOUCHING
        }


def _approaches(one: Rod, other: Rod) -> Iterator[tuple[Vector, Vector]]:
    """Pairs of places on the two, among which is the closest."""
    for own in pairwise(one.line):
        for theirs in pairwise(other.line):
            crossing = intersect_line_line(*own, *theirs)
            here = nearest_between(crossing[0] if crossing else theirs[0], *own)
            there = nearest_between(here, *theirs)
            yield nearest_between(there, *own), there
