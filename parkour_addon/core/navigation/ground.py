"""Puts nodes on the ground, and joins neighbouring ones by running."""

import math
from collections.abc import Iterator
from itertools import product

from mathutils import Vector

from ..collision.capsule import GroundContact
from ..collision.protocol import Hit
from ..geometry import DOWN, FAR, UP, flat, heading
from ..sim.actions import Stance
from ..sim.context import CharacterContext
from ..sim.mode import NavNode
from .graph import Cell, Graph, NavLink
from .walking import SIDES, Walker

_TILE = 8  # cells
_FARTHEST = 2**17  # tiles from the origin; single precision gives out long before

_SIDES = ((1, 0), (0, 1), (-1, 0), (0, -1))
_FAN = tuple(heading(index * math.tau / 24) for index in range(24))
_HALF_DIAGONAL = 0.87  # of a cube
_A_STRIDE = 1.2  # cells: a body any further from every node gets one of its own


class GroundNodes:
    """For one stance. An upright body never sees the nodes that were made for a low one."""

    def __init__(self, context: CharacterContext, graph: Graph, stance: Stance) -> None:
        self.walker, self._context, self._stance = Walker(context, stance), context, stance
        self._graph, self._capsule = graph, context.capsules[stance]
        self._cramped: set[tuple[Cell, float]] = set()  # ground with no room for the body

    def node_of(self, contact: GroundContact) -> int:
        """The node that a body standing here walks to, which is made if there is none."""
        graph, position = self._graph, contact.position
        self.in_cell(graph.cell_of(position), position.z, self._capsule.step_height)
        for index in [*filter(self._fits, graph.around(position))][:4]:
            node = graph.nodes[index]
            is_near = (node.position - position).length <= graph.spacing * _A_STRIDE
            if is_near and node.contact and self.walker.joins(contact, node.contact):
                return index
        return self.add(contact)

    def tiles(self, most: int) -> list[tuple[Cell, float]] | None:
        """The cubes that hold any of the level, as first cell and bottom; None if too many."""
        found: list[tuple[Cell, float]] = []
        side = _TILE * self._graph.spacing
        waiting = [(-_FARTHEST, -_FARTHEST, -_FARTHEST, _FARTHEST * 2)]
        while waiting:
            if len(found) > most:
                return None
            x, y, z, span = waiting.pop()
            centre = Vector((x + span / 2, y + span / 2, z + span / 2)) * side
            if self._capsule.world.nearest(centre, span * side * _HALF_DIAGONAL) is None:
                continue
            if span == 1:
                found.append(((x * _TILE, y * _TILE), z * side))
            else:
                half = span // 2
                waiting += [(x + u, y + v, z + w, half) for u, v, w in product((0, half), repeat=3)]
        return sorted(found)

    def cover(self, first: Cell, bottom: float) -> None:
        """Makes nodes on the ground of one tile, but not inside solids or on the backs of faces.

        Where faces are only turned the wrong way, exploring still finds what can be reached.
        """
        graph, capsule = self._graph, self._capsule
        for u, v in product(range(_TILE), repeat=2):
            cell = (first[0] + u, first[1] + v)
            origin = graph.centre_of(cell, bottom + _TILE * graph.spacing + capsule.step_height)
            while hit := capsule.world.ray(origin, DOWN, max(0.0, origin.z - bottom)):
                origin = hit.point + DOWN * (capsule.step_height / 2)
                if hit.from_behind or not capsule.can_stand_on(hit.normal):
                    continue
                if self.known(cell, hit.point.z, capsule.step_height) or self._is_inside(hit):
                    continue
                if contact := self.walker.stand_at(hit.point):
                    self.add(contact)

    def _is_inside(self, ground: Hit) -> bool:
        world, centre = self._capsule.world, ground.point + UP * (self._capsule.height / 2)

        def meets_a_back(direction: Vector) -> bool:
            hit = world.ray(centre, direction, FAR)
            return hit is not None and hit.from_behind

        return meets_a_back(UP) or all(map(meets_a_back, SIDES))

    def known(self, cell: Cell, height: float, slack: float) -> list[int]:
        """The nodes of a cell that are within `slack` of a height."""
        nodes = self._graph.nodes
        near = (i for i in self._graph.in_cell(cell) if abs(nodes[i].position.z - height) <= slack)
        return [i for i in near if self._fits(i)]

    def _fits(self, node: int) -> bool:
        return self._stance is not Stance.STANDING or not self._graph.nodes[node].is_low

    def in_cell(self, cell: Cell, height: float, slack: float) -> list[int]:
        """Like `known`, but makes the node if there is ground for one."""
        if known := self.known(cell, height, slack):
            return known
        ground = self.walker.ground(self._graph.centre_of(cell, height), slack, slack)
        if ground is None or (spot := (cell, round(ground.point.z, 2))) in self._cramped:
            return []
        contact = self.walker.stand_at(ground.point)
        # One that is nudged into another cell would never be found here, and be made for ever.
        if contact is None or self._graph.cell_of(contact.position) != cell:
            self._cramped.add(spot)
            return []
        return self.known(cell, contact.position.z, self._capsule.step_height) or [
            self.add(contact)
        ]

    def add(self, contact: GroundContact) -> int:
        is_low = self._stance is not Stance.STANDING and self._context.is_low(
            contact.position, self._stance
        )
        return self._graph.add(NavNode.on(contact, is_low))


