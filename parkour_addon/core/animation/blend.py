"""Inertialized transitions: the old pose coasts to rest while the gap to the new one closes."""

import math
from collections.abc import Container

from mathutils import Quaternion, Vector

from ..geometry import ease
from .humanoid import LIMBS, ROLES, Limb
from .ik import DEEPEST_BEND
from .pose import Pose
from .skeleton import Skeleton

_COAST_SECONDS = 0.04  # the time constant with which the old pose's own motion dies away
_ROUNDING = 1e-9  # seconds: a sum of steps may fall this short of the duration
FASTEST_JOINT = math.radians(1560.0)  # per second: about the fastest that a person's joint turns
_HINGES = {limb.lower: limb.hinge for limb in LIMBS.values()}
_LIMB_OF = {joint: limb for limb in LIMBS.values() for joint in range(limb.upper, limb.end + 1)}
# Knees and elbows come first, since holding one back turns its neighbours.
_LIMITING_ORDER = [
    (joint, _LIMB_OF.get(joint))
    for joint in sorted(range(len(ROLES)), key=lambda j: j not in _HINGES)
]


class Transition:
    def __init__(self, before: Pose, last: Pose, step: float, duration: float) -> None:
        """`before` and `last` are the two latest poses shown, `step` seconds apart."""
        self._last, self._duration = last, duration
        self._elapsed = 0.0
        steps = _COAST_SECONDS / step
        self._drift = (last.hips - before.hips) * steps
        self._spins = [
            rotation_vector(earlier.conjugated() @ later) * steps
            for earlier, later in zip(before.rotations, last.rotations, strict=True)
        ]
        for joint, hinge in _HINGES.items():
            # Coasting must not take a knee or an elbow past straight, or past its deepest bend.
            bend = max(0.0, rotation_vector(last.rotations[joint]).dot(hinge))
            opening = -self._spins[joint].dot(hinge)
            if opening > bend:
                self._spins[joint] *= bend / opening
            elif -opening > (room := max(0.0, DEEPEST_BEND - bend)):
                self._spins[joint] *= room / -opening

    @property
    def done(self) -> bool:
        return self._elapsed >= self._duration - _ROUNDING

    def advance(self, step: float, target: Pose) -> Pose:
        self._elapsed += step
        if self.done:
            return target
        coasted = 1.0 - math.exp(-self._elapsed / _COAST_SECONDS)
        pairs = zip(self._last.rotations, self._spins, strict=True)
        old = Pose(
            self._last.hips + self._drift * coasted,
            tuple([rotation @ Quaternion(spin * coasted) for rotation, spin in pairs]),
            self._last.curls,
        )
        return old.mixed(target, ease(self._elapsed / self._duration))


def rate_limited(
    skeleton: Skeleton, last: Pose, pose: Pose, step: float, exempt: Container[Limb] = ()
) -> Pose:
    """The joint speed limiter: a joint that would turn too fast lags, and catches up later."""
    most = FASTEST_JOINT * step
    least_cosine = math.cos(most / 2)
    before, rotations = last.rotations, list(pose.rotations)
    for joint, limb in _LIMITING_ORDER:
        cosine = abs(before[joint].dot(rotations[joint]))
        if cosine < least_cosine and limb not in exempt:
            held = before[joint].slerp(rotations[joint], most / (2 * math.acos(cosine)))
            if limb and joint == limb.lower:
                _keep_aim(skeleton, limb, rotations, held)
            rotations[joint] = held
    return Pose(pose.hips, tuple(rotations), pose.curls)


def _keep_aim(
    skeleton: Skeleton, limb: Limb, rotations: list[Quaternion], bend: Quaternion
) -> None:
    """Turns the rest of a limb so that another bend only changes how far it reaches."""
    upper, lower = skeleton.offsets[limb.lower], skeleton.offsets[limb.end]
    wanted = rotations[limb.lower]
    swing = (upper + bend @ lower).rotation_difference(upper + wanted @ lower)
    rotations[limb.upper] = rotations[limb.upper] @ swing
    rotations[limb.end] = (swing @ bend).conjugated() @ wanted @ rotations[limb.end]


def rotation_vector(rotation: Quaternion) -> Vector:
    axis, angle = rotation.to_axis_angle()
    return axis * math.remainder(angle, math.tau)
