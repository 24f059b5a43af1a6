"""Maps a humanoid by its hierarchy, its joints, its skin and any telling words in its names."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ..animation.humanoid import SIDES
from ..geometry import angle_between
from .bone_tree import BoneTree
from .bone_words import name_evidence, side_in_name
from .finger_structure import map_fingers
from .limb_structure import ARM, LEG, LimbPair, end_bone, limb_pairs, oddness_of

_MOST_PAIRS = 24  # of legs, and of arms: every two are tried as a body, so this bounds the work
_ARM_SHARES = (0.3, 2.2)  # of the leg's length: the shortest and the longest arms
_NO_HEAD = 6.0  # what that adds to a body's oddness
_ODD, _MOST_ODD = 15.0, 20.0  # a body that is doubted, and one that is no body
_CLOSE_CALL = 1.2  # in oddness: another reading this near to the best one could be the right one
_CLEAR_TOES, _CLEAR_KNEES = 0.04, 0.02  # of the leg's length: a lead that shows which way is front
_SHOE = 0.35  # of the skin's height from the sole to the knee
_LONGEST_NECK_BONE = 0.42  # of the torso's length
_LOWEST_NECK = 0.35  # of the torso's length, below the shoulders
_AS_WIDE = 0.65  # of the head's width: a neck is slimmer
_UPRIGHT_NECK = 0.55  # the least cosine between a neck bone and straight up
_BOWED_NECK = 0.2  # the same, where no other bone could be meant


class Shape(NamedTuple):
    bones: dict[str, str]  # role -> bone
    doubts: tuple[str, ...] = ()


class _Body(NamedTuple):
    legs: LimbPair
    arms: LimbPair

    @property
    def up(self) -> Vector:
        return (self.arms.middle(0) - self.legs.middle(2)).normalized()

    @property
    def torso(self) -> float:
        return (self.arms.middle(0) - self.legs.middle(0)).length


def map_by_structure(tree: BoneTree, likely_front: Vector) -> Shape:
    """Empty without two arms and two legs. `likely_front` decides if the bones show no front."""
    likeliest = (
        sorted(limb_pairs(tree, parts), key=lambda pair: pair.oddness)[:_MOST_PAIRS]
        for parts in (LEG, ARM)
    )
    bodies = (body for body in map(_Body._make, product(*likeliest)) if _fits(tree, body))
    rated = sorted(((_oddness(tree, body), body) for body in bodies), key=lambda each: each[0])
    if not rated or rated[0][0] > _MOST_ODD:
        return Shape({})
    least, body = rated[0]
    doubts = [
        _close_call(best, rival, limbs)
        for oddness, other in rated[1:]
        for best, rival, limbs in zip(body, other, _Body._fields, strict=True)
        if oddness < least + _CLOSE_CALL and rival.all_bones != best.all_bones
    ][:1]
    if least > _ODD:
        doubts.append("Its proportions are far from a human's.")
    if (forward := _front(tree, body)) is None:
        ahead = body.up.cross(body.legs.across).normalized()
        forward = ahead * math.copysign(1.0, likely_front.dot(ahead))
        doubts.append("Nothing shows which way it faces. If it runs backwards, use Swap Sides.")

    found = _trunk(tree, body)
    for side, sign in SIDES:
        for pair, parts in zip(body, (LEG, ARM), strict=True):
            is_second = pair.across.dot(forward.cross(body.up)) * sign > 0.0
            chain = pair.chains[is_second]
            bones = [chain[place] for place in pair.places]
            # One limb of a pair may have the hand or foot that the other lacks.
            bones += filter(None, [(len(bones) < len(parts) and end_bone(tree, *bones)) or None])
            found |= {f"{side}_{part}": bone for part, bone in zip(parts, bones, strict=False)}
            if pair is body.arms and pair.places[0] > 0:
                found[f"{side}_shoulder"] = chain[0]
        if (foot := found.get(f"{side}_foot")) and (toes := _toes(tree, foot, forward, body)):
            found[f"{side}_toes"] = toes
        if hand := found.get(f"{side}_hand"):
            found |= map_fingers(tree, side, hand, forward)
    return Shape(found, tuple(doubts))


def spread_spine(bones: Sequence[str]) -> dict[str, str]:
    """Shares the three roles of the back among any number of bones, lowest first."""
    if len(bones) > 3:
        bones = (bones[0], bones[(len(bones) - 1) // 2], bones[-1])
    return dict(zip(("spine", "chest", "upper_chest"), bones, strict=False))


def _close_call(best: LimbPair, rival: LimbPair, limbs: str) -> str:
    def listed(pair: LimbPair) -> str:
        return ", ".join(f'"{pair.chains[0][place]}"' for place in pair.places)

    return f"One of its {limbs} was taken to be {listed(best)}, and could be {listed(rival)}."


def _fits(tree: BoneTree, body: _Body) -> bool:
    """The arms branch off further from the root than the legs do, or from a root of their own."""
    legs, arms = body
    above_arms = tree.lineage(arms.fork)
    return (
        arms.fork not in tree.lineage(legs.fork)
        and not any(chain[0] in above_arms for chain in legs.chains)
        and _ARM_SHARES[0] < arms.length / legs.length < _ARM_SHARES[1]
    )


def _oddness(tree: BoneTree, body: _Body) -> float:
    """Hair has no head above it, wings stand off the back, and a skirt ends above the floor."""
    (legs, arms), up = body, body.up
    points = tree.skin if len(tree.skin) else np.array([head[:] for head in tree.heads.values()])
    down = (legs.middle(2) - legs.middle(0)).normalized()
    own = tree.skin_under(legs.bones(1)[0])
    soles = (own @ down[:]).max() if len(own) else legs.middle(2).dot(down) + legs.length * 0.1
    height = max(0.0, float(soles) - legs.middle(2).dot(down)) + legs.length + body.torso
    below = float((points @ down[:]).max() - soles) / height
    above = float(((points - arms.middle(0)[:]) @ up[:]).max()) / height
    neck = _neck_and_head(tree, body)
    ahead = up.cross(legs.across).normalized()
    spine = tree.heads[neck[0] if neck else arms.fork]
    droop = angle_between(arms.joints[1][0] - arms.joints[0][0], up) - math.pi / 2
    # An animal's front legs and face can pass for a body, but the rest of it is then far behind.
    trunk = [tree.heads[bone] for bone in tree.lineage(legs.fork) if len(tree.children[bone]) > 2]
    behind = max(((at - legs.middle(0)).cross(down).length for at in trunk), default=0.0)
    faults = [
        max(0.0, behind / legs.length - 0.3) / 0.05,
        math.log(arms.length / height / 0.36) / 0.17,
        (tree.heads[legs.fork] - legs.middle(0)).length / legs.length / 0.3,
        max(0.0, below - 0.01) / 0.02,
        max(0.0, (0.18 if len(tree.skin) else 0.06) - above) / 0.04,
        math.acos(min(1.0, abs(arms.across.dot(legs.across)))) / math.radians(20.0),
        (arms.middle(0) - spine).dot(ahead) / height / 0.035,
        (arms.middle(2) - arms.middle(0)).dot(ahead) / arms.length / 0.25,
        # Collar bones are level, and arms rest between level and well clear of the sides.
        (arms.middle(0) - tree.middle(*(chain[0] for chain in arms.chains))).dot(up)
        / height
        / 0.04,
        max(0.0, -droop, droop - math.radians(55.0)) / math.radians(8.0),
    ]
    return legs.oddness + arms.oddness + oddness_of(faults) + _NO_HEAD * (not neck)


def _front(tree: BoneTree, body: _Body) -> Vector | None:
    """Goes by the toes, then by words for left and right, then by the shoes and the knees."""
    legs, up = body.legs, body.up
    first, second = legs.bones(0)
    ahead = up.cross(legs.across).normalized()  # if `first` is the left
    ankles = legs.middle(2)
    toes = shoes = 0.0
    if len(legs.places) == 3:
        foot = tree.family(legs.bones(2)[0])
        toes = max(((tree.heads[bone] - ankles).dot(ahead) for bone in foot), key=abs)
    if len(skin := tree.skin_under(legs.bones(1)[0]) - ankles[:]):
        heights, leads = skin @ up[:], skin @ ahead[:]
        is_shoe = heights < np.interp(_SHOE, (0.0, 1.0), (heights.min(), heights.max()))
        shoe, shin = leads[is_shoe], leads[~is_shoe]
        if len(shoe) and len(shin):
            shoes = float(shoe.max() + shoe.min() - shin.max() - shin.min()) / 2
    knees = (legs.middle(1) - ankles.lerp(legs.middle(0), 0.5)).dot(ahead) * (len(legs.places) > 2)
    signs = (
        toes if abs(toes) > legs.length * _CLEAR_TOES else 0.0,
        side_in_name(second) - side_in_name(first),
        shoes if abs(shoes) > legs.length * _CLEAR_TOES else 0.0,
        knees if abs(knees) > legs.length * _CLEAR_KNEES else 0.0,
    )
    return next((ahead * math.copysign(1.0, sign) for sign in signs if sign), None)


def _toes(tree: BoneTree, foot: str, forward: Vector, body: _Body) -> str | None:
    def lead(bone: str) -> float:
        return (tree.heads[bone] - tree.heads[foot]).dot(forward)

    toes = max(tree.children[foot], key=lead, default=None)
    return toes if toes and lead(toes) > body.legs.length * _CLEAR_TOES else None


def _trunk(tree: BoneTree, body: _Body) -> dict[str, str]:
    legs, arms = body
    pelvis, top = legs.middle(0), arms.fork
    fork = tree.common_ancestor(legs.fork, top)

    def remoteness(bone: str) -> float:
        return (tree.heads[bone] - pelvis).length / legs.length

    # Some rigs hang their thighs from the spine, and some hang spine and pelvis from a root.
    shared = reversed(tree.lineage(fork)) if fork else [legs.fork]
    hips = min(shared, key=lambda bone: remoteness(bone) + 0.05 * (bone != fork))
    back = [*tree.between(hips, top), top] if fork else tree.lineage(top)
    if remoteness(hips) > remoteness(legs.fork) + 0.2:
        hips = legs.fork

    neck = _neck_and_head(tree, body)
    if len(neck) == 1 and len(back) > 1 and (tree.heads[top] - arms.middle(0)).dot(body.up) > 0.0:
        neck.insert(0, back.pop())  # the collar bones hang from the neck
    found = {"hips": hips, **spread_spine(back)}
    if neck:
        found["head"] = neck[-1]
    if len(neck) > 1:
        found["neck"] = neck[0]
    return found


def _neck_and_head(tree: BoneTree, body: _Body) -> list[str]:
    """The line of bones that rises from between the shoulders, as far as the head."""
    shoulders, up, torso = body.arms.middle(0), body.up, body.torso

    def height(bone: str) -> float:
        """Less for a bone that is off the body's axis, as a backpack is."""
        offset = tree.heads[bone] - shoulders
        return offset.dot(up) - offset.cross(up).length

    def top(bone: str) -> tuple[bool, float]:
        return tree.moves_skin(bone), max(map(height, tree.family(bone)))

    def goes_up(bone: str, child: str) -> bool:
        step = tree.heads[child] - tree.heads[bone]
        upright = _UPRIGHT_NECK if len(tree.children[bone]) > 1 else _BOWED_NECK
        return step.length * upright < step.dot(up) <= torso * _LONGEST_NECK_BONE

    collars = [chain[0] for chain in body.arms.chains]
    starts = [bone for bone in tree.children[body.arms.fork] if bone not in collars]
    following, line = [bone for bone in starts if height(bone) > -torso * _LOWEST_NECK], []
    while following:
        line.append(max(following, key=top))
        following = [child for child in tree.children[line[-1]] if goes_up(line[-1], child)]
    return line and line[: _head_place(tree, line, up) + 1]


def _head_place(tree: BoneTree, line: list[str], up: Vector) -> int:
    """The head is named so, or has most of the skin, or else is where the face's bones branch."""
    if named := [place for place, bone in enumerate(line) if name_evidence(bone, "head") > 0]:
        return named[0]
    counts = [len(tree.skin_under(bone)) for bone in line]
    if counts[0]:
        widths = np.array([_width(tree, bone, up) for bone in line])
        place = int(np.argmax(-np.diff([*counts, 0]) * widths**2))
        # Automatic weights give the top of a head to its end bone.
        is_tip = place > 1 and not tree.children[line[place]]
        return place - bool(is_tip and widths[place - 1] > widths[place] * _AS_WIDE)
    for place, bone in enumerate(line[:-1]):
        is_face = len(tree.children[bone]) > (1 if place else 3)
        if is_face or (place and not tree.children[line[place + 1]]):
            return place
    return len(line) - 1


def _width(tree: BoneTree, bone: str, up: Vector) -> float:
    across = np.cross(tree.bones[bone].skin - tree.heads[bone][:], up[:])
    return float(np.linalg.norm(across, axis=1).max(initial=0.0))
