"""Idle and the step cycles, blended by the speed really travelled."""

from collections.abc import Sequence
from itertools import repeat
from math import ceil, floor
from typing import NamedTuple

from ..geometry import clamp, ease, lerp, progress
from .clip import Clip
from .gait_change import Flight, GaitChanges
from .humanoid import FEET, HIPS, Limb
from .mass import centre_of_mass
from .pose import Figure, Pose
from .skeleton import Skeleton

_FASTER = 1.05  # a cycle that is not this much faster than the one before it adds nothing
_OWN_SPEED = 0.003  # of a cycle's speed: this near to it, the cycle plays as it is
_QUICKEST_LIFT = 1.6  # a retimed swing begins and ends at most this much faster than its mean
_SHORTEST_FLIGHT = 0.02  # seconds: a briefer gap between two steps is still a walk


class _Stance(NamedTuple):
    """One foot's time on the ground, in one cycle."""

    start: float  # a phase
    share: float  # of the cycle
    landing: float  # the height of the centre of mass as it begins
    take_off: float  # and as it ends
    reach: float  # how far ahead of the root the foot lands

    def backwards(self) -> "_Stance":
        return _Stance(
            -self.start - self.share, self.share, self.take_off, self.landing, self.reach
        )


class _Cycle:
    def __init__(self, clip: Clip, skeleton: Skeleton) -> None:
        self.clip, self.speed = clip, clip.stride / clip.duration
        self.stances = [self._stance(foot, skeleton) for foot in FEET]
        self.share = (self.stances[0].share + self.stances[1].share) / 2

    def _stance(self, foot: Limb, skeleton: Skeleton) -> _Stance:
        clip, seconds = self.clip, self.clip.duration
        plants = (plant for plant in clip.plants if plant.limb.name == foot.name)
        _, start, end, _ = max(plants, key=lambda plant: plant.end - plant.start)
        lands, leaves = (Figure(skeleton, clip.sample(time % seconds)) for time in (start, end))
        heights = centre_of_mass(lands).z, centre_of_mass(leaves).z
        reach = lands.contact_point(foot).y
        return _Stance(start / seconds, (end - start) / seconds, *heights, reach)

    def hurried(self, speed: float) -> float:
        """The share of its time that a cycle takes above its own speed.

        Legs reach only so far, so the stance shortens. The swing keeps its time, and the rest of
        the ground is covered in the air: short legs bound, and do not whirl.
        """
        return 1.0 - self.share * (1.0 - self.speed / speed)

    def pose(self, phase: float) -> Pose:
        return self.clip.sample(phase * self.clip.duration)

    def in_step(self, phase: float, stances: Sequence[_Stance]) -> Pose:
        """With each leg retimed, so that it comes down and leaves when `stances` say."""
        pose = self.pose(phase)
        rotations, upright = list(pose.rotations), pose.rotations[HIPS].conjugated()
        for foot, own, now in zip(FEET, self.stances, stances, strict=True):
            since = (phase - now.start) % 1.0
            if since < now.share:
                played = own.share * since / now.share
            else:  # the swing leaves and meets the stance at the stance's own rate
                lift = own.share / now.share * (1.0 - now.share) / (1.0 - own.share)
                lift = clamp(lift, 1.0 / _QUICKEST_LIFT, _QUICKEST_LIFT)
                played = lerp(own.share, 1.0, ease(progress(since, now.share, 1.0), lift, lift))
            place = (own.start + played) % 1.0 * (len(self.clip.poses) - 1)
            early, late = (self.clip.poses[i].rotations for i in (floor(place), ceil(place)))
            for joint in range(foot.upper, foot.end + 2):
                rotations[joint] = early[joint].slerp(late[joint], place % 1.0)
            pelvis = early[HIPS].slerp(late[HIPS], place % 1.0)
            rotations[foot.upper] = upright @ pelvis @ rotations[foot.upper]
        return pose._replace(rotations=tuple(rotations))


class Support(NamedTuple):
    """What holds the body up, at one moment of a gait."""

    planted: tuple[bool, ...]  # for each foot
    flight: Flight | None  # the one under way, or that follows this step


