"""The start of a free jump."""

import math

from mathutils import Vector

from ..geometry import UP, flat
from .actions import Trigger
from .character import Body
from .state import Airborne, State


def free_jump(body: Body, state: State, drive: Vector) -> State:
    """Uses up the press. The flight begins with this same step."""
    settings, carried = body.settings, flat(state.velocity)
    lift = math.sqrt(2 * settings.gravity * settings.jump_height)
    mode = Airborne(carried, drive, take_off=body.character.first_playable(Trigger.JUMP))
    return state._replace(velocity=carried + UP * lift, mode=mode, jump_wait=0.0).with_event("jump")
