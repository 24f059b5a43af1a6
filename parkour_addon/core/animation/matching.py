"""Root-motion target matching: bends a clip's path so that limbs arrive on their goals.

Everything is in the obstacle proxy's frame. The path is a function of clip time, fixed before the
move starts, so no error adds up while it plays.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from mathutils import Vector

from ..geometry import ZERO, at_height, clamp, ease, lerp, progress, yaw_rotation
from .clip import SAME_TIME
from .humanoid import Limb
from .obstacle_proxy import ObstacleProxy, Plane
from .track import Track

TOP_SPEED = 7.6  # of the hips, in m/s at size 1: where a path needs more, time stretches
_DEEPEST_LEAN = 0.18  # metres at size 1: how far the hips may go back from where a move begins
_RAMP = 0.25  # metres at size 1: the root climbs onto an obstacle over this distance
_SHORTEST_APPROACH = 0.1  # seconds of a clip that always play before its first window opens
_ENTRY_SECONDS = 0.15  # over which the root rises to feet that enter the move in mid-stride
_FLOOR_SECONDS = 0.1  # a clip's feet touch its first floor within this time
_STEEPEST_EASE = 2.5  # the slope at an end of a shift; above 3 the curve would turn back
_NO_PACE = 1e-9  # metres a sample: anything less is rounding


class MatchGoal(NamedTuple):
    limb: Limb
    start: int  # samples of the track
    end: int
    point: Vector  # Z is the height over `surface`
    surface: Plane
    weights: Vector
    passes: bool = False  # the limb only goes by, so the body's momentum counts for more


class MatchStart(NamedTuple):
    position: Vector
    velocity: Vector
    yaw: float
    turns: bool  # to face the obstacle
    drift: float = 0.0  # sideways travel for each metre forward; 0 heads for the proxy's origin
    rate: float = 1.0  # of playback
    first: int = 0  # the sample at which a move with no goals enters


class MatchEnd(NamedTuple):
    position: Vector
    speed: float


class _Stretch(NamedTuple):
    start: int
    end: int
    extra: float


class Moment(NamedTuple):
    clip_time: float
    root: Vector
    hips: Vector
    yaw: float
    freedom: float = 0.0  # on a wall: 0 with the feet braced, 1 with them hanging
    # How much of a turn that the clip makes by itself is reported as the body's facing.
    twist: float = 0.0
    push: Vector = ZERO  # the acceleration of the centre of mass, until the next moment


class Beat(NamedTuple):
    """The end of a match window."""

    moment: int  # its index in the path
    weights: Vector
    passes: bool = False


@dataclass(frozen=True, slots=True)
class RootPath:
    first: int  # the track's sample at which the move enters
    times: tuple[float, ...]  # since the entry
    moments: tuple[Moment, ...]
    targets: tuple[Vector, ...]  # where each goal's limb arrives
    beats: tuple[Beat, ...]  # and when
    # These are known once the path has been given its weight.
    flights: tuple[tuple[float, float], ...] = ()  # the times in which nothing touches
    entry: tuple[Vector, Vector] | None = None  # the centre of mass and its velocity, at first
    exit_velocity: Vector | None = None
    flies_on: bool = False  # it ends by leaving the ground

    @property
    def duration(self) -> float:
        return self.times[-1]

    @property
    def beat_times(self) -> tuple[float, ...]:
        return tuple(self.times[beat.moment] for beat in self.beats if not beat.passes)

    def time_of(self, sample: int) -> float:
        return self.times[max(0, sample - self.first)]

    def moment_of(self, sample: int) -> Moment:
        return self.moments[max(0, sample - self.first)]

    def at(self, time: float) -> Moment:
        index = min(max(bisect_right(self.times, time), 1), len(self.times) - 1)
        share = progress(time, self.times[index - 1], self.times[index])
        before, after = self.moments[index - 1], self.moments[index]
        seconds = self.times[index] - self.times[index - 1]
        curve = before.push * (share * (share - 1.0) * seconds * seconds / 2)
        return Moment(
            lerp(before.clip_time, after.clip_time, share),
            before.root.lerp(after.root, share),
            before.hips.lerp(after.hips, share) + curve,
            lerp(before.yaw, after.yaw, share),
            lerp(before.freedom, after.freedom, share),
            lerp(before.twist, after.twist, share),
        )

    def twisted(self, angle: float) -> "RootPath":
        """For a clip that turns the body by this much."""
        moments = (
            moment._replace(twist=angle * ease(time / self.duration))
            for time, moment in zip(self.times, self.moments, strict=True)
        )
        return replace(self, moments=tuple(moments))


def match(
    track: Track,
    proxy: ObstacleProxy,
    goals: Sequence[MatchGoal],
    approach: MatchStart,
    finish: MatchEnd,
    step: float,
) -> RootPath:
    """`goals` are in the order of their ends. Each goal, and the end, falls on a whole `step`."""
    first = _entry_sample(track, goals, approach)
    yaws = _yaws(track, goals, approach)
    arms = [
        yaw_rotation(yaws[goal.end]) @ track.contact_from_hips(goal.limb, goal.end)
        for goal in goals
    ]

    stretches = _stretches(track, first, goals, arms, approach.position.y, finish.position.y)
    advance = _advance(track, first, stretches, approach, finish)
    forward = [
        root + hips.y - own
        for root, hips, own in zip(advance, track.hips, track.advance, strict=True)
    ]
    side = _side(track, first, goals, arms, approach, finish, advance)
    floor = _entry_floor(track, first)
    up = [hips.z + approach.position.z - floor for hips in track.hips]
    targets = []
    for goal, arm in zip(goals, arms, strict=True):
        spot = Vector((side[goal.end] + arm.x, forward[goal.end] + arm.y, 0.0))
        miss = goal.surface.height_at(spot) + goal.point.z - (up[goal.end] + arm.z)
        _shift(up, max(first, goal.start), goal.end, miss * goal.weights.z)
        targets.append(Vector((spot.x, spot.y, up[goal.end] + arm.z)))
    miss = finish.position.z - (up[-1] - track.hips[-1].z + track.final_floor)
    _shift(up, _tail_start(track, first, goals), track.last, miss)

    # When a move starts too close, the hips lean back only so far and the limbs fold instead.
    rearmost = forward[first] - _DEEPEST_LEAN * track.skeleton.size if goals else -math.inf
    moments = []
    entry_lift = up[first] - track.hips[first].z + track.lowest[first] - approach.position.z
    for index, reached in enumerate(accumulate(advance[first:], max), first):
        hips = Vector((side[index], max(forward[index], rearmost), up[index]))
        root = Vector((hips.x, reached, hips.z - track.hips[index].z + track.lowest[index]))
        root.z -= entry_lift * progress(
            track.times[index] - track.times[first], _ENTRY_SECONDS, 0.0
        )
        root.z = max(root.z, proxy.ground_under(root, _RAMP * track.skeleton.size))
        moments.append(Moment(track.times[index], root, hips, yaws[index]))
    moments[0] = moments[0]._replace(root=approach.position)
    moments[-1] = moments[-1]._replace(root=finish.position)
    beats = tuple(Beat(goal.end - first, goal.weights, goal.passes) for goal in goals)
    times = timed(moments, beats, approach.rate, track.skeleton.size, step)
    return RootPath(first, times, tuple(moments), tuple(targets), beats)


def grounded(path: RootPath, proxy: ObstacleProxy, size: float) -> RootPath:
    """With a root that never goes back, nor under the ground, whatever the body does."""
    moments, last = list(path.moments), path.moments[-1].root
    for index, moment in enumerate(moments[1:-1], 1):
        root = moment.root.copy()
        root.y = max(min(root.y, last.y), moments[index - 1].root.y)
        root.z = max(root.z, proxy.ground_under(root, _RAMP * size))
        if root[:] != moment.root[:]:
            moments[index] = moment._replace(root=root)
    return replace(path, moments=tuple(moments))


def lifted_onto(root: Vector, top: float, ramp: float) -> Vector:
    """A root that rises to the height of a top over a `ramp` before its edge, at Y = 0."""
    return at_height(root, max(root.z, lerp(root.z, top, ease(progress(root.y, -ramp, 0.0)))))


def _entry_sample(track: Track, goals: Sequence[MatchGoal], approach: MatchStart) -> int:
    """The sample whose remaining run-up best fits the distance to the first goal."""
    if not goals:
        return approach.first
    goal = goals[0]
    distance = goal.point.y - approach.position.y
    arrival = track.contacts[goal.limb.name][goal.end].y
    latest = track.index(track.times[goal.start] - _SHORTEST_APPROACH)
    return min(
        range(latest + 1), key=lambda i: round(abs(arrival - track.advance[i] - distance), 2)
    )


def _entry_floor(track: Track, first: int) -> float:
    return min(track.lowest[: max(first, track.index(_FLOOR_SECONDS)) + 1])


def _tail_start(track: Track, first: int, goals: Sequence[MatchGoal]) -> int:
    return min(goals[-1].end if goals else first, track.last - 1)


def _yaws(track: Track, goals: Sequence[MatchGoal], approach: MatchStart) -> list[float]:
    if not approach.turns:
        return [approach.yaw] * len(track.times)
    start, end = (goals[0].start, goals[0].end) if goals else (0, track.last)
    return [approach.yaw * (1.0 - ease(progress(i, start, end))) for i in range(len(track.times))]


def _shift(values: list[float], start: int, end: int, amount: float, *slopes: float) -> None:
    """Eases `amount` into the values between two samples, and keeps it afterwards."""
    for index in range(start + 1, end):
        values[index] += amount * ease((index - start) / (end - start), *slopes)
    values[end:] = [value + amount for value in values[end:]]


def _stretches(
    track: Track,
    first: int,
    goals: Sequence[MatchGoal],
    arms: Sequence[Vector],
    start: float,
    finish: float,
) -> list[_Stretch]:
    """How much ground each part of the clip must cover beyond its own travel."""
    offset = start - track.advance[first]
    stretches: list[_Stretch] = []
    for goal, arm in zip(goals, arms, strict=True):
        miss = goal.point.y - (track.hips[goal.end].y + offset + arm.y)
        if stretches:
            opens = min(max(stretches[-1].end, goal.start), goal.end - 1)
            stretches.append(_Stretch(opens, goal.end, miss * goal.weights.y))
        else:  # the run-up always fits the distance, whatever the weight
            stretches.append(_Stretch(first, goal.end, miss))
        offset += stretches[-1].extra
    tail = _tail_start(track, first, goals)
    return [*stretches, _Stretch(tail, track.last, finish - track.advance[-1] - offset)]


def _advance(
    track: Track, first: int, stretches: Sequence[_Stretch], approach: MatchStart, finish: MatchEnd
) -> list[float]:
    """The root's forward travel. The entry speed carries in, and on from stretch to stretch."""
    own = track.advance
    values = [forward - own[first] + approach.position.y for forward in own]
    tick = track.times[1] / approach.rate
    # The speed that each stretch adds to the clip's, in metres a sample, and that where two meet.
    paces = [max(0.0, extra) / (end - start) for start, end, extra in stretches]
    joints = [
        approach.velocity.y * tick - (own[first + 1] - own[first]),
        *((before + after) / 2 for before, after in pairwise(paces)),
        finish.speed * tick - (own[-1] - own[-2]),
    ]
    for (start, end, extra), pace, speeds in zip(stretches, paces, pairwise(joints), strict=True):
        if pace > _NO_PACE:
            slopes = (clamp(speed / pace, 0.0, _STEEPEST_EASE) for speed in speeds)
            _shift(values, start, end, extra, *slopes)
            continue
        squeeze = min(-extra, own[end] - own[start])
        for index in range(start + 1, len(values)):
            values[index] -= squeeze * progress(own[index], own[start], own[end])
        # If even that is too far, the body leans back, while the reported root stands still.
        _shift(values, start, end, extra + squeeze)
    return values


