"""One step of an action. Input does not steer it."""

from mathutils import Vector

from ..animation.humanoid import FEET
from ..geometry import flat, shortest_turn, yaw_rotation
from .actions import Trigger
from .context import CharacterContext
from .inputs import STEP
from .moving_base import at_its_point
from .plan import Homing, Plan
from .state import Acting, Airborne, Grounded, State
from .stride import is_running, stride_after


def begin(body: CharacterContext, state: State, plan: Plan) -> State:
    """Starts a move, and plays its first step. It uses up the press of Jump."""
    state = state._replace(jump_wait=0.0, refusal=None)
    return step_action(body, state, Acting(plan))


def step_action(body: CharacterContext, state: State, mode: Acting) -> State:
    plan, time = mode.plan, mode.time + STEP
    placement = plan.anchor.placement(body.world)
    moment = plan.path.at(time)
    position = placement.to_world(moment.root)
    yaw, look = placement.yaw + moment.yaw, state.look
    if state.strafes:  # the eyes turn with the body
        look = look._replace(yaw=look.yaw + shortest_turn(state.yaw, yaw))
    return state._replace(
        position=position,
        yaw=yaw,
        look=look,
        velocity=(position - state.position) / STEP,
        mode=Acting(plan, time),
    )


def is_over(mode: Acting) -> bool:
    return mode.time >= mode.plan.path.duration - STEP / 2


def leave(body: CharacterContext, state: State, plan: Plan) -> State:
    """Hands the body back to the ground, the air or the wall, with the move's speed."""
    velocity = yaw_rotation(plan.anchor.placement(body.world).yaw) @ plan.exit_velocity
    state = state._replace(velocity=velocity)
    if plan.arrival:
        return state._replace(mode=at_its_point(body, plan.arrival))
    footing = None if velocity.z else body.capsule.support(state.position, state.position.z)
    if footing is None:
        return state._replace(mode=_flight(body, plan, flat(velocity)))
    delay = plan.action.control_delay
    drive = flat(velocity) * (0.0 if delay else 1.0)
    stride = stride_after(body, plan.clip, drive.length)
    return state._replace(mode=Grounded(footing, drive, locked=delay), stride=stride)


def _flight(body: CharacterContext, plan: Plan, velocity: Vector) -> Airborne:
    """A leap from an edge is not steered, since it was aimed."""
    if plan.action.trigger is Trigger.GAP:
        take_off = body.character.first_playable(Trigger.JUMP)
        mirrored = any(plant.limb is FEET[1] for plant in plan.clip.plants[:1])
        running = is_running(body, velocity)
        flight = Airborne(velocity, velocity, 0.0, take_off, mirrored, running, steers=False)
        return flight._replace(homing=plan.homing and _corrected(body, plan, plan.homing))
    steers = plan.action.trigger is not Trigger.DROP
    return Airborne(velocity, velocity, steers=steers, lands_heavily=bool(plan.exit_velocity.z))


def _corrected(body: CharacterContext, plan: Plan, homing: Homing) -> Homing:
    """The edge and the landing may both have moved since the leap was aimed."""
    aimed = plan.anchor.planned.to_stage(homing.landing.planned.origin)
    reached = plan.anchor.placement(body.world).to_world(aimed)
    miss = homing.landing.placement(body.world).origin - reached
    return homing._replace(correction=miss / homing.seconds)
