"""The one kind of motion that the pipeline plays, whether built in or a user's own."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import reduce
from typing import NamedTuple

from mathutils import Quaternion, Vector

from ..geometry import clamp, ease, flat, lerp, progress
from .humanoid import LIMBS, Limb, other_side
from .pose import Pose

SAMPLES_PER_SECOND = 60
SAME_TIME = 1e-6  # seconds: times this close differ only by rounding
_COUNT_ROUNDING = 1e-6  # of a sample: rounding must not add one
_JOIN_SECONDS = 0.15  # over which the gap in pose between two joined clips closes
_FADE_SECONDS = 0.15  # over which a refitted limb goes to the spot of its plant, and leaves it
_ENDING = 0.7  # a foot that is still planted after this share of a clip is one that it ends on


class Surface(Enum):
    FLOOR = "floor"  # the ground before the obstacle
    WALL = "wall"
    TOP = "top"
    LANDING = "landing"  # the ground beyond it


class Plant(NamedTuple):
    """A time during which a palm or sole stays where it is."""

    limb: Limb
    start: float
    end: float
    surface: Surface

    def gap(self, time: float) -> float:
        """The seconds between `time` and the plant; negative during it."""
        return max(self.start - time, time - self.end)

    def weight(self, time: float, fade: float) -> float:
        """1 during the plant, easing to 0 over `fade` seconds on each side."""
        return ease(progress(self.gap(time), fade, 0.0))


@dataclass(frozen=True, eq=False)
class Clip:
    """Evenly spaced poses. The hips carry all travel, forward along +Y, from a floor at Z = 0."""

    name: str
    poses: tuple[Pose, ...]  # at least two; a loop's last repeats its first
    duration: float
    leg_length: float  # of the skeleton that the hips' path fits
    plants: tuple[Plant, ...] = ()
    stride: float = 0.0  # a loop plays in place; this is the ground that one cycle covers

    @property
    def final_step(self) -> Plant | None:
        """The plant of the foot that the clip ends on."""
        steps = (p for p in self.plants if p.limb.is_leg and p.end >= self.duration * _ENDING)
        return max(steps, key=lambda plant: plant.end, default=None)

    def sample(self, time: float) -> Pose:
        last = len(self.poses) - 1
        place = clamp(time / self.duration, 0.0, 1.0) * last
        index = min(int(place), last - 1)
        return self.poses[index].mixed(self.poses[index + 1], place - index)

    @property
    def travel(self) -> Vector:
        """Of the hips over the ground, from its first pose to its last."""
        return flat(self.poses[-1].hips - self.poses[0].hips)

    def planted(self, plant: Plant, time: float) -> float:
        """1 during one of its plants, easing to 0 on each side. A loop wraps round."""
        times = (time - self.duration, time, time + self.duration) if self.stride else (time,)
        return max(plant.weight(each, _FADE_SECONDS) for each in times)

    def with_poses(self, change: Callable[[Pose, float], Pose]) -> "Clip":
        """`change` is given each pose and its time."""
        step = self.duration / (len(self.poses) - 1)
        return replace(self, poses=tuple(change(p, i * step) for i, p in enumerate(self.poses)))

    def retargeted(self, leg_length: float) -> "Clip":
        """Rotations fit any humanoid as they are; travel grows with the legs."""
        scale = leg_length / self.leg_length
        poses = tuple(pose._replace(hips=pose.hips * scale) for pose in self.poses)
        return replace(self, poses=poses, leg_length=leg_length, stride=self.stride * scale)

    def mirrored(self) -> "Clip":
        plants = tuple(p._replace(limb=LIMBS[other_side(p.limb.name)]) for p in self.plants)
        return replace(self, poses=tuple(pose.mirrored() for pose in self.poses), plants=plants)

    def reversed(self) -> "Clip":
        duration = self.duration
        plants = tuple(
            p._replace(start=duration - p.end, end=duration - p.start) for p in self.plants
        )
        return replace(self, poses=self.poses[::-1], plants=plants)

    def trimmed(self, start: float, end: float, speed: float = 1.0) -> "Clip":
        """The part between two fractions of the clip, played at `speed`."""
        first, last = start * self.duration, end * self.duration
        plants = tuple(
            plant._replace(
                start=(max(plant.start, first) - first) / speed,
                end=(min(plant.end, last) - first) / speed,
            )
            for plant in self.plants
            if plant.start < last and plant.end > first
        )
        poses = tuple(self.sample(first + time) for time in sample_times(last - first))
        return replace(self, poses=poses, duration=(last - first) / speed, plants=plants)


def sample_times(duration: float, rate: int = SAMPLES_PER_SECOND) -> list[float]:
    """The times of a clip's poses, both ends included."""
    count = max(1, math.ceil(duration * rate - _COUNT_ROUNDING))
    return [lerp(0.0, duration, index / count) for index in range(count + 1)]


def joined(clips: Sequence[Clip]) -> Clip:
    """Clips of one skeleton in sequence, each carrying on from where the last one's hips ended."""
    return reduce(_followed_by, clips)


def _followed_by(first: Clip, second: Clip) -> Clip:
    seam, opening = first.poses[-1], second.poses[0]
    shift, gaps = seam.hips - opening.hips, opening.turns_to(seam)
    duration = first.duration + second.duration

    def pose_at(time: float) -> Pose:
        if time <= first.duration:
            return first.sample(time)
        pose = second.sample(time - first.duration)
        if (closed := ease(progress(time - first.duration, 0.0, _JOIN_SECONDS))) == 1.0:
            return Pose(pose.hips + shift, pose.rotations, pose.curls)
        rotations = tuple(
            gap.slerp(Quaternion(), closed) @ rotation
            for gap, rotation in zip(gaps, pose.rotations, strict=True)
        )
        return Pose(pose.hips + shift, rotations, pose.curls)

    held = {p.limb.name: p for p in first.plants if p.end >= first.duration - SAME_TIME}
    plants = list(first.plants)
    for plant in second.plants:
        start = plant.start + first.duration
        if plant.start <= SAME_TIME and (earlier := held.get(plant.limb.name)):
            plants.remove(earlier)  # one hold, across the seam
            start = earlier.start
        plants.append(plant._replace(start=start, end=plant.end + first.duration))
    poses = tuple(pose_at(time) for time in sample_times(duration))
    return Clip(f"{first.name} + {second.name}", poses, duration, first.leg_length, tuple(plants))
