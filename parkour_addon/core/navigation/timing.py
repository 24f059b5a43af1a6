"""Makes a run arrive on time, by slowing its legs and then by waiting a moment longer."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import ParkourError
from ..progress import Steps, between
from ..sim.inputs import STEP
from ..sim.settings import Settings
from .routing import Blocked
from .staging import Progress, Stager
from .targets import RouteTarget

SLOWEST_WALK = 0.5  # of Walk Speed
_STILL = 0.05  # m/s at size 1
_MOST_TRIES, _MOST_WAITS = 12, 3
_UNNOTICED = 8  # steps by which a wait may grow, and by which a run may be early without a notice
_SLOWED = 0.95  # of a speed that was asked for: any less gets a notice
_ROUNDING = 1e-6  # frames


class Clock(NamedTuple):
    """Messages speak of frames."""

    first_frame: int
    rate: float

    def frame(self, steps: float) -> float:
        return self.first_frame + steps * STEP * self.rate


class Timer:
    """For the legs from the run's last visit to a target that has a time to arrive."""

    def __init__(
        self,
        stager: Stager,
        run: Progress,
        targets: Sequence[RouteTarget],
        last: int,
        settings: Settings,
    ) -> None:
        self._stager, self._run, self._targets, self._last = stager, run, targets, last
        self._wanted = round((targets[last].direction.arrive or 0.0) / STEP)
        legs = range(len(run.visits), last + 1)
        self._stop = max((i for i in legs[:-1] if targets[i].direction.stops), default=None)
        is_at_rest = run.state.velocity.length < _STILL * settings.size
        self._can_wait = self._stop is not None or is_at_rest
        free = [i for i in legs if targets[i].direction.speed is None]
        self._legs = free or [i for i in legs if self._stop is None or i > self._stop]
        self._speeds = {i: targets[i].direction.speed or settings.run_speed for i in self._legs}
        self._slowest = settings.walk_speed * SLOWEST_WALK

    def steps(self, clock: Clock) -> Steps[Progress | Blocked]:
        top, name = max(self._speeds.values()), self._targets[self._last].name
        run = yield from between(0.0, 0.3, self._driven(top))
        if isinstance(run, Blocked):
            return run
        wanted, earliest = clock.frame(self._wanted), clock.frame(run.visits[-1].arrival)
        if self._early(run) < 0:
            raise ParkourError(
                f"Frame {wanted:.0f} is too early; the earliest is "
                f"{math.ceil(earliest - _ROUNDING)}, {run.visits[-1].arrival * STEP:.2f} s in. "
                f"Give {name} a later frame, or the legs before it a faster speed."
            )
        speed, run = yield from between(0.3, 0.9, self._slowed(top, run))
        if (spare := self._early(run)) and self._can_wait:
            run = yield from between(0.9, 1.0, self._delayed(speed, run))
        if abs((arrival := clock.frame(run.visits[-1].arrival)) - wanted) > 1.0:
            raise ParkourError(
                f"The character cannot pass {name} on frame {wanted:.0f}; the nearest is "
                f"{arrival:.0f}. Give that frame, or a wait at the waypoint before."
            )
        why = f"To reach {name} on frame {wanted:.0f}, and not {earliest:.0f}, the character"
        if self._targets[self._legs[0]].direction.speed and speed < top * _SLOWED:
            run = run.noting(f"{why} goes at {speed:.1f} m/s in place of {top:.1f}.")
        if spare > _UNNOTICED and self._can_wait:
            run = run.noting(f"{why} waits {spare * STEP:.1f} s longer before it sets off.")
        return run

    def _early(self, run: Progress) -> int:
        return self._wanted - run.visits[-1].arrival

    def _driven(self, speed: float, wait: int = 0) -> Steps[Progress | Blocked]:
        """With no leg that may change going faster than `speed`, and `wait` more steps at rest."""
        targets, run = list(self._targets), self._run
        for index, own in self._speeds.items():
            targets[index] = targets[index].directed(speed=min(own, speed))
        if self._stop is None:
            run = self._stager.waited(run, wait * STEP)
        else:
            longer = targets[self._stop].direction.wait + wait * STEP
            targets[self._stop] = targets[self._stop].directed(wait=longer)
        return self._stager.through(run, targets, self._last)

    def _slowed(self, top: float, run: Progress) -> Steps[tuple[float, Progress]]:
        """The slowest run found that is not late. Time grows about evenly with 1 / speed."""
        places = [self._run.state.position] * (len(self._run.visits) + 1)
        places += [each.position for each in self._targets[len(self._run.visits) :]]
        length = sum((places[i + 1] - places[i]).length for i in self._legs)
        pace, slope = 1.0 / top, max(length, 1.0) / STEP
        late: tuple[float, int] | None = None
        # Where a wait can take up the rest, it aims a little early, and never needs to be exact.
        margin = _UNNOTICED // 2 if self._can_wait else 0
        for tries in range(_MOST_TRIES):
            if (early := self._early(run)) <= margin * 2 or pace >= 1.0 / self._slowest:
                break
            trial = min(pace + (early - margin) / slope, 1.0 / self._slowest)
            if late:  # another move can make the time jump, so it never stays by one end
                share = (early - margin) / (early - late[1])
                trial = pace + (late[0] - pace) * min(max(share, 0.1), 0.9)
            share = tries / _MOST_TRIES
            other = yield from between(share, share, self._driven(1.0 / trial))
            if isinstance(other, Blocked) or self._early(other) < 0:
                late = trial, -early if isinstance(other, Blocked) else self._early(other)
            else:
                slope = max((early - self._early(other)) / (trial - pace), slope / 2)
                pace, run = trial, other
        return 1.0 / pace, run

    def _delayed(self, speed: float, run: Progress) -> Steps[Progress]:
        """A longer wait can change the foot that a move starts on, and so its time."""
        best, wait = run, 0
        for _ in range(_MOST_WAITS):
            wait = max(0, wait + self._early(run))
            other = yield from self._driven(speed, wait)
            if isinstance(other, Blocked):
                break
            run, best = other, min(best, other, key=lambda each: abs(self._early(each)))
            if not self._early(best):
                break
        return best
