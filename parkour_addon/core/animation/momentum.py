"""Gives a matched path its weight, by fitting it again through the centre of mass.

Matching says where the body has to be. This finds when, and by what way between: forces only while
something touches, a parabola while nothing does, and the speed carried in and out.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ..arrays import Floats, yawed
from ..geometry import DOWN, flat, lift_for
from . import spacetime
from .clip import Surface
from .humanoid import HANDS
from .matching import TOP_SPEED, Beat, Moment, RootPath
from .obstacle_proxy import ObstacleProxy
from .track import Track

_KNOT_SECONDS, _MOST_KNOTS = 0.06, 22
_ENTRY_SECONDS = 0.3  # over which the reported root joins the fitted path
_HARDEST_PUSH = 15.0  # m/s², sideways: under the limit of 20, since transitions add their own
_GIVE, _IMPACT_SECONDS = 0.2, 0.12  # metres and time in which the limbs take up a catch
_LANDING_KNEE, _DEEPEST_TOUCH = math.radians(1150.0), 0.55  # its speed; the sine of half its bend
_RISE_KEPT = 0.9  # at least, of the upward speed with which the clip ends a flight
_SHORTEST_SPAN = 0.5  # of its time in the sketch
# How far the centre may stray from the matched path, in metres at size 1: side, forward and up.
_IN_FLIGHT, _ON_FOOT, _ON_HANDS = (0.1, 0.16, 0.1), (0.08, 0.12, 0.015), (0.05, 0.07, 0.016)
_SAG = 0.011  # downwards, anywhere else: the clip clears its obstacle by little more
_SAG_OVER_A_HURDLE = 0.025  # where the fit itself keeps the trunk clear
_ROOM = 0.45  # from the centre to a wall, for a body that leans towards it
_CROUCH = 0.1  # downwards, on foot: legs bend further more readily than they stretch
_ARMS_MAKE_UP = ((-0.15, -0.2, -0.04), (0.15, 0.06, 0.16))  # the least and the most, in a catch
_LONGEST_ARM = 0.975  # of its length
_CATCH_TIMES = (0.55, 1.3)  # the soonest and the latest, as shares of the clip's own
_RATHER_NOT = 0.1  # what a metre of that counts for, beside a metre that they cannot
_PASSING = (0.08, 0.04, 0.1)  # where a limb only has to go by
_UNWEIGHTED, _EXACT = 0.03, 5e-5  # at the end of a window, on an axis without weight, and with it
_LEAVING = (0.01, 0.03, 0.02)  # where a flight begins
_EXACT_SPEED, _RUNNING_ON, _ANY_SPEED = 5e-3, 1.0, 1e3  # m/s at size 1


class Entry(NamedTuple):
    velocity: Vector  # of the centre of mass
    centre: Vector | None = None  # None where the path already begins in the body's own pose
    is_flying: bool = False
    legs: tuple[tuple[Vector, float], ...] = ()  # the left and the right: its sole, and its bend
    has_ik: bool = True  # so the arms can reach for a hold that the body is not quite at


class Ends(NamedTuple):
    """In the path's frame."""

    entry: Entry
    exit: Vector
    runs_on: bool = False  # it ends on foot, with as much of the exit velocity as it can gather
    slowest: float = -math.inf  # forwards, at any time
    slowest_pull: float = -math.inf  # upwards, while the hands pull the body up
    flies_on: bool = False  # it ends by leaving the ground, and a flight takes the body as it is
    crosses: ObstacleProxy | None = None  # at a run, with the trunk staying over its top


