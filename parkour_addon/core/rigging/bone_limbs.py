"""Finds the pairs of chains that could be arms or legs, and the joints in each."""

import math
from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

from ..geometry import angle_between
from .bone_fingers import digits
from .bone_tree import BoneTree

_TWIN_TOLERANCE = 0.2  # of a bone's length
_TWIN_SLACK = 0.01  # of the armature's extent
_SHORTEST_LIMB = 0.08  # of the armature's extent
_MOST_PAIRS = 12
_LONGEST_CHAIN = 14  # bones: further ones are tips, or belong to a rope
_MOST_FOLDED = math.radians(100.0)
_KINK = math.radians(10.0)


class Twins(NamedTuple):
    """Two chains with the same bone lengths, which leave one parent."""

    fork: str
    chains: tuple[list[str], list[str]]


class LimbPair(NamedTuple):
    twins: Twins
    places: tuple[int, int, int]  # in the chains: shoulder, elbow, wrist, or hip, knee, ankle
    length: float
    oddness: float  # 0 for a human's proportions

    def bones(self, joint: int) -> tuple[str, str]:
        first, second = self.twins.chains
        return first[self.places[joint]], second[self.places[joint]]


def find_twins(tree: BoneTree) -> list[Twins]:
    """The pairs that reach furthest. Lengths, unlike positions, agree in any rest pose."""
    heads = list(tree.heads.values())
    extent = max(((head - heads[0]).length for head in heads), default=0.0)
    found = []
    for fork, children in tree.children.items():
        for first, second in combinations([c for c in children if tree.children[c]], 2):
            _, *chains = _matched(tree, first, second, extent * _TWIN_SLACK, _LONGEST_CHAIN)
            reach = tree.distance(chains[0][0], chains[0][-1])
            apart = tree.distance(chains[0][-1], chains[1][-1])
            if len(chains[0]) > 2 and reach > extent * _SHORTEST_LIMB and apart > reach * 0.05:
                found.append((reach, Twins(fork, (chains[0], chains[1]))))
    found.sort(key=lambda each: -each[0])
    return [twins for _, twins in found[:_MOST_PAIRS]]


def _matched(
    tree: BoneTree, first: str, second: str, slack: float, depth: int
) -> tuple[float, list[str], list[str]]:
    """The longest two chains from these bones whose links are alike, with their length."""
    best: tuple[float, list[str], list[str]] = (0.0, [], [])
    for own, other in product(tree.children[first], tree.children[second]) if depth > 1 else ():
        short, long = sorted((tree.distance(first, own), tree.distance(second, other)))
        if long - short <= long * _TWIN_TOLERANCE + slack:
            length, owns, others = _matched(tree, own, other, slack, depth - 1)
            # Taking off the mismatch pairs each finger with its own twin.
            if (length := length + short - (long - short)) > best[0]:
                best = (length, owns, others)
    return best[0], [first, *best[1]], [second, *best[2]]


def as_limbs(tree: BoneTree, twins: Twins, are_legs: bool) -> LimbPair | None:
    """Picks three joints from among collar bones, twist bones, fingers and toes."""
    return min(_readings(tree, twins, are_legs), key=lambda pair: pair.oddness, default=None)


def _readings(tree: BoneTree, twins: Twins, are_legs: bool) -> Iterator[LimbPair]:
    chain, twin = twins.chains
    points = [tree.heads[bone] for bone in chain]
    has_fingers = [len(digits(tree, b)) > 1 and len(tree.children[b]) > 1 for b in chain]
    for root, middle, end in combinations(range(len(chain)), 3):
        upper, lower = points[middle] - points[root], points[end] - points[middle]
        length = upper.length + lower.length
        if min(upper.length, lower.length) <= length * 0.2:
            continue
        if angle_between(upper, lower) > _MOST_FOLDED:
            continue
        beyond = (points[-1] - points[end]).length / length
        width = tree.distance(chain[root], twin[root]) / length
        faults = [
            math.log(lower.length / upper.length / 0.95) / 0.25,
            # Twist bones lie along their limb, and collar bones and feet do not.
            angle_between(upper, points[root + 1] - points[root]) / _KINK,
            angle_between(lower, points[end] - points[end - 1]) / _KINK,
            max(0.0, beyond - 0.45) / 0.15,
        ]
        if are_legs:
            faults += [(points[root] - points[0]).project(upper).length / length / 0.15]
            faults += [max(0.0, 0.1 - width) / 0.04]
        else:
            faults += [(width - 0.68) / 0.25, 0.0 if has_fingers[end] else 1.5]
        oddness = sum(fault * fault for fault in faults)
        yield LimbPair(twins, (root, middle, end), length, oddness)
