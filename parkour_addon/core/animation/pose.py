"""A pose, and the joint positions that it gives on a skeleton."""

from itertools import repeat
from typing import NamedTuple

from mathutils import Quaternion, Vector

from ..geometry import lerp
from .humanoid import HIPS, JOINT, PARENTS, ROLES, Limb, other_side
from .skeleton import Skeleton

_OPPOSITES = tuple(JOINT[other_side(role)] for role in ROLES)


_CHILDREN = tuple(enumerate(PARENTS))[1:]  # each joint but the hips, with its parent


class Pose(NamedTuple):
    hips: Vector  # in character space
    rotations: tuple[Quaternion, ...]  # for each of ROLES, relative to its parent; T-pose axes
    curls: tuple[float, float] = (0.0, 0.0)  # of the left and right fingers

    def mixed(self, other: "Pose", fraction: float) -> "Pose":
        if fraction <= 0.0:
            return self
        if fraction >= 1.0:
            return other
        return Pose(
            self.hips.lerp(other.hips, fraction),
            tuple(map(Quaternion.slerp, self.rotations, other.rotations, repeat(fraction))),
            (
                lerp(self.curls[0], other.curls[0], fraction),
                lerp(self.curls[1], other.curls[1], fraction),
            ),
        )

    def turns_to(self, other: "Pose") -> list[Quaternion]:
        """For each joint, what turns it from this pose to the other, in its parent's space."""
        pairs = zip(self.rotations, other.rotations, strict=True)
        return [theirs @ own.conjugated() for own, theirs in pairs]

    def mirrored(self) -> "Pose":
        swapped = (self.rotations[opposite] for opposite in _OPPOSITES)
        return Pose(
            Vector((-self.hips.x, self.hips.y, self.hips.z)),
            tuple(Quaternion((turn.w, turn.x, -turn.y, -turn.z)) for turn in swapped),
            (self.curls[1], self.curls[0]),
        )

    def placed(self, origin: Vector, rotation: Quaternion) -> "Pose":
        """The same pose, turned about its space's origin and then moved to `origin`."""
        rotations = (rotation @ self.rotations[HIPS], *self.rotations[1:])
        return Pose(origin + rotation @ self.hips, rotations, self.curls)


def local_rotations(global_rotations: list[Quaternion]) -> tuple[Quaternion, ...]:
    """From a figure's rotations, in character space, to a pose's."""
    turns = global_rotations
    inner = [
        (turns[parent].conjugated() @ turns[joint]).normalized() for joint, parent in _CHILDREN
    ]
    return turns[HIPS].normalized(), *inner


class Figure:
    """A pose laid out on a skeleton, in the pose's own space. IK edits it in place."""

    __slots__ = ("curls", "positions", "rotations", "skeleton")

    def __init__(self, skeleton: Skeleton, pose: Pose) -> None:
        self.skeleton = skeleton
        self.curls = pose.curls
        self.rotations = rotations = [pose.rotations[HIPS]]
        self.positions = positions = [pose.hips]
        offsets, local = skeleton.offsets, pose.rotations
        for joint, parent in _CHILDREN:
            turn = rotations[parent]
            positions.append(positions[parent] + turn @ offsets[joint])
            rotations.append(turn @ local[joint])

    def contact_point(self, limb: Limb) -> Vector:
        """Where the palm or the sole is."""
        offset = self.skeleton.contact_offset(limb)
        return self.positions[limb.end] + self.rotations[limb.end] @ offset

    def shift(self, offset: Vector) -> None:
        self.positions = [position + offset for position in self.positions]

    def pose(self) -> Pose:
        return Pose(self.positions[HIPS], local_rotations(self.rotations), self.curls)
