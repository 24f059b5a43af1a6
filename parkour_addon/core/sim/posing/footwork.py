"""Fits a pose made on flat ground, at a steady speed, to the real ground and the real motion."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

from mathutils import Matrix, Quaternion, Vector

from ...animation import ik
from ...animation.gait_change import Flight
from ...animation.humanoid import FEET, HEAD, HIPS, NECK, Limb
from ...animation.limb_colliders import sole_points
from ...animation.mass import centre_of_mass
from ...animation.obstacle_proxy import Plane
from ...animation.pose import Figure, Pose
from ...animation.skeleton import REFERENCE
from ...geometry import (
    RIGHT,
    UP,
    ZERO,
    at_height,
    clamp,
    decay,
    flat,
    lerp,
    progress,
    yaw_rotation,
)
from ..context import CharacterContext
from ..inputs import STEP
from ..state import State
from ..stride import is_standing, step_length, support_of
from .foot_lock import FootLock
from .suspension import Suspension
from .underfoot import Underfoot

# Lengths are for a character of size 1.
_FOOT_KEPT = decay(STEP, 0.08)  # of the gap to a foot's new ground, after a step
_HIPS_KEPT = decay(STEP, 0.25)
_LEAN_KEPT = decay(STEP, 0.4)
_LEAN_SHARE = 0.22  # of the angle at which the acceleration would balance gravity
_LEAN_BACK = 0.75  # of that, when braking
_DEEPEST_LEAN = math.radians(15.0)
_FEET_OUT = 0.4  # of the way to where that lean would put the feet
_HEAD_LEVELLING = 0.35  # of the lean, taken back by the neck and again by the head
_LOOK_AHEAD = (0.02, 0.04, 0.06, 0.08)  # seconds
_SWING_SPEED = 1.6  # of a swinging foot, as a share of the body's
_WALKER_LOOKS = 0.25  # seconds ahead, for the slope of the ground
_SLOPE_GIVE = 0.45  # of the ground's rise during a stance: a runner keeps that much lower
_CAUGHT = 0.07  # a body that has sunk this far under its landing is on its legs, whatever the gait
_DEEPEST_SQUAT = 0.68  # the hips' height, in leg lengths, at which the legs stop any fall
_TUCKED = 0.12  # a foot this high in the pose goes with the body
_LOWERED = 0.7  # of its height, at most, when the body is low over its ground
_SPARE_REACH = 0.4  # of the way from the pose's knee to a straight one, that such a foot may go
_EASY_REACH = 0.96  # of the leg's length: a planted foot that is further off lifts its heel
_LONG_REACH = 0.975  # and one that is further off still is drawn after the body
_TIPTOE = 0.015  # beyond a straight leg's reach: a foot that is further off carries nothing
_HEEL_LIFT = math.radians(30.0)  # the most, beyond the pose's own
_HEEL_RATE = math.radians(360.0)  # per second
_WELL_BEHIND = (0.15, 0.35)  # sines of a leg's angle from upright: its heel lifts between
_HELD_LEGS = 0.85  # of a shift of the hips, that the centre of mass makes while the feet stay
_UNSEEN = 1e-3  # metres, m/s or radians: too little to be worth posing


class _Foot:
    def __init__(self, limb: Limb, size: float) -> None:
        self.limb, self.lock = limb, FootLock(size)
        self.lift = 0.0  # of the ground under it, over the root
        self.tilt = Quaternion()
        self.heel_lift = 0.0  # an angle, beyond the pose's own
        self.room = 0.0  # between its sole and the real ground
        self.is_down = True  # locked, and within the leg's reach
        self.clearance = 0.0  # of its sole, in the pose
        self.ankle, self.rotation, self.toes = ZERO, Quaternion(), Quaternion()  # IK's targets


def _resting_place(ball: Vector, grounds: Iterable[Plane | None]) -> tuple[float, Quaternion]:
    """The height and tilt of the highest ground, carried on to the ball of the foot."""
    highest = max(filter(None, grounds), key=lambda g: round(g.height_at(ball), 3), default=None)
    if highest is None:
        return 0.0, Quaternion()
    return highest.height_at(ball), UP.rotation_difference(highest.normal)


class Footwork:
    """Lasts for one stay on the ground. Poses and figures are in character space."""

    def __init__(self, context: CharacterContext, state: State) -> None:
        self._context, self._size = context, context.settings.size
        self._skeleton = context.character.skeleton
        self._dip = self._climb = 0.0
        self._turn = self._back = Quaternion()  # from character space to the world, and back
        self._last = state
        self._push = self._acceleration = ZERO  # of the root: in this step, and smoothed
        legs = self._skeleton.leg_length / REFERENCE.leg_length
        self._feet = [_Foot(limb, legs) for limb in FEET]
        self._suspension: Suspension | None = None
        self._counterweight = ZERO  # the hips' shift that made up for the legs, in the last step

    @property
    def is_striding(self) -> bool:
        return self._suspension is not None

    def adapt(self, pose: Pose, state: State, planted: Pose | None = None) -> Figure:
        """For a motion that moves its own centre of mass.

        With `planted`, the feet go where that pose has them and not where a blend does.
        """
        self._suspension = None
        figure = self._begin(pose, state)
        source = Figure(self._skeleton, planted) if planted else figure
        bearing = (True, True) if planted else support_of(self._context, state).planted
        self._place_feet(source, ZERO, state, bearing, Underfoot(self._context, state))
        self._dip = lerp(min(0.0, *(foot.lift for foot in self._feet)), self._dip, _HIPS_KEPT)
        figure.shift(UP * self._dip)
        self._reach(figure)
        self._last = state
        return figure

    def stride(
        self, pose: Pose, state: State, shown: Callable[[], tuple[Vector, Vector] | None]
    ) -> Figure:
        """For a gait, whose centre of mass rides on the legs.

        `shown` gives the place and the velocity that it had in the last step, in world space.
        """
        figure, ground = self._begin(pose, state), Underfoot(self._context, state)
        planted, flight = support_of(self._context, state)
        posed = centre_of_mass(figure)
        body = self._suspension = self._suspension or self._taken_over(posed, state, shown())
        body.follow(
            self._turn @ posed,
            self._push,
            (flight.wait + STEP if flight else math.inf) if any(planted) else 0.0,
        )
        sway = self._back @ body.sway
        self._place_feet(figure, sway - flat(posed), state, planted, ground)
        folded = max(0.0, figure.positions[HIPS].z - self._skeleton.leg_length * _DEEPEST_SQUAT)
        body.keep_over(
            state.position.z + posed.z - max(folded, _CAUGHT * self._size), state.stride.climb
        )
        if flight is None:
            self._walk(body, posed, state, ground)
        else:
            self._run(body, flight, state, ground)

        centre = at_height(sway, body.height - state.position.z)
        shift = centre - posed + self._counterweight
        for foot in self._feet:
            self._within_reach(foot, figure, shift)
        figure.shift(shift)
        self._reach(figure)
        # Legs have mass, so where IK moves them, the hips move a little the other way.
        miss = centre - centre_of_mass(figure)
        self._counterweight = self._counterweight + miss / _HELD_LEGS
        if miss.length > _UNSEEN * self._size:
            figure.shift(miss / _HELD_LEGS)
            self._reach(figure)
        else:
            figure.shift(miss)
        self._last = state
        return figure

    def carry(self, motion: Matrix) -> None:
        """The ground has moved, and the feet go with it."""
        position = motion @ self._last.position
        if self._suspension:
            self._suspension.carry(motion, position.z - self._last.position.z)
        self._last = self._last._replace(position=position)
        for foot in self._feet:
            foot.lock.carry(motion)

    def _begin(self, pose: Pose, state: State) -> Figure:
        self._turn = yaw_rotation(state.yaw)
        self._back = self._turn.conjugated()
        self._push = flat(state.velocity - self._last.velocity) / STEP
        self._acceleration = self._push.lerp(self._acceleration, _LEAN_KEPT)
        return Figure(self._skeleton, self._leaning(pose))

    def _reach(self, figure: Figure) -> None:
        for foot in self._feet:
            figure.rotations[foot.limb.end : foot.limb.end + 2] = foot.rotation, foot.toes
            ik.reach(figure, foot.limb, foot.ankle)

    def _within_reach(self, foot: _Foot, posed: Figure, shift: Vector) -> None:
        """Keeps a leg from locking straight, where its knee would snap."""
        limb, hip = foot.limb, posed.positions[foot.limb.upper] + shift
        own = (posed.positions[limb.end] - posed.positions[limb.upper]).length
        length = self._skeleton.leg_length
        excess = (foot.ankle - hip).length - length * _EASY_REACH
        if foot.heel_lift or (foot.lock.is_locked and excess > 0.0):
            self._lift_heel(foot, hip, excess if foot.lock.is_locked else 0.0)
        free = 0.0 if foot.lock.is_locked else progress(foot.clearance, 0.0, _TUCKED * self._size)
        foot.ankle.z += max(shift.z - foot.lift, -foot.room * _LOWERED) * free
        leg = foot.ankle - hip
        trails = progress(-leg.y / length, *_WELL_BEHIND)
        own = max(own, length * _LONG_REACH) if foot.lock.is_locked else own
        own = lerp(own, min(own, length * _LONG_REACH), trails)
        foot.is_down = foot.lock.is_locked and leg.length < length + _TIPTOE * self._size
        if (excess := leg.length - own) > 0.0 and (trails or not foot.lock.is_locked):
            room = max(length - own, _UNSEEN) * lerp(1.0, _SPARE_REACH, max(free, trails))
            foot.ankle = hip + leg.normalized() * (own + room * math.tanh(excess / room))

    def _lift_heel(self, foot: _Foot, hip: Vector, excess: float) -> None:
        """A foot that is left behind rolls on to its ball, which brings the ankle nearer."""
        lever = -(foot.rotation @ self._skeleton.contact_offset(foot.limb))
        axis, towards = foot.rotation @ -RIGHT, (hip - foot.ankle).normalized()
        behind = progress(towards.dot(UP.cross(-axis)), *_WELL_BEHIND)
        gain = axis.cross(lever).dot(towards)  # for each radian
        wanted = clamp(excess / gain, 0.0, _HEEL_LIFT) * behind if gain > _UNSEEN else 0.0
        foot.heel_lift += clamp(wanted - foot.heel_lift, -_HEEL_RATE * STEP, _HEEL_RATE * STEP)
        roll = Quaternion(axis, foot.heel_lift)
        foot.ankle, foot.rotation = foot.ankle - lever + roll @ lever, roll @ foot.rotation

    def _taken_over(
        self, posed: Vector, state: State, shown: tuple[Vector, Vector] | None
    ) -> Suspension:
        travel = flat(state.velocity)
        root = state.position - travel * STEP
        centre, velocity = shown or (root + self._turn @ posed, travel)
        return Suspension(self._context.settings, centre, velocity - travel, root)

    def _walk(self, body: Suspension, posed: Vector, state: State, ground: Underfoot) -> None:
        """The body keeps to the lower foot's ground, so that both legs reach."""
        travel, climb = self._back @ flat(state.velocity) * _WALKER_LOOKS, 0.0
        if travel.length > _UNSEEN:
            climb = ground.height_ahead(travel) / _WALKER_LOOKS
        self._climb = lerp(climb, self._climb, _HIPS_KEPT)
        lowest = min(self._feet[0].lift, self._feet[1].lift, max(0.0, climb * _WALKER_LOOKS))
        # The ground rises ahead before the foot behind has left its own.
        waits = any(
            foot.lock.is_locked and foot.lift < -_CAUGHT * self._size for foot in self._feet
        )
        body.stand(
            state.position.z + lowest + posed.z, min(0.0, self._climb) if waits else self._climb
        )

    def _run(self, body: Suspension, flight: Flight, state: State, ground: Underfoot) -> None:
        """Each step throws the body at the next foothold."""
        root, wait = state.position.z, flight.wait + STEP  # from the last step, where the body is
        is_short = any(foot.lock.is_locked and not foot.is_down for foot in self._feet)
        if flight.wait < -STEP / 2 or (is_short and self._climb < -_UNSEEN):
            landing = root + min(foot.lift for foot in self._feet) + flight.landing
            if body.height + body.rise * STEP > landing - _CAUGHT * self._size - abs(self._climb):
                body.fly()
            else:
                body.stand(landing - abs(self._climb), 0.0)
            return
        travel = self._back @ flat(state.velocity)
        foothold = travel * (wait + flight.seconds) + travel.normalized() * flight.reach
        here = min(self._feet, key=lambda foot: (not foot.lock.is_locked, foot.clearance)).lift
        there = ground.height_ahead(foothold)
        self._climb = give = (there - here) * flight.stance / (flight.stance + flight.seconds)
        # The body follows the slope, and low enough for a leg to reach at its downhill end.
        low = root - abs(give) * _SLOPE_GIVE
        take_off, landing = here + flight.take_off + give / 2, there + flight.landing - give / 2
        body.spring(wait, low + take_off, flight.seconds, low + landing)

    def _place_feet(
        self, source: Figure, sway: Vector, state: State, planted: Sequence[bool], ground: Underfoot
    ) -> None:
        locks = [foot.lock for foot in self._feet]
        # After a stop or a turn, they step into place one at a time.
        if is_standing(self._context, state.stride) and all(lock.is_locked for lock in locks):
            worst = max(locks, key=lambda lock: lock.unrest)
            if worst.unrest > 1.0:
                worst.begin_step()
        for foot, bears_weight in zip(self._feet, planted, strict=True):
            self._place(foot, source, sway, state, bears_weight, ground)

    def _place(
        self,
        foot: _Foot,
        source: Figure,
        sway: Vector,
        state: State,
        bears_weight: bool,
        ground: Underfoot,
    ) -> None:
        limb, (heel, ball, tip) = foot.limb, sole_points(source, foot.limb)
        foot.clearance = min(heel.z, ball.z, tip.z)
        if (shorter := 1.0 - step_length(state.stride)) > _UNSEEN:
            way = (self._back @ flat(state.velocity)).normalized()
            sway = sway - way * (ball.dot(way) * shorter)
        posed = state.position + self._turn @ (ball + sway)
        place = foot.lock.follow(posed, foot.clearance, state.yaw, bears_weight)
        twist, spot = yaw_rotation(place.twist), ball + sway + self._back @ place.offset
        arms = ZERO, twist @ (heel - ball), twist @ (tip - ball)
        spots = [spot + arm for arm in arms]

        swing = ZERO if foot.lock.is_locked else self._back @ flat(state.velocity) * _SWING_SPEED
        furthest = spots[2] + swing * _LOOK_AHEAD[-1]
        under: Sequence[Plane | None]
        if plane := ground.even((spot, furthest) if swing.length else (spot,), spots[1], furthest):
            under = [plane] * len(spots)
            height, tilt = plane.height_at(spot), UP.rotation_difference(plane.normal)
        else:
            under = [ground.at(each) for each in spots]
            ahead = _steps_ahead(ground, spots[2], swing, min(0.0, foot.lift))
            height, tilt = _resting_place(spot, [*under, *ahead])
        foot.lift = lerp(height, foot.lift - (state.position.z - self._last.position.z), _FOOT_KEPT)
        foot.tilt = tilt.slerp(foot.tilt, _FOOT_KEPT)
        # Smoothing may let the foot down gently, but never into the ground.
        soles = zip((spot + foot.tilt @ arm for arm in arms), under, strict=True)
        least = max((found.height_at(sole) if found else 0.0) - sole.z for sole, found in soles)
        foot.lift = max(foot.lift, least)
        foot.room = foot.lift - least
        turn = foot.tilt @ twist
        foot.rotation, foot.toes = (turn @ source.rotations[limb.end + i] for i in (0, 1))
        foot.ankle = spot + UP * foot.lift - foot.rotation @ self._skeleton.contact_offset(limb)

    def _leaning(self, pose: Pose) -> Pose:
        """Into a turn or a start, and back from a stop. The head stays level."""
        push = self._back @ self._acceleration / self._context.settings.gravity
        push.y = max(push.y, push.y * _LEAN_BACK)
        angle = min(math.atan(push.length) * _LEAN_SHARE, _DEEPEST_LEAN)
        if angle < _UNSEEN:
            return pose
        axis, rotations = UP.cross(push), list(pose.rotations)
        pelvis = rotations[HIPS] = Quaternion(axis, angle) @ pose.rotations[HIPS]
        legs = pelvis.conjugated() @ Quaternion(axis, angle * _FEET_OUT) @ pose.rotations[HIPS]
        for foot in FEET:
            rotations[foot.upper] = legs @ rotations[foot.upper]
        for joint in (NECK, HEAD):
            rotations[joint] = Quaternion(axis, -angle * _HEAD_LEVELLING) @ rotations[joint]
        return pose._replace(rotations=tuple(rotations))


def _steps_ahead(ground: Underfoot, tip: Vector, swing: Vector, lowest: float) -> Iterator[Plane]:
    """A swinging foot rises to a step as if a ramp led up to it."""
    for seconds in _LOOK_AHEAD if swing.length > _UNSEEN else ():
        found = ground.at(tip + swing * seconds)
        if found and (height := found.point.z - swing.length * seconds * 0.5) > lowest:
            yield Plane(at_height(found.point, height), found.normal)