def weighed(
    track: Track,
    path: RootPath,
    ends: Ends,
    gravity: float,
    step: float,
    sag: Floats | None = None,
) -> RootPath:
    """`sag` is how far feet that hang free move the centre, at each moment."""
    size, count = track.skeleton.size, len(path.moments)
    matched = _centres(track, path, sag)
    sketcher = _Sketcher(track, path, matched, ends, gravity)
    flights, beats = sketcher.flights, [beat.moment for beat in path.beats]
    knots = _knots(path, [*beats, *(end for flight in flights for end in flight)])
    sketch = sketcher.sketch(knots)
    motion = spacetime.solve(sketch, [knots.index(beat) for beat in beats], step)

    # Between knots, the samples keep their spacing in time and lie on the same parabola.
    starts = np.cumsum([0.0, *motion.seconds])
    times = np.interp(path.times, np.take(path.times, knots), starts)
    spans = np.minimum(np.searchsorted(knots, np.arange(count), "right") - 1, len(knots) - 2)
    since, pushes = times - starts[spans], motion.accelerations[:, spans] * size
    centres = (motion.points[:, spans] + motion.velocities[:, spans] * since) * size
    offsets = centres + pushes * since**2 / 2 - matched
    shifts = _vectors(offsets)
    # The reported root keeps its ends, although the body's pose there may not be the clip's.
    fades = np.maximum(1.0 - times / min(_ENTRY_SECONDS, times[-1]), 0.0)
    offsets -= np.outer(offsets[:, 0], fades) + np.outer(offsets[:, -1], times / times[-1])
    moments = (
        Moment(m.clip_time, m.root + offset, m.hips + shift, m.yaw, m.freedom, m.twist, push)
        for m, shift, offset, push in zip(
            path.moments, shifts, _vectors(offsets), _vectors(pushes), strict=True
        )
    )

    def arrival(target: Vector, beat: Beat) -> Vector:
        free = Vector([float(beat.passes or not weight) for weight in beat.weights[:]])
        return target + shifts[beat.moment] * free

    return replace(
        path,
        times=tuple(times.tolist()),
        moments=tuple(moments),
        targets=tuple(map(arrival, path.targets, path.beats)),
        flights=tuple((float(times[start]), float(times[end])) for start, end in flights),
        entry=(Vector(sketch.points[:, 0].tolist()) * size, ends.entry.velocity),
        exit_velocity=Vector(motion.velocities[:, -1].tolist()) * size,
        flies_on=ends.flies_on,
    )


def _vectors(columns: Floats) -> list[Vector]:
    return list(map(Vector, columns.T.tolist()))


def _flights(track: Track, path: RootPath, from_the_air: bool) -> list[tuple[int, int]]:
    """As moments of the path. A runner's last stride still carries a clip that opens in the air."""
    spans = ((max(start - path.first, 0), end - path.first) for start, end in track.flights)
    touches = [track.index(plant.start) - path.first for plant in track.clip.plants]
    first_touch = min([*touches, *(beat.moment for beat in path.beats)], default=0)
    catch = [(0, first_touch)] if from_the_air and first_touch > 0 else []
    return catch + [(start, end) for start, end in spans if end > start >= max(first_touch, 1)]


def _knots(path: RootPath, needed: Sequence[int]) -> list[int]:
    spacing, knots = max(_KNOT_SECONDS, path.duration / _MOST_KNOTS), [0]
    for start, end in pairwise(sorted({0, *needed, len(path.times) - 1})):
        spans = min(end - start, max(1, round((path.times[end] - path.times[start]) / spacing)))
        knots += [start + round((end - start) * (index + 1) / spans) for index in range(spans)]
    return knots


def _centres(track: Track, path: RootPath, sag: Floats | None) -> Floats:
    table = np.array([(*m.hips[:], m.yaw) for m in path.moments])
    offsets = track.centres[path.first :] + (0.0 if sag is None else sag)
    centres: Floats = table[:, :3] + yawed(offsets, table[:, 3])
    return centres.T


