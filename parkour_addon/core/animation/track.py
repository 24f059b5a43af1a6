"""Where a clip takes the body, worked out once so that planning a move needs no poses."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
from mathutils import Quaternion, Vector

from ..arrays import Bools, Floats, true_spans
from ..geometry import FORWARD, clamp
from .clip import SAMPLES_PER_SECOND, Clip, Plant, Surface, sample_times
from .humanoid import FEET, HIPS, LIMBS, UPPER_CHEST, Limb
from .limb_colliders import trunk_colliders, usual_skull
from .mass import centre_of_mass
from .pose import Figure
from .skeleton import Skeleton

_STEPPED_OFF = 0.15  # metres at size 1, below its last step
_BRISKEST_JOINT = math.radians(1300.0)  # per second: it leaves room for IK, under the limiter
_ON_THE_FLOOR = 0.02  # metres at size 1, from a sole
_BRIEFEST_FLIGHT, _SURE_FLIGHT = 0.04, 0.45  # seconds; a longer one has to be seen to fall
_PULLING = 0.3  # m/s at size 1
_FALLING = 4.0  # m/s² at size 1


class Track:
    """Lists run parallel to `times`, in the clip's own space."""

    def __init__(self, clip: Clip, skeleton: Skeleton, rate: int = SAMPLES_PER_SECOND) -> None:
        self.clip, self.skeleton = clip, skeleton
        self.times = sample_times(clip.duration, rate)
        self.poses = [clip.sample(time) for time in self.times]
        self.figures = [Figure(skeleton, pose) for pose in self.poses]
        self.hips = [figure.positions[HIPS] for figure in self.figures]
        self.contacts = {
            limb.name: [figure.contact_point(limb) for figure in self.figures]
            for limb in LIMBS.values()
        }
        # The hips may rock back in a crouch; the root only ever advances.
        self.advance = list(accumulate((hips.y for hips in self.hips), max))
        soles = zip(*(self.contacts[foot.name] for foot in FEET), strict=True)
        self.lowest: list[float] = [min(left.z, right.z) for left, right in soles]

    @property
    def last(self) -> int:
        return len(self.times) - 1

    @cached_property
    def centres_of_mass(self) -> list[Vector]:
        return [centre_of_mass(figure) for figure in self.figures]

    @cached_property
    def centres(self) -> Floats:
        """Of mass, from the hips."""
        return np.array(
            [
                (centre - hips)[:]
                for centre, hips in zip(self.centres_of_mass, self.hips, strict=True)
            ]
        )

    @cached_property
    def trunk_colliders(self) -> Floats:
        """For each sample and each sphere: its centre from the centre of mass, and its radius."""
        return np.array(
            [
                [(*(at - centre)[:], radius) for at, radius in trunk_colliders(figure)]
                for figure, centre in zip(self.figures, self.centres_of_mass, strict=True)
            ]
        )

    @cached_property
    def limb_ends(self) -> dict[str, tuple[Floats, Floats]]:
        """The shoulder or hip, from the hips; and the wrist or ankle, from the palm or sole."""
        joints = np.array([[at[:] for at in figure.positions] for figure in self.figures])
        return {
            name: (
                joints[:, limb.upper] - joints[:, HIPS],
                joints[:, limb.end] - [point[:] for point in self.contacts[name]],
            )
            for name, limb in LIMBS.items()
        }

    @cached_property
    def on_hands(self) -> Bools:
        return self._during([plant for plant in self.clip.plants if not plant.limb.is_leg])

    @cached_property
    def pulling(self) -> Bools:
        """While the hands hold on, and the clip rises briskly."""
        rising = np.gradient([hips.z for hips in self.hips], self.times)
        pulling: Bools = self.on_hands & (rising > _PULLING * self.skeleton.size)
        return pulling

    @cached_property
    def flights(self) -> list[tuple[int, int]]:
        """The samples at which the body leaves the level, and those at which it touches again."""
        size, free = self.skeleton.size, ~self._during(self.clip.plants)
        if not self.on_hands[0]:  # a shuffle or a slipping step is no plant, but is no flight
            steps = (self.arrival(p).z for p in self.clip.plants if p.surface is Surface.FLOOR)
            floor = next(steps, self.lowest[0])
            free &= np.abs(np.array(self.lowest) - floor) > _ON_THE_FLOOR * size
        heights = self.centres[:, 2] + [hips.z for hips in self.hips]

        def flies(start: int, end: int) -> bool:
            seconds = self.times[end] - self.times[start]
            bulge = heights[start : end + 1].mean() - (heights[start] + heights[end]) / 2
            falls = bulge > _FALLING * size * seconds**2 / 12
            return seconds > _BRIEFEST_FLIGHT and (seconds < _SURE_FLIGHT or falls)

        spans = ((max(0, a - 1), min(b, self.last)) for a, b in true_spans(free.tolist()))
        return [span for span in spans if flies(*span)]

    @cached_property
    def quickest(self) -> Floats:
        """The least time in which the joints could turn through the clip up to each sample."""
        poses = [pose.rotations for pose in self.poses]
        cosines = [min(map(abs, map(Quaternion.dot, *pair))) for pair in pairwise(poses)]
        turned: Floats = np.cumsum(2 * np.arccos(np.minimum([1.0, *cosines], 1.0)))
        return turned / _BRISKEST_JOINT

    def rise(self, sample: int) -> float:
        """The upward speed of the centre of mass."""
        before, after = max(0, sample - 1), min(sample + 1, self.last)
        low, high = (self.hips[each].z + self.centres[each, 2] for each in (before, after))
        return float(high - low) / (self.times[after] - self.times[before])

    def _during(self, plants: Sequence[Plant]) -> Bools:
        flags = np.zeros(len(self.times), bool)
        for plant in plants:
            flags[self.index(plant.start) : self.index(plant.end) + 1] = True
        return flags

    def index(self, time: float) -> int:
        return round(clamp(time / self.clip.duration, 0.0, 1.0) * self.last)

    def arrival(self, plant: Plant) -> Vector:
        """Where the palm or the sole is when the plant begins."""
        return self.contacts[plant.limb.name][self.index(plant.start)]

    def contact_from_hips(self, limb: Limb, index: int) -> Vector:
        return self.contacts[limb.name][index] - self.hips[index]

    def trunk_from_hips(self, index: int) -> list[Vector]:
        """The centres of the pelvis, the chest and the skull."""
        figure = self.figures[index]
        # A big head makes way for what it meets, so it counts here as an ordinary one.
        skull = usual_skull(figure)
        points = (figure.positions[HIPS], figure.positions[UPPER_CHEST], skull)
        return [point - self.hips[index] for point in points]

    @property
    def half_turn(self) -> float:
        """Of a clip that turns round: halfway through, it faces the side that it turns to."""
        facing = self.figures[self.last * 3 // 5].rotations[HIPS] @ FORWARD
        return math.copysign(math.pi, -facing.x)

    @property
    def final_floor(self) -> float:
        """The height of the ground on which the clip ends, or of its feet if they have left it."""
        if (final := self.clip.final_step) is None:
            return self.lowest[-1]
        floor: float = self.contacts[final.limb.name][self.index((final.start + final.end) / 2)].z
        has_left = self.lowest[-1] < floor - _STEPPED_OFF * self.skeleton.size
        return self.lowest[-1] if has_left else floor
