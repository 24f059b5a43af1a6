"""On and off at the top of a rail. Where the feet cannot step off, it passes through a hang."""

from dataclasses import dataclass, replace

from mathutils import Matrix

from ...collision.capsule import GroundContact
from ...features.rail_rules import Stretch
from ...features.rail_tops import Exit, RailTop
from ...features.rails import Rail
from ...geometry import flat
from ...refusal import Refusal
from ...sim.context import CharacterContext
from ...sim.move import Outcome, Situation, begin
from ...sim.state import Start, State
from ..hang.climbing import Mount
from ..hang.entries import DropToHang
from ..hang.fitting import Standing, fit_climb
from ..hang.mode import Hanging
from ..hang.pose import hang_position
from ..over.mounts import MountLedge, MountOver
from ..over.to_a_hang import LedgeToHang, over_to_hang
from .arcs import hop_to
from .mode import OnRail, action_on
from .reaching import fly_to, reach_for
from .stepping_off import over_the_last_rung, to_one_side

_SECONDS, _SECONDS_A_METRE = 0.42, 0.4  # between the rail and the hang
_WITHIN_REACH = 0.6  # metres at size 1: over any more, no hand can stay on


@dataclass(frozen=True, kw_only=True)
class PassingHang(Hanging):
    """At no climb point. Its first step goes on: up onto the top, or else down to the rail."""

    rail: Rail
    along: float
    goes_up: bool
    back: Matrix | None  # undoes the displacement that the rail had when the hang was measured

    def step(self, context: CharacterContext, state: State) -> State:
        stretch = context.rails.stretch(self.rail, self.along, context.capsule.radius)
        top = stretch and self.goes_up and context.rails.top(self.rail, stretch)
        if isinstance(top, RailTop) and isinstance(up := _mount(context, state, top), Start):
            return begin(context, up)
        move, slack = context.character.rail_moves[self.rail.kind], context.capsule.radius
        goal = move.holding(context, self.rail, self.along, slack, state)
        if isinstance(goal, Refusal):
            return state._replace(
                mode=context.moves.falling(flat(state.velocity), flat(state.velocity), False)
            )
        return begin(context, _across(context, state, goal, self.rail))

    def at_its_point(self, context: CharacterContext) -> "PassingHang":
        if (now := context.rails.displacement(self.rail)) is None or self.back is None:
            return self
        motion, point = now @ self.back, self.hang.point
        normal = flat(motion.to_quaternion() @ point.normal).normalized()
        point = point._replace(position=motion @ point.position, normal=normal)
        return replace(self, hang=self.hang.moved_to(point), back=now.inverted_safe())

    def node(self) -> None:  # type: ignore[override]
        return None


def _passing(context: CharacterContext, rail: Rail, top: RailTop, goes_up: bool) -> PassingHang:
    now, station = (
        context.rails.displacement(rail),
        context.network.stations.nearest(rail, top.by_the_hang),
    )
    back = None if now is None else now.inverted_safe()
    return PassingHang(
        station, top.hang, rail=rail, along=top.by_the_hang, goes_up=goes_up, back=back
    )


def _across(context: CharacterContext, state: State, goal: State, rail: Rail) -> Start:
    length = (goal.position - state.position).length / context.settings.size
    action = action_on(context, rail)
    if length > _WITHIN_REACH:
        return fly_to(context, state, goal, action, hop_to(context.settings, state, goal))
    return reach_for(context, state, goal, action, _SECONDS + _SECONDS_A_METRE * length)


def _mount(context: CharacterContext, state: State, top: RailTop) -> Start | Refusal:
    situation, end = Situation(context, state), top.end
    if isinstance(end, GroundContact):
        return fit_climb(situation, context.moves[Mount.id], Standing(end.position, top.hang.yaw))
    return (MountLedge() if end.ledge else MountOver()).fitted(situation, end)


def up_by_the_top(
    context: CharacterContext, state: State, mode: OnRail, stretch: Stretch
) -> Outcome:
    """None if the hands are not at an edge yet."""
    top, slack = context.rails.top(mode.rail, stretch), context.capsule.tolerance
    if mode.grip.along < (top.along if isinstance(top, RailTop) else stretch.high) - slack:
        return None
    if not isinstance(top, RailTop):
        return top
    if top.exit is Exit.STRAIGHT_ON:
        return over_the_last_rung(context, state, mode, stretch, top)
    if top.exit is Exit.ASIDE and isinstance(top.end, GroundContact):
        return to_one_side(context, state, mode, top.end)
    hang = _passing(context, mode.rail, top, True)
    goal = State(hang_position(context, top.hang), top.hang.yaw, hang, state.look)
    if isinstance(refusal := _mount(context, goal, top), Refusal):
        return refusal
    return _across(context, state, goal, mode.rail)


def down_by_the_top(situation: Situation, rail: Rail, top: RailTop) -> Outcome:
    context, position, end = situation.context, situation.state.position, top.end
    arrival, move, depth = _passing(context, rail, top, False), DropToHang.id, float("inf")
    stood = end if isinstance(end, GroundContact) else end.ledge or end.perch
    if stood is None or stood.position.z - position.z > context.capsule.step_height:
        return over_to_hang(situation, arrival)
    if not isinstance(end, GroundContact):
        move, depth = LedgeToHang.id if end.ledge else move, end.depth
    if context.capsule.overlaps_between(position, stood.position):
        return None
    return fit_climb(situation, context.moves[move], arrival, depth=depth)
