"""Hanging still, and the fitted moves that begin or end in a hang."""

from dataclasses import dataclass, replace

from ...animation.matching import Moment
from ...animation.pose import Pose
from ...collision.protocol import Collider
from ...features.hang import Hang
from ...features.network import Direction
from ...geometry import ZERO, Placement, ease, flat, progress, yaw_rotation
from ...refusal import Refusal
from ...sim.acting import Acting
from ...sim.context import CharacterContext
from ...sim.frame import Contact
from ...sim.inputs import STEP, Inputs, has_run_out, stick_of
from ...sim.mode import HANG, Course, Mode, NavNode, Pinning, PoseRequest
from ...sim.move import Cue, Situation, begin
from ...sim.moving_base import is_disturbed, on_its_base
from ...sim.state import Start, State
from ..air.mode import Airborne
from ..air.take_off import launched
from . import slots
from .pose import (
    hang_pins,
    hang_position,
    holds_of,
    leaning,
    open_hands,
    placement_of,
    resting_pose,
    with_feet_free,
)

_SQUEEZE = 0.8  # of its size: a part of the body with less room than this is in the way
_LEANING_HIPS = (0.35, -0.3)  # metres at size 1 over the hands: from no lean to all of it
_SAG_SECONDS = 0.45  # a body sinks slowly into a hang


@dataclass(frozen=True)
class Hanging(Mode):
    activity = HANG
    point: int  # in the network
    hang: Hang
    pause: float = 0.0  # seconds for which up does not count, if it was held on arriving

    @property
    def base(self) -> Collider | None:
        return self.hang.point.carrier

    @property
    def wall_yaw(self) -> float:
        return self.hang.yaw

    def direction(self, inputs: Inputs) -> Direction:
        """In which the player wants to climb."""
        right, up = stick_of(inputs)
        return (right, 0) if up > 0 and not has_run_out(0.0, self.pause) else (right, up)

    def step(self, context: CharacterContext, state: State) -> State:
        mode = self
        if self.pause:
            is_held = replace(self, pause=0.0).direction(state.held)[1] > 0
            mode = replace(self, pause=max(0.0, self.pause - STEP) if is_held else 0.0)
        state = state._replace(mode=mode, velocity=ZERO)
        if state.presses.drop or self._is_scraped_off(context, state):
            state = state._replace(released=(self.point, context.settings.regrab_delay))
            outcome = Situation(context, state).choose(Cue.LET_GO)
        elif any(mode.direction(state.held)) or state.presses.dodge:
            outcome = Situation(context, state).choose(Cue.CLIMB)
        else:
            return state
        if isinstance(outcome, Start):
            return begin(context, outcome)
        return state._replace(refusal=outcome)

    def _is_scraped_off(self, context: CharacterContext, state: State) -> bool:
        """Something has moved into the body, or its hold has carried it into something."""
        if not (context.world.has_movers and is_disturbed(context, state)):
            return False
        nearest = context.world.trees.nearest
        return any(nearest(centre, radius * _SQUEEZE) for centre, radius in self.hang.spheres())

    def carried(self, context: CharacterContext, state: State) -> State:
        if (state := on_its_base(context, state)).carried is None:
            return state
        mode = self.at_its_point(context)
        return state._replace(mode=mode, position=hang_position(context, mode.hang))

    def at_its_point(self, context: CharacterContext) -> "Hanging":
        """The same hang, where its point is now."""
        if self.base is None:
            return self
        return replace(self, hang=self.hang.moved_to(context.network.points[self.point]))

    def node(self) -> NavNode:
        return NavNode.at(self.hang.point, self.point)

    def pose_request(self, context: CharacterContext, state: State) -> PoseRequest:
        hang, character, frame = self.hang, context.character, placement_of(self.hang)
        clip = character.gaits[(slots.HANG_FREE if hang.freedom else slots.HANG_BRACED).id]
        root = frame.to_local(state.position)

        def pose_at(clock: float) -> Pose:
            pose = resting_pose(clip, character.skeleton, hang, clock)
            return pose._replace(hips=pose.hips - root)

        return PoseRequest(
            HANG,
            _SAG_SECONDS,
            pose_at,
            pinning=Pinning(hang_pins(hang), root),
            contacts=tuple(Contact(limb.name, at.copy()) for limb, at in holds_of(hang).items()),
        )


@dataclass(frozen=True)
class Climbing(Acting):
    arrival: Hanging | None
    has_lip: bool  # for the fingers to close over
    flight: Airborne | None = None  # that follows, if it is more than letting go
    lean: float = 0.0  # of its hang. It wears off as the hips rise past the hands.

    @property
    def wall_yaw(self) -> float | None:
        return self.arrival.wall_yaw if self.arrival else None

    def step(self, context: CharacterContext, state: State) -> State:
        if self.arrival and state.jump_wait > 0.0:  # a press waits until the hands are on
            state = state._replace(jump_wait=max(state.jump_wait, context.settings.jump_buffer))
        return super().step(context, state)

    def handed_over(self, context: CharacterContext, state: State) -> State:
        if self.arrival:
            return state._replace(mode=self.arrival.at_its_point(context))
        if self.flight:
            return launched(context, state, self.plan, self.flight)
        if not state.velocity.z:
            return super().handed_over(context, state)
        velocity = flat(state.velocity)
        return state._replace(mode=Airborne(velocity, velocity, lands_heavily=True))

    def _course(self, placement: Placement) -> Course:
        """The path does not know where a lean puts the centre of mass."""
        course = super()._course(placement)
        return course._replace(entry=None) if self.lean else course

    def pose_at(self, context: CharacterContext, moment: Moment) -> Pose:
        pose, character = super().pose_at(context, moment), context.character
        free = character.gaits[slots.HANG_FREE.id].poses[0]
        pose = with_feet_free(pose, free, character.skeleton, moment.freedom)
        if self.lean:
            share = ease(progress(moment.hips.z / context.settings.size, *_LEANING_HIPS))
            frame = Placement(moment.root, moment.yaw + moment.twist)
            pose = pose.placed(frame.origin, yaw_rotation(frame.yaw))
            pose = leaning(pose, ZERO, self.lean * share)
            pose = pose.placed(frame.to_local(ZERO), yaw_rotation(-frame.yaw))
        return open_hands(pose, self.has_lip)


def holding(context: CharacterContext, point: int, state: State) -> State | Refusal:
    """`state`, put on a point of the network however that is reached."""
    hang = context.climbing.hang(context.network.points[point])
    if isinstance(hang, Refusal):
        return hang
    look = state.look._replace(yaw=hang.yaw)
    return State(hang_position(context, hang), hang.yaw, Hanging(point, hang), look)
