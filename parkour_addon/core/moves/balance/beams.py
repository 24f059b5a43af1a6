"""Balancing along a thin top: a beam, a wall, a ridge or a level pipe."""

import math
from dataclasses import dataclass, field, replace

from mathutils import Vector

from ...animation.clip import Clip
from ...animation.locomotion import Locomotion, one_cycle
from ...collision.strips import RING, Arc, Section
from ...geometry import UP, ZERO, angle_between, flat, heading, right_of
from ...sim.actions import Action
from ...sim.context import CharacterContext
from ...sim.fixture import Block
from ...sim.inertia import smoothed_speed, stopping_distance
from ...sim.mode import Feet, PoseRequest
from ...sim.move import KeyHint, Situation, begin
from ...sim.settings import Settings
from ...sim.state import State
from ...sim.steering import turned, wanted_velocity
from ..ground.mode import stride_request
from . import slots
from .guided import DECK, NUDGE, Guided, Narrow, tuning

BALANCE = "BALANCE"

_SLANT = 1.5  # a cut that is not square to a top may be this much wider than the top
_ENTRY_ANGLE = math.radians(50.0)  # from open ground, the stick must point this well at a beam
_FACED = math.radians(25.0)  # the body steps off only once it faces that way
_ACROSS = math.radians(50.0)  # from the top's line: any further round, the feet go side by side
_BACK = math.radians(135.0)  # from the way that it is going: a wider turn is a reversal
_AT_A_CORNER = 0.6  # m/s at size 1, for a body with Acceleration
_CENTRING_SECONDS = 0.15
# Metres at size 1.
_FORESIGHT = 0.08  # the line is steered at this far ahead
_SHORT_OF_AN_END = 0.15
_STEP_ON = 0.18
_CENTRED = 0.012
_STEP_OFF = (0.3, 0.7)  # past the edge: there has to be ground here, to step down to
_BEAM = 0.2  # the height of a fixture's


