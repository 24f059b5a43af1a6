"""One character's proportions, measured from the joint positions of its rest pose."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from mathutils import Quaternion, Vector

from ..errors import ParkourError
from ..geometry import DOWN, FORWARD, ZERO, constant
from . import humanoid
from .humanoid import FEET, HANDS, HIPS, LIMBS, PARENTS, REFERENCE_JOINTS, ROLES, Limb

_SHORTEST_BONE = 1e-5


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Tuples run parallel to `ROLES`. A role that the rig lacks sits on its parent."""

    offsets: tuple[Vector, ...]  # from each joint's parent, in the T-pose
    alignments: tuple[Quaternion, ...]  # take each bone from the rig's rest pose to the T-pose

    def bone_lengths(self, limb: Limb) -> tuple[float, float]:
        return self.offsets[limb.lower].length, self.offsets[limb.end].length

    def limb_length(self, limb: Limb) -> float:
        return sum(self.bone_lengths(limb))

    def t_pose_position(self, joint: int) -> Vector:
        parent = PARENTS[joint]
        return self.offsets[joint] + (ZERO if parent < 0 else self.t_pose_position(parent))

    @property
    def leg_length(self) -> float:
        return self.limb_length(FEET[0])

    @property
    def overhead_reach(self) -> float:
        """The height of the wrist with the arm straight up."""
        return self.t_pose_position(HANDS[0].upper).z + self.limb_length(HANDS[0])

    @cached_property
    def size(self) -> float:
        """1 for the reference figure."""
        return self.overhead_reach / REFERENCE.overhead_reach

    def contact_offset(self, limb: Limb) -> Vector:
        """From the wrist to the palm, or from the ankle to the sole under the ball of the foot."""
        return self._contact_offsets[limb.name]

    @cached_property
    def _contact_offsets(self) -> dict[str, Vector]:
        offsets = {}
        for foot in FEET:
            toes = self.offsets[foot.end + 1]
            offsets[foot.name] = constant(toes.x, toes.y, -self.t_pose_position(foot.end).z)
        for hand in HANDS:
            palm = hand.along * humanoid.PALM_FROM_WRIST + DOWN * humanoid.PALM_THICKNESS
            offsets[hand.name] = constant(*(palm * self.size)[:])
        return offsets


def fit_skeleton(rest_joints: Mapping[str, Vector]) -> Skeleton:
    """Measures a rig from its joints in character space. Bone axes are never trusted."""
    missing = [r for r in ROLES if r not in rest_joints and r not in humanoid.OPTIONAL_ROLES]
    if missing:
        names = ", ".join(role.replace("_", " ") for role in missing)
        raise ParkourError(f"The character has no bone for: {names}. Add or map those bones.")

    positions: list[Vector] = []
    for role, parent in zip(ROLES, PARENTS, strict=True):
        positions.append(rest_joints[role] if role in rest_joints else positions[parent])

    alignments = [Quaternion() for _ in ROLES]
    for limb in LIMBS.values():
        alignment = Quaternion()
        for joint in (limb.upper, limb.lower):
            bone = positions[joint + 1] - positions[joint]
            if not bone.length > _SHORTEST_BONE:
                raise ParkourError(
                    f"The character's {ROLES[joint].replace('_', ' ')} has no length. "
                    "Check its bones and the armature's scale."
                )
            alignment = (alignment @ bone).rotation_difference(limb.along) @ alignment
            alignments[joint] = alignment
        # A hand goes with its forearm; a foot is already flat on the floor.
        if not limb.is_leg:
            alignments[limb.end] = alignment

    offsets = [positions[HIPS].copy()]
    offsets += [
        alignments[parent] @ (positions[joint] - positions[parent])
        for joint, parent in enumerate(PARENTS)
        if parent >= 0
    ]
    for foot in FEET:
        if ROLES[foot.end + 1] not in rest_joints:
            offsets[foot.end + 1] = FORWARD * (offsets[foot.end].length * 0.3)
    return Skeleton(tuple(offsets), tuple(alignments))


REFERENCE = fit_skeleton(REFERENCE_JOINTS)