class Locomotion:
    """The cycles go from slow to fast, and each begins on the left foot."""

    def __init__(
        self,
        skeleton: Skeleton,
        idle: Clip,
        cycles: Sequence[Clip],
        changes: GaitChanges | None = None,
    ) -> None:
        self.idle, self.changes = idle, changes
        self._cycles = [_Cycle(cycles[0], skeleton)]
        for clip in cycles[1:]:
            if clip.stride / clip.duration > self._cycles[-1].speed * _FASTER:
                self._cycles.append(_Cycle(clip, skeleton))

    def _between(self, speed: float) -> tuple[_Cycle, _Cycle, float]:
        """The cycles on either side of `speed`, and how far it is from the slower."""
        slower = self._cycles[0]
        for faster in self._cycles:
            if speed < faster.speed * (1.0 + _OWN_SPEED):
                if speed > faster.speed * (1.0 - _OWN_SPEED):
                    return faster, faster, 0.0
                return slower, faster, progress(speed, slower.speed, faster.speed)
            slower = faster
        return slower, slower, 0.0

    def cycles_per_second(self, speed: float) -> float:
        """The rate at which the blended stride covers the ground, so that feet do not skate."""
        slower, faster, share = self._between(speed)
        if slower is not faster:
            return speed / lerp(slower.clip.stride, faster.clip.stride, share)
        return 1.0 / (slower.clip.duration * slower.hurried(max(speed, slower.speed)))

    def pose(self, speed: float, phase: float, clock: float) -> Pose:
        slower, faster, share = self._between(speed)
        if speed < slower.speed * (1.0 - _OWN_SPEED):
            idle = self.idle.sample(clock % self.idle.duration)
            return idle.mixed(slower.pose(phase), speed / slower.speed)
        if (stances := self._stances(speed)) is slower.stances:
            return slower.pose(phase)
        pose = slower.in_step(phase, stances)
        return pose.mixed(faster.in_step(phase, stances), share) if share else pose

    def _stances(self, speed: float) -> list[_Stance]:
        slower, faster, share = self._between(speed)
        if slower is not faster:
            # It is the ground covered on a foot that blends, since a leg reaches only so far.
            own, other = slower.clip.stride, faster.clip.stride
            stride = lerp(own, other, share)
            return [
                _Stance(*map(lerp, a, b, repeat(share)))._replace(
                    share=lerp(a.share * own, b.share * other, share) / stride
                )
                for a, b in zip(slower.stances, faster.stances, strict=True)
            ]
        if speed < slower.speed * (1.0 + _OWN_SPEED):
            return slower.stances
        shortened = slower.speed / speed / slower.hurried(speed)
        return [each._replace(share=each.share * shortened) for each in slower.stances]

    def support(self, speed: float, phase: float, rate: float) -> Support:
        """`rate` is in cycles a second, and is negative for a body that goes backwards."""
        left, right = self._stances(speed)
        if rate < 0.0:
            left, right, phase, rate = left.backwards(), right.backwards(), -phase, -rate
        on_left, on_right = (phase - left.start) % 1.0, (phase - right.start) % 1.0
        planted = on_left <= left.share, on_right <= right.share
        last, coming, since = (
            (left, right, on_left) if on_left < on_right else (right, left, on_right)
        )
        seconds = ((coming.start - last.start) % 1.0 - last.share) / rate
        if seconds < _SHORTEST_FLIGHT:
            return Support(planted, None)
        wait = (last.share - since) / rate
        return Support(
            planted,
            Flight(wait, seconds, last.share / rate, last.take_off, coming.landing, coming.reach),
        )

    def phase_on(self, foot: Limb, speed: float) -> float:
        """The phase at which the body passes over `foot`."""
        stance = self._stances(speed)[foot.sign > 0.0]
        return (stance.start + stance.share / 2) % 1.0


def one_cycle(skeleton: Skeleton, idle: Clip, walk: Clip) -> Locomotion:
    """For a way of walking that has no run, no start and no stop."""
    return Locomotion(skeleton, idle, (walk,))
