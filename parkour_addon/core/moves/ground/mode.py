"""One step on foot, and the order in which it offers the moves a start."""

import math
from dataclasses import dataclass, replace
from functools import partial

from mathutils import Vector

from ...animation.locomotion import Locomotion
from ...collision.capsule import GroundContact
from ...collision.edges import Edge
from ...geometry import ZERO, angle_between, flat, heading
from ...refusal import Rule
from ...sim.context import CharacterContext
from ...sim.inertia import eased
from ...sim.inputs import STEP
from ...sim.mode import GROUND, Feet, NavNode, PoseRequest
from ...sim.move import Cue, Situation, begin
from ...sim.moving_base import CapsuleMode, falling
from ...sim.state import Start, State
from ...sim.steering import smoothed, turned
from ...sim.stride import stride_pose
from ...sim.travel import (
    after_moving,
    brake,
    brake_early,
    comes_down_safely,
    edges_to_brake_for,
    find_edges,
    guarded_launch,
    less_what_walls_took,
    steer,
    walk,
)

_SAME_WAY = math.radians(15.0)  # a drive this near to the wanted way meets the same edges
_WALKING_SLACK = 1.01  # of the walk speed: a stick at exactly that speed still walks
_GAIT_BLEND_SECONDS = 0.2


@dataclass(frozen=True)
class Grounded(CapsuleMode):
    activity = GROUND
    contact: GroundContact
    drive: Vector
    locked: float = 0.0

    def step(self, context: CharacterContext, state: State) -> State:
        if self.locked > STEP / 2:
            return state._replace(mode=replace(self, locked=self.locked - STEP), velocity=ZERO)
        situation = Situation(context, state)
        if start := chosen_move(situation):
            return begin(context, start)
        return self.run(situation, situation.shared(edges_ahead))

    def run(self, situation: Situation, edges: list[Edge], guards: bool = True) -> State:
        """`edges` are those that the stick leads to. Without `guards`, none stops the body."""
        context, settings, state = situation.context, situation.settings, situation.state
        wanted = situation.wanted
        facing = wanted if state.strafes else heading(state.yaw)
        steered = steer(settings, edges, facing, wanted)
        faced = steered if steered.length else wanted
        if settings.acceleration:
            if guards:
                far = edges_to_brake_for(context, state, self.drive)
                steered = brake_early(settings, far, state, steered)
            steered = eased(settings, state, self.drive, steered, settings.acceleration)
            faced = steered if steered.length else faced
        drive = smoothed(settings, self.drive, steered)
        if guards and (not wanted.length or angle_between(drive, wanted) > _SAME_WAY):
            edges = edges + find_edges(context, state, drive)
        drive = brake(settings, edges, state.position, drive)
        moved = walk(context, state, drive)
        state = after_moving(state, moved)
        yaw = turned(settings, state, faced)
        if settings.acceleration:
            drive = less_what_walls_took(drive, moved, state.velocity)
        if moved.contact:
            return state._replace(yaw=yaw, mode=self.moved_to(moved.contact, drive))
        state, velocity = state._replace(yaw=yaw), flat(state.velocity)
        steered = velocity.lerp(wanted, settings.air_control)
        overshoots = settings.edge_guard and not comes_down_safely(context, state.position, steered)
        if overshoots and (slowed := guarded_launch(context, state.position, velocity)):
            mode = falling(context, state, slowed, slowed, steers=False)
            return state._replace(velocity=slowed, mode=mode)
        return state._replace(velocity=velocity, mode=falling(context, state, velocity, drive))

    def moved_to(self, contact: GroundContact, drive: Vector) -> "Grounded":
        return Grounded(contact, drive)

    def node(self) -> NavNode:
        return NavNode.on(self.contact)

    def locomotion(self, context: CharacterContext) -> Locomotion:
        return context.character.locomotion

    def pose_request(self, context: CharacterContext, state: State) -> PoseRequest:
        return stride_request(self.locomotion(context), state, Feet.STRIDING)


def stride_request(locomotion: Locomotion, state: State, feet: Feet) -> PoseRequest:
    pose_at = partial(stride_pose, locomotion, state.stride)
    motion = locomotion.idle, state.stride.playing.cuts
    return PoseRequest(motion, _GAIT_BLEND_SECONDS, pose_at, feet, strafes=True)


def edges_ahead(situation: Situation) -> list[Edge]:
    """Those that the stick leads to, deepest first."""
    return find_edges(situation.context, situation.state, situation.wanted)


def chosen_move(situation: Situation) -> Start | None:
    """A refusal on the way is left in the situation's state."""
    state = situation.state
    if start := situation.start(Cue.ON_FOOT):
        return start
    if situation.refusal:
        situation.state = state._replace(refusal=situation.refusal)
    if state.presses.dodge and (start := situation.start(Cue.DODGE)):
        return start
    if state.asks_to_jump and (start := _what_jump_does(situation)):
        return start
    return situation.start(Cue.RUNNING_OFF) if situation.shared(edges_ahead) else None


def _what_jump_does(situation: Situation) -> Start | None:
    """The first that applies: a move at what is ahead, a jump from an edge, a free jump."""
    settings, state = situation.settings, situation.state
    if start := situation.start(Cue.JUMP_HELD):
        return start
    refusal = situation.refusal
    situation.state = state._replace(refusal=refusal if state.held.jump else None)
    if state.jump_wait <= 0.0:
        return None
    if start := situation.start(Cue.JUMP_PRESSED):
        return start
    sees_nothing = refusal is None or refusal.rule is Rule.NO_OBSTACLE
    moves = situation.context.moves.at[Cue.JUMP_HELD]
    if sees_nothing and any(move.is_coming(situation) for move in moves):
        return None
    is_slow = situation.wanted.length <= settings.walk_speed * _WALKING_SLACK
    return situation.start(Cue.DODGE if settings.jump_dodges and is_slow else Cue.FREE_JUMP)
