"""The traversal graph: where a character can be, and how it gets from one place to the next.

Positions are in metres, in world space. `explorer.Explorer` fills a graph, a place at a time.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from mathutils import Vector

from ..collision.capsule import Capsule, GroundContact
from ..geometry import UP, flat
from ..refusal import Refusal

Cell = tuple[int, int]


class Kind(Enum):
    RUN = "Running, over steps and slopes too"
    OBSTACLE = "An obstacle action"
    DROP = "Leaving an edge for the ground below"
    GAP = "A gap jump"
    JUMP = "A free jump"
    GRAB = "From the ground to a climb point, directly or by a catch in the air"
    LOWER = "From the top of a ledge to a climb point on its edge"
    CLIMB = "A hop or a shimmy between two climb points"
    MOUNT = "From a climb point to the top"
    LET_GO = "From a climb point to the ground below"


class NavNode(NamedTuple):
    """Somewhere to stand, or a climb point to hang from."""

    position: Vector  # of the feet, or of the climb point
    normal: Vector  # of the ground, or out of the wall
    name: str  # of the object underfoot, or of the climb point
    footing: GroundContact | None = None  # None at a climb point
    point: int | None = None  # its index in the climb network; None on the ground


class Attempt(NamedTuple):
    """What the player does to make a move."""

    position: Vector  # where it begins: near the link's source, and not always on it
    facing: Vector  # horizontal
    jump: bool = False
    drop: bool = False
    running: bool = False  # it needs a run-up
    catches: bool = False  # Jump stays held in the air
    stick: tuple[int, int] = (0, 0)  # while hanging


class NavLink(NamedTuple):
    """One way only."""

    source: int  # indices of places
    target: int
    seconds: float
    kind: Kind = Kind.RUN
    action: str = ""  # the move's name, such as "ClimbUp"; empty for running
    obstacle: str = ""  # the object, or the climb point, that the move takes
    attempt: Attempt | None = None  # None for running


class Refused(NamedTuple):
    """A Jump, or a climb, that the controller turned down."""

    place: int  # from which it was tried
    position: Vector
    facing: Vector
    refusal: Refusal


class Graph:
    """Standing places lie about `spacing` apart, one to a cell of a grid on each storey.

    Moves are sampled: along an even wall or edge there is a link, or a refusal, every second place
    or so. After `Explorer.explore_all`, it holds all the level's ground, reachable or not.
    """

    def __init__(self, capsule: Capsule, spacing: float) -> None:
        self.spacing = spacing
        self.places: list[NavNode] = []
        self.refused: list[Refused] = []
        self._capsule = capsule
        self._leaving: list[Sequence[NavLink] | None] = []
        self._cells: dict[Cell, list[int]] = defaultdict(list)
        self._hangs: dict[int, int] = {}

    def leaving(self, place: int) -> Sequence[NavLink]:
        return self._leaving[place] or ()

    def links(self) -> Iterator[NavLink]:
        for links in self._leaving:
            yield from links or ()

    def reachable_from(self, place: int) -> set[int]:
        reached, waiting = {place}, [place]
        while waiting:
            for link in self.leaving(waiting.pop()):
                if link.target not in reached:
                    reached.add(link.target)
                    waiting.append(link.target)
        return reached

    def place_at(self, position: Vector) -> int | None:
        """The standing place whose ground `position` is on; None in the air or inside a wall."""
        step = self._capsule.step_height
        for index in self.around(position):
            away = self.places[index].position - position
            run = flat(away).length
            if run > self.spacing * 1.5 or abs(away.z) > step + run * 0.6:
                continue
            eye = position + UP * (step * 1.5)
            if not self._capsule.world.ray(eye, away.normalized(), away.length):
                return index
        return None

    def hang_at(self, point: int) -> int | None:
        """The place of a point of the climb network, if a body can hang there."""
        return self._hangs.get(point)

    def around(self, position: Vector) -> list[int]:
        """The standing places of this cell and the eight round it, nearest first."""
        x, y = self.cell_of(position)
        near = [i for u in (-1, 0, 1) for v in (-1, 0, 1) for i in self.in_cell((x + u, y + v))]
        return sorted(near, key=lambda i: (self.places[i].position - position).length_squared)

    def cell_of(self, position: Vector) -> Cell:
        return math.floor(position.x / self.spacing), math.floor(position.y / self.spacing)

    def centre_of(self, cell: Cell, height: float) -> Vector:
        return Vector(((cell[0] + 0.5) * self.spacing, (cell[1] + 0.5) * self.spacing, height))

    def in_cell(self, cell: Cell) -> Sequence[int]:
        return self._cells.get(cell, ())

    def is_explored(self, place: int) -> bool:
        return self._leaving[place] is not None

    def add(self, place: NavNode) -> int:
        index = len(self.places)
        self.places.append(place)
        self._leaving.append(None)
        if place.point is None:
            self._cells[self.cell_of(place.position)].append(index)
        else:
            self._hangs[place.point] = index
        return index

    def set_leaving(self, place: int, links: Sequence[NavLink]) -> None:
        self._leaving[place] = tuple(links)
