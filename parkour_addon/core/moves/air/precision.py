"""A landing on a top with no room to run on: a post, or a thin top that is jumped onto across."""

from dataclasses import dataclass, field, replace

from mathutils import Vector

from ...animation.momentum import Entry
from ...collision.capsule import GroundContact
from ...geometry import UP, ZERO, Placement, at_height, flat, progress, yaw_rotation
from ...sim.context import CharacterContext
from ...sim.inputs import STEP
from ...sim.plan import Anchor
from ...sim.state import State, Stride
from ...sim.steering import turned, wanted_velocity
from . import slots
from .mode import Airborne, Landing
from .touchdown import Arrival, braking_seconds, landing_place

_FEET_AHEAD = 0.34  # of the leg's length: a body any further back is too low to hop straight on
_SINKING_SECONDS = 0.1  # in which the legs stop the fall of a hop


@dataclass(frozen=True)
class Hopping(Airborne):
    """The body may turn to the next top on its way down, though its arc is fixed."""

    middle: Anchor | None = None
    share: float = 1.0  # of the capsule's speed, at which its take-off has thrown the body

    def step(self, context: CharacterContext, state: State) -> State:
        if state.velocity.z < 0.0:
            wanted = wanted_velocity(context.settings, state)
            state = state._replace(yaw=turned(context.settings, state, wanted))
        return super().step(context, state)

    def land(self, context: CharacterContext, state: State, contact: GroundContact) -> State:
        assert self.middle is not None
        middle = self.middle.placement(context.world).origin
        on_it = context.capsule.support(middle, middle.z)
        if on_it is None or (middle - contact.position).length > context.capsule.radius:
            return super().land(context, state, contact)
        velocity = at_height(state.velocity * self.share, state.velocity.z)
        centre = yaw_rotation(state.yaw) @ landing_place(
            context.character.skeleton,
            self.arrival(context, state),
            yaw_rotation(-state.yaw) @ velocity,
        )
        mode = Perched(on_it, ZERO, context.settings.landing_time, centre=centre, velocity=velocity)
        state = state._replace(position=on_it.position, velocity=ZERO, mode=mode, stride=Stride())
        return state.with_event("land")

    def arrival(self, context: CharacterContext, state: State) -> Arrival:
        clip = context.character.gaits[slots.POST_LANDING.id]
        return Arrival(clip, True, clip.poses[0], crouches=True, ahead=_FEET_AHEAD)


@dataclass(frozen=True)
class Perched(Landing):
    """Crouched. Unlike a hard landing, it lets Jump go on at once."""

    centre: Vector = field(kw_only=True)  # of mass, from the feet, at the first touch
    velocity: Vector = field(kw_only=True)  # of that
    time: float = 0.0

    def step(self, context: CharacterContext, state: State) -> State:
        is_passing = state.jump_wait > 0.0
        mode = replace(self, locked=0.0) if is_passing else replace(self, time=self.time + STEP)
        return Landing.step(mode, context, state._replace(mode=mode))

    def entry(self, context: CharacterContext, state: State, frame: Placement) -> Entry | None:
        """The capsule has stopped, but a next jump carries on from the body, if that has not."""
        seconds = braking_seconds(context.character.skeleton, self.centre, flat(self.velocity))
        if self.time >= seconds:
            return None
        velocity = flat(self.velocity) * (1.0 - self.time / seconds)
        velocity.z = self.velocity.z * progress(self.time, _SINKING_SECONDS, 0.0)
        travel = flat(self.velocity + velocity) * (self.time / 2)
        travel += UP * ((self.velocity.z + velocity.z) * min(self.time, _SINKING_SECONDS) / 2)
        centre = frame.to_local(state.position + self.centre + travel)
        return Entry(frame.direction_to_local(velocity), centre, has_ik=context.settings.use_ik)
