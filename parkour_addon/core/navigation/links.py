"""The one kind of link between two nodes of the graph, whatever the move."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from mathutils import Vector

from ..sim.site import Attempt, Traversal

RUNNING = Traversal(reluctance=0.0)


class NavLink(NamedTuple):
    """One way only."""

    source: int  # indices of nodes
    target: int
    seconds: float
    traversal: Traversal = RUNNING
    action: str = ""  # the move's name, such as "ClimbUp"; empty for running
    obstacle: str = ""  # the object, or the climb point, that the move takes
    attempt: Attempt | None = None  # None for running
    via: Vector | None = None  # a run goes by way of this point, such as a narrow door
    end: Vector | None = None  # of a move

    @property
    def is_run(self) -> bool:
        return self.attempt is None

    @property
    def is_low(self) -> bool:
        """Whether it is a run that has to be walked in a lower stance."""
        return self.attempt is None and self.traversal is not RUNNING

    @property
    def key(self) -> tuple[int, int, str]:
        return self.source, self.target, self.action


def flood(seeds: Iterable[int], neighbours: Callable[[int], Iterable[int]]) -> set[int]:
    found = set(seeds)
    waiting = list(found)
    while waiting:
        for neighbour in neighbours(waiting.pop()):
            if neighbour not in found:
                found.add(neighbour)
                waiting.append(neighbour)
    return found


def parts(nodes: set[int], neighbours: Callable[[int], Iterable[int]]) -> Iterator[set[int]]:
    left = set(nodes)
    for node in sorted(nodes):
        if node in left:
            part = flood([node], lambda each: filter(left.__contains__, neighbours(each)))
            left.difference_update(part)
            yield part
