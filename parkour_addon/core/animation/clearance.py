"""Keeps the body out of the level, in every mode.

The back and the neck bend away, knees and elbows swivel, and free hands and feet go round. Each
step starts from what the last one found, a little relaxed. So a hand slides up a face and never
jumps to the top, and a part that gave way comes back gradually.
"""

from collections.abc import Iterable

from mathutils import Quaternion, Vector

from ..geometry import UP, ZERO, decay
from . import ik
from .bulk_clearance import BulkClearance, Outlook
from .humanoid import FEET, HANDS, LIMBS, ROLES, SPINE, Limb
from .level_solid import LevelSolid, depth_of
from .limb_clearance import NO_DEPTH, NO_TURN, LimbClearance
from .limb_colliders import trunk_colliders
from .pose import Figure, Pose
from .skeleton import Skeleton
from .trunk_bend import DEEPEST_BOW, RETURN_SECONDS, SUPPLENESS, bow_at

# Lengths are in metres at size 1.
_PASSES = 4
_TRUNK_GIVES = 0.012  # flesh gives, so a trunk that only rests on something is left alone


class Clearance:
    """Figures are in the frame of the step's `LevelSolid`."""

    def __init__(self, skeleton: Skeleton, step: float) -> None:
        self._size = skeleton.size
        self._bulk = BulkClearance(skeleton, step) if skeleton.volumes.is_bulky else None
        rest = Figure(skeleton, Pose(ZERO, tuple(Quaternion() for _ in ROLES)))
        self.trunk_reach = max(
            (p - rest.positions[SPINE]).length + r for p, r in trunk_colliders(rest)
        )
        self._limbs = {limb: LimbClearance(limb, rest, step) for limb in LIMBS.values()}
        self._keep = decay(step, RETURN_SECONDS)
        self._solid: LevelSolid
        self.forget()

    def forget(self) -> None:
        """For a new motion, whose transition starts from the pose that had given way."""
        self._shift = ZERO
        self._bows: dict[int, Vector] = {}  # as rotation vectors
        if self._bulk:
            self._bulk.forget()
        for limb in self._limbs.values():
            limb.forget()

    def unbowed(self, shown: Pose, played: Pose) -> Pose:
        """Where the next motion starts. A bulky body's bows outlast that, so they are left out."""
        if not self._bulk:
            return shown
        turns = (
            (played if joint in SUPPLENESS else shown).rotations[joint]
            for joint in range(len(ROLES))
        )
        return shown._replace(rotations=tuple(turns))

    def spine_of(self, figure: Figure) -> Vector:
        """Where the spine is if it gives way as it last did, and so stays in the open."""
        return figure.positions[SPINE] + self._shift

    def begin(self, solid: LevelSolid, centre: Vector) -> None:
        """Starts a step. `centre` is a point in or near the trunk that is surely in the open."""
        solid.start_at(centre)
        self._solid = solid

    def foresee(self, figure: Figure, yaw: float, outlook: Outlook | None) -> None:
        """Shows a bulky body what is coming. It has an `outlook` only on the ground."""
        if self._bulk:
            self._bulk.foresee(figure, yaw, outlook)

    def is_idle(self, figure: Figure) -> bool:
        """Whether nothing is near, and no part has to come back."""
        return self._is_trunk_idle(figure) and all(
            limb.is_idle(figure, self._solid) for limb in self._limbs.values()
        )

    def clear_on_foot(self, figure: Figure, ground: Vector) -> None:
        """For a body whose feet already fit the ground, which has this normal."""
        ankles = [figure.positions[foot.end] for foot in FEET]
        if self.clear_trunk(figure) is not ZERO:
            for foot, ankle in zip(FEET, ankles, strict=True):
                ik.reach(figure, foot, ankle)
        for hand in HANDS:
            self._limbs[hand].clear_free(figure, self._solid)
        for foot in FEET:
            self._limbs[foot].clear_striding(figure, self._solid, ground)

    def clear_trunk(self, figure: Figure, wrists: Iterable[tuple[Limb, Vector]] = ()) -> Vector:
        """Gives how far the whole body had to move. A bulky one stays in reach of `wrists`."""
        if self._is_trunk_idle(figure):
            return ZERO
        if self._bulk:
            self._shift = self._bulk.clear(figure, self._solid, list(wrists))
            return self._shift
        keep, least = self._keep, NO_DEPTH * self._size
        shift, bows = self._shift * keep, self._bows
        self._shift, self._bows = ZERO, {}
        if shift.length > least:
            self._move(figure, shift)
        for joint, bow in bows.items():
            if bow.length > NO_TURN:
                self._bow(figure, joint, bow * keep)
        for _ in range(_PASSES):
            self._solid.open, gives = self._solid.body, _TRUNK_GIVES * self._size
            point, push = max(
                (
                    (p, self._solid.escape(p, radius - gives))
                    for p, radius in trunk_colliders(figure)
                ),
                key=depth_of,
            )
            if push.length < least:
                break
            self._bend_away(figure, point, push)
        return self._shift

    def clear_held(self, figure: Figure, limb: Limb, may_slip: bool) -> None:
        self._limbs[limb].clear_held(figure, self._solid, may_slip)

    def clear_free(self, figure: Figure, limb: Limb, arrived: float, closed: float) -> None:
        self._limbs[limb].clear_free(figure, self._solid, arrived, closed)

    def mend(self, figure: Figure, limb: Limb) -> None:
        self._limbs[limb].mend(figure, self._solid)

    def sunk(self, figure: Figure) -> float:
        return max(self._limbs[foot].sunk(figure, self._solid) for foot in FEET)

    def _is_trunk_idle(self, figure: Figure) -> bool:
        is_back = self._bulk.is_at_rest if self._bulk else self._shift is ZERO and not self._bows
        return is_back and self._solid.is_by_the_body(figure.positions[SPINE], self.trunk_reach)

    def _bend_away(self, figure: Figure, point: Vector, push: Vector) -> None:
        """Shares a push among the joints under a point and the whole body, by least effort."""
        way, levers = push.normalized(), {}
        for joint in SUPPLENESS:
            arm = point - figure.positions[joint]
            lever, bow = arm.cross(way), self._bows.get(joint, ZERO)
            is_spent = bow.length >= DEEPEST_BOW and bow.dot(lever) > 0.0
            if arm.dot(figure.rotations[joint] @ UP) > 0.0 and not is_spent:
                levers[joint] = lever / self._size
        effort = push.length / (
            1.0 + sum(SUPPLENESS[j] * e.length_squared for j, e in levers.items())
        )
        self._move(figure, way * effort)
        for joint, lever in levers.items():
            self._bow(figure, joint, lever * (SUPPLENESS[joint] * effort / self._size))

    def _move(self, figure: Figure, shift: Vector) -> None:
        figure.shift(shift)
        self._shift = self._shift + shift

    def _bow(self, figure: Figure, joint: int, bow: Vector) -> None:
        bow_at(figure, joint, bow)
        self._bows[joint] = self._bows.get(joint, ZERO) + bow