class Runs:
    def __init__(self, context: CharacterContext, graph: Graph, ground: GroundNodes) -> None:
        self.walker = ground.walker
        self._graph, self._ground, self._capsule = graph, ground, context.capsule
        self._speed = context.settings.run_speed
        self._grade = math.tan(context.settings.slope_limit)
        self._even: set[tuple[int, int]] = set()  # joins, until the other end has asked too
        self._beside: dict[int, tuple[tuple[int, ...], ...]] = {}

    def leaving(self, source: int) -> tuple[list[NavLink], list[Vector]]:
        """The links to its neighbours, and the directions in which it has none."""
        graph = self._graph
        position = graph.nodes[source].position
        beside, cell = self._sides_of(source), graph.cell_of(position)
        blocked = [side for side, found in zip(SIDES, beside, strict=True) if not found]
        targets = [target for found in beside for target in found]
        for side in range(4):
            targets += self._across_corner(source, side, (side + 1) % 4)
        sharing = self._ground.known(cell, position.z, self._slack(graph.spacing * math.sqrt(2)))
        targets += [i for i in sharing if i != source and self._join(source, i)]
        if blocked:
            is_narrow = not (beside[0] or beside[2]) or not (beside[1] or beside[3])
            targets += self._off_grid(source, _FAN if is_narrow else blocked)
        links = [
            NavLink(source, target, (graph.nodes[target].position - position).length / self._speed)
            for target in dict.fromkeys(targets)
        ]
        return links, blocked

    def leads_to(self, source: int, target: int) -> bool:
        """Whether runs from cell to cell get there, each ending nearer than the last."""
        nodes, end = self._graph.nodes, self._graph.nodes[target].position
        left = (nodes[source].position - end).length
        while source != target:
            beside = (i for found in self._sides_of(source) for i in found)
            nearest = min((((nodes[i].position - end).length, i) for i in beside), default=None)
            if nearest is None or nearest[0] >= left:
                return False
            left, source = nearest
        return True

    def _sides_of(self, source: int) -> tuple[tuple[int, ...], ...]:
        """The nodes that it runs to, in each of the four cells beside its own."""
        if source not in self._beside:
            self._beside[source] = tuple(
                tuple([i for i in self._neighbours(source, *side) if self._join(source, i)])
                for side in _SIDES
            )
        return self._beside[source]

    def _across_corner(self, source: int, first: int, second: int) -> list[int]:
        """The nodes that it runs to between two of its sides.

        The runs round both sides of a square have swept all of it, so they speak for its diagonal.
        """
        beside, nodes = self._sides_of(source), self._graph.nodes
        one_way = [i for via in beside[first] for i in self._sides_of(via)[second]]
        other_way = [i for via in beside[second] for i in self._sides_of(via)[first]]
        if both_ways := [i for i in one_way if i in other_way]:
            start, is_walled = nodes[source].position, self.walker.is_walled  # by a thin pole
            return [i for i in both_ways if not is_walled(start, nodes[i].position - start)]
        (u, v), (w, z) = _SIDES[first], _SIDES[second]
        return [
            i
            for i in self._neighbours(source, u + w, v + z)
            if (self._is_even(source, i) if i in one_way + other_way else self._join(source, i))
        ]

    def _neighbours(self, source: int, right: int, forward: int) -> list[int]:
        """The nodes of a cell next to its own that are on much the same storey."""
        position = self._graph.nodes[source].position
        x, y = self._graph.cell_of(position)
        cell = (x + right, y + forward)
        run = (self._graph.centre_of(cell, position.z) - position).length
        return self._ground.in_cell(cell, position.z, self._slack(run))

    def _slack(self, run: float) -> float:
        """The most that walkable ground rises or falls over `run`."""
        return run * self._grade + self._capsule.step_height / 2

    def _join(self, source: int, target: int) -> bool:
        if self._is_even(source, target):
            return True
        walker, start = self.walker, self._graph.nodes[source].contact
        assert start is not None
        here, there = start.position, self._graph.nodes[target].position
        if walker.is_walled(here, there - here):
            return False
        if walker.has_riser(here, there) or walker.has_riser(there, here):
            return False
        return walker.reaches(start, there)

    def _is_even(self, source: int, target: int) -> bool:
        if (target, source) in self._even:
            self._even.remove((target, source))
            return True
        start, end = self._graph.nodes[source].contact, self._graph.nodes[target].contact
        assert start is not None and end is not None
        is_gentle = abs(end.position.z - start.position.z) <= self._capsule.step_height
        if is_even := is_gentle and self.walker.is_even(start, end):
            self._even.add((source, target))
        return is_even

    def _off_grid(
        self, source: int, directions: list[Vector] | tuple[Vector, ...]
    ) -> Iterator[int]:
        """Beams, doors and gullies that the cells' centres miss."""
        graph, walker, step = self._graph, self.walker, self._capsule.step_height
        start = graph.nodes[source].contact
        assert start is not None
        for direction in directions:
            travel = direction * graph.spacing
            end = start.position + travel
            if self._ground.known(graph.cell_of(end), end.z, step * 2):
                continue
            if walker.is_walled(start.position, travel + direction * (self._capsule.radius / 2)):
                continue
            if start.collider and not walker.ground(end, step * 2, step * 2):
                continue
            contact = walker.walk(start, end)
            if (
                contact is None
                or flat(contact.position - start.position).length < travel.length / 2
            ):
                continue
            if contact.collider:
                contact = walker.stand_near(contact.position, step)
            spot = contact.position if contact else start.position
            is_new = contact and not self._ground.known(graph.cell_of(spot), spot.z, step * 2)
            if contact and is_new and self._join(source, target := self._ground.add(contact)):
                yield target
