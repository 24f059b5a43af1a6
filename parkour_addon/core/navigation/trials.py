"""Tries one move with the real controller, unposed, to see where it ends."""

from typing import NamedTuple

from mathutils import Vector

from ..geometry import ZERO, yaw_of
from ..sim.controller import Controller
from ..sim.inputs import STEP, Inputs
from ..sim.mode import AIR
from ..sim.settings import Settings
from ..sim.site import Attempt, Traversal
from ..sim.state import RESPAWN, Start, State

LONGEST_MOVE = 8.0  # seconds
_MOST_JAMMED = 16  # steps of a move that get nowhere; a body that is wedged stands sooner
_RUN_OFF, _CRAWL_OFF = 0.35, 1.0  # seconds in which a move with no press has to begin
_AIM_AHEAD = 0.25  # seconds at the run speed: far enough that the runner does not brake


class Trial(NamedTuple):
    end: State  # standing or hanging
    seconds: float
    start: Start | None  # of the first move; None if the body only ran off the ground
    traversal: Traversal | None  # of the last move that has one


def towards(settings: Settings, point: Vector) -> Inputs:
    """Runs at a point. Unlike the stick, that does not depend on the camera."""
    return Inputs(shift=settings.shift_runs, goal=(point.x, point.y, point.z))


def onwards(settings: Settings, state: State, direction: Vector) -> Inputs:
    return towards(settings, state.position + direction * (settings.run_speed * _AIM_AHEAD))


def ready_for(controller: Controller, attempt: Attempt) -> State:
    """The state from which an attempt is made."""
    origin, context = attempt.origin, controller.context
    if origin.contact is None:
        assert origin.point is not None
        hanging = controller.hanging_at(origin.point)
        assert isinstance(hanging, State)
        return hanging
    yaw = yaw_of(attempt.facing)
    velocity = attempt.facing * context.settings.run_speed if attempt.running else ZERO
    mode = context.moves.standing(origin.contact, velocity, 0.0)
    held = attempt.pressed(Inputs()) if attempt.is_held else Inputs()
    look = controller.start.look._replace(yaw=yaw)
    return State(origin.position, yaw, mode, look, velocity, held=held)


def begin_move(controller: Controller, attempt: Attempt) -> State:
    """The move's first step. It is still settled if nothing begins."""
    settings, state = controller.context.settings, ready_for(controller, attempt)
    low_walk = controller.context.character.low_walk if attempt.origin.is_low else None
    steps = round((_CRAWL_OFF if low_walk else _RUN_OFF) / STEP)
    for _ in range(1 if attempt.button or not attempt.steers else steps):
        inputs = attempt.pressed(onwards(settings, state, attempt.facing * attempt.steers))
        inputs = low_walk.inputs(controller.context, state, inputs) if low_walk else inputs
        state = controller.advance(state, inputs)
        if not (state.is_settled and state.velocity.length):
            break
    return state


def see_through(controller: Controller, state: State, attempt: Attempt) -> Trial | None:
    """From the first step of a move to its end. None if the body is lost on the way."""
    context, settings = controller.context, controller.context.settings
    lowest = (context.world.lowest or 0.0) - context.capsule.step_height
    start, traversal, seconds, jammed = state.started, None, STEP, 0
    while RESPAWN not in state.events:
        if state.started:
            traversal = context.moves[state.started.trigger].traversal or traversal
        before = state.position
        state, skipped = state.mode.skipped(context, state)
        if state.is_settled:
            return Trial(state, seconds + state.mode.locked, start, traversal)
        if jammed > _MOST_JAMMED or state.position.z < lowest or seconds > LONGEST_MOVE:
            break
        # Jump is held only in the air: on the ground it would chain another action.
        inputs = onwards(settings, state, attempt.facing * attempt.steers)
        state = controller.advance(
            state, inputs._replace(jump=attempt.catches and state.name == AIR)
        )
        seconds += skipped + STEP
        jammed += (state.position - before).length < settings.gravity * STEP * STEP
    return None
