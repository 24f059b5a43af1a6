"""Finds the floor and the soles. Joints and skin are upright, and relative to the rig's origin."""

from collections.abc import Mapping

import numpy as np
from mathutils import Vector
from numpy.typing import NDArray

from ...core.animation.humanoid import REFERENCE_JOINTS
from ...core.animation.skeleton import NO_SOLE, REFERENCE, Sole

Points = NDArray[np.float32]

# In leg lengths.
_ANKLE_HEIGHT = REFERENCE_JOINTS["left_foot"].z / REFERENCE.leg_length
_HIGHEST_ANKLE = 0.4  # heels and stylised boots
_FOOT_REACH = 0.9  # skin further from the ankle is not the foot's
_FLOOR_SLACK = 0.005  # soles this near to the origin were modelled to stand on it
# A rounded shoe touches the floor short of its ends. These are the runs of its usual tilts.
_HEEL_RUN, _TOE_RUN = 2.5, 1.0


def left_foot_skin(joints: Mapping[str, Vector], skin: Points) -> Points:
    """The skin below the ankle."""
    ankle = joints["left_foot"]
    below = skin[skin[:, 2] < ankle.z]
    near = np.linalg.norm(below - np.array(ankle), axis=1) < _leg(joints) * _FOOT_REACH
    return below.compress(near, axis=0)


def between_the_feet(joints: Mapping[str, Vector], foot: Points) -> Vector:
    """The point on the floor."""
    ankles, leg = joints["left_foot"].lerp(joints["right_foot"], 0.5), _leg(joints)
    lowest_joint = min(ankles.z, joints.get("left_toes", ankles).z)
    if len(foot):
        soles = float(foot[:, 2].min())
        floor = 0.0 if abs(soles) < leg * _FLOOR_SLACK else soles
    elif ankles.z >= 0.0 and lowest_joint <= leg * _HIGHEST_ANKLE:
        floor = 0.0
    else:
        floor = min(lowest_joint, ankles.z - leg * _ANKLE_HEIGHT)
    return Vector((ankles.x, ankles.y, floor))


def measure_sole(foot: Points, origin: Vector, metres_per_unit: float) -> Sole:
    if not len(foot):
        return NO_SOLE
    _, ahead, height = ((foot - np.array(origin)) * metres_per_unit).T
    return Sole(
        float((-ahead - height * _HEEL_RUN).max()), float((ahead - height * _TOE_RUN).max())
    )


def _leg(joints: Mapping[str, Vector]) -> float:
    return (joints["left_upper_leg"] - joints["left_foot"]).length
