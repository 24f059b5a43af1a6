"""The first half of the step: from a state and an input to the next state. It reads no pose."""

from mathutils import Vector

from ..collision.spawn import is_buried, nearest_room
from ..features.rails import no_action_for
from ..geometry import FAR, UP, ZERO, yaw_of
from ..refusal import Refusal
from .context import CharacterContext
from .inputs import STEP, Inputs
from .moving_base import base_displacement, restarted
from .settings import CameraMode
from .state import RESPAWN, State
from .steering import looked, next_goal, opening_look
from .stride import next_stride


class Controller:
    def __init__(self, context: CharacterContext, position: Vector, facing: Vector) -> None:
        self.context = context
        self.notices: list[str] = []
        self.start = self._starting_state(position, yaw_of(facing))
        self._under_start = base_displacement(context, self.start)

    def advance(self, before: State, inputs: Inputs) -> State:
        context, settings = self.context.choosing(inputs.use, inputs.avoid), self.context.settings
        presses = inputs.presses_since(before.held)
        state = before._replace(
            look=looked(settings, before, inputs),
            goal=next_goal(settings, before, inputs),
            held=inputs,
            jump_wait=settings.jump_buffer + STEP / 2 if presses.jump else before.jump_wait - STEP,
            released=(before.released[0], before.released[1] - STEP * (not before.action)),
            presses=presses,
            started=None,
            events=(),
            refusal=None,
            carried=None,
        )
        if context.world.has_movers:
            state = state.mode.carried(context, state)
        finished = state.mode.finished(context, state)
        state = finished or state
        state = state.mode.step(context, state)
        if locomotion := state.mode.locomotion(context):
            state = state._replace(stride=next_stride(context, locomotion, before, state))
        if RESPAWN in state.events or presses.respawn:
            start = restarted(context, self.start, self._under_start)
            look = opening_look(settings, state.look.mode, start.yaw)
            state = start._replace(look=look, held=inputs, events=(RESPAWN,))
        return _with_changes(before, state, finished is not None)

    def hanging_at(self, point: int) -> State | Refusal:
        """A state on any hold of the network, however it is reached."""
        context, stations = self.context, self.context.network.stations
        if point < stations.first:
            return context.moves.holding(context, point, self.start)
        rail = stations[point].rail
        if move := context.character.rail_moves.get(rail.kind):
            return move.at_station(context, point, self.start)
        return no_action_for(rail.kind)

    def _starting_state(self, position: Vector, yaw: float) -> State:
        capsule, settings, moves = self.context.capsule, self.context.settings, self.context.moves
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
        if contact := capsule.support(position, position.z):
            return State(contact.position, yaw, moves.standing(contact, ZERO, 0.0), look)
        if not capsule.ground(position + UP * capsule.radius, FAR):
            self.notices.append(
                "There is no ground under the character, so it falls. Add a floor, or move it."
            )
        return State(position, yaw, moves.falling(ZERO, ZERO, False), look)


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
