"""One step on a wall, and the flight that follows it. Both count as being in the air."""

from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, NamedTuple, cast

from mathutils import Vector

from ...collision.protocol import Collider
from ...geometry import ZERO, flat, limited_turn, yaw_of, yaw_rotation
from ...sim.actions import Action
from ...sim.context import CharacterContext
from ...sim.inputs import STEP, has_run_out
from ...sim.mode import AIR, Pinning, PoseRequest
from ...sim.move import Cue, Situation, begin
from ...sim.moving_base import on_its_base, velocity_at
from ...sim.state import Start, State
from ...sim.travel import after_moving
from ..air.mode import Airborne
from .faces import Face
from .plan import Steps, WallPlan, carried_centre, hung
from .settings import tuning

WALL_RUN = "WALL_RUN"  # `frame.mode`
LET_GO_SECONDS = 0.15  # Jump may be up for this long, so that it can be pressed afresh on the wall
_BLOCKED = 0.06  # metres at size 1 from its path: something has stopped the body
_FLIGHT_BLEND_SECONDS = 0.12


class Used(NamedTuple):
    """What has been done on walls since the body last stood or hung."""

    walls: tuple[Face, ...] = ()  # both ends of each run
    jumps: int = 0
    take_off: float | None = None  # the height of the last wall jump, until a run follows it


_NOTHING = Used()


@dataclass(frozen=True, kw_only=True)
class OffTheWall(Airborne):
    used: Used
    kick: WallPlan | None = None  # the wall jump whose clip is still playing

    @property
    def action(self) -> Action | None:  # type: ignore[override]
        return self.kick.action if self.kick else None

    def step(self, context: CharacterContext, state: State) -> State:
        after = super().step(context, state)
        if self.kick is None or type(after.mode) is not OffTheWall:
            return after
        if has_run_out(self._clip_time(self.kick), self.kick.clip.duration):
            return after._replace(mode=replace(after.mode, kick=None))
        # In first person the eyes are the player's, unless the hands have to find a hold.
        if state.strafes and self.bound_for is None:
            return after
        most = context.settings.turn_speed * STEP
        yaw = state.yaw + limited_turn(state.yaw, yaw_of(self.momentum), most)
        look = after.look._replace(yaw=yaw) if state.strafes else after.look
        return after._replace(yaw=yaw, look=look)

    def _fly(self, context: CharacterContext, state: State, wanted: Vector) -> State:
        """After a wall jump, a stick that is let go counts as pushed the way of the flight."""
        if self.used.take_off is not None and not wanted.length:
            speed = min(self.momentum.length, context.settings.run_speed)
            wanted = self.momentum.normalized() * speed
        return super()._fly(context, state, wanted)

    def skipped(self, context: CharacterContext, state: State) -> tuple[State, float]:
        return (state, 0.0) if self.kick else super().skipped(context, state)

    def pose_request(self, context: CharacterContext, state: State) -> PoseRequest:
        request = super().pose_request(context, state)
        if self.kick is None:
            return request
        centre = carried_centre(context)
        pose = hung(context, self.kick.clip.sample(self._clip_time(self.kick)), centre)
        return request._replace(
            motion=self.kick.clip,
            blend_time=_FLIGHT_BLEND_SECONDS,
            pose_at=lambda _: pose,
            centre=state.position + centre,
        )

    def _clip_time(self, kick: WallPlan) -> float:
        return kick.spots[-1].clip_time + self.time


