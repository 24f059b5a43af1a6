"""Sorts the skin's vertices by the joint that carries them, and measures the body's volumes.

What is held in a hand, and what hangs on a chain of bones of its own, is not part of the body.
"""

from dataclasses import replace
from hashlib import blake2b

import bpy
import numpy as np
from mathutils import Vector
from mathutils.geometry import intersect_point_line

from ...core.animation.cache import ClipCache
from ...core.animation.humanoid import FINGER_ROLES, HANDS, HEAD, JOINT, PARENTS, ROLES
from ...core.animation.volume_fitting import fit_volumes, hem
from ...core.geometry import clamp
from ..data.access import armature_of
from ..data.caches import caches
from ..level.evaluation import transformed
from .rest_pose import RestPose
from .skin import sampled_skin, skin_parts

_ON_A_BONE = 0.01  # metres at size 1: a twist or deform bone starts this near to the mapped one
_FINGER, _OTHER_FINGER = "left_middle_proximal", "left_index_proximal"
_NO_JOINT = -1
_HAND_JOINTS = frozenset(hand.end for hand in HANDS)


def with_volumes(rig: bpy.types.Object, rest: RestPose) -> RestPose:
    """A rig with no skin keeps the mannequin's."""
    bones, skeleton = armature_of(rig).bones, rest.skeleton
    heads = {b.name: rest.to_character @ b.head_local * rest.metres_per_unit for b in bones}
    carriers = _carriers(rig, rest, heads)
    held = {name for name, joint in carriers.items() if joint in _HAND_JOINTS}
    parts = [part for part in skin_parts(rig, carriers.keys() - held) if not part.owner.hide_render]
    clouds, owners = [np.empty((0, 3))], []
    for part, points, followed in sampled_skin(rig, parts):
        cloud = transformed(points, rest.to_character, np.float64)
        lowest = cloud[:, 2].min(initial=np.inf) * rest.metres_per_unit
        if not (part.bone and carriers[part.bone] < HEAD and lowest < hem(skeleton)):  # a cape
            clouds.append(cloud)
            owners += [carriers.get(bone, _NO_JOINT) for bone in followed]
    joints = np.array(owners, dtype=int)
    places = np.concatenate(clouds)[joints != _NO_JOINT] * rest.metres_per_unit
    joints = joints[joints != _NO_JOINT]
    origins = np.array([heads.get(rest.bones.get(role, ""), Vector())[:] for role in ROLES])
    turns = np.array([np.array(each.to_matrix()) for each in skeleton.alignments])
    offsets = np.einsum("nij,nj->ni", turns[joints], places - origins[joints])
    cache = caches.of(ClipCache)
    key = blake2b(offsets.tobytes() + joints.tobytes()).digest(), cache.known_skeleton(skeleton)
    volumes = cache.by_key(key, lambda: fit_volumes(skeleton, offsets, joints))
    finger = rest.bones.get(_FINGER) or rest.bones.get(_OTHER_FINGER)
    if volumes.palm and finger and "left_hand" in rest.bones:
        knuckles = (heads[finger] - heads[rest.bones["left_hand"]]).length
        volumes = volumes._replace(knuckles=knuckles)
    return replace(rest, skeleton=replace(skeleton, volumes=volumes))


def _carriers(rig: bpy.types.Object, rest: RestPose, heads: dict[str, Vector]) -> dict[str, int]:
    """The joint that each bone of the body moves with."""
    mapped = {bone: JOINT[role] for role, bone in rest.bones.items() if role in JOINT}
    starts = {joint: heads[bone] for bone, joint in mapped.items()}
    segments = [(joint, start, start) for joint, start in starts.items()]
    for joint, end in starts.items():
        parent = PARENTS[joint]
        while parent >= 0 and parent not in starts:
            parent = PARENTS[parent]
        if parent >= 0:
            segments.append((parent, starts[parent], end))
    for role in (each for each in FINGER_ROLES if each in rest.bones):
        mapped[rest.bones[role]] = JOINT[f"{role.partition('_')[0]}_hand"]
    near, carriers = _ON_A_BONE * rest.skeleton.size, dict(mapped)
    bones = [bone for bone in armature_of(rig).bones if bone.name not in mapped]
    for bone in (each for each in bones if each.use_deform):
        on = (j for j, start, end in segments if _distance(heads[bone.name], start, end) < near)
        if (carrier := next(on, None)) is not None:
            carriers[bone.name] = carrier
    # An ear or a jaw is one bone from the body. Hair, tails and cloth go on for more.
    parents = {b.name: b.parent.name for b in bones if b.parent}
    return {name: carriers[on] for name, on in parents.items() if on in carriers} | carriers


def _distance(point: Vector, start: Vector, end: Vector) -> float:
    share = intersect_point_line(point, start, end)[1] if start != end else 0.0
    return (point - start.lerp(end, clamp(share, 0.0, 1.0))).length
