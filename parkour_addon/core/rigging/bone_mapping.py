"""Finds the bone for each humanoid role: by name where it can, and by structure for the rest."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from mathutils import Vector

from ..animation.humanoid import FINGER_ROLES, ROLES, SIDES, other_side
from ..geometry import angle_between
from .bone_names import REQUIRED_ROLES, NameTable, completeness, name_tables
from .bone_structure import map_by_structure, map_fingers, spread_spine
from .bone_tree import BoneTree

_MOST_STOOP = math.radians(55.0)  # between the legs and the back; more is an animal's pose
_BACKWARD_TOES = -0.5  # the cosine of their angle to the front, below which a rig is mirrored
# An optional role with no name is taken from the structure, if the two maps agree on its anchor.
_ANCHORS = {
    "neck": "head",
    **{f"{side}_shoulder": f"{side}_upper_arm" for side, _ in SIDES},
    **{f"{side}_toes": f"{side}_foot" for side, _ in SIDES},
}


class FoundBones(NamedTuple):
    bones: dict[str, str]  # role -> bone
    convention: str  # the name table that fitted, or "" if the structure decided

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
    matches = (FoundBones(t.match(tree), t.name) for t in name_tables() if t.controls is None)
    named = max(matches, key=lambda found: completeness(tree, found.bones))
    shaped = FoundBones(map_by_structure(tree, likely_front), "")
    if not named.missing:
        bones = _completed(tree, _on_true_sides(tree, named.bones), shaped.bones)
        return named._replace(bones=bones)
    if len(shaped.missing) > len(named.missing) or _has_lost_a_limb_end(tree, named):
        return named
    return shaped


def stands_on_all_fours(tree: BoneTree, bones: Mapping[str, str]) -> bool:
    parts = ("foot", "upper_leg", "upper_arm")
    if not all(f"{side}_{part}" in bones for part in parts for side, _ in SIDES):
        return False
    feet, pelvis, shoulders = (_middle(tree, bones, part) for part in parts)
    return angle_between(pelvis - feet, shoulders - pelvis) > _MOST_STOOP


def _has_lost_a_limb_end(tree: BoneTree, named: FoundBones) -> bool:
    """A forearm with nothing on it has no hand, and the structure would take the elbow for one."""
    ends = {"hand": "lower_arm", "foot": "lower_leg"}
    lowers = (
        named.bones.get(f"{side}_{lower}")
        for side, _ in SIDES
        for end, lower in ends.items()
        if f"{side}_{end}" not in named.bones
    )
    return any(bone is not None and not tree.children[bone] for bone in lowers)


def _middle(tree: BoneTree, bones: Mapping[str, str], part: str) -> Vector:
    return tree.middle(bones[f"left_{part}"], bones[f"right_{part}"])


def _forward(tree: BoneTree, bones: Mapping[str, str]) -> Vector:
    up = _middle(tree, bones, "upper_arm") - _middle(tree, bones, "foot")
    right = tree.heads[bones["right_upper_leg"]] - tree.heads[bones["left_upper_leg"]]
    return up.cross(right).normalized()


def _on_true_sides(tree: BoneTree, bones: dict[str, str]) -> dict[str, str]:
    """A rig that was mirrored has its "left" bones on its right, and would run backwards."""
    if "left_toes" in bones and "right_toes" in bones:
        toes = _middle(tree, bones, "toes") - _middle(tree, bones, "foot")
        if toes.normalized().dot(_forward(tree, bones)) < _BACKWARD_TOES:
            return {other_side(role): bone for role, bone in bones.items()}
    return bones


def _completed(tree: BoneTree, named: dict[str, str], shaped: Mapping[str, str]) -> dict[str, str]:
    bones = dict(named)
    for role, anchor in _ANCHORS.items():
        agreed = role in shaped and shaped.get(anchor) == bones[anchor]
        if agreed and shaped[role] not in bones.values():
            bones.setdefault(role, shaped[role])
    back = tree.between(bones["hips"], bones.get("neck", bones["head"]))
    if bones["spine"] in back:
        bones = {role: bone for role, bone in bones.items() if bone not in back}
        bones |= spread_spine(back[back.index(named["spine"]) :])
    for side, _ in SIDES:
        if not any(role.startswith(side) and role in bones for role in FINGER_ROLES):
            bones |= map_fingers(tree, side, bones[f"{side}_hand"], _forward(tree, bones))
    return {role: bones[role] for role in (*ROLES, *FINGER_ROLES) if role in bones}
