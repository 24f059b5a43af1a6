"""Sorts a graph's nodes: those that can be reached, those that cannot, and those that trap."""

import math
from collections.abc import Callable, Iterable, Iterator

from ...collision.protocol import Collider
from ...geometry import DOWN, FAR, UP
from ...navigation.explorer import Explorer
from ...navigation.graph import Graph, flood, parts
from ...navigation.walking import SIDES
from ...progress import Steps, between
from ...refusal import Rule
from ...sim.context import CharacterContext
from ...sim.mode import NavNode

Neighbours = Callable[[int], Iterable[int]]
Island = set[int]

_SMALLEST_ISLAND = 4  # nodes; less is a ledge or a post, which no one expects to reach

_MOST_VOTERS = 32  # of a floor's nodes


class Reach:
    def __init__(self, graph: Graph, start: int, ends: Iterable[int] = ()) -> None:
        """`ends` are the nodes where the level may finish, which are therefore no traps."""
        self.graph, self.start = graph, start
        self.count = len(graph.nodes)  # a later search may add nodes, which this does not know
        self._arriving: list[list[int]] = [[] for _ in range(self.count)]
        for link in graph.links():
            self._arriving[link.target].append(link.source)
        self.reached = graph.reachable_from(start)
        self.unreached = set(range(self.count)) - self.reached
        self.safe = self.leading_to((start, *ends))
        self.dead_ends = list(self._dead_ends(self.reached - self.safe))

    def leading_to(self, nodes: Iterable[int]) -> set[int]:
        return flood(nodes, self._arriving.__getitem__)

    def unreached_floors(self) -> list[set[int]]:
        """The ground out of reach, in parts that running joins."""

        def beside(node: int) -> Iterator[int]:
            return (link.target for link in self.graph.leaving(node) if link.is_run)

        return list(parts(self.unreached, beside))

    def islands(self) -> list[Island]:
        """The ground out of reach, largest first, in parts that no move joins either way."""

        def ground(island: Island) -> int:
            return sum(self.graph.nodes[each].point is None for each in island)

        found = parts(
            self.unreached, lambda each: (*self.graph.onwards(each), *self._arriving[each])
        )
        return sorted((p for p in found if ground(p) >= _SMALLEST_ISLAND), key=ground, reverse=True)

    def _dead_ends(self, lost: set[int]) -> Iterator[set[int]]:
        """The strongly connected parts that no link leaves, by Kosaraju's two passes."""
        left = set(lost)
        for node in reversed(_finishing_order(lost, self._arriving.__getitem__)):
            if node in left:
                part = flood(
                    [node], lambda each: filter(left.__contains__, self.graph.onwards(each))
                )
                left.difference_update(part)
                if all(target in part for each in part for target in self.graph.onwards(each)):
                    yield part


def _finishing_order(nodes: set[int], neighbours: Neighbours) -> list[int]:
    """Of a depth-first search that keeps within `nodes`."""
    unseen, order = set(nodes), []
    stack = [(-1, iter(sorted(nodes)))]
    while stack:
        onward = next((each for each in stack[-1][1] if each in unseen), None)
        if onward is None:
            order.append(stack.pop()[0])
        else:
            unseen.remove(onward)
            stack.append((onward, iter(neighbours(onward))))
    return order[:-1]


def explore_room(explorer: Explorer, start: int) -> Steps[None]:
    """The graph passes over what it takes for a solid, so the tops of refused walls are added."""
    graph, step = explorer.graph, explorer.context.capsule.step_height
    if _solid_around(explorer.context, graph.nodes[start]) is None:
        return
    reached = graph.reachable_from(start)
    for node, position, facing, refusal in list(graph.refused):
        height = refusal.measured if refusal.rule is Rule.HEIGHT else None
        if node in reached and height is not None and math.isfinite(height):
            top = position + facing * (graph.spacing * 2) + UP * height
            if contact := explorer.walker.stand_near(top, step):
                explorer.node_under(contact)
            yield 0.0
    yield from between(0.0, 1.0, explorer.explore_all())


def inside_solids(context: CharacterContext, reach: Reach) -> Steps[set[int]]:
    """The floor runs on under pillars and blocks, where no one expects to stand.

    A solid that holds the start is a room.
    """
    room, floors = _solid_around(context, reach.graph.nodes[reach.start]), reach.unreached_floors()
    inside = set()
    for done, floor in enumerate(floors):
        voters = sorted(floor)[:: 1 + len(floor) // _MOST_VOTERS]
        solids = (_solid_around(context, reach.graph.nodes[each]) for each in voters)
        if sum(solid not in (None, room) for solid in solids) * 2 >= len(voters):
            inside |= floor
        yield done / len(floors)
    return inside


def _solid_around(context: CharacterContext, node: NavNode) -> Collider | None:
    """A roof or a wall may be a lone plane, so one back face proves nothing."""
    centre = node.position + UP * (context.capsule.height / 2)
    hits = (context.world.ray(centre, direction, FAR) for direction in (UP, DOWN, *SIDES))
    above, below, *around = (hit.collider if hit and hit.from_behind else None for hit in hits)
    return above if below or len(around) - around.count(None) >= 2 else None
