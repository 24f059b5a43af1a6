"""The start of a free jump."""

import math

from mathutils import Vector

from ...geometry import UP, flat
from ...sim.actions import Trigger
from ...sim.context import CharacterContext
from ...sim.state import Airborne, State
from ...sim.stride import is_mirrored, is_running


def free_jump(body: CharacterContext, state: State, drive: Vector) -> State:
    """Uses up the press. The flight begins with this same step."""
    settings, carried = body.settings, flat(state.velocity)
    lift = math.sqrt(2 * settings.gravity * settings.jump_height)
    action = body.character.first_playable(Trigger.JUMP)
    mirrored = action is not None and is_mirrored(body, state, action, action.clip_for(0.0))
    mode = Airborne(carried, drive, 0.0, action, mirrored, is_running(body, carried))
    return state._replace(velocity=carried + UP * lift, mode=mode, jump_wait=0.0).with_event("jump")
