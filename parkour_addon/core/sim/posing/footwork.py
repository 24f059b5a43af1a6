"""Fits a pose made on flat ground, at a steady speed, to the real ground and the real motion."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mathutils import Matrix, Quaternion, Vector

from ...animation import ik
from ...animation.humanoid import CHEST, FEET, HEAD, HIPS, NECK, SPINE, Limb
from ...animation.limb_colliders import sole_points
from ...animation.obstacle_proxy import Plane
from ...animation.pose import Figure, Pose
from ...geometry import (
    DOWN,
    RIGHT,
    UP,
    ZERO,
    Placement,
    at_height,
    clamp,
    decay,
    ease,
    flat,
    lerp,
    progress,
    shortest_turn,
    yaw_rotation,
)
from ..context import CharacterContext
from ..inputs import STEP
from ..state import State
from ..stride import is_standing

# Lengths are for a character of size 1.
_TOUCHING = 0.03
_CLEARANCE = 0.012
_STRAIN = 0.32  # a foot held further than this from the pose lets go
_OUT_OF_PLACE = 0.07  # a standing foot further off than this takes a step
_WIDEST_TWIST = math.radians(40.0)
_STEP_SECONDS, _STEP_HEIGHT = 0.24, 0.06
_RELEASE_SECONDS, _RELEASE_ARC = 0.25, 0.2

_FOOT_SECONDS = 0.08
_HIPS_SECONDS = 0.25
_RIDE_GAIN, _RIDE_RATE_GAIN = 0.3, 0.05
_GIVE_SECONDS, _HARDEST_IMPACT = 0.11, 5.0
_BOW = math.radians(70.0)  # of each back joint, for a metre that the hips sink
_LEAN_SECONDS = 0.4
_LEAN_SHARE = 0.22  # of the angle at which the acceleration would balance gravity
_DEEPEST_LEAN = math.radians(15.0)
_LOOK_AHEAD = (0.02, 0.04, 0.06, 0.08)  # seconds
_RUNNING_DIP = 0.4  # of the way down to the lower foot's ground that a runner's hips go
_SWING_SPEED = 1.6  # of a swinging foot, as a share of the body's
_HEAD_LEVELLING = 0.35  # of the lean, taken back by the neck and again by the head
_UNSEEN = 1e-3  # metres, m/s or radians: too little to be worth posing


class FootPlace(NamedTuple):
    offset: Vector  # from where the pose has the ball of the foot, in world space
    twist: float


class FootLock:
    def __init__(self, size: float) -> None:
        self._size = size
        self._spot: Vector | None = None
        self._yaw = 0.0
        self._place = FootPlace(ZERO, 0.0)
        self._stepped: float | None = None  # the share done of a step back into place

    @property
    def is_locked(self) -> bool:
        return self._spot is not None

    @property
    def unrest(self) -> float:
        """Over 1 when a standing foot should step."""
        offset, twist = self._place
        return max(offset.length / (_OUT_OF_PLACE * self._size), abs(twist) / (_WIDEST_TWIST * 0.6))

    def begin_step(self) -> None:
        self._spot, self._stepped = None, 0.0

    def carry(self, motion: Matrix) -> None:
        if self._spot is not None:
            self._spot, self._yaw = Placement(self._spot, self._yaw).moved(motion)

    def follow(self, ball: Vector, height: float, yaw: float, bears_weight: bool) -> FootPlace:
        """`ball` is where the pose has the foot, and `height` is its sole's over the ground."""
        offset, twist = self._place
        if self._stepped is not None:
            self._stepped += STEP / _STEP_SECONDS
            left = 1.0 - ease(min(1.0, self._stepped))
            lift = math.sin(math.pi * min(1.0, self._stepped)) * _STEP_HEIGHT * self._size
            if left > 0.0:
                return FootPlace(offset * left + UP * lift, twist * left)
            self._stepped, self._place = None, FootPlace(ZERO, 0.0)
            offset, twist = self._place
        if not bears_weight or offset.length > _STRAIN * self._size:
            self._spot = None
        elif self._spot is None and height < _TOUCHING * self._size:
            self._spot, self._yaw = ball + offset, yaw + twist
        if self._spot is None:
            keep = decay(STEP, _RELEASE_SECONDS)
            self._place = FootPlace(offset * keep, twist * keep)
            # A foot that moves is off the ground, and the more so the further it has to go.
            clearance = _CLEARANCE * self._size + offset.length * _RELEASE_ARC
            lift = max(0.0, clearance - height)
            return FootPlace(offset * keep + UP * lift, twist * keep)
        # Beyond a comfortable twist, the foot pivots on its ball.
        twist = clamp(shortest_turn(yaw, self._yaw), -_WIDEST_TWIST, _WIDEST_TWIST)
        self._yaw, self._place = yaw + twist, FootPlace(flat(self._spot - ball), twist)
        return self._place


