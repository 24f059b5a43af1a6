"""What one step gives: plain values, for the rig, the viewport, a take or a test."""

from dataclasses import dataclass
from typing import NamedTuple

from mathutils import Quaternion, Vector

from ..animation.pose import Pose
from ..refusal import Refusal


class Contact(NamedTuple):
    limb: str  # "left_hand", "right_hand", "left_foot" or "right_foot"
    target: Vector  # where its palm or sole is planted


class View(NamedTuple):
    """A camera that looks along its own -Z at `focus`."""

    focus: Vector
    rotation: Quaternion
    distance: float
    mode: str = "ORBIT"  # a name of CameraMode

    @property
    def eye(self) -> Vector:
        return self.focus + self.rotation @ Vector((0.0, 0.0, self.distance))


class Swing(NamedTuple):
    """A rope that is not at rest."""

    rail: str  # its id
    anchor: Vector
    rotation: Quaternion  # about the anchor, in world space


@dataclass(frozen=True, slots=True)
class Frame:
    """Points and velocities are in world space."""

    state: str  # "GROUND", "AIR", "ACTION" or "HANG"
    action: str | None
    position: Vector  # of the feet
    facing: Vector  # 2D, of unit length
    velocity: Vector
    contacts: tuple[Contact, ...]
    events: tuple[str, ...]  # such as "enter:VaultFence", "exit:AIR", "jump", "land", "respawn"
    refusal: Refusal | None  # why this step's Jump found no action
    view: View
    pose: Pose  # relative to `position` and `facing`
    mode: str = ""  # finer than `state`, such as "CROUCH"; otherwise the same
    swings: tuple[Swing, ...] = ()

    def __post_init__(self) -> None:
        if not self.mode:  # a take that was stored without modes
            object.__setattr__(self, "mode", self.state)
