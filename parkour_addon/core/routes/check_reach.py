"""Sorts a graph's places: those that can be reached, those that cannot, and those that trap."""

import heapq
from collections.abc import Callable, Iterable, Iterator

from .graph import Graph, Kind, Link

Neighbours = Callable[[int], Iterable[int]]


class Reach:
    def __init__(self, graph: Graph, start: int, ends: Iterable[int] = ()) -> None:
        """`ends` are the places where the level may finish, which are therefore no traps."""
        self.graph, self.start = graph, start
        self.count = len(graph.places)  # a later search may add places, which this does not know
        self._arriving: list[list[int]] = [[] for _ in range(self.count)]
        for link in graph.links():
            self._arriving[link.target].append(link.source)
        self.reached = graph.reachable_from(start)
        self.traps = list(self._dead_ends(self.reached - self.leading_to((start, *ends))))

    def leading_to(self, places: Iterable[int]) -> set[int]:
        return _flood(places, self._arriving.__getitem__)

    def quickest_way(self, places: Iterable[int]) -> list[Link]:
        """From the start to whichever of them comes first. One of them must be in reach."""
        ends, times = set(places), {self.start: 0.0}
        arrivals: dict[int, Link] = {}
        waiting = [(0.0, self.start)]
        while (place := heapq.heappop(waiting)[1]) not in ends:
            for link in self.graph.leaving(place):
                seconds = times[place] + link.seconds
                if seconds < times.get(link.target, seconds + 1.0):
                    times[link.target], arrivals[link.target] = seconds, link
                    heapq.heappush(waiting, (seconds, link.target))
        way = []
        while place != self.start:
            way.append(arrivals[place])
            place = arrivals[place].source
        return way[::-1]

    def unreached_areas(self) -> Iterator[set[int]]:
        """Each is ground that running would join."""
        places = self.graph.places
        left = {i for i in range(self.count) if places[i].point is None} - self.reached

        def beside(place: int) -> Iterator[int]:
            runs = (link for link in self.graph.leaving(place) if link.kind is Kind.RUN)
            return (link.target for link in runs if link.target in left)

        for place in sorted(left):
            if place in left:
                yield (area := _flood([place], beside))
                left -= area

    def _dead_ends(self, lost: set[int]) -> Iterator[set[int]]:
        """The strongly connected parts that no link leaves, by Kosaraju's two passes."""
        left = set(lost)
        for place in reversed(_finishing_order(lost, self._arriving.__getitem__)):
            if place in left:
                part = _flood([place], lambda each: filter(left.__contains__, self._onwards(each)))
                left -= part
                if all(target in part for each in part for target in self._onwards(each)):
                    yield part

    def _onwards(self, place: int) -> Iterator[int]:
        return (link.target for link in self.graph.leaving(place))


def _flood(seeds: Iterable[int], neighbours: Neighbours) -> set[int]:
    found = set(seeds)
    waiting = list(found)
    while waiting:
        for neighbour in neighbours(waiting.pop()):
            if neighbour not in found:
                found.add(neighbour)
                waiting.append(neighbour)
    return found


def _finishing_order(places: set[int], neighbours: Neighbours) -> list[int]:
    """Of a depth-first search that keeps within `places`."""
    unseen, order = set(places), []
    stack = [(-1, iter(sorted(places)))]
    while stack:
        onward = next((each for each in stack[-1][1] if each in unseen), None)
        if onward is None:
            order.append(stack.pop()[0])
        else:
            unseen.remove(onward)
            stack.append((onward, iter(neighbours(onward))))
    return order[:-1]
