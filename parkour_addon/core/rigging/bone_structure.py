"""Maps a humanoid by its hierarchy and its joint positions, whatever its bones are called."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from statistics import median
from typing import NamedTuple

from mathutils import Vector

from ..animation.humanoid import SIDES
from ..geometry import angle_between
from .bone_names import finger_roles, side_in_name
from .bone_tree import BoneTree

_TWIN_TOLERANCE = 0.2  # of a bone's length: how much it may differ from its twin
_TWIN_SLACK = 0.01  # of the armature's extent: added to that, for very short bones
_SHORTEST_LIMB = 0.08  # of the armature's extent: shorter chains are fingers or face bones
_CLOSEST_TWINS = 0.05  # of their reach: chains that end nearer together are copies of one limb
_MOST_PAIRS = 12  # every two are tried as arms and legs, so this bounds the work
_LONGEST_CHAIN = 14  # bones: further ones are tips, or belong to a rope
_SHORTEST_BONE = 0.2  # of a limb's length: the elbow or knee is never nearer to an end
_MOST_FOLDED = math.radians(100.0)  # no rest pose bends an elbow or a knee further
_KINK = math.radians(10.0)  # a bone this far off its limb's line counts as one fault
_ARM_SHARES = (0.3, 2.2)  # of the leg's length: the shortest and the longest arms
_CLEAR_TOES, _CLEAR_KNEES = 0.04, 0.02  # of the leg's length: a lead that shows which way is front
_LONGEST_NECK_BONE = 0.42  # of the torso's length
_LOWEST_NECK = 0.35  # of the torso's length, below the shoulders
_UPRIGHT_NECK = 0.7  # the least cosine between a neck bone and straight up
_FINGERS = ("index", "middle", "ring", "little")
_LONGEST_THUMB = 0.88  # of the other fingers' reach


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


def _find_twins(tree: BoneTree) -> list[Twins]:
    """The pairs that reach furthest. Lengths, unlike positions, agree in any rest pose."""
    heads = list(tree.heads.values())
    extent = max(((head - heads[0]).length for head in heads), default=0.0)
    found = []
    for fork, children in tree.children.items():
        for first, second in combinations([c for c in children if tree.children[c]], 2):
            _, *chains = _matched(tree, first, second, extent * _TWIN_SLACK, _LONGEST_CHAIN)
            reach = tree.distance(chains[0][0], chains[0][-1])
            apart = tree.distance(chains[0][-1], chains[1][-1])
            is_limb = len(chains[0]) > 2 and reach > extent * _SHORTEST_LIMB
            if is_limb and apart > reach * _CLOSEST_TWINS:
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
            # A mismatch counts against a chain, so that each finger pairs with its own twin.
            if (length := length + short - (long - short)) > best[0]:
                best = (length, owns, others)
    return best[0], [first, *best[1]], [second, *best[2]]


def _as_limbs(tree: BoneTree, twins: Twins, are_legs: bool) -> LimbPair | None:
    """Picks three joints from among collar bones, twist bones, fingers and toes."""
    return min(_readings(tree, twins, are_legs), key=lambda pair: pair.oddness, default=None)


def _readings(tree: BoneTree, twins: Twins, are_legs: bool) -> Iterator[LimbPair]:
    chain, twin = twins.chains
    points = [tree.heads[bone] for bone in chain]
    has_fingers = [len(_digits(tree, b)) > 1 and len(tree.children[b]) > 1 for b in chain]
    for root, middle, end in combinations(range(len(chain)), 3):
        upper, lower = points[middle] - points[root], points[end] - points[middle]
        length = upper.length + lower.length
        if min(upper.length, lower.length) <= length * _SHORTEST_BONE:
            continue
        if angle_between(upper, lower) > _MOST_FOLDED:
            continue
        beyond = (points[-1] - points[end]).length / length
        width = tree.distance(chain[root], twin[root]) / length
        # Each fault is (measured - a human's) / the spread between rigs, as a z-score is.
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


def map_by_structure(tree: BoneTree, likely_front: Vector) -> dict[str, str]:
    """Empty without two arms and two legs. `likely_front` decides if the bones show no front."""
    limbs = _choose_limbs(tree)
    if limbs is None:
        return {}
    legs, arms = limbs
    up = (tree.middle(*arms.bones(0)) - tree.middle(*legs.bones(2))).normalized()
    forward = _front(tree, legs, up, likely_front)
    right = forward.cross(up)

    found = _trunk(tree, legs, arms, up)
    for side, sign in SIDES:
        for pair, parts in ((legs, "upper_leg lower_leg foot"), (arms, "upper_arm lower_arm hand")):
            chain = max(
                pair.twins.chains,
                key=lambda each: tree.heads[each[pair.places[0]]].dot(right) * sign,
            )
            for part, place in zip(parts.split(), pair.places, strict=True):
                found[f"{side}_{part}"] = chain[place]
            if pair is arms and pair.places[0] > 0:
                found[f"{side}_shoulder"] = chain[0]
        if toes := _toes(tree, found[f"{side}_foot"], forward, legs.length):
            found[f"{side}_toes"] = toes
        found |= map_fingers(tree, side, found[f"{side}_hand"], forward)
    return found


def spread_spine(bones: Sequence[str]) -> dict[str, str]:
    """Shares the three roles of the back among any number of bones, lowest first."""
    if len(bones) > 3:
        bones = (bones[0], bones[(len(bones) - 1) // 2], bones[-1])
    return dict(zip(("spine", "chest", "upper_chest"), bones, strict=False))


def _choose_limbs(tree: BoneTree) -> tuple[LimbPair, LimbPair] | None:
    twins = _find_twins(tree)
    all_legs = [pair for each in twins if (pair := _as_limbs(tree, each, are_legs=True))]
    all_arms = [pair for each in twins if (pair := _as_limbs(tree, each, are_legs=False))]
    bodies = [(legs, arms) for legs, arms in product(all_legs, all_arms) if _fit(tree, legs, arms)]
    return min(bodies, key=lambda body: _oddness(tree, *body), default=None)


def _fit(tree: BoneTree, legs: LimbPair, arms: LimbPair) -> bool:
    """The arms branch off further from the root than the legs do, and from the same trunk."""
    above_arms = tree.lineage(arms.twins.fork)
    return (
        arms.twins.fork not in tree.lineage(legs.twins.fork)
        and above_arms[0] == tree.lineage(legs.twins.fork)[0]
        and not any(chain[0] in above_arms for chain in legs.twins.chains)
        and _ARM_SHARES[0] < arms.length / legs.length < _ARM_SHARES[1]
    )


def _oddness(tree: BoneTree, legs: LimbPair, arms: LimbPair) -> float:
    """Long limbs count for much, so that hair, skirts and fingers lose to the real ones."""
    proportion = math.log(arms.length / legs.length / 0.7) / 0.3
    adrift = (tree.heads[legs.twins.fork] - tree.middle(*legs.bones(0))).length / legs.length
    faults = legs.oddness + arms.oddness + proportion**2 + (adrift / 0.3) ** 2
    return math.log1p(faults) - math.log(legs.length**2 * arms.length)


def _front(tree: BoneTree, legs: LimbPair, up: Vector, likely: Vector) -> Vector:
    """Goes by the toes, then by words for left and right, then by the bend of the knees."""
    first, second = legs.bones(0)
    ahead = up.cross(tree.heads[second] - tree.heads[first]).normalized()  # if `first` is the left
    ankles = tree.middle(*legs.bones(2))
    toes = (tree.middle(*(chain[-1] for chain in legs.twins.chains)) - ankles).dot(ahead)
    knees = (tree.middle(*legs.bones(1)) - ankles.lerp(tree.middle(first, second), 0.5)).dot(ahead)
    signs = (
        toes if abs(toes) > legs.length * _CLEAR_TOES else 0.0,
        side_in_name(second) - side_in_name(first),
        knees if abs(knees) > legs.length * _CLEAR_KNEES else 0.0,
        likely.dot(ahead),
    )
    return ahead * math.copysign(1.0, next(filter(None, signs), 1.0))


def _toes(tree: BoneTree, foot: str, forward: Vector, leg_length: float) -> str | None:
    def lead(bone: str) -> float:
        return (tree.heads[bone] - tree.heads[foot]).dot(forward)

    toes = max(tree.children[foot], key=lead, default=None)
    return toes if toes and lead(toes) > leg_length * _CLEAR_TOES else None


def _trunk(tree: BoneTree, legs: LimbPair, arms: LimbPair, up: Vector) -> dict[str, str]:
    pelvis, shoulders = tree.middle(*legs.bones(0)), tree.middle(*arms.bones(0))
    top = arms.twins.fork
    fork = tree.common_ancestor(legs.twins.fork, top)
    assert fork is not None

    def remoteness(bone: str) -> float:
        return (tree.heads[bone] - pelvis).length / legs.length

    # Some rigs hang their thighs from the spine, and some hang spine and pelvis from a root.
    hips = min(reversed(tree.lineage(fork)), key=lambda b: remoteness(b) + 0.05 * (b != fork))
    back = [*tree.between(hips, top), top]
    if remoteness(hips) > remoteness(legs.twins.fork) + 0.5:
        hips = legs.twins.fork

    neck = _neck_and_head(tree, arms, up, (shoulders - pelvis).length)
    if len(neck) == 1 and len(back) > 1 and (tree.heads[top] - shoulders).dot(up) > 0.0:
        neck.insert(0, back.pop())  # the collar bones hang from the neck
    found = {"hips": hips, **spread_spine(back)}
    if neck:
        found["head"] = neck[-1]
    if len(neck) > 1:
        found["neck"] = neck[0]
    return found


def _neck_and_head(tree: BoneTree, arms: LimbPair, up: Vector, torso: float) -> list[str]:
    shoulders = tree.middle(*arms.bones(0))

    def height(bone: str) -> float:
        """Less for a bone that is off the body's axis, as a backpack is."""
        offset = tree.heads[bone] - shoulders
        return offset.dot(up) - offset.cross(up).length

    collars = [chain[0] for chain in arms.twins.chains]
    starts = [bone for bone in tree.children[arms.twins.fork] if bone not in collars]
    starts = [bone for bone in starts if height(bone) > -torso * _LOWEST_NECK]
    if not starts:
        return []
    line = [max(starts, key=lambda bone: max(map(height, tree.family(bone))))]
    while children := tree.children[line[-1]]:
        following = max(children, key=lambda bone: (len(list(tree.family(bone))), height(bone)))
        step = tree.heads[following] - tree.heads[line[-1]]
        is_straight_up = step.length * _UPRIGHT_NECK < step.dot(up) <= torso * _LONGEST_NECK_BONE
        is_face = len(children) > (1 if len(line) > 1 else 3)
        is_tip = not tree.children[following] and len(line) > 1
        if is_face or is_tip or not is_straight_up:
            break
        line.append(following)
    return line


def _digits(tree: BoneTree, hand: str) -> list[list[str]]:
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
    runs = _digits(tree, hand)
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
