"""One step of an action. Input does not steer it."""

from ..geometry import flat, yaw_rotation
from .character import Body
from .inputs import STEP
from .plan import Plan
from .state import Acting, Airborne, Grounded, State


def begin(body: Body, state: State, plan: Plan) -> State:
    """Starts a move, and plays its first step. It uses up the press of Jump."""
    state = state._replace(jump_wait=0.0, refusal=None).with_event(f"enter:{plan.action.name}")
    return step_action(body, state, Acting(plan))


def step_action(body: Body, state: State, mode: Acting) -> State:
    plan, time = mode.plan, mode.time + STEP
    placement = plan.anchor.placement(body.world)
    moment = plan.path.at(time)
    position = placement.to_world(moment.root)
    return state._replace(
        position=position,
        yaw=placement.yaw + moment.yaw,
        velocity=(position - state.position) / STEP,
        mode=Acting(plan, time),
    )


def is_over(mode: Acting) -> bool:
    return mode.time >= mode.plan.path.duration - STEP / 2


def leave(body: Body, state: State, plan: Plan) -> State:
    """Hands the body back to the ground, the air or the wall, with the move's speed."""
    velocity = yaw_rotation(plan.anchor.placement(body.world).yaw) @ plan.exit_velocity
    state = state._replace(velocity=velocity).with_event(f"exit:{plan.action.name}")
    if plan.arrival:
        return state._replace(mode=plan.arrival)
    footing = None if velocity.z else body.capsule.support(state.position, state.position.z)
    if footing is None:
        return state._replace(mode=Airborne(jumped=bool(velocity.z)))
    delay = plan.action.control_delay
    drive = flat(velocity) * (0.0 if delay else 1.0)
    return state._replace(mode=Grounded(footing, drive, locked=delay))
