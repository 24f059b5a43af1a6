"""Where the centre of mass is, and how it moves, as a fitted move takes the body over."""

from mathutils import Vector

from ..animation.humanoid import FEET
from ..animation.mass import centre_of_mass
from ..animation.momentum import Entry
from ..animation.pose import Figure
from ..geometry import UP, Placement, angle_between, flat, yaw_rotation
from .context import CharacterContext
from .inputs import STEP
from .mode import AIR
from .state import State
from .stride import next_stride

# m/s at size 1: the legs throw a runner up no faster, although a blend of two gaits may rise so.
_QUICKEST_BOB = 0.9


def entry_into(context: CharacterContext, state: State, frame: Placement) -> Entry:
    """In a move's `frame`. It comes from the state alone, so the step still reads no shown pose."""
    is_flying, gaits = state.name == AIR, state.mode.locomotion(context)
    velocity = state.velocity + UP * state.mode.overreach if is_flying else flat(state.velocity)
    if context.is_rough or gaits is None:
        return Entry(frame.direction_to_local(velocity))
    centre, figure = _posed(context, state)
    if not is_flying and state.stride.rise is not None:  # straight from another move
        velocity = velocity + UP * state.stride.rise
    elif not is_flying:  # a stride bobs, and follows its slope
        later = state._replace(stride=next_stride(context, gaits, state, state))
        bob = (_posed(context, later)[0].z - centre.z) / STEP
        bob = min(bob, _QUICKEST_BOB * context.settings.size)
        velocity = velocity + UP * (bob + state.stride.climb)
    velocity = frame.direction_to_local(velocity)
    legs, body = [], Placement(state.position, state.yaw)
    for foot in FEET:
        hip, knee, ankle = figure.positions[foot.upper : foot.end + 1]
        sole = frame.to_local(body.to_world(figure.contact_point(foot)))
        legs.append((sole, angle_between(knee - hip, ankle - knee)))
    return Entry(velocity, frame.to_local(centre), is_flying, tuple(legs), context.settings.use_ik)


def _posed(context: CharacterContext, state: State) -> tuple[Vector, Figure]:
    """The centre of mass in world space, and the figure."""
    request = state.mode.pose_request(context, state)
    figure = Figure(context.character.skeleton, request.pose_at(0.0))
    own = state.position + yaw_rotation(state.yaw) @ centre_of_mass(figure)
    return own if request.centre is None else request.centre, figure
