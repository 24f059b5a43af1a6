"""The controller's whole state. It is immutable, so a search can try a move and go back."""

from typing import NamedTuple

from mathutils import Vector

from ..geometry import ZERO
from ..motion.pins import Pin
from ..world.capsule import Footing
from .inputs import Inputs
from .plan import Hanging, Plan
from .refusal import Refusal


class Grounded(NamedTuple):
    footing: Footing
    drive: Vector = ZERO  # the smoothed velocity that input asks for
    locked: float = 0.0  # seconds until input counts again
    landing: bool = False  # the lock is a landing's


class Airborne(NamedTuple):
    time: float = 0.0
    jumped: bool = False
    stalled: float = 0.0  # seconds spent held up by something that is not ground


class Acting(NamedTuple):
    plan: Plan
    time: float = 0.0

    @property
    def held_pins(self) -> tuple[Pin, ...]:
        return tuple(pin for pin in self.plan.pins if pin.holds(self.time))


class Look(NamedTuple):
    yaw: float
    pitch: float  # the camera's angle above the character


class State(NamedTuple):
    position: Vector
    yaw: float
    mode: Grounded | Airborne | Acting | Hanging
    look: Look
    velocity: Vector = ZERO
    held: Inputs = Inputs()  # the last step's
    jump_wait: float = 0.0  # seconds for which an unused press of Jump still counts
    released: tuple[int, float] = (-1, 0.0)  # a climb point, and seconds until it can be caught
    # These two are about the last step alone.
    events: tuple[str, ...] = ()
    refusal: Refusal | None = None

    @property
    def name(self) -> str:
        return _NAMES[type(self.mode)]

    @property
    def action(self) -> str | None:
        return self.mode.plan.action.name if isinstance(self.mode, Acting) else None

    def just_released(self, point: int) -> bool:
        return self.released[0] == point and self.released[1] > 0.0

    def with_event(self, event: str) -> "State":
        return self._replace(events=(*self.events, event))


_NAMES: dict[type, str] = {Grounded: "GROUND", Airborne: "AIR", Acting: "ACTION", Hanging: "HANG"}
RESPAWN = "respawn"
