"""One move for each kind of rail. Its action's clip shapes the body for as long as it is on."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from ...features.rails import Rail, RailKind
from ...geometry import heading
from ...refusal import Refusal
from ...sim.actions import Action
from ...sim.context import Character, CharacterContext
from ...sim.envelope import Envelope
from ...sim.fixture import Extent, Fixture, MetricsFamily, Pace
from ...sim.inputs import Inputs
from ...sim.mode import HANG, NavNode
from ...sim.move import Cue, KeyHint, Outcome, RailMove, Situation, TriggerFamily
from ...sim.settings import Settings
from ...sim.site import Attempt, Mark, Site, Traversal
from ...sim.state import State
from . import bounds, entries, fixtures, links
from .mode import OnRail
from .settings import RailSettings, tuning
from .slots import LADDER_TOP, SLOTS
from .swinging import Swinging
from .upright import OnUpright
from .zipping import Zipping

_ENTRIES: dict[Cue, Callable[[Situation], Outcome]] = {
    Cue.ON_FOOT: entries.walked_on,
    Cue.JUMP_HELD: entries.jumped_on,
    Cue.IN_THE_AIR: entries.caught,
    Cue.CLIMB: entries.hopped_on,
}
_UPRIGHT_KEYS = (("Climb", "", "up"), ("Slide Down", "drop", ""), ("Eject", "dodge", ""))
_LET_GO = (("Jump Off", "jump", ""), ("Drop", "drop", ""))


class TakeRail(RailMove):
    trigger_family = TriggerFamily.RAILS
    starts_from = frozenset(_ENTRIES)
    fields = frozenset[str]()
    traversal = Traversal(pace=2.5, mark=Mark.HOLD)
    settings = RailSettings

    def __init__(
        self, kind: RailKind, mode: type[OnRail], text: str, keys: Iterable[tuple[str, str, str]]
    ) -> None:
        self.kind, self._mode, self.description = kind, mode, text
        self.clip_slots = (SLOTS[kind], LADDER_TOP) if kind is RailKind.LADDER else (SLOTS[kind],)
        self.id, self.is_one_way = SLOTS[kind].id, mode is Zipping
        self.hints = (
            KeyHint(HANG, "Hop", "jump", "any"),
            *(KeyHint(kind.value, *each) for each in keys),
        )

    def _is_at_hand(self, context: CharacterContext) -> bool:
        return self.kind in context.rail_kinds

    def evaluate(self, situation: Situation) -> Outcome:
        """The nearest rail wins whatever its kind, so the kinds share one decision."""
        if not self._is_at_hand(situation.context):
            return None
        return situation.shared(_ENTRIES[situation.cue])

    def holding(
        self, context: CharacterContext, rail: Rail, along: float, slack: float, state: State
    ) -> State | Refusal:
        if (rest := context.rails.rest_near(rail, along, slack)) is None:
            return context.rails.no_room(rail, along)
        grip = context.rails.grip(rail, rest, heading(state.yaw))
        speed = tuning(context.settings).zip_speed_min * (self._mode is Zipping)
        mode = self._mode(rail, grip, context.network.stations.nearest(rail, rest), speed)
        return State(grip.feet, grip.yaw, mode, state.look)

    def at_station(self, context: CharacterContext, station: int, state: State) -> State | Refusal:
        rail, along, slack = context.network.stations[station]
        if isinstance(held := self.holding(context, rail, along, slack, state), Refusal):
            return held
        assert isinstance(held.mode, OnRail)
        mode = replace(held.mode, station=station)
        if isinstance(mode, Zipping) and (stretch := context.rails.stretch(rail, along, slack)):
            mode = replace(mode, speed=mode.at(context, stretch.low).speed_at(context, along))
        return held._replace(mode=mode, look=state.look._replace(yaw=held.yaw))

    def along_to(self, context: CharacterContext, node: NavNode, station: int) -> Attempt:
        return links.along_to(context, node, station)

    def towards(self, context: CharacterContext, state: State, station: int) -> Inputs | None:
        return links.towards(context, state, station)

    def gentler(self, attempt: Attempt) -> Attempt | None:
        """A rider who stays on a zip line brakes for the landing, and one who lets go cannot."""
        return attempt._replace(button="") if self._mode is Zipping and attempt.button else None

    def surroundings(self, context: CharacterContext, rail: Rail) -> float:
        return bounds.surroundings(context, rail)

    def candidates(self, site: Site) -> Iterable[Attempt]:
        return links.candidates(site, self.kind) if self._is_at_hand(site.context) else ()

    def reach(self, context: CharacterContext) -> Iterator[Envelope]:
        if self._is_at_hand(context):
            yield from bounds.ways_on(context, self.kind)
            yield from bounds.ways_off(context, self.kind)
            yield from self.flights(context)

    def flights(self, context: CharacterContext) -> Iterable[Envelope]:
        return bounds.flights_off(context, self.kind) if self._is_at_hand(context) else ()

    def extent(self, action: Action, settings: Settings) -> Extent:
        return fixtures.EXTENTS[self.kind]

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        return fixtures.fixture_of(self.kind, extent)

    def metrics(self, character: Character) -> Iterable[MetricsFamily]:
        is_able = self.kind in character.rail_moves
        return fixtures.families_of(self.kind, character.settings) if is_able else ()


MOVES = (
    TakeRail(
        RailKind.LADDER, OnUpright, "On a ladder; the clip is one cycle of the climb", _UPRIGHT_KEYS
    ),
    TakeRail(
        RailKind.PIPE, OnUpright, "On a pipe; the clip is one cycle of the climb", _UPRIGHT_KEYS
    ),
    TakeRail(
        RailKind.BAR, Swinging, "On a bar; the clip is the hang", (("Swing", "", "any"), *_LET_GO)
    ),
    TakeRail(RailKind.ZIP_LINE, Zipping, "On a zip line; the clip is the hang", _LET_GO),
    TakeRail(
        RailKind.ROPE,
        Swinging,
        "On a rope; the clip is one cycle of the climb",
        (("Climb", "", "up"), ("Swing", "shift", "any"), *_LET_GO),
    ),
)
