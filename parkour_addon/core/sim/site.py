"""What passes between navigation and a move that proposes links."""

import math
from collections.abc import Callable, Hashable
from enum import Enum
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from mathutils import Vector

from ..collision.capsule import GroundContact
from ..collision.edges import Edge
from ..collision.obstacle import Obstacle
from ..collision.openings import Opening
from ..geometry import yaw_rotation
from ..refusal import Refusal
from .inputs import Inputs
from .mode import NavNode
from .state import State

if TYPE_CHECKING:
    from .context import CharacterContext
    from .envelope import Runway

_Result = TypeVar("_Result")


SAME_WAY = math.cos(math.radians(25.0))  # two facings whose dot product is greater count as one


class Mark(Enum):
    """Where the check's overlay draws a link."""

    FRONT = "The front edge of its obstacle"
    OPENING = "The ground under the front of its obstacle"
    LIP = "The edge that it leaves"
    HOLD = "The ledge at one of its ends"


class Family(Enum):
    """The check's overlay gives each a colour."""

    OVER = "Over or onto an obstacle"
    UNDER = "Under an obstacle"
    CLIMB = "Onto, along or off a hold"
    JUMP = "Across a gap"
    DROP = "Down from an edge"


class Traversal(NamedTuple):
    """How routes, the check and the export treat the links that a move makes."""

    reluctance: float = 0.2  # seconds added, so that a run does not leap about to save a moment
    pace: float = math.inf  # m/s at size 1: a route comes to it no faster, if that works
    needs_speed: bool = False  # a route would sooner go round for a run-up than come to it slowly
    is_showpiece: bool = False  # a route takes it even where running round is a little quicker
    is_aimed: bool = True  # it ends in the same place if it begins a little early or late
    is_authored: bool = False  # it follows a climb link, which is drawn and exported already
    mark: Mark | None = None
    set_back: float = (
        0.0  # of a mark on a lip, in half metres, so that moves which share one all show
    )
    flies: bool = False  # its arc is drawn
    family: Family = Family.CLIMB
    names_link: bool = False  # a link has its name, even if another move begins it


class AirPilot(Protocol):
    """For a flight that takes further presses. It is a tuple, so that trials can be remembered."""

    def __call__(
        self, context: "CharacterContext", state: State, catches: bool
    ) -> tuple[Vector | None, bool]:
        """The way to push the stick, or None to steer onto the aim; and whether Jump is down."""


class Script(NamedTuple):
    """A run from rest, a press, and steering onto one place, as a careful player does it."""

    aim: Vector  # of the feet
    mark: Vector | None = None  # the button is pressed on passing it; None presses at once
    speed: float = math.inf  # of the run
    late: float | None = None  # seconds after running off the ground at which to press instead
    coast: float = 0.0  # seconds of flight before the steering begins
    is_last: bool = False  # past the mark, it waits for the last step that gives a free flight
    is_fitted: bool = False  # past the mark, it waits for the first step that starts a fitted move
    turn: float = 0.0  # from the way that it runs to the way that the body first faces
    wall: Vector | None = None  # the way to face, for a catch
    way: tuple[Vector, ...] = ()  # it steers through these points to the aim
    pilot: "AirPilot | None" = None  # it takes the controls in the air


class Attempt(NamedTuple):
    """A start, and what the player does from there."""

    origin: NavNode  # near the node that it leaves, and not always on it
    facing: Vector  # horizontal
    button: str = ""  # a field of Inputs
    is_held: bool = False  # the button is down already, so nothing that needs a press starts
    running: bool = False  # it needs a run-up
    steers: bool = True  # the stick stays pushed along `facing`
    catches: bool = False  # Jump stays held in the air
    stick: tuple[int, int] = (0, 0)  # while hanging
    expects: int | None = None  # a climb point; ending anywhere else makes no link
    script: Script | None = None

    @property
    def position(self) -> Vector:
        return self.origin.position

    @property
    def first_facing(self) -> Vector:
        """The body's, as it starts."""
        return yaw_rotation(self.script.turn) @ self.facing if self.script else self.facing

    def pressed(self, inputs: Inputs) -> Inputs:
        buttons: dict[str, Any] = {self.button: True} if self.button else {}
        return inputs._replace(move=self.stick, **buttons)


class Wall(NamedTuple):
    """Where running stops and there is no edge. Holding Jump has been tried here already."""

    contact: GroundContact
    facing: Vector
    rise: int | None  # of the ground a stride ahead, in steps; None if there is none
    is_dip: bool  # not a wall after all, but a drop too low to be an edge, or a steep slope
    obstacle: Obstacle | None
    opening: Opening | None  # under it
    refusal: Refusal | None  # None if a move started
    is_crossed: bool  # that move ended on its feet


class Brink(NamedTuple):
    """Where running stops at an edge."""

    contact: GroundContact
    facing: Vector
    edge: Edge


class Site(Protocol):
    """One node of the graph, as a move sees it."""

    context: "CharacterContext"
    runway: "Runway"
    node: NavNode
    walls: list[Wall]
    brinks: list[Brink]
    last_end: NavNode | None  # of the attempt that was proposed last; None if it came to nothing
    notes: dict[Hashable, Any]  # for moves to write in; they last as long as the graph

    def is_new(self, border: Wall | Brink, kind: Hashable, sparse: bool = False) -> bool:
        """True once along each stretch of a border for each `kind`. `sparse` ones are longer."""

    def run_up(self, border: Wall | Brink, length: float, button: str = "jump") -> list[Attempt]:
        """A running attempt from `length` further back; none if there is no room for it."""

    def shared(self, work: Callable[["Site"], _Result]) -> _Result:
        """`work(self)`, done once."""
