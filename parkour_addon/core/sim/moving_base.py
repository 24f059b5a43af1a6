"""What moving colliders do to the body before a step: they carry it, push it or crush it.

A state's `velocity` is its own, relative to its base, and its `drift` is what the base adds.
"""

from dataclasses import replace
from typing import Any

from mathutils import Matrix, Vector

from ..collision.capsule import GroundContact
from ..collision.protocol import KILL, displacement_of
from ..collision.spawn import is_buried, nearest_room, solid_around
from ..geometry import UP, ZERO, Placement, flat, shortest_turn
from .actions import Stance
from .context import CharacterContext
from .inputs import STEP
from .mode import Mode
from .state import RESPAWN, State

_FASTEST_DRIFT = 30.0  # m/s at size 1: beyond it, a platform has jumped back to its first key
_SHOVES = 4  # pushes out of walls in one step; a body that is still deep in one is crushed
_CRUSHING_DEPTH = 0.5  # of the capsule's radius


class CapsuleMode(Mode):
    """A mode in which the capsule moves the body, on the ground or off it. It is a dataclass."""

    def carried(self, context: CharacterContext, state: State) -> State:
        if self.contact is None:
            return drifted(context, state)
        state = on_its_base(context, state)
        return _shoved(context, state) if is_disturbed(context, state) else state


def falling(
    context: CharacterContext, state: State, momentum: Vector, drive: Vector, steers: bool = True
) -> Mode:
    """The mode of a body that has lost its ground. It stays low until there is room to stand."""
    is_low = state.mode.stance is not Stance.STANDING and not context.capsule.fits(state.position)
    low = state.mode if is_low else None
    return context.moves.falling(momentum, drive, not is_low, steers=steers, low=low)


def on_its_base(context: CharacterContext, state: State) -> State:
    base = state.mode.base
    motion = context.world.last_motion(base) if base else None
    return state._replace(drift=ZERO) if motion is None else _carried(context, state, motion)


def drifted(context: CharacterContext, state: State, aimed: Vector | None = None) -> State:
    """A body in the air keeps the speed of what it left, unless it is given an `aimed` drift."""
    drift, velocity = aimed or state.drift, state.velocity
    if aimed is None and drift.z:
        drift, velocity = flat(drift), velocity + UP * drift.z
    capsule = context.capsules[state.mode.stance]
    position = capsule.fly(state.position, drift * STEP).position if drift.length else None
    return state._replace(position=position or state.position, velocity=velocity, drift=drift)


def velocity_at(context: CharacterContext, motion: Matrix, point: Vector) -> Vector:
    """Of a point that one step's `motion` takes along."""
    velocity = (motion @ point - point) / STEP
    return velocity if velocity.length <= _FASTEST_DRIFT * context.settings.size else ZERO


def is_disturbed(context: CharacterContext, state: State) -> bool:
    """Whether a moving collider is near enough to change what the body stands on or touches."""
    height = context.capsule.height
    return context.world.is_mover_near(state.position + UP * (height / 2), height)


def is_swallowed(context: CharacterContext, state: State) -> bool:
    """Whether a fitted move, which stops for nothing, has ended inside a solid that moved."""
    solid = solid_around(context.capsules[state.mode.stance], state.position)
    if solid is None:
        return False
    return state.carried is not None or context.world.displacement(solid) is not None


def restarted(context: CharacterContext, start: State, then: Matrix | None) -> State:
    """A start goes with its platform, whose displacement was `then`, and makes way for others."""
    if not context.world.has_movers:
        return start
    capsule, now = context.capsule, base_displacement(context, start)
    if then is not None and now is not None:
        start = _carried(context, start, now @ then.inverted_safe())
        start = start._replace(drift=ZERO, carried=None)
    room = nearest_room(capsule, start.position) if is_buried(capsule, start.position) else None
    if contact := room and capsule.support(room, room.z):
        mode = context.moves.standing(contact, ZERO, 0.0)
        return start._replace(position=contact.position, mode=mode)
    return start


def base_displacement(context: CharacterContext, state: State) -> Matrix | None:
    return displacement_of(context.world, state.mode.base)


def _on(mode: Any, contact: GroundContact | None) -> Mode:
    moved: Mode = replace(mode, contact=contact)
    return moved


def _carried(context: CharacterContext, state: State, motion: Matrix) -> State:
    position, yaw = Placement(state.position, state.yaw).moved(motion)
    turn, mode = shortest_turn(state.yaw, yaw), state.mode
    if contact := mode.contact:
        level = contact.level + position.z - state.position.z
        mode = _on(mode, contact._replace(position=position, level=level))
    return state._replace(
        position=position,
        yaw=state.yaw + turn,
        mode=mode,
        look=state.look_after(turn),
        drift=velocity_at(context, motion, state.position),
        carried=motion,
    )


def _shoved(context: CharacterContext, state: State) -> State:
    capsule = context.capsules[state.mode.stance]
    position, contact = state.position, state.mode.contact
    if contact and contact.collider is not None:
        contact = capsule.support(position, contact.level)
    for shove in range(_SHOVES + 1):
        if contact is None:
            state, velocity = state._replace(position=position), flat(state.velocity)
            return state._replace(mode=falling(context, state, velocity, velocity))
        push = capsule.deepest_wall(contact.position, contact.level)
        if push is None or push.depth <= capsule.tolerance:
            break
        is_crushed = shove == _SHOVES and push.depth > capsule.radius * _CRUSHING_DEPTH
        if is_crushed or push.collider.has_tag(KILL):
            return state.with_event(RESPAWN)
        if shove < _SHOVES:
            position, contact, _ = capsule.walk(contact, push.normal * push.depth)
    assert contact is not None
    return state._replace(position=contact.position, mode=_on(state.mode, contact))
