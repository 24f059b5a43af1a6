"""Works forwards from what is reached, across every gap that a player might cross."""

from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats
from ..progress import Steps
from .bridges import Bridges
from .gaps import Gap


class _Arrival(NamedTuple):
    gap: Gap
    before: "_Arrival | None"


class Frontier:
    """It goes only as far as a question needs, and the next question goes on from there."""

    def __init__(self, bridges: Bridges) -> None:
        self._bridges, self._graph = bridges, bridges.graph
        self.is_left = np.ones(self._graph.count, bool)  # the areas that it has not got to
        self._to_area: dict[int, _Arrival | None] = {}  # None for one that is reached
        self._to_chunk: dict[int, _Arrival | None] = {}
        self._waiting: list[int] = []
        self._places: Floats = np.empty((self._graph.count, 3))  # of the waiting chunks

    def way_to(self, goal: int, is_reached: Bools, most: int) -> Steps[list[Gap] | None]:
        """The gaps from the goal back to a reached area. None if all that is left is cut off.

        It is empty if reading `most` more chunks does not tell.
        """
        bridges, waiting, places = self._bridges, self._waiting, self._places
        for area in np.flatnonzero(is_reached & self.is_left).tolist():
            self._enter(area, None)
        aim = self._graph.position[goal]
        while self.is_left[goal] and waiting:
            if (most := most - 1) < 0:
                return []
            index = int(np.square(places[: len(waiting)] - aim).sum(axis=1).argmin())
            for gap in bridges.gaps.of(waiting[index], True, self.is_left):
                if self.is_left[gap.target] and (yield from bridges.is_open(gap, is_hopeful=True)):
                    self._enter(gap.target, _Arrival(gap, self._to_chunk[waiting[index]]))
                yield 0.0
            # Only now, so that work which is cancelled loses no chunk.
            waiting[index], places[index] = waiting[-1], places[len(waiting) - 1]
            waiting.pop()
            yield 0.0
        if self.is_left[goal]:
            return None
        way, arrival = [], self._to_area[goal]
        while arrival and not is_reached[arrival.gap.target]:
            way.append(arrival.gap)
            arrival = arrival.before
        return way

    def _enter(self, area: int, arrival: _Arrival | None) -> None:
        pairs, self.is_left[area], self._to_area[area] = self._bridges.pairs, False, arrival
        for chunk in pairs.chunks(area):
            if chunk not in self._to_chunk:
                self._to_chunk[chunk] = arrival
                self._places[len(self._waiting)] = self._graph.position[pairs.members(chunk)[0]]
                self._waiting.append(chunk)
