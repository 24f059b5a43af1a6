"""A way into a mode: the Move protocol, and the ordered list that holds every move."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import make_dataclass, replace
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from mathutils import Vector

from ..collision.capsule import GroundContact
from ..collision.obstacle import Obstacle, Scan
from ..collision.openings import Opening, opening_under
from ..collision.probe import Probe
from ..features.rails import Rail, RailKind
from ..geometry import heading
from ..refusal import Refusal
from ..rigging.slots import ClipSlot
from .actions import BANDS, Action, Band, Conditions, Finish, Stance
from .envelope import Envelope
from .fixture import Extent, Fixture, MetricsFamily, Pace
from .inputs import Inputs
from .mode import Mode, NavNode
from .settings import Settings
from .site import Attempt, Site, Traversal
from .state import Start, State
from .steering import wanted_velocity

if TYPE_CHECKING:
    from .context import Character, CharacterContext

Outcome = Start | Refusal | None  # None when the move has nothing to say
_Result = TypeVar("_Result")


class Cue(Enum):
    """The moments at which modes offer moves a start. On foot they come in this order."""

    ON_FOOT = "Every step on the ground in which input counts"
    DODGE = "Dodge is pressed, or Jump stands in for it"
    JUMP_HELD = "Jump is down, or a press of it is waiting"
    JUMP_PRESSED = "A press of Jump is waiting"
    FREE_JUMP = "Nothing else has taken that press"
    RUNNING_OFF = "The stick leads over a low edge"
    IN_THE_AIR = "Every step of a flight"
    LATE_JUMP = "Jump is pressed just after the ground was run off"
    LANDING = "A flight has reached the ground"
    LET_GO = "Drop is pressed in a hang, or the body is scraped off the wall"
    CLIMB = "The stick is pushed in a hang, or Dodge is pressed"


class TriggerFamily(Enum):
    """The headings under which the action editor offers triggers, in their order."""

    OBSTACLES = "Obstacles"
    JUMPS = "Jumps"
    ON_FOOT = "On Foot"
    INTO_A_HANG = "Into a Hang"
    HANGING = "Hanging"
    OUT_OF_A_HANG = "Out of a Hang"
    RAILS = "Rails"
    WALLS = "Walls"


class KeyHint(NamedTuple):
    mode: str  # the name of the mode in which the keys work
    label: str
    button: str = ""  # a field of Inputs
    stick: str = ""  # "any", "sideways" or "up"


class HeightChart(NamedTuple):
    """How the editor charts the actions of a move that chooses them by height."""

    title: str
    lowest: Callable[[Settings], float]  # anything lower is walked over, or walked off
    is_open_ended: bool  # every greater height needs an action too


class Move(ABC):
    """What a ParkourAction's trigger names. Everything that lists moves reads these parts."""

    id: str  # stored in files
    description: str
    trigger_family: TriggerFamily
    starts_from: frozenset[Cue]
    fields: frozenset[str]  # the ParkourAction's fields that it uses, besides clips and blend time
    clip_slots: tuple[ClipSlot, ...]  # that users' clips can fill; the first is its actions'
    traversal: Traversal | None  # None if it gets nowhere that running does not
    hints: tuple[KeyHint, ...]

    settings: type[Settings] = Settings  # or a subclass that adds its own numbers
    chart: HeightChart | None = None
    is_in_first_export: bool = False  # version 1 of the exported JSON knows its trigger
    needs_action: bool = True  # otherwise an action only supplies its clip
    is_approached: bool = False  # its fixture can be come at standing, walking or running
    meets_obstacles: bool = False  # it takes what the scanner finds
    follows_others: bool = False  # other moves end in it, so their previews keep it
    extends_flights: bool = False  # it starts in the air, and goes on in a flight of its own

    @abstractmethod
    def evaluate(self, situation: "Situation") -> Outcome:
        """The only place that decides whether the move starts, and says why not."""

    @abstractmethod
    def candidates(self, site: Site) -> Iterable[Attempt]:
        """What is worth trying at one node of the navigation graph."""

    @abstractmethod
    def reach(self, context: "CharacterContext") -> Iterable[Envelope]:
        """The most that it could ever cover. A level check's "out of reach" rests on this."""

    @abstractmethod
    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        """A small level in which the action starts. Its lengths are for a character of size 1.

        If the move has a depth band, the first block is the obstacle, and its depth is in the band.
        """

    def is_on(self, settings: Settings) -> bool:
        """False for a move that a profile has to turn on. Its fixture's settings do so."""
        return True

    def extent(self, action: Action, settings: Settings) -> Extent | None:
        """The one measure of the fixture that the preview can change."""
        return None

    def metrics(self, character: "Character") -> Iterable[MetricsFamily]:
        """The limits of this move that the metrics course measures."""
        return ()

    def relevant(self, action: Conditions) -> Conditions:
        """Without the conditions that this move ignores."""
        unused: dict[str, Any] = {band: Band() for band in BANDS if band not in self.fields}
        if "finish" not in self.fields or action.finish is not Finish.UNDER:
            unused["stance"] = Stance.STANDING
        return replace(action, tag=action.tag * ("obstacle_tag" in self.fields), **unused)

    def slot_for(self, action: Conditions) -> ClipSlot:
        """What an action, at size 1, wants of its clip."""
        return self.clip_slots[0]

    def is_coming(self, situation: "Situation") -> bool:
        """Whether a press of Jump should wait, because this move is about to apply."""
        return False

    @property
    def label(self) -> str:
        return self.id.replace("_", " ").title()