@dataclass(frozen=True)
class Balancing(Guided):
    axis: Vector = field(kw_only=True)  # along the top, either way

    @property
    def name(self) -> str:
        return BALANCE

    def step(self, context: CharacterContext, state: State) -> State:
        situation, settings = Situation(context, state), tuning(context.settings)
        if state.jump_wait > 0.0 and not settings.edge_guard and not self.drive.length:
            # No move takes a jump from this edge, and there is no room for a run at it.
            wanted = situation.wanted
            situation.state = state._replace(velocity=wanted, mode=replace(self, drive=wanted))
        if start := self.chosen(situation):
            return begin(context, start)
        state = situation.state = situation.state._replace(velocity=state.velocity, mode=state.mode)

        wanted, position = wanted_velocity(settings, state, settings.balance_speed), state.position
        arcs = _arcs_ahead(context, position, wanted)
        way = _way_on(context, position, arcs, wanted)
        if way is None and self._steps_off(context, state, wanted):
            situation.wanted = wanted
            return self.run(situation, [], guards=False)
        if (axis := _axis(context, position, arcs, wanted, way)) is None:
            return self.left(situation)
        mode = replace(self, axis=axis)
        coasting = self._coasting(context, position, axis, way)
        if way is None or coasting.length:
            velocity = _centring(context, position, axis) + coasting
            facing_way = coasting if coasting.length else wanted
            return mode.moved(context, state, velocity, turned(settings, state, facing_way))

        ahead = position + way * (_FORESIGHT * settings.size)
        cut = context.strips.section(ahead, right_of(way), settings.balance_width_max * _SLANT)
        line = flat(cut.middle - position).normalized() if cut else way
        facing = 1.0 if state.strafes else max(0.0, heading(state.yaw).dot(way))
        speed, most = max(0.0, self.drive.dot(line)), wanted.length * facing
        if settings.acceleration and not state.held.jump:
            room = (
                stopping_distance(speed, settings.acceleration) + _SHORT_OF_AN_END * settings.size
            )
            if not context.strips.bridged_ground(position + way * room):  # an end, or a corner
                most = min(most, _AT_A_CORNER * settings.size)
        speed = smoothed_speed(settings, speed, most)
        return mode.moved(context, state, line * speed, turned(settings, state, way))

    def _coasting(
        self, context: CharacterContext, position: Vector, axis: Vector, way: Vector | None
    ) -> Vector:
        """With Acceleration, a body that is let go or sent back brakes along the top first."""
        settings, drive = context.settings, axis * self.drive.dot(axis)
        is_slow = drive.length < NUDGE * settings.size
        if not settings.acceleration or is_slow or (way and angle_between(way, drive) < _BACK):
            return ZERO
        onward = drive.normalized()
        if not context.strips.ground(position + onward * (_SHORT_OF_AN_END * settings.size)):
            return ZERO
        return onward * smoothed_speed(settings, drive.length, 0.0)

    def _steps_off(self, context: CharacterContext, state: State, wanted: Vector) -> bool:
        """Only where it is pushed at ground that is near enough to jump down to without a press."""
        settings, step, way = context.settings, context.capsule.highest_step, wanted.normalized()
        is_faced = state.strafes or angle_between(heading(state.yaw), wanted) < _FACED
        if wanted.length < settings.walk_speed / 2 or not is_faced:
            return False
        edge = context.strips.extent(
            state.position, way, tuning(settings).balance_width_max * _SLANT
        )
        if math.isinf(edge):
            return False
        depth = (
            step + max(settings.auto_drop_height, settings.edge_drop) + context.capsule.tolerance
        )
        spots = (
            state.position + way * (edge + each * settings.size) + UP * step for each in _STEP_OFF
        )
        return all(context.capsule.walkable_ground(spot, depth) for spot in spots)

    def locomotion(self, context: CharacterContext) -> Locomotion:
        return self._gaits(context, self.action.clip_for(0.0))

    def _gaits(self, context: CharacterContext, idle: Clip) -> Locomotion:
        walk = context.character.gaits[slots.BALANCE_WALK.id]
        return context.character.cache.get(one_cycle, context.character.skeleton, idle, walk)

    def pose_request(self, context: CharacterContext, state: State) -> PoseRequest:
        gaits = self.locomotion(context)
        if abs(heading(state.yaw).dot(self.axis)) < math.cos(_ACROSS):
            gaits = self._gaits(context, context.character.gaits[slots.BALANCE_ACROSS.id])
        return stride_request(gaits, state, Feet.STRIDING)._replace(
            blend_time=self.action.blend_time
        )


def _arcs_ahead(context: CharacterContext, position: Vector, wanted: Vector) -> list[Arc]:
    """From where the edge guard stops a body, a wide beam may show only from a step further on."""
    arcs = context.strips.arcs(position)
    if not wanted.length or any(arc.is_arm or arc.angle == math.tau for arc in arcs):
        return arcs
    further = context.strips.arcs(
        position + wanted.normalized() * (_STEP_ON * context.settings.size)
    )
    return further if len(further) > 1 else arcs


def _way_on(
    context: CharacterContext, position: Vector, arcs: list[Arc], wanted: Vector
) -> Vector | None:
    """The arm that the stick asks for. Near an end, the last arm leads on backwards."""
    settings, arms = tuning(context.settings), [arc.direction for arc in arcs if arc.is_arm]
    if wanted.length < NUDGE * settings.size:
        return None
    ends = [
        -arm
        for arm in arms
        if context.strips.ground(position - arm * (_SHORT_OF_AN_END * settings.size))
    ]
    for ways in (arms, ends):
        way = min(ways, key=lambda each: angle_between(each, wanted), default=None)
        if way and angle_between(way, wanted) <= settings.balance_angle:
            return way
    return None


