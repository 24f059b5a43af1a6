"""Rates how near a pose is to standing, and makes a rest pose from a clip's nearest frames."""

import math
from collections.abc import Mapping, Sequence

from mathutils import Matrix, Quaternion, Vector

from ..animation.humanoid import SIDES
from ..geometry import angle_between
from .bone_tree import BoneTree
from .map_doubts import joint_of, middle_of

Stance = Mapping[str, Matrix]  # of bones in armature space: a pose that stands in for the rest pose

STANDING = 1.2  # the worst rating of a pose that can serve as it is
ON_ITS_FEET = 4.7  # and of one that can be straightened into such a pose
_NEAR_THE_BEST = 0.3  # a frame that is rated this much worse counts for a third as much
_FOOT_DOWN = 0.02  # of the leg's length: so does an ankle this far above its usual lowest
_LOWEST_TENTH = 10

# How far each measure gets in a pose that still serves.
_BENT_KNEE, _BENT_ELBOW = math.radians(35.0), math.radians(100.0)
_STOOP, _LEAN = math.radians(25.0), math.radians(20.0)
_STRIDE, _UNEVEN_FEET = 0.3, 0.1  # of the leg's length


def slouch(tree: BoneTree, bones: Mapping[str, str], up: Vector | None = None) -> float:
    """0 for a figure that is upright on straight legs, with its feet side by side.

    A rest pose may lie along any axis, so it is rated with no `up`.
    """
    ankles, pelvis, shoulders = (
        middle_of(tree, bones, part) for part in ("foot", "upper_leg", "upper_arm")
    )
    legs = pelvis - ankles

    def across(part: str) -> Vector:
        return joint_of(tree, bones, "right", part) - joint_of(tree, bones, "left", part)

    def bend(side: str, *parts: str) -> float:
        root, middle, end = (joint_of(tree, bones, side, part) for part in parts)
        return angle_between(middle - root, end - middle)

    ahead = legs.cross(across("upper_leg")).normalized()
    if not (legs.length > 0.0 and ahead.length > 0.0):
        return math.inf
    measures = (
        *(bend(side, "upper_leg", "lower_leg", "foot") / _BENT_KNEE for side, _ in SIDES),
        *(bend(side, "upper_arm", "lower_arm", "hand") / _BENT_ELBOW for side, _ in SIDES),
        angle_between(legs, shoulders - pelvis) / _STOOP,
        angle_between(shoulders - ankles, up) / _LEAN if up else 0.0,
        abs(across("foot").dot(ahead)) / legs.length / _STRIDE,
        abs(across("foot").dot(up or legs.normalized())) / legs.length / _UNEVEN_FEET,
    )
    return math.hypot(*measures)


def standing_stance(
    stances: Sequence[Stance],
    trees: Sequence[BoneTree],
    bones: Mapping[str, str],
    up: Vector,
    front: Vector,
) -> Stance:
    """The mean of the frames that are nearest to standing, straightened, with its feet flat.

    A take may never stand still, but its strides to the left and to the right cancel out.
    """
    ratings = [slouch(tree, bones, up) for tree in trees]
    weights = [math.exp((min(ratings) - each) / _NEAR_THE_BEST) for each in ratings]
    tree, best = trees[0], ratings.index(min(ratings))
    to_front = [
        Quaternion(up, _yaw(_right(each, bones, up), front.cross(up), up)) for each in trees
    ]

    def mean_turn(name: str, shares: Sequence[float]) -> Quaternion:
        pairs = zip(to_front, stances, strict=True)
        return _mean([back @ stance[name].to_quaternion() for back, stance in pairs], shares)

    turns = {name: mean_turn(name, weights) for name in tree.bones}

    def head(name: str) -> Vector:
        if (parent := tree.bones[name].parent) is None:
            return to_front[best] @ trees[best].heads[name]
        offset = trees[best].heads[name] - trees[best].heads[parent]
        return head(parent) + turns[parent] @ (
            stances[best][parent].to_quaternion().inverted() @ offset
        )

    def swing(name: str, way: Vector, wanted: Vector) -> None:
        for each in tree.family(name):
            turns[each] = way.rotation_difference(wanted) @ turns[each]

    def middle(part: str) -> Vector:
        return head(bones[f"left_{part}"]).lerp(head(bones[f"right_{part}"]), 0.5)

    back = head(bones.get("neck", bones["head"])) - middle("upper_leg")
    for root in (name for name, bone in tree.bones.items() if bone.parent is None):
        swing(root, back, up)
    for each in tree.family(bones["head"]):  # which looked ahead however the back leant
        turns[each] = mean_turn(each, weights)
    lift = 0.0
    for side, _ in SIDES:
        thigh, shin = bones[f"{side}_upper_leg"], bones[f"{side}_lower_leg"]
        swing(thigh, head(shin) - head(thigh), -up)
        if (foot := bones.get(f"{side}_foot")) is None:
            continue
        swing(shin, head(foot) - head(shin), -up)
        heights = [each.heads[foot].dot(up) for each in trees]
        floor, leg = (
            sorted(heights)[len(heights) // _LOWEST_TENTH],
            (head(foot) - head(thigh)).length,
        )
        down = [math.exp(-abs(height - floor) / leg / _FOOT_DOWN) for height in heights]
        for each in tree.family(foot):
            turns[each] = mean_turn(each, down)
        lift = floor - head(foot).dot(up)
    shift = up * lift - (middle("upper_leg") - middle("upper_leg").project(up))
    return {
        name: Matrix.LocRotScale(head(name) + shift, turn, None) for name, turn in turns.items()
    }


def _right(tree: BoneTree, bones: Mapping[str, str], up: Vector) -> Vector:
    across = tree.heads[bones["right_upper_leg"]] - tree.heads[bones["left_upper_leg"]]
    return across - across.project(up)


def _yaw(start: Vector, end: Vector, up: Vector) -> float:
    return math.atan2(start.cross(end).dot(up), start.dot(end))


def _mean(turns: Sequence[Quaternion], weights: Sequence[float]) -> Quaternion:
    chief, total = turns[weights.index(max(weights))], Quaternion((0.0, 0.0, 0.0, 0.0))
    for turn, weight in zip(turns, weights, strict=True):
        total = total + turn * math.copysign(weight, turn.dot(chief))
    return total.normalized()
