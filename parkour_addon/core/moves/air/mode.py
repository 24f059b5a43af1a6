"""One step in the air."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from mathutils import Vector

from ...animation.locomotion import Locomotion
from ...collision.capsule import GroundContact, wedged_at
from ...collision.protocol import World
from ...geometry import UP, ZERO, ballistic, flat
from ...sim.actions import BAND_SLACK, Action, Stance
from ...sim.context import CharacterContext
from ...sim.inputs import STEP, has_run_out
from ...sim.mode import AIR, Feet, Mode, PoseRequest
from ...sim.move import Cue, Situation, begin
from ...sim.moving_base import CapsuleMode, drifted, velocity_at
from ...sim.plan import Anchor
from ...sim.settings import Settings
from ...sim.state import RESPAWN, State, Stride
from ...sim.steering import smoothed, turned, wanted_velocity
from ...sim.travel import after_moving, fall, is_sliding
from ..ground.mode import Grounded, stride_request
from . import slots
from .flight import Flight
from .touchdown import Arrival

_WEDGED_SECONDS = 0.1  # held up for this long, the body is stuck and no longer falling
# A body that slips off an edge could otherwise steer into it again and again, and so hover there.
_SLIP_SECONDS = 0.15
_SKIPS = (12 * STEP, 5 * STEP)  # a trial takes the longest that is clear
_SETTLED = 0.1  # of the walk speed: steering that has less left to do hardly bends the arc
_HANDS_REACH = 1.0  # metres at size 1, from the head to any point that could be caught
_STRIDE_IN_AIR_SECONDS = 0.15
_FALL_BLEND_SECONDS = 0.3
_LONG_FALL, _JOG = 5.0, 3.5  # m/s at size 1
_TWO_FOOTED = 1.0  # m/s at size 1: any slower, the body lands on both feet


class Homing(NamedTuple):
    """Keeps a leap from a moving collider, or onto one, on its way to the landing."""

    landing: Anchor
    seconds: float  # of flight
    correction: Vector = ZERO  # a velocity, for what has moved during the take-off

    def corrected(self, world: World, take_off: Anchor, flown: float = 0.0) -> "Homing":
        """The take-off and the landing may both have moved since the leap was aimed."""
        aimed = take_off.planned.to_local(self.landing.planned.origin)
        miss = self.landing.placement(world).origin - take_off.placement(world).to_world(aimed)
        return self._replace(correction=miss / (self.seconds - flown))


@dataclass(frozen=True)
class Airborne(CapsuleMode):
    activity = AIR
    momentum: Vector  # the horizontal velocity at take-off
    drive: Vector
    can_jump: bool = False  # the ground was only run off
    time: float = 0.0
    take_off: Action | None = None  # whose clip plays before the falling loop
    mirrored: bool = False
    running: bool = False
    steers: bool = True
    lands_heavily: bool = False
    sliding: float = 0.0  # seconds without steering, after touching what is too steep to stand on
    stalled: float = 0.0  # seconds for which that has held the body up
    homing: Homing | None = None
    low: Mode | None = None  # the mode that it fell from, for as long as there is no room to stand
    bound_for: int | None = None
    left_at: float | None = None  # the height of the feet before its first step
    due: float = 0.0  # the seconds that an aimed flight takes
    overreach: float = 0.0
    repeat: int = 0  # how many jumps came before
    was_flying: bool = False  # the move before it ended in the air, with nothing to push on
    pushes_off: bool = False  # it is a jump from the ground, whose take-off is still to be shown

    @property
    def stance(self) -> Stance:  # type: ignore[override]
        return self.low.stance if self.low else Stance.STANDING

    def step(self, context: CharacterContext, state: State) -> State:
        if self.low and context.capsule.fits(state.position):
            upright = replace(self, low=None)
            return upright.step(context, state._replace(mode=upright))
        situation, grace = Situation(context, state), context.settings.jump_grace
        fallen = 0.0 if self.left_at is None else self.left_at - state.position.z
        can_hold_on = not (self.low or is_fatal(context.settings, fallen))
        start = situation.start(Cue.IN_THE_AIR) if can_hold_on else None
        if situation.refusal:
            state = state._replace(refusal=situation.refusal)
        if self.can_jump and state.jump_wait > 0.0 and not has_run_out(self.time, grace):
            start = start or situation.start(Cue.LATE_JUMP)
        return begin(context, start) if start else self._fly(context, state, situation.wanted)

    def _fly(self, context: CharacterContext, state: State, wanted: Vector) -> State:
        settings = context.settings
        control = settings.air_control if self.steers and has_run_out(0.0, self.sliding) else 0.0
        drive = smoothed(settings, self.drive, wanted)
        before = self.momentum.lerp(drive, control) + UP * state.velocity.z
        moved, velocity = fall(context, state, before)
        fallen = state.position.z - moved.position.z
        is_jammed = bool(moved.pushes) and moved.position == state.position
        left_at = state.position.z if self.left_at is None else self.left_at
        state = after_moving(state, moved)
        state = state._replace(velocity=velocity, yaw=turned(settings, state, wanted, control))
        if moved.contact and is_fatal(settings, left_at - moved.position.z):
            return state.with_event(RESPAWN)
        if moved.contact:
            return self.land(context, state._replace(velocity=before), moved.contact)
        # A slope takes the body where it will; a wall only stops it while it is in the way.
        slides = is_sliding(moved)
        held_up = (slides or is_jammed) and abs(fallen) < settings.gravity * STEP * STEP / 4
        stalled = self.stalled + STEP if held_up else 0.0
        if stalled > _WEDGED_SECONDS and not slides:  # in a gap narrower than the body
            return state.with_event(RESPAWN)
        if stalled > _WEDGED_SECONDS:
            return state._replace(mode=self._on(wedged_at(moved.position), ZERO), velocity=ZERO)
        if context.world.is_under_everything(moved.position.z + settings.respawn_depth):
            return state.with_event(RESPAWN)
        mode = replace(
            self,
            momentum=flat(velocity) if slides else self.momentum,
            drive=drive,
            time=self.time + STEP,
            sliding=(_SLIP_SECONDS if before.z <= 0.0 else STEP) if slides else self.sliding - STEP,
            stalled=stalled,
            left_at=left_at,
        )
        return state._replace(mode=mode)

    def land(self, context: CharacterContext, state: State, contact: GroundContact) -> State:
        settings, velocity = context.settings, flat(state.velocity)
        state = state._replace(mode=self._on(contact, velocity)).with_event("land")
        if self.low:
            return state._replace(velocity=velocity)
        if start := Situation(context, state).start(Cue.LANDING):
            return begin(context, start)
        if self._stops(settings, state):
            landed = Landing(contact, ZERO, settings.landing_time)
            return state._replace(mode=landed, velocity=ZERO, stride=Stride())
        if _stops_short(context, state):
            return state._replace(velocity=velocity, stride=Stride())
        return self._on_its_foot(state._replace(velocity=velocity))

    def _stops(self, settings: Settings, state: State) -> bool:
        """With Crouch held, the knees take a soft fall in the stride, and the body moves on."""
        moves_on = state.held.crouch and wanted_velocity(settings, state).dot(state.velocity) > 0.0
        return is_hard_landing(settings, state) or (self.lands_heavily and not moves_on)

    def _on(self, contact: GroundContact, drive: Vector) -> Mode:
        low: Any = self.low
        return replace(low, contact=contact, drive=drive) if low else Grounded(contact, drive)

    def carried(self, context: CharacterContext, state: State) -> State:
        if self.homing is None or self.time > self.homing.seconds:
            return drifted(context, state)
        drift, landing = self.homing.correction, self.homing.landing
        if landing.collider and (motion := context.world.last_motion(landing.collider)):
            drift = drift + velocity_at(context, motion, landing.placement(context.world).origin)
        return drifted(context, state, drift)

    def skipped(self, context: CharacterContext, state: State) -> tuple[State, float]:
        """Over a stretch of the arc that nothing is near, once steering has settled."""
        settings, capsule = context.settings, context.capsule
        control = settings.air_control if self.steers else 0.0
        steering = (wanted_velocity(settings, state) - self.drive).length * control
        is_steered = not has_run_out(0.0, self.sliding) or steering > settings.walk_speed * _SETTLED
        if is_steered or self.left_at is None:
            return state, 0.0
        velocity = self.momentum.lerp(self.drive, control) + UP * state.velocity.z
        for seconds in _SKIPS:
            travel, after = ballistic(velocity, settings.gravity, seconds)
            middle = state.position + travel / 2
            slack = travel.length / 2 + settings.gravity * seconds**2 / 8
            head, reach = middle + UP * capsule.height, _HANDS_REACH * settings.size + slack
            slack += capsule.radius * state.held.jump  # hands that are ready reach past the capsule
            if capsule.room_round(middle, slack) >= slack and not (
                (state.held.jump or self.bound_for is not None)
                and (context.network.near(head, reach) or context.stations_near(head, reach))
            ):
                mode = replace(self, time=self.time + seconds)
                return state._replace(
                    position=state.position + travel, velocity=after, mode=mode
                ), seconds
        return state, 0.0

    def node(self) -> None:
        return None

    def locomotion(self, context: CharacterContext) -> Locomotion:
        return context.character.locomotion

    @property
    def is_striding(self) -> bool:
        """A short drop does not break the stride."""
        return self.can_jump and self.time <= _STRIDE_IN_AIR_SECONDS

    def arrival(self, context: CharacterContext, state: State) -> Arrival:
        """How it would land, at the state's velocity."""
        character, speed = context.character, flat(state.velocity).length
        clip, is_hard = character.gaits[slots.LAND.id], is_hard_landing(context.settings, state)
        moves_on = is_hard and wanted_velocity(context.settings, state).length > 0.0
        ways_out = (character.first_playable(move.id) for move in context.moves.at[Cue.LANDING])
        if moves_on and (way_out := next(filter(None, ways_out), None)):
            return Arrival(clip, False, way_out.clip_for(0.0).poses[0])
        is_slow = speed < _TWO_FOOTED * context.settings.size or _stops_short(context, state)
        if (stops := self._stops(context.settings, state)) or is_slow:
            return Arrival(clip, stops, clip.poses[0])
        touching = stride_request(self.locomotion(context), self._on_its_foot(state), Feet.FREE)
        return Arrival(clip, False, touching.pose_at(0.0))

    def _on_its_foot(self, state: State) -> State:
        """A runner lands on the foot that did not push off."""
        if self.is_striding:
            return state
        return state._replace(stride=Stride(0.0 if self.mirrored else 0.5, state.stride.pace))

    def pose_request(self, context: CharacterContext, state: State) -> PoseRequest:
        if self.low:
            return self.low.pose_request(context, state)._replace(feet=Feet.FREE, layer=None)
        if action := self.take_off:
            clip = context.sided(action.clip_for(0.0, self.running), self.mirrored)
            # A catch is fitted from the request alone, so that has to show the overreach too.
            risen = UP * (self.overreach * min(self.time, self.due))
            opening = clip.poses[0]._replace(hips=clip.poses[0].hips + risen)
            layer = partial(Flight, context, state, clip)
            return PoseRequest(clip, action.blend_time, lambda _: opening, layer=layer)
        layer = partial(Flight, context, state, None)
        if self.is_striding:
            request = stride_request(self.locomotion(context), state, Feet.FREE)
            return request._replace(motion=AIR, blend_time=0.0, layer=layer)
        loop = context.character.gaits[slots.FALL.id]
        return PoseRequest(
            loop, _FALL_BLEND_SECONDS, lambda t: loop.sample(t % loop.duration), layer=layer
        )


class Landing(Grounded):
    """After a hard landing, for as long as input is locked. Its flight's `Touchdown` poses it."""

    def pose_request(self, context: CharacterContext, state: State) -> PoseRequest:
        return stride_request(self.locomotion(context), state, Feet.PLANTED)


def _stops_short(context: CharacterContext, state: State) -> bool:
    """With no stick, a body that will stop within a step or two meets a long fall on both feet."""
    settings = context.settings
    is_long = -state.velocity.z > _LONG_FALL * settings.size
    is_brief = not settings.acceleration or flat(state.velocity).length < _JOG * settings.size
    return is_long and is_brief and not wanted_velocity(settings, state).length


def is_fatal(settings: Settings, fall: float) -> bool:
    """`fall` is from where the feet left the ground or the wall, and not from the top of a jump."""
    return 0.0 < settings.fatal_fall < fall - BAND_SLACK


def is_hard_landing(settings: Settings, state: State) -> bool:
    return -state.velocity.z > settings.roll_landing_speed
