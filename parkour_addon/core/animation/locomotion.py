"""Idle, walk and run, blended by the speed really travelled."""

from dataclasses import dataclass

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
        walk, run = (clip.stride / clip.duration for clip in (self.walk, self.run))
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

    def bears_weight(self, foot: Limb, speed: float, phase: float) -> bool:
        spans = [
            max(
                ((p.start / clip.duration, p.end / clip.duration) for p in plants),
                key=lambda s: s[1] - s[0],
            )
            for clip in (self.walk, self.run)
            if (plants := [plant for plant in clip.plants if plant.limb.name == foot.name])
        ]
        if not spans:
            return False
        start, end = (
            lerp(*pair, self._shares(speed)[1]) for pair in zip(spans[0], spans[-1], strict=True)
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
