"""Keeps a trunk or a head that is wider than the capsule out of the level.

The capsule passes nearer to things than such a body can, so the body has to go round them. On the
ground it looks ahead, and eases into the lean that it will need there. A body that does not fit at
all is squeezed evenly from both sides.

A lean is an array with a row for the body's shift at size 1, and one for each joint's bow.
"""

from collections import deque
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ..arrays import Floats
from ..geometry import ZERO, decay, ease, flat, progress, yaw_rotation
from .humanoid import LIMBS, Limb
from .level_solid import LevelSolid
from .limb_clearance import NO_DEPTH, SETTLED
from .limb_colliders import trunk_carriers, trunk_colliders
from .pose import Figure
from .skeleton import Skeleton
from .trunk_bend import CARRIED, DEEPEST_BOW, RETURN_SECONDS, SUPPLENESS, bow_at

FORESIGHT = 0.35  # seconds for which a body on the ground looks ahead

# Lengths are in metres at size 1.
_NEARLY = 0.1  # a sphere this near to the level may be moved into it while another is freed
_LONGEST_ROUND = 0.1  # the slopes hold only for a small change of the lean
_DEEPEST_DUCK = 0.1  # the legs fold no further, and would go into the ground
_ROUNDS, _PASSES = 4, 6  # of looking for faces, and of choosing those that press
_STIFFNESS = 60.0  # the cost of depth in the level, beside 1 for moving the body as far
_FASTEST, _HARDEST = 3.0, 60.0  # m/s and m/s²: of a lean on the ground
_FASTEST_ALOFT = 4.5  # m/s: off the ground nothing is foreseen, so it has to be quicker
_IMPACT_SECONDS = 0.06  # and so it is for this long after a landing
_SPRING = 14.0  # radians a second: of the spring that brings it back
_SLOW, _BRISK = 1.0, 2.5  # m/s: a slow body can wait behind its capsule, and a brisk one cannot
_ALONGSIDE = (0.6, 0.95)  # sines from the travel to a face's normal, over which it comes to count
_AT_ITS_FULLEST = 0.12  # of the foresight: this near to its place, a foreseen lean is whole
_HINDSIGHT = 0.4  # of the foresight: a lean ends sooner than it began, to make way for the next
_OFF_COURSE = 0.5  # a lean is dropped if the body will miss its place by this much
_SHORTEST_SIGHT = 0.2  # a slower body does not look ahead, since it meets nothing suddenly

_EASE = np.sqrt([1.0, *SUPPLENESS.values()])[:, None]  # how far each row goes for the same effort
_UPRIGHT = np.zeros((len(_EASE), 3))

Wrists = Sequence[tuple[Limb, Vector]]


class Outlook(NamedTuple):
    """Where a capsule on the ground is heading. Vectors are in world space."""

    root: Vector
    velocity: Vector
    ahead: Vector  # the root, after `FORESIGHT`
    way: Vector  # in which it then travels, and shorter than 1 if the level slows it
    solid: LevelSolid | None  # round it there; None if nothing is near


class _Foreseen(NamedTuple):
    root: Vector
    lean: Floats  # in world axes


class _Face(NamedTuple):
    sphere: int
    way: Vector  # out of the level
    free: float  # how far along that the sphere's centre has to be


