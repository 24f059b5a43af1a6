"""Puts standing places in the graph, and joins neighbours by running."""

import math
from collections.abc import Iterator
from itertools import product

from mathutils import Vector

from ..character.character import Body
from ..geometry import DOWN, UP, flat, heading
from ..world.capsule import Footing
from ..world.protocol import Hit
from .graph import Cell, Graph, Link, Place
from .walking import SIDES, Walker

_SIDES = ((1, 0), (0, 1), (-1, 0), (0, -1))
_CORNERS = ((1, 1), (-1, 1), (-1, -1), (1, -1))
_FAN = tuple(heading(index * math.tau / 24) for index in range(24))
_TILE = 8  # cells
_FARTHEST = 2**17  # tiles from the origin; single precision gives out long before


class Standing:
    def __init__(self, body: Body, graph: Graph) -> None:
        self.walker = Walker(body)
        self._graph, self._capsule = graph, body.capsule
        self._speed = body.settings.run_speed
        self._grade = math.tan(body.settings.slope_limit)
        self._cramped: set[tuple[Cell, float]] = set()  # ground with no room for the body
        self._joined: dict[tuple[int, int], bool] = {}  # until the other end has asked too

    def place_of(self, footing: Footing) -> int:
        """The place that a body standing here walks to, which is made if there is none."""
        graph, position = self._graph, footing.position
        self._in_cell(graph.cell_of(position), position.z, self._capsule.step_height)
        for index in graph.around(position)[:4]:
            place = graph.places[index]
            is_near = (place.position - position).length <= graph.spacing * 1.2
            if is_near and place.footing and self.walker.joins(footing, place.footing):
                return index
        return self._add(footing)

    def runs_from(self, source: int) -> tuple[list[Link], list[Vector]]:
        """The links to its neighbours, and the directions in which it has none."""
        graph = self._graph
        position = graph.places[source].position
        x, y = graph.cell_of(position)
        targets = [self._neighbours(source, (x + u, y + v)) for u, v in _SIDES]
        blocked = [side for side, found in zip(SIDES, targets, strict=True) if not found]
        is_narrow = not (targets[0] or targets[2]) or not (targets[1] or targets[3])
        targets += [self._neighbours(source, (x + u, y + v)) for u, v in _CORNERS]
        targets.append([i for i in graph.in_cell((x, y)) if i != source and self._join(source, i)])
        if blocked:
            targets.append(list(self._off_grid(source, _FAN if is_narrow else blocked)))
        links = [
            Link(source, target, (graph.places[target].position - position).length / self._speed)
            for target in dict.fromkeys(target for found in targets for target in found)
        ]
        return links, blocked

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
        """Makes places on the ground of one tile, but not inside solids or on the backs of faces.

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
                if self._known(cell, hit.point.z, capsule.step_height) or self._is_inside(hit):
                    continue
                if footing := self.walker.stand_at(hit.point):
                    self._add(footing)

    def _is_inside(self, ground: Hit) -> bool:
        world, centre = self._capsule.world, ground.point + UP * (self._capsule.height / 2)

        def meets_a_back(direction: Vector) -> bool:
            hit = world.ray(centre, direction, 1e6)
            return hit is not None and hit.from_behind

        return meets_a_back(UP) or all(map(meets_a_back, SIDES))

    def _neighbours(self, source: int, cell: Cell) -> list[int]:
        position = self._graph.places[source].position
        run = (self._graph.centre_of(cell, position.z) - position).length
        slack = run * self._grade + self._capsule.step_height / 2
        return [i for i in self._in_cell(cell, position.z, slack) if self._join(source, i)]

    def _known(self, cell: Cell, height: float, slack: float) -> list[int]:
        places = self._graph.places
        return [i for i in self._graph.in_cell(cell) if abs(places[i].position.z - height) <= slack]

    def _in_cell(self, cell: Cell, height: float, slack: float) -> list[int]:
        if known := self._known(cell, height, slack):
            return known
        ground = self.walker.ground(self._graph.centre_of(cell, height), slack, slack)
        if ground is None or (spot := (cell, round(ground.point.z, 2))) in self._cramped:
            return []
        footing = self.walker.stand_at(ground.point)
        # One that is nudged into another cell would never be found here, and be made for ever.
        if footing is None or self._graph.cell_of(footing.position) != cell:
            self._cramped.add(spot)
            return []
        return self._known(cell, footing.position.z, self._capsule.step_height) or [
            self._add(footing)
        ]

    def _join(self, source: int, target: int) -> bool:
        if self._joined.pop((target, source), False):
            return True
        start, end = self._graph.places[source].footing, self._graph.places[target].footing
        assert start is not None and end is not None
        is_gentle = abs(end.position.z - start.position.z) <= self._capsule.step_height
        if is_gentle and self.walker.is_even(start, end):
            if not self._graph.is_explored(target):
                self._joined[source, target] = True
            return True
        if self.walker.is_walled(start.position, end.position - start.position):
            return False
        if self.walker.has_riser(start.position, end.position):
            return False
        return self.walker.reaches(start, end.position)

    def _off_grid(
        self, source: int, directions: list[Vector] | tuple[Vector, ...]
    ) -> Iterator[int]:
        """Beams, doors and gullies that the cells' centres miss."""
        graph, walker, step = self._graph, self.walker, self._capsule.step_height
        start = graph.places[source].footing
        assert start is not None
        for direction in directions:
            travel = direction * graph.spacing
            end = start.position + travel
            if self._known(graph.cell_of(end), end.z, step * 2):
                continue
            if walker.is_walled(start.position, travel + direction * (self._capsule.radius / 2)):
                continue
            if start.collider and not walker.ground(end, step * 2, step * 2):
                continue
            footing = walker.walk(start, end)
            if (
                footing is None
                or flat(footing.position - start.position).length < travel.length / 2
            ):
                continue
            if footing.collider:
                footing = walker.stand_near(footing.position, step)
            spot = footing.position if footing else start.position
            is_new = footing and not self._known(graph.cell_of(spot), spot.z, step * 2)
            if footing and is_new and self._join(source, target := self._add(footing)):
                yield target

    def _add(self, footing: Footing) -> int:
        name = footing.collider.name if footing.collider else ""
        return self._graph.add(Place(footing.position, footing.normal, name, footing))
