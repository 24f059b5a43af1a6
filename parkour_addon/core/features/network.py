"""Climb points and the links between them, as the controller reads them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum
from operator import itemgetter
from typing import Any, NamedTuple

from mathutils import Vector
from mathutils.kdtree import KDTree

from ..collision.protocol import Collider, World, displacement_of
from ..geometry import UP, flat, right_of
from .rails import Rail
from .stations import Stations

Direction = tuple[int, int]  # right and up as the climber sees it, each -1, 0 or 1
_DISTANCE_THEN_INDEX = itemgetter(2, 1)
_OPPOSED = 0.1  # two normals whose sum is shorter than this have no direction between them
_TIPPED_OVER = 1e-3  # a carried normal with less than this left in the plan has no direction


class LinkKind(Enum):
    JUMP = "A hop, taken with a direction and Jump"
    MOVE = "A shimmy, taken with a direction alone"


class ClimbPoint(NamedTuple):
    id: str
    name: str  # for messages
    position: Vector  # on the gripped edge
    normal: Vector  # horizontal, of unit length, out of the wall
    mount: bool = False
    carrier: Collider | None = None  # the moving collider that it goes with


class Link(NamedTuple):
    source: int  # indices of points
    target: int
    kind: LinkKind
    direction: Direction
    two_way: bool = False

    def reversed(self) -> "Link":
        right, up = self.direction
        return Link(self.target, self.source, self.kind, (-right, -up), self.two_way)

    def ways(self) -> tuple["Link", ...]:
        """The link as it is taken in each direction that it allows."""
        return (self, self.reversed()) if self.two_way else (self,)


def sector(right: float, up: float) -> Direction:
    """The nearest of the eight directions."""
    angle = round(math.atan2(up, right) / (math.pi / 4)) * (math.pi / 4)
    return round(math.cos(angle)), round(math.sin(angle))


def way_across(normal: Vector, right: float, up: float) -> Vector:
    """A direction on a wall that faces `normal`, in the world. It is not of unit length."""
    return right_of(-normal) * right + UP * up


def direction_between(source: ClimbPoint, target: ClimbPoint) -> Direction:
    """Seen from halfway round any corner, so the way back is always the opposite."""
    outward = source.normal + target.normal
    outward = outward.normalized() if outward.length > _OPPOSED else source.normal
    travel = target.position - source.position
    return sector(travel.dot(right_of(-outward)), travel.z)


def kd_tree(positions: Sequence[Vector]) -> KDTree:
    tree = KDTree(len(positions))
    for index, position in enumerate(positions):
        tree.insert(position, index)
    tree.balance()
    return tree


class Network:
    def __init__(
        self,
        points: Sequence[ClimbPoint] = (),
        links: Iterable[Link] = (),
        rails: Iterable[Rail] = (),
    ) -> None:
        """A two-way link is given once. A rail needs no links: it joins whatever is in reach."""
        self.rails = tuple(rails)  # one with a carrier is as when the colliders were read
        self.points: Sequence[ClimbPoint] = tuple(points)
        self.stations = Stations(self.rails, len(self.points))
        self.links = tuple(links)
        self._leaving: list[list[Link]] = [[] for _ in self.points]
        for way in (way for link in self.links for way in link.ways()):
            self._leaving[way.source].append(way)
        self._tree = kd_tree([point.position for point in self.points])

    def position(self, world: World, hold: int) -> Vector:
        """Of a climb point or a station, where it is now."""
        is_a_point = hold < self.stations.first
        return self.points[hold].position if is_a_point else self.stations.position(world, hold)

    def leaving(self, point: int) -> Sequence[Link]:
        return self._leaving[point] if point < self.stations.first else ()

    def near(self, position: Vector, radius: float) -> list[int]:
        """Nearest first."""
        found = self._tree.find_range(position, radius)
        return [index for _, index, _ in sorted(found, key=_DISTANCE_THEN_INDEX)] if found else []

    def spread(self, start: int, seen: set[int]) -> list[int]:
        """The unseen points that links lead to from `start`, which it adds to `seen`."""
        found = [start]
        seen.add(start)
        for index in found:
            for link in self._leaving[index]:
                if link.target not in seen:
                    seen.add(link.target)
                    found.append(link.target)
        return found

    def part(self, kept: Sequence[int]) -> "Network":
        """Only these points, numbered afresh, and the links among them."""
        new = {old: index for index, old in enumerate(kept)}
        links = (
            Link(new[source], new[target], kind, direction, two_way)
            for source, target, kind, direction, two_way in self.links
            if source in new and target in new
        )
        return Network([self.points[index] for index in kept], links, self.rails)

    def links_for(self, point: int, wanted: Direction, kind: LinkKind) -> list[Link]:
        """The links that an input can take, best first: exact, then by its y, then by its x."""
        right, up = wanted
        links = [link for link in self._leaving[point] if link.kind is kind]
        exact = [link for link in links if link.direction == wanted]
        same_up = [link for link in links if up and link.direction[1] == up]
        same_right = [link for link in links if right and link.direction[0] == right]
        return list(dict.fromkeys((*exact, *same_up, *same_right)))


class CarriedNetwork(Network):
    """Some of its points are on moving colliders, and are wherever those are now."""

    def __init__(
        self, read: Network, carriers: Sequence[Collider | None], world: World, reach: float
    ) -> None:
        """`read` is as when the colliders were read, with each point in `reach` of its carrier."""
        pairs = zip(read.points, carriers, strict=True)
        carried = [point._replace(carrier=carrier) for point, carrier in pairs]
        super().__init__(carried, read.links, read.rails)
        self._world, self._reach = world, reach
        members: dict[Collider | None, list[int]] = defaultdict(list)
        for index, carrier in enumerate(carriers):
            members[carrier].append(index)
        self._groups = {
            carrier.index if carrier else None: (
                carrier,
                indices,
                Network([read.points[index] for index in indices]),
            )
            for carrier, indices in members.items()
        }
        self.points = _PresentPoints(self.points, world)

    def near(self, position: Vector, radius: float) -> list[int]:
        found: list[int] = []
        keys = (None, *self._world.possible_movers(position, radius + self._reach))
        for carrier, indices, group in filter(None, map(self._groups.get, keys)):
            moved = displacement_of(self._world, carrier)
            centre = position if moved is None else moved.inverted_safe() @ position
            found += [indices[each] for each in group.near(centre, radius)]
        return sorted(
            found, key=lambda each: ((self.points[each].position - position).length, each)
        )


class _PresentPoints(Sequence[ClimbPoint]):
    """Each is moved when it is asked for, so that a step does not pay for them all."""

    def __init__(self, read: Sequence[ClimbPoint], world: World) -> None:
        self._read, self._world = read, world

    def __len__(self) -> int:
        return len(self._read)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        point = self._read[index]
        moved = displacement_of(self._world, point.carrier)
        if moved is None:
            return point
        normal = flat(moved.to_quaternion() @ point.normal)
        return point._replace(
            position=moved @ point.position,
            normal=normal.normalized() if normal.length > _TIPPED_OVER else point.normal,
        )
