"""The last word on a pose: no limb moves faster than a person's could."""

from collections.abc import Container

from mathutils import Matrix, Vector

from ..geometry import yaw_rotation
from ..motion.blend import rate_limited
from ..motion.humanoid import LIMBS, Limb
from ..motion.pose import Figure, Pose
from ..motion.skeleton import Skeleton
from .inputs import STEP
from .state import RESPAWN, Airborne, State

_FASTEST_LIMB = 15.5  # m/s at size 1
_HOLD_BACK = 0.15  # the share of a step's change that each try gives up


class Restraint:
    """A limb that is held back catches up in the next steps."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton, self._farthest = skeleton, _FASTEST_LIMB * skeleton.size * STEP
        self._last: tuple[Pose, list[Vector]] | None = None

    def applied(self, pose: Pose, state: State, pinned: Container[Limb]) -> Pose:
        joints = None
        if self._last and RESPAWN not in state.events:
            shown, before = self._last
            free = [limb for limb in LIMBS.values() if limb not in pinned]
            pose = rate_limited(self._skeleton, shown, pose, STEP, pinned)
            for _ in range(0 if isinstance(state.mode, Airborne) else 5):
                joints = self._in_world(pose, state)
                fast = [limb for limb in free if self._outruns(limb, before, joints)]
                if not fast:
                    break
                pose, joints = _held_back(shown, pose, fast), None
        self._last = pose, joints or self._in_world(pose, state)
        return pose

    def carry(self, motion: Matrix) -> None:
        """A platform's speed is not the limbs' own."""
        if self._last:
            self._last = self._last[0], [motion @ joint for joint in self._last[1]]

    def _in_world(self, pose: Pose, state: State) -> list[Vector]:
        placed = pose.placed(state.position, yaw_rotation(state.yaw))
        return Figure(self._skeleton, placed).positions

    def _outruns(self, limb: Limb, before: list[Vector], after: list[Vector]) -> bool:
        """A limb whose root is too fast itself is only carried, and is left alone."""
        root, *rest = ((after[joint] - before[joint]).length for joint in _joints(limb))
        return max(rest) > self._farthest > root


def _joints(limb: Limb) -> range:
    return range(limb.upper, limb.end + 1)


def _held_back(shown: Pose, pose: Pose, limbs: list[Limb]) -> Pose:
    rotations = list(pose.rotations)
    for limb in limbs:
        for joint in _joints(limb):
            rotations[joint] = rotations[joint].slerp(shown.rotations[joint], _HOLD_BACK)
    return pose._replace(rotations=tuple(rotations))