class LowWalk(Move):
    """A way of walking in a lower stance. Navigation covers the ground that it opens up."""

    stance: Stance

    @abstractmethod
    def speed(self, settings: Settings) -> float: ...

    @abstractmethod
    def inputs(self, context: "CharacterContext", state: State, inputs: Inputs) -> Inputs:
        """The same inputs, with the buttons that get the body into a low place or keep it going."""


class GuidedWalk(Move):
    """A way along ground that is too narrow to run on. It starts by itself."""

    starts_from = frozenset({Cue.ON_FOOT})
    follows_others = True

    @abstractmethod
    def speed(self, settings: Settings) -> float: ...

    @abstractmethod
    def line_at(self, context: "CharacterContext", position: Vector) -> Vector | None:
        """The nearest place on the line that it follows; None if the ground is not of its kind."""


class RailMove(Move):
    """The way onto one kind of rail. Its mode owns the ways along it and off it."""

    kind: RailKind
    is_one_way: bool  # it carries the body along, which can neither stop nor go back

    @abstractmethod
    def holding(
        self, context: "CharacterContext", rail: Rail, along: float, slack: float, state: State
    ) -> State | Refusal:
        """At rest within `slack` of a place, on the side that `state` faces."""

    @abstractmethod
    def at_station(
        self, context: "CharacterContext", station: int, state: State
    ) -> State | Refusal:
        """As a trial begins there."""

    @abstractmethod
    def along_to(self, context: "CharacterContext", node: NavNode, station: int) -> Attempt:
        """To the next station up or down."""

    @abstractmethod
    def towards(self, context: "CharacterContext", state: State, station: int) -> Inputs | None:
        """The next inputs that bring a body on the rail to rest there. None once it is."""

    @abstractmethod
    def surroundings(self, context: "CharacterContext", rail: Rail) -> float:
        """How far from a rail the level can change what happens on it."""

    @abstractmethod
    def flights(self, context: "CharacterContext") -> Iterable[Envelope]:
        """The part of its reach that leaves the rail by the air."""

    @abstractmethod
    def gentler(self, attempt: Attempt) -> Attempt | None:
        """What a gentle pilot tries before this way off the rail."""


class Falling(Protocol):
    def __call__(
        self,
        momentum: Vector,
        drive: Vector,
        can_jump: bool,
        *,
        steers: bool = True,
        low: Mode | None = None,
    ) -> Mode:
        """`low` is the mode to go on in, for as long as there is no room to stand."""


