"""A start, a stop or a pivot, measured so that the body's real motion can time it."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..geometry import RIGHT, UP, ZERO, flat, lerp, progress, shortest_turn, yaw_of, yaw_rotation
from .clip import SAME_TIME, Clip
from .humanoid import FEET, HIPS, Limb
from .pose import Pose
from .skeleton import Skeleton
from .track import Track

_SPEED_SAMPLES = 3  # on each side of a sample: its speed is the mean over these
_SHORTEST_FLIGHT = 0.075  # seconds: a briefer one needs no push of its own
_USUAL_STEP = 0.3  # seconds, for a clip with too few steps to measure one
_JUST_DOWN = 0.01  # the phase at which the left foot has its whole push ahead of it


class Flight(NamedTuple):
    """The time between two steps in which neither foot is down."""

    wait: float  # seconds until it begins; negative once it has
    seconds: float
    stance: float  # the seconds on the ground that lead up to it
    take_off: float  # the height of the centre of mass as it begins
    landing: float  # and as it ends
    reach: float  # how far ahead of the root the foot lands


def distances(track: Track) -> list[float]:
    """How far the centre of mass has come along +Y, at each sample. It never falls back."""
    ahead = [centre.y for centre in track.centres_of_mass]
    return [each - ahead[0] for each in accumulate(ahead, max)]


def speeds(track: Track) -> list[float]:
    come, last = distances(track), track.last
    spans = ((max(0, i - _SPEED_SAMPLES), min(last, i + _SPEED_SAMPLES)) for i in range(last + 1))
    return [(come[b] - come[a]) / (track.times[b] - track.times[a]) for a, b in spans]


def yaws(track: Track) -> list[float]:
    """Of the pelvis at each sample, counting on past half a turn."""
    wrapped = [yaw_of(UP.cross(figure.rotations[HIPS] @ RIGHT)) for figure in track.figures]
    return list(
        accumulate((shortest_turn(*pair) for pair in pairwise(wrapped)), initial=wrapped[0])
    )


def _look_up(value: float, keys: Sequence[float], values: Sequence[float]) -> float:
    """`keys` never fall. Beyond their ends, the first or the last value holds."""
    index = min(max(bisect_left(keys, min(value, keys[-1])), 1), len(keys) - 1)
    return lerp(values[index - 1], values[index], progress(value, keys[index - 1], keys[index]))


class GaitChange:
    """The root supplies the travel, and a pivot's turn, so `clip` plays without them.

    Its progress is the distance that it has covered, or the angle that a pivot has turned.
    """

    def __init__(self, clip: Clip, skeleton: Skeleton, turns: bool = False) -> None:
        track = Track(clip, skeleton)
        centres = track.centres_of_mass
        angles = yaws(track) if turns else [0.0] * len(centres)
        turned = accumulate((abs(angle - angles[0]) for angle in angles), max)
        self._times = track.times
        self._progress = list(turned) if turns else distances(track)
        self._fastest = list(accumulate(speeds(track), max))
        self.total, self.top_speed = self._progress[-1], self._fastest[-1]

        def in_place(index: int) -> Pose:
            pose = track.poses[index]
            pose = pose._replace(hips=pose.hips - flat(centres[index]))
            return pose.placed(ZERO, yaw_rotation(-angles[index]))

        self.clip = replace(clip, poses=tuple(map(in_place, range(len(centres)))))
        self._steps = sorted((p for p in clip.plants if p.limb.is_leg), key=lambda p: p.start)
        self._strikes, self._phases = self._phase_keys()
        self._flights: list[Flight] = []
        for (last, step), lifted in zip(
            pairwise(self._steps), accumulate((p.end for p in self._steps), max), strict=False
        ):
            if step.start - lifted > _SHORTEST_FLIGHT:
                take_off, landing = (centres[track.index(time)].z for time in (lifted, step.start))
                reach = track.arrival(step).y - centres[track.index(step.start)].y
                self._flights.append(
                    Flight(
                        lifted, step.start - lifted, lifted - last.start, take_off, landing, reach
                    )
                )

    def _phase_keys(self) -> tuple[list[float], list[float]]:
        """Times and their phases: whole when the left foot strikes, and half for the right."""
        times: list[float] = []
        phases: list[float] = []
        for step in (each for each in self._steps if each.start > SAME_TIME):
            side = 0.5 * (step.limb.name != FEET[0].name)
            phases.append(math.floor(phases[-1] - side) + 1.0 + side if phases else side)
            times.append(step.start)
        if not times:  # it stays over one foot
            last = max(self._steps, key=lambda step: step.end)
            phase = _JUST_DOWN + 0.5 * (last.limb.name != FEET[0].name)
            return [0.0, self.clip.duration], [phase, phase]
        steps = [later - earlier for earlier, later in pairwise(times)] or [_USUAL_STEP]
        whole = self.clip.duration
        return (
            [times[0] - whole, *times, times[-1] + whole],
            [phases[0] - whole / steps[0] / 2, *phases, phases[-1] + whole / steps[-1] / 2],
        )

    def time_at(self, done: float) -> float:
        return _look_up(done, self._progress, self._times)

    def progress_at(self, time: float) -> float:
        return _look_up(time, self._times, self._progress)

    def time_at_speed(self, speed: float) -> float:
        """When it first goes that fast."""
        return _look_up(speed, self._fastest, self._times)

    def phase_at(self, time: float) -> float:
        """Of the cycle whose legs are most alike. It counts on past 1."""
        return _look_up(time, self._strikes, self._phases)

    def time_in_step(self, phase: float, near: float) -> float:
        """The nearest time at which the legs are at this phase. It may be outside the clip."""
        own = self.phase_at(near)
        return _look_up(own + math.remainder(phase - own, 1.0), self._phases, self._strikes)

    def bears_weight(self, foot: Limb, time: float) -> bool:
        return any(p.start <= time <= p.end for p in self._steps if p.limb.name == foot.name)

    def has_steps_after(self, time: float) -> bool:
        """Whether both feet have still to come down again."""
        return len({step.limb.name for step in self._steps if step.start > time}) == len(FEET)

    def flight(self, time: float, rate: float) -> Flight | None:
        """The one that is under way or comes next, while the clip plays at `rate`."""
        flight = next((each for each in self._flights if time < each.wait + each.seconds), None)
        return flight and flight._replace(
            wait=(flight.wait - time) / rate,
            seconds=flight.seconds / rate,
            stance=flight.stance / rate,
        )


class GaitChanges(NamedTuple):
    """Each as it was made, and mirrored. The first pivot turns to the left."""

    starts: tuple[GaitChange, ...]
    stops: tuple[GaitChange, ...]
    pivots: tuple[GaitChange, ...]


def both_sides(clip: Clip, skeleton: Skeleton, turns: bool) -> tuple[GaitChange, ...]:
    return tuple(GaitChange(each, skeleton, turns) for each in (clip, clip.mirrored()))
