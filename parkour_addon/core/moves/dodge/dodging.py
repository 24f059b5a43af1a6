"""When each kind of dodge starts. It travels with the capsule, so walls and edges still count."""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import partial

from mathutils import Vector

from ...animation.clip import SAME_TIME, Clip
from ...animation.pose import Pose
from ...collision.capsule import GroundContact
from ...geometry import FORWARD, UP, ZERO, ease, flat, heading, lerp, lift_for, progress, rise_for
from ...sim.actions import Action, Band
from ...sim.context import CharacterContext
from ...sim.envelope import Envelope
from ...sim.fixture import Extent, Fixture, Pace, top_speed
from ...sim.inputs import STEP, Inputs, has_run_out
from ...sim.mode import ACTION, GROUND, LastShown, PoseRequest
from ...sim.move import Cue, KeyHint, Move, Situation, TriggerFamily
from ...sim.moving_base import CapsuleMode
from ...sim.posing.carried import CarriedClip
from ...sim.settings import Settings
from ...sim.site import Site
from ...sim.state import Start, State
from ...sim.steering import turned
from ...sim.stride import back_on_foot
from ...sim.travel import after_moving, brake, fall, find_edges, is_sliding, walk
from ...sim.variety import counted, variation
from ..air.aiming import Leaps
from ..air.bounds import landing_envelope, running_flight
from ..air.edge_jumps import deck_fixture
from ..air.mode import Airborne, is_hard_landing
from . import slots

_QUICK_TURN = 1.5  # of the turn speed
_DEEPEST_DIVE = 1.5  # of the dive's upward speed: coming down any faster is a fall
# At size 1.
_STAMP = 16.0  # m/s²: how hard the legs start and stop a backstep, where speed has to build up
_TUMBLE_REACH = 0.62  # metres ahead of the root
_TUMBLE_HEIGHTS = (0.6, 0.75, 0.9, 1.05, 1.2)  # of the rays that look for a beam as well as a wall

_ROLLING_SPEED = 0.5  # m/s at size 1: the least forward speed for a landing roll
_SURE_FALL, _HEIGHT_RANGE = 0.4, 2.0  # metres at size 1, over the least fall that rolls


@dataclass(frozen=True)
class Dodging(CapsuleMode):
    activity = ACTION
    action: Action
    contact: GroundContact | None  # None during an opening dive
    drive: Vector
    turns: bool = True  # to face the way of travel
    time: float = 0.0
    ramp: float = 0.0  # seconds in which it gets to its speed, and again in which it stops
    repeat: int = 0  # how many of its kind came before

    @property
    def clip(self) -> Clip:
        return self.action.clip_for(0.0)

    @property
    def mirrored(self) -> bool:
        return self.repeat % 2 == 1

    @property
    def duration(self) -> float:
        """The same ground is covered, whatever the ramp."""
        return self.clip.duration + self.ramp

    def step(self, context: CharacterContext, state: State) -> State:
        if self.turns:
            state = state._replace(yaw=turned(context.settings, state, self.drive, _QUICK_TURN))
        if self.contact is None:
            return self._dive(context, state)
        edges = find_edges(context, state, self.drive)
        time = self.time + STEP / 2
        share = progress(min(time, self.duration - time), 0.0, self.ramp) if self.ramp else 1.0
        velocity = brake(context.settings, edges, state.position, self.drive * share)
        moved = walk(context, state, velocity)
        state = after_moving(state, moved)
        if moved.contact is None:
            return state._replace(velocity=velocity, mode=Airborne(velocity, velocity))
        return state._replace(mode=replace(self, contact=moved.contact, time=self.time + STEP))

    def _dive(self, context: CharacterContext, state: State) -> State:
        """The clip waits at its start until the ground is reached."""
        moved, velocity = fall(context, state, self.drive + UP * state.velocity.z)
        slides = is_sliding(moved)
        is_held_up = slides or moved.position == state.position
        state = after_moving(state, moved)._replace(velocity=velocity)
        if moved.contact is None and is_held_up:  # the dive would drive on, up any slope
            return state._replace(mode=Airborne(flat(velocity), self.drive, sliding=STEP * slides))
        if moved.contact is None and velocity.z < -context.settings.roll_lift * _DEEPEST_DIVE:
            return state._replace(mode=Airborne(self.drive, self.drive))
        return state._replace(mode=replace(self, contact=moved.contact))

    def finished(self, context: CharacterContext, state: State) -> State | None:
        if self.contact is None or not has_run_out(self.time, self.duration):
            return None
        return back_on_foot(context, state, self.contact, self.action, self._played(context))

    def skipped(self, context: CharacterContext, state: State) -> tuple[State, float]:
        """A link ends where its flight lands, since the player can choose not to roll on."""
        if self.contact is None:
            return state, 0.0
        landed = context.moves.standing(self.contact, ZERO, context.settings.landing_time)
        return state._replace(mode=landed), 0.0

    def node(self) -> None:
        return None

    def pose_request(self, context: CharacterContext, state: State) -> PoseRequest:
        action, pose_at = self.action, partial(self._pose, context, state)
        if self.contact is None:
            return PoseRequest((action, None), action.blend_time, lambda _: pose_at(0.0))
        layer = partial(self._carried, context, state)
        return PoseRequest((action, self.repeat), action.blend_time, pose_at, layer=layer)

    def _played(self, context: CharacterContext) -> Clip:
        return context.sided(self.clip, self.mirrored)

    def _carried(self, context: CharacterContext, state: State, body: LastShown) -> CarriedClip:
        count, seconds = math.ceil(self.duration / STEP - SAME_TIME), self.clip.duration
        times = [seconds * (index + 1) / count for index in range(count)]
        track = context.track(self.clip, self.mirrored)
        return CarriedClip(context, state, track, times, body, variation(self.repeat))

    def _pose(self, context: CharacterContext, state: State, time: float) -> Pose:
        """A rolling body is longer than the capsule is wide, so it holds back from a wall."""
        pose, size = self._played(context).sample(time), context.settings.size
        reach, facing, capsule = _TUMBLE_REACH * size, heading(state.yaw), context.capsule
        heights = (capsule.step_height * 1.5, *(height * size for height in _TUMBLE_HEIGHTS))
        hits = (capsule.world.ray(state.position + UP * z, facing, reach) for z in heights)
        walls = (hit.distance for hit in hits if hit and not capsule.can_stand_on(hit.normal))
        if (distance := min(walls, default=None)) is None:
            return pose
        # In its last quarter the body is getting up, and needs only half as much room.
        share = lerp(0.5, 1.0, ease(min(1.0, 4.0 * (1.0 - time / self.clip.duration))))
        return pose._replace(hips=pose.hips - FORWARD * ((reach - distance) * share))


