"""Works out, before a move plays, for how long a limb can stay on a spot."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from mathutils import Quaternion, Vector

from ..arrays import Floats, true_spans, yawed
from ..geometry import yaw_rotation
from . import ik
from .blend import FASTEST_JOINT
from .humanoid import Limb
from .matching import RootPath
from .pins import Pin
from .track import Track

# How far the body may turn over a planted foot or hand before the ankle or the wrist looks wrong.
_WIDEST_FOOT_TWIST, _WIDEST_HAND_TWIST = math.radians(25.0), math.radians(75.0)
_STRAIGHTEST_KNEE = math.radians(16.0)  # the body does not follow a leg, so it keeps some spare
_FASTEST_BEND = FASTEST_JOINT * 0.82  # radians a second: blends and IK add some of their own


@dataclass(frozen=True)
class PinFitter:
    track: Track
    path: RootPath
    sag: Vector  # how far the shoulders sink when the feet hang free

    def unpinned(self, limb: Limb, sample: int) -> Vector:
        """Where the path alone takes the palm or the sole."""
        moment = self.path.moment_of(sample)
        return moment.hips + yaw_rotation(moment.yaw) @ self.track.contact_from_hips(limb, sample)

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
        samples = max(samples[0], self.path.first), samples[1]
        pin = Pin(limb, 0.0, 0.0, point, tilt, yaw)
        span = slice(samples[0] - self.path.first, samples[1] - self.path.first + 1)
        bends = self._bends(pin, span)
        if not (runs := true_spans(self._followable(pin, span, bends))):
            return None
        first, after = max(runs, key=lambda run: run[1] - run[0])
        start, end = samples[0] + first, samples[0] + after - 1
        return pin._replace(
            start=self.path.time_of(start),
            end=self.path.time_of(end),
            arrival=point - self.unpinned(limb, start),
            departure=point - self.unpinned(limb, end),
            bends=(float(bends[first]), float(bends[after - 1])),
        )

    @cached_property
    def _table(self) -> Floats:
        """For each moment of the path: the hips, the yaw and the freedom of the feet."""
        return np.array([(*each.hips[:], each.yaw, each.freedom) for each in self.path.moments])

    def _bends(self, pin: Pin, span: slice) -> Floats:
        """Of the knee or the elbow, with the limb on its spot."""
        table, (roots, ends) = self._table[span], self.track.limb_ends[pin.limb.name]
        roots, ends = roots[self.path.first :][span], ends[self.path.first :][span]
        roots = table[:, :3] + yawed(roots + table[:, 4:] * self.sag[:], table[:, 3])
        ends = yawed(ends, table[:, 3] if pin.yaw is None else pin.yaw)
        ends = ends @ np.array(pin.tilt.to_matrix()).T + pin.point[:]
        upper, lower = self.track.skeleton.bone_lengths(pin.limb)
        cosines = (np.square(ends - roots).sum(axis=1) - upper**2 - lower**2) / (2 * upper * lower)
        bends: Floats = np.arccos(np.clip(cosines, -1.0, 1.0))
        return bends

    def _followable(self, pin: Pin, span: slice, bends: Floats) -> list[bool]:
        """For each sample, whether the limb can be on its spot without its joint snapping."""
        straightest = _STRAIGHTEST_KNEE if pin.limb.is_leg else ik.STRAIGHTEST
        fits = (bends >= straightest) & (bends <= ik.DEEPEST_BEND)
        if pin.yaw is not None:
            widest = _WIDEST_FOOT_TWIST if pin.limb.is_leg else _WIDEST_HAND_TWIST
            fits &= np.abs(self._table[span, 3] - pin.yaw) <= widest
        flags: list[bool] = fits.tolist()
        snaps = np.abs(np.diff(bends)) > _FASTEST_BEND * np.diff(self.path.times[span])
        for before in np.flatnonzero(snaps):
            flags[before + 1] &= not flags[before]
        return flags
