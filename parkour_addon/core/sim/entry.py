"""Where the centre of mass is, and how it moves, as a fitted move takes the body over."""

from mathutils import Vector

from ..animation.mass import centre_of_mass
from ..animation.momentum import Entry
from ..animation.pose import Figure
from ..geometry import UP, Placement, flat, yaw_rotation
from .context import CharacterContext
from .inputs import STEP
from .mode import AIR
from .state import State
from .stride import next_stride


def entry_into(context: CharacterContext, state: State, frame: Placement) -> Entry:
    """In a move's `frame`. It comes from the state alone, so the step still reads no shown pose."""
    is_flying, gaits = state.name == AIR, state.mode.locomotion(context)
    velocity = state.velocity + UP * state.mode.overreach if is_flying else flat(state.velocity)
    if context.is_rough or gaits is None:
        return Entry(frame.direction_to_local(velocity))
    centre = _centre(context, state)
    if not is_flying:  # a stride bobs
        later = state._replace(stride=next_stride(context, gaits, state, state))
        velocity = velocity + UP * ((_centre(context, later).z - centre.z) / STEP)
    velocity = frame.direction_to_local(velocity)
    return Entry(velocity, frame.to_local(centre), is_flying, context.settings.use_ik)


def _centre(context: CharacterContext, state: State) -> Vector:
    request = state.mode.pose_request(context, state)
    if request.centre is not None:
        return request.centre
    figure = Figure(context.character.skeleton, request.pose_at(0.0))
    return state.position + yaw_rotation(state.yaw) @ centre_of_mass(figure)