class BulkClearance:
    def __init__(self, skeleton: Skeleton, step: float) -> None:
        self._size, self._keep = skeleton.size, decay(step, RETURN_SECONDS)
        self._step = step
        carriers = [*trunk_carriers(skeleton), *(limb.upper for limb in LIMBS.values())]
        self._is_carried = np.array([np.isin(carriers, joints) for joints in CARRIED.values()]).T
        self._shoulders = {limb: index - len(LIMBS) for index, limb in enumerate(LIMBS.values())}
        # A lean is kept after its place has been passed, so that it also ends gently.
        self._foreseen: deque[_Foreseen | None] = deque(maxlen=2 * round(FORESIGHT / step))
        self._outlook: Outlook | None = None
        self._lean = self._expected = self._rate = _UPRIGHT  # the rate is for one step
        self._yaw, self._steps = 0.0, 0
        self._grounded = 0.0  # seconds since it was last off the ground

    def forget(self) -> None:
        """A new motion starts from where the body was moved to, so only the bows are kept."""
        self._expected = self._rate = _UPRIGHT
        if self._lean is not _UPRIGHT:
            self._lean[0] = 0.0
        self._foreseen.clear()

    @property
    def is_at_rest(self) -> bool:
        return self._lean is _UPRIGHT and not any(self._foreseen)

    def foresee(self, figure: Figure, yaw: float, outlook: Outlook | None) -> None:
        """Finds the lean that this pose would need further on. Its frame is turned by `yaw`."""
        if self._lean is not _UPRIGHT:  # the level does not turn with the body
            self._lean, self._expected, self._rate = _turned(
                np.array([self._lean, self._expected, self._rate]), self._yaw - yaw
            )
        found, self._yaw, self._steps = None, yaw, self._steps + 1
        if outlook and outlook.solid and self._sight(outlook) > _SHORTEST_SIGHT * self._size:
            way = self._passing(outlook, outlook.way.normalized())
            lean = self._freed(figure, outlook.solid, _UPRIGHT, (), way)
            if lean is not _UPRIGHT:
                # It never hurries ahead of its capsule, to get out by the far side of something.
                heading = np.array(yaw_rotation(-self._yaw) @ outlook.velocity.normalized())
                lean[0] -= heading * max(0.0, lean[0] @ heading)
                found = _Foreseen(outlook.ahead, _turned(lean, self._yaw))
        self._foreseen.append(found)
        self._outlook = outlook
        self._grounded = self._grounded + self._step if outlook else 0.0

    def clear(self, figure: Figure, solid: LevelSolid, wrists: Wrists) -> Vector:
        """Gives how far the whole body had to move. It stays in reach of `wrists`."""
        expected = self._expectation()
        aside, passing = self._lean - self._expected, ZERO
        start = expected + aside * self._keep
        if outlook := self._outlook:
            # A critically damped spring brings it back to what is expected.
            pull = _SPRING * self._step
            coasting = self._rate - (expected - self._expected)
            start = expected + aside + (coasting - aside * pull**2) / (1.0 + pull) ** 2
            passing = self._passing(outlook, (outlook.ahead - outlook.root).normalized())
        lean = self._freed(figure, solid, start, wrists, passing)
        if self._grounded > _IMPACT_SECONDS:
            rate = self._rate + _at_most(lean - self._lean - self._rate, _HARDEST * self._step**2)
            lean = self._lean + _at_most(rate, _FASTEST * self._step)
            lean[1:] *= DEEPEST_BOW / np.linalg.norm(lean[1:], axis=1).clip(DEEPEST_BOW)[:, None]
        elif self._steps > 1:  # the first pose has no other to be continuous with
            lean = self._lean + _at_most(lean - self._lean, _FASTEST_ALOFT * self._step)
        self._rate = lean - self._lean if outlook else _UPRIGHT
        self._lean, self._expected = lean, expected
        if _effort(lean) + _effort(self._rate) < NO_DEPTH:
            self._lean = self._rate = _UPRIGHT
        if self._lean is _UPRIGHT:
            return ZERO
        grips = [(hand.end, figure.rotations[hand.end]) for hand, _ in wrists]
        shift = self._apply(figure, lean)
        for joint, rotation in grips:
            figure.rotations[joint] = rotation
        return shift

    def _passing(self, outlook: Outlook, way: Vector) -> Vector:
        """`way` in the figure's frame, and shorter if the body may stop for what is in front."""
        speed = flat(outlook.velocity).length / self._size
        share = progress(speed, _SLOW, _BRISK) * min(1.0, outlook.way.length)
        return yaw_rotation(-self._yaw) @ way * share

    def _sight(self, outlook: Outlook) -> float:
        return flat(outlook.velocity).length * FORESIGHT

    def _expectation(self) -> Floats:
        """The most that the foreseen leans ask for each way, with those further off asking less."""
        if (outlook := self._outlook) is None or not any(self._foreseen):
            return _UPRIGHT
        sight = max(self._sight(outlook), _SHORTEST_SIGHT * self._size)
        heading, leans = flat(outlook.velocity).normalized(), [_UPRIGHT]
        for root, lean in filter(None, self._foreseen):
            gap = flat(root - outlook.root)
            reach = sight * (_HINDSIGHT if gap.dot(heading) < 0.0 else 1.0)
            near = ease(progress(gap.length / reach, 1.0, _AT_ITS_FULLEST))
            on_course = ease(progress(gap.cross(heading).length / self._size, _OFF_COURSE, 0.0))
            leans.append(lean * (near * on_course))
        turned = _turned(np.array(leans), -self._yaw)
        return np.asarray(turned.max(axis=0) + turned.min(axis=0))

    def _freed(
        self, played: Figure, solid: LevelSolid, start: Floats, wrists: Wrists, travel: Vector
    ) -> Floats:
        """The lean nearest to `start` that frees the body, across the `travel` if any."""
        lean, faces = start, list[_Face]()
        for _ in range(_ROUNDS):
            figure = self._leaning(played, lean)
            spheres = trunk_colliders(figure)
            # A sphere sees only its nearest face, so those of the earlier rounds are kept.
            for index, (point, radius) in enumerate(spheres):
                solid.open, spare = solid.body, _NEARLY * self._size
                push = solid.escape(point, radius + spare)
                if push is not ZERO:
                    way = push.normalized()
                    faces.append(_Face(index, way, (point + push).dot(way) - spare))
            needs = []
            for index, way, free in faces:
                # Hanging back from what the capsule passes would only leave the body caught on it.
                aside = way - travel * min(0.0, way.dot(travel))
                if weight := progress(aside.length, *_ALONGSIDE):
                    depth = (free - spheres[index][0].dot(way)) * weight
                    needs.append((index, aside.normalized() * weight, depth))
            for hand, wrist in wrists:  # a belly can push a shoulder out of reach of its hold
                arm = wrist - figure.positions[hand.upper]
                short = arm.length - figure.skeleton.limb_length(hand)
                needs.append((self._shoulders[hand], arm.normalized(), short))
            least = (NO_DEPTH if lean is start else SETTLED) * self._size
            if all(depth < least for _, _, depth in needs):
                break
            indices, ways, depths = (np.array(column) for column in zip(*needs, strict=True))
            slopes = self._slopes(figure, [spheres[i][0] for i in indices], indices, ways)
            depths = depths / self._size + (slopes * (lean - start)).sum(axis=(1, 2))
            lean = lean + _at_most(_least_effort(start, slopes, depths) - lean, _LONGEST_ROUND)
            lean[0, 2] = max(lean[0, 2], -_DEEPEST_DUCK)
        return lean

    def _slopes(
        self, figure: Figure, points: list[Vector], spheres: Floats, ways: Floats
    ) -> Floats:
        """How far each point goes along its way, for each number of a lean."""
        pivots = np.array([figure.positions[joint][:] for joint in SUPPLENESS])
        arms = (np.array([point[:] for point in points])[:, None] - pivots) / self._size
        levers = np.cross(arms, ways[:, None]) * self._is_carried[spheres][..., None]
        return np.concatenate([ways[:, None], levers], axis=1)

    def _leaning(self, played: Figure, lean: Floats) -> Figure:
        figure = copy(played)
        figure.rotations = list(played.rotations)
        self._apply(figure, lean)
        return figure

    def _apply(self, figure: Figure, lean: Floats) -> Vector:
        shift, *bows = map(Vector, lean.tolist())
        figure.shift(shift := shift * self._size)
        for joint, bow in zip(SUPPLENESS, bows, strict=True):
            bow_at(figure, joint, bow)
        return shift


