"""What the player is doing during one step."""

from typing import NamedTuple

STEP = 1.0 / 60.0


class Inputs(NamedTuple):
    """Buttons are given as held or not; the controller finds the presses."""

    move: tuple[float, float] = (0.0, 0.0)  # right and forward, as the camera sees it
    look: tuple[float, float] = (0.0, 0.0)  # degrees to the right and up, during this step
    jump: bool = False
    drop: bool = False
    dodge: bool = False
    shift: bool = False
    respawn: bool = False
