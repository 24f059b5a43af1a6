"""Takes the body onto a rail or off it, one limb after another."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from mathutils import Vector

from ...animation.humanoid import HANDS, LIMBS, Limb
from ...animation.pins import Pin, hold
from ...animation.pose import Figure, Pose
from ...collision.protocol import Collider
from ...geometry import (
    ZERO,
    ease,
    heading,
    lerp,
    progress,
    right_of,
    shortest_turn,
    yaw_rotation,
)
from ...sim.actions import Action
from ...sim.context import CharacterContext
from ...sim.frame import Contact, Swing
from ...sim.inputs import STEP, has_run_out
from ...sim.mode import ACTION, HANG, Mode, Pinning, PoseRequest
from ...sim.state import Start, State
from .mode import OnRail

# When a limb leaves and when it arrives, as shares of the time: the leading hand, the other hand,
# the leading foot and the other foot.
Timing = tuple[tuple[float, float], ...]
ONE_AT_A_TIME: Timing = ((0.0, 0.64), (0.55, 1.0), (0.1, 0.65), (0.4, 1.0))
ALL_AT_ONCE: Timing = ((0.05, 0.85), (0.15, 0.95), (0.2, 1.0), (0.2, 1.0))
_ARC_ASIDE, _ARC_BACK = 0.06, 0.1  # metres at size 1
_OPENING = 0.8  # of its curl
_LETTING_GO = 0.14  # seconds in which a limb comes off its old hold


@dataclass(frozen=True, eq=False)
class Reach:
    """What stays the same from step to step. It also names the motion."""

    action: Action
    seconds: float
    timing: Timing
    lead: float  # the sign of the side that goes first
    offset: Vector  # from the goal to the start
    slope: Vector  # the start's velocity, less the goal's
    bow: Vector
    turn: float  # from the goal's yaw to the start's


@dataclass(frozen=True)
class Reaching(Mode):
    """The goal is already under way, so a swing or a zip line loses nothing to the catch."""

    activity = ACTION
    reach: Reach
    goal: State
    origin: State | None  # if it started from a hold
    time: float = 0.0
    drops: bool = False  # Drop was pressed between two rails, and waits until the hands are on

    @property
    def action(self) -> Action:  # type: ignore[override]
        return self.reach.action

    @property
    def base(self) -> Collider | None:
        return self.goal.mode.base

    @property
    def swing(self) -> Swing | None:  # type: ignore[override]
        return self.goal.mode.swing

    def step(self, context: CharacterContext, state: State) -> State:
        reach, goal, time = self.reach, self.goal, self.time + STEP
        if isinstance(goal.mode, OnRail):
            goal = goal.mode.coasted(context).placed(goal)
        share = min(1.0, time / reach.seconds)
        rest = 1.0 - share
        position = goal.position + reach.offset * ease(rest) + reach.bow * (4 * share * rest) ** 2
        position += reach.slope * (reach.seconds * share * rest * rest)
        turn, look = shortest_turn(state.yaw, goal.yaw + reach.turn * ease(rest)), state.look
        drops = self.drops or (
            state.presses.drop and self.time > 0.0 and isinstance(goal.mode, OnRail)
        )
        waits = max(state.jump_wait, context.settings.jump_buffer) if state.jump_wait > 0.0 else 0.0
        return state._replace(
            position=position,
            yaw=state.yaw + turn,
            look=look._replace(yaw=look.yaw + turn) if state.strafes else look,
            velocity=(position - state.position) / STEP,
            jump_wait=waits,  # a press waits until the hands are on
            mode=replace(self, goal=goal, time=time, drops=drops),
        )

    def finished(self, context: CharacterContext, state: State) -> State | None:
        if not has_run_out(self.time, self.reach.seconds):
            return None
        presses = state.presses._replace(drop=state.presses.drop or self.drops)
        return state._replace(mode=self.goal.mode, velocity=self.goal.velocity, presses=presses)

    def carried(self, context: CharacterContext, state: State) -> State:
        goal = self.goal.mode.carried(context, self.goal._replace(carried=None))
        origin = self.origin and self.origin.mode.carried(
            context, self.origin._replace(carried=None)
        )
        return state._replace(
            mode=replace(self, goal=goal, origin=origin),
            position=state.position + goal.position - self.goal.position,
            carried=goal.carried,
            drift=goal.drift,
        )

    def node(self) -> None:
        return None

    def pose_request(self, context: CharacterContext, state: State) -> PoseRequest:
        goal, reach, here = self.goal, self.reach, state.position
        request = goal.mode.pose_request(context, goal)
        pinning = request.pinning or Pinning((), ZERO)
        turn, root = yaw_rotation(goal.yaw - pinning.yaw), pinning.root
        leaving, arriving = list(self._leaving(context, here)), list[Pin]()
        for pin in pinning.pins:
            point, (start, end) = goal.position + turn @ (pin.point - root), self._times(pin.limb)
            pin = pin._replace(start=end, fade_in=end - start, glide=True)
            # The limb comes in an arc, so that it closes on its hold from outside.
            out = (
                right_of(heading(goal.yaw)) * (pin.limb.sign * _ARC_ASIDE)
                - heading(goal.yaw) * _ARC_BACK
            )
            arc = out * (4 * ease(progress(self.time, end, start)) * context.settings.size)
            arriving.append(pin._replace(point=point - here + arc))
        planted = {limb for limb, _ in request.contacts}
        held = (*leaving, *(pin for pin in arriving if pin.limb.name in planted))
        return PoseRequest(
            reach,
            reach.seconds * max(reach.timing[0][1], 0.75),
            lambda _: self._with_open_hands(context, request.pose_at(0.0)),
            pinning=Pinning((*leaving, *arriving), ZERO, state.yaw, self.time, is_live=True),
            contacts=tuple(
                Contact(p.limb.name, here + p.point) for p in held if p.holds(self.time)
            ),
        )

    def _with_open_hands(self, context: CharacterContext, pose: Pose) -> Pose:
        """Each hand keeps its grip until it leaves, opens on its way, and closes as it arrives."""
        origin = self.origin and self.origin.mode.pose_request(context, self.origin).pose_at(0.0)
        shares = (progress(self.time, *self._times(hand)) for hand in HANDS)
        left, right = (
            lerp(before, after, share) * (1.0 - _OPENING * math.sin(math.pi * share))
            for before, after, share in zip((origin or pose).curls, pose.curls, shares, strict=True)
        )
        return pose._replace(curls=(left, right))

    def _leaving(self, context: CharacterContext, here: Vector) -> Iterator[Pin]:
        """Each limb stays exactly as it was until its turn comes."""
        if (origin := self.origin) is None:
            return
        request = origin.mode.pose_request(context, origin)
        pose = request.pose_at(0.0).placed(ZERO, yaw_rotation(origin.yaw))
        rotations = Figure(context.character.skeleton, pose).rotations
        for limb, point in ((LIMBS[name], point) for name, point in request.contacts):
            yield hold(limb, point - here)._replace(
                end=self._times(limb)[0],
                fade_out=_LETTING_GO,
                glide=True,
                rotation=rotations[limb.end],
            )

    def _times(self, limb: Limb) -> tuple[float, float]:
        start, end = self.reach.timing[2 * limb.is_leg + (limb.sign != self.reach.lead)]
        return start * self.reach.seconds, end * self.reach.seconds


def reach_for(
    context: CharacterContext,
    state: State,
    goal: State,
    action: Action,
    seconds: float,
    timing: Timing = ALL_AT_ONCE,
    bow: Vector = ZERO,
) -> Start:
    offset, seconds = state.position - goal.position, max(1, round(seconds / STEP)) * STEP
    slope = state.velocity - goal.velocity
    # Any more would carry the body past the rail, and into what is behind it.
    most = (2.0 * offset.length + context.capsule.radius / 2) / seconds
    reach = Reach(
        action,
        seconds,
        timing,
        math.copysign(1.0, -offset.dot(right_of(heading(state.yaw)))),
        offset,
        slope * min(1.0, most / (slope.length or 1.0)),
        bow,
        shortest_turn(goal.yaw, state.yaw),
    )
    mode = Reaching(reach, goal, state if state.name == HANG else None)
    return Start(action.trigger, state._replace(mode=mode, refusal=None), action)
