"""Works out, before a move plays, for how long a limb can stay on a spot."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from mathutils import Quaternion, Vector

from ..geometry import yaw_rotation
from . import ik
from .blend import FASTEST_JOINT
from .humanoid import Limb
from .matching import RootPath
from .pins import Pin
from .track import Track, true_spans

# How far the body may turn over a planted foot or hand before the ankle or the wrist looks wrong.
_WIDEST_FOOT_TWIST, _WIDEST_HAND_TWIST = math.radians(25.0), math.radians(75.0)
_FASTEST_BEND = FASTEST_JOINT * 0.9  # radians a second: just under the joint speed limiter


@dataclass(frozen=True, slots=True)
class PinFitter:
    track: Track
    path: RootPath
    sag: Vector  # how far the shoulders sink when the feet hang free

    def unpinned(self, limb: Limb, sample: int) -> Vector:
        """Where the path alone takes the palm or the sole."""
        return self._carried(self.track.contacts[limb.name][sample], sample)

    def rotation(self, pin: Pin, sample: int) -> Quaternion:
        """Of the hand or foot, on its spot."""
        yaw = self.path.moment_of(sample).yaw
        played = self.track.figures[sample].rotations[pin.limb.end]
        return pin.turned(yaw, yaw_rotation(yaw) @ played)

    def fit(
        self,
        limb: Limb,
        samples: tuple[int, int],
        point: Vector,
        tilt: Quaternion,
        yaw: float | None = None,
    ) -> Pin | None:
        """The pin, cut to the longest stretch of `samples` in which the limb can follow it."""
        pin = Pin(limb, 0.0, 0.0, point, tilt, yaw)
        span = range(samples[0], samples[1] + 1)
        if not (runs := true_spans(list(self._followable(pin, span)))):
            return None
        first, after = max(runs, key=lambda run: run[1] - run[0])
        start, end = span[first], span[after - 1]
        return pin._replace(
            start=self.path.time_of(start),
            end=self.path.time_of(end),
            arrival=point - self.unpinned(limb, start),
            departure=point - self.unpinned(limb, end),
            bends=(self._bend(pin, start), self._bend(pin, end)),
        )

    def _carried(self, point: Vector, sample: int) -> Vector:
        moment = self.path.moment_of(sample)
        return moment.hips + yaw_rotation(moment.yaw) @ (point - self.track.hips[sample])

    def _bend(self, pin: Pin, sample: int) -> float:
        """Of the knee or the elbow, with the limb on its spot."""
        skeleton, limb = self.track.skeleton, pin.limb
        end = pin.point - self.rotation(pin, sample) @ skeleton.contact_offset(limb)
        sag = self.sag * self.path.moment_of(sample).freedom
        root = self._carried(self.track.figures[sample].positions[limb.upper] + sag, sample)
        return ik.bend_for(skeleton, limb, (end - root).length)

    def _followable(self, pin: Pin, samples: range) -> Iterator[bool]:
        """For each sample, whether the limb can be on its spot without its joint snapping."""
        widest = _WIDEST_FOOT_TWIST if pin.limb.is_leg else _WIDEST_HAND_TWIST
        last: tuple[float, float] | None = None
        for sample in samples:
            bend, time = self._bend(pin, sample), self.path.time_of(sample)
            smooth = last is None or abs(bend - last[0]) <= _FASTEST_BEND * (time - last[1])
            twist = 0.0 if pin.yaw is None else abs(pin.yaw - self.path.moment_of(sample).yaw)
            fits = smooth and twist <= widest and ik.STRAIGHTEST <= bend <= ik.DEEPEST_BEND
            last = (bend, time) if fits else None
            yield fits
