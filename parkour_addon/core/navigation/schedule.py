"""The waypoints that a run has yet to pass, and how fast it may go on the way to each."""

from typing import NamedTuple

from mathutils import Vector

from ..geometry import clamp, flat, speed_after
from ..sim.inputs import STEP
from ..sim.settings import Settings
from ..sim.state import State

SPRINT = 1.3  # of Run Speed
_NEAR, _OVERHEAD = 0.7, 1.5  # metres at size 1: a move may pass this far from a waypoint
_LOOSE = 3.0  # and this far from a loose one
_CATCHING_UP = 1.5  # the share by which a second of lateness raises the speed
_HANGING_BACK = 0.4  # of the speed: the least, for a runner who is early


class Checkpoint(NamedTuple):
    position: Vector
    point: int | None  # the climb point, if it is one
    speed: float
    due: int | None = None  # the step on which to pass it, if the speed may vary for that
    is_loose: bool = False  # the run may pass it at some distance


class Schedule(NamedTuple):
    """The last checkpoint is where the run stops, so it is never passed."""

    ahead: tuple[Checkpoint, ...]
    step: int = 0

    def after(self, before: State, state: State, size: float) -> "Schedule":
        ahead = self.ahead
        is_passed = len(ahead) > 1 and _passes(ahead[0], ahead[1], before, state, size)
        return Schedule(ahead[is_passed:], self.step + 1)

    def top_speed(self, position: Vector, settings: Settings, braking: float) -> float:
        """It leaves room to brake for a slower leg that follows."""
        (there, _, speed, due, _), *later = self.ahead[:2]
        gap = flat(there - position).length
        if due is not None:
            late = (self.step - due) * STEP + gap / speed
            most = max(speed, settings.run_speed * SPRINT)
            return clamp(speed * (1.0 + late * _CATCHING_UP), speed * _HANGING_BACK, most)
        return min([speed, *(speed_after(each.speed, braking, gap) for each in later)])


def _passes(
    checkpoint: Checkpoint, following: Checkpoint, before: State, state: State, size: float
) -> bool:
    if checkpoint.point is not None:
        node = state.mode.node()
        return node is not None and (node.position - checkpoint.position).length < _NEAR * size
    gap = checkpoint.position - state.position
    if checkpoint.is_loose:
        onward = following.position - checkpoint.position
        return gap.length < _LOOSE * size and gap.dot(onward) <= 0.0
    is_near = gap.xy.length < _NEAR * size and abs(gap.z) < _OVERHEAD * size
    return is_near and gap.xy.length >= (checkpoint.position - before.position).xy.length
