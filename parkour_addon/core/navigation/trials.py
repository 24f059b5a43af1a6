"""Tries one move with the real controller, unposed, to see where it ends."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from mathutils import Vector

from ..geometry import DOWN, FAR, ZERO, yaw_of
from ..progress import Steps
from ..refusal import Refusal
from ..sim.context import CharacterContext
from ..sim.controller import Controller
from ..sim.inputs import STEP, Inputs
from ..sim.mode import AIR, NavNode
from ..sim.move import Cue, Situation, begin
from ..sim.settings import Settings
from ..sim.site import Attempt, Family, Traversal
from ..sim.state import RESPAWN, Start, State
from ..sim.steering import goal_for
from .memo import Memo
from .pilot import Pilot, Trace, towards
from .rides import ride
from .scripts import LONGEST_MOVE, play, stopped
from .variations import miss

LOOKS = 3.0  # metres at size 1: how far round its way a move looks, besides across a gap
_MOST_JAMMED = 16  # steps of a move that get nowhere; a body that is wedged stands sooner
_RUN_OFF, _CRAWL_OFF = 0.35, 1.0  # seconds in which a move with no press has to begin
_AIM_AHEAD = 2.0  # of the run speed: a goal that asks for this never brakes the runner
_ALONG_A_RAIL = Traversal(reluctance=0.0, is_authored=True)
_OFF_A_RAIL = Traversal(reluctance=0.3, family=Family.JUMP)


class Trial(NamedTuple):
    end: NavNode
    seconds: float
    action: str  # the name of the first move; empty if the body only ran off the ground
    obstacle: str  # the object that a fitted move took, if it ended on its feet
    traversal: Traversal | None  # of the last move that has one
    takes_hold: bool  # a move began in the air, which only a held Jump lets it


class Failure(NamedTuple):
    refusals: tuple[Refusal, ...]  # none if something began
    last: Vector  # the body's position
    nearest: Vector | None = None  # to its aim, of a scripted leap that left the ground


class Trials:
    """Each attempt is played once, and kept until the level changes near it."""

    def __init__(self, controller: Controller, memo: Memo) -> None:
        self.controller, self._memo, self._pilot = controller, memo, Pilot(controller)

    def of(self, attempt: Attempt) -> Steps[Trial | Failure]:
        settings = self.controller.context.settings
        # A press at an edge looks for a landing ahead, and measures the drop however deep it is.
        is_aimed_far = attempt.origin.contact and not attempt.is_held
        ahead = attempt.facing * (settings.gap_width if is_aimed_far else 0.0)
        press = (attempt.script and attempt.script.mark) or attempt.position

        way = attempt.script.way if attempt.script else ()

        def near(outcome: Trial | Failure) -> tuple[Vector, ...]:
            last = outcome.last if isinstance(outcome, Failure) else outcome.end.position
            return attempt.position, press + ahead, last + DOWN * FAR, *way

        # A piloted flight may go anywhere that its speed allows.
        is_piloted = bool(attempt.script and attempt.script.pilot)
        margin = LOOKS * settings.size + is_piloted * settings.run_speed * LONGEST_MOVE / 2
        return self._memo.recalling(key_of(attempt), lambda: self._play(attempt), near, margin)

    def refusals(self, attempt: Attempt) -> tuple[Refusal, ...]:
        """Why nothing starts while Jump is held; none if something does."""
        situation = Situation(self.controller.context, ready_for(self.controller, attempt))
        return () if situation.start(Cue.JUMP_HELD) else tuple(situation.refusals)

    def _play(self, attempt: Attempt) -> Steps[Trial | Failure]:
        controller, context = self.controller, self.controller.context
        if attempt.origin.rail:
            return (yield from self._ride(attempt))
        if attempt.script:
            trace, has_arrived = yield from play(
                self._pilot, Trace(ready_for(controller, attempt)), attempt
            )
            if not has_arrived:
                refusal = trace.state.refusal if attempt.script.is_fitted else None
                flight = (each.position for each in trace.states() if each.name == AIR)
                aim = attempt.script.aim
                nearest = min(flight, key=lambda feet: miss(feet, aim), default=None)
                return Failure((refusal,) if refusal else (), trace.state.position, nearest)
            return _traced(context, trace)
        if attempt.is_held:
            situation = Situation(context, ready_for(controller, attempt))
            if (start := situation.start(Cue.JUMP_HELD)) is None:
                return Failure(tuple(situation.refusals), attempt.position)
            return see_through(controller, begin(context, start), attempt)
        if (begun := begin_move(controller, attempt)).is_settled:
            return Failure((begun.refusal,) if begun.refusal else (), begun.position)
        return see_through(controller, begun, attempt)

    def _ride(self, attempt: Attempt) -> Steps[Trial | Failure]:
        ready, context = ready_for(self.controller, attempt), self.controller.context
        trace, has_arrived = yield from ride(self._pilot, Trace(ready), attempt)
        # A fast landing on a small top may carry the body off it again.
        if not has_arrived or (trace.state.is_on_foot and not stopped(self._pilot, trace)[1]):
            refusal = trace.state.refusal
            return Failure((refusal,) if refusal else (), trace.state.position)
        assert attempt.origin.rail is not None
        trial, move = _traced(context, trace), context.moves.on_rail[attempt.origin.rail.kind]
        action = context.character.triggered_by(move.id)[0].name
        if trial.end.rail == attempt.origin.rail:
            return trial._replace(action=action, traversal=_ALONG_A_RAIL)
        return trial._replace(
            action=trial.action or action, traversal=trial.traversal or _OFF_A_RAIL
        )


def key_of(value: Any) -> Hashable:
    """Of an attempt or a crossing. A Vector has no hash."""
    if isinstance(value, NavNode):
        return value.position[:], value.point, value.is_low
    if isinstance(value, tuple):
        return tuple(map(key_of, value))
    key: Hashable = value[:] if isinstance(value, Vector) else value
    return key


def _traced(context: CharacterContext, trace: Trace) -> Trial:
    states = trace.states()
    starts = [state.started for state in states if state.started]
    return _trial(context, trace.state, (len(states) - 1) * STEP, starts)


def _trial(context: CharacterContext, end: State, seconds: float, starts: list[Start]) -> Trial:
    starts = [start for start in starts if not start.state.mode.is_guided]
    node, plan = end.mode.node(), starts[0].state.mode.fitted if starts else None
    assert node is not None
    obstacle = plan.anchor.collider if plan and end.is_on_foot else None
    traversals = [context.moves[start.trigger].traversal for start in starts]
    named = [
        start for start, each in zip(starts, traversals, strict=True) if each and each.names_link
    ]
    return Trial(
        node,
        seconds + end.mode.locked,
        (named or starts)[0].name if starts else "",
        obstacle.name if obstacle else "",
        next(filter(None, reversed(traversals)), None),
        any(Cue.IN_THE_AIR in context.moves[start.trigger].starts_from for start in starts),
    )


def onwards(settings: Settings, state: State, direction: Vector) -> Inputs:
    return towards(settings, goal_for(settings, state, direction, settings.run_speed * _AIM_AHEAD))


def ready_for(controller: Controller, attempt: Attempt) -> State:
    """The state from which an attempt is made."""
    origin, context = attempt.origin, controller.context
    if origin.contact is None:
        assert origin.point is not None
        hanging = controller.hanging_at(origin.point)
        assert isinstance(hanging, State)
        return hanging
    yaw = yaw_of(attempt.first_facing)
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


def see_through(controller: Controller, state: State, attempt: Attempt) -> Trial | Failure:
    """From the first step of a move to its end. It fails if the body is lost on the way."""
    context, settings = controller.context, controller.context.settings
    # A body may hang from the lowest edge of the level.
    lowest = (context.world.lowest or 0.0) - context.capsule.height * 1.5
    starts, seconds, jammed, before = list[Start](), STEP, 0, state.position
    while RESPAWN not in state.events:
        starts += [state.started] if state.started else []
        before = state.position
        state, skipped = state.mode.skipped(context, state)
        if state.is_settled:
            return _trial(context, state, seconds, starts)
        if jammed > _MOST_JAMMED or state.position.z < lowest or seconds > LONGEST_MOVE:
            break
        # Jump is held only in the air: on the ground it would chain another action.
        inputs = onwards(settings, state, attempt.facing * attempt.steers)
        state = controller.advance(
            state, inputs._replace(jump=attempt.catches and state.name == AIR)
        )
        seconds += skipped + STEP
        jammed += (state.position - before).length < settings.gravity * STEP * STEP
    return Failure((), before)
