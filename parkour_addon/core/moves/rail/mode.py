"""What being on any kind of rail has in common."""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Self

from mathutils import Vector

from ...animation.pins import Pin
from ...animation.pose import Pose
from ...collision.protocol import Collider
from ...features.grip import Grip
from ...features.rail_rules import Stretch
from ...features.rails import Rail
from ...geometry import ZERO, clamp, flat, heading, shortest_turn, yaw_rotation
from ...sim.actions import Action
from ...sim.context import CharacterContext
from ...sim.frame import Contact
from ...sim.inputs import STEP
from ...sim.mode import HANG, Mode, NavNode, Pinning, PoseRequest
from ...sim.moving_base import on_its_base
from ...sim.state import State
from ..air.mode import Airborne
from .pose import centre_on, holds_on, middles_of, pose_on

# m/s² at size 1, along a rail. Only a body that climbs, or stops a slide, can beat its own weight.
_WITH_GRAVITY, _AGAINST_GRAVITY = 8.5, 16.0
_COASTING = 0.99  # of its speed in each step, on the way to the next place to rest
_EASING = 0.65  # of those: how hard it means to brake, which leaves some force to correct with
_BLEND_SECONDS = 0.15
_SHIFTED = 0.2  # metres at size 1: a stretch that the level's movement has cut by less still holds


@dataclass(frozen=True)
class OnRail(Mode):
    activity = HANG
    rail: Rail  # as it was read
    grip: Grip
    station: int  # the nearest
    speed: float = 0.0  # along the rail
    slide: float = 0.0  # from 0 to 1, as the hands and feet leave the rungs

    @property
    def name(self) -> str:
        return self.rail.kind.value

    @property
    def base(self) -> Collider | None:
        return self.rail.carrier

    @property
    def feet(self) -> Vector:
        return self.grip.feet

    def node(self) -> NavNode:
        grip, normal = self.grip, self.grip.normal
        spot = grip.rail.at(grip.along)
        return NavNode(spot, normal, self.rail.name, point=self.station, rail=self.rail)

    def step(self, context: CharacterContext, state: State) -> State:
        stretch = context.rails.stretch(self.rail, self.grip.along, _SHIFTED * self.grip.size)
        if stretch is None:  # something has moved into the body
            return self.let_go(context, state, state.velocity)
        return self.controlled(context, state, stretch)

    @abstractmethod
    def controlled(self, context: CharacterContext, state: State, stretch: Stretch) -> State:
        """The step, for a body that has room."""

    def coasted(self, context: CharacterContext) -> Self:
        """One step later, while the hands are still closing."""
        return self

    def entered(self, context: CharacterContext, hips: Vector, velocity: Vector) -> Self:
        """By a body that comes with this speed."""
        return self

    def at(self, context: CharacterContext, along: float) -> Self:
        station = context.network.stations.nearest(self.rail, along)
        return replace(self, grip=self.grip._replace(along=along), station=station)

    def placed(self, state: State) -> State:
        position, turn = self.feet, shortest_turn(state.yaw, self.grip.yaw)
        velocity = (position - state.position) / STEP
        return state._replace(mode=self, position=position, yaw=state.yaw + turn, velocity=velocity)

    def climbed(self, context: CharacterContext, speed: float, stretch: Stretch) -> Self:
        """One step along. With no `speed` wanted, it goes on until every limb is planted."""
        along, back = self.grip.along, _WITH_GRAVITY * self.grip.size
        on = _AGAINST_GRAVITY * self.grip.size if self.rail.kind.is_upright else back
        if speed:
            end = stretch.high if speed > 0.0 else stretch.low
        else:
            rests = context.rails.rungs(self.rail).rests(*stretch) or [along]
            ahead = [rest for rest in rests if (rest - along) * self.speed >= 0.0]
            end = min(ahead or rests, key=lambda rest: abs(rest - along))
            speed = max(abs(self.speed) * _COASTING, back * STEP * 4)
        most = (back if end > along else on) * _EASING
        wanted = math.copysign(min(abs(speed), math.sqrt(2 * most * abs(end - along))), end - along)
        speed = self.speed + clamp(wanted - self.speed, -back * STEP, on * STEP)
        if (end - along) * (end - along - speed * STEP) <= 0.0:
            return replace(self.at(context, end), speed=0.0)
        return replace(self.at(context, clamp(along + speed * STEP, *stretch)), speed=speed)

    def let_go(
        self,
        context: CharacterContext,
        state: State,
        velocity: Vector,
        flight: Airborne | None = None,
    ) -> State:
        """Its first step in the air. It is not steered."""
        flight = replace(flight or Airborne(ZERO, ZERO, steers=False), momentum=flat(velocity))
        released = (self.station, context.settings.regrab_delay)
        state = state._replace(mode=flight, velocity=velocity, released=released, jump_wait=0.0)
        return flight.step(context, state)

    def carried(self, context: CharacterContext, state: State) -> State:
        if (state := on_its_base(context, state)).carried is None:
            return state
        grip = context.rails.grip(self.rail, self.grip.along, heading(state.yaw))
        grip = grip._replace(tilt=self.grip.tilt)
        mode = replace(self, grip=grip)
        return state._replace(mode=mode, position=mode.feet)

    def unseen(self, context: CharacterContext) -> Collider | None:
        return None

    def pose_request(self, context: CharacterContext, state: State) -> PoseRequest:
        grip, character, rungs = self.grip, context.character, context.rails.rungs(self.rail)
        clip = action_on(context, self.rail).clip_for(0.0)
        hands, centre = character.cache.get(middles_of, clip, character.skeleton)
        stretch = context.rails.stretch(self.rail, grip.along, _SHIFTED * grip.size)
        holds = holds_on(grip, rungs, stretch.low if stretch else 0.0, self.slide)

        def pose_at(clock: float) -> Pose:
            pose = pose_on(clip, hands, grip, rungs, clock, state.position)
            return pose.placed(ZERO, yaw_rotation(-state.yaw))

        pins = [
            Pin(limb, 0.0, math.inf, hold.point - state.position, hold.tilt)
            for limb, hold in holds.items()
        ]
        return PoseRequest(
            self.rail,
            _BLEND_SECONDS * self.rail.kind.is_braced,  # a blend would lag behind a swing
            pose_at,
            pinning=Pinning(pins, ZERO, state.yaw, is_live=True, unseen=self.unseen(context)),
            contacts=tuple(
                Contact(limb.name, hold.point)
                for limb, hold in holds.items()
                if hold.is_planted and self.is_still
            ),
            centre=centre_on(centre - hands, grip, rungs) + (state.position - grip.feet),
        )

    @property
    def is_still(self) -> bool:
        """Whether the rail is where it was built, so that a limb on it counts as planted."""
        return True


def action_on(context: CharacterContext, rail: Rail) -> Action:
    action = context.character.first_playable(context.character.rail_moves[rail.kind].id)
    assert action is not None
    return action
