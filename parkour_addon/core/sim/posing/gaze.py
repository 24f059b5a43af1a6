"""Turns the head to a point, and the trunk too when the hands are free."""

import math

from mathutils import Quaternion, Vector

from ...animation.humanoid import CHEST, HEAD, HIPS, NECK, SPINE, UPPER_CHEST
from ...animation.pose import Figure, Pose, local_rotations
from ...animation.skeleton import Skeleton
from ...geometry import (
    FORWARD,
    RIGHT,
    UP,
    Placement,
    clamp,
    decay,
    ease,
    flat,
    lerp,
    shortest_turn,
    yaw_of,
    yaw_rotation,
)
from ..inputs import STEP
from ..state import State

WIDEST_LOOK = math.radians(130.0)  # from straight ahead, with the trunk's help
_WIDEST_NECK, _STEEPEST = math.radians(70.0), math.radians(60.0)
_OVER_ONE_SHOULDER = math.radians(215.0)  # until a target is this far round, the side is kept
_BEHIND = math.radians(20.0)  # how far the line between the two shoulders is off the middle
_TURN_SECONDS, _FOLLOW_SECONDS = 0.45, 0.12
_FASTEST = math.radians(500.0)  # a second
# How much of the turn each joint and those under it have made: with the trunk, and without.
_SHARES = {SPINE: (0.12, 0.0), CHEST: (0.28, 0.0), UPPER_CHEST: (0.45, 0.0), NECK: (0.7, 0.45)}


def look_angle(yaw: float) -> float:
    """What is nearly straight behind is looked at over the left shoulder."""
    return _BEHIND + shortest_turn(_BEHIND, yaw)


class Gaze:
    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton = skeleton
        self._weight = self._trunk = 0.0
        self._yaw = self._pitch = 0.0  # of the look, from the way that the body faces
        self._facing = 0.0

    def aimed(self, pose: Pose, state: State, has_free_hands: bool) -> Pose:
        target, change = state.held.gaze, STEP / _TURN_SECONDS
        if target is None and not self._weight:
            return pose
        figure = Figure(self._skeleton, pose)
        if not self._weight:
            self._trunk = float(has_free_hands)
        self._trunk = clamp(self._trunk + (change if has_free_hands else -change * 2), 0.0, 1.0)
        if target is not None:
            local = Placement(state.position, state.yaw).to_local(Vector(target))
            self._follow(local - figure.positions[HEAD], state.yaw)
        self._weight = clamp(self._weight + (-change if target is None else change), 0.0, 1.0)

        own, weight, trunk = figure.rotations[HEAD] @ FORWARD, ease(self._weight), ease(self._trunk)
        widest = lerp(_WIDEST_NECK, WIDEST_LOOK, trunk)
        yaw = (clamp(self._yaw, -widest, widest) - yaw_of(own)) * weight
        pitch = (self._pitch - _pitch_of(own)) * weight
        # A body that is upside down has no left or right to look to.
        upright = clamp((figure.rotations[HIPS] @ UP).z * 2, 0.0, 1.0)
        turned, nod = list(figure.rotations), yaw_rotation(yaw_of(own)) @ RIGHT
        for joint in range(SPINE, HEAD + 1):
            with_trunk, without = _SHARES.get(joint, (1.0, 1.0))
            turn = yaw_rotation(yaw * lerp(without, with_trunk, trunk) * upright)
            turned[joint] = turn @ Quaternion(nod, pitch * without * upright) @ turned[joint]
        rotations = list(pose.rotations)
        rotations[SPINE : HEAD + 1] = local_rotations(turned)[SPINE : HEAD + 1]
        return pose._replace(rotations=tuple(rotations))

    def _follow(self, way: Vector, facing: float) -> None:
        yaw, pitch = look_angle(yaw_of(way)), clamp(_pitch_of(way), -_STEEPEST, _STEEPEST)
        if self._weight:
            # The eyes stay on the target while the body turns under them.
            last = self._yaw - shortest_turn(self._facing, facing)
            if abs(same_side := last + shortest_turn(last, yaw)) < _OVER_ONE_SHOULDER:
                yaw = same_side
            kept, most = decay(STEP, _FOLLOW_SECONDS), _FASTEST * STEP
            yaw = clamp(lerp(yaw, last, kept), last - most, last + most)
            pitch = lerp(pitch, self._pitch, kept)
        self._yaw, self._pitch, self._facing = yaw, pitch, facing


def _pitch_of(direction: Vector) -> float:
    return math.atan2(direction.z, flat(direction).length)
