"""The body in the air: its centre of mass on one parabola, and a pose for the time that is left."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, cast

from mathutils import Vector

from ...animation.clip import Clip
from ...animation.mass import centre_of_mass
from ...animation.pose import Figure, Pose
from ...collision.protocol import ray_between
from ...features.rails import RailKind
from ...geometry import (
    DOWN,
    UP,
    ZERO,
    at_height,
    at_most,
    ballistic,
    clamp,
    ease,
    flat,
    flight_seconds,
    progress,
    yaw_rotation,
)
from ...sim.context import CharacterContext
from ...sim.inputs import STEP
from ...sim.mode import Feet, LastShown, PoseLayer, PoseRequest
from ...sim.state import State
from ...sim.variety import variation
from . import slots
from .push_off import PushOff
from .touchdown import Touchdown, landing_place, over_its_feet

if TYPE_CHECKING:
    from .mode import Airborne

_HORIZON, _SEGMENT = 2.0, 0.125  # seconds: how far ahead the ground is sought, and by each ray
_FORECAST_STEPS = 5  # between two forecasts
_REACH_SECONDS, _READY_SECONDS = 0.34, 0.03  # before the landing: the legs start down, and are down
_CATCH_SECONDS = 0.15  # before the end of its arc, a catch takes the body over
_AS_GOOD_AS_READY = 0.9
# Of the capsule's speed: at which a body that must stop may fly.
_SLOWER = (1.0, 0.9, 0.8, 0.7, 0.6)
_QUICKEST_REACH = 0.16  # seconds, for ground that is seen late
_SLOWEST, _QUICKEST = 0.65, 1.5  # the rates at which a jump's clip is fitted to its flight
_INTO_THE_FALL = 0.3  # seconds
_VARIETY = 0.35  # the most of the falling loop that a jump's pose takes on
# Lengths are in metres and accelerations in m/s², for a character of size 1.
_SOLE = 0.02  # rays start this far over the ground that is left
_ASIDE, _UNDER, _OVER = 0.06, 0.12, 0.02  # how far from its best place the body may land
_UNFELT = 0.15  # m/s: a change of speed on leaving that is worth it, to land in the best place
# A body that leaves its support may drop this fast at once, in m/s, and then sink this hard.
_DROP, _SINKING = 0.26, 2.8
_SECOND_THOUGHTS = 6.0  # how hard the body makes for another place, once the player steers


def time_to_ground(context: CharacterContext, state: State) -> float:
    """Seconds, along the arc of the feet and then down any wall that it meets."""
    gravity, world = context.settings.gravity, context.world.trees
    lift = _SOLE * context.settings.size
    here, velocity, time = state.position + UP * lift, state.velocity, 0.0
    while time < _HORIZON:
        travel, after = ballistic(velocity, gravity, _SEGMENT)
        hit = ray_between(world, here, here + travel)
        if hit is None or (after.z > 0.0 and context.capsule.can_stand_on(hit.normal)):
            here, velocity, time = here + travel, after, time + _SEGMENT
        elif context.capsule.can_stand_on(hit.normal):
            drop = max(0.0, here.z - lift - hit.point.z)
            return time + flight_seconds(gravity, velocity.z, -drop)
        elif flat(velocity).length:
            velocity = UP * velocity.z
        else:  # a ceiling, or a steep slope
            here, velocity, time = here, UP * min(0.0, after.z), time + _SEGMENT
    return _HORIZON


class Flight(PoseLayer):
    """The body drifts evenly from the capsule, so it too flies a parabola, and lands with it.

    `clip` is that of the jump. Without one, the request's own pose plays.
    """

    def __init__(
        self, context: CharacterContext, state: State, clip: Clip | None, body: LastShown
    ) -> None:
        self._context, self._skeleton, self._clip = context, context.character.skeleton, clip
        self._time, self._steps, self._clip_time = 0.0, 0, 0.0
        self._ready = 0.0  # how far the legs have come down
        self._left, self._target = _HORIZON, ZERO  # seconds to the landing; its offset then
        self._offset = body.centre
        self._is_bound = _mode(state).bound_for is not None  # for a hold, and not for the ground
        for share in _SLOWER:
            self._share = share
            # To land behind its feet it flies more slowly, and so needs less room in which to stop.
            self._forecast(state)
            speed, way = flat(state.velocity).length, flat(state.velocity).normalized()
            loss = (self._offset - self._target).dot(way) / (self._left + STEP)
            if not self._arrival.stops or speed - loss >= speed * share:
                break
        own = body.velocity + DOWN * (context.settings.gravity * STEP)
        self._drift = own - body.travel / STEP
        self._push: PushOff | None = None
        if clip and "jump" in state.events and _mode(state).pushes_off:
            self._push = PushOff(context, state, clip.poses[0], body, self._target, self._left)
            self._drift = self._push.drift
        elif self._is_bound:
            # A catch is fitted to a body that is where the flight's own pose has it.
            loop, mode = context.character.gaits[slots.FALL.id], _mode(state)
            posed = centre_of_mass(Figure(self._skeleton, (clip or loop).poses[0]))
            if _is_a_bar(context, mode.bound_for):  # where the body hangs over its feet
                posed = UP * posed.z
            miss = yaw_rotation(state.yaw) @ posed - self._offset
            seconds = max(mode.due - mode.time - _CATCH_SECONDS, _REACH_SECONDS)
            self._drift = miss / seconds + UP * mode.overreach
        else:
            seconds = self._left + STEP
            self._drift += self._correction(seconds)
            rest = (self._target - self._offset) / seconds - self._drift
            if not _mode(state).was_flying:
                self._drift += at_most(rest, _UNFELT * self._skeleton.size)
            lowest = own.z - body.travel.z / STEP - _DROP * self._skeleton.size
            self._drift.z = max(self._drift.z, lowest)

    def followed_by(
        self, state: State, request: PoseRequest
    ) -> Callable[[LastShown], PoseLayer] | None:
        if "land" not in state.events or request.feet is Feet.FREE:
            return None
        clip = self._arrival.clip
        is_ready = self._ready > _AS_GOOD_AS_READY and self._arrival.pose is clip.poses[0]
        return partial(Touchdown, self._context, state, self._arrival, is_ready)

    def applied(self, state: State, request: PoseRequest, clock: float) -> PoseRequest:
        if self._steps:
            self._left = max(0.0, self._left - STEP)
        self._time, self._steps = self._time + STEP, self._steps + 1
        if self._steps % _FORECAST_STEPS == 0:
            self._forecast(state)
        push = self._push
        if push and self._time < push.seconds + STEP / 2:
            assert self._clip is not None
            self._offset, pose = push.offset(self._time), self._clip.poses[0]
            request = request._replace(blend_time=max(request.blend_time, push.seconds))
        else:
            self._is_bound &= _mode(state).time < _mode(state).due + _REACH_SECONDS  # or it missed
            change = Vector() if self._is_bound else self._correction(self._left + STEP)
            most = _SINKING * self._skeleton.size * (self._time > _DROP / _SINKING + STEP)
            change.z = max(change.z, -most * STEP)
            self._drift += at_most(change, _SECOND_THOUGHTS * self._skeleton.size * STEP)
            self._offset = self._offset + self._drift * STEP
            pose = self._coming_down(state, self._flying(state, request, clock))
        return request._replace(pose_at=lambda _: pose, centre=state.position + self._offset)

    def planted(self, state: State, request: PoseRequest, pose: Pose) -> tuple[Pose, PoseRequest]:
        if (push := self._push) is None:
            return pose, request
        return push.footholds.planted(state, request, pose, self._time, push.source)

    def _forecast(self, state: State) -> None:
        context, turn = self._context, yaw_rotation(state.yaw)
        self._left = time_to_ground(context, state)
        velocity = ballistic(state.velocity, context.settings.gravity, self._left)[1]
        # The landing is chosen by the velocity with which the last step begins.
        last = ballistic(state.velocity, context.settings.gravity, self._left // STEP * STEP)[1]
        self._arrival = _mode(state).arrival(context, state._replace(velocity=last))
        own = turn.conjugated() @ at_height(velocity * self._share, velocity.z)
        self._target = turn @ landing_place(self._skeleton, self._arrival, own)

    def _correction(self, seconds: float) -> Vector:
        """The least change of drift that brings the body near enough to its place on landing."""
        size = self._skeleton.size
        miss = self._target - self._offset - self._drift * seconds
        aside = flat(miss).normalized() * max(0.0, flat(miss).length - _ASIDE * size)
        rise = miss.z - clamp(miss.z, -_OVER * size, _UNDER * size)
        return (aside + UP * rise) / max(seconds, _QUICKEST_REACH)

    def _flying(self, state: State, request: PoseRequest, clock: float) -> Pose:
        """A jump's clip is spread over its flight, and the falling loop takes what is left."""
        clip = self._clip
        if clip is None:
            return request.pose_at(clock)
        to_go = (clip.duration - self._clip_time) / max(self._left - _REACH_SECONDS / 2, STEP)
        self._clip_time += STEP * clamp(to_go, _SLOWEST, _QUICKEST)
        pose, loop = clip.sample(self._clip_time), self._context.character.gaits[slots.FALL.id]
        # Each jump borrows a little from another part of the loop, so no two are quite alike.
        varied = variation(_mode(state).repeat)
        borrowed = abs(varied) * _VARIETY * progress(self._clip_time, 0.0, _INTO_THE_FALL)
        over = ease(progress(self._clip_time - clip.duration, 0.0, _INTO_THE_FALL * _SLOWEST))
        if (share := max(over, borrowed)) == 0.0:
            return pose
        return pose.mixed(loop.sample((clock + varied * loop.duration) % loop.duration), share)

    def _coming_down(self, state: State, pose: Pose) -> Pose:
        if _mode(state).is_striding or self._is_bound:
            return pose
        wanted, most = progress(self._left, _REACH_SECONDS, _READY_SECONDS), STEP / _QUICKEST_REACH
        self._ready = clamp(wanted, self._ready - most, self._ready + most)
        if self._ready <= 0.0:
            return pose
        centre = yaw_rotation(-state.yaw) @ (self._offset + self._drift * self._left)
        touching = self._arrival.pose
        touching = over_its_feet(self._skeleton, touching, Figure(self._skeleton, touching), centre)
        return pose.mixed(touching, ease(self._ready))


def _is_a_bar(context: CharacterContext, hold: int | None) -> bool:
    stations = context.network.stations
    if hold is None or hold not in stations.indices:
        return False
    return stations[hold].rail.kind is RailKind.BAR


def _mode(state: State) -> "Airborne":
    return cast("Airborne", state.mode)
