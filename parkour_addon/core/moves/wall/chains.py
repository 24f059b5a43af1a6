"""Searches the level's real walls for the chains of runs and jumps that might lead to one place.

It plays nothing. At every choice it assumes the best that a player could do, so a place that no
chain gets to is out of reach, and those that it finds are worth an attempt.
"""

import heapq
import math
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from mathutils import Vector

from ...geometry import (
    flat,
    lerp,
)
from ...sim.context import CharacterContext
from .launches import Able, Launch, fastest, is_in_sight, longest_leg
from .onward import Onward, cell_of
from .settings import tuning

_MOST_LAUNCHES = 1500  # in one search. After that it gives up, and rules nothing out.
_STOREY = 3.3  # metres at size 1: for a lower aim, walls are looked for in steps of this depth
_TIMES = (1.0, 0.85, 0.7, 0.55, 0.4, 0.25, 0.1)  # shares of a flight at which it is compared


class Found(NamedTuple):
    spare: float  # metres
    launch: Launch | None  # the chain's last; None if the search gave up


class Chains:
    def __init__(self, context: CharacterContext, able: Able, onward: Onward) -> None:
        self._context, self._able, self._onward = context, able, onward
        self._settings = tuning(context.settings)
        self._size, self._gravity = context.settings.size, context.settings.gravity

    def to(self, first: Launch, aim: Vector, slack: float, jumps: bool) -> Iterator[Found]:
        """Chains whose feet get within `slack` of the aim, or over it: with `jumps` or without."""
        order, storey, looked_at = count(), _STOREY * self._size, 0
        waiting, highest = [(0.0, next(order), first)], dict[tuple[float, ...], float]()
        depth = storey * max(0.5, math.ceil((first.feet.z - aim.z) / storey))
        while waiting and looked_at < _MOST_LAUNCHES:
            parent = heapq.heappop(waiting)[2]
            if depth not in parent.onward:
                parent.onward[depth] = self._onward.of(parent, parent.feet.z - depth)
            looked_at += 1 + len(parent.onward[depth])
            for launch in parent.onward[depth]:
                is_wanted = bool(launch.jumps) == jumps
                if is_wanted and (spare := self._spare(launch, aim, slack)) >= 0.0:
                    yield Found(spare, launch)
                key, apex = cell_of(launch, self._size), launch.apex(self._gravity)
                if jumps and apex > highest.get(key, -math.inf) and self._may_lead(launch, aim):
                    highest[key] = apex
                    heapq.heappush(waiting, (flat(aim - launch.feet).length, next(order), launch))
        if waiting:
            yield Found(0.0, None)

    def _may_lead(self, launch: Launch, aim: Vector) -> bool:
        """Whether another wall could help, however well it stood."""
        settings, runs, left = self._settings, self._able.runs, self._able.jumps - launch.jumps
        peak = launch.feet.z + settings.wall_run_height * launch.can_run
        top = max(launch.apex(self._gravity), peak)
        top += left * max(settings.wall_jump_height, settings.wall_run_height * runs)
        if not (left or launch.can_run) or top < aim.z:
            return False
        seconds = launch.seconds(self._gravity, launch.feet.z)
        seconds += math.sqrt(2 * (top - aim.z) / self._gravity)
        legs = longest_leg(settings, runs) * (left + launch.can_run)
        return bool(flat(aim - launch.feet).length <= legs + fastest(settings) * seconds)

    def _spare(self, launch: Launch, aim: Vector, slack: float) -> float:
        apex = launch.apex(self._gravity)
        if apex < aim.z:
            return -math.inf
        seconds = launch.seconds(self._gravity, aim.z)
        away = flat(aim - launch.feet).length - slack - launch.lead
        if away > (launch.fast.length + launch.steering) * seconds:
            return -math.inf
        # What lies ahead may stop the body until it is high enough. What lies behind cannot.
        is_ahead = not launch.visits or flat(aim - launch.feet).dot(launch.fast) > 0.0
        risen = 0.0 if is_ahead else max(0.0, 2 * launch.lift / self._gravity - seconds)
        spare = max(launch.spare(aim, lerp(risen, seconds, share)) for share in _TIMES) + slack
        is_clear = spare >= 0.0 and is_in_sight(self._context, launch, aim)
        return min(spare, apex - aim.z) if is_clear else -math.inf
