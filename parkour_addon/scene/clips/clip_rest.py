"""Finds the rest pose that a clip's motion is measured against.

An FBX with no mesh rests as it was on the frame that it was exported on, and some BVH files lay
every bone along one axis. Such a clip takes the rest pose of the character, if that has the same
skeleton, or else one made from the frames on which it is nearest to standing.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import bpy
import numpy as np
from mathutils import Matrix

from ...core.animation.humanoid import ROLES
from ...core.errors import ParkourError
from ...core.geometry import UP
from ...core.rigging.bone_mapping import FoundBones, find_bones
from ...core.rigging.standing import ON_ITS_FEET, STANDING, Stance, slouch, standing_stance
from ..data.access import armature_of
from ..rig.bone_reading import bare_tree
from ..rig.rest_pose import RestPose, read_rest_pose, world_matrix
from ..rig.skin import skin_parts
from ..rig.survey import BLENDER_FRONT, map_armature, refuse_animals
from .keyed_bones import KeyedBones, curves_for, keyed_bones, stem_of

Character = tuple[bpy.types.Object, RestPose]  # that the clip is imported for
_MOST_FRAMES = 240  # that are searched for a standing one
_TRIES = 16  # frames on which the bones are mapped, if they cannot be as they rest
_SAME_BONE = 0.02  # of a leg's length: how far a joint may be from where the character has it


def clip_rest(
    rig: bpy.types.Object,
    actions: Sequence[bpy.types.Action],
    character: Character,
) -> tuple[RestPose, tuple[str, ...]]:
    """Also gives any doubts about its bone map."""
    metres, found = character[1].metres_per_unit, map_armature(rig, allow_animals=True)
    has_skin = next(skin_parts(rig, ()), None) is not None
    if not found.missing and slouch(bare_tree(rig), found.bones) <= STANDING:
        return read_rest_pose(rig, found.bones, metres), found.doubts
    if not has_skin and (borrowed := _borrowed(rig, *character)):
        return read_rest_pose(rig, borrowed[0], metres, borrowed[1]), ()
    if not has_skin and (standing := _standing(rig, actions, found)):
        return read_rest_pose(rig, standing[0].bones, metres, standing[1]), standing[0].doubts

    if actions and not (has_skin or found.missing):
        raise ParkourError(
            "Its skeleton is not upright on its feet, at rest or on any frame, so it has "
            "no rest pose. Export it with its mesh, or import it on the rig that it was made on."
        )
    refuse_animals(rig, bare_tree(rig), found.bones)
    if found.missing:
        roles = ", ".join(role.replace("_", " ") for role in found.missing[:3])
        raise ParkourError(
            f"Its armature was not recognised as a humanoid: no bone was found for its {roles}. "
            "Choose a clip of a figure with two arms and two legs."
        )
    return read_rest_pose(rig, found.bones, metres), found.doubts  # it was modelled so


def _borrowed(
    rig: bpy.types.Object, character: bpy.types.Object, rest: RestPose
) -> tuple[dict[str, str], Stance] | None:
    """The character's map and rest pose, if each joint is in the same place on its parent."""
    own = {stem_of(bone.name): bone for bone in armature_of(rig).bones}
    theirs = {role: armature_of(character).bones[name] for role, name in rest.bones.items()}
    theirs = {r: b for r, b in theirs.items() if r in ROLES or stem_of(b.name) in own}
    if not all(stem_of(bone.name) in own for bone in theirs.values()):
        return None
    pairs = [(own[stem_of(bone.name)], bone) for role, bone in theirs.items() if role in ROLES[1:]]
    offsets, wanted = (
        np.array([_offset(bone) for bone in side]) for side in zip(*pairs, strict=True)
    )
    scale = float(np.linalg.norm(offsets) / np.linalg.norm(wanted))
    leg = rest.leg_length / rest.to_character.median_scale
    if not np.abs(offsets - wanted * scale).max() <= leg * scale * _SAME_BONE:
        return None
    # Upright on the clip's own floor, facing the front, and at the clip's own scale.
    size = scale * world_matrix(rig).median_scale / rest.to_character.median_scale
    placed = Matrix.Rotation(math.pi, 4, "Z") @ Matrix.Scale(size, 4) @ rest.to_character
    to_own = world_matrix(rig).to_3x3().inverted_safe().to_4x4() @ placed
    names = {role: own[stem_of(bone.name)].name for role, bone in theirs.items()}
    return names, {names[role]: to_own @ bone.matrix_local for role, bone in theirs.items()}


def _offset(bone: bpy.types.Bone) -> Sequence[float]:
    """From its parent, in that bone's own axes, so it is the same in every pose."""
    return (bone.parent.matrix_local.inverted() @ bone.head_local)[:] if bone.parent else (0, 0, 0)


def _standing(
    rig: bpy.types.Object, actions: Sequence[bpy.types.Action], found: FoundBones
) -> tuple[FoundBones, Stance] | None:
    to_armature = world_matrix(rig).to_3x3().inverted_safe()
    up, front = ((to_armature @ axis).normalized() for axis in (UP, BLENDER_FRONT))
    if not (stances := list(_stances(rig, actions))):
        return None
    trees = [bare_tree(rig, stance=stance) for stance in stances]
    tried = (find_bones(tree, front, None) for tree in trees[:: 1 + len(trees) // _TRIES])
    maps = [each for each in (found, *tried) if not each.missing]
    # A bent limb or a bowed head misleads on some frames, so the map that most agree on is taken.
    votes = Counter(pair for each in maps for pair in each.bones.items())
    found = max(
        maps,
        key=lambda each: (not each.doubts, sum(votes[pair] for pair in each.bones.items())),
        default=found,
    )
    if found.missing or not min(slouch(tree, found.bones, up) for tree in trees) <= ON_ITS_FEET:
        return None
    return found, standing_stance(stances, trees, found.bones, up, front)


def _stances(rig: bpy.types.Object, actions: Sequence[bpy.types.Action]) -> Iterator[Stance]:
    names = armature_of(rig).bones.keys()
    moving = [action for action in actions if keyed_bones(action).intersection(names)]
    for action in moving:
        keyed = KeyedBones(rig, curves_for(action, rig, names), {})
        first, last = action.frame_range[:]
        from_start = keyed.object.matrix(first).inverted_safe()
        count = min(math.ceil(last - first), _MOST_FRAMES // len(moving)) + 1
        for frame in np.linspace(first, last, count).tolist():
            motion = from_start @ keyed.object.matrix(frame)
            yield {name: motion @ own for name, own in keyed.matrices(names, frame).items()}