class MoveSet(Mapping[str, Move]):
    """The moves by id, in the order in which they are offered a start, and the default modes."""

    def __init__(
        self,
        moves: Iterable[Move],
        gaits: Iterable[ClipSlot],  # of the default modes
        standing: Callable[[GroundContact, Vector, float], Mode],  # with a drive and a lock
        falling: Falling,
        holding: Callable[["CharacterContext", int, State], State | Refusal],  # a climb point
    ) -> None:
        self.standing, self.falling, self.holding = standing, falling, holding
        self._moves: dict[str, Move] = {}
        for move in moves:
            if missing := [part for part in Move.__annotations__ if not hasattr(move, part)]:
                raise TypeError(f"{type(move).__name__} lacks {', '.join(missing)}")
            if self._moves.setdefault(move.id, move) is not move:
                raise TypeError(f"Two moves have the id {move.id}")
        slots: dict[str, ClipSlot] = {}
        for slot in (*gaits, *(slot for move in self.values() for slot in move.clip_slots)):
            slots.setdefault(slot.id, slot)  # a variant of a slot is not listed itself
        self.clip_slots = tuple(slots.values())
        own = dict.fromkeys(m.settings for m in self.values() if m.settings is not Settings)
        bases = (*reversed(own), Settings)  # the fields of the last base come first
        self.settings: type[Settings] = make_dataclass("AllSettings", (), bases=bases, frozen=True)
        self.at = {cue: [m for m in self.values() if cue in m.starts_from] for cue in Cue}
        self.on_rail = {move.kind: move for move in self.values() if isinstance(move, RailMove)}

    def of_family(self, family: TriggerFamily) -> list[Move]:
        """In alphabetical order, for a menu."""
        return [self[name] for name in sorted(self) if self[name].trigger_family is family]

    def with_first(self, triggers: Collection[str]) -> "MoveSet":
        """The same moves, of which these are offered a start before the others."""
        other = copy(self)
        other.at = {
            cue: sorted(moves, key=lambda move: move.id not in triggers)
            for cue, moves in self.at.items()
        }
        return other

    def __getitem__(self, trigger: str) -> Move:
        return self._moves[trigger]

    def __iter__(self) -> Iterator[str]:
        return iter(self._moves)

    def __len__(self) -> int:
        return len(self._moves)


class Situation:
    """One moment at which moves are evaluated. What they sense is worked out once for all."""

    def __init__(self, context: "CharacterContext", state: State, is_drawn: bool = False) -> None:
        self.context, self.settings, self.state = context, context.settings, state
        self._is_drawn = is_drawn  # by the overlay, which shows the scanner's rays
        self.wanted = wanted_velocity(context.settings, state)
        self.cue = Cue.ON_FOOT
        self.refusals: list[Refusal] = []  # at the last cue
        self._shared: dict[object, Any] = {}

    def choose(self, cue: Cue) -> Outcome:
        """The first move that starts. Failing that, the last refusal, as the most specific."""
        self.cue, self.refusals = cue, []
        for move in self.context.moves.at[cue]:
            outcome = move.evaluate(self)
            if isinstance(outcome, Start):
                return outcome
            if outcome:
                self.refusals.append(outcome)
        return self.refusal

    @property
    def refusal(self) -> Refusal | None:
        return self.refusals[-1] if self.refusals else None

    def start(self, cue: Cue) -> Start | None:
        outcome = self.choose(cue)
        return outcome if isinstance(outcome, Start) else None

    def shared(self, work: Callable[["Situation"], _Result]) -> _Result:
        """`work(self)`, done once."""
        if work not in self._shared:
            self._shared[work] = work(self)
        result: _Result = self._shared[work]
        return result

    def reach(self, seconds_ahead: float = 0.0) -> float:
        """How far ahead the scanner looks. A runner sees further."""
        speed = max(0.0, self.state.velocity.dot(heading(self.state.yaw)))
        return self.settings.scan_reach + speed * (self.settings.scan_lead + seconds_ahead)

    @cached_property
    def scan(self) -> Scan:
        reach = self.reach() + self.context.capsule.tolerance
        return self.context.scanner.scan(
            self.state.position, heading(self.state.yaw), reach, self._is_drawn
        )

    def opening(self, obstacle: Obstacle) -> Opening | None:
        """Under an obstacle that lies ahead."""
        if (key := id(obstacle)) not in self._shared:
            position, facing = self.state.position, heading(self.state.yaw)
            self._shared[key] = opening_under(self.context.capsule, position, facing, obstacle)
        opening: Opening | None = self._shared[key]
        return opening

    @cached_property
    def probe(self) -> Probe:
        """Records the rays that moves cast besides the scan, for the overlay."""
        return Probe(self.context.world)


def begin(context: "CharacterContext", start: Start) -> State:
    """Plays a move's first step. That uses up the press of Jump."""
    state = start.state._replace(jump_wait=0.0, started=start)
    return state.mode.step(context, state)


def first_start(outcomes: Iterable[Outcome]) -> Outcome:
    """The first that starts, or else the first refusal."""
    refusal = None
    for outcome in outcomes:
        if isinstance(outcome, Start):
            return outcome
        refusal = refusal or outcome
    return refusal
