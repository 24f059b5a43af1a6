"""Finds the motion of a point mass, and its timing, that stays nearest to a sketch.

This is a spacetime optimization, solved by Gauss-Newton. The unknowns are the velocity at each knot
and the length of each span between knots, in which the acceleration is constant. Every wish is a
least-squares term, whose slack says how large a miss counts as one. Units are for size 1.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats

PROBES = np.array((0.0, 0.25, 0.5, 0.75))  # shares of a span, where it is held over a hurdle
_HARDEST_LIFT = 30.0  # m/s², upwards: about four times the body's weight
# Slacks, in m/s².
_OFF_THE_PARABOLA, _OVER_THE_LIFT = 0.2, 14.0
_OVER_A_LIMIT = ((0.45,), (0.45,), (0.3,))
_EFFORT = ((14.0,), (14.0,), (35.0,))
_NEAR_A_LIMIT = 0.5  # m/s²: a push that is this little over one needs no further round
_TOO_SLOW = 0.06  # m/s
_TOO_FAR, _TOO_LOW = 0.02, 0.004  # metres
_PAST_AN_EDGE = 1.5  # the slope by which a part of the body may sink beside a hurdle
# Slacks of a span's stretch, which is the logarithm of its length over the sketch's.
_STRETCH, _UNEVEN, _TOO_QUICK = 0.45, 0.22, 0.04
_LONGEST_STEP, _MOST_STRETCH = 0.3, 1.1  # in one round, and in all
_HURRY = 0.2  # of a step: time is rounded up, so as not to hurry the joints, but for this little
_SETTLED = 0.02
_MOST_ROUNDS, _CLOSING_ROUNDS = 8, 4


class Hurdle(NamedTuple):
    """What the point has to stay over. Arrays are by span, by probe and by part of the body."""

    heights: Floats  # the least
    middles: Floats  # how far forwards the point is when that part is over the middle of the top
    reaches: Floats  # how far from there the whole height is needed

    def lowest(self, forward: Floats) -> Floats:
        beside = np.maximum(np.abs(forward[..., None] - self.middles) - self.reaches, 0.0)
        heights: Floats = (self.heights - beside * _PAST_AN_EDGE).max(axis=-1)
        return heights


class Sketch(NamedTuple):
    """Arrays have a row for each axis. A span lies between a knot and the next."""

    points: Floats  # at each knot
    point_slacks: Floats
    sinking: Floats  # the slack of a point that is under the sketch's
    farthest: Floats  # forwards, that each point may be
    velocities: Floats
    velocity_slacks: Floats
    seconds: Floats  # of each span
    quickest: Floats  # the least that each may take
    flying: Bools  # for each span
    hardest: Floats  # the sideways acceleration that each span can bear
    gravity: float
    slowest: Floats  # the least velocity at each knot
    fastest: Floats  # and the most
    hurdle: Hurdle | None


class Motion(NamedTuple):
    points: Floats
    velocities: Floats
    seconds: Floats

    @property
    def accelerations(self) -> Floats:
        changes: Floats = np.diff(self.velocities) / self.seconds
        return changes


def solve(sketch: Sketch, beats: Sequence[int], step: float) -> Motion:
    """The knots in `beats`, and the last, fall on whole steps."""
    problem = _Problem(sketch)
    velocities = np.gradient(sketch.points, np.cumsum([0.0, *sketch.seconds]), axis=1)
    stretch = np.zeros_like(sketch.seconds)
    for _ in range(_MOST_ROUNDS):
        change, longer = problem.improved(velocities, stretch, retimes=True)
        share = min(1.0, _LONGEST_STEP / max(np.abs(longer).max(), _SETTLED))
        velocities = velocities + change * share
        stretch = np.clip(stretch + longer * share, -_MOST_STRETCH, _MOST_STRETCH)
        if np.abs(longer).max() < _SETTLED:
            break
    for start, end in pairwise(sorted({0, *beats, len(stretch)})):
        steps = (sketch.seconds * np.exp(stretch))[start:end].sum() / step
        stretch[start:end] += np.log(max(1, math.ceil(steps - _HURRY)) / steps)
    seconds = sketch.seconds * np.exp(stretch)
    for _ in range(_CLOSING_ROUNDS):
        velocities = velocities + problem.improved(velocities, stretch, retimes=False)[0]
        if problem.is_within_limits(velocities, seconds):
            break
    return Motion(problem.points(velocities, seconds), velocities, seconds)


class _Problem:
    def __init__(self, sketch: Sketch) -> None:
        self._sketch, knots = sketch, sketch.points.shape[1]
        self._knots, own = knots, np.eye(knots)
        self._before = np.tri(knots, knots - 1, -1)  # the spans that come before each knot
        self._mean, self._change = (own[1:] + own[:-1]) / 2, own[1:] - own[:-1]
        uneven = self._change[1:, 1:] / _UNEVEN
        self._timing = np.eye(knots - 1) / _STRETCH**2 + uneven.T @ uneven
        self._least = np.log(sketch.quickest / sketch.seconds)
        # The rows are points, accelerations and velocities; the columns velocities and stretches.
        self._slopes = np.zeros((3, 3 * knots - 1, 2 * knots - 1))
        self._slopes[:, -knots:, :knots] = own
        self._limited, self._touching = np.zeros((3, knots - 1), bool), ~sketch.flying
        self._bounded = np.zeros((3, knots), bool)  # the velocities that are held to a bound
        self._resting = np.zeros((knots - 1, len(PROBES)), bool)
        # What is wished of a push that is within its limits.
        self._free_pushes = np.outer((0.0, 0.0, -sketch.gravity), sketch.flying)
        self._free_slacks = np.where(sketch.flying, _OFF_THE_PARABOLA, _EFFORT)

    def points(self, velocities: Floats, seconds: Floats) -> Floats:
        travel = velocities @ self._mean.T * seconds
        points: Floats = self._sketch.points[:, :1] + travel @ self._before.T
        return points

    def is_within_limits(self, velocities: Floats, seconds: Floats) -> bool:
        """Whether no limit is broken other than those that are in force already."""
        pushed = self._over_limits(np.diff(velocities) / seconds, -_NEAR_A_LIMIT) & ~self._limited
        hurried = (velocities > self._sketch.fastest + _TOO_SLOW) & ~self._bounded
        return not (pushed.any() or hurried.any())

    def improved(self, velocities: Floats, stretch: Floats, retimes: bool) -> tuple[Floats, Floats]:
        """One round: the change in the velocities, and in the stretches."""
        sketch, knots, slopes = self._sketch, self._knots, self._slopes
        seconds = sketch.seconds * np.exp(stretch)
        pushes, spans = velocities @ self._change.T / seconds, np.arange(knots - 1)
        slopes[:, :knots, :knots] = self._before * seconds @ self._mean
        slopes[:, knots:-knots, :knots] = self._change / seconds[:, None]
        if retimes:
            travel = velocities @ self._mean.T * seconds
            slopes[:, :knots, knots:] = self._before * travel[:, None]
            slopes[:, knots + spans, knots + spans] = -pushes

        wanted_pushes, push_slacks = self._wanted_pushes(pushes, lets_go=retimes)
        wanted, slacks = sketch.velocities.copy(), sketch.velocity_slacks.copy()
        allowed = np.clip(velocities, sketch.slowest, sketch.fastest)
        self._bounded = bound = (allowed != velocities) & (slacks > _TOO_SLOW)
        wanted[bound], slacks[bound] = allowed[bound], _TOO_SLOW
        points = self.points(velocities, seconds)
        astray, leeway = sketch.points - points, sketch.point_slacks.copy()
        leeway[2] = np.where(astray[2] > 0.0, sketch.sinking, leeway[2])
        beyond = sketch.farthest - points[1]
        blocked = (beyond < 0.0) & (leeway[1] > _TOO_FAR)
        astray[1][blocked], leeway[1][blocked] = beyond[blocked], _TOO_FAR
        misses = np.concatenate((astray, wanted_pushes - pushes, wanted - velocities), axis=1)
        weights = 1.0 / np.concatenate((leeway, push_slacks, slacks), axis=1)[..., None]
        rows = (slopes if retimes else slopes[..., :knots]) * weights
        columns = rows.transpose(0, 2, 1)
        normal, pull = columns @ rows, columns @ (misses[..., None] * weights)
        if sketch.hurdle:
            lifts, lacks = self._lifts(sketch.hurdle, points, velocities, seconds)
            lifts = lifts[:, : rows.shape[2]]
            normal[2] += lifts.T @ lifts
            pull[2, :, 0] += lifts.T @ lacks
        if not retimes:
            return np.linalg.solve(normal, pull)[..., 0], stretch

        # The axes meet only in the timing, so each is solved for it and then taken out.
        shared = normal[:, knots:, :knots]
        known = np.concatenate((normal[:, :knots, knots:], pull[:, :knots]), axis=2)
        solved = np.linalg.solve(normal[:, :knots, :knots], known)
        taken = (shared @ solved).sum(axis=0)
        hurried = (stretch < self._least) / _TOO_QUICK**2
        timing = normal[:, knots:, knots:].sum(axis=0) - taken[:, :-1] + self._timing
        timing[spans, spans] += hurried
        wish = pull[:, knots:, 0].sum(axis=0) - taken[:, -1] - self._timing @ stretch
        longer = np.linalg.solve(timing, wish + hurried * (self._least - stretch))
        return solved[..., -1] - solved[..., :-1] @ longer, longer

    def _lifts(
        self, hurdle: Hurdle, points: Floats, velocities: Floats, seconds: Floats
    ) -> tuple[Floats, Floats]:
        """A weighted row for each probe that rests on the hurdle, and the height that it lacks."""
        late = PROBES**2 / 2
        own = velocities[:, :-1, None] * (PROBES - late) + velocities[:, 1:, None] * late
        travel = own * seconds[:, None]
        _, forward, up = points[:, :-1, None] + travel
        lacks = hurdle.lowest(forward) - up
        self._resting = lacks > self._resting * -_TOO_LOW
        spans, probes = np.nonzero(self._resting)
        rows, each = self._slopes[2, spans], np.arange(len(spans))
        rows[each, spans] += (PROBES - late)[probes] * seconds[spans]
        rows[each, spans + 1] += late[probes] * seconds[spans]
        rows[each, self._knots + spans] += travel[2, spans, probes]
        return rows / _TOO_LOW, lacks[spans, probes] / _TOO_LOW

    def _over_limits(self, pushes: Floats, margin: float) -> Bools:
        sideways = np.hypot(pushes[0], pushes[1]) > self._sketch.hardest - margin
        over: Bools = np.array((sideways, sideways, pushes[2] < margin - self._sketch.gravity))
        return over & self._touching

    def _wanted_pushes(self, pushes: Floats, lets_go: bool) -> tuple[Floats, Floats]:
        """Gravity in flight. Otherwise little, or the nearest that a body could do."""
        sideways = np.maximum(np.hypot(pushes[0], pushes[1]), 1.0)
        over = self._over_limits(pushes, 0.0)
        self._limited = over if lets_go else self._limited | over
        wanted = pushes * (self._sketch.hardest / sideways)
        wanted[2] = -self._sketch.gravity
        wanted = np.where(self._limited, wanted, self._free_pushes)
        slacks = np.where(self._limited, _OVER_A_LIMIT, self._free_slacks)
        heavy = (pushes[2] > _HARDEST_LIFT) & self._touching
        wanted[2][heavy], slacks[2][heavy] = _HARDEST_LIFT, _OVER_THE_LIFT
        return wanted, slacks
