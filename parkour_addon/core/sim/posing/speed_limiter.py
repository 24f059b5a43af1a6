"""The last stage of a pose: it keeps every limb under the speed of a person's."""

import math
from collections.abc import Callable, Container, Iterable

from mathutils import Matrix, Vector

from ...animation import ik
from ...animation.blend import rate_limited
from ...animation.humanoid import LIMBS, Limb
from ...animation.pose import Figure, Pose
from ...animation.skeleton import Skeleton
from ...geometry import ZERO, yaw_rotation
from ..inputs import STEP
from ..mode import AIR
from ..state import RESPAWN, State

_FASTEST_LIMB = 15.5  # m/s at size 1
_ROUNDS = 3
_SNAP = math.cos(math.radians(1595.0) * STEP / 2)  # the cosine between two steps' rotations
_SAME_TURN = 1.0 - 1e-6  # the cosine between two rotations that differ only by rounding

Mend = Callable[[Pose, Iterable[Limb]], Pose]


def _differs(limb: Limb, first: Pose, second: Pose) -> bool:
    joints = range(limb.upper, limb.end + 1)
    return any(abs(first.rotations[j].dot(second.rotations[j])) < _SAME_TURN for j in joints)


class JointSpeedLimiter:
    """A limb that is held back catches up in the next steps."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton, self._farthest = skeleton, _FASTEST_LIMB * skeleton.size * STEP
        self._last: tuple[Pose, list[Vector], Vector] | None = None  # and its joints, and its root

    def would_snap(self, limb: Limb, pose: Pose) -> bool:
        """Whether a joint of the limb would have to turn faster than any can."""
        if self._last is None:
            return False
        before, joints = self._last[0].rotations, range(limb.upper, limb.end + 1)
        return any(abs(before[j].dot(pose.rotations[j])) < _SNAP for j in joints)

    def applied(self, pose: Pose, state: State, pinned: Container[Limb], mended: Mend) -> Pose:
        """A limb that lags may lag into the level, so it is `mended` and limited by turns."""
        shown, figure = self._limited(pose, state, pinned)
        for _ in range(_ROUNDS if shown.rotations != pose.rotations else 0):
            lagging = (e for e in LIMBS.values() if e not in pinned and _differs(e, shown, pose))
            shown, figure = self._limited(mended(shown, lagging), state, pinned)
        self._last = shown, figure.positions, state.position
        return shown

    def _limited(self, pose: Pose, state: State, pinned: Container[Limb]) -> tuple[Pose, Figure]:
        last = None if RESPAWN in state.events else self._last
        if last:
            pose = rate_limited(self._skeleton, last[0], pose, STEP, pinned)
        # Joints are kept relative to the root, so that a level far from the origin is as exact.
        turn = yaw_rotation(state.yaw)
        figure = Figure(self._skeleton, pose.placed(ZERO, turn))
        if last and state.name != AIR:
            before, travel = last[1], state.position - last[2]
            now, farthest = figure.positions, self._farthest
            fast = [
                limb
                for limb in LIMBS.values()
                if limb not in pinned
                and (
                    (now[limb.lower] + travel - before[limb.lower]).length > farthest
                    or (now[limb.end] + travel - before[limb.end]).length > farthest
                )
            ]
            if sum(self._hold_back(figure, limb, before, travel) for limb in fast):
                pose = figure.pose().placed(ZERO, turn.conjugated())
        return pose, figure

    def carry(self, motion: Matrix) -> None:
        """A platform's speed is not the limbs' own."""
        if self._last:
            pose, joints, root = self._last
            self._last = pose, [motion.to_3x3() @ joint for joint in joints], motion @ root

    def _hold_back(self, figure: Figure, limb: Limb, before: list[Vector], travel: Vector) -> bool:
        """A limb whose root is too fast itself is only carried, and is left alone."""

        def excess(joint: int) -> Vector:
            move = figure.positions[joint] + travel - before[joint]
            length = move.length
            return move * (1.0 - self._farthest / length) if length > self._farthest else ZERO

        if excess(limb.upper).length:
            return False
        bend, rotations = figure.positions[limb.lower], figure.rotations
        on_its_limb = rotations[limb.lower].conjugated() @ rotations[limb.end]
        ik.swing(figure, limb, bend, bend - excess(limb.lower))
        ik.reach(figure, limb, figure.positions[limb.end] - excess(limb.end))
        ik.turn_end(figure, limb, rotations[limb.lower] @ on_its_limb)
        return True
