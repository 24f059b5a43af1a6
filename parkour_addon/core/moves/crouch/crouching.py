"""The crouch: when it starts, one step of it, and the ways through low places."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import cast

from mathutils import Vector

from ...animation.locomotion import Locomotion, one_cycle
from ...collision.capsule import GroundContact
from ...collision.edges import Edge
from ...geometry import (
    FORWARD,
    UP,
    ZERO,
    lerp,
)
from ...refusal import Refusal, Rule
from ...sim.actions import Action, Band, Stance
from ...sim.context import Character, CharacterContext, height_of
from ...sim.envelope import Crossing, Envelope, Runway
from ...sim.fixture import (
    Extent,
    Fixture,
    MetricsFamily,
    Pace,
    top_speed,
)
from ...sim.inputs import STEP, Inputs
from ...sim.mode import GROUND, NavNode, PoseRequest
from ...sim.move import (
    Cue,
    KeyHint,
    LowWalk,
    Situation,
    TriggerFamily,
    begin,
)
from ...sim.settings import Settings, Unit, number
from ...sim.site import Attempt, Family, Site, Traversal
from ...sim.state import Start, State
from ...sim.steering import wanted_velocity
from ...sim.travel import find_edges, is_low
from ..air.bounds import landing_envelope, running_flight
from ..ground.mode import Grounded, chosen_move
from ..obstacle.openings import clearance_extent, opening_family, opening_fixture
from . import slots

_DUCT = 2.5  # metres at size 1: the length of a fixture's low passage
_CUE_DISTANCE = 0.9  # metres at size 1: how far before it the fixture crouches
_SINK_SECONDS = 0.4  # that a body with weight takes to drop into a crouch
_SLOWED = 1.3  # of the crouch speed: a route presses Crouch only once it is this slow
_WALKING = Inputs(move=(0.0, 1.0), shift=True)


@dataclass(frozen=True)
class CrouchSettings(Settings):
    crouch_speed: float = number(1.5, Unit.SPEED, 0.1, 20, "Low Moves", "Speed while crouching")


@dataclass(frozen=True)
class Crouching(Grounded):
    action: Action = field(kw_only=True)
    # Seconds until the head is down; before that it needs a standing body's room.
    sinking: float = -math.inf

    @property
    def stance(self) -> Stance:  # type: ignore[override]
        return Stance.STANDING if self.sinking > 0.0 else Stance.CROUCHED

    @property
    def name(self) -> str:
        return "CROUCH"

    def step(self, context: CharacterContext, state: State) -> State:
        has_room = context.capsule.fits(state.position)
        if has_room and not state.held.crouch:
            upright = Grounded(self.contact, self.drive)
            return upright.step(context, state._replace(mode=upright))
        situation = Situation(context, state)
        if has_room and (start := chosen_move(situation)):
            return begin(context, start)
        if not has_room and (state.held.jump or state.held.dodge or not state.held.crouch):
            situation.state = state._replace(refusal=no_room_to_stand(context, state))
        situation.wanted = wanted_velocity(context.settings, state, crouch_speed(context.settings))
        if context.settings.acceleration and self._is_too_soon(context, state, situation.wanted):
            situation.wanted = ZERO
        edges = find_edges(context, state, situation.wanted)
        if not has_room and lets_fall(context.settings, state, edges):
            return self.run(situation, [], guards=False)
        return self.run(situation, edges)

    def _is_too_soon(self, context: CharacterContext, state: State, wanted: Vector) -> bool:
        """Whether it would get to a lintel before its head is down, and be stopped dead."""
        if self.sinking <= 0.0 or not wanted.length:
            return False
        capsule = context.capsule
        reach = capsule.radius + max(wanted.length, self.drive.length) * self.sinking
        crown = state.position + UP * (capsule.height - capsule.tolerance)
        return capsule.world.ray(crown, wanted.normalized(), reach) is not None

    def moved_to(self, contact: GroundContact, drive: Vector) -> "Crouching":
        return replace(self, contact=contact, drive=drive, sinking=self.sinking - STEP)

    def locomotion(self, context: CharacterContext) -> Locomotion:
        character = context.character
        walk = character.gaits[slots.CROUCH_WALK.id]
        return character.cache.get(one_cycle, character.skeleton, self.action.clip_for(0.0), walk)

    def pose_request(self, context: CharacterContext, state: State) -> PoseRequest:
        request = super().pose_request(context, state)
        return request._replace(blend_time=sink_time(context.settings, self.action))


class Crouch(LowWalk):
    id = "CROUCH"
    description = "Crouch is held; the clip is the loop that plays while standing still"
    trigger_family = TriggerFamily.ON_FOOT
    starts_from = frozenset({Cue.ON_FOOT})
    fields = frozenset()
    clip_slots = (slots.CROUCH_IDLE, slots.CROUCH_WALK)
    traversal = Traversal(reluctance=0.05, family=Family.UNDER)
    hints = (KeyHint(GROUND, "Crouch", "crouch"),)
    settings, stance = CrouchSettings, Stance.CROUCHED
    follows_others = True

    def evaluate(self, situation: Situation) -> Start | None:
        state = situation.state
        if not state.held.crouch or isinstance(state.mode, Crouching):
            return None
        if (mode := crouched(situation.context, state.mode.contact, state.mode.drive)) is None:
            return None
        if situation.context.capsule.fits(state.position):
            mode = replace(mode, sinking=sink_time(situation.settings, mode.action))
        return Start(self.id, state._replace(mode=mode), mode.action)

    def speed(self, settings: Settings) -> float:
        return crouch_speed(settings)

    def inputs(self, context: CharacterContext, state: State, inputs: Inputs) -> Inputs:
        """A press of Crouch at speed might start another move. Drop gets out of a raised duct."""
        is_slow = state.velocity.length <= crouch_speed(context.settings) * _SLOWED
        is_under = isinstance(state.mode, Crouching) and not context.capsule.fits(state.position)
        return inputs._replace(crouch=is_slow or state.held.crouch, drop=is_under)

    def candidates(self, site: Site) -> Iterator[Attempt]:
        """Off the end of a low place that stops at a drop."""
        for brink in site.brinks if site.node.is_low else ():
            if site.is_new(brink, self.id):
                yield Attempt(NavNode.on(brink.contact, is_low=True), brink.facing)

    def reach(self, context: CharacterContext) -> list[Envelope]:
        """Off the end of a low place. The low ground itself is part of the walkable regions."""

        def attempts(runway: Runway, crossing: Crossing, thorough: bool) -> list[Attempt]:
            near = crossing.lip - crossing.facing * context.capsule.radius
            return [Attempt(runway.stand(crossing.start, [near]), crossing.facing)]

        def is_from_low(context: CharacterContext, crossing: Crossing) -> bool:
            return crossing.start.is_low

        speed = crouch_speed(context.settings)
        speed = max(speed, lerp(speed, top_speed(context.settings), context.settings.air_control))
        flight = running_flight(context, speed, 0.0, 0.0)
        envelope = landing_envelope(
            context, flight, attempts, is_ruled=False, holds_for=is_from_low
        )
        return [envelope] if context.character.first_playable(self.id) else []

    def extent(self, action: Action, settings: Settings) -> Extent:
        return clearance_extent(settings, self.stance, Band())

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        front, crouching = Pace.WALKING.run_up, _WALKING._replace(crouch=True, shift=False)
        return opening_fixture(1.0, front, _DUCT, extent)._replace(
            lead_in=_WALKING,
            cue=crouching,
            during=crouching,
            mark=FORWARD * (front - _CUE_DISTANCE),
        )

    def metrics(self, character: Character) -> Iterator[MetricsFamily]:
        if character.first_playable(self.id):
            settings = character.settings
            played = Fixture(lead_in=_WALKING, during=_WALKING._replace(crouch=True))
            lowest = height_of(settings, self.stance)
            family = opening_family(settings, "Duct", _DUCT * settings.size, lowest, played)
            yield family._replace(too_much="Too low to crouch")


def crouch_speed(settings: Settings) -> float:
    return cast(CrouchSettings, settings).crouch_speed


def sink_time(settings: Settings, action: Action) -> float:
    return max(action.blend_time, _SINK_SECONDS if settings.acceleration else 0.0)


def crouched(
    context: CharacterContext, contact: GroundContact | None, drive: Vector
) -> Crouching | None:
    """None if the character has no crouch."""
    action = context.character.first_playable(Crouch.id)
    return Crouching(contact, drive, action=action) if action and contact else None


def lets_fall(settings: Settings, state: State, edges: list[Edge]) -> bool:
    """With no room to jump down, a low body goes over the edges that an upright one jumps down."""
    is_asked = state.held.jump or state.held.drop
    return is_asked or (bool(edges) and is_low(settings, edges[0]))


def no_room_to_stand(context: CharacterContext, state: State) -> Refusal | None:
    needed, step = context.settings.capsule_height, context.capsule.step_height
    if (roof := context.capsule.world.ray(state.position + UP * step, UP, needed)) is None:
        return None  # it is only at the mouth
    room, name = roof.distance + step, roof.collider.name
    text = f"{room:.2f} m of headroom; standing needs {needed:.2f} m"
    return Refusal(text, Rule.HEADROOM, obstacle=name, measured=room, limit=needed)
