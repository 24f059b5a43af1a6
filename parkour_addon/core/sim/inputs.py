"""What the player is doing during one step."""

import math
from operator import attrgetter, gt
from typing import NamedTuple

from ..features.network import Direction, sector

STEP = 1.0 / 60.0
DEAD_ZONE = 0.3  # of the stick, while climbing


class Presses(NamedTuple):
    """The buttons that went down in this step."""

    jump: bool = False
    drop: bool = False
    dodge: bool = False
    respawn: bool = False
    crouch: bool = False


_BUTTONS = attrgetter(*Presses._fields)


class Inputs(NamedTuple):
    """Buttons are given as held or not; the controller finds the presses."""

    move: tuple[float, float] = (0.0, 0.0)  # right and forward, as the camera sees it
    look: tuple[float, float] = (0.0, 0.0)  # degrees to the right and up, during this step
    jump: bool = False
    drop: bool = False
    dodge: bool = False
    shift: bool = False
    respawn: bool = False
    switch_camera: bool = False
    goal: tuple[float, float, float] | None = None  # a point to run to, until the stick moves
    crouch: bool = False
    # A director's notes, which a route gives. Play has buttons only for `clip`.
    sprint: bool = False  # the top speed is above Run Speed
    gaze: tuple[float, float, float] | None = None  # a point to look at
    clip: str = ""  # the name of an Action, which plays once from the step in which it is given
    use: tuple[str, ...] = ()  # the names of actions that come before the others
    avoid: tuple[str, ...] = ()  # and of those that do not start

    def presses_since(self, last: "Inputs") -> Presses:
        return Presses(*map(gt, _BUTTONS(self), _BUTTONS(last)))


def stick_of(inputs: Inputs) -> Direction:
    """Right and up, as a climber sees it."""
    return sector(*inputs.move) if math.hypot(*inputs.move) > DEAD_ZONE else (0, 0)


def has_run_out(time: float, duration: float) -> bool:
    """To the nearest step, since a sum of steps is never exact."""
    return time >= duration - STEP / 2
