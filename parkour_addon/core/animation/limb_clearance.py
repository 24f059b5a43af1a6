"""Keeps one arm or leg out of the level. `clearance.py` has one of these for each."""

import math
from typing import NamedTuple

from mathutils import Quaternion, Vector

from ..geometry import ZERO, at_most, clamp, decay, lerp
from . import ik
from .humanoid import LIMBS, PARENTS, Limb
from .level_solid import LevelSolid, Overlap, depth_of
from .limb_colliders import bend_radius, bulk_spheres, end_spheres, root_sphere, sole_points
from .pose import Figure

# Lengths are in metres at size 1.
NO_DEPTH, NO_TURN = 5e-4, 2e-3  # less, in metres and radians, is not worth solving
SETTLED = 0.004  # a smaller push cannot lead far into anything else
_PASSES = 6
_SLIPS_AT = 0.015  # a limb that only leans on its pin slips once it is this deep in something
_HIGHEST_TIP = 0.04  # by which a planted heel is lifted
_GRIP_GIVES = 0.02  # a planted hand or foot may press this far into what it holds
_BOOT_GIVES = 0.015  # and a big boot this far into the ground, before it holds the body up
_RETURN_SECONDS = 0.2  # in which a limb that gave way returns to the clip
_TAPER = 0.75  # of the elbow's or knee's radius: what is left near the wrist or ankle
_UPPER_FROM, _LOWER_TO = 0.35, 0.8  # of a bone: the rest is the trunk's, or the hand's or foot's
_MOST_GAIN = 2.0  # of a push along a bone, which no swing can meet

_LONG_DETOUR = 0.08  # with a longer one, the limb may be caught behind something
_UNHOOKING = 2.0  # a second: how fast it then makes for the shortest way round
_WIDE_BERTH = 2.0  # of what frees a bone: its end is further out on the lever, and wider
_WRIST_TAKES = 0.5  # of the hand's length: the part of a push that bending the wrist back meets
_NEAREST_WRIST = 0.55  # of the arm's length, from the shoulder

_END_SUPPLENESS = 100.0  # of a wrist or an ankle in 1/m², beside 1 for moving the hand or foot
_FLEX_RATE = math.radians(700.0)  # a second
_DEEPEST_WRIST, _DEEPEST_ANKLE = math.radians(65.0), math.radians(30.0)

_SWIVEL_RATE, _SWIVEL_RETURN = math.radians(900.0), math.radians(360.0)  # a second
_IDLE_SWIVEL = 0.15  # of that rate, for a leg that may as well swing away
_WIDEST_SWIVEL = math.radians(85.0)  # any further looks dislocated
_SWIVEL_COST = 0.2  # of the joint's radius: how much depth one radian of swivel must save
_OUTWARD_BIAS = 0.05  # radians: makes swinging outwards win a tie

# An empty ball that lies on the ground under a foot shows that only the ground is near to it.
_FOOT_BALL, _GROUND_SLACK = 0.5, 0.01
_GAP_KEPT = 0.65  # of the gap from a striding knee to the level, from one step to the next


class _Freedom(NamedTuple):
    """How much of each way of giving way a limb may use, from 0 to 1."""

    detour: float
    swivel: float
    flex: float


