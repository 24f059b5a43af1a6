"""When each kind of dodge starts, and at what velocity."""

from abc import abstractmethod

from mathutils import Vector

from ...geometry import UP, flat, heading
from ...sim.actions import Action, Band
from ...sim.fixture import Extent, Fixture, Pace
from ...sim.inputs import Inputs
from ...sim.mode import GROUND
from ...sim.move import Cue, KeyHint, Move, Situation
from ...sim.settings import Settings
from ...sim.site import Site
from ...sim.state import Start
from ..air.edge_jumps import deck_fixture
from ..air.mode import is_hard_landing
from . import slots
from .mode import Dodging

_ROLLING_SPEED = 0.5  # m/s at size 1: the least forward speed for a landing roll
_SURE_FALL, _HEIGHT_RANGE = 0.4, 2.0  # metres at size 1, over the least fall that rolls


class _Dodge(Move):
    starts_from = frozenset({Cue.DODGE})
    fields = frozenset({"control_delay"})
    traversal = None
    hints: tuple[KeyHint, ...] = (KeyHint(GROUND, "Dodge", "dodge"),)
    turns = True

    @abstractmethod
    def velocity(self, situation: Situation) -> Vector | None:
        """None if this dodge does not apply."""

    def evaluate(self, situation: Situation) -> Start | None:
        action, state = situation.context.character.first_playable(self.id), situation.state
        if action is None or (velocity := self.velocity(situation)) is None:
            return None
        contact = None if velocity.z > 0.0 else state.mode.contact
        mode = Dodging(action, contact, flat(velocity), self.turns)
        return Start(self.id, state._replace(mode=mode, velocity=velocity, refusal=None), action)

    def candidates(self, site: Site) -> tuple[()]:
        return ()


class Roll(_Dodge):
    id = "ROLL"
    description = "Dodge, while moving"
    clip_slots = (slots.ROLL,)
    is_approached = True

    def velocity(self, situation: Situation) -> Vector | None:
        settings, wanted = situation.settings, situation.wanted
        speed = max(settings.roll_speed, flat(situation.state.velocity).length)
        return wanted.normalized() * speed + UP * settings.roll_lift if wanted.length else None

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

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        return Fixture(cue=Inputs(dodge=True))


class LandingRoll(_Dodge):
    id = "HARD_LANDING"
    description = "Landing hard while moving"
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
