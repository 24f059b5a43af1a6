"""Jump at an edge, towards a climb point across the gap."""

from collections.abc import Iterator
from dataclasses import replace

from mathutils import Vector

from ...geometry import UP, heading, lerp
from ...refusal import Refusal
from ...sim.actions import Action, Band
from ...sim.context import Character, CharacterContext
from ...sim.envelope import Crossing, Envelope
from ...sim.fixture import (
    Block,
    Extent,
    Fixture,
    MetricsFamily,
    Pace,
    lane,
    run_up_deck,
)
from ...sim.mode import NavNode
from ...sim.move import Cue, Move, Situation, TriggerFamily
from ...sim.settings import Settings
from ...sim.site import Attempt, Family, Mark, Site, Traversal
from ...sim.state import Start
from ..air import slots
from ..air.aiming import HANDS_UP, is_guarded_edge
from ..air.edge_jumps import LANE_PIT, GapJump, at_the_lip, take_off_ahead
from ..air.jump import gap_refusal
from ..air.take_off import aimed_flight, leap
from .holds import STRETCH, aim_at_a_hold, holds_ahead
from .settings import LeapSettings

# Metres at size 1: a hold is caught this far under the hands' reach, and a high one a little more.
_BENT_ARMS = (0.08, 0.115)
# Metres at size 1, of a fixture.
_ABOVE_THE_DECK, _WALL = 2.6, 1.4
_NARROWEST = 1.5

LEAP = slots.leaving_an_edge("LEAP", "Leaping from an edge towards a hold", "leap")


class Leap(Move):
    id = "LEAP"
    description = "Jump at an edge, towards a climb point or a rail; the clip is the take-off"
    trigger_family = TriggerFamily.JUMPS
    starts_from = frozenset({Cue.JUMP_PRESSED})
    fields = frozenset({"mirror"})
    clip_slots = (LEAP,)
    traversal = Traversal(mark=Mark.LIP, set_back=0.7, flies=True, family=Family.JUMP)
    hints = ()
    settings = LeapSettings
    is_approached = True

    def evaluate(self, situation: Situation) -> Start | None:
        context, state = situation.context, situation.state
        action = context.character.first_playable(self.id)
        if action is None or (take_off := situation.shared(take_off_ahead)) is None:
            return None
        if (aim := aim_at_a_hold(context, context.gaps, take_off.lip, heading(state.yaw))) is None:
            return None
        flight = aimed_flight(context, take_off.edge.collider, take_off.lip, aim.arc, aim.carrier)
        size = context.settings.size
        rise = aim.stretch + lerp(*_BENT_ARMS, aim.stretch / (STRETCH * size)) * size
        if aim.point in context.network.stations.indices:  # a rail is caught where the capsule is
            rise = 0.0
        flight = replace(flight, bound_for=aim.point, overreach=rise / flight.due)
        return leap(context, state, action, take_off, aim.arc.velocity, flight)

    def candidates(self, site: Site) -> Iterator[Attempt]:
        context = site.context
        is_able = context.settings.edge_guard and context.character.first_playable(self.id)
        for brink in site.brinks if is_able else ():
            holds = holds_ahead(context, context.gaps, brink.edge.lip, brink.facing)
            if next(holds, None) is not None and site.is_new(brink, self.id):
                yield Attempt(NavNode.on(brink.contact), brink.facing, "jump")

    def reach(self, context: CharacterContext) -> list[Envelope]:
        settings, action = context.settings, context.character.first_playable(self.id)
        if action is None or not settings.edge_guard:
            return []

        def explain(context: CharacterContext, crossing: Crossing) -> Refusal | None:
            is_too_wide = crossing.span > settings.gap_width + context.capsule.tolerance
            is_meant = is_too_wide and low <= crossing.rise <= high and is_across(context, crossing)
            return gap_refusal(crossing, action.name, settings.gap_width) if is_meant else None

        def is_across(context: CharacterContext, crossing: Crossing) -> bool:
            is_faced = (crossing.lip - crossing.edge).dot(
                crossing.end.normal
            ) > context.capsule.radius
            return is_faced and is_guarded_edge(context, crossing)

        low = HANDS_UP * settings.size - settings.gap_drop
        high = (HANDS_UP + STRETCH) * settings.size + settings.gap_apex
        span = settings.gap_width + context.capsule.tolerance
        return [
            Envelope.box(
                span, low, high, at_the_lip, to_hold=True, holds_for=is_across, explain=explain
            )
        ]

    def extent(self, action: Action, settings: Settings) -> Extent:
        widest = max(_NARROWEST, settings.gap_width / settings.size)
        return Extent("Distance", Band(_NARROWEST, widest), max(_NARROWEST, widest * 0.65))

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        gap = GapJump().fixture(action, settings, extent, pace)
        near, far = gap.blocks
        hold = Vector((0.0, far.along[0], near.up[1] + _ABOVE_THE_DECK))
        return gap._replace(blocks=(near, far._replace(up=(0.0, hold.z))), goal=hold, holds=(hold,))

    def metrics(self, character: Character) -> Iterator[MetricsFamily]:
        settings, size = character.settings, character.settings.size
        across, deck = lane(size), LANE_PIT * size

        def build(width: float) -> Fixture:
            hold = Vector((0.0, width, deck + _ABOVE_THE_DECK * size))
            near = run_up_deck(settings, deck)
            wall = Block((width, width + _WALL * size), (0.0, hold.z), across)
            return Fixture((near, wall), start=UP * deck, goal=hold, holds=(hold,))

        if settings.edge_guard and character.first_playable(self.id):
            yield MetricsFamily("Gaps", "Leap to a Hold", "Too far", build, (settings.gap_width,))
