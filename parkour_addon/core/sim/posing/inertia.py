"""Carries the centre of mass from one motion into the next, and hangs a pose from it."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from mathutils import Matrix, Vector

from ...animation import ik
from ...animation.heights import COASTS
from ...animation.humanoid import Limb
from ...animation.mass import centre_of_mass
from ...animation.pose import Figure, Pose
from ...animation.skeleton import Skeleton
from ...geometry import ZERO, clamp, yaw_rotation
from ..inputs import STEP
from ..mode import Course, LastShown
from ..state import State

_GENTLE = 4.0  # m/s² at size 1: what closing a gap should add to the motion's own acceleration
_OVERSHOOT = 0.1  # metres at size 1: the furthest that speed carries the body past its new path
_QUICKEST, _SLOWEST = 0.1, 0.6  # seconds in which a gap closes
_IN_FLIGHT = 0.01  # how readily a gap closes while nothing touches, beside 1 while something does
_TAKEN_UP = 0.2  # of the length that an arm has left, in one step
_STAYS_BEHIND = {True: 0.075, False: 0.025}  # of the body's shift, for a held leg and a held arm


class _Shown(NamedTuple):
    pose: Pose
    root: Vector
    yaw: float


class Inertia:
    """Inertialization of the centre of mass. Points are in world axes, from the state's root."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton = skeleton
        self._shown: list[_Shown] = []  # in the last two steps
        self._velocity: Vector | None = None  # of the old motion, until the new one's is known
        self._course: Course | None = None
        self._first: tuple[Vector, Vector] | None = None  # the new motion's centre, and its gap
        self._gaps: list[list[float]] = []  # still to come, the next one last

    @property
    def is_at_rest(self) -> bool:
        return self._velocity is None and not self._gaps

    def show(self, pose: Pose, state: State) -> None:
        self._shown = [*self._shown[-1:], _Shown(pose, state.position, state.yaw)]

    def carry(self, motion: Matrix) -> None:
        """A moving base's speed is not the body's own."""
        self._shown = [each._replace(root=motion @ each.root) for each in self._shown]

    def switch(self, course: Course | None) -> None:
        if self._shown:
            before, last = self._shown[0], self._shown[-1]
            travel = last.root - before.root + self._centre(last) - self._centre(before)
            self._velocity, self._course, self._first = travel / STEP, course, None
            if course and course.entry:
                centre, velocity = course.entry
                gap, rate = last.root - centre + self._centre(last), travel / STEP - velocity
                self._gaps, self._velocity = self._closing(gap, rate, late=0), None

    def hand_over(self) -> tuple[Vector, Vector] | None:
        """The centre's last place and velocity in world space, for a motion that carries on."""
        if not self._shown:
            return None
        before, last = (
            each.root + self._centre(each) for each in (self._shown[0], self._shown[-1])
        )
        return last, (last - before) / STEP

    def rest(self) -> None:
        """The motion closes its own gap."""
        self._velocity, self._gaps = None, []

    def last_shown(self, state: State, pose: Callable[[], Pose]) -> LastShown:
        """`pose` stands in when nothing has been shown yet."""
        shown = self._shown or [_Shown(pose(), state.position, state.yaw)]
        before, last = shown[0], shown[-1]
        figure = Figure(self._skeleton, last.pose.placed(ZERO, yaw_rotation(last.yaw)))
        centre = centre_of_mass(figure)
        # In the air, what a moving collider adds has not been taken out of what was shown.
        drift = state.drift if state.carried is None else ZERO
        velocity = (last.root - before.root + centre - self._centre(before)) / STEP - drift
        return LastShown(figure, centre, velocity, state.position - last.root - drift * STEP)

    def gap(self, centre: Vector, state: State) -> Vector:
        """From where the motion has the centre in this step, to where the body really is."""
        if self._velocity is not None:
            last = self._shown[-1]
            centre = centre + (state.position - last.root)
            if self._first is None:
                gap = self._centre(last) + self._velocity * STEP - centre
                self._first = centre - (state.position - last.root), gap
                return gap
            before, gap = self._first
            rate = self._velocity - (centre - before) / STEP
            self._gaps, self._velocity = self._closing(gap, rate, late=1), None
        return Vector(self._gaps.pop()) if self._gaps else ZERO

    def _centre(self, shown: _Shown) -> Vector:
        return yaw_rotation(shown.yaw) @ centre_of_mass(Figure(self._skeleton, shown.pose))

    def _closing(self, gap: Vector, rate: Vector, late: int) -> list[list[float]]:
        """With the least force, and only while something touches, if the motion says when.

        The gap was measured `late` steps after the motion's time 0.
        """
        size, course = self._skeleton.size, self._course or Course()
        speed, far = rate.length / size, gap.length / size
        seconds = (2 * speed + math.sqrt(4 * speed**2 + 6 * _GENTLE * far)) / _GENTLE
        seconds = min(seconds, _OVERSHOOT / COASTS / speed) if speed else seconds
        beats = [steps for time in course.beats if (steps := round(time / STEP) - late) > 1]
        count = max([round(clamp(seconds, _QUICKEST, _SLOWEST) / STEP), *beats[:1]])
        # A flight takes the body wherever it is, but it has to leave at the flight's own speed.
        last = count if course.take_off is None else max(1, round(course.take_off / STEP) - late)
        is_cut_short, count = last < count, min(count, last)
        times, grip = np.arange(1.0, count + 1), np.ones(count)
        for start, end in course.flights:
            grip[(times + late - 0.5 > start / STEP) & (times + late - 0.5 < end / STEP)] = (
                _IN_FLIGHT
            )
        coasting = np.array(gap) + np.outer(times, (rate * STEP)[:])
        levers = np.maximum(times[:, None] - times + 1, 0.0)  # how each push moves each later step
        closed = [beat - 1 for beat in beats if beat < count] + [count - 1] * (not is_cut_short)
        rows = np.vstack((levers[closed], np.ones(count)))
        misses = np.vstack((coasting[closed], (rate * STEP)[:]))
        pushes = (rows * grip).T @ np.linalg.lstsq((rows * grip) @ rows.T, misses, rcond=None)[0]
        gaps: list[list[float]] = (coasting - levers @ pushes)[::-1].tolist()
        return gaps


def shift_body(
    figure: Figure, shift: Vector, held: Sequence[Limb], on_foot: bool = False
) -> Vector:
    """Moves the centre of mass, while the `held` hands and feet stay. Gives the hips' travel.

    `on_foot`, a folded leg gives way instead of the body, since its foot may be taking a step.
    """
    shift = shift / (1.0 - sum(_STAYS_BEHIND[limb.is_leg] for limb in held))
    ends = [figure.positions[limb.end] for limb in held]
    for limb, end in zip(held, ends, strict=True):
        if not limb.is_leg:  # a nearly straight arm would snap, so it holds the body back
            arm = figure.positions[limb.upper] - end
            slack = (figure.skeleton.limb_length(limb) - arm.length) * _TAKEN_UP
            if (excess := shift.dot(arm.normalized()) - max(0.0, slack)) > 0.0:
                shift = shift - arm.normalized() * excess
        elif not on_foot:  # and a leg folds only so far
            leg = figure.positions[limb.upper] + shift - end
            if (crush := ik.shortest(figure.skeleton, limb) - leg.length) > 0.0:
                shift = shift + leg.normalized() * crush
    figure.shift(shift)
    for limb, end in zip(held, ends, strict=True):
        ik.reach(figure, limb, end)
    return shift