@dataclass(frozen=True, kw_only=True)
class OnTheWall(Airborne):
    """Follows a plan, which input does not steer, until it ends or something is in the way."""

    plan: WallPlan
    flight: OffTheWall  # that follows
    exit_velocity: Vector  # at the end of the plan, in its anchor's axes
    left_at: float
    index: int = 0
    let_go: float = 0.0  # seconds for which Jump has been up

    needs_jump: ClassVar[bool] = False

    @property
    def name(self) -> str:
        return WALL_RUN

    @property
    def action(self) -> Action:  # type: ignore[override]
        return self.plan.action

    @property
    def base(self) -> Collider | None:
        return self.plan.anchor.collider

    def start_from(self, state: State) -> Start:
        return Start(self.action.trigger, state._replace(mode=self, refusal=None), self.action)

    def offer(self, context: CharacterContext, state: State) -> Start | None:
        """The move that takes over: a catch, a mantle or a wall jump."""
        return Situation(context, state).start(Cue.IN_THE_AIR)

    def step(self, context: CharacterContext, state: State) -> State:
        if self.index and (start := self.offer(context, state)):
            return begin(context, start)
        plan, let_go = self.plan, 0.0 if state.held.jump else self.let_go + STEP
        placement = plan.anchor.placement(context.world)
        if self.index == len(plan.spots) - 1:
            velocity = yaw_rotation(placement.yaw) @ self.exit_velocity
            state = self._left(context, state._replace(velocity=velocity), self.flight)
            return state.mode.step(context, state)
        spot = plan.spots[self.index + 1]
        target = placement.to_world(plan.local(spot.feet))
        moved = context.capsule.fly(state.position, target - state.position)
        yaw = state.look.yaw if state.strafes else placement.yaw + spot.yaw
        state = after_moving(state, moved)._replace(yaw=yaw)
        if moved.contact:
            return self.land(context, state, moved.contact)
        is_blocked = (moved.position - target).length > _BLOCKED * context.settings.size
        if is_blocked or (self.needs_jump and has_run_out(let_go, LET_GO_SECONDS)):
            return self._left(context, state, OffTheWall(ZERO, ZERO, used=self.flight.used))
        mode = replace(self, index=self.index + 1, time=self.time + STEP, let_go=let_go)
        return state._replace(mode=mode)

    def _left(self, context: CharacterContext, state: State, flight: OffTheWall) -> State:
        """A fall is measured from the highest place that was left, so no wall breaks it."""
        velocity, left_at = flat(state.velocity), max(self.left_at, state.position.z)
        homing = flight.homing and flight.homing.corrected(context.world, self.plan.anchor)
        flight = replace(flight, momentum=velocity, drive=velocity, left_at=left_at, homing=homing)
        return state._replace(mode=flight)

    def carried(self, context: CharacterContext, state: State) -> State:
        return on_its_base(context, state)

    def skipped(self, context: CharacterContext, state: State) -> tuple[State, float]:
        return state, 0.0

    def pose_request(self, context: CharacterContext, state: State) -> PoseRequest:
        plan, time = self.plan, self.index * STEP
        placement = plan.anchor.placement(context.world)
        yaw = state.yaw - placement.yaw
        pose = plan.played(self.index).placed(ZERO, yaw_rotation(-yaw))
        return PoseRequest(
            plan,
            plan.blend_time,
            lambda _: pose._replace(hips=carried_centre(context)),
            pinning=Pinning((), placement.to_local(state.position), yaw, time),
            layer=partial(Steps, context, plan),
        )


class RunningAlong(OnTheWall):
    needs_jump = True

    def view_tilt(self, context: CharacterContext) -> Vector:
        turn = yaw_rotation(self.plan.anchor.placement(context.world).yaw)
        outward = turn @ self.plan.spots[self.index].face.outward
        return outward * tuning(context.settings).wall_camera_tilt


class RunningUp(OnTheWall):
    def offer(self, context: CharacterContext, state: State) -> Start | None:
        """The hands take a top or a hold whether or not Jump is still down."""
        start = super().offer(context, state._replace(held=state.held._replace(jump=True)))
        return start and start._replace(state=start.state._replace(held=state.held))


class Kicking(OnTheWall):
    @property
    def name(self) -> str:
        return AIR

    def offer(self, context: CharacterContext, state: State) -> None:
        return None


def flight_of(state: State) -> Airborne:
    """Of a state that offers `Cue.IN_THE_AIR`."""
    return cast(Airborne, state.mode)


def used_by(state: State) -> Used:
    mode = state.mode.flight if isinstance(state.mode, OnTheWall) else state.mode
    return mode.used if isinstance(mode, OffTheWall) else _NOTHING


def left_at(state: State) -> float:
    height = flight_of(state).left_at
    return state.position.z if height is None else height


def velocity_past(context: CharacterContext, state: State, face: Face) -> Vector:
    """The body's, relative to a wall that may move."""
    motion = context.world.last_motion(face.collider)
    own = ZERO if motion is None else velocity_at(context, motion, state.position)
    return state.velocity + state.drift - own
