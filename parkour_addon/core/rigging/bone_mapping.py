"""Finds the bone for each humanoid role, by weighing the names against the body's structure."""

from collections.abc import Mapping
from typing import NamedTuple

from mathutils import Vector

from ..animation.humanoid import FINGER_ROLES, FINGERS, ROLES, SIDES, other_side
from .bone_names import REQUIRED_ROLES, NameTable, completeness, finger_roles, name_tables
from .bone_structure import map_by_structure, spread_spine
from .bone_tree import BoneTree
from .finger_structure import map_fingers
from .limb_structure import ARM, LEG, end_bone
from .map_doubts import doubts_about, middle_of

_BACKWARD_TOES = -0.5  # the cosine of their angle to the front, below which a rig is mirrored
# An optional role with no name is taken from the structure, if the two maps agree on its anchor.
_ANCHORS = {
    "neck": "head",
    **{f"{side}_shoulder": f"{side}_upper_arm" for side, _ in SIDES},
    **{f"{side}_hand": f"{side}_lower_arm" for side, _ in SIDES},
    **{f"{side}_foot": f"{side}_lower_leg" for side, _ in SIDES},
    **{f"{side}_toes": f"{side}_foot" for side, _ in SIDES},
}


class FoundBones(NamedTuple):
    bones: dict[str, str]  # role -> bone
    convention: str  # the name table that fitted, or "" if the structure decided
    doubts: tuple[str, ...] = ()  # what the user should check

    @property
    def missing(self) -> list[str]:
        return [role for role in REQUIRED_ROLES if role not in self.bones]

    @property
    def has_limbs(self) -> bool:
        return any(role.endswith(("_arm", "_leg")) for role in self.bones)


def find_bones(tree: BoneTree, likely_front: Vector, controls: NameTable | None) -> FoundBones:
    """`controls` is the table of the control rig that the armature is known to be."""
    if controls is not None:
        return FoundBones(controls.match(tree), controls.name)
    tree = tree.without_lost_ends()
    matches = (FoundBones(t.match(tree), t.name) for t in name_tables() if t.controls is None)
    named = max(matches, key=lambda found: completeness(tree, found.bones))
    shape = map_by_structure(tree, likely_front)
    shaped = _checked(tree, FoundBones(shape.bones, "", shape.doubts))
    if named.missing:
        # A doubtful shape that contradicts the names has only made up for a bone that is not there.
        limbs = (role for role in named.bones if role.endswith(("_arm", "_leg")))
        is_forced = shaped.doubts and any(shaped.bones.get(e) != named.bones[e] for e in limbs)
        return named if is_forced or len(shaped.missing) > len(named.missing) else shaped
    bones = _completed(tree, _on_true_sides(tree, named.bones), shaped.bones)
    named = _checked(tree, named._replace(bones=bones))
    if named.doubts and not shaped.missing and not shaped.doubts:
        return shaped._replace(
            doubts=(f"Its {named.convention} names do not fit its body, so its shape was used.",)
        )
    return named


def _checked(tree: BoneTree, found: FoundBones) -> FoundBones:
    if found.missing:
        return found
    return found._replace(doubts=(*found.doubts, *doubts_about(tree, found.bones)))


def _forward(tree: BoneTree, bones: Mapping[str, str]) -> Vector:
    up = middle_of(tree, bones, "upper_arm") - middle_of(tree, bones, "foot")
    right = tree.heads[bones["right_upper_leg"]] - tree.heads[bones["left_upper_leg"]]
    return up.cross(right).normalized()


def _on_true_sides(tree: BoneTree, bones: dict[str, str]) -> dict[str, str]:
    """A rig that was mirrored has its "left" bones on its right, and would run backwards."""
    if "left_toes" in bones and "right_toes" in bones:
        toes = middle_of(tree, bones, "toes") - middle_of(tree, bones, "foot")
        if toes.normalized().dot(_forward(tree, bones)) < _BACKWARD_TOES:
            return {other_side(role): bone for role, bone in bones.items()}
    return bones


def _completed(tree: BoneTree, named: dict[str, str], shaped: Mapping[str, str]) -> dict[str, str]:
    bones = dict(named)
    for role, anchor in _ANCHORS.items():
        agreed = role in shaped and anchor in bones and shaped.get(anchor) == bones[anchor]
        if agreed and shaped[role] not in bones.values():
            bones.setdefault(role, shaped[role])
    last = bones.get("neck", bones["head"])
    back = [bones["spine"], *tree.between(bones["spine"], last)]
    if bones["spine"] in tree.lineage(last) and bones["hips"] not in back:
        bones = {role: bone for role, bone in bones.items() if bone not in back}
        bones |= spread_spine(back)
    for side, _ in SIDES:
        for upper, lower, end in ((f"{side}_{part}" for part in parts) for parts in (ARM, LEG)):
            if end not in bones and (found := end_bone(tree, bones[upper], bones[lower])):
                bones[end] = found
        if hand := bones.get(f"{side}_hand"):
            fingers = _named_fingers(tree, side, bones)
            bones |= fingers or map_fingers(tree, side, hand, _forward(tree, bones))
    return {role: bones[role] for role in (*ROLES, *FINGER_ROLES) if role in bones}


def _named_fingers(tree: BoneTree, side: str, bones: Mapping[str, str]) -> dict[str, str]:
    """Conventions differ over what each joint is called, so three bones in a line are all three."""
    found: dict[str, str] = {}
    for roles in (finger_roles(side, finger) for finger in FINGERS):
        own = {role: bones[role] for role in roles if role in bones}
        if len(ends := list(own.values())) == 2 and len(inner := tree.between(*ends)) == 1:
            own = dict(zip(roles, (ends[0], *inner, ends[1]), strict=True))
        found |= own
    return found
