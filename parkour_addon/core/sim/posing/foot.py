"""Where one foot goes: from its place in the pose to the real ground, within its leg's reach."""

import math
from collections.abc import Iterator

from mathutils import Quaternion, Vector

from ...animation import ik
from ...animation.humanoid import Limb
from ...animation.limb_colliders import sole_points
from ...animation.obstacle_proxy import Plane
from ...animation.pose import Figure
from ...animation.skeleton import REFERENCE, Skeleton
from ...geometry import (
    FORWARD,
    RIGHT,
    UP,
    ZERO,
    angle_between,
    at_height,
    clamp,
    decay,
    lerp,
    progress,
    yaw_rotation,
)
from ..inputs import STEP
from .foot_lock import FootLock
from .underfoot import Underfoot

_KEPT = decay(STEP, 0.08)  # of the gap to new ground, after a step
_LOWERING = 1.2  # leg lengths a second at which a foot goes down a step, and faster as it travels
_FALLEN = 0.1  # leg lengths: about what a landing foot falls in a step
_LOOK_AHEAD = (0.02, 0.04, 0.06, 0.08)  # seconds
_A_STEP, _DRAWING_BACK = 0.06, 4.0  # in leg lengths, and in leg lengths a second
_SWING_SPEED = 1.6  # of a swinging foot, as a share of the body's
_TUCKED = 0.14  # of the leg's length: a foot this high in the pose goes with the body
_LOWERED = 0.7  # of its height, at most, when the body is low over its ground
_SPARE_REACH = 0.4  # of the way from the pose's knee to a straight one, that such a foot may go
_EASY_REACH = 0.96  # of the leg's length: a planted foot that is further off lifts its heel
_LONG_REACH = 0.975  # one that is further off still is drawn after the body
_OUT_OF_REACH = 1.018  # and beyond this it carries nothing
_HEEL_LIFT = math.radians(30.0)  # the most, beyond the pose's own
_HEEL_RATE = math.radians(360.0)  # per second
_TILT_RATE = math.radians(900.0)  # per second, from one slope to another
_WELL_BEHIND = (0.15, 0.35)  # sines of a leg's angle from upright: its heel lifts between
_UNSEEN = 1e-3  # metres or m/s: too little to be worth posing
_UNTILTED = Quaternion()


