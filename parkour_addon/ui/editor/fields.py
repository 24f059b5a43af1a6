"""Which of an action's fields its trigger makes use of."""

from ...core.sim.actions import Trigger
from ...scene.data.parkour_action import ParkourAction

_ON_A_WALL = ("mirror", "windows")
_DODGE = ("control_delay",)
_USED = {
    Trigger.OBSTACLE: (
        *("height", "depth", "obstacle_tag", "finish"),
        *("mirror", "turn_to_obstacle", "control_delay", "windows"),
    ),
    Trigger.DROP: ("height", "mirror"),
    Trigger.GAP: ("mirror",),
    Trigger.JUMP: (),
    Trigger.MOUNT: (*_ON_A_WALL, "control_delay"),
    Trigger.HARD_LANDING: _DODGE,
    Trigger.ROLL: _DODGE,
    Trigger.BACKSTEP: _DODGE,
}


def uses(action: ParkourAction, field: str) -> bool:
    """The trigger, the clips and the blend time always count, and are not asked about."""
    return field in _USED.get(Trigger.__members__.get(action.trigger, Trigger.JUMP), _ON_A_WALL)