def _axis(
    context: CharacterContext, position: Vector, arcs: list[Arc], wanted: Vector, way: Vector | None
) -> Vector | None:
    """The way in which the thin top runs; None if the body has come to open ground."""
    strips, widest = context.strips, tuning(context.settings).balance_width_max * _SLANT
    arms = [way] * (way is not None) + [arc.direction for arc in arcs if arc.is_arm]
    here = (arm for arm in arms if arm and strips.section(position, right_of(arm), widest))
    if axis := next(here, None):
        return axis
    if any(not arc.is_arm for arc in arcs):
        return way if way and _leads_out(arcs, wanted, way) else None
    ring = RING * context.settings.size
    return next(
        (
            arm
            for arm in arms
            if arm and strips.section(position + arm * ring, right_of(arm), widest)
        ),
        None,
    )


def _leads_out(arcs: list[Arc], wanted: Vector, arm: Vector) -> bool:
    """Whether the stick points along an arm, and not over the open ground beside it."""
    is_open = any(not a.is_arm and angle_between(a.direction, wanted) < a.angle / 2 for a in arcs)
    return not is_open and angle_between(arm, wanted) <= _ENTRY_ANGLE


def _centring(context: CharacterContext, position: Vector, axis: Vector) -> Vector:
    """The velocity that brings a standing body back over the line."""
    settings = tuning(context.settings)
    cut = context.strips.section(position, right_of(axis), settings.balance_width_max * _SLANT)
    away = flat(cut.middle - position) if cut else ZERO
    return away / _CENTRING_SECONDS if away.length > _CENTRED * settings.size else ZERO


class Balance(Narrow):
    id = BALANCE
    description = "Walking on a thin top; the clip is the loop that plays while standing still"
    clip_slots = (slots.BALANCE_IDLE, slots.BALANCE_WALK, slots.BALANCE_ACROSS)
    hints = (KeyHint(BALANCE, "Jump", "jump"), KeyHint(BALANCE, "Hang", "drop"))
    title = "Beam"

    def speed(self, settings: Settings) -> float:
        return tuning(settings).balance_speed

    def widths(self, settings: Settings) -> tuple[float, float]:
        return settings.balance_width_min, tuning(settings).balance_width_max

    def mode_for(self, situation: Situation, action: Action) -> Balancing | None:
        context, state, wanted = situation.context, situation.state, situation.wanted
        arcs, widths = _arcs_ahead(context, state.position, wanted), self.widths(context.settings)
        cut = self._cut(context, state.position, arcs)
        way = None if cut else _way_on(context, state.position, arcs, wanted)
        if way and _leads_out(arcs, wanted, way):
            cut = context.strips.thin_top(state.position, way, widths, ahead=True)
        assert state.mode.contact is not None
        return cut and Balancing(
            state.mode.contact, state.mode.drive, action=action, axis=right_of(cut.across)
        )

    def line_at(self, context: CharacterContext, position: Vector) -> Vector | None:
        arcs, widths = context.strips.arcs(position), self.widths(context.settings)
        if (cut := self._cut(context, position, arcs)) is None:
            return None
        is_here = flat(cut.middle - position).length <= widths[1]
        return cut.middle if is_here else position

    def _cut(self, context: CharacterContext, position: Vector, arcs: list[Arc]) -> Section | None:
        """Across the top under the feet. A corner is wide, so one of its arms stands for it."""
        arms, widths = [arc.direction for arc in arcs if arc.is_arm], self.widths(context.settings)
        if len(arcs) == len(arms) == 1 and not context.strips.thin_top(
            position, arms[0], widths, True
        ):
            return None  # the tip of a roof's corner is thin too
        places = (False, True) if len(arms) == len(arcs) > 1 else (False,)
        cuts = (
            context.strips.thin_top(position, arm, widths, each) for each in places for arm in arms
        )
        return next(filter(None, cuts), None)

    def blocks(self, width: float, along: tuple[float, float], size: float) -> tuple[Block, ...]:
        return (Block(along, ((DECK - _BEAM) * size, DECK * size), (-width / 2, width / 2)),)
