"""One character's proportions, measured from the joint positions of its rest pose."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from mathutils import Quaternion, Vector

from ..errors import ParkourError
from ..geometry import DOWN, FORWARD, ZERO, clamp, constant
from . import humanoid
from .humanoid import FEET, HANDS, HIPS, LIMBS, PARENTS, REFERENCE_JOINTS, ROLES, Limb
from .volumes import USUAL_VOLUMES, Volumes

_SHORTEST_BONE = 1e-5  # metres: a shorter bone has no direction
_SHORTEST_FOOT = 0.3  # of the shin's length: from the ankle to the ball, in a rig with no toes
_STUMP = 0.1  # of the usual length of a hand or a foot, for a limb that has none
_SOLE_SLACK = 0.012  # metres at size 1: a shoe must be this much longer than usual to be measured
_HAND_SLACK = math.radians(25.0)  # a hand this near to flat in the T-pose is left as modelled


class Sole(NamedTuple):
    """How far a shoe reaches along the floor, from under the ankle."""

    behind: float
    ahead: float


NO_SOLE = Sole(0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Tuples run parallel to `ROLES`. A role that the rig lacks sits on a neighbour."""

    offsets: tuple[Vector, ...]  # from each joint's parent, in the T-pose
    alignments: tuple[Quaternion, ...]  # take each bone from the rig's rest pose to the T-pose
    sole: Sole = NO_SOLE  # as measured on the skin
    volumes: Volumes = USUAL_VOLUMES
    stumps: frozenset[str] = frozenset()  # the limbs that have no hand or foot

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

    def heel_offset(self, foot: Limb) -> Vector:
        """From the ankle to the back of the sole."""
        return Vector((0.0, -self._heel_length, self.contact_offset(foot).z))

    @cached_property
    def toe_length(self) -> float:
        """From the ball of the foot to the tip of the shoe."""
        measured = self.sole.ahead - self.offsets[FEET[0].end + 1].y
        return self._usual_or_longer(humanoid.TOE_LENGTH, measured)

    @cached_property
    def _heel_length(self) -> float:
        return self._usual_or_longer(humanoid.HEEL_FROM_ANKLE, self.sole.behind)

    def _usual_or_longer(self, usual: float, measured: float) -> float:
        if FEET[0].name in self.stumps:
            return usual * self.size * _STUMP
        return measured if measured > (usual + _SOLE_SLACK) * self.size else usual * self.size

    def hand_size(self, hand: Limb) -> float:
        """1 for the reference figure's."""
        return self.size * (_STUMP if hand.name in self.stumps else 1.0)

    @property
    def arm_droop(self) -> float:
        """The angle of the upper arms below level in the rest pose: 0 in a T-pose."""
        arm = HANDS[0]
        return math.asin(clamp(-(self.alignments[arm.upper].conjugated() @ arm.along).z, -1.0, 1.0))

    @cached_property
    def _contact_offsets(self) -> dict[str, Vector]:
        offsets = {}
        for foot in FEET:
            toes = self.offsets[foot.end + 1]
            offsets[foot.name] = constant(toes.x, toes.y, -self.t_pose_position(foot.end).z)
        for hand in HANDS:
            thickness = self.volumes.palm or humanoid.PALM_THICKNESS * self.size
            palm = hand.along * (humanoid.PALM_FROM_WRIST * self.hand_size(hand)) + DOWN * thickness
            offsets[hand.name] = constant(*palm[:])
        return offsets


def fit_skeleton(
    rest_joints: Mapping[str, Vector], sole: Sole = NO_SOLE, stumps: frozenset[str] = frozenset()
) -> Skeleton:
    """Measures a rig from its joints in character space. Bone axes are never trusted."""
    missing = [r for r in ROLES if r not in rest_joints and r not in humanoid.OPTIONAL_ROLES]
    if missing:
        names = ", ".join(role.replace("_", " ") for role in missing)
        raise ParkourError(f"The character has no bone for: {names}. Add or map those bones.")

    positions: list[Vector] = []
    for role, parent in zip(ROLES, PARENTS, strict=True):
        positions.append(rest_joints[role] if role in rest_joints else positions[parent])
    if "neck" not in rest_joints:  # turning a neck that is not there must not move the head
        positions[humanoid.NECK] = positions[humanoid.HEAD]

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
            alignments[limb.end] = _palm_down(rest_joints, limb, alignment) @ alignment

    offsets = [positions[HIPS].copy()]
    offsets += [
        alignments[parent] @ (positions[joint] - positions[parent])
        for joint, parent in enumerate(PARENTS)
        if parent >= 0
    ]
    for foot in FEET:
        if ROLES[foot.end + 1] not in rest_joints:
            # A foot that cannot bend tips on the end of its shoe.
            ball = max(offsets[foot.end].length * _SHORTEST_FOOT, sole.ahead)
            offsets[foot.end + 1] = FORWARD * (ball * _STUMP if foot.name in stumps else ball)
    return Skeleton(tuple(offsets), tuple(alignments), sole, stumps=stumps)


def _palm_down(rest_joints: Mapping[str, Vector], arm: Limb, alignment: Quaternion) -> Quaternion:
    """What still turns a hand flat once its arm is level, going by its knuckles."""
    side = arm.name.partition("_")[0]
    roles = (f"{side}_{finger}_proximal" for finger in ("index", "middle", "ring", "little"))
    wrist = rest_joints[arm.name]
    knuckles = [alignment @ (rest_joints[role] - wrist) for role in roles if role in rest_joints]
    if len(knuckles) < 3:
        return Quaternion()
    swing = sum(knuckles, ZERO).rotation_difference(arm.along)
    across = swing @ (knuckles[0] - knuckles[-1])
    turn = Quaternion((1.0, 0.0, 0.0), -math.atan2(across.z, across.y)) @ swing
    return turn if turn.angle > _HAND_SLACK else Quaternion()


REFERENCE = fit_skeleton(REFERENCE_JOINTS)