class _Sketcher:
    """Writes down what is wished of the path. Arrays have a column for each of its moments."""

    def __init__(
        self, track: Track, path: RootPath, matched: Floats, ends: Ends, gravity: float
    ) -> None:
        self._track, self._path, self._matched = track, path, matched
        self._ends, self._gravity = ends, gravity
        self.flights = _flights(track, path, ends.entry.is_flying)

    def sketch(self, knots: list[int]) -> spacetime.Sketch:
        size, slacks = self._track.skeleton.size, self._slacks()[:, knots]
        velocities, velocity_slacks = np.zeros_like(slacks), np.full_like(slacks, _ANY_SPEED)
        velocities[:, 0], velocities[:, -1] = self._ends.entry.velocity[:], self._ends.exit[:]
        velocity_slacks[:, 0] = _EXACT_SPEED
        velocity_slacks[:, -1] = _RUNNING_ON if self._ends.runs_on else _EXACT_SPEED
        seconds = np.diff(np.take(self._path.times, knots))
        return spacetime.Sketch(
            self._points()[:, knots] / size,
            slacks,
            self._sinking(slacks[2], knots),
            self._farthest()[knots] / size,
            velocities / size,
            velocity_slacks,
            seconds,
            self._quickest(knots, seconds),
            np.array([any(a <= knot < b for a, b in self.flights) for knot in knots[:-1]]),
            self._hardest(knots),
            self._gravity / size,
            self._slowest()[:, knots] / size,
            self._fastest()[:, knots] / size,
            self._hurdle(self._ends.crosses, knots) if self._ends.crosses else None,
        )

    def _points(self) -> Floats:
        """Height that the clip was not made for is gained in the air, never on a planted limb."""
        track, path, entry = self._track, self._path, self._ends.entry
        own = zip(path.moments, track.hips[path.first :], strict=True)
        lift = np.array([moment.hips.z - hips.z for moment, hips in own])
        points, anchor = self._matched.copy(), 0
        if entry.centre is not None:
            points[:, 0] = entry.centre[:]
        for start, end in self.flights:
            anchor = max([anchor, *(beat.moment for beat in path.beats if beat.moment <= start)])
            if start:
                # The speed at the higher end stays the clip's, and with it the room over the top.
                flown = np.interp(np.arange(anchor + 1, end), (start, end), (0.0, 1.0))
                gained = 1 - (1 - flown) ** 2 if points[2, end] > points[2, start] else flown**2
                wanted = lift[anchor] + (lift[end] - lift[anchor]) * gained
                points[2, anchor + 1 : end] += wanted - lift[anchor + 1 : end]
            elif entry.has_ik:
                points[:, end] += self._made_up(points[:, 0], end)
            anchor = end
        for beat in path.beats:
            if not beat.passes and (0, beat.moment) not in self.flights:
                points[:, beat.moment] = self._matched[:, beat.moment]
                points[2, beat.moment] -= self._bent_to_land(beat.moment) * entry.has_ik
        return points

    def _bent_to_land(self, moment: int) -> float:
        """How much lower a falling body meets the ground, so that its knee need not snap."""
        track, sample = self._track, self._path.first + moment
        start = next((start for start, end in self.flights if end == moment), None)
        steps = (
            p.limb for p in track.clip.plants if p.limb.is_leg and track.index(p.start) == sample
        )
        if start is None or (leg := next(steps, None)) is None:
            return 0.0
        fall = self._matched[2, :moment].max() - self._matched[2, moment]
        speed, length = lift_for(self._gravity, max(0.0, fall)), track.skeleton.leg_length
        sine = min(speed / (length / 2 * _LANDING_KNEE), _DEEPEST_TOUCH)  # of half of the bend
        hip, _, ankle = track.figures[sample].positions[leg.upper : leg.end + 1]
        return float(max(0.0, (hip - ankle).length - length * math.sqrt(1.0 - sine**2)))

    def _made_up(self, start: Floats, catch: int) -> Floats:
        """A body in the air cannot go to its hold. This is how far off the arms reach it from."""
        velocity, size = self._ends.entry.velocity, self._track.skeleton.size
        soonest, latest = np.multiply(_CATCH_TIMES, self._path.times[catch])
        turning = np.ptp(self._track.quickest[self._path.first :][: catch + 1])
        times = np.linspace(min(max(soonest, turning), latest), latest, 20)[:, None]
        flown = start + times * velocity[:] + times**2 * (DOWN * (self._gravity / 2))[:]
        away, (least, most) = flown - self._matched[:, catch], np.multiply(_ARMS_MAKE_UP, size)
        # The faster it comes, the further out it has to begin to stop.
        most[1] = max(least[1], most[1] - velocity.y * _IMPACT_SECONDS / 2)
        reached = np.clip(away, least, most)
        misses = np.linalg.norm(away - reached, axis=1) + np.abs(reached[:, 2]) * _RATHER_NOT
        made_up: Floats = reached[misses.argmin()]
        figure = self._track.figures[self._path.first + catch]
        for hand in HANDS:
            arm = np.array(figure.positions[hand.end] - figure.positions[hand.upper])
            longest = max(np.linalg.norm(arm), figure.skeleton.limb_length(hand) * _LONGEST_ARM)
            shares = np.linspace(1.0, 0.0, 11)[:, None]
            made_up = made_up * shares[np.linalg.norm(arm - made_up * shares, axis=1) <= longest][0]
        return made_up

    def _slacks(self) -> Floats:
        slacks = np.where(self._track.on_hands[self._path.first :, None], _ON_HANDS, _ON_FOOT)
        for start, end in self.flights:
            slacks[start + 1 : end] = _IN_FLIGHT
        for index, weights, passes in self._path.beats:
            exact = [_EXACT if weight else _UNWEIGHTED for weight in weights[:]]
            slacks[index] = _PASSING if passes else exact
        slacks[-1] = _LEAVING if self._ends.flies_on else _EXACT
        return slacks.T

    def _sinking(self, slacks: Floats, knots: list[int]) -> Floats:
        sag = _SAG_OVER_A_HURDLE if self._ends.crosses else _SAG
        sinking = np.where(slacks == _ON_FOOT[2], _CROUCH, np.minimum(slacks, sag))
        for start, end in self.flights:
            if self._matched[2, end] > self._matched[2, start]:  # there is nothing under it yet
                sinking[knots.index(start) + 1 : knots.index(end)] = _IN_FLIGHT[2]
        return sinking

    def _hardest(self, knots: list[int]) -> Floats:
        """A body that flies at a wall is stopped by it, however fast it comes."""
        entry, times = self._ends.entry, np.take(self._path.times, knots[:-1])
        hardest = np.full(len(times), _HARDEST_PUSH)
        if entry.is_flying:
            caught = self._path.times[self.flights[0][1]] if self.flights else 0.0
            speed = flat(entry.velocity).length / self._track.skeleton.size
            hardest[times < caught + _IMPACT_SECONDS] = max(_HARDEST_PUSH, speed**2 / (2 * _GIVE))
        return hardest

    def _farthest(self) -> Floats:
        """Until a limb is on it, the body keeps as far from the face at Y = 0 as the clip does."""
        forward, beats, size = self._matched[1], self._path.beats, self._track.skeleton.size
        farthest: Floats = np.maximum(forward + _ON_HANDS[1] * size, -_ROOM * size)
        walls = (each.start for each in self._track.clip.plants if each.surface is Surface.WALL)
        step = max(0, self._track.index(min(walls, default=0.0)) - self._path.first)
        if beats and step < beats[0].moment:  # a knee that steps on the wall needs more room
            farthest[:step] = np.minimum(farthest[:step], forward[step] + _ON_HANDS[1] * size)
        farthest[beats[0].moment if beats and forward[0] < 0.0 else 0 :] = math.inf
        return farthest

    def _hurdle(self, proxy: ObstacleProxy, knots: list[int]) -> spacetime.Hurdle:
        """A part of the trunk that the clip gets over the top stays clear, however it is timed."""
        probed = np.array(knots[:-1])[:, None] + np.outer(np.diff(knots), spacetime.PROBES)
        moments, size = probed.round().astype(int), self._track.skeleton.size
        _, forward, up = self._matched[:, moments, None]
        spheres = self._track.trunk_colliders[self._path.first + moments]
        ahead, above, radii = spheres[..., 1], spheres[..., 2], spheres[..., 3]
        slope, half = -proxy.top.normal.y / proxy.top.normal.z, proxy.depth / 2
        tops = slope * np.clip(forward + ahead, 0.0, proxy.depth)
        is_over = (up + above > tops) & (forward + ahead > -radii)
        has_been = np.logical_or.accumulate(is_over.reshape(moments.size, -1)).reshape(tops.shape)
        heights = np.where(has_been, tops + radii - above, -math.inf)
        return spacetime.Hurdle(heights / size, (half - ahead) / size, (half + radii) / size)

    def _slowest(self) -> Floats:
        track, first = self._track, self._path.first
        slowest = np.full_like(self._matched, -math.inf)
        slowest[1], slowest[2, track.pulling[first:]] = self._ends.slowest, self._ends.slowest_pull
        if self._path.beats:  # a top may be too small to run on over
            slowest[1, self._path.beats[-1].moment + 1 :] = -math.inf
        for start, end in self.flights:
            # A clip that comes to its obstacle still rising needs that speed to get over it.
            left = self._matched[2, end:].max() - self._matched[2, end]
            rising = min(track.rise(first + end), lift_for(self._gravity, left))
            if start and rising > 0.0:
                # A hurdle keeps the trunk clear by itself, so there it only must not fall yet.
                kept = 0.0 if self._ends.crosses else _RISE_KEPT
                slowest[2, end] = max(slowest[2, end], rising * kept)
        return slowest

    def _fastest(self) -> Floats:
        """A runner turns speed into height at the take-off, and does not gather more for it."""
        fastest = np.full_like(self._matched, math.inf)
        if self.flights and self._ends.crosses:
            fastest[1, : self.flights[0][0]] = max(self._ends.entry.velocity.y, self._ends.slowest)
        return fastest

    def _quickest(self, knots: list[int], seconds: Floats) -> Floats:
        track = self._track
        travel = np.linalg.norm(np.diff(self._matched[:, knots]), axis=0)
        turning = np.diff(track.quickest[self._path.first :][knots])
        # A stride needs all of its time to put down the foot that takes off.
        is_taking_off = np.array(knots[1:]) <= (self.flights[0][0] if self.flights else 0)
        least = seconds * np.where(is_taking_off, 1.0, _SHORTEST_SPAN)
        quickest: Floats = np.max((travel / (TOP_SPEED * track.skeleton.size), turning, least), 0)
        return quickest
