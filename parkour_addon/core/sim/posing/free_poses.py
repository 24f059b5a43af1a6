"""Poses of moves that the capsule carries, with no targets to meet."""

import math

from mathutils import Quaternion

from ...animation.humanoid import CHEST, HIPS, SPINE, UPPER_CHEST
from ...animation.pose import Pose
from ...geometry import UP, clamp, decay, lerp, yaw_rotation
from ..inputs import STEP
from ..state import State
from ..stride import travel_angle

_STRAFE_SECONDS = 0.25
_WIDEST_TWIST = math.radians(80.0)


class Strafe:
    """Turns the legs to the way of travel while the chest keeps to the view."""

    def __init__(self) -> None:
        self._twist = 0.0

    def twisted(self, pose: Pose, state: State) -> Pose:
        angle = clamp(travel_angle(state)[0], -_WIDEST_TWIST, _WIDEST_TWIST)
        self._twist = lerp(angle, self._twist, decay(STEP, _STRAFE_SECONDS))
        if abs(self._twist) < 1e-4:
            return pose
        rotations = list(pose.rotations)
        rotations[HIPS] = yaw_rotation(self._twist) @ rotations[HIPS]
        for joint in (SPINE, CHEST, UPPER_CHEST):
            rotations[joint] = Quaternion(UP, -self._twist / 4) @ rotations[joint]
        return pose._replace(rotations=tuple(rotations))
