"""What the character is doing: the Mode protocol, and the values that a mode gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from enum import Enum
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from mathutils import Vector

from ..animation.locomotion import Locomotion
from ..animation.pins import Pin
from ..animation.pose import Figure, Pose
from ..collision.capsule import GroundContact
from ..collision.protocol import Collider
from ..features.network import ClimbPoint
from ..features.rails import Rail
from ..geometry import ZERO
from .actions import Action, Stance
from .frame import Contact, Swing
from .plan import Plan
from .state import State

if TYPE_CHECKING:
    from .context import CharacterContext

GROUND, AIR, ACTION, HANG = "GROUND", "AIR", "ACTION", "HANG"  # the values of `frame.state`


class NavNode(NamedTuple):
    """Somewhere to stand, or a hold: a climb point, or a station on a rail."""

    position: Vector  # of the feet, or of the climb point
    normal: Vector  # of the ground, or out of the wall
    name: str  # of the object underfoot, or of the climb point
    contact: GroundContact | None = None  # None at a climb point
    point: int | None = None  # its index in the climb network; None on the ground
    is_low: bool = False  # there is no room to stand
    guide: str = (
        ""  # the id of the guided walk that takes this ground, if it is too narrow to run on
    )

    rail: Rail | None = None  # of a station, as it was read

    @classmethod
    def on(cls, contact: GroundContact, is_low: bool = False) -> "NavNode":
        name = contact.collider.name if contact.collider else ""
        return cls(contact.position, contact.normal, name, contact, is_low=is_low)

    @classmethod
    def at(cls, point: ClimbPoint, index: int) -> "NavNode":
        return cls(point.position, point.normal, point.name, point=index)


class Feet(Enum):
    FREE = "Left as the clip has them"
    STRIDING = "Fitted to the ground, and locked while they bear weight"
    PLANTED = "Fitted to the ground, and both locked"


class Pinning(NamedTuple):
    """Holds limbs on their targets. All of it is in the frame of the obstacle or the wall."""

    pins: Iterable[Pin]  # read only when the motion begins, unless they are live
    root: Vector
    yaw: float = 0.0
    time: float | None = None  # by the pins' clock; None counts from the start of the motion
    is_live: bool = False  # the pins change from step to step
    unseen: Collider | None = None  # it collides where it is not shown, so limbs do not avoid it


class Course(NamedTuple):
    """What is known of a motion before it plays, in seconds from the step before its first."""

    beats: tuple[float, ...] = ()  # at which the body has to be exactly on its path
    flights: tuple[tuple[float, float], ...] = ()  # in which nothing touches
    entry: tuple[Vector, Vector] | None = None  # the centre of mass and its velocity, at 0
    take_off: float | None = None  # the time at which it ends by leaving the ground


class LastShown(NamedTuple):
    """The body as it was last shown. Points are in world axes, from its root at the time."""

    figure: Figure
    centre: Vector  # of mass
    velocity: Vector  # of that
    travel: Vector  # of the root, since


class PoseLayer(ABC):
    """The part of a motion that depends on how the body came into it. It lives in the poser."""

    @abstractmethod
    def applied(self, state: State, request: "PoseRequest", clock: float) -> "PoseRequest | None":
        """The request with its centre of mass. None once the layer has nothing left to do."""

    def planted(
        self, state: State, request: "PoseRequest", pose: Pose
    ) -> "tuple[Pose, PoseRequest]":
        """Once the pose has been blended: with its hands and feet brought to the ground."""
        return pose, request

    def followed_by(
        self, state: State, request: "PoseRequest"
    ) -> "Callable[[LastShown], PoseLayer] | None":
        """The layer for a next motion that has none of its own."""
        return None


class PoseRequest(NamedTuple):
    motion: object  # any value that names what plays; when it changes, a transition starts
    blend_time: float  # of that transition
    pose_at: Callable[[float], Pose]  # from the seconds since the motion began
    feet: Feet = Feet.FREE
    strafes: bool = False  # in first person, the legs turn to the way of travel
    pinning: Pinning | None = None
    contacts: tuple[Contact, ...] = ()
    centre: Vector | None = None  # of mass, in world space; None leaves it where the pose has it
    course: Course | None = None  # read only when the motion begins
    layer: Callable[[LastShown], PoseLayer] | None = None  # called when the motion begins


class Mode(ABC):
    """Immutable, and held in the State. A mode owns the transitions that leave it."""

    activity: ClassVar[str]  # `frame.state`
    stance: Stance = Stance.STANDING
    contact: GroundContact | None = None  # while the capsule stands on something
    action: Action | None = None  # `frame.action`
    drive: Vector = ZERO  # the smoothed velocity that input asks for
    locked: float = 0.0  # seconds until input counts again
    is_guided: ClassVar[bool] = False  # the level holds the body to a line
    bound_for: int | None = None  # the hold that a flight was aimed at
    overreach: float = 0.0  # m/s at which a flying body rises from its capsule, to a high hold
    lands_heavily: bool = False  # a flight that ends in a stop, unless Crouch is held
    left_at: float | None = None  # the height of the feet as a flight began
    swing: Swing | None = None  # of the rope that the body is on

    @property
    def name(self) -> str:
        """`frame.mode`."""
        return self.activity

    @property
    def base(self) -> Collider | None:
        """The collider that takes the body along if it moves."""
        return self.contact.collider if self.contact else None

    @property
    def fitted(self) -> Plan | None:
        """The path that the body follows, if it was fitted before the move began."""
        return None

    @property
    def wall_yaw(self) -> float | None:
        """The way to face the wall that the body hangs on, or is on its way to hang on."""
        return None

    @abstractmethod
    def step(self, context: "CharacterContext", state: State) -> State:
        """The state 1/60 s later. `state.held` and `state.presses` are this step's input."""

    @abstractmethod
    def pose_request(self, context: "CharacterContext", state: State) -> PoseRequest: ...

    @abstractmethod
    def carried(self, context: "CharacterContext", state: State) -> State:
        """The state after the level's own movement since the last step."""

    @abstractmethod
    def node(self) -> NavNode | None:
        """None while in transit."""

    def finished(self, context: "CharacterContext", state: State) -> State | None:
        """Once a timed mode has run out: the state in the mode that reads the next input."""
        return None

    def skipped(self, context: "CharacterContext", state: State) -> tuple[State, float]:
        """For trials: a later state that the same input leads to, and the seconds until then."""
        return state, 0.0

    def view_tilt(self, context: "CharacterContext") -> Vector:
        """The way in which the first-person camera leans. Its length is the angle."""
        return ZERO

    def locomotion(self, context: "CharacterContext") -> Locomotion | None:
        """The cycles that the stride follows; None holds the stride still."""
        return None
