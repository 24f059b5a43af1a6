"""Checks a finished bone map against the body, and says what looks wrong."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
from mathutils import Vector

from ..animation.humanoid import SIDES
from ..geometry import angle_between
from .bone_tree import BoneTree
from .limb_structure import ARM, LEG

_MOST_STOOP = math.radians(55.0)  # between the legs and the back; more is an animal's pose
_LOWER_SHARES = (0.5, 1.8)  # the length of a forearm or a shin, over that of the bone above it
_MOST_LOPSIDED = 1.25  # one limb's length over its twin's
_HIGHEST_ANKLE = 0.25  # of the height from the ankles to the head, above the lowest skin


def joint_of(tree: BoneTree, bones: Mapping[str, str], side: str, part: str) -> Vector:
    """A hand or foot that the map lacks is at the end of its limb."""
    if (role := f"{side}_{part}") in bones:
        return tree.heads[bones[role]]
    upper, lower, _ = ARM if part == "hand" else LEG
    return tree.end_of(bones[f"{side}_{upper}"], bones[f"{side}_{lower}"])


def middle_of(tree: BoneTree, bones: Mapping[str, str], part: str) -> Vector:
    left, right = (joint_of(tree, bones, side, part) for side, _ in SIDES)
    return left.lerp(right, 0.5)


def stands_on_all_fours(tree: BoneTree, bones: Mapping[str, str]) -> bool:
    if not all(f"{side}_{part}" in bones for part in (*LEG[:2], ARM[0]) for side, _ in SIDES):
        return False
    feet, pelvis, shoulders = (middle_of(tree, bones, part) for part in (LEG[2], LEG[0], ARM[0]))
    return angle_between(pelvis - feet, shoulders - pelvis) > _MOST_STOOP


def doubts_about(tree: BoneTree, bones: Mapping[str, str]) -> Iterator[str]:
    """For a map with every role that is required."""
    for limb, parts in (("arm", ARM), ("leg", LEG)):
        lengths = []
        for side, _ in SIDES:
            root, middle, end = (joint_of(tree, bones, side, part) for part in parts)
            upper, lower = (middle - root).length, (end - middle).length
            names = ", ".join(f'"{bones[r]}"' for p in parts if (r := f"{side}_{p}") in bones)
            lengths.append(upper + lower)
            if not upper * _LOWER_SHARES[0] < lower < upper * _LOWER_SHARES[1]:
                yield f"Its {side} {limb} ({names}) bends far from its middle."
            elif len(tree.skin) and not tree.moves_skin(bones[f"{side}_{parts[1]}"]):
                yield f"Its {side} {limb} ({names}) moves none of the skin."
        if max(lengths) > min(lengths) * _MOST_LOPSIDED:
            yield f"One of its {limb}s is much longer than the other."

    arms, legs = (
        joint_of(tree, bones, "right", part) - joint_of(tree, bones, "left", part)
        for part in (ARM[0], LEG[0])
    )
    if arms.dot(legs) < 0.0:
        yield "Its left arm is on the side of its right leg."
    ankles, head = middle_of(tree, bones, "foot"), tree.heads[bones["head"]]
    up = head - ankles
    if (head - middle_of(tree, bones, "upper_arm")).dot(up) < -up.length_squared * 0.05:
        yield f'Its head ("{bones["head"]}") is below its shoulders.'
    depths = (np.array(ankles) - tree.skin) @ up[:]
    if depths.max(initial=0.0) > up.length_squared * _HIGHEST_ANKLE:
        yield "Its legs end far above the lowest of its skin."
