"""What moving colliders do to the body before a step: they carry it, push it or crush it.

A state's `velocity` is its own, over whatever carries it, and its `drift` is what that adds.
"""

from mathutils import Matrix, Vector

from ..collision.capsule import GroundContact
from ..collision.protocol import KILL, Collider
from ..collision.spawn import is_buried, nearest_room, solid_around
from ..geometry import UP, ZERO, Placement, flat, shortest_turn
from ..moves.hang.fitting import hang_position
from .context import CharacterContext
from .inputs import STEP
from .plan import Hanging
from .state import RESPAWN, Acting, Airborne, Dodging, Grounded, State

_FASTEST_DRIFT = 30.0  # m/s at size 1: beyond it, a platform has jumped back to its first key
_SHOVES = 4
_CRUSHING_DEPTH = 0.5  # of the capsule's radius


def ridden(body: CharacterContext, state: State) -> State:
    """The state, after the level's own movement since the last step."""
    mode = state.mode
    if isinstance(mode, Airborne) or (isinstance(mode, Dodging) and mode.footing is None):
        return _drifted(body, state)
    carrier = _carrier(state)
    motion = body.world.last_motion(carrier) if carrier else None
    state = state._replace(drift=ZERO) if motion is None else _carried(body, state, motion)
    if isinstance(state.mode, Hanging) and motion is not None:
        return state._replace(mode=at_its_point(body, state.mode))
    if isinstance(mode, Acting | Hanging) or not is_disturbed(body, state):
        return state
    return _shoved(body, state)


def at_its_point(body: CharacterContext, mode: Hanging) -> Hanging:
    """The same hang, where its point is now."""
    if mode.hang.point.carrier is None:
        return mode
    return mode._replace(hang=mode.hang.moved_to(body.network.points[mode.point]))


def is_disturbed(body: CharacterContext, state: State) -> bool:
    """Whether a moving collider is near enough to change what the body stands on or touches."""
    height = body.capsule.height
    return body.world.is_mover_near(state.position + UP * (height / 2), height)


def is_swallowed(body: CharacterContext, state: State) -> bool:
    """A move stops for nothing, so a solid may have closed round it, or it was carried into one."""
    solid = solid_around(body.capsule, state.position)
    if solid is None:
        return False
    return state.carried is not None or body.world.displacement(solid) is not None


def restarted(body: CharacterContext, start: State, then: Matrix | None) -> State:
    """A start goes with its platform, whose displacement was `then`, and makes way for others."""
    if not body.world.has_movers:
        return start
    capsule, now = body.capsule, displacement_under(body, start)
    if then is not None and now is not None:
        start = _carried(body, start, now @ then.inverted_safe())._replace(drift=ZERO, carried=None)
    room = nearest_room(capsule, start.position) if is_buried(capsule, start.position) else None
    footing = room and capsule.support(room, room.z)
    return start._replace(position=footing.position, mode=Grounded(footing)) if footing else start


def displacement_under(body: CharacterContext, state: State) -> Matrix | None:
    carrier = _carrier(state)
    return body.world.displacement(carrier) if carrier else None


def _carrier(state: State) -> Collider | None:
    match state.mode:
        case Acting(plan=plan):
            return plan.anchor.collider
        case Hanging(hang=hang):
            return hang.point.carrier
        case (
            Grounded(footing=GroundContact() as footing)
            | Dodging(footing=GroundContact() as footing)
        ):
            return footing.collider
    return None


def _carried(body: CharacterContext, state: State, motion: Matrix) -> State:
    position, yaw = Placement(state.position, state.yaw).moved(motion)
    turn, mode, look = shortest_turn(state.yaw, yaw), state.mode, state.look
    if isinstance(mode, Grounded | Dodging) and (footing := mode.footing):
        level = footing.level + position.z - state.position.z
        mode = mode._replace(footing=footing._replace(position=position, level=level))
    elif isinstance(mode, Hanging):
        position = hang_position(body, at_its_point(body, mode).hang)
    return state._replace(
        position=position,
        yaw=state.yaw + turn,
        mode=mode,
        look=look._replace(yaw=look.yaw + turn) if state.strafes else look,
        drift=_speed_of(body, motion, state.position),
        carried=motion,
    )


def _speed_of(body: CharacterContext, motion: Matrix, point: Vector) -> Vector:
    velocity = (motion @ point - point) / STEP
    return velocity if velocity.length <= _FASTEST_DRIFT * body.settings.size else ZERO


def _drifted(body: CharacterContext, state: State) -> State:
    """A body in the air keeps the speed of what it left, or follows what it has leapt for."""
    mode, drift, velocity = state.mode, state.drift, state.velocity
    if isinstance(mode, Airborne) and (homing := mode.homing) and mode.time <= homing.seconds:
        drift, target = homing.correction, homing.landing.collider
        if target and (motion := body.world.last_motion(target)) is not None:
            drift = drift + _speed_of(body, motion, homing.landing.placement(body.world).origin)
    elif drift.z:
        drift, velocity = flat(drift), velocity + UP * drift.z
    position = body.capsule.fly(state.position, drift * STEP).position if drift.length else None
    return state._replace(position=position or state.position, velocity=velocity, drift=drift)


def _shoved(body: CharacterContext, state: State) -> State:
    capsule, mode = body.capsule, state.mode
    assert isinstance(mode, Grounded | Dodging) and mode.footing is not None
    footing: GroundContact | None = mode.footing
    position = state.position
    if mode.footing.collider is not None:
        footing = capsule.support(position, mode.footing.level)
    for shove in range(_SHOVES + 1):
        if footing is None:
            falling = Airborne(flat(state.velocity), flat(state.velocity), can_jump=True)
            return state._replace(position=position, mode=falling)
        push = capsule.deepest_wall(footing.position, footing.level)
        if push is None or push.depth <= capsule.tolerance:
            break
        is_crushed = shove == _SHOVES and push.depth > capsule.radius * _CRUSHING_DEPTH
        if is_crushed or push.collider.has_tag(KILL):
            return state.with_event(RESPAWN)
        if shove < _SHOVES:
            position, footing, _ = capsule.walk(footing, push.normal * push.depth)
    assert footing is not None
    return state._replace(position=footing.position, mode=mode._replace(footing=footing))