class Foot:
    """Points are in character space."""

    def __init__(self, limb: Limb, skeleton: Skeleton, lands: bool = False) -> None:
        self._is_falling = lands  # so it needs no time to get down to ground under the root
        self._limb, self._length = limb, skeleton.leg_length
        self._to_ball = skeleton.contact_offset(limb)
        self.lock = FootLock(self._length / REFERENCE.leg_length)
        self.lift = 0.0  # of the ground under it, over the root
        self.clearance = 0.0  # of its sole, in the pose
        self.is_short = False  # it is planted, and its leg does not reach it
        self._overhangs, self._drawn_back = False, 0.0
        self._is_on_even_ground = True
        self._room = 0.0  # between its sole and the real ground
        self._tilt, self._heel_lift = _UNTILTED, 0.0
        self._ankle, self._rotation, self._toes = ZERO, Quaternion(), Quaternion()

    def place(self, posed: Figure, sway: Vector, bears_weight: bool, ground: Underfoot) -> None:
        """`sway` is how far the body is from where the pose has it, along the ground."""
        heel, ball, tip = sole_points(posed, self._limb)
        self.clearance = min(heel.z, ball.z, tip.z)
        spot, heel, tip = ground.stepped(ball) + sway, heel - ball, tip - ball
        rotation, toes = posed.rotations[self._limb.end : self._limb.end + 2]
        # A heel alone on the edge of a step carries nothing, so the foot draws back onto it first.
        is_landing = bears_weight and not self.lock.is_locked
        if is_landing and self._overhangs and self._drawn_back < (tip - heel).length:
            self._drawn_back += _DRAWING_BACK * self._length * STEP
            bears_weight = False
        elif is_landing and self._is_on_tiptoe(spot, tip, ground):  # so it goes further on
            self._drawn_back -= _DRAWING_BACK * self._length * STEP
            bears_weight = not self._is_on_tiptoe(spot, tip, ground)
        elif not bears_weight:
            self._drawn_back *= _KEPT
        spot.y -= self._drawn_back
        place = self.lock.follow(ground.to_world(spot), self.clearance, ground.yaw, bears_weight)
        spot += ground.back @ place.offset
        if abs(place.twist) > _UNSEEN:
            twist = yaw_rotation(place.twist)
            heel, tip, rotation, toes = twist @ heel, twist @ tip, twist @ rotation, twist @ toes

        self._rest(spot, heel, tip, ground)
        if self._tilt is not _UNTILTED:
            rotation, toes = self._tilt @ rotation, self._tilt @ toes
        self._rotation, self._toes = rotation, toes
        self._ankle = spot - rotation @ self._to_ball
        self._ankle.z += self.lift

    def _is_on_tiptoe(self, spot: Vector, tip: Vector, ground: Underfoot) -> bool:
        """Whether only the toes would land on a step. `tip` is from the ball."""
        if self._is_on_even_ground or not -tip.length < self._drawn_back <= _UNSEEN:
            return False
        ball = spot + ground.back @ self.lock.offset - FORWARD * self._drawn_back
        under, ahead = ground.at(ball), ground.at(ball + tip)
        return bool(under and ahead and _rise(under, ahead) > _A_STEP * self._length)

    def _rest(self, ball: Vector, heel: Vector, tip: Vector, ground: Underfoot) -> None:
        """Finds the ground's height and tilt. `heel` and `tip` are from the ball."""
        swing = ZERO if self.lock.is_locked else ground.velocity * _SWING_SPEED
        furthest = ball + tip + swing * _LOOK_AHEAD[-1]
        plane = ground.even((ball,) if swing is ZERO else (ball, furthest), ball + heel, furthest)
        self.lift, self._is_on_even_ground = self.lift - ground.rise, plane is not None
        if plane and ground.is_level and self._tilt is _UNTILTED:
            least = -(ball.z + min(0.0, heel.z, tip.z))
            self.lift, self._overhangs = self.lift * _KEPT, False
        else:
            arms = ZERO, heel, tip
            under = [plane or ground.at(ball + arm) for arm in arms]
            own, back = under[:2]
            self._overhangs = back is not None and _rise(own, back) > _A_STEP * self._length
            ahead = () if plane else _steps_ahead(ground, ball + tip, swing, min(0.0, self.lift))
            # The far side of a ridge falls away from the ball, although its plane passes over it.
            top = max(
                (each for each in (*under, *ahead) if each and _rise(own, each) > -_UNSEEN),
                key=lambda each: round(each.height_at(ball), 3),
                default=Plane(ZERO, UP),
            )
            rate = _LOWERING * self._length + ground.velocity.length / 2 + ground.descent
            lowered = self.lift - rate * STEP
            self.lift = max(lerp(top.height_at(ball), self.lift, _KEPT), lowered)
            if self._is_falling:
                self.lift = max(top.height_at(ball), -_FALLEN * self._length)
            turn = angle_between(self._tilt @ UP, top.normal)
            kept = max(_KEPT, 1.0 - _TILT_RATE * STEP / max(turn, _UNSEEN))
            tilt = UP.rotation_difference(top.normal).slerp(self._tilt, kept)
            self._tilt = tilt if math.hypot(tilt.x, tilt.y) > _UNSEEN / 10 else _UNTILTED
            soles = zip((ball + tilt @ arm for arm in arms), under, strict=True)
            least = max((found.height_at(sole) if found else 0.0) - sole.z for sole, found in soles)
        # Smoothing may let the foot down gently, but never into the ground.
        self.lift, self._is_falling = max(self.lift, least), False
        self._room = min(self.lift - least, self.clearance)

    def keep_in_reach(self, posed: Figure, shift: Vector) -> None:
        """Of a body that will `shift`. A leg that locks straight would snap as it bends again."""
        hip, length = posed.positions[self._limb.upper], self._length
        own, hip = (posed.positions[self._limb.end] - hip).length, hip + shift
        is_locked = self.lock.is_locked
        excess = (self._ankle - hip).length - length * _EASY_REACH if is_locked else 0.0
        if self._heel_lift or excess > 0.0:
            self._lift_heel(hip, excess)
        free = 0.0 if is_locked else progress(self.clearance, 0.0, _TUCKED * length)
        self._ankle.z += max(shift.z - self.lift, -self._room * _LOWERED) * free
        leg = self._ankle - hip
        self.is_short = is_locked and leg.length > length * _OUT_OF_REACH
        trails, long = progress(-leg.y / length, *_WELL_BEHIND), length * _LONG_REACH
        own = max(own, long) if is_locked else own
        own = lerp(own, long, trails) if own > long else own
        if (excess := leg.length - own) > 0.0 and (trails or not is_locked):
            room = max(length - own, _UNSEEN) * lerp(1.0, _SPARE_REACH, max(free, trails))
            self._ankle = hip + leg.normalized() * (own + room * math.tanh(excess / room))

    def _lift_heel(self, hip: Vector, excess: float) -> None:
        """A foot that is left behind rolls on to its ball, which brings the ankle nearer."""
        lever = -(self._rotation @ self._to_ball)
        axis, towards = self._rotation @ -RIGHT, (hip - self._ankle).normalized()
        behind = progress(towards.dot(axis.cross(UP)), *_WELL_BEHIND)
        gain = axis.cross(lever).dot(towards)  # for each radian
        wanted = clamp(excess / gain, 0.0, _HEEL_LIFT) * behind if gain > _UNSEEN else 0.0
        most = _HEEL_RATE * STEP
        self._heel_lift = clamp(wanted, self._heel_lift - most, self._heel_lift + most)
        roll = Quaternion(axis, self._heel_lift)
        self._ankle, self._rotation = self._ankle - lever + roll @ lever, roll @ self._rotation

    def reach(self, figure: Figure) -> None:
        figure.rotations[self._limb.end : self._limb.end + 2] = self._rotation, self._toes
        ik.reach(figure, self._limb, self._ankle)


def _rise(base: Plane | None, other: Plane) -> float:
    """Of the point at which `other` was found, over `base`."""
    return other.point.z - base.height_at(other.point) if base else math.inf


def _steps_ahead(ground: Underfoot, tip: Vector, swing: Vector, lowest: float) -> Iterator[Plane]:
    """A swinging foot rises to a step as if a ramp led up to it."""
    for seconds in _LOOK_AHEAD if swing.length > _UNSEEN else ():
        found = ground.at(tip + swing * seconds)
        if found and (height := found.point.z - swing.length * seconds * 0.5) > lowest:
            yield Plane(at_height(found.point, height), found.normal)
