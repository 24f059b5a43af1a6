"""Fits a clip to a body of other proportions, so that planted feet stay planted."""

from dataclasses import replace

from mathutils import Quaternion, Vector

from ..geometry import RIGHT, UP
from . import ik
from .clip import Clip
from .humanoid import FEET, HIPS, Limb
from .pose import Figure, Pose
from .skeleton import Skeleton

_ALIKE = 1e-4  # in leg lengths: bodies that differ by less are scaled copies of each other


def retarget(clip: Clip, source: Skeleton, target: Skeleton) -> Clip:
    """Travel grows with the legs. Planted feet are then corrected for the other proportions."""
    scaled = clip.retargeted(target.leg_length)
    fit = _Fit(source, target)
    if fit.is_uniform:
        return scaled
    fitted = clip.retargeted(source.leg_length).with_poses(
        lambda pose, time: fit.pose(pose, [_planted(clip, foot, time) for foot in FEET])
    )
    return replace(scaled, poses=fitted.poses)


def _planted(clip: Clip, foot: Limb, time: float) -> float:
    """1 during a plant, fading to 0 around it."""
    plants = (plant for plant in clip.plants if plant.limb.name == foot.name)
    return max((clip.planted(plant, time) for plant in plants), default=0.0)


def _pelvis(skeleton: Skeleton) -> Vector:
    """From the hips' joint, which rigs put anywhere, to the point between the legs' roots."""
    return skeleton.offsets[FEET[0].upper].lerp(skeleton.offsets[FEET[1].upper], 0.5)


class _Fit:
    """Its vectors are the differences between the target and a scaled copy of the source."""

    def __init__(self, source: Skeleton, target: Skeleton) -> None:
        self._source, self._target = source, target
        self._scale = scale = target.leg_length / source.leg_length
        self._pelvis = _pelvis(target) - _pelvis(source) * scale
        self._balls = [target.contact_offset(f) - source.contact_offset(f) * scale for f in FEET]
        self._heels = [target.heel_offset(f) - source.heel_offset(f) * scale for f in FEET]
        self._lift = UP * -self._balls[0].z
        self._stances = [
            RIGHT * (target.offsets[f.upper] - source.offsets[f.upper] * scale - self._pelvis).x
            for f in FEET
        ]
        knee = target.offsets[FEET[0].lower] - source.offsets[FEET[0].lower] * scale
        extras = (self._pelvis, knee, *self._balls, *self._heels, *self._stances)
        self.is_uniform = all(each.length < target.leg_length * _ALIKE for each in extras)

    def pose(self, pose: Pose, planted: list[float]) -> Pose:
        hips = pose.hips * self._scale + self._lift - pose.rotations[HIPS] @ self._pelvis
        moved = pose._replace(hips=hips)
        if not any(planted):
            return moved
        original, figure = Figure(self._source, pose), Figure(self._target, moved)
        for index, foot in enumerate(FEET):
            if planted[index] > 0.0:
                ankle = original.positions[foot.end] * self._scale + self._lift
                ankle += self._stances[index] + self._roll(index, figure.rotations[foot.end])
                ik.reach(figure, foot, figure.positions[foot.end].lerp(ankle, planted[index]))
        return figure.pose()

    def _roll(self, index: int, rotation: Quaternion) -> Vector:
        """How much further a longer foot carries its ankle, as it tips on its ball or heel."""
        ball, heel = self._target.contact_offset(FEET[index]), self._target.heel_offset(FEET[index])
        pivots = self._balls if (rotation @ (ball - heel)).z < 0.0 else self._heels
        tipped = rotation @ pivots[index]
        return (rotation @ UP).rotation_difference(UP) @ tipped - tipped
