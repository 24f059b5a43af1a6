"""Keeps the body out of the level, in every mode.

The back and the neck bend away, knees and elbows swivel, and free hands and feet go round. Each
step starts from what the last one found, a little relaxed. So a hand slides up a face and never
jumps to the top, and a part that gave way comes back gradually.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter

from mathutils import Quaternion, Vector

from ..geometry import UP, ZERO, clamp, decay, lerp
from . import ik
from .humanoid import CHEST, FEET, HANDS, HIPS, LIMBS, NECK, PARENTS, ROLES, SPINE, Limb
from .level_solid import LevelSolid
from .limb_colliders import bend_radius, bulk_spheres, end_spheres, root_sphere, trunk_spheres
from .pose import Figure, Pose
from .skeleton import Skeleton

Overlap = tuple[Vector, Vector]  # a point of the body, and the push that frees it

# Lengths are in metres at size 1.
_NO_DEPTH = 5e-4  # a smaller overlap or detour is not worth solving
_SETTLED = 0.004  # a smaller push cannot lead far into anything else
_PASSES, _BULKY_PASSES = 4, 16
_GRIP_GIVES = 0.03  # a planted hand or foot may press this far into what it holds
_NEARLY = 0.1  # a sphere this near to the level may be moved into it while another is freed
_TRUNK_GIVES = 0.012  # flesh gives, so a trunk that only rests on something is left alone
_LIMB_SECONDS, _TRUNK_SECONDS = 0.2, 0.35  # in which a part that gave way returns to the clip
# How readily each joint bends, beside 1 for moving the whole body, in 1/m². With these, the body
# moves by a tenth of a push on the head.
_SUPPLENESS = {SPINE: 10.0, CHEST: 15.0, NECK: 60.0}
_DEEPEST_BOW = math.radians(35.0)  # of each of them
_SWIVEL_RATE, _SWIVEL_RETURN = math.radians(900.0), math.radians(360.0)  # per second
_WIDEST_SWIVEL = math.radians(75.0)  # any further looks dislocated
_SWIVEL_COST = 0.2  # of the joint's radius: how much depth one radian of swivel must save
_OUTWARD_BIAS = 0.05  # radians: makes swinging outwards win a tie
_TAPER = 0.75  # of the elbow's or knee's radius: what is left near the wrist or ankle
_UPPER_FROM, _LOWER_TO = 0.35, 0.8  # of a bone: the rest is the trunk's, or the hand's or foot's
_SAMPLE_SPACING = 1.8  # radii: the least between the points at which a bone is tested
# An empty ball that lies on the ground under a foot shows that only the ground is near to it.
_FOOT_BALL, _GROUND_SLACK = 0.5, 0.01


def _descends(joint: int, ancestor: int) -> bool:
    return joint == ancestor or (joint != HIPS and _descends(PARENTS[joint], ancestor))


_CARRIED = {bow: [j for j in range(len(ROLES)) if _descends(j, bow)] for bow in _SUPPLENESS}


class Clearance:
    """Figures are in the frame of the step's `LevelSolid`."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._size, self._is_bulky = skeleton.size, skeleton.volumes.is_bulky
        rest = Figure(skeleton, Pose(ZERO, tuple(Quaternion() for _ in ROLES)))
        joints = rest.positions
        # How far the colliders reach from the spine, and from each wrist and ankle.
        self._trunk_reach = max((p - joints[SPINE]).length + r for p, r in _trunk(rest))
        self._reaches = {
            limb: max((p - joints[limb.end]).length + r for p, r in end_spheres(rest, limb))
            for limb in LIMBS.values()
        }
        self._radii = {limb: bend_radius(rest, limb) for limb in LIMBS.values()}
        self._upper_radii = {
            limb: max(radius, lerp(root_sphere(rest, limb)[1], radius, _UPPER_FROM))
            for limb, radius in self._radii.items()
        }
        self._girths = dict(self._radii)  # from the bones, with a thick arm's or shin's bulk
        for limb in LIMBS.values():
            for point, radius in bulk_spheres(rest, limb):
                girth = (point - joints[limb.lower]).cross(limb.along).length + radius
                self._girths[limb] = max(self._girths[limb], girth)
            self._reaches[limb] = max(self._reaches[limb], self._girths[limb])
        ends = zip(LIMBS.values(), skeleton.volumes.ends, strict=True)
        self._big_ends = {limb for limb, spheres in ends if spheres}
        self._solid: LevelSolid
        self._around: tuple[Vector, float] = ZERO, 0.0  # an empty ball in the trunk
        self._step = 0.0
        self.forget()

    def forget(self) -> None:
        """For a new motion, whose transition starts from the pose that had given way."""
        self._shift = ZERO
        self._bows: dict[int, Vector] = {}  # as rotation vectors
        self._swivels: dict[Limb, float] = {}
        self._detours: dict[Limb, Vector] = {}

    def spine_of(self, figure: Figure) -> Vector:
        """Where the spine is if it gives way as it last did, and so stays in the open."""
        return figure.positions[SPINE] + self._shift

    def begin(self, solid: LevelSolid, centre: Vector, step: float) -> None:
        """Starts a step. `centre` is a point in or near the trunk that is surely in the open."""
        solid.start_at(centre)
        self._solid, self._around, self._step = solid, solid.open, step

    def is_idle(self, figure: Figure) -> bool:
        """Whether nothing is near, and no part has to come back."""
        return self._is_trunk_idle(figure) and all(
            self._is_limb_idle(figure, limb) for limb in LIMBS.values()
        )

    def clear_on_foot(self, figure: Figure, ground: Vector) -> None:
        """For a body whose feet already fit the ground, which has this normal."""
        ankles = [figure.positions[foot.end] for foot in FEET]
        if self.clear_trunk(figure) is not ZERO:
            for foot, ankle in zip(FEET, ankles, strict=True):
                ik.reach(figure, foot, ankle)
        for hand in HANDS:
            self.clear_free(figure, hand)
        radius = _FOOT_BALL * self._size
        for foot, ankle in zip(FEET, ankles, strict=True):
            centre = ankle + ground * (radius + _GROUND_SLACK * self._size - ankle.dot(ground))
            if not (
                self._is_knee_idle(figure, foot)
                and (ankle - centre).length < radius <= self._solid.room(centre, radius)
            ):
                self.clear_free(figure, foot)

    def clear_trunk(self, figure: Figure, wrists: Iterable[tuple[Limb, Vector]] = ()) -> Vector:
        """Gives how far the whole body had to move. A bulky one stays in reach of `wrists`."""
        if self._is_trunk_idle(figure):
            return ZERO
        keep, least = decay(self._step, _TRUNK_SECONDS), _NO_DEPTH * self._size
        holds = (
            [(*each, figure.rotations[each[0].end]) for each in wrists] if self._is_bulky else []
        )
        shift, bows = self._shift * keep, self._bows
        self._shift, self._bows = ZERO, {}
        if shift.length > least:
            self._move(figure, shift)
        for joint, bow in bows.items():
            if bow.length > _NO_DEPTH:
                self._bow(figure, joint, bow * keep)
        if self._is_bulky:
            self._clear_bulk(figure, [(hand, wrist) for hand, wrist, _ in holds])
            for hand, _, rotation in holds:
                figure.rotations[hand.end] = rotation
            return self._shift
        for _ in range(_PASSES):
            self._solid.open, gives = self._around, _TRUNK_GIVES * self._size
            point, push = max(
                ((p, self._solid.escape(p, radius - gives)) for p, radius in _trunk(figure)),
                key=_depth,
            )
            if push.length < least:
                break
            self._bend_away(figure, point, push)
        return self._shift

    def clear_held(self, figure: Figure, limb: Limb) -> None:
        """The hand or foot stays where it is, unless it is too big for the room behind a rail."""
        self._detours.pop(limb, None)
        if self._is_limb_idle(figure, limb):
            return
        self._swivel(figure, limb)
        if limb in self._big_ends:
            self._solid.open = self._around
            push = self._end_push(figure, limb, _GRIP_GIVES * self._size)
            if push.length > _NO_DEPTH * self._size:
                ik.reach(figure, limb, figure.positions[limb.end] + push)

    def clear_free(
        self, figure: Figure, limb: Limb, arrived: float = 0.0, closed: float = 0.0
    ) -> None:
        """As a limb has `arrived` at a hold, from 0 to 1, it gives up its detour.

        A hand that has `closed` round its hold overlaps it, and must not shy from it at the last.
        """
        if self._is_limb_idle(figure, limb):
            return
        played, least = figure.positions[limb.end], _NO_DEPTH * self._size
        if limb in self._detours:
            keep = decay(self._step, _LIMB_SECONDS) * (1.0 - arrived)
            ik.reach(figure, limb, played + self._detours.pop(limb) * keep)
        # An arm with nowhere to be swings away whole, which keeps its elbow out of the chest.
        overlaps = self._swivel(figure, limb, limb.is_leg or arrived > 0.0)
        near = figure.positions[limb.end]
        for turn in range(_PASSES):
            if turn or overlaps is None:
                overlaps = self._overlaps(figure, limb)
            point, swing = max(overlaps, key=_depth, default=(ZERO, ZERO))
            if swing.length > least:
                ik.swing(figure, limb, point, point + swing)
            if (push := self._end_push(figure, limb)).length > least:
                ik.reach(figure, limb, figure.positions[limb.end] + push)
            if max(swing.length, push.length) < _SETTLED * self._size:
                break
        if closed and limb not in self._big_ends:
            ik.reach(figure, limb, figure.positions[limb.end].lerp(near, closed))
        if (detour := figure.positions[limb.end] - played).length > least:
            self._detours[limb] = detour

    def _is_within(self, point: Vector, reach: float) -> bool:
        centre, room = self._around
        return (point - centre).length + reach <= room

    def _is_trunk_idle(self, figure: Figure) -> bool:
        is_back = self._shift is ZERO and not self._bows
        return is_back and self._is_within(figure.positions[SPINE], self._trunk_reach)

    def _is_knee_idle(self, figure: Figure, limb: Limb) -> bool:
        is_back = limb not in self._swivels and limb not in self._detours
        return is_back and self._is_within(figure.positions[limb.lower], self._girths[limb])

    def _is_limb_idle(self, figure: Figure, limb: Limb) -> bool:
        end = figure.positions[limb.end]
        return self._is_knee_idle(figure, limb) and self._is_within(end, self._reaches[limb])

    def _clear_bulk(self, figure: Figure, wrists: Sequence[tuple[Limb, Vector]]) -> None:
        """A belly can push a shoulder out of reach of its hold, so both are solved by turns."""
        gives, spare = _TRUNK_GIVES * self._size, _NEARLY * self._size
        faces = []  # for each sphere near the level: the way out, and how far along that is free
        for index, (point, radius) in enumerate(_trunk(figure)):
            self._solid.open = self._around
            if (push := self._solid.escape(point, radius + spare)) is not ZERO:
                way = push.normalized()
                faces.append((index, way, (point + push).dot(way) - spare - gives))
        for _ in range(_BULKY_PASSES if faces else 0):
            spheres = _trunk(figure)
            depth, index, way = max(
                ((free - spheres[i][0].dot(way), i, way) for i, way, free in faces),
                key=itemgetter(0),
            )
            if depth > 0.0:
                self._bend_away(figure, spheres[index][0], way * depth)
            for hand, wrist in wrists:
                arm = wrist - figure.positions[hand.upper]
                if (short := arm.length - figure.skeleton.limb_length(hand)) > 0.0:
                    self._bend_away(figure, figure.positions[hand.upper], arm.normalized() * short)
                    depth = max(depth, short)
            if depth < _SETTLED * self._size:
                break

    def _bend_away(self, figure: Figure, point: Vector, push: Vector) -> None:
        """Shares a push among the joints under a point and the whole body, by least effort."""
        way, levers = push.normalized(), {}
        for joint in _SUPPLENESS:
            arm = point - figure.positions[joint]
            lever, bow = arm.cross(way), self._bows.get(joint, ZERO)
            is_spent = bow.length >= _DEEPEST_BOW and bow.dot(lever) > 0.0
            if arm.dot(figure.rotations[joint] @ UP) > 0.0 and not is_spent:
                levers[joint] = lever / self._size
        effort = push.length / (
            1.0 + sum(_SUPPLENESS[j] * e.length_squared for j, e in levers.items())
        )
        self._move(figure, way * effort)
        for joint, lever in levers.items():
            self._bow(figure, joint, lever * (_SUPPLENESS[joint] * effort / self._size))

    def _move(self, figure: Figure, shift: Vector) -> None:
        figure.shift(shift)
        self._shift = self._shift + shift

    def _bow(self, figure: Figure, joint: int, bow: Vector) -> None:
        positions, rotations, turn = figure.positions, figure.rotations, Quaternion(bow)
        pivot = positions[joint]
        for each in _CARRIED[joint]:
            positions[each] = pivot + turn @ (positions[each] - pivot)
            rotations[each] = turn @ rotations[each]
        self._bows[joint] = self._bows.get(joint, ZERO) + bow

    def _end_push(self, figure: Figure, limb: Limb, gives: float = 0.0) -> Vector:
        """Follows `_overlaps`, which has led the solid down the limb."""
        solid, joint, push = self._solid, figure.positions[limb.end], ZERO
        solid.escape(joint, self._reaches[limb])
        lead = centre, room = solid.open
        if (joint - centre).length + self._reaches[limb] > room:
            for point, radius in end_spheres(figure, limb):
                solid.open = lead
                out = solid.escape(point + push, radius)
                if out.length > gives:
                    push = push + out * (1.0 - gives / out.length)
        return push

    def _overlaps(self, figure: Figure, limb: Limb) -> list[Overlap]:
        """Of the two long bones."""
        root, middle, end = figure.positions[limb.upper : limb.end + 1]
        radius, self._solid.open = self._radii[limb], self._around
        upper, lower = self._upper_radii[limb], radius * _TAPER
        bulk = ((p, self._solid.escape(p, size)) for p, size in bulk_spheres(figure, limb))
        overlaps = [overlap for overlap in bulk if overlap[1] is not ZERO]
        self._solid.open = self._around
        return [
            *overlaps,
            *self._along(root.lerp(middle, _UPPER_FROM), middle, upper, radius, 0.0),
            *self._along(
                middle, middle.lerp(end, _LOWER_TO), radius, lower, radius * _SAMPLE_SPACING
            ),
        ]

    def _along(
        self, start: Vector, end: Vector, thickest: float, thinnest: float, gone: float
    ) -> Iterator[Overlap]:
        """Sphere tracing down a tapered bone: each test shows how much more of it is free."""
        solid, bone = self._solid, end - start
        length, way = bone.length, bone.normalized()
        while True:
            centre, room = solid.open
            if (end - centre).length + thickest <= room:
                return
            gone = min(gone, length)
            point, radius = start + way * gone, lerp(thickest, thinnest, gone / length)
            if (spare := room - radius - (point - centre).length) < radius or gone == length:
                away, is_inside = solid.probe(point)
                spare = 0.0 if is_inside else away.length - radius
                if is_inside:
                    yield point, away + away.normalized() * radius
                elif spare < radius:
                    # An edge is nearest to the bone between two tests, and slides along it.
                    slide = clamp(-away.dot(way), -gone, length - gone)
                    away, radius = (
                        away + way * slide,
                        lerp(thickest, thinnest, (gone + slide) / length),
                    )
                    if 0.0 < (distance := away.length) < radius:
                        yield point + way * slide, away * (radius / distance - 1.0)
            if gone == length:
                return
            gone += max(spare * 2, radius * _SAMPLE_SPACING)

    def _swivel(self, figure: Figure, limb: Limb, may: bool = True) -> list[Overlap] | None:
        """Swings a knee or an elbow out of the level. Gives the overlaps, if they still hold."""
        previous = self._swivels.pop(limb, 0.0)
        angle = math.copysign(max(0.0, abs(previous) - _SWIVEL_RETURN * self._step), previous)
        if angle:
            ik.swivel(figure, limb, angle)
        overlaps, turn = self._overlaps(figure, limb), 0.0
        if overlaps and may:
            most = _SWIVEL_RATE * self._step
            low, high = max(previous - most, -_WIDEST_SWIVEL), min(previous + most, _WIDEST_SWIVEL)
            outward = (-limb.sign if limb.is_leg else limb.sign) * _OUTWARD_BIAS
            cost = self._radii[limb] * _SWIVEL_COST
            turn = _best_swivel(
                figure, limb, overlaps, (low - angle, high - angle), outward - angle, cost
            )
        if turn:
            ik.swivel(figure, limb, turn)
        if angle + turn:
            self._swivels[limb] = angle + turn
        return None if turn else overlaps


def _trunk(figure: Figure) -> list[tuple[Vector, float]]:
    return trunk_spheres(figure) + [root_sphere(figure, limb) for limb in LIMBS.values()]


def _depth(overlap: Overlap) -> float:
    return overlap[1].length_squared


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

    options = [0.0]
    for mean, swing, best in waves:
        if swing > cost:  # as far as frees it, or as far as is worth the effort
            short = max(math.acos(clamp(mean / swing, -1.0, 1.0)), math.asin(cost / swing))
            options += (math.remainder(best + each, math.tau) for each in (short, -short))
    return min((clamp(option, *limits) for option in options), key=badness)
