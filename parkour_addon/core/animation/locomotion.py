"""Idle, walk and run, blended by the speed really travelled."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from ..geometry import lerp, progress
from .clip import Clip
from .humanoid import Limb
from .pose import Pose


@dataclass(frozen=True, eq=False)
class Locomotion:
    """Walk and run both begin on the left foot."""

    idle: Clip
    walk: Clip
    run: Clip

    def _shares(self, speed: float) -> tuple[float, float]:
        """How far `speed` is from standing to the walk's own, and from that to the run's."""
        walk, run = self.walk.stride / self.walk.duration, self.run.stride / self.run.duration
        return progress(speed, 0.0, walk), progress(speed, walk, run)

    def cycles_per_second(self, speed: float) -> float:
        """The rate at which the blended stride covers the ground, so that feet do not skate."""
        walking, running = self._shares(speed)
        if walking < 1.0:
            return 1.0 / self.walk.duration
        return speed / lerp(self.walk.stride, self.run.stride, running)

    def pose(self, speed: float, phase: float, clock: float) -> Pose:
        walking, running = self._shares(speed)
        if running >= 1.0:
            return self.run.sample(phase * self.run.duration)
        walk = self.walk.sample(phase * self.walk.duration)
        if running > 0.0:
            return walk.mixed(self.run.sample(phase * self.run.duration), running)
        return self.idle.sample(clock % self.idle.duration).mixed(walk, walking)

    @cached_property
    def _stances(self) -> dict[str, list[tuple[float, ...]]]:
        """Each foot's longest plant in the walk and in the run, as phases."""
        found = defaultdict[str, list[tuple[float, ...]]](list)
        for clip in (self.walk, self.run):
            longest = {p.limb.name: p for p in sorted(clip.plants, key=lambda p: p.end - p.start)}
            for name, plant in longest.items():
                found[name].append((plant.start / clip.duration, plant.end / clip.duration))
        return found

    def bears_weight(self, foot: Limb, speed: float, phase: float) -> bool:
        spans, running = self._stances[foot.name], self._shares(speed)[1]
        if not spans:
            return False
        start, end = (
            lerp(spans[0][0], spans[-1][0], running),
            lerp(spans[0][1], spans[-1][1], running),
        )
        return (phase - start) % 1.0 <= end - start

    def phase_on(self, foot: Limb, speed: float) -> float:
        """The phase at which the body passes over `foot`."""
        phases = [
            (plant.start + plant.end) / 2 / clip.duration
            for clip in (self.walk, self.run)
            for plant in clip.plants
            if plant.limb.name == foot.name
        ]
        return lerp(phases[0], phases[-1], self._shares(speed)[1]) % 1.0 if phases else 0.0
