"""The controller's whole state. It is immutable, so a search can try a move and go back."""

from typing import NamedTuple

from mathutils import Matrix, Vector

from ..animation.clip import Clip
from ..animation.pins import Pin
from ..collision.capsule import GroundContact
from ..geometry import ZERO
from ..refusal import Refusal
from .actions import Action
from .inputs import Inputs
from .plan import Hanging, Homing, Plan
from .settings import CameraMode


class Grounded(NamedTuple):
    footing: GroundContact
    drive: Vector = ZERO  # the smoothed velocity that input asks for
    locked: float = 0.0  # seconds until input counts again
    landing: bool = False  # the lock is a landing's


class Airborne(NamedTuple):
    carried: Vector  # the horizontal velocity at take-off
    drive: Vector  # the smoothed velocity that input asks for
    time: float = 0.0
    take_off: Action | None = None  # whose clip plays before the falling loop
    mirrored: bool = False
    running: bool = False
    can_jump: bool = False  # the ground was only run off
    steers: bool = True
    lands_heavily: bool = False
    slides: bool = False  # down something too steep to stand on
    stalled: float = 0.0  # seconds for which that has held the body up
    homing: Homing | None = None

    @property
    def clip(self) -> Clip | None:
        """The take-off's, for as long as it lasts."""
        clip = self.take_off.clip_for(0.0, self.running) if self.take_off else None
        return clip if clip and self.time < clip.duration else None


class Dodging(NamedTuple):
    action: Action
    velocity: Vector  # horizontal
    footing: GroundContact | None  # None during an opening dive
    time: float = 0.0

    @property
    def clip(self) -> Clip:
        return self.action.clip_for(0.0)


class Acting(NamedTuple):
    plan: Plan
    time: float = 0.0

    @property
    def held_pins(self) -> tuple[Pin, ...]:
        return tuple(pin for pin in self.plan.pins if pin.holds(self.time))


class Look(NamedTuple):
    yaw: float
    pitch: float  # the camera's angle above the character
    mode: CameraMode
    idle: float = 0.0  # seconds since the player last looked round


class Stride(NamedTuple):
    phase: float = 0.0  # of the cycle, from the left foot's touch-down
    pace: float = 0.0  # the smoothed speed


class Destination(NamedTuple):
    point: Vector
    blocked: float = 0.0  # seconds for which the body has got no nearer


class State(NamedTuple):
    position: Vector
    yaw: float
    mode: Grounded | Airborne | Acting | Dodging | Hanging
    look: Look
    velocity: Vector = ZERO
    stride: Stride = Stride()
    goal: Destination | None = None
    held: Inputs = Inputs()  # the last step's
    jump_wait: float = 0.0  # seconds for which an unused press of Jump still counts
    released: tuple[int, float] = (-1, 0.0)  # a climb point, and seconds until it can be caught
    drift: Vector = ZERO  # the velocity that a moving collider adds
    # These are about the last step alone.
    carried: Matrix | None = None  # how a moving collider took the body along
    events: tuple[str, ...] = ()
    refusal: Refusal | None = None

    @property
    def name(self) -> str:
        return _NAMES[type(self.mode)]

    @property
    def action(self) -> str | None:
        if isinstance(self.mode, Dodging):
            return self.mode.action.name
        return self.mode.plan.action.name if isinstance(self.mode, Acting) else None

    @property
    def strafes(self) -> bool:
        return self.look.mode is CameraMode.FIRST_PERSON

    def just_released(self, point: int) -> bool:
        return self.released[0] == point and self.released[1] > 0.0

    def with_event(self, event: str) -> "State":
        return self._replace(events=(*self.events, event))


_NAMES: dict[type, str] = {
    Grounded: "GROUND",
    Airborne: "AIR",
    Acting: "ACTION",
    Dodging: "ACTION",
    Hanging: "HANG",
}
RESPAWN = "respawn"
