"""The controller's whole state. It is immutable, so a search can try a move and go back."""

from typing import TYPE_CHECKING, NamedTuple

from mathutils import Matrix, Vector

from ..animation.gait_change import GaitChange
from ..geometry import ZERO, yaw_rotation
from ..refusal import Refusal
from .actions import Action
from .inputs import Inputs, Presses
from .settings import CameraMode

if TYPE_CHECKING:
    from .mode import Mode

RESPAWN = "respawn"  # an event


class Look(NamedTuple):
    yaw: float
    pitch: float  # the camera's angle above the character
    mode: CameraMode
    idle: float = 0.0  # seconds since the player last looked round


class Playing(NamedTuple):
    """The start, stop or pivot that plays over the step cycles."""

    change: GaitChange | None = None
    time: float = 0.0
    done: float = 0.0  # the distance that a start has covered
    rate: float = 1.0  # at which its clip plays
    weight: float = 0.0
    is_wanted: bool = False  # if not, it is fading out
    cuts: int = 0  # how many have begun; each begins with a transition


class Stride(NamedTuple):
    phase: float = 0.0  # of the cycle, from the left foot's touch-down
    pace: float = 0.0  # the smoothed speed
    playing: Playing = Playing()
    climb: float = 0.0  # the smoothed speed upwards
    rise: float | None = None  # m/s, of the centre of mass, in the step in which a move hands over


class Destination(NamedTuple):
    point: Vector
    blocked: float = 0.0  # seconds for which the body has got no nearer


class State(NamedTuple):
    position: Vector
    yaw: float
    mode: "Mode"
    look: Look
    velocity: Vector = ZERO
    stride: Stride = Stride()
    goal: Destination | None = None
    held: Inputs = Inputs()  # in the step that gave this state
    jump_wait: float = 0.0  # seconds for which an unused press of Jump still counts
    released: tuple[int, float] = (-1, 0.0)  # a climb point, and seconds until it can be caught
    drift: Vector = ZERO  # the velocity that a moving collider adds
    repeats: tuple[tuple[str, int], ...] = ()  # how often each kind of move has been made
    # These are about the last step alone.
    presses: Presses = Presses()
    started: "Start | None" = None
    carried: Matrix | None = None  # how a moving base took the body along
    events: tuple[str, ...] = ()
    refusal: Refusal | None = None

    @property
    def name(self) -> str:
        return self.mode.activity

    @property
    def action(self) -> str | None:
        return self.mode.action.name if self.mode.action else None

    @property
    def is_settled(self) -> bool:
        """Whether it stands or holds on somewhere, and is not in the middle of a move."""
        return self.mode.node() is not None

    @property
    def asks_to_jump(self) -> bool:
        """Jump is held, or a press of it is still waiting."""
        return self.held.jump or self.jump_wait > 0.0

    def look_after(self, turn: float) -> Look:
        """While it strafes, the eyes turn with the body."""
        return self.look._replace(yaw=self.look.yaw + turn) if self.strafes else self.look

    def stick_for(self, way: Vector) -> tuple[float, float]:
        """The stick that points this way in the world."""
        stick = yaw_rotation(-self.look.yaw) @ way
        return stick.x, stick.y

    @property
    def is_on_foot(self) -> bool:
        return self.mode.contact is not None and self.is_settled

    @property
    def strafes(self) -> bool:
        return self.look.mode is CameraMode.FIRST_PERSON

    def just_released(self, point: int) -> bool:
        return self.released[0] == point and self.released[1] > 0.0

    def with_event(self, event: str) -> "State":
        return self._replace(events=(*self.events, event))


class Start(NamedTuple):
    """A move that applies. It has changed nothing until it is given its first step."""

    trigger: str
    state: State  # in the move's mode
    action: Action | None  # None for a move that works without one

    @property
    def name(self) -> str:
        """As routes, the export and the metrics course call it."""
        return self.state.action or self.trigger.title()
