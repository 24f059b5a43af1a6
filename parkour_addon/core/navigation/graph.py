"""The traversal graph: where a character can be, and how it gets from one node to the next.

Positions are in metres, in world space. `explorer.Explorer` fills a graph, a node at a time.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from mathutils import Vector

from ..collision.capsule import Capsule
from ..geometry import UP, flat
from ..refusal import Refusal
from ..sim.mode import NavNode
from ..sim.site import Attempt, Traversal

Cell = tuple[int, int]


_OWN_GROUND = 1.5  # cells round a node that count as its ground, where nothing is in between
_USUAL_GRADE = 0.6  # rise over run: ground any further above or below is another storey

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

    @property
    def is_run(self) -> bool:
        return self.attempt is None

    @property
    def is_low(self) -> bool:
        """Whether it is a run that has to be walked in a lower stance."""
        return self.attempt is None and self.traversal is not RUNNING


class Refused(NamedTuple):
    """A Jump, or a climb, that the controller turned down."""

    node: int  # from which it was tried
    position: Vector
    facing: Vector
    refusal: Refusal


class Graph:
    """Ground nodes lie about `spacing` apart, one to a cell of a grid on each storey.

    Moves are sampled: along an even wall or edge there is a link, or a refusal, every second node
    or so. After `Explorer.explore_all`, it holds all the level's ground, reachable or not.
    """

    def __init__(self, capsule: Capsule, spacing: float) -> None:
        self.spacing = spacing
        self.nodes: list[NavNode] = []
        self.refused: list[Refused] = []
        self._capsule = capsule
        self._leaving: list[Sequence[NavLink] | None] = []
        self._cells: dict[Cell, list[int]] = defaultdict(list)
        self._hangs: dict[int, int] = {}

    def leaving(self, node: int) -> Sequence[NavLink]:
        return self._leaving[node] or ()

    def onwards(self, node: int) -> Iterator[int]:
        return (link.target for link in self.leaving(node))

    def links(self) -> Iterator[NavLink]:
        for links in self._leaving:
            yield from links or ()

    def reachable_from(self, node: int) -> set[int]:
        return flood([node], self.onwards)

    def node_at(self, position: Vector) -> int | None:
        """The ground node whose ground `position` is on; None in the air or inside a wall."""
        step = self._capsule.step_height
        for index in self.around(position):
            away = self.nodes[index].position - position
            run = flat(away).length
            if run > self.spacing * _OWN_GROUND or abs(away.z) > step + run * _USUAL_GRADE:
                continue
            eye = position + UP * (step * 1.5)
            if not self._capsule.world.ray(eye, away.normalized(), away.length):
                return index
        return None

    def hang_at(self, point: int) -> int | None:
        """The node of a point of the climb network, if a body can hang there."""
        return self._hangs.get(point)

    def around(self, position: Vector) -> list[int]:
        """The ground nodes of this cell and the eight round it, nearest first."""
        x, y = self.cell_of(position)
        near = [i for u in (-1, 0, 1) for v in (-1, 0, 1) for i in self.in_cell((x + u, y + v))]
        return sorted(near, key=lambda i: (self.nodes[i].position - position).length_squared)

    def cell_of(self, position: Vector) -> Cell:
        return math.floor(position.x / self.spacing), math.floor(position.y / self.spacing)

    def centre_of(self, cell: Cell, height: float) -> Vector:
        return Vector(((cell[0] + 0.5) * self.spacing, (cell[1] + 0.5) * self.spacing, height))

    def in_cell(self, cell: Cell) -> Sequence[int]:
        return self._cells.get(cell, ())

    def is_explored(self, node: int) -> bool:
        return self._leaving[node] is not None

    def add(self, node: NavNode) -> int:
        index = len(self.nodes)
        self.nodes.append(node)
        self._leaving.append(None)
        if node.point is None:
            self._cells[self.cell_of(node.position)].append(index)
        else:
            self._hangs[node.point] = index
        return index

    def set_leaving(self, node: int, links: Sequence[NavLink]) -> None:
        self._leaving[node] = tuple(links)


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