class _Dodge(Move):
    trigger_family = TriggerFamily.ON_FOOT
    starts_from = frozenset({Cue.DODGE})
    fields = frozenset({"control_delay"})
    traversal = None
    hints: tuple[KeyHint, ...] = (KeyHint(GROUND, "Dodge", "dodge"),)
    is_in_first_export = turns = True

    @abstractmethod
    def velocity(self, situation: Situation) -> Vector | None:
        """None if this dodge does not apply."""

    def timed(self, situation: Situation, mode: Dodging) -> Dodging:
        return mode

    def evaluate(self, situation: Situation) -> Start | None:
        action, state = situation.context.character.first_playable(self.id), situation.state
        if action is None or (velocity := self.velocity(situation)) is None:
            return None
        contact = None if velocity.z > 0.0 else state.mode.contact
        state, repeat = counted(state, self.clip_slots[0].id)
        mode = Dodging(action, contact, flat(velocity), self.turns, repeat=repeat)
        mode = self.timed(situation, mode)
        return Start(self.id, state._replace(mode=mode, velocity=velocity, refusal=None), action)

    def candidates(self, site: Site) -> tuple[()]:
        return ()

    def reach(self, context: CharacterContext) -> list[Envelope]:
        return []


class Roll(_Dodge):
    id = "ROLL"
    description = "Dodge, while moving"
    clip_slots = (slots.ROLL,)
    is_approached = True

    def velocity(self, situation: Situation) -> Vector | None:
        settings, wanted = situation.settings, situation.wanted
        speed = max(settings.roll_speed, flat(situation.state.velocity).length)
        return wanted.normalized() * speed + UP * settings.roll_lift if wanted.length else None

    def reach(self, context: CharacterContext) -> list[Envelope]:
        """Its dive passes the edge guard, and it may be faster than a run."""
        settings = context.settings
        speed = max(settings.roll_speed, top_speed(context.settings))
        can_leave = settings.roll_lift > 0.0 or not settings.edge_guard
        is_no_better = speed == top_speed(context.settings) and not settings.edge_guard
        is_no_better &= settings.roll_lift <= lift_for(settings.gravity, settings.jump_height)
        if is_no_better or not (can_leave and context.character.first_playable(self.id)):
            return []
        flight = running_flight(context, speed, settings.roll_lift, 0.0)
        if settings.roll_lift > 0.0 and speed == top_speed(context.settings):
            dive = rise_for(settings.gravity, settings.roll_lift)
            flight = flight._replace(hands_free=dive * (1.0 - _DEEPEST_DIVE**2))
        leaps = Leaps("dodge", settings.roll_lift, speed, 0.0)
        return [landing_envelope(context, flight, leaps, is_ruled=False)]

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        return Fixture(lead_in=pace.moving.inputs, cue=pace.moving.inputs._replace(dodge=True))


class Backstep(_Dodge):
    id = "BACKSTEP"
    description = "Dodge, while standing"
    clip_slots = (slots.BACKSTEP,)
    turns = False

    def velocity(self, situation: Situation) -> Vector | None:
        backwards = heading(situation.state.yaw) * -situation.settings.backstep_speed
        return None if situation.wanted.length else backwards

    def timed(self, situation: Situation, mode: Dodging) -> Dodging:
        settings = situation.settings
        if not settings.acceleration:
            return mode
        hardest = max(settings.acceleration, _STAMP * settings.size)
        return replace(mode, ramp=min(mode.drive.length / hardest, mode.clip.duration))

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        return Fixture(cue=Inputs(dodge=True))


class LandingRoll(_Dodge):
    id = "HARD_LANDING"
    description = "Landing hard while moving"
    trigger_family = TriggerFamily.JUMPS
    starts_from = frozenset({Cue.LANDING})
    clip_slots = (slots.ROLL,)
    hints = ()
    is_approached = True

    def velocity(self, situation: Situation) -> Vector | None:
        settings, velocity = situation.settings, flat(situation.state.velocity)
        is_moving = situation.wanted.length and velocity.length > _ROLLING_SPEED * settings.size
        if not (is_moving and is_hard_landing(settings, situation.state)):
            return None
        return velocity.normalized() * max(velocity.length, settings.roll_speed)

    def extent(self, action: Action, settings: Settings) -> Extent:
        fall = settings.roll_landing_speed**2 / (2.0 * settings.gravity * settings.size)
        least = fall + _SURE_FALL
        return Extent("Height", Band(least, least + _HEIGHT_RANGE), least)

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        return deck_fixture(extent, pace)._replace(settings={"edge_guard": False})
