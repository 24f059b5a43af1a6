"""How a body meets the ground: legs that reach for it, and knees that give way to the fall."""

import math
from collections.abc import Callable
from typing import NamedTuple

from mathutils import Vector

from ...animation import ik
from ...animation.clip import Clip
from ...animation.humanoid import FEET, LOWER_BODY
from ...animation.mass import centre_of_mass
from ...animation.pose import Figure, Pose
from ...animation.skeleton import Skeleton
from ...geometry import UP, ZERO, clamp, ease, flat, lerp, progress, yaw_rotation
from ...sim.context import CharacterContext
from ...sim.inputs import STEP
from ...sim.mode import Feet, LastShown, PoseLayer, PoseRequest
from ...sim.state import State
from ...sim.stride import is_standing

# Lengths are in metres and accelerations in m/s², for a character of size 1.
_GIVE = 0.058  # seconds: the depth of a landing for each m/s of its fall
_LEAST_GIVE = 0.65  # of that, for a body that is already low as it lands
_DEEPEST = 0.55  # of the leg's length
_SHARPNESS = 2.8  # the legs push hardest at first: the power of the curve that they stop it on
_RISE = 7.5  # with which the body gets up again
_BRAKING = 8.5
_FURTHEST_AHEAD = 0.48  # of the leg's length: how far ahead of the body the feet may land
_OVER_THE_TOES = 0.15  # how far past its feet a body may go before it stops
_SWAYING_BACK = 0.27  # m/s: the fastest that it comes back from there
_FALLS = (3.0, 8.0)  # m/s: a soft one and a hard one
_STRAIGHT = (0.96, 0.8)  # of its length: a leg that waits for each. A straight knee would snap.
_BLEND_SECONDS = 0.1
_OWN_SECONDS = 0.2  # in which a soft landing gives up the part of the clip that is too much for it
_SETS_OFF_SECONDS = 0.45  # in which a body that runs on straightens up
_NO_FALL = 0.1  # m/s
_STEEPEST_EASE = 1.5  # the slope at the middle of `ease`


class Arrival(NamedTuple):
    """The way in which a flight is expected to end."""

    clip: Clip  # of the landing
    stops: bool  # the capsule stops dead, so the legs have to stop the body
    pose: Pose  # at the first touch
    crouches: bool = False  # as deep as the clip does, however soft the fall
    ahead: float = _FURTHEST_AHEAD


def landing_place(skeleton: Skeleton, arrival: Arrival, velocity: Vector) -> Vector:
    """Of the centre of mass at the first touch. Both vectors are in character space.

    A body that has to stop lands behind its feet, by the distance in which it can brake.
    """
    figure, shift = Figure(skeleton, arrival.pose), ZERO
    if arrival.stops:
        braking = flat(velocity).length_squared / (2 * _BRAKING * skeleton.size)
        ahead = clamp(braking, 0.0, arrival.ahead * skeleton.leg_length)
        way = flat(velocity).normalized()
        shift = way * -(ahead + max(0.0, centre_of_mass(figure).dot(way)))
    hard = progress(-velocity.z, *(speed * skeleton.size for speed in _FALLS))
    longest, rises = skeleton.leg_length * lerp(*_STRAIGHT, hard), []
    for foot in FEET:
        leg = figure.positions[foot.upper] + shift - figure.positions[foot.end]
        rises.append(math.sqrt(max(0.0, longest**2 - flat(leg).length_squared)) - leg.z)
    return centre_of_mass(figure) + shift + UP * min(rises)


def braking_seconds(skeleton: Skeleton, offset: Vector, velocity: Vector) -> float:
    """In which the feet stop a body at this `offset`, before it goes too far over them."""
    size, speed = skeleton.size, velocity.length
    room = max(0.0, -offset.dot(velocity.normalized())) + _OVER_THE_TOES * size
    return max(STEP, min(speed / (_BRAKING * size), 2 * room / speed)) if speed else STEP


def over_its_feet(skeleton: Skeleton, pose: Pose, feet: Figure, centre: Vector) -> Pose:
    """The pose with its centre of mass moved, standing where another figure does."""
    figure = Figure(skeleton, pose)
    for _ in range(2):  # the legs have mass, and they stay behind
        figure.shift(centre - centre_of_mass(figure))
        for foot in FEET:
            ik.reach(figure, foot, feet.positions[foot.end])
    for foot in FEET:
        figure.rotations[foot.end : foot.end + 2] = feet.rotations[foot.end : foot.end + 2]
    return figure.pose()


def _above_the_legs(pose: Pose, other: Pose, share: float) -> Pose:
    mixed = pose.mixed(other, share)
    pairs = enumerate(zip(pose.rotations, mixed.rotations, strict=True))
    return mixed._replace(
        hips=pose.hips,
        rotations=tuple(own if joint in LOWER_BODY else new for joint, (own, new) in pairs),
    )


class _Squat(NamedTuple):
    time: float  # in a landing's clip, at its deepest
    depth: float  # of the centre of mass then, under that of the standing body


