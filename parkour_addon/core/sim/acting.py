"""The mode that plays a fitted path. Input does not steer it."""

import math
from dataclasses import dataclass, field, replace

from mathutils import Quaternion, Vector

from ..animation.clip import Clip
from ..animation.humanoid import HANDS, HEAD
from ..animation.matching import Moment
from ..animation.pose import Pose
from ..collision.protocol import Collider
from ..geometry import FORWARD, ZERO, Placement, flat, shortest_turn, yaw_rotation
from .actions import Action, Stance
from .context import CharacterContext
from .frame import Contact
from .inputs import STEP, has_run_out
from .mode import ACTION, Course, Mode, Pinning, PoseRequest
from .moving_base import is_swallowed, on_its_base
from .plan import Plan
from .state import RESPAWN, Start, State
from .stride import back_on_foot
from .variety import counted, variation

_HEAD_TURN, _ARM_SWING = math.radians(12.0), math.radians(14.0)  # the most that repeats differ by


@dataclass(frozen=True)
class Acting(Mode):
    """It ends on the ground, or falls. A move that ends otherwise overrides `handed_over`."""

    activity = ACTION
    plan: Plan
    time: float = field(default=0.0, kw_only=True)
    flair: float = field(default=0.0, kw_only=True)  # how this repeat differs, from -1 to 1

    @property
    def action(self) -> Action:  # type: ignore[override]
        return self.plan.action

    @property
    def stance(self) -> Stance:  # type: ignore[override]
        return self.plan.action.stance

    @property
    def base(self) -> Collider | None:
        return self.plan.anchor.collider

    @property
    def fitted(self) -> Plan:
        return self.plan

    def start_from(self, state: State) -> Start:
        state, repeat = counted(state, self.action.name)
        mode = replace(self, flair=variation(repeat))
        return Start(self.action.trigger, state._replace(mode=mode, refusal=None), self.action)

    def step(self, context: CharacterContext, state: State) -> State:
        time, placement = self.time + STEP, self.plan.anchor.placement(context.world)
        moment = self.plan.path.at(time)
        position = placement.to_world(moment.root)
        yaw = placement.yaw + moment.yaw + moment.twist
        look = state.look_after(shortest_turn(state.yaw, yaw))
        return state._replace(
            position=position,
            yaw=yaw,
            look=look,
            velocity=(position - state.position) / STEP,
            mode=replace(self, time=time),
        )

    def finished(self, context: CharacterContext, state: State) -> State | None:
        if not has_run_out(self.time, self.plan.path.duration):
            return None
        turn = yaw_rotation(self.plan.anchor.placement(context.world).yaw)
        state = self.handed_over(context, state._replace(velocity=turn @ self.plan.exit_velocity))
        is_lost = context.world.has_movers and is_swallowed(context, state)
        return state.with_event(RESPAWN) if is_lost else state

    def handed_over(self, context: CharacterContext, state: State) -> State:
        """The state in the next mode. Its velocity is the one that the move ends with."""
        if contact := context.capsule.support(state.position, state.position.z):
            state = back_on_foot(context, state, contact, self.action, self.plan.clip)
            leaving = self.plan.path.exit_velocity
            return (
                state._replace(stride=state.stride._replace(rise=leaving.z)) if leaving else state
            )
        velocity = flat(state.velocity)
        return state._replace(mode=context.moves.falling(velocity, velocity, False))

    def skipped(self, context: CharacterContext, state: State) -> tuple[State, float]:
        seconds = max(0.0, self.plan.path.duration - STEP - self.time)
        return state._replace(mode=replace(self, time=self.time + seconds)), seconds

    def carried(self, context: CharacterContext, state: State) -> State:
        return on_its_base(context, state)

    def node(self) -> None:
        return None

    def pose_request(self, context: CharacterContext, state: State) -> PoseRequest:
        plan, moment = self.plan, self.plan.path.at(self.time)
        placement = plan.anchor.placement(context.world)
        held = (pin for pin in plan.pins if pin.holds(self.time))
        return PoseRequest(
            plan,
            plan.blend_time,
            lambda _: self.pose_at(context, moment),
            pinning=Pinning(plan.pins, moment.root, moment.yaw + moment.twist, self.time),
            contacts=tuple(Contact(pin.limb.name, placement.to_world(pin.point)) for pin in held),
            course=self._course(placement) if self.time <= STEP else None,
        )

    def _course(self, placement: Placement) -> Course:
        path, turn = self.plan.path, yaw_rotation(placement.yaw)
        entry = path.entry and (placement.to_world(path.entry[0]), turn @ path.entry[1])
        return Course(
            path.beat_times, path.flights, entry, path.duration if path.flies_on else None
        )

    def pose_at(self, context: CharacterContext, moment: Moment) -> Pose:
        hips: Vector = yaw_rotation(-moment.yaw) @ (moment.hips - moment.root)
        pose = self.plan.clip.sample(moment.clip_time)._replace(hips=hips)
        if self.flair:
            swell = math.sin(math.pi * self.time / self.plan.path.duration) ** 2
            pose = _with_flair(pose, self.plan.clip, self.flair * swell)
        return pose.placed(ZERO, yaw_rotation(-moment.twist)) if moment.twist else pose


def _with_flair(pose: Pose, clip: Clip, amount: float) -> Pose:
    """Only the head and the arms that are never planted vary, so the fit still holds."""
    rotations, planted = list(pose.rotations), {plant.limb for plant in clip.plants}
    rotations[HEAD] = yaw_rotation(_HEAD_TURN * amount) @ rotations[HEAD]
    for arm in (each for each in HANDS if each not in planted):
        swing = Quaternion(FORWARD, _ARM_SWING * amount * arm.sign)
        rotations[arm.upper] = swing @ rotations[arm.upper]
    return pose._replace(rotations=tuple(rotations))