class LimbClearance:
    def __init__(self, limb: Limb, rest: Figure, step: float) -> None:
        """`rest` is in the T-pose, and `step` is in seconds."""
        self._limb, self._size, self._step = limb, rest.skeleton.size, step
        self._keep = decay(step, _RETURN_SECONDS)
        self._radius = radius = bend_radius(rest, limb)
        self._thickest = max(radius, lerp(root_sphere(rest, limb)[1], radius, _UPPER_FROM))
        # How far the colliders reach from the bones, and from the wrist or ankle.
        middle, end = rest.positions[limb.lower : limb.end + 1]
        bulk = [(p - middle).cross(limb.along).length + r for p, r in bulk_spheres(rest, limb)]
        self._is_thick, self._girth = bool(bulk), max([radius, *bulk])
        self._reach = max(self._girth, *((p - end).length + r for p, r in end_spheres(rest, limb)))
        self._has_big_end = bool(rest.skeleton.volumes.ends[list(LIMBS).index(limb.name)])
        self.forget()

    def forget(self) -> None:
        self._detour = ZERO  # of the hand or foot, from where the pose has it
        self._flex = ZERO  # of the wrist or ankle, as a rotation vector
        self._swivel = 0.0
        self._berth = 0.0  # how far the knee stays from the level

    def is_idle(self, figure: Figure, solid: LevelSolid) -> bool:
        """Whether nothing is near, and it does not have to come back."""
        end = figure.positions[self._limb.end]
        return solid.is_by_the_body(end, self._reach) and self._is_idle_to_the_bend(figure, solid)

    def clear_held(self, figure: Figure, solid: LevelSolid, may_slip: bool) -> None:
        """The hand or foot stays where it is, unless it is too big for the room behind a rail."""
        self._detour = self._flex = ZERO
        if self.is_idle(figure, solid):
            return
        overlaps = self._swivel_clear(figure, solid, 1.0)
        if may_slip and (
            overlaps := self._overlaps(figure, solid) if overlaps is None else overlaps
        ):
            # A swivel cannot free a shin that lies on a step, so the foot comes off its spot.
            point, push = max(overlaps, key=depth_of)
            if (excess := push.length - _SLIPS_AT * self._size) > 0.0:
                held = figure.positions[self._limb.end]
                _swing_clear(figure, self._limb, point, push.normalized() * excess)
                self._detour = figure.positions[self._limb.end] - held
        if self._limb.is_leg:
            self._roll_foot(figure, solid)
        if self._has_big_end:
            solid.open = solid.body
            push = self._end_overlap(figure, solid, _GRIP_GIVES * self._size)[1]
            if push.length > NO_DEPTH * self._size:
                ik.reach(figure, self._limb, figure.positions[self._limb.end] + push)

    def clear_free(
        self, figure: Figure, solid: LevelSolid, arrived: float = 0.0, closed: float = 0.0
    ) -> None:
        """As it has `arrived` at a hold, from 0 to 1, it gives up its detour.

        A hand that has `closed` round its hold overlaps it, and must not shy from it at the last.
        """
        if not self.is_idle(figure, solid):
            # An arm with nowhere to be swings away whole, which keeps its elbow out of the chest.
            swivel = 1.0 if arrived else _IDLE_SWIVEL * self._limb.is_leg
            self._go_round(figure, solid, _Freedom(1.0 - arrived, swivel, 1.0 - arrived), closed)

    def clear_striding(self, figure: Figure, solid: LevelSolid, ground: Vector) -> None:
        """For a leg whose sole has been fitted to the ground, which has this normal."""
        ankle, radius = figure.positions[self._limb.end], _FOOT_BALL * self._size
        height = ankle.dot(ground)
        centre = ankle + ground * (radius + _GROUND_SLACK * self._size - height)
        if (
            self._is_idle_to_the_bend(figure, solid)
            and (ankle - centre).length < radius <= solid.room(centre, radius)
        ) or self.is_idle(figure, solid):
            self._berth = 0.0
            return
        # Only a swivel leaves a planted foot where it is.
        swivel = 1.0 if height < self._reach else _IDLE_SWIVEL
        self._go_round(figure, solid, _Freedom(1.0, swivel, 0.0))
        # A runner can stop dead at a wall, so the knee has to start braking before that.
        gap = solid.room(figure.positions[self._limb.lower], radius) - self._radius
        self._berth = gap * _GAP_KEPT - SETTLED * self._size

    def mend(self, figure: Figure, solid: LevelSolid) -> None:
        """Frees it again after something else has moved it, and remembers nothing of that."""
        berth, self._berth = self._berth, 0.0
        self._push_out(figure, solid, None, 0.0)
        self._berth = berth

    def sunk(self, figure: Figure, solid: LevelSolid) -> float:
        """How far a big boot would have to rise, to be out of the ground."""
        if not self._has_big_end:
            return 0.0
        solid.open = solid.body
        return max(0.0, self._end_overlap(figure, solid, _BOOT_GIVES * self._size)[1].z)

    def _is_idle_to_the_bend(self, figure: Figure, solid: LevelSolid) -> bool:
        is_back = self._detour is ZERO and self._flex is ZERO and not self._swivel
        return is_back and solid.is_by_the_body(figure.positions[self._limb.lower], self._girth)

    def _go_round(
        self, figure: Figure, solid: LevelSolid, freedom: _Freedom, closed: float = 0.0
    ) -> None:
        limb = self._limb
        played = figure.positions[limb.end]
        self._resume(figure, solid, freedom)
        overlaps = self._swivel_clear(figure, solid, freedom.swivel)
        near = figure.positions[limb.end]
        self._push_out(figure, solid, overlaps, freedom.flex)
        if closed and not self._has_big_end:
            ik.reach(figure, limb, figure.positions[limb.end].lerp(near, closed))
        detour = figure.positions[limb.end] - played
        self._detour = detour if detour.length > NO_DEPTH * self._size else ZERO

    def _push_out(
        self, figure: Figure, solid: LevelSolid, overlaps: list[Overlap] | None, flex: float
    ) -> None:
        """`overlaps` are the bones', if they are known."""
        limb, least = self._limb, NO_DEPTH * self._size
        for _ in range(_PASSES):
            overlaps = self._overlaps(figure, solid) if overlaps is None else overlaps
            point, swing = max(overlaps, key=depth_of) if overlaps else (ZERO, ZERO)
            if swing.length > least:
                _swing_clear(figure, limb, point, swing)
            point, push = self._end_overlap(figure, solid)
            if (depth := push.length) > least:
                rest = self._flex_away(figure, point, push, flex) if flex else push
                ik.reach(figure, limb, figure.positions[limb.end] + rest)
            if max(swing.length, depth) < SETTLED * self._size:
                return
            overlaps, flex = None, 0.0

    def _resume(self, figure: Figure, solid: LevelSolid, freedom: _Freedom) -> None:
        """Puts the hand or foot where it had given way to, a little relaxed."""
        limb, flex, self._flex = self._limb, self._flex, ZERO
        if flex is not ZERO and (flex := flex * (self._keep * freedom.flex)).length > NO_TURN:
            self._turn_end(figure, flex)
        if self._detour is ZERO:
            return
        detour = self._detour * self._keep
        if self._detour.length > _LONG_DETOUR * self._size:
            # It relaxes to the shortest way round, or a foot would stay caught on a ledge.
            shortest = self._shortest_detour(figure, solid)
            detour, way = shortest.lerp(self._detour, self._keep), shortest.normalized()
            most = _UNHOOKING * self._size * self._step
            detour += way * clamp((shortest - detour).dot(way), 0.0, most)
        forearm = figure.rotations[limb.lower]
        ik.reach(figure, limb, figure.positions[limb.end] + detour * freedom.detour)
        if not limb.is_leg:  # a hand goes with its forearm, while a sole stays level
            turn = (figure.rotations[limb.lower] @ forearm.conjugated()).normalized()
            turn = Quaternion().slerp(turn, freedom.flex)
            figure.rotations[limb.end] = turn @ figure.rotations[limb.end]

    def _shortest_detour(self, figure: Figure, solid: LevelSolid) -> Vector:
        """From the played pose. A limb that is across a post has to pass beside it."""
        limb = self._limb
        way = (figure.positions[limb.end] - figure.positions[limb.lower]).normalized()
        aside = (push - way * push.dot(way) for _, push in self._overlaps(figure, solid))
        widest = max(aside, key=lambda push: push.length_squared, default=ZERO)
        push = self._end_overlap(figure, solid)[1]
        if push is not ZERO and not limb.is_leg:
            push = at_most(push, max(0.0, push.length - self._reach * _WRIST_TAKES))
            push += _unfolding(figure, limb, figure.positions[limb.end] + push, push.normalized())
        missing = widest.length * _WIDE_BERTH - push.dot(widest.normalized())
        return push + widest.normalized() * max(0.0, missing)

    def _flex_away(self, figure: Figure, point: Vector, push: Vector, share: float) -> Vector:
        """Lets the wrist or the ankle take some of a push, and gives the rest."""
        way, suppleness = push.normalized(), _END_SUPPLENESS * share / self._size**2
        lever = (point - figure.positions[self._limb.end]).cross(way)
        turn = lever * (suppleness * push.length / (1.0 + suppleness * lever.length_squared))
        after = self._flex + at_most(turn, _FLEX_RATE * self._step)
        turn = at_most(after, _DEEPEST_ANKLE if self._limb.is_leg else _DEEPEST_WRIST) - self._flex
        self._turn_end(figure, turn)
        return push - way * turn.dot(lever)

    def _roll_foot(self, figure: Figure, solid: LevelSolid) -> None:
        """Lifts the heel and the toes of a planted foot out of the ground. Its ball stays."""
        limb, lead = self._limb, solid.open
        heel, ball, tip = sole_points(figure, limb)
        self._tip_up(figure, heel, solid.escape(heel, 0.0))
        solid.open = lead
        if (push := solid.escape(tip, 0.0)) is not ZERO and push.length < (tip - ball).length:
            toes, turn = limb.end + 1, (tip - ball).rotation_difference(tip + push - ball)
            figure.rotations[toes] = turn @ figure.rotations[toes]

    def _tip_up(self, figure: Figure, point: Vector, push: Vector) -> None:
        """Turns a planted foot about its ball, to move a point of it."""
        if push.length > SETTLED * self._size:
            limb, pivot = self._limb, figure.contact_point(self._limb)
            push = at_most(push, _HIGHEST_TIP * self._size)
            turn = (point - pivot).rotation_difference(point + push - pivot)
            figure.rotations[limb.end] = turn @ figure.rotations[limb.end]
            ik.reach(figure, limb, pivot + turn @ (figure.positions[limb.end] - pivot))

    def _turn_end(self, figure: Figure, turn: Vector) -> None:
        ik.turn_end(figure, self._limb, Quaternion(turn) @ figure.rotations[self._limb.end])
        self._flex = self._flex + turn

    def _end_overlap(self, figure: Figure, solid: LevelSolid, gives: float = 0.0) -> Overlap:
        """Of the hand or foot, as seen from the last point that was in the open."""
        joint, inside = figure.positions[self._limb.end], []
        if solid.escape(joint, self._reach) is ZERO:
            return joint, ZERO
        lead = solid.open
        for point, radius in end_spheres(figure, self._limb):
            solid.open = lead
            if (push := solid.escape(point, radius)).length > gives:
                inside.append((point, push, radius))
        if not inside:
            return joint, ZERO
        # The deepest chooses the way out, or a hand would climb a corner one sphere at a time.
        inside.sort(key=lambda each: -each[1].length)
        deepest, push, _ = inside[0]
        push = push * (1.0 - gives / push.length)
        for point, _, radius in inside[1:]:
            solid.open = lead
            if (more := solid.escape(point + push, radius)).length > gives:
                push += more * (1.0 - gives / more.length)
        return deepest, push

    def _overlaps(self, figure: Figure, solid: LevelSolid) -> list[Overlap]:
        """Of the two long bones."""
        limb, radius, overlaps = self._limb, self._radius, list[Overlap]()
        root, middle, end = figure.positions[limb.upper : limb.end + 1]
        spheres = bulk_spheres(figure, limb) if self._is_thick else []
        if self._berth > 0.0:
            spheres.append((middle, radius + self._berth))
        for point, size in spheres:
            solid.open = solid.body
            if (push := solid.escape(point, size)) is not ZERO:
                overlaps.append((point, push))
        solid.open = solid.body
        overlaps += solid.along(root.lerp(middle, _UPPER_FROM), middle, self._thickest, radius)
        overlaps += solid.along(middle, middle.lerp(end, _LOWER_TO), radius, radius * _TAPER, True)
        return overlaps

    def _swivel_clear(
        self, figure: Figure, solid: LevelSolid, haste: float
    ) -> list[Overlap] | None:
        """Swings the knee or elbow out of the level. Gives the overlaps, if they still hold."""
        limb, previous, angle, turn = self._limb, self._swivel, 0.0, 0.0
        if (left := abs(previous) - _SWIVEL_RETURN * self._step) > 0.0:
            ik.swivel(figure, limb, angle := math.copysign(left, previous))
        if (overlaps := self._overlaps(figure, solid)) and haste:
            most = _SWIVEL_RATE * haste * self._step
            low = max(min(previous - most, angle), -_WIDEST_SWIVEL) - angle
            high = min(max(previous + most, angle), _WIDEST_SWIVEL) - angle
            outward = (-limb.sign if limb.is_leg else limb.sign) * _OUTWARD_BIAS - angle
            cost = self._radius * _SWIVEL_COST
            # The best of all, since the nearer way out may be cut short by the joint's range.
            widest = -_WIDEST_SWIVEL - angle, _WIDEST_SWIVEL - angle
            if turn := clamp(
                _best_swivel(figure, limb, overlaps, widest, outward, cost), low, high
            ):
                ik.swivel(figure, limb, turn)
        self._swivel = angle + turn
        return None if turn else overlaps


