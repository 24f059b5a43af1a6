"""What balancing and sidling share: their numbers, how they start, and their fixtures."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import cast

from mathutils import Vector

from ...collision.capsule import GroundContact
from ...geometry import UP, ZERO
from ...refusal import Refusal, Rule
from ...sim.actions import Action, Band
from ...sim.context import Character, CharacterContext
from ...sim.envelope import Envelope
from ...sim.fixture import (
    BEHIND_START,
    Block,
    Extent,
    Fixture,
    MetricsFamily,
    Pace,
    lane,
    rise_time,
    run_up_deck,
    top_speed,
)
from ...sim.move import GuidedWalk, Situation, TriggerFamily
from ...sim.moving_base import falling
from ...sim.settings import Settings, Unit, number
from ...sim.site import Family, Site, Traversal
from ...sim.state import Start, State
from ...sim.travel import after_moving, walk
from ..ground.mode import Grounded, chosen_move, edges_ahead

_MANTLE_SECONDS = 0.5  # that a jump can go on falling short, and still get onto a top
NUDGE = 0.05  # m/s at size 1: a stick that asks for less only turns the body
# Metres at size 1, of a fixture.
DECK, LENGTH = 3.2, 6.0  # too high to climb to, and too far to jump
_LANDING = 2.0
_THINNEST, _WIDEST = 0.02, 0.4  # that the metrics course tries


# fmt: off
@dataclass(frozen=True)
class BalanceSettings(Settings):
    balance_width_max: float = number(0.4, Unit.LENGTH, 0.09, 0.6, "Thin Things",
        "Widest top that is balanced on; a wider one is run on")
    balance_speed: float = number(2.5, Unit.SPEED, 0.1, 20, "Thin Things",
        "Top speed along a beam")
    balance_angle: float = number(60, Unit.ANGLE, 10, 85, "Thin Things",
        "Widest angle between the stick and a beam or a ledge at which the body follows it")
    sidle_speed: float = number(0.8, Unit.SPEED, 0.1, 10, "Thin Things",
        "Speed along a narrow ledge")
# fmt: on


def tuning(settings: Settings) -> BalanceSettings:
    return cast(BalanceSettings, settings)


@dataclass(frozen=True)
class Guided(Grounded):
    """On foot, with the level and not the stick choosing the line."""

    is_guided = True

    action: Action = field(kw_only=True)

    def moved(self, context: CharacterContext, state: State, velocity: Vector, yaw: float) -> State:
        """A step that would lose the ground is not taken, unless it only goes down a step."""
        moved = walk(context, state, velocity)
        if moved.contact is None and context.strips.ground(moved.position):
            state = after_moving(state, moved)._replace(yaw=yaw)
            return state._replace(mode=falling(context, state, velocity, velocity, steers=False))
        if moved.contact is None:
            return state._replace(velocity=ZERO, yaw=yaw, mode=self.moved_to(self.contact, ZERO))
        mode = self.moved_to(moved.contact, velocity)
        return after_moving(state, moved)._replace(yaw=yaw, mode=mode)

    def chosen(self, situation: Situation) -> Start | None:
        """As on open ground, except that Drop says why it does nothing."""
        start, state = chosen_move(situation), situation.state
        if state.presses.drop and not (start or state.refusal):
            reach = situation.settings.drop_to_hang_reach
            text = f"No climb point within {reach:.2f} m to hang from"
            situation.state = state._replace(refusal=Refusal(text, Rule.REACH, limit=reach))
        return start

    def left(self, situation: Situation) -> State:
        """The step with which it runs on, where the ground is wide again."""
        upright = Grounded(self.contact, self.drive)
        situation.state = situation.state._replace(mode=upright)
        return upright.run(situation, situation.shared(edges_ahead))

    def moved_to(self, contact: GroundContact, drive: Vector) -> "Guided":
        return replace(self, contact=contact, drive=drive)


class Narrow(GuidedWalk):
    """It gets nowhere by links of its own: navigation joins the ground that it walks on."""

    trigger_family = TriggerFamily.ON_FOOT
    fields = frozenset[str]()
    traversal = Traversal(is_showpiece=True, family=Family.OVER)
    settings = BalanceSettings
    title: str  # of its row in the metrics course

    @abstractmethod
    def mode_for(self, situation: Situation, action: Action) -> Guided | None: ...

    @abstractmethod
    def widths(self, settings: Settings) -> tuple[float, float]: ...

    @abstractmethod
    def blocks(self, width: float, along: tuple[float, float], size: float) -> tuple[Block, ...]:
        """Of a strip at the height of `DECK`, whose line is X = 0."""

    def evaluate(self, situation: Situation) -> Start | None:
        """A press is left to the move that it is meant for, since a start would use it up."""
        context, state = situation.context, situation.state
        if state.mode.action or state.held.crouch or state.jump_wait > 0.0 or any(state.presses):
            return None
        action = context.character.first_playable(self.id)
        if action is None or not situation.shared(_is_near_a_drop):
            return None
        mode = self.mode_for(situation, action)
        return Start(self.id, state._replace(mode=mode), action) if mode else None

    def candidates(self, site: Site) -> tuple[()]:
        return ()

    def reach(self, context: CharacterContext) -> list[Envelope]:
        return []

    def extent(self, action: Action, settings: Settings) -> Extent:
        least, most = (width / settings.size for width in self.widths(settings))
        return Extent("Width", Band(least, max(least, most)), (least * 2 + most) / 3)

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        lip, ahead = Pace.WALKING.run_up, Pace.RUNNING.inputs
        decks = (Block((-BEHIND_START, lip), (0.0, DECK)), _far_deck(lip + LENGTH, 1.0))
        return Fixture(
            (*decks, *self.blocks(extent, (lip, lip + LENGTH), 1.0)),
            start=UP * DECK,
            lead_in=ahead._replace(move=(0.0, 0.0)),
            cue=ahead,
            during=ahead,
            goal=Vector((0.0, lip + LENGTH + _LANDING / 2, DECK)),
        )

    def metrics(self, character: Character) -> Iterator[MetricsFamily]:
        settings, size = character.settings, character.settings.size
        across = lane(size)

        flight = settings.jump_grace + 2 * rise_time(settings) + _MANTLE_SECONDS
        length = max(LENGTH * size, top_speed(settings) * flight + size)

        def build(width: float) -> Fixture:
            near = run_up_deck(settings, DECK * size)
            far = _far_deck(length, size)._replace(across=across, is_tested=False)
            return Fixture(
                (near, *self.blocks(width, (0.0, length), size), far),
                start=UP * (DECK * size),
                during=Pace.RUNNING.inputs,
                goal=Vector((0.0, length, DECK * size)),
            )

        if character.first_playable(self.id):
            marks = (self.widths(settings)[0],)
            yield MetricsFamily(
                "Thin Things",
                self.title,
                "Too narrow",
                build,
                marks,
                from_height=_WIDEST * size,
                searched=(_WIDEST - _THINNEST) * size,
            )


def _far_deck(front: float, size: float) -> Block:
    return Block((front, front + _LANDING * size), (0.0, DECK * size))


def _is_near_a_drop(situation: Situation) -> bool:
    strips = situation.context.strips
    return bool(situation.shared(edges_ahead)) or strips.is_near_a_drop(situation.state.position)