def _effort(lean: Floats) -> float:
    """As the shift of the body that would take as much."""
    return float(np.linalg.norm(lean / _EASE))


def _at_most(lean: Floats, effort: float) -> Floats:
    return lean * (effort / max(effort, _effort(lean)))


def _turned(leans: Floats, yaw: float) -> Floats:
    return np.asarray(leans @ np.array(yaw_rotation(-yaw).to_matrix()))


def _least_effort(start: Floats, slopes: Floats, depths: Floats) -> Floats:
    """By least squares, in which only the faces that still press count."""
    eases, lean = _EASE.copy(), start.copy()
    for _ in SUPPLENESS:
        rows = (slopes * eases).reshape(len(slopes), -1)
        left = depths - (slopes * (lean - start)).sum(axis=(1, 2))
        presses, change = left > 0.0, np.zeros(start.size)
        for _ in range(_PASSES):
            pressing = rows[presses]
            matrix = pressing.T @ pressing + np.eye(start.size) / _STIFFNESS
            change = np.linalg.solve(matrix, pressing.T @ left[presses])
            before, presses = presses, left > rows @ change
            if (presses == before).all() or not presses.any():
                break
        wanted = lean + change.reshape(start.shape) * eases
        bows = np.linalg.norm(wanted, axis=1)
        is_spent = (bows > DEEPEST_BOW) & (eases[:, 0] > 1.0)
        if not is_spent.any():
            return np.asarray(wanted)
        # A joint that is at its limit stays there, and the others take the rest.
        lean[is_spent] = wanted[is_spent] * (DEEPEST_BOW / bows[is_spent, None])
        eases[is_spent] = 0.0
    return lean