def _unfolding(figure: Figure, arm: Limb, wrist: Vector, normal: Vector) -> Vector:
    """A hand that slides close past its shoulder whips the elbow round, so it goes wide."""
    reach = wrist - figure.positions[arm.upper]
    least, height = figure.skeleton.limb_length(arm) * _NEAREST_WRIST, reach.dot(normal)
    along, wanted = reach - normal * height, math.sqrt(max(0.0, least**2 - height**2))
    if along.length >= wanted:
        return ZERO
    out = figure.rotations[PARENTS[arm.upper]] @ arm.along
    wide = along + (out - normal * out.dot(normal)) * (wanted - along.length)
    return wide.normalized() * wanted - along


def _swing_clear(figure: Figure, limb: Limb, point: Vector, push: Vector) -> None:
    """A point can only go round the limb's root, so it goes further than a slanting push."""
    way = (point - figure.positions[limb.upper]).normalized()
    across = push - way * push.dot(way)
    gain = push.length_squared / max(across.length_squared, push.length_squared / _MOST_GAIN)
    ik.swing(figure, limb, point, point + across * gain)


def _best_swivel(
    figure: Figure,
    limb: Limb,
    overlaps: list[Overlap],
    limits: tuple[float, float],
    restful: float,
    cost: float,
) -> float:
    """The angle with the least depth and effort. Each depth is a sine wave of the angle."""
    root = figure.positions[limb.upper]
    axis, waves = (figure.positions[limb.end] - root).normalized(), []
    for point, push in overlaps:
        way, across = push.normalized(), axis.cross(point - root)
        now, ahead = way.dot(across.cross(axis)), way.dot(across)
        waves.append((push.length + now, math.hypot(now, ahead), math.atan2(ahead, now)))

    def badness(angle: float) -> float:
        depth = max(mean - swing * math.cos(angle - best) for mean, swing, best in waves)
        return max(0.0, depth) + cost * abs(angle - restful)

    options = [0.0, *limits]
    for mean, swing, best in waves:
        if swing > cost:  # as far as frees it, or as far as is worth the effort
            short = max(math.acos(clamp(mean / swing, -1.0, 1.0)), math.asin(cost / swing))
            options += (math.remainder(best + each, math.tau) for each in (short, -short))
    return min((clamp(option, *limits) for option in options), key=badness)
