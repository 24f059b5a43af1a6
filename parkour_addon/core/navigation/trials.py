"""Tries one move with the real controller, unposed, to see where it ends."""

from typing import NamedTuple

from mathutils import Vector

from ..collision.capsule import GroundContact
from ..geometry import ZERO, yaw_of
from ..sim.actions import Trigger
from ..sim.controller import Controller
from ..sim.inputs import STEP, Inputs
from ..sim.plan import Hanging, Plan
from ..sim.settings import Settings
from ..sim.state import RESPAWN, Acting, Airborne, Dodging, Grounded, State
from .flight import flown_on
from .graph import Attempt, Kind

FREE_JUMP = "Jump"
LONGEST_MOVE = 8.0  # seconds
_MOST_JAMMED = 16  # steps of a flight that get nowhere; a body that is wedged stands sooner
_RUN_OFF = 0.35  # seconds in which a move with no press has to begin
_KINDS = {
    Trigger.OBSTACLE: Kind.OBSTACLE,
    Trigger.DROP: Kind.DROP,
    Trigger.GAP: Kind.GAP,
    Trigger.GRAB: Kind.GRAB,
    Trigger.DROP_TO_HANG: Kind.LOWER,
    Trigger.LEAVE_HANG: Kind.LET_GO,
}


class Outcome(NamedTuple):
    end: State  # standing or hanging
    seconds: float
    kind: Kind
    action: str
    obstacle: str


def towards(settings: Settings, point: Vector) -> Inputs:
    """Runs at a point. Unlike the stick, that does not depend on the camera."""
    return Inputs(shift=settings.shift_runs, goal=(point.x, point.y, point.z))


def onwards(settings: Settings, state: State, direction: Vector) -> Inputs:
    return towards(settings, state.position + direction * (settings.run_speed / 4))


def is_settled(state: State) -> bool:
    return isinstance(state.mode, Grounded | Hanging)


def standing(
    controller: Controller, footing: GroundContact, facing: Vector, running: bool
) -> State:
    yaw = yaw_of(facing)
    velocity = facing * controller.body.settings.run_speed if running else ZERO
    look = controller.start.look._replace(yaw=yaw)
    return State(footing.position, yaw, Grounded(footing, velocity), look, velocity)


def begin_move(controller: Controller, state: State, attempt: Attempt) -> State | None:
    """The first step of the move; None if nothing begins."""
    settings = controller.body.settings
    presses = attempt.jump or attempt.drop
    for _ in range(1 if presses else round(_RUN_OFF / STEP)):
        inputs = onwards(settings, state, attempt.facing)
        state = controller.advance(state, inputs._replace(jump=attempt.jump, drop=attempt.drop))
        if not is_settled(state):
            return state
        if not state.velocity.length:
            break
    return None


def see_through(controller: Controller, state: State, attempt: Attempt) -> Outcome | None:
    """From the first step of a move to its end, or to a roll's landing. None if it is lost."""
    body, settings = controller.body, controller.body.settings
    plan = state.mode.plan if isinstance(state.mode, Acting) else None
    seconds, lowest = STEP, (body.world.lowest or 0.0) - body.capsule.step_height
    steers = not (attempt.drop or any(attempt.stick))
    wanted = attempt.facing * (settings.run_speed * steers)
    jammed = 0
    while not is_settled(state):
        if jammed > _MOST_JAMMED:
            return None
        if RESPAWN in state.events or state.position.z < lowest or seconds > LONGEST_MOVE:
            return None
        if isinstance(state.mode, Dodging) and state.mode.footing:
            state = state._replace(mode=Grounded(state.mode.footing, locked=settings.landing_time))
            break
        before, mode = state.position, state.mode
        if isinstance(mode, Airborne):
            state, steps = flown_on(body, state, mode, wanted, attempt.catches)
        else:
            if isinstance(mode, Acting):  # nothing steers an action, so only its last step matters
                skipped = max(0.0, mode.plan.path.duration - STEP - mode.time)
                state = state._replace(mode=Acting(mode.plan, mode.time + skipped))
                seconds += skipped
            # Jump is held only in the air: on the ground it would chain another action.
            state = controller.advance(state, towards(settings, state.position + wanted / 4))
            steps = 1
        seconds += steps * STEP
        if (state.position - before).length < settings.gravity * STEP * STEP * steps:
            jammed += steps
    if RESPAWN in state.events:
        return None
    seconds += state.mode.locked if isinstance(state.mode, Grounded) else 0.0
    return _described(state, seconds, plan, attempt)


def _described(end: State, seconds: float, plan: Plan | None, attempt: Attempt) -> Outcome:
    if plan is None:
        kind, action = (Kind.JUMP, FREE_JUMP) if attempt.jump else (Kind.DROP, "Drop")
        obstacle = ""
    else:
        kind, action = _KINDS.get(plan.action.trigger, Kind.CLIMB), plan.action.name
        obstacle = plan.anchor.collider.name if plan.anchor.collider else ""
    if isinstance(end.mode, Hanging) and kind is not Kind.LOWER:
        kind = Kind.GRAB
    if not obstacle and isinstance(end.mode, Grounded) and end.mode.footing.collider:
        obstacle = end.mode.footing.collider.name
    return Outcome(end, seconds, kind, action, obstacle)