def _squat(clip: Clip, skeleton: Skeleton, idle: Clip) -> _Squat:
    deepest = min(range(len(clip.poses)), key=lambda index: clip.poses[index].hips.z)
    low, high = (centre_of_mass(Figure(skeleton, p)) for p in (clip.poses[deepest], idle.poses[0]))
    return _Squat(clip.duration * deepest / (len(clip.poses) - 1), max(high.z - low.z, 1e-3))


class Touchdown(PoseLayer):
    """Over whatever plays on the ground. The harder the fall, the more of the clip shows."""

    def __init__(
        self,
        context: CharacterContext,
        state: State,
        arrival: Arrival,
        is_ready: bool,
        body: LastShown,
    ) -> None:
        """`is_ready` says that the body is already in the clip's first pose."""
        self._is_ready, self._is_planted = is_ready, False
        character, clip = context.character, arrival.clip
        self._skeleton, self._clip = character.skeleton, clip
        self._squat = character.cache.get(_squat, clip, self._skeleton, character.locomotion.idle)
        self._speed = max(-body.velocity.z + context.settings.gravity * STEP, _NO_FALL)
        self._time = 0.0
        self._velocity = flat(body.velocity - state.velocity)
        self._start = body.centre - body.travel + flat(state.velocity) * STEP
        self._gap: Vector | None = None  # from the centre of what plays, at the first touch

        self._context = context
        self._sets_off: float | None = None  # the time at which the stride took over
        self._depth = min(self._speed * _GIVE, _DEEPEST * self._skeleton.leg_length)
        self._depth = max(self._depth, self._squat.depth * arrival.crouches)

    def followed_by(
        self, state: State, request: PoseRequest
    ) -> Callable[[LastShown], PoseLayer] | None:
        return None if request.feet is Feet.FREE else lambda _: self

    def applied(self, state: State, request: PoseRequest, clock: float) -> PoseRequest | None:
        self._time += STEP
        turn, played = yaw_rotation(state.yaw), request.pose_at(clock)
        figure = Figure(self._skeleton, played)
        own = turn @ centre_of_mass(figure)
        if self._gap is None:
            self._gap = self._start - own
            self._depth = max(self._depth, self._depth * _LEAST_GIVE - self._gap.z)
            self._is_ready &= is_standing(self._context, state.stride)
            request = request._replace(blend_time=0.0 if self._is_ready else _BLEND_SECONDS)
        sinking = _SHARPNESS * (self._gap.z + self._depth) / self._speed
        sunk, risen = (
            progress(self._time, 0.0, sinking),
            progress(self._time - sinking, 0.0, self._rising),
        )
        if risen >= 1.0 and self._time > self._braking() + self._settling():
            return None
        drop = (self._gap.z + self._depth) * (1.0 - sunk) ** _SHARPNESS
        centre = own + self._braked() + UP * (drop - self._depth * (1.0 - ease(risen)))
        if self._sets_off is None and not is_standing(self._context, state.stride):
            self._sets_off = self._time

        deepest, share = self._squat.time, min(1.0, self._depth / self._squat.depth)
        time = deepest * sunk + (self._clip.duration - deepest) * risen
        share = lerp(
            1.0, share, ease(progress(self._time, 0.0, _OWN_SECONDS)) if self._is_ready else 1.0
        )
        share *= 1.0 - ease(risen * risen)
        if self._sets_off is not None:  # a stride carries the centre of mass on its own legs
            share *= 1.0 - ease(progress(self._time - self._sets_off, 0.0, _SETS_OFF_SECONDS))
            pose = _above_the_legs(played, self._clip.sample(time), share)
            return request._replace(pose_at=lambda _: pose) if share else None
        pose = played.mixed(self._clip.sample(time), share)
        stance = self._clip.sample(min(self._time, deepest))
        # The clip's stance outlasts the lock on input, or the legs would jump under the body.
        self._is_planted |= request.feet is Feet.PLANTED
        request = request._replace(feet=Feet.PLANTED) if self._is_planted else request
        is_own = self._is_planted or (self._is_ready and self._time < deepest)
        feet = Figure(self._skeleton, stance) if is_own else figure
        pose = over_its_feet(self._skeleton, pose, feet, turn.conjugated() @ centre)
        return request._replace(pose_at=lambda _: pose, centre=state.position + centre)

    @property
    def _rising(self) -> float:
        """Seconds."""
        return math.sqrt(6 * self._depth / (_RISE * self._skeleton.size))

    def _braking(self) -> float:
        assert self._gap is not None
        return braking_seconds(self._skeleton, self._gap, self._velocity)

    def _settling(self) -> float:
        """The seconds in which a body that has stopped gets back over its feet."""
        assert self._gap is not None
        stop = self._gap + self._velocity * (self._braking() / 2)
        past = min(stop.dot(self._velocity.normalized()) / self._skeleton.size, _OVER_THE_TOES)
        return max(self._rising, past * _STEEPEST_EASE / _SWAYING_BACK)

    def _braked(self) -> Vector:
        assert self._gap is not None
        seconds = self._braking()
        time = min(self._time, seconds)
        place = flat(self._gap) + self._velocity * (time - time * time / (2 * seconds))
        return place * (1.0 - ease(progress(self._time - seconds, 0.0, self._settling())))
