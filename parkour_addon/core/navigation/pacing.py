"""Plans how fast a line is run: slower into its corners, and braking to its end."""

import math
from typing import NamedTuple

from ..geometry import angle_between, flat, speed_after
from ..sim.inertia import BRAKING_SHARE
from .lines import Line

# Metres, and m/s, at size 1.
_SLOWEST = 0.7  # a body can be stopped dead from this within the limits on weight
_BEND = 0.9  # how far before and after a corner the runner's path leaves the line
_TURN_AT_A_WAYPOINT = 0.3  # the same at a waypoint, which may not be cut
_SLOW_BEFORE, _SLOW_AFTER = 0.2, 0.3  # the stretch round a place that has to be passed slowly
_BRAKED = 0.7  # of the bend: braking is over this far before the corner, to leave grip for turning
_STRAIGHT = math.radians(20.0)
_NO_SLOWER = 0.9  # of the planned speed: a new limit above this would change nothing


class SpeedLimit(NamedTuple):
    start: float  # distances along the line
    end: float
    speed: float


class SpeedPlan:
    """The limits along one line. The speed at any place leaves room to brake for those ahead."""

    def __init__(self, line: Line, acceleration: float, size: float, is_tight: bool) -> None:
        """A line that `is_tight` has no room beside it, so no corner of it may be cut."""
        self._braking, self._size = acceleration * BRAKING_SHARE, size
        self._limits: list[SpeedLimit] = []
        self._swept: set[float] = set()
        for mark, spot in zip(line.marks[1:-1], line.spots[1:-1], strict=True):
            bend = (_TURN_AT_A_WAYPOINT if is_tight or spot.is_binding else _BEND) * size
            coming = flat(spot.position - line.at(max(0.0, mark - bend)))
            turn = angle_between(coming, flat(line.at(mark + bend) - spot.position))
            if turn < _STRAIGHT:
                self._swept.add(mark)
            if turn > 0.0:  # on the arc that meets the line `bend` from the corner
                speed = math.sqrt(acceleration * bend / math.tan(min(turn, math.pi) / 2.001))
                self.limit(mark - bend * (0.5 if spot.is_binding else _BRAKED), mark, speed)

    def sweeps_through(self, mark: float) -> bool:
        """Whether the line is so straight at a waypoint that the runner may aim past it."""
        return mark in self._swept

    def limit(self, start: float, end: float, speed: float) -> None:
        self._limits.append(SpeedLimit(start, end, max(speed, _SLOWEST * self._size)))

    def slowed(self, along: float, speed: float, before: float) -> bool:
        """Adds a limit at a place that was passed at `before`. False if it is no slower."""
        before = min(before, self.speed_at(along, 0.0))
        if max(speed, _SLOWEST * self._size) > before * _NO_SLOWER:
            return False
        self.limit(along - _SLOW_BEFORE * self._size, along + _SLOW_AFTER * self._size, speed)
        return True

    def speed_at(self, along: float, lead: float) -> float:
        """`lead` is the ground covered before a change of input takes effect."""
        speeds = (
            speed_after(limit.speed, self._braking, max(0.0, limit.start - along - lead))
            for limit in self._limits
            if along < limit.end
        )
        return min(speeds, default=math.inf)
