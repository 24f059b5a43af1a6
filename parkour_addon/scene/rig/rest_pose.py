"""Reads an armature's rest pose into character space, from joint positions and never bone axes."""

from collections.abc import Mapping
from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector

from ...core.animation import humanoid
from ...core.animation.humanoid import FEET, FINGER_ROLES, JOINT, LIMBS, ROLES
from ...core.animation.skeleton import Skeleton, fit_skeleton
from ...core.errors import ParkourError
from ...core.geometry import FORWARD, UP, Placement, yaw_of
from ...core.rigging.bone_names import REQUIRED_ROLES
from ...core.rigging.bone_tree import limb_end
from ...core.rigging.limb_structure import end_bone
from ...core.rigging.standing import Stance
from ..data.access import armature_of
from .bone_reading import bare_tree, ends_of
from .skin import between_the_feet, left_foot_skin, measure_sole, skin_points

_SMALLEST_SCALE = 1e-7  # in single precision, a smaller one is as good as zero
_SAME_BODY = 2e-5  # metres, or radians: turning a rig changes its measures by less, in rounding


@dataclass(frozen=True, eq=False)
class RestPose:
    skeleton: Skeleton  # in metres
    bones: Mapping[str, str]  # role -> bone, with the sides swapped on a mirrored object
    to_character: Matrix  # from armature space to character space, in Blender units
    position: Vector  # of the feet in the world, in Blender units
    yaw: float
    metres_per_unit: float
    stance: Stance | None = None  # of a clip's rig whose own rest pose cannot serve

    @property
    def leg_length(self) -> float:
        """In Blender units."""
        return self.skeleton.leg_length / self.metres_per_unit

    @property
    def placement(self) -> Placement:
        """Where it stands, in metres."""
        return Placement(self.position * self.metres_per_unit, self.yaw)

    def joints(self) -> dict[str, int]:
        """The joint that each bone of the body plays, in the joints' order."""
        return {self.bones[role]: JOINT[role] for role in ROLES if role in self.bones}

    def rotation_of(self, bone: bpy.types.Bone) -> Quaternion:
        """As it rests, in armature space."""
        return (self.stance[bone.name] if self.stance else bone.matrix_local).to_quaternion()

    def has_body_of(self, other: "RestPose") -> bool:
        """Whether the two differ only in where they stand and face."""
        if (self.bones, self.metres_per_unit) != (other.bones, other.metres_per_unit):
            return False
        own, others = self._measures(), other._measures()
        return len(own) == len(others) and bool(np.allclose(own, others, 0.0, _SAME_BODY))

    def _measures(self) -> list[float]:
        skeleton = self.skeleton
        turns = (row for each in skeleton.alignments for row in each.to_matrix().row)
        rows = (*skeleton.offsets, *turns, *self.to_character.row)
        return [
            *skeleton.sole,
            *skeleton.volumes.measures(),
            *(value for row in rows for value in row[:]),
        ]


def parent_space(owner: bpy.types.Object) -> Matrix:
    """What an object's own transform is relative to. Unlike `matrix_world`, it is never stale."""
    if owner.parent is None:
        return Matrix.Identity(4)
    if owner.parent_type == "OBJECT" and not owner.parent.constraints:
        return world_matrix(owner.parent) @ owner.matrix_parent_inverse
    return owner.matrix_world @ owner.matrix_basis.inverted_safe()


def world_matrix(owner: bpy.types.Object) -> Matrix:
    return parent_space(owner) @ owner.matrix_basis


