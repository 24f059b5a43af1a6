"""The first half of the step: from a state and an input to the next state. It reads no pose."""

import math

from mathutils import Vector

from ..geometry import DOWN, UP, clamp, yaw_of
from ..world.spawn import is_buried, nearest_room
from .acting import is_over, leave, step_action
from .air import step_air
from .character import Body
from .climb_moves import hang_position
from .ground import step_ground
from .hanging import step_hang
from .inputs import STEP, Inputs
from .plan import Hanging
from .refusal import Refusal
from .settings import Settings
from .state import RESPAWN, Acting, Airborne, Grounded, Look, State

_START_PITCH = math.radians(15.0)


class Controller:
    def __init__(self, body: Body, position: Vector, facing: Vector) -> None:
        self.body = body
        self.notices: list[str] = []
        self.start = self._starting_state(position, yaw_of(facing))

    def advance(self, state: State, inputs: Inputs) -> State:
        body, held = self.body, state.held
        pressed, drops = inputs.jump and not held.jump, inputs.drop and not held.drop
        state = state._replace(
            look=_looked(body.settings, state.look, inputs),
            held=inputs,
            jump_wait=body.settings.jump_buffer + STEP / 2 if pressed else state.jump_wait - STEP,
            released=(state.released[0], state.released[1] - STEP),
            events=(),
            refusal=None,
        )
        if isinstance(state.mode, Acting) and is_over(state.mode):
            state = leave(body, state, state.mode.plan)
        match state.mode:
            case Grounded() as mode:
                state = step_ground(body, state, mode, inputs, drops)
            case Airborne() as mode:
                state = step_air(body, state, mode)
            case Hanging() as mode:
                state = step_hang(body, state, mode, inputs, drops)
            case Acting() as mode:
                state = step_action(body, state, mode)
        if RESPAWN in state.events or (inputs.respawn and not held.respawn):
            exits = (f"exit:{state.action}",) if state.action else ()
            return self.start._replace(held=inputs, events=(*exits, RESPAWN))
        return state

    def hanging_at(self, point: int) -> State | Refusal:
        """A state on any point of the network, however it is reached."""
        hang = self.body.climbing.hang(self.body.network.points[point])
        if isinstance(hang, Refusal):
            return hang
        look = self.start.look._replace(yaw=hang.yaw)
        return State(hang_position(self.body, hang), hang.yaw, Hanging(point, hang), look)

    def _starting_state(self, position: Vector, yaw: float) -> State:
        capsule, settings = self.body.capsule, self.body.settings
        if is_buried(capsule, position):
            if (room := nearest_room(capsule, position)) is None:
                self.notices.append(
                    "The character starts inside the level, with no room nearby. Move it."
                )
            else:
                moved = (room - position).length
                self.notices.append(f"The character was inside the level and moved {moved:.2f} m.")
                position = room
        look = Look(yaw, clamp(_START_PITCH, settings.camera_pitch_min, settings.camera_pitch_max))
        if footing := capsule.support(position, position.z):
            return State(footing.position, yaw, Grounded(footing), look)
        if not capsule.world.ray(position + UP * capsule.radius, DOWN, 1e6):
            self.notices.append(
                "There is no ground under the character, so it falls. Add a floor, or move it."
            )
        return State(position, yaw, Airborne(), look)


def _looked(settings: Settings, look: Look, inputs: Inputs) -> Look:
    right, up = inputs.look
    right *= -settings.camera_speed_x if settings.camera_invert_x else settings.camera_speed_x
    up *= -settings.camera_speed_y if settings.camera_invert_y else settings.camera_speed_y
    pitch = clamp(
        look.pitch - math.radians(up), settings.camera_pitch_min, settings.camera_pitch_max
    )
    return Look(math.remainder(look.yaw - math.radians(right), math.tau), pitch)
