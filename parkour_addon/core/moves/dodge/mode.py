"""A dodge travels with the capsule, so walls and edges still count."""

from dataclasses import dataclass, replace

from mathutils import Vector

from ...animation.clip import Clip
from ...animation.pose import Pose
from ...collision.capsule import GroundContact
from ...geometry import FORWARD, UP, ZERO, ease, flat, heading, lerp
from ...sim import edge_guard
from ...sim.actions import Action
from ...sim.context import CharacterContext
from ...sim.inputs import STEP, has_run_out
from ...sim.mode import ACTION, PoseRequest
from ...sim.moving_base import CapsuleMode
from ...sim.posing.free_poses import on_the_spot
from ...sim.state import State
from ...sim.steering import turned
from ...sim.stride import back_on_foot
from ...sim.travel import after_moving, fall, find_edges, is_sliding, walk
from ..air.mode import Airborne

_QUICK_TURN = 1.5  # of the turn speed
_DEEPEST_DIVE = 1.5  # of the dive's upward speed: coming down any faster is a fall
# At size 1.
_TUMBLE_REACH = 0.62  # metres ahead of the root
_TUMBLE_HEIGHTS = (0.6, 0.75, 0.9, 1.05, 1.2)  # of the rays that look for a beam as well as a wall


@dataclass(frozen=True)
class Dodging(CapsuleMode):
    activity = ACTION
    action: Action
    contact: GroundContact | None  # None during an opening dive
    drive: Vector
    turns: bool = True  # to face the way of travel
    time: float = 0.0

    @property
    def clip(self) -> Clip:
        return self.action.clip_for(0.0)

    def step(self, context: CharacterContext, state: State) -> State:
        if self.turns:
            state = state._replace(yaw=turned(context.settings, state, self.drive, _QUICK_TURN))
        if self.contact is None:
            return self._dive(context, state)
        edges = find_edges(context, state, self.drive)
        velocity = edge_guard.brake(context.settings, edges, state.position, self.drive)
        moved = walk(context, state, velocity)
        state = after_moving(state, moved)
        if moved.contact is None:
            return state._replace(velocity=velocity, mode=Airborne(velocity, velocity))
        return state._replace(mode=replace(self, contact=moved.contact, time=self.time + STEP))

    def _dive(self, context: CharacterContext, state: State) -> State:
        """The clip waits at its start until the ground is reached."""
        moved, velocity = fall(context, state, self.drive + UP * state.velocity.z)
        slides = is_sliding(moved)
        is_held_up = slides or moved.position == state.position
        state = after_moving(state, moved)._replace(velocity=velocity)
        if moved.contact is None and is_held_up:  # the dive would drive on, up any slope
            return state._replace(mode=Airborne(flat(velocity), self.drive, slides=slides))
        if moved.contact is None and velocity.z < -context.settings.roll_lift * _DEEPEST_DIVE:
            return state._replace(mode=Airborne(self.drive, self.drive))
        return state._replace(mode=replace(self, contact=moved.contact))

    def finished(self, context: CharacterContext, state: State) -> State | None:
        if self.contact is None or not has_run_out(self.time, self.clip.duration):
            return None
        return back_on_foot(context, state, self.contact, self.action, self.clip)

    def skipped(self, context: CharacterContext, state: State) -> tuple[State, float]:
        """A link ends where its flight lands, since the player can choose not to roll on."""
        if self.contact is None:
            return state, 0.0
        landed = context.moves.standing(self.contact, ZERO, context.settings.landing_time)
        return state._replace(mode=landed), 0.0

    def node(self) -> None:
        return None

    def pose_request(self, context: CharacterContext, state: State) -> PoseRequest:
        return PoseRequest(
            self.action, self.action.blend_time, lambda _: self._pose(context, state)
        )

    def _pose(self, context: CharacterContext, state: State) -> Pose:
        """A rolling body is longer than the capsule is wide, so it holds back from a wall."""
        pose, size = on_the_spot(self.clip, self.time), context.settings.size
        reach, facing, capsule = _TUMBLE_REACH * size, heading(state.yaw), context.capsule
        heights = (capsule.step_height * 1.5, *(height * size for height in _TUMBLE_HEIGHTS))
        hits = (capsule.world.ray(state.position + UP * z, facing, reach) for z in heights)
        walls = (hit.distance for hit in hits if hit and not capsule.can_stand_on(hit.normal))
        if (distance := min(walls, default=None)) is None:
            return pose
        # In its last quarter the body is getting up, and needs only half as much room.
        share = lerp(0.5, 1.0, ease(min(1.0, 4.0 * (1.0 - self.time / self.clip.duration))))
        return pose._replace(hips=pose.hips - FORWARD * ((reach - distance) * share))
