"""Finds the pairs of bone chains that could be arms or legs, and rates each.

Every piece of evidence is a fault: (measured - a human's) / the spread between rigs, as a z-score
is. A reading's oddness sums them so that no single fault rules it out.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ..geometry import angle_between
from .bone_tree import BoneTree
from .bone_words import name_evidence
from .finger_structure import digits

LEG, ARM = ("upper_leg", "lower_leg", "foot"), ("upper_arm", "lower_arm", "hand")

_TWIN_TOLERANCE = 0.2  # of a bone's length: how much it may differ from its twin
_TWIN_SLACK = 0.01  # of the armature's extent: added to that, for very short bones
_SHORTEST_LIMB = 0.1  # of the armature's extent: shorter chains are fingers or face bones
_CLOSEST_TWINS = 0.05  # of their reach: chains that end nearer together are copies of one limb
_LONGEST_CHAIN = 12  # bones: further ones are fingers, or belong to a rope
_LATEST_ROOT = 4  # bones before a limb's first: collar bones, and their helpers
_MOST_TWISTS = 3  # bones along a forearm or a shin
_MOST_READINGS = 6  # of one pair of chains, which bounds the work
_SHORTEST_BONE = 0.2  # of a limb's length: the elbow or knee is never nearer to an end
_MOST_FOLDED = math.radians(100.0)  # no rest pose bends an elbow or a knee further
_KINK = math.radians(10.0)  # a bone this far off its limb's line counts as one fault
_BENT_FOOT = math.radians(25.0)  # the least angle from a shin to its toes
_BESIDE = 0.3  # of a forearm or a shin: a twist bone is no further from its line
_IN_THE_PALM = 0.2  # of the arm's length: the bone that fingers hang from is this near to the wrist
_NEAR_THE_END = 0.8  # of a forearm or a shin: a joint beyond this is the wrist or the ankle
_MOST_OF_THE_SKIN = 95  # per cent: the rest may be a weapon

# What evidence of the yes-or-no kind adds to the oddness.
_NAME = 1.5  # for each name that is hair's or a helper's, and less for each that is the joint's
_NO_SKIN = 8.0
_NO_END, _NO_DIGITS = 0.5, 1.5  # no hand or foot; no fingers or toes
_TWIST = 0.4  # for each bone that is passed over
_OFF_THE_HAND = 3.0  # fingers branch off before the wrist, or long after it

_Chains = tuple[list[str], list[str]]


class LimbPair(NamedTuple):
    fork: str  # the bone that both limbs hang from
    chains: _Chains  # from under the fork, and on to the tips
    places: tuple[int, ...]  # in the chains: shoulder, elbow and any wrist, or hip, knee and ankle
    joints: tuple[tuple[Vector, Vector], ...]  # all three, on both limbs
    length: float
    oddness: float

    def bones(self, joint: int) -> tuple[str, str]:
        first, second = self.chains
        return first[self.places[joint]], second[self.places[joint]]

    def middle(self, joint: int) -> Vector:
        first, second = self.joints[joint]
        return first.lerp(second, 0.5)

    @property
    def across(self) -> Vector:
        first, second = self.joints[0]
        return (second - first).normalized()

    @property
    def all_bones(self) -> frozenset[str]:
        return frozenset(chain[place] for chain in self.chains for place in self.places)


def oddness_of(faults: Iterable[float]) -> float:
    return sum(2.0 * math.log1p(fault * fault / 2.0) for fault in faults)


def limb_pairs(tree: BoneTree, parts: tuple[str, str, str]) -> list[LimbPair]:
    """The likeliest readings of each pair of chains, as `LEG` or as `ARM`."""
    found = []
    for fork, children in tree.children.items():
        starts = [child for child in children if tree.children[child]]
        pairs = {frozenset((own, twin)) for own in starts if (twin := _twin(tree, own, starts))}
        for first, second in sorted(map(sorted, pairs)):
            readings = (
                reading
                for chains in _matched(tree, first, second, _LONGEST_CHAIN)
                for reading in _readings(tree, fork, chains, parts)
            )
            best: dict[frozenset[str], LimbPair] = {}
            for reading in sorted(readings, key=lambda each: each.oddness):
                best.setdefault(reading.all_bones, reading)
            found += list(best.values())[:_MOST_READINGS]
    return found


def end_bone(tree: BoneTree, upper: str, lower: str) -> str | None:
    """The hand or foot of a limb, if any bone is near to where that would be."""
    end = tree.end_of(upper, lower)
    nearest = min(tree.family(lower), key=lambda bone: (tree.heads[bone] - end).length)
    is_far = tree.distance(lower, nearest) > (end - tree.heads[lower]).length * _NEAR_THE_END
    return nearest if is_far else None


def _is_stump(tree: BoneTree, upper: str, lower: str) -> bool:
    """Whether nothing but twist bones hangs from `lower`."""
    line = tree.end_of(upper, lower) - tree.heads[lower]
    offsets = [tree.heads[bone] - tree.heads[lower] for bone in tree.family(lower)]
    is_straight = all(each.cross(line).length < line.length_squared * _BESIDE for each in offsets)
    return is_straight and len(offsets) <= _MOST_TWISTS + 1 and not end_bone(tree, upper, lower)


def _twin(tree: BoneTree, own: str, others: list[str]) -> str | None:
    """The sibling that mirrors it best. Lengths, unlike positions, agree in any rest pose."""
    parent = tree.bones[own].parent or own

    def likeness(other: str) -> float:
        mismatch = abs(tree.distance(parent, own) - tree.distance(parent, other))
        return _likeness(tree, own, other, _LONGEST_CHAIN) - mismatch

    return max((other for other in others if other != own), key=likeness, default=None)


def _alike_children(tree: BoneTree, own: str, first: str, second: str) -> dict[str, float]:
    """The children of `second` that could be the twin of `own`, with the length that they share."""
    found = {}
    for other in tree.children[second]:
        short, long = sorted((tree.distance(first, own), tree.distance(second, other)))
        if long - short <= long * _TWIN_TOLERANCE + tree.extent * _TWIN_SLACK:
            # A mismatch counts against a chain, so that each finger pairs with its own twin.
            found[other] = short - (long - short) * 4
    return found


def _likeness(tree: BoneTree, first: str, second: str, depth: int) -> float:
    """The length of the longest two chains from these bones whose links are alike."""
    lengths = (
        shared + _likeness(tree, own, other, depth - 1)
        for own in (tree.children[first] if depth > 1 else ())
        for other, shared in _alike_children(tree, own, first, second).items()
    )
    return max((0.0, *lengths))


def _matched(tree: BoneTree, first: str, second: str, depth: int) -> Iterator[_Chains]:
    """Each chain from `first` with its twin from `second`, for as far as they are alike."""
    has_ended = True
    for own in tree.children[first] if depth > 1 else ():
        if alike := _alike_children(tree, own, first, second):
            rated = (
                (tree.moves_skin(own) == tree.moves_skin(each), shared + rest, each)
                for each, shared in alike.items()
                for rest in (_likeness(tree, own, each, depth - 1),)
            )
            for owns, others in _matched(tree, own, max(rated)[2], depth - 1):
                has_ended = False
                yield [first, *owns], [second, *others]
    if has_ended:
        yield [first], [second]


def _readings(
    tree: BoneTree, fork: str, chains: _Chains, parts: tuple[str, str, str]
) -> Iterator[LimbPair]:
    """Picks the joints from among collar bones, twist bones, fingers and toes."""
    count = len(chains[0])
    for places in (*combinations(range(count), 3), *combinations(range(count), 2)):
        if places[0] > _LATEST_ROOT:
            continue
        sides = [[chain[place] for place in places] for chain in chains]
        if len(places) == 2 and not any(_is_stump(tree, *bones) for bones in sides):
            continue
        own, other = (
            [*(tree.heads[bone] for bone in bones), tree.end_of(*bones[:2])][:3] for bones in sides
        )
        upper, lower = own[1] - own[0], own[2] - own[1]
        length = upper.length + lower.length
        if (
            length > tree.extent * _SHORTEST_LIMB
            and min(upper.length, lower.length) > length * _SHORTEST_BONE
            and angle_between(upper, lower) < _MOST_FOLDED
            and min((own[j] - other[j]).length for j in (0, 2)) > length * _CLOSEST_TWINS
        ):
            pair = LimbPair(fork, chains, places, tuple(zip(own, other, strict=True)), length, 0.0)
            yield pair._replace(oddness=_oddness(tree, pair, parts))


def _oddness(tree: BoneTree, pair: LimbPair, parts: tuple[str, str, str]) -> float:
    chain, places, length = pair.chains[0], pair.places, pair.length
    points = [tree.heads[bone] for bone in chain]
    root, middle, end = (joint[0] for joint in pair.joints)
    upper, lower, has_end = middle - root, end - middle, len(places) == 3
    width = (pair.joints[0][1] - root).length / length
    mirrored = end - (end - pair.middle(0)).project(pair.across) * 2.0
    reaches = (
        _reach(tree, last, own_end, own_end - own_middle)
        for last, own_middle, own_end in zip(pair.bones(-1), *pair.joints[1:], strict=True)
    )
    reach = min(reaches) / length
    faults = [
        math.log(lower.length / upper.length / 0.95) / 0.25,
        # Twist bones lie along their limb, and collar bones and feet do not.
        angle_between(upper, points[places[0] + 1] - root) / _KINK,
        angle_between(lower, end - points[places[2] - 1]) / _KINK if has_end else 0.0,
        angle_between(upper, lower) / math.radians(35.0),
        # A stump's skin may take in the hand, or stop at the wrist.
        max(0.0, reach - (0.45 if has_end else 0.6), -reach - 0.05) / 0.13,
        (mirrored - pair.joints[2][1]).length / length / 0.4,
    ]
    # A bone before the limb that lies along it is part of the limb.
    before = (root - points[places[0] - 1]).dot(upper.normalized()) / length if places[0] else 0.0
    extra = _NO_END * (not has_end) + _TWIST * (places[-1] - places[0] + 1 - len(places))
    if parts is LEG:
        faults += [before / 0.12, max(0.0, 0.1 - width) / 0.04]
        toes = (tree.heads[bone] - end for bone in tree.children[chain[places[-1]]])
        has_digits = any(angle_between(lower, each) > _BENT_FOOT for each in toes)
    else:
        # A shoulder is at the side of the chest, and a collar bone begins near its middle.
        trunk = np.concatenate([tree.bones[bone].skin for bone in tree.lineage(pair.fork)[-2:]])
        sideways = trunk @ pair.across[:]
        chest = float(np.ptp(sideways)) / length if len(sideways) else 0.0
        faults += [math.log(width / 0.7) / 0.42, max(0.0, 0.7 - width / max(chest, width)) / 0.12]
        runs = digits(tree, chain[places[-1]])
        palms = (tree.heads[tree.lineage(run[0])[-2]] for run in runs)
        has_digits = sum((palm - end).length < length * _IN_THE_PALM for palm in palms) > 1
        is_past = any(_has_fingers(tree, bone) for bone in chain[: places[-1]])
        extra += _OFF_THE_HAND * (is_past or (len(runs) > 2 and not has_digits))
    extra += _NO_DIGITS * (not (has_end and has_digits))
    for place, part in zip(places, parts, strict=False):
        extra -= _NAME * name_evidence(chain[place], part)
    return oddness_of(faults) + extra + _NO_SKIN * (not tree.moves_skin(chain[places[1]]))


def _has_fingers(tree: BoneTree, bone: str) -> bool:
    return sum(tree.bones[run[0]].parent == bone for run in digits(tree, bone)) > 2


def _reach(tree: BoneTree, last: str, end: Vector, along: Vector) -> float:
    """How far the limb goes on past its wrist or ankle."""
    direction = along.normalized()
    if len(skin := tree.skin_under(last)):
        return float(np.percentile((skin - end[:]) @ direction[:], _MOST_OF_THE_SKIN))
    return max(0.0, *((tree.heads[bone] - end).dot(direction) for bone in tree.family(last)))
