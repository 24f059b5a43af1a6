"""Sorts a graph's nodes: those that can be reached, those that cannot, and those that trap."""

from collections.abc import Callable, Iterable, Iterator

from ...navigation.graph import Graph

Neighbours = Callable[[int], Iterable[int]]
Island = set[int]

_SMALLEST_ISLAND = 4  # nodes; less is a ledge or a post, which no one expects to reach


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
        return _flood(nodes, self._arriving.__getitem__)

    def unreached_floors(self) -> list[set[int]]:
        """The ground out of reach, in parts that running joins."""

        def beside(node: int) -> Iterator[int]:
            return (link.target for link in self.graph.leaving(node) if link.is_run)

        return list(_parts(self.unreached, beside))

    def islands(self) -> list[Island]:
        """The ground out of reach, largest first, in parts that no move joins either way."""

        def ground(island: Island) -> int:
            return sum(self.graph.nodes[each].point is None for each in island)

        parts = _parts(self.unreached, lambda each: (*self._onwards(each), *self._arriving[each]))
        return sorted((p for p in parts if ground(p) >= _SMALLEST_ISLAND), key=ground, reverse=True)

    def _dead_ends(self, lost: set[int]) -> Iterator[set[int]]:
        """The strongly connected parts that no link leaves, by Kosaraju's two passes."""
        left = set(lost)
        for node in reversed(_finishing_order(lost, self._arriving.__getitem__)):
            if node in left:
                part = _flood([node], lambda each: filter(left.__contains__, self._onwards(each)))
                left.difference_update(part)
                if all(target in part for each in part for target in self._onwards(each)):
                    yield part

    def _onwards(self, node: int) -> Iterator[int]:
        return (link.target for link in self.graph.leaving(node))


def _flood(seeds: Iterable[int], neighbours: Neighbours) -> set[int]:
    found = set(seeds)
    waiting = list(found)
    while waiting:
        for neighbour in neighbours(waiting.pop()):
            if neighbour not in found:
                found.add(neighbour)
                waiting.append(neighbour)
    return found


def _parts(nodes: set[int], neighbours: Neighbours) -> Iterator[set[int]]:
    left = set(nodes)
    for node in sorted(nodes):
        if node in left:
            part = _flood([node], lambda each: filter(left.__contains__, neighbours(each)))
            left.difference_update(part)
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
