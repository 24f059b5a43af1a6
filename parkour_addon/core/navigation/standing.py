"""Puts ground nodes in the graph."""

from itertools import product

from mathutils import Vector

from ..collision.capsule import GroundContact
from ..collision.protocol import Hit
from ..geometry import DOWN, FAR, UP
from ..sim.context import CharacterContext
from ..sim.mode import NavNode
from .graph import Cell, Graph
from .walking import SIDES, Walker

_TILE = 8  # cells
_FARTHEST = 2**17  # tiles from the origin; single precision gives out long before


class GroundNodes:
    def __init__(self, context: CharacterContext, graph: Graph) -> None:
        self.walker = Walker(context)
        self._graph, self._capsule = graph, context.capsule
        self._cramped: set[tuple[Cell, float]] = set()  # ground with no room for the body

    def node_of(self, contact: GroundContact) -> int:
        """The node that a body standing here walks to, which is made if there is none."""
        graph, position = self._graph, contact.position
        self.in_cell(graph.cell_of(position), position.z, self._capsule.step_height)
        for index in graph.around(position)[:4]:
            node = graph.nodes[index]
            is_near = (node.position - position).length <= graph.spacing * 1.2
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
            if self._capsule.world.nearest(centre, span * side * 0.87) is None:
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
        return [i for i in self._graph.in_cell(cell) if abs(nodes[i].position.z - height) <= slack]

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
        return self._graph.add(NavNode.on(contact))
