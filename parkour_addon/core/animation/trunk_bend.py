"""The ways in which a trunk gives way: the whole body moves, and the back and the neck bow."""

import math

from mathutils import Quaternion, Vector

from .humanoid import CHEST, HIPS, NECK, PARENTS, ROLES, SPINE
from .pose import Figure

RETURN_SECONDS = 0.35  # in which a trunk that gave way returns to the clip
# How readily each joint bends, beside 1 for moving the whole body, in 1/m². With these, the body
# moves by a tenth of a push on the head.
SUPPLENESS = {SPINE: 10.0, CHEST: 15.0, NECK: 60.0}
DEEPEST_BOW = math.radians(35.0)  # of each of them


def _descends(joint: int, ancestor: int) -> bool:
    return joint == ancestor or (joint != HIPS and _descends(PARENTS[joint], ancestor))


CARRIED = {bow: [j for j in range(len(ROLES)) if _descends(j, bow)] for bow in SUPPLENESS}


def bow_at(figure: Figure, joint: int, bow: Vector) -> None:
    """Turns a joint, and all that it carries, by a rotation vector."""
    positions, rotations, turn = figure.positions, figure.rotations, Quaternion(bow)
    pivot = positions[joint]
    for each in CARRIED[joint]:
        positions[each] = pivot + turn @ (positions[each] - pivot)
        rotations[each] = turn @ rotations[each]
