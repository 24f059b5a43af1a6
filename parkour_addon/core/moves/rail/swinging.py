"""One step on a bar or a rope."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from mathutils import Vector

from ...collision.protocol import Collider
from ...features.rail_rules import Stretch
from ...features.rail_tops import RailTop
from ...features.rails import RailKind
from ...geometry import (
    DOWN,
    NEGLIGIBLE,
    ZERO,
    angle_between,
    clamp,
    flat,
    heading,
    limited_turn,
    progress,
    yaw_of,
)
from ...sim.context import CharacterContext
from ...sim.frame import Swing
from ...sim.inputs import DEAD_ZONE, STEP, has_run_out, stick_of
from ...sim.move import begin
from ...sim.state import Start, State
from ...sim.steering import wanted_velocity
from ...sim.strokes import Stroke
from .hops import Origin, hop, next_bar
from .mode import OnRail, action_on
from .pendulum import Pendulum
from .reaching import reach_for
from .release import HIGHEST_SWING, SLIP_STEPS, Throw, aimed, planned_release, wound_up
from .settings import tuning
from .tops import up_by_the_top
from .upright import stepped_off

_PUMP = 0.25  # of gravity: what the stick adds to a swing that goes its way
_SLANT = 0.5  # the least share of the stick that counts, along a bar or across it
_WIDEST_CATCH = math.radians(35.0)  # from straight down
_REBOUND = 0.2  # of its speed, of a swing that meets something
_STEADYING = 0.06  # of its speed in each step: a climber's swing dies down
_CALM = 0.06  # metres at size 1: the height of a swing in which the hands can still move
_TOES, _TOES_AHEAD, _TOES_DOWN = 0.06, 0.28, 0.55  # metres at size 1: a radius, from the hips
_ROPE_TURN = math.radians(180.0)  # a second
_TURN_SECONDS = 0.6  # round on a bar
_OFF_COURSE = 0.2  # metres at size 1: a swing this far from its plan has met something
_LOOKS_EVERY = 6  # steps, for a target while Jump is only held


class Leaving(NamedTuple):
    way: Vector
    steps: int  # of winding up
    throw: Throw | None  # that follows, if the jump is aimed
    stroke: Stroke | None = None  # of the feet from the pivot, once the throw has begun
    time: float = 0.0  # into it


@dataclass(frozen=True)
class Swinging(OnRail):
    pendulum: Pendulum = Pendulum()  # noqa: RUF009  (it is immutable)
    leaving: Leaving | None = None
    looked: int = 0  # steps for which Jump has been held

    @property
    def is_rope(self) -> bool:
        return self.rail.kind is RailKind.ROPE

    @property
    def feet(self) -> Vector:
        if self.leaving and self.leaving.stroke:
            return self.grip.pivot + self.leaving.stroke.at(self.leaving.time)
        return self.grip.feet

    @property
    def is_still(self) -> bool:
        return not self.is_rope or not self.pendulum.velocity.length

    @property
    def swing(self) -> Swing | None:  # type: ignore[override]
        return Swing(self.rail.id, self.grip.pivot, self.grip.tilt) if self.is_rope else None

    def unseen(self, context: CharacterContext) -> Collider | None:
        """A rope collides where it hung, and the limbs must not shy from that place."""
        if not self.is_rope:
            return None
        rope = context.rails.now(self.rail)
        touch = context.world.trees.nearest(rope.at(self.grip.along), self.grip.size)
        return touch.collider if touch and rope.touches(touch.point) else None

    def entered(self, context: CharacterContext, hips: Vector, velocity: Vector) -> Self:
        """It passes the bottom at the speed that it has across the bar, or towards the rope."""
        grip, gravity = self.grip, context.settings.gravity
        onward = flat(velocity) if self.is_rope else grip.normal * velocity.dot(grip.normal)
        if onward.length < NEGLIGIBLE:
            return self
        way, behind = onward.normalized(), (grip.hips - hips).dot(onward.normalized())
        angle = 0.0 if self.is_rope else clamp(behind / grip.swing_length, 0.0, _WIDEST_CATCH)
        direction = DOWN * math.cos(angle) - way * math.sin(angle)
        tangent = way * math.cos(angle) + DOWN * math.sin(angle)
        pendulum = Pendulum(direction, tangent * onward.length)
        highest = min(onward.length_squared / (2 * gravity), HIGHEST_SWING * grip.size)
        return self._with(pendulum.capped(grip.swing_length, gravity, highest))

    def coasted(self, context: CharacterContext, push: Vector = ZERO) -> Self:
        grip = self.grip
        pendulum = self.pendulum.stepped(grip.swing_length, context.settings.gravity, push)
        if not self.is_rope:
            pendulum = pendulum.about(flat(grip.rail.tangent(grip.along)).normalized())
        swung = self._with(pendulum)
        if pendulum.direction != self.pendulum.direction and self._meets(context, swung):
            return self._with(Pendulum(self.pendulum.direction, pendulum.velocity * -_REBOUND))
        return swung

    def _meets(self, context: CharacterContext, swung: "Swinging") -> bool:
        """A body that touches something already can always swing back down."""
        is_rising = swung.pendulum.direction.z > self.pendulum.direction.z
        return is_rising and bool(context.rails.blocker(swung.grip) or swung._stubs(context))

    def _stubs(self, context: CharacterContext) -> bool:
        """Whether the feet on a rope, which are ahead of the body, meet a wall."""
        grip = self.grip
        if not self.is_rope:
            return False
        toes = grip.hips + grip.tilt @ ((DOWN * _TOES_DOWN - grip.normal * _TOES_AHEAD) * grip.size)
        spots = (touch.point for touch in context.world.overlap(toes, _TOES * grip.size))
        is_floor = context.capsule.can_stand_on
        return any(
            not (grip.rail.touches(at) or is_floor((toes - at).normalized())) for at in spots
        )

    def _with(self, pendulum: Pendulum) -> Self:
        return replace(self, pendulum=pendulum, grip=self.grip._replace(tilt=pendulum.tilt))

    def controlled(self, context: CharacterContext, state: State, stretch: Stretch) -> State:
        if state.presses.drop:
            return self.let_go(context, state, state.velocity)
        if self.leaving:
            return self._winding_up(context, state, self.leaving)
        settings, wanted = context.settings, wanted_velocity(context.settings, state)
        is_pushed = state.goal or math.hypot(*state.held.move) > DEAD_ZONE
        way = wanted.normalized() if is_pushed else ZERO
        is_held = state.held.jump and not self.looked % _LOOKS_EVERY
        mode = replace(self, looked=self.looked + 1 if state.held.jump else 0)
        jumps = state.jump_wait > 0.0 or (is_held and way.length)
        if jumps and (left := mode._jumped(context, state, way)):
            return left
        highest = HIGHEST_SWING * settings.size
        if self.is_rope:
            return mode._on_a_rope(context, state, stretch, way, highest)
        return mode._on_a_bar(context, state, stretch, way, highest)

    def _pumped(self, context: CharacterContext, way: Vector, highest: float) -> Self:
        gravity, pendulum, length = context.settings.gravity, self.pendulum, self.grip.swing_length
        helps = pendulum.velocity.dot(way) >= 0.0 and pendulum.highest(length, gravity) < highest
        return self.coasted(context, way * (gravity * _PUMP * helps))

    def _steadied(self) -> Self:
        return self._with(
            self.pendulum._replace(velocity=self.pendulum.velocity * (1 - _STEADYING))
        )

    def is_calm(self, context: CharacterContext) -> bool:
        highest = self.pendulum.highest(self.grip.swing_length, context.settings.gravity)
        return highest < _CALM * self.grip.size

    def _on_a_bar(
        self, context: CharacterContext, state: State, stretch: Stretch, way: Vector, highest: float
    ) -> State:
        grip, settings = self.grip, tuning(context.settings)
        onward, across = way.dot(grip.rail.tangent(grip.along)), way.dot(grip.normal)
        goes_along = abs(onward) > abs(across)
        is_at_the_end = (
            abs((stretch.high if onward > 0.0 else stretch.low) - grip.along) < NEGLIGIBLE
        )
        origin, reaches = Origin(grip.at(grip.along), self.rail), is_at_the_end or not goes_along
        if way.length and reaches and (start := next_bar(context, state, origin, way)):
            return begin(context, start)
        if not goes_along:
            push = grip.normal * math.copysign(abs(across) > _SLANT, across)
            return self.climbed(context, 0.0, stretch)._pumped(context, push, highest).placed(state)
        speed = math.copysign(settings.bar_speed, onward) * self.is_calm(context)
        mode = self._steadied().climbed(context, speed, stretch)
        facing = context.rails.grip(self.rail, mode.grip.along, -grip.normal).normal
        return replace(mode, grip=mode.grip._replace(normal=facing)).coasted(context).placed(state)

    def _on_a_rope(
        self, context: CharacterContext, state: State, stretch: Stretch, way: Vector, highest: float
    ) -> State:
        """The stick climbs and turns. With Shift, it pumps."""
        right, up = (0, 0) if state.held.shift else stick_of(state.held)
        if not (right or up):
            push = way * any(state.held.move)
            mode = self.climbed(context, 0.0, stretch)._turned(context, push)
            return mode._pumped(context, push, highest).placed(state)
        if self.is_calm(context):
            outcome = up_by_the_top(context, state, self, stretch) if up > 0 else None
            if isinstance(outcome, Start):
                return begin(context, outcome)
            if up < 0 and (down := stepped_off(context, state, self, stretch)):
                return down
        top = context.rails.top(self.rail, stretch)
        if isinstance(top, RailTop):
            stretch = stretch._replace(high=max(top.along, self.grip.along))
        mode = self.climbed(context, tuning(context.settings).rope_speed * up, stretch)
        if mode.grip.along != self.grip.along and context.rails.blocker(mode.grip):
            mode = self._turned(context, self.grip.normal, is_forced=True)
        elif right:
            mode = mode._turned(context, heading(self.grip.yaw - right))
        # At an end there is nothing left to do but to get off, which a swing would hold up.
        return (mode if mode.speed else mode._steadied()).coasted(context).placed(state)

    def _turned(self, context: CharacterContext, way: Vector, is_forced: bool = False) -> Self:
        """Round a rope, towards `way`."""
        if not (self.is_rope and way.length):
            return self
        grip, most = self.grip, _ROPE_TURN * STEP
        yaw = grip.yaw + (most if is_forced else limited_turn(grip.yaw, yaw_of(way), most))
        grip = grip._replace(normal=-heading(yaw))
        return replace(self, grip=grip) if is_forced or not context.rails.blocker(grip) else self

    def _jumped(self, context: CharacterContext, state: State, way: Vector) -> State | None:
        """Holding Jump takes only what it is aimed at. A fresh press lets go in any case."""
        grip, is_pressed = self.grip, state.jump_wait > 0.0
        origin = Origin(context.network.position(context.world, self.station), self.rail)
        if way.length and isinstance(start := hop(context, state, origin, way), Start):
            return begin(context, start)
        if not self.is_rope:
            if (across := way.dot(grip.normal)) > _SLANT:
                return self._turned_round(context, state)
            if way.length and across > -_SLANT and not is_pressed:
                return None
        is_steered = bool(way.length)
        way = way if self.is_rope and is_steered else -grip.normal
        steps, throw = planned_release(context, self.rail, grip, self.pendulum, way)
        if not (throw or is_pressed):
            return None
        if not (throw or is_steered):
            return self.let_go(context, state, state.velocity).with_event("jump")
        return self._winding_up(context, state._replace(jump_wait=0.0), Leaving(way, steps, throw))

    def _turned_round(self, context: CharacterContext, state: State) -> State:
        if not self.is_calm(context):
            state = state._replace(jump_wait=context.settings.jump_buffer * (state.jump_wait > 0.0))
            return replace(self, looked=0)._steadied().coasted(context).placed(state)
        goal = replace(self, grip=self.grip._replace(normal=-self.grip.normal)).placed(state)
        action, goal = action_on(context, self.rail), goal._replace(velocity=state.velocity)
        turn = reach_for(context, state, goal, action, _TURN_SECONDS)
        return turn.state.mode.step(context, turn.state._replace(started=turn))

    def _winding_up(self, context: CharacterContext, state: State, leaving: Leaving) -> State:
        way, grip, throw = leaving.way, self.grip, leaving.throw
        if leaving.steps > 0:
            push = wound_up(context, grip, self.pendulum, way)
            slip = progress(leaving.steps - 1, SLIP_STEPS, 0) * (not (self.is_rope or throw))
            mode = replace(self, leaving=leaving._replace(steps=leaving.steps - 1), slide=slip)
            return mode._turned(context, way).coasted(context, push).placed(state)
        if throw and not has_run_out(leaving.time, throw.seconds):
            left = (grip._replace(tilt=throw.tilt).feet - state.position).length
            if left <= throw.length + _OFF_COURSE * grip.size:
                return self._thrown(context, state, leaving, throw)
        if aim := aimed(context, self.rail, grip, way, throw.limit if throw else math.inf):
            return self.let_go(context, state, *aim).with_event("jump")
        is_on_its_way = angle_between(flat(self.pendulum.velocity), way) < math.pi / 2
        if throw or not is_on_its_way:  # something has stopped the swing
            return replace(self, leaving=None, looked=1, slide=0.0).coasted(context).placed(state)
        return self.let_go(context, state, state.velocity).with_event("jump")

    def _thrown(
        self, context: CharacterContext, state: State, leaving: Leaving, throw: Throw
    ) -> State:
        """One step of the throw. The swing follows the body, and the arms give or pull."""
        pivot, end = self.grip.pivot, self.grip._replace(tilt=throw.tilt).feet
        velocity = self.pendulum.velocity
        stroke = leaving.stroke or Stroke.between(
            state.position - pivot, velocity, end - pivot, throw.velocity, throw.seconds
        )
        time = leaving.time + STEP
        before, left = ((stroke.end - stroke.at(each)).length for each in (leaving.time, time))
        tilt = self.grip.tilt.slerp(throw.tilt, clamp(1.0 - left / (before or 1.0), 0.0, 1.0))
        direction, speed = tilt @ DOWN, (stroke.at(time) - stroke.at(leaving.time)) / STEP
        mode = self._with(Pendulum(direction, speed - direction * speed.dot(direction)))
        slip = progress(throw.seconds - time, SLIP_STEPS * STEP, 0.0) * (not self.is_rope)
        leaving = leaving._replace(stroke=stroke, time=time)
        return replace(mode, leaving=leaving, slide=slip).placed(state)
