"""The ground that only a low walk gets to or through, such as a duct."""

import heapq
from collections.abc import Container, Iterator

from mathutils import Vector

from ..sim.context import CharacterContext
from ..sim.move import LowWalk
from .graph import Graph, NavLink, parts
from .ground import GroundNodes, Runs

_SHARES = (0.33, 0.67, 1.0)  # of the way to a neighbour: near enough that no thin wall is missed


class LowWays:
    def __init__(self, context: CharacterContext, graph: Graph, move: LowWalk) -> None:
        self.nodes = GroundNodes(context, graph, move.stance)
        self._context, self._graph, self._move = context, graph, move
        self._runs = Runs(context, graph, self.nodes)

    def leaving(
        self, source: int, blocked: list[Vector], upright: Container[int]
    ) -> tuple[list[NavLink], list[Vector]]:
        """The links to the neighbours that are not reached `upright`, and the sides with none."""
        context, node, move = self._context, self._graph.nodes[source], self._move
        if not (node.is_low or any(self._is_overhung(node.position, side) for side in blocked)):
            return [], blocked
        action, (runs, blocked) = (
            context.character.first_playable(move.id),
            self._runs.leaving(source),
        )
        assert action is not None and move.traversal is not None
        slower = max(1.0, context.settings.run_speed / move.speed(context.settings))
        return [
            NavLink(source, run.target, run.seconds * slower, move.traversal, action.name)
            for run in runs
            if run.target not in upright and self._passes_low(source, run.target)
        ], blocked

    def _is_overhung(self, position: Vector, side: Vector) -> bool:
        """Whether something blocks this side that does not reach down to the knee."""
        travel = side * self._graph.spacing
        is_blocked = any(not self._context.capsule.fits(position + travel * s) for s in _SHARES)
        return is_blocked and not self.nodes.walker.is_walled(position, travel)

    def _passes_low(self, source: int, target: int) -> bool:
        start, end = self._graph.nodes[source], self._graph.nodes[target]
        way = (start.position.lerp(end.position, share) for share in _SHARES)
        return start.is_low or any(self._context.is_low(spot, self._move.stance) for spot in way)


def low_passages(graph: Graph) -> Iterator[NavLink]:
    """One link from each mouth of a low place to each other, in place of its many short ones."""
    nodes, low_links = graph.nodes, [link for link in graph.links() if link.is_low]
    outside = {link.source for link in low_links if not nodes[link.source].is_low}

    def beside(node: int) -> Iterator[int]:
        return (link.target for link in graph.leaving(node) if link.is_run and not link.is_low)

    def middle(mouth: set[int]) -> int:
        centre = sum((nodes[each].position for each in mouth), Vector()) / len(mouth)
        return min(sorted(mouth), key=lambda each: (nodes[each].position - centre).length)

    middles: dict[int, int] = {}
    for mouth in parts(outside, beside):
        middles |= dict.fromkeys(mouth, middle(mouth))
    for source in sorted(set(middles.values())):
        seen, found, waiting = set[int](), {source}, [(0.0, source, "")]
        while waiting:
            seconds, node, action = heapq.heappop(waiting)
            if node in seen:
                continue
            seen.add(node)
            if (target := middles.get(node, source)) not in found:
                found.add(target)
                yield NavLink(source, target, seconds, action=action)
            for link in graph.leaving(node) if target == source else ():
                if link.is_low or (link.is_run and middles.get(link.target) == source):
                    heapq.heappush(waiting, (seconds + link.seconds, link.target, link.action))