def _side(
    track: Track,
    first: int,
    goals: Sequence[MatchGoal],
    arms: Sequence[Vector],
    approach: MatchStart,
    finish: MatchEnd,
    advance: Sequence[float],
) -> list[float]:
    start = approach.position
    values = [
        start.x + hips.x - track.hips[first].x + approach.drift * (forward - start.y)
        for hips, forward in zip(track.hips, advance, strict=True)
    ]
    if goals and not approach.drift and start.x:
        seconds = (track.times[goals[0].end] - track.times[first]) / approach.rate
        slope = clamp(approach.velocity.x * seconds / -start.x, 0.0, _STEEPEST_EASE)
        _shift(values, first, goals[0].end, -start.x, slope)
    for goal, arm in zip(goals, arms, strict=True):
        miss = goal.point.x - (values[goal.end] + arm.x)
        _shift(values, max(first, goal.start), goal.end, miss * goal.weights.x)
    _shift(values, _tail_start(track, first, goals), track.last, finish.position.x - values[-1])
    return values


def timed(
    moments: Sequence[Moment], beats: Sequence[Beat], rate: float, size: float, step: float
) -> tuple[float, ...]:
    """When each moment plays. Time stretches so that the moments in `beats` fall on whole steps."""
    top_speed = TOP_SPEED * size
    gaps = [
        max(
            (after.clip_time - before.clip_time) / rate,
            (after.hips - before.hips).length / top_speed,
        )
        for before, after in pairwise(moments)
    ]
    for start, end in pairwise(sorted({0, *(beat.moment for beat in beats), len(gaps)})):
        seconds = sum(gaps[start:end])
        stretch = -(-(seconds - SAME_TIME) // step) * step / seconds
        gaps[start:end] = [gap * stretch for gap in gaps[start:end]]
    return tuple(accumulate(gaps, initial=0.0))
