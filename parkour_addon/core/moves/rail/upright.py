"""One step on a ladder or a pipe."""

from dataclasses import dataclass, replace
from typing import Any

from ...animation.humanoid import FEET, HANDS
from ...features.hang import Hang
from ...features.network import ClimbPoint, way_across
from ...features.rail_rules import Stretch
from ...features.rail_tops import Exit, RailTop
from ...features.rails import RailKind
from ...geometry import UP, ZERO, clamp
from ...sim.context import CharacterContext
from ...sim.inputs import STEP, stick_of
from ...sim.move import Outcome, Situation, begin, first_start
from ...sim.state import Start, State
from ..hang.mode import Hanging
from ..leap.eject import Eject
from .hops import Origin, hop
from .mode import OnRail, action_on
from .pose import holds_on, spot_on_a_rung
from .reaching import FEET_FIRST, reach_for
from .settings import tuning
from .tops import up_by_the_top

PUSH_OFF_SPEED = 0.6  # m/s at size 1, of a body that lets go
_STEP_BACK, _STEP_OFF_SECONDS = 0.1, 0.45  # metres at size 1, at the foot of the rail
_FEET_TOGETHER = 0.15  # seconds in which they get onto one rung, for an eject
_BRAKING_SECONDS = 0.1
_SLIDE_SECONDS = 0.18  # in which the hands and feet go from the rungs to the sides


@dataclass(frozen=True)
class OnUpright(OnRail):
    is_sliding: bool = False

    def pace(self, context: CharacterContext) -> float:
        settings = tuning(context.settings)
        return settings.ladder_speed if self.rail.kind is RailKind.LADDER else settings.pipe_speed

    def controlled(self, context: CharacterContext, state: State, stretch: Stretch) -> State:
        settings, up = tuning(context.settings), stick_of(state.held)[1]
        outcome = self._leaving(context, state, stretch)
        if isinstance(outcome, Start):
            return begin(context, outcome)
        state = state._replace(refusal=outcome)
        slides = state.presses.drop or (self.is_sliding and up <= 0)
        is_at_the_foot = (
            self.grip.along + self.speed * _BRAKING_SECONDS
            <= stretch.low + context.capsule.tolerance
        )
        if (
            slides
            and is_at_the_foot
            and not context.rails.floor(self.grip._replace(along=stretch.low))
        ):
            # With nothing to stand on, it keeps its speed and goes off the end.
            away = self.grip.normal * (PUSH_OFF_SPEED * settings.size)
            return self.let_go(context, state, away + UP * self.speed)
        if (slides or up < 0) and (down := stepped_off(context, state, self, stretch)):
            return down
        slide = clamp(self.slide + (STEP if slides else -STEP) / _SLIDE_SECONDS, 0.0, 1.0)
        top = context.rails.top(self.rail, stretch) if up > 0 else None
        if isinstance(top, RailTop) and top.exit is not Exit.HANG:  # so it need not slow down
            stretch = stretch._replace(high=stretch.high + settings.size)
        mode = self.climbed(
            context, -settings.ladder_slide_speed if slides else self.pace(context) * up, stretch
        )
        return replace(mode, slide=slide, is_sliding=slides).placed(state)

    def _leaving(self, context: CharacterContext, state: State, stretch: Stretch) -> Outcome:
        (right, up), along = stick_of(state.held), self.grip.along
        is_pressed, outcomes = state.jump_wait > 0.0, []
        if up > 0:
            outcomes.append(up_by_the_top(context, state, self, stretch))
        # Straight up or down, a hop waits for the rail's end.
        is_at_an_end = (
            up and abs((stretch.high if up > 0 else stretch.low) - along) < self.grip.size / 100
        )
        if (is_pressed or state.held.jump) and (right or is_at_an_end):
            origin = Origin(context.network.position(context.world, self.station), self.rail)
            way = way_across(self.grip.normal, right, up)
            outcomes.append(hop(context, state, origin, way.normalized()))
        outcome = first_start(outcomes)
        if not isinstance(outcome, Start) and (
            state.presses.dodge or (is_pressed and not right and up <= 0)
        ):
            return self._ejected(context, state, stretch)
        return outcome

    def _ejected(self, context: CharacterContext, state: State, stretch: Stretch) -> Outcome:
        """As from a hang that has the hands where they are."""
        grip, rail = self.grip, self.rail
        holds = holds_on(grip, context.rails.rungs(rail), stretch.low, self.slide)
        left, right, left_foot, right_foot = (holds[limb].point for limb in (*HANDS, *FEET))
        point = ClimbPoint(rail.id, rail.name, grip.frame()[0], grip.normal, False, rail.carrier)
        if rail.kind is RailKind.LADDER:  # the lower leg is too straight to push, so it steps up
            rungs = context.rails.rungs(rail)
            higher = grip.rail.nearest(max(left_foot, right_foot, key=lambda foot: foot.z))
            rung = rungs.along(max(0, round(rungs.rung(higher))))
            left_foot, right_foot = (spot_on_a_rung(grip, rung, foot) for foot in FEET)
        feet = (left_foot, right_foot)
        hang = Hang(point, (left, right), feet, grip.hips, True, None, grip.size, state.position)
        presses = state.presses._replace(dodge=True)
        hanging = state._replace(mode=Hanging(self.station, hang), presses=presses, jump_wait=0.0)
        start = Eject().evaluate(Situation(context, hanging))
        if not isinstance(start, Start):
            return start
        mode: Any = start.state.mode
        if rail.kind is RailKind.LADDER:
            late = {"start": _FEET_TOGETHER, "fade_in": _FEET_TOGETHER, "glide": True}
            pins = [pin._replace(**late) if pin.limb.is_leg else pin for pin in mode.plan.pins]
        else:  # The clip's hands lie on a ledge, and would turn into a pipe if they held on to it.
            pins = [pin for pin in mode.plan.pins if pin.limb.is_leg]
        plan = replace(mode.plan, pins=tuple(pin for pin in pins if pin.start <= pin.end))
        return start._replace(state=start.state._replace(mode=replace(mode, plan=plan)))


def stepped_off(
    context: CharacterContext, state: State, mode: OnRail, stretch: Stretch
) -> State | None:
    """The first step off the foot of an upright rail, if the feet are down."""
    is_down = mode.grip.along <= stretch.low + context.capsule.tolerance
    if (floor := context.rails.floor(mode.grip) if is_down else None) is None:
        return None
    back = (
        context.capsule.walk(floor, mode.grip.normal * (_STEP_BACK * mode.grip.size)).contact
        or floor
    )
    state = state._replace(released=(mode.station, context.settings.regrab_delay))
    goal = State(back.position, state.yaw, context.moves.standing(back, ZERO, 0.0), state.look)
    action = action_on(context, mode.rail)
    return begin(context, reach_for(context, state, goal, action, _STEP_OFF_SECONDS, FEET_FIRST))
