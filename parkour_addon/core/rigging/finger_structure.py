"""Finds a hand's fingers by their places, whatever their bones are called."""

from statistics import median

from mathutils import Vector

from ..animation.humanoid import FINGERS
from .bone_names import finger_roles
from .bone_tree import BoneTree

_FINGERS = FINGERS[1:]
_LONGEST_THUMB = 0.88  # of the other fingers' reach


def digits(tree: BoneTree, hand: str) -> list[list[str]]:
    """The unbranched runs of two or more bones that end in a tip."""
    runs = []
    for tip in tree.family(hand):
        if tip == hand or tree.children[tip]:
            continue
        run = [tip]
        for bone in reversed(tree.between(hand, tip)):
            if len(tree.children[bone]) > 1:
                break
            run.insert(0, bone)
        if len(run) > 1:
            runs.append(run)
    return runs


def map_fingers(tree: BoneTree, side: str, hand: str, forward: Vector) -> dict[str, str]:
    runs = digits(tree, hand)
    if len(runs) < 2:  # a single run is as likely to hold a weapon
        return {}
    tips = {run[-1]: tree.heads[run[-1]] - tree.heads[hand] for run in runs}
    along = sum(tips.values(), Vector()).normalized()
    runs = sorted(runs, key=lambda run: tips[run[-1]].dot(along))[-len(_FINGERS) - 1 :]
    shortest, *others = (tips[run[-1]].dot(along) for run in runs)

    named, thumbwards = {}, forward
    if len(runs) > len(_FINGERS) or shortest < median(others) * _LONGEST_THUMB:
        named["thumb"] = thumb = runs.pop(0)
        along = sum((tips[run[-1]] for run in runs), Vector()).normalized()
        thumbwards = tips[thumb[-1]] - tips[thumb[-1]].project(along)
    runs = [_from_the_knuckle(tree, hand, run) for run in runs]
    runs.sort(key=lambda run: -tree.heads[run[0]].dot(thumbwards))
    named.update(zip(_FINGERS if len(runs) > 1 else ("middle",), runs, strict=False))
    return {
        role: bone
        for finger, run in named.items()
        for role, bone in zip(finger_roles(side, finger), run, strict=False)
    }


def _from_the_knuckle(tree: BoneTree, hand: str, run: list[str]) -> list[str]:
    starts_in_palm = len(run) > 3 and tree.distance(hand, run[0]) < tree.distance(run[0], run[1])
    return run[1:] if starts_in_palm else run
