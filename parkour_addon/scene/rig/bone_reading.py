"""Reads an armature into the core's bone tree."""

from collections.abc import Collection, Mapping

import bpy
import numpy as np
from mathutils import Vector

from ...core.arrays import Floats
from ...core.rigging.bone_tree import NO_SKIN, Bone, BoneTree
from ...core.rigging.standing import Stance
from ..data.access import armature_of
from .skin import sampled_skin, skin_parts

_FEWEST_SKINNED_BONES = 6  # fewer are not a body
_ON_ITS_BONE = 0.25  # of the armature's extent: from a joint to the middle of its skin


def bare_tree(
    rig: bpy.types.Object, skins: Mapping[str, Floats] | None = None, stance: Stance | None = None
) -> BoneTree:
    """Without the skin, it is quick enough for every redraw."""
    return BoneTree(
        Bone(
            bone.name,
            bone.parent.name if bone.parent else None,
            *ends_of(bone, stance),
            bone.use_deform,
            (skins or {}).get(bone.name, NO_SKIN),
        )
        for bone in armature_of(rig).bones
    )


def ends_of(bone: bpy.types.Bone, stance: Stance | None) -> tuple[Vector, Vector]:
    """Its head and its tail."""
    if stance is None:
        return bone.head_local.copy(), bone.tail_local.copy()
    return stance[bone.name].translation, stance[bone.name] @ Vector((0.0, bone.length, 0.0))


def skinned_tree(rig: bpy.types.Object) -> BoneTree:
    """Rigid parts count only if the body is made of them: on a skin, they are swords and hats."""
    for rigid_bones in ((), armature_of(rig).bones.keys()):
        if len(skins := _skins(rig, rigid_bones)) >= _FEWEST_SKINNED_BONES:
            tree = bare_tree(rig, skins)
            return tree if _is_on_its_bones(tree) else bare_tree(rig)
    return bare_tree(rig)


def _is_on_its_bones(tree: BoneTree) -> bool:
    """A skin that was left in another place or unit says nothing of the bones."""
    bones = (bone for bone in tree.bones.values() if len(bone.skin))
    gaps = [np.linalg.norm(bone.skin.mean(axis=0) - bone.head[:]) for bone in bones]
    return bool(np.median(gaps) < tree.extent * _ON_ITS_BONE)


def _skins(rig: bpy.types.Object, rigid_bones: Collection[str]) -> dict[str, Floats]:
    clouds, owners = [NO_SKIN], []
    for _, points, bones in sampled_skin(rig, list(skin_parts(rig, rigid_bones))):
        clouds.append(points)
        owners += bones
    skin, labels = np.concatenate(clouds), np.array(owners, dtype=str)
    return {name: skin[labels == name] for name in set(owners) - {""}}