def read_rest_pose(
    rig: bpy.types.Object,
    bone_map: Mapping[str, str],
    metres_per_unit: float,
    stance: Stance | None = None,
) -> RestPose:
    bones = armature_of(rig).bones
    world = world_matrix(rig)
    if problems := _transform_problems(rig, world) + map_problems(rig, bone_map):
        raise ParkourError("\n".join(problems))

    mapped = {
        humanoid.other_side(role) if world.is_negative else role: bone_map[role]
        for role in (*ROLES, *FINGER_ROLES)
        if bone_map.get(role, "") in bones and _has_its_limb_end(bone_map, role)
    }
    linear = world.to_3x3()
    stumps = frozenset(LIMBS.keys() - mapped.keys())
    joints = {role: linear @ ends_of(bones[bone], stance)[0] for role, bone in mapped.items()}
    for name in stumps:
        upper, lower = (bones[mapped[role]] for role in _above(name))
        joints[name] = linear @ limb_end(ends_of(upper, stance)[0], *ends_of(lower, stance))
    axes = _body_axes(rig, joints, linear)
    joints = {role: axes @ joint for role, joint in joints.items()}
    feet = [bone for role, bone in mapped.items() if role.endswith(("_foot", "_toes"))]
    feet += [mapped[_above(foot.name)[1]] for foot in FEET if foot.name in stumps]
    foot = left_foot_skin(joints, skin_points(rig, feet) @ np.array(axes @ linear).T)
    origin = between_the_feet(joints, foot)
    in_metres = {role: (joint - origin) * metres_per_unit for role, joint in joints.items()}
    forward = axes.transposed() @ FORWARD
    return RestPose(
        fit_skeleton(in_metres, measure_sole(foot, origin, metres_per_unit), stumps),
        mapped,
        to_character=Matrix.Translation(-origin) @ (axes @ linear).to_4x4(),
        position=world.translation + axes.transposed() @ origin,
        yaw=yaw_of(forward),
        metres_per_unit=metres_per_unit,
        stance=stance,
    )


def _has_its_limb_end(bone_map: Mapping[str, str], role: str) -> bool:
    """Fingers and toes cannot be posed without their hand or foot."""
    side = role.partition("_")[0]
    end = "hand" if role in FINGER_ROLES else "foot" if role.endswith("toes") else None
    return end is None or bool(bone_map.get(f"{side}_{end}"))


def _transform_problems(rig: bpy.types.Object, world: Matrix) -> list[str]:
    if not np.isfinite(np.array(world)).all():
        return [
            f"The location, rotation or scale of {rig.name} is not a number. "
            "Clear its transform, and its parents'."
        ]
    if min(abs(scale) for scale in world.to_scale()[:]) < _SMALLEST_SCALE:
        return [f"{rig.name} has a scale of zero. Give it, and its parents, a scale above zero."]
    return []


def map_problems(rig: bpy.types.Object, bone_map: Mapping[str, str]) -> list[str]:
    bones = armature_of(rig).bones
    problems = []
    roles_by_bone: dict[str, str] = {}
    for role in (*ROLES, *FINGER_ROLES):
        bone, words = bone_map.get(role, ""), role.replace("_", " ")
        if bone in roles_by_bone:
            problems.append(
                f'{rig.name} uses the bone "{bone}" as both its {roles_by_bone[bone]} and its '
                f"{words}. Map each to a bone of its own."
            )
        elif bone in bones:
            roles_by_bone[bone] = words
        elif is_needed(rig, bone_map, role):
            problems.append(
                f'{rig.name} has no bone named "{bone}" for its {words}. Give the bone that name '
                "again, or map another."
                if bone
                else f"{rig.name} has no bone mapped for its {words}. Map one."
            )
    return problems


def is_needed(rig: bpy.types.Object, bone_map: Mapping[str, str], role: str) -> bool:
    """A hand or a foot may be left empty only if the limb has no bone for one."""
    if role not in LIMBS or bone_map.get(role):
        return role in REQUIRED_ROLES or role in LIMBS
    tree = bare_tree(rig).without_lost_ends()
    upper, lower = (bone_map.get(each, "") for each in _above(role))
    return upper in tree.bones and lower in tree.bones and end_bone(tree, upper, lower) is not None


def _above(limb: str) -> tuple[str, str]:
    return ROLES[LIMBS[limb].upper], ROLES[LIMBS[limb].lower]


def _body_axes(rig: bpy.types.Object, joints: Mapping[str, Vector], linear: Matrix) -> Matrix:
    """Its rows are the body's right, forward and up, in the world."""
    standing = joints["head"] - joints["left_foot"].lerp(joints["right_foot"], 0.5)
    # Rest poses lean a little, so up is the nearest axis of the world or of a tilted object.
    own_axes = [axis.normalized() * sign for axis in linear.col for sign in (1.0, -1.0)]
    up = max((UP, *own_axes), key=standing.dot)
    across = joints["right_upper_leg"] - joints["left_upper_leg"]
    across += joints["right_upper_arm"] - joints["left_upper_arm"]
    forward = up.cross(across).normalized()
    if forward.length == 0.0:
        raise ParkourError(
            f"The left and right limbs of {rig.name} start at the same place, so it has no front. "
            "Check its bones and their map."
        )
    return Matrix((forward.cross(up)[:], forward[:], up[:]))
