"""The first half of the step: from a state and an input to the next state. It reads no pose."""

from mathutils import Vector

from ..collision.spawn import is_buried, nearest_room
from ..geometry import DOWN, UP, ZERO, yaw_of
from ..moves.air.mode import step_air
from ..moves.dodge.mode import is_done, recover, step_dodge
from ..moves.ground.mode import step_ground
from ..moves.hang.fitting import hang_position
from ..moves.hang.mode import step_hang
from ..refusal import Refusal
from .acting import is_over, leave, step_action
from .context import CharacterContext
from .inputs import STEP, Inputs
from .moving_base import displacement_under, is_swallowed, restarted, ridden
from .plan import Hanging
from .settings import CameraMode
from .state import RESPAWN, Acting, Airborne, Dodging, Grounded, State
from .steering import looked, next_goal, opening_look
from .stride import next_stride


class Controller:
    def __init__(self, body: CharacterContext, position: Vector, facing: Vector) -> None:
        self.body = body
        self.notices: list[str] = []
        self.start = self._starting_state(position, yaw_of(facing))
        self._under_start = displacement_under(body, self.start)

    def advance(self, before: State, inputs: Inputs) -> State:
        body, settings = self.body, self.body.settings
        presses = inputs.presses_since(before.held)
        state = before._replace(
            look=looked(settings, before, inputs),
            goal=next_goal(settings, before, inputs),
            held=inputs,
            jump_wait=settings.jump_buffer + STEP / 2 if presses.jump else before.jump_wait - STEP,
            released=(before.released[0], before.released[1] - STEP * (not before.action)),
            events=(),
            refusal=None,
            carried=None,
        )
        if body.world.has_movers:
            state = ridden(body, state)
        has_ended = False
        if isinstance(state.mode, Acting) and is_over(state.mode):
            state, has_ended = leave(body, state, state.mode.plan), True
            if body.world.has_movers and is_swallowed(body, state):
                state = state.with_event(RESPAWN)
        elif isinstance(state.mode, Dodging) and is_done(state.mode):
            state, has_ended = recover(body, state, state.mode), True

        if isinstance(state.mode, Grounded):
            state = step_ground(body, state, state.mode, inputs, presses)
            if "jump" in state.events and isinstance(state.mode, Airborne):
                state = step_air(body, state, state.mode, inputs)
        elif isinstance(state.mode, Airborne):
            state = step_air(body, state, state.mode, inputs)
        elif isinstance(state.mode, Hanging):
            state = step_hang(body, state, state.mode, inputs, presses.drop)
        elif isinstance(state.mode, Dodging):
            state = step_dodge(body, state, state.mode)
        else:
            state = step_action(body, state, state.mode)

        if isinstance(state.mode, Grounded | Airborne):
            state = state._replace(stride=next_stride(body, state))
        if RESPAWN in state.events or presses.respawn:
            start = restarted(body, self.start, self._under_start)
            look = opening_look(settings, state.look.mode, start.yaw)
            state = start._replace(look=look, held=inputs, events=(RESPAWN,))
        return _with_changes(before, state, has_ended)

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
        look = opening_look(settings, CameraMode[settings.camera_mode], yaw)
        if footing := capsule.support(position, position.z):
            return State(footing.position, yaw, Grounded(footing), look)
        if not capsule.world.ray(position + UP * capsule.radius, DOWN, 1e6):
            self.notices.append(
                "There is no ground under the character, so it falls. Add a floor, or move it."
            )
        return State(position, yaw, Airborne(ZERO, ZERO), look)


def _with_changes(before: State, after: State, has_ended: bool) -> State:
    """Adds the step's exits and entries. An action that follows itself has ended in between."""
    exits, entries = [], []
    if before.name != after.name:
        exits, entries = [before.name], [after.name]
    if has_ended or before.action != after.action:
        exits = [before.action, *exits] if before.action else exits
        entries = [*entries, after.action] if after.action else entries
    if not exits and not entries:
        return after
    changes = (*(f"exit:{name}" for name in exits), *(f"enter:{name}" for name in entries))
    return after._replace(events=(*after.events, *changes))
