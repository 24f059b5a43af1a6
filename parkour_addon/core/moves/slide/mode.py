"""One step of a slide. Its clip goes down, waits at its lowest for as long as needed, and rises."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

from mathutils import Quaternion, Vector

from ...animation.track import Track
from ...collision.capsule import GroundContact
from ...geometry import (
    UP,
    ZERO,
    decay,
    flat,
    heading,
    lerp,
    limited_turn,
    yaw_of,
    yaw_rotation,
)
from ...sim.actions import Action, Stance
from ...sim.context import CharacterContext, height_of
from ...sim.inputs import STEP, has_run_out
from ...sim.mode import GROUND, LastShown, PoseRequest
from ...sim.move import Cue, Situation, begin
from ...sim.moving_base import CapsuleMode, falling
from ...sim.posing.carried import CarriedClip
from ...sim.settings import Settings, Unit, number
from ...sim.state import State
from ...sim.steering import smoothed, turned, wanted_velocity
from ...sim.stride import back_on_foot
from ...sim.travel import after_moving, brake, find_edges, is_low, walk
from ..crouch.crouching import crouch_speed, crouched, lets_fall
from ..obstacle.openings import trunk_tops

_SHORTEST = 0.6  # seconds: a tap of Crouch slides for this long
_LATEST_DOWN = 0.22  # seconds: a body that is still sinking then counts as down, or it would stop
_STEERING = 0.12  # of the turn speed
_TILT_SECONDS = 0.15  # in which the body settles onto another slope
_RISE_SECONDS = 0.35  # of travel ahead that must have room to stand, before the body gets up
# Metres at size 1.
_LOWEST_PART = 0.08  # the clip counts as down while its head is this near to its lowest
_HEAD_BEHIND = 0.4  # a sliding body leans back, so its head leaves a low place last


@dataclass(frozen=True)
class SlideSettings(Settings):
    slide_speed: float = number(
        3.0, Unit.SPEED, 0.5, 50, "Low Moves", "Least speed at which a slide starts"
    )
    slide_friction: float = number(
        2.5,
        Unit.ACCELERATION,
        0.1,
        50,
        "Low Moves",
        "Speed that a slide loses each second on the flat",
    )
    slide_creep: float = number(
        1.0,
        Unit.SPEED,
        0.1,
        10,
        "Low Moves",
        "Speed at which the stick edges a stopped slide on, where there is no room to get up",
    )


def tuning(settings: Settings) -> SlideSettings:
    return cast(SlideSettings, settings)


@dataclass(frozen=True)
class Sliding(CapsuleMode):
    activity = GROUND
    track: Track
    down: float  # the time in the clip at which the body is down
    up: float  # and at which it begins to rise
    tilt: Quaternion  # of the ground, smoothed
    action: Action
    contact: GroundContact
    drive: Vector  # its velocity
    stance: Stance = Stance.STANDING
    time: float = 0.0
    rising: float | None = None  # seconds since the body began to get up

    @property
    def name(self) -> str:
        return "SLIDE"

    def step(self, context: CharacterContext, state: State) -> State:
        situation = Situation(context, state)
        if self.rising is not None:
            if start := situation.start(Cue.JUMP_HELD) if state.held.jump else None:
                return begin(context, start)
            drive = situation.wanted.lerp(self.drive, decay(STEP, _RISE_SECONDS * 2))
            return self._travel(situation, replace(self, rising=self.rising + STEP), drive)
        is_spent = self.drive.length <= crouch_speed(context.settings)
        wants_up = state.presses.jump or (self.time >= _SHORTEST and not state.held.crouch)
        if self.time >= self.down and (is_spent or wants_up):
            can_crouch = is_spent and self._has_room_to_crouch(context, state)
            # A crouch that stood up at once would leave out the part of the clip that gets up.
            stands = can_crouch and not state.held.crouch and context.capsule.fits(state.position)
            may_rise = wants_up or not state.held.crouch
            if stands or (may_rise and self._has_room_to_rise(context, state)):
                return self._travel(
                    situation, replace(self, rising=0.0, stance=Stance.STANDING), self.drive
                )
            if can_crouch and (crouch := crouched(context, self.contact, self.drive)):
                return crouch.step(context, state._replace(mode=crouch))
        # On its way down the body needs the room that it takes up, so the head never cuts a wall.
        stance = Stance.LYING if self.time >= self.down else self._stance_needed(context)
        return self._travel(situation, replace(self, stance=stance), self._slid(situation))

    def _slid(self, situation: Situation) -> Vector:
        """The next velocity: slowed by friction, pulled downhill, and steered a little."""
        settings, wanted, normal = tuning(situation.settings), situation.wanted, self.contact.normal
        if self.drive.length <= settings.slide_creep:
            creep = wanted_velocity(settings, situation.state, settings.slide_creep)
            return smoothed(settings, self.drive, creep)
        velocity = self.drive + flat(normal) * (settings.gravity * STEP)
        most = settings.turn_speed * _STEERING * STEP
        is_onward = wanted.dot(velocity) > 0.0
        turn = limited_turn(yaw_of(velocity), yaw_of(wanted), most) if is_onward else 0.0
        speed = max(0.0, velocity.length - settings.slide_friction * normal.z * STEP)
        return heading(yaw_of(velocity) + turn) * speed

    def _travel(self, situation: Situation, mode: "Sliding", drive: Vector) -> State:
        context, settings = situation.context, situation.settings
        state = situation.state._replace(mode=mode)
        edges = [edge for edge in find_edges(context, state, drive) if not is_low(settings, edge)]
        if edges and not (
            lets_fall(settings, state, edges) and not context.capsule.fits(state.position)
        ):
            drive = brake(settings, edges, state.position, drive)
        moved = walk(context, state, drive)
        state = after_moving(state, moved)
        # Feet first, even when the stick edges it backwards.
        forwards = drive if drive.dot(heading(state.yaw)) >= 0.0 else -drive
        state = state._replace(yaw=turned(settings, state, forwards))
        if moved.contact is None:
            return state._replace(velocity=drive, mode=falling(context, state, drive, drive))
        if moved.pushes and mode.stance is Stance.LYING:  # a wall has taken some of its speed
            drive = flat(state.velocity)
        slope = UP.rotation_difference(yaw_rotation(-state.yaw) @ moved.contact.normal)
        tilt = slope.slerp(self.tilt, decay(STEP, _TILT_SECONDS))
        mode = replace(mode, contact=moved.contact, drive=drive, time=self.time + STEP, tilt=tilt)
        return state._replace(mode=mode)

    def _stance_needed(self, context: CharacterContext) -> Stance:
        top = context.character.cache.get(trunk_tops, self.track)[self.track.index(self.time)]
        fitting = (
            s for s in (Stance.LYING, Stance.CROUCHED) if top <= height_of(context.settings, s)
        )
        return next(fitting, Stance.STANDING)

    def _has_room_to_crouch(self, context: CharacterContext, state: State) -> bool:
        head = state.position - heading(state.yaw) * (_HEAD_BEHIND * context.settings.size)
        capsule, lying = context.capsules[Stance.CROUCHED], context.capsules[Stance.LYING]
        return capsule.fits(state.position) and (capsule.fits(head) or not lying.fits(head))

    def _has_room_to_rise(self, context: CharacterContext, state: State) -> bool:
        """From the head to where the body will be once it is up. A wall ahead does not count."""
        behind, ahead = _HEAD_BEHIND * context.settings.size, self.drive.length * _RISE_SECONDS
        count, facing = math.ceil((behind + ahead) / context.capsule.radius), heading(state.yaw)
        grade = -facing.dot(self.contact.normal) / self.contact.normal.z
        way = (lerp(-behind, ahead, index / count) for index in range(count + 1))
        spots = (state.position + (facing + UP * grade) * distance for distance in way)
        is_free = context.capsule.fits(state.position)
        return is_free and not any(context.is_low(spot, Stance.LYING) for spot in spots)

    def finished(self, context: CharacterContext, state: State) -> State | None:
        if self.rising is None:
            return None
        left = self.track.clip.duration - self.up
        if state.jump_wait > 0.0 or has_run_out(self.rising, left):
            return back_on_foot(context, state, self.contact, self.action, self.track.clip)
        return None

    def node(self) -> None:
        return None

    def pose_request(self, context: CharacterContext, state: State) -> PoseRequest:
        clip, is_down = self.track.clip, self.rising is None
        return PoseRequest(
            (self.action, is_down),
            self.action.blend_time if is_down else 0.0,
            lambda time: clip.sample(time).placed(ZERO, self.tilt),
            layer=partial(self._carried, context, state),
        )

    def _carried(self, context: CharacterContext, state: State, body: LastShown) -> CarriedClip:
        start, end = self.time, self.up
        if self.rising is not None:
            start, end = self.up + self.rising, self.track.clip.duration
        count = max(1, math.ceil((end - start) / STEP))
        times = [min(start + index * STEP, end) for index in range(count + 1)]
        return CarriedClip(context, state, self.track, times, body)


def low_span(context: CharacterContext, track: Track) -> tuple[float, float]:
    """The times in the clip at which the body is down, and begins to rise."""
    tops = context.character.cache.get(trunk_tops, track)
    highest = min(tops) + _LOWEST_PART * context.settings.size
    low = [time for time, top in zip(track.times, tops, strict=True) if top <= highest]
    return min(low[0], _LATEST_DOWN), low[-1]