class _Foot:
    def __init__(self, limb: Limb, size: float) -> None:
        self.limb, self.lock = limb, FootLock(size)
        self.lift = 0.0  # of the ground under it, over the root
        self.tilt = Quaternion()


def _resting_place(ball: Vector, grounds: Iterable[Plane | None]) -> tuple[float, Quaternion]:
    """The height and tilt of the highest ground, carried on to the ball of the foot."""
    highest = max(filter(None, grounds), key=lambda g: round(g.height_at(ball), 3), default=None)
    if highest is None:
        return 0.0, Quaternion()
    return highest.height_at(ball), UP.rotation_difference(highest.normal)


class Footwork:
    """Lasts for one stay on the ground. Poses and figures are in character space."""

    def __init__(self, context: CharacterContext, state: State, impact: float = 0.0) -> None:
        """`impact` is the speed of the fall that ended here, which the knees give way to."""
        self._context, self._size = context, context.settings.size
        self._ride, self._ride_rate = state.position.z, 0.0
        self._impact, self._age = min(impact, _HARDEST_IMPACT * self._size), 0.0
        self._dip = 0.0
        self._turn = self._back = Quaternion()  # from character space to the world, and back
        self._last = state
        self._acceleration = ZERO
        self._feet = [_Foot(limb, self._size) for limb in FEET]

    def adapt(self, pose: Pose, state: State, planted: Pose | None = None) -> Figure:
        """With `planted`, the feet go where that pose has them and not where a blend does."""
        skeleton = self._context.character.skeleton
        source = Figure(skeleton, planted or pose)
        self._turn, self._back = yaw_rotation(state.yaw), yaw_rotation(state.yaw).conjugated()
        self._step_into_place(state)
        places = [self._place(foot, source, state, planted is not None) for foot in self._feet]

        standing = progress(state.velocity.length, self._context.settings.run_speed, 0.0)
        dip = min(0.0, *(foot.lift for foot in self._feet)) * lerp(_RUNNING_DIP, 1.0, standing)
        self._dip = lerp(dip, self._dip, decay(STEP, _HIPS_SECONDS))
        rise = UP * (self._dip + self._ride_offset(state.position.z))
        figure = Figure(skeleton, self._leaning(self._giving_way(pose), state, rise))
        for foot, (ankle, rotation) in zip(FEET, places, strict=True):
            ik.turn_end(figure, foot, rotation)
            ik.reach(figure, foot, ankle)
        self._last = state
        return figure

    def carry(self, motion: Matrix) -> None:
        """The ground has moved, and the feet go with it."""
        position = motion @ self._last.position
        self._ride += position.z - self._last.position.z
        self._last = self._last._replace(position=position)
        for foot in self._feet:
            foot.lock.carry(motion)

    def _step_into_place(self, state: State) -> None:
        """After a stop or a turn, one foot at a time."""
        locks = [foot.lock for foot in self._feet]
        if is_standing(self._context, state.stride) and all(lock.is_locked for lock in locks):
            worst = max(locks, key=lambda lock: lock.unrest)
            if worst.unrest > 1.0:
                worst.begin_step()

    def _place(
        self, foot: _Foot, source: Figure, state: State, is_planted: bool
    ) -> tuple[Vector, Quaternion]:
        """The ankle's position and the foot's rotation."""
        limb, turn, (phase, pace) = foot.limb, self._turn, state.stride
        heel, ball, tip = sole_points(source, limb)
        clearance = min(heel.z, ball.z, tip.z)
        bears_weight = is_planted or is_standing(self._context, state.stride)
        if locomotion := state.mode.locomotion(self._context):
            bears_weight |= locomotion.bears_weight(limb, pace, phase)
        place = foot.lock.follow(state.position + turn @ ball, clearance, state.yaw, bears_weight)
        shift, twist = turn.conjugated() @ place.offset, yaw_rotation(place.twist)
        spots = [ball + shift + twist @ (point - ball) for point in (ball, heel, tip)]

        under = [self._ground_at(spot, state) for spot in spots]
        ground, tilt = _resting_place(
            spots[0], [*under, *self._steps_ahead(foot, spots[-1], state)]
        )
        keep = decay(STEP, _FOOT_SECONDS)
        foot.lift = lerp(ground, foot.lift - (state.position.z - self._last.position.z), keep)
        foot.tilt = tilt.slerp(foot.tilt, keep)
        # Smoothing may let the foot down gently, but never into the ground.
        for point, found in zip((ball, heel, tip), under, strict=True):
            height = (spots[0] + foot.tilt @ twist @ (point - ball)).z
            foot.lift = max(foot.lift, (found.point.z if found else 0.0) - height)
        rotation = foot.tilt @ twist @ source.rotations[limb.end]
        return spots[0] + UP * foot.lift - rotation @ source.skeleton.contact_offset(limb), rotation

    def _steps_ahead(self, foot: _Foot, tip: Vector, state: State) -> Iterator[Plane]:
        """A swinging foot rises to a step as if a ramp led up to it."""
        if foot.lock.is_locked or state.velocity.length < _UNSEEN:
            return
        swing = yaw_rotation(-state.yaw) @ flat(state.velocity) * _SWING_SPEED
        lowest = min(0.0, foot.lift)
        for seconds in _LOOK_AHEAD:
            found = self._ground_at(tip + swing * seconds, state)
            if found and (height := found.point.z - swing.length * seconds * 0.5) > lowest:
                yield Plane(at_height(found.point, height), found.normal)

    def _ground_at(self, spot: Vector, state: State) -> Plane | None:
        capsule, turn = self._context.capsule, self._turn
        reach = (
            capsule.step_height + capsule.tolerance + max(0.0, flat(spot).length - capsule.radius)
        )
        hit = capsule.ground(state.position + turn @ at_height(spot, reach), reach * 2.2)
        if hit is None or not capsule.can_stand_on(hit.normal):
            return None
        return Plane(at_height(spot, hit.point.z - state.position.z), self._back @ hit.normal)

    def _giving_way(self, pose: Pose) -> Pose:
        """A landing carries on into the knees and the back, which act as a damped spring."""
        self._age += STEP
        sink = self._impact * self._age * math.exp(-self._age / _GIVE_SECONDS)
        if sink < _UNSEEN * self._size:
            return pose
        rotations, bow = list(pose.rotations), Quaternion(RIGHT, -_BOW * sink / self._size)
        for joint in (SPINE, CHEST):
            rotations[joint] = bow @ rotations[joint]
        return pose._replace(hips=pose.hips + DOWN * sink, rotations=tuple(rotations))

    def _leaning(self, pose: Pose, state: State, rise: Vector) -> Pose:
        """Into a turn or a start, and back from a stop. The head stays level."""
        change = flat(state.velocity - self._last.velocity) / STEP
        self._acceleration = change.lerp(self._acceleration, decay(STEP, _LEAN_SECONDS))
        push = yaw_rotation(-state.yaw) @ self._acceleration / self._context.settings.gravity
        push.y = max(push.y, push.y / 2)
        angle = min(math.atan(push.length) * _LEAN_SHARE, _DEEPEST_LEAN)
        if angle < _UNSEEN:
            return pose._replace(hips=pose.hips + rise)
        axis = UP.cross(push)
        lean, rotations = Quaternion(axis, angle), list(pose.rotations)
        rotations[HIPS] = lean @ rotations[HIPS]
        for joint in (NECK, HEAD):
            rotations[joint] = Quaternion(axis, -angle * _HEAD_LEVELLING) @ rotations[joint]
        hips = pose.hips.lerp(lean @ pose.hips, 0.4) + rise
        return pose._replace(hips=hips, rotations=tuple(rotations))

    def _ride_offset(self, height: float) -> float:
        """Follows the ground's height and its rate, so steps are smoothed but slopes do not lag."""
        predicted = self._ride + self._ride_rate
        self._ride_rate += _RIDE_RATE_GAIN * (height - predicted)
        limit = self._context.settings.step_height * 0.9
        self._ride = clamp(lerp(predicted, height, _RIDE_GAIN), height - limit, height + limit)
        return self._ride - height
