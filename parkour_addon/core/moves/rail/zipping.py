"""One step on a zip line."""

import math
from dataclasses import dataclass, replace
from typing import Self

from mathutils import Vector

from ...collision.protocol import KILL
from ...features.grip import normal_for
from ...features.rail_rules import Stretch
from ...geometry import UP, ZERO, ballistic, clamp, flat
from ...sim.context import CharacterContext
from ...sim.inputs import STEP
from ...sim.state import State
from ..air.mode import is_fatal
from .mode import OnRail
from .settings import tuning

_LOOK_AHEAD = 1.6  # seconds before the end, from which it looks for the place to let go
_LAST_MOMENT = 2 * STEP
_FLIGHT_STEP, _MOST_FLIGHT_STEPS = 2 * STEP, 60
_RUN_OUTS = (0.25, 0.05)  # seconds at the landing speed: the ground to stop on, ample or else bare
# Metres at size 1.
_TRIED_EVERY = 0.3
_DEEPEST_FALL = 8.0


@dataclass(frozen=True)
class Zipping(OnRail):
    last: float | None = None  # the place at which it lets go by itself, once that is near

    def entered(self, context: CharacterContext, hips: Vector, velocity: Vector) -> Self:
        return replace(self, speed=_limited(context, velocity.dot(self._tangent)))

    @property
    def _tangent(self) -> Vector:
        return self.grip.rail.tangent(self.grip.along)

    def coasted(self, context: CharacterContext) -> Self:
        speed = _limited(context, self.speed - context.settings.gravity * self._tangent.z * STEP)
        along = self.grip.along + (self.speed + speed) * (STEP / 2)
        if stretch := context.rails.stretch(self.rail, self.grip.along):
            along = min(along, stretch.high)
        mode = self.at(context, along)
        grip = mode.grip._replace(normal=normal_for(self.grip.rail, along, ZERO))
        return replace(mode, speed=speed, grip=grip)

    def controlled(self, context: CharacterContext, state: State, stretch: Stretch) -> State:
        along, last = self.grip.along, self.last
        if last is None and stretch.high - along < self.speed * _LOOK_AHEAD:
            last = self._place_to_let_go(context, stretch)
        is_last = along + self.speed * STEP / 2 >= min(
            stretch.high, math.inf if last is None else last
        )
        if state.presses.drop or state.presses.jump or is_last:
            return self.let_go(context, state, self._tangent * self.speed)
        return replace(self.coasted(context), last=last).placed(state)

    def speed_at(self, context: CharacterContext, along: float) -> float:
        fall = self.grip.rail.at(self.grip.along).z - self.grip.rail.at(along).z
        return _limited(
            context, math.sqrt(max(0.0, self.speed**2 + 2 * context.settings.gravity * fall))
        )

    def _place_to_let_go(self, context: CharacterContext, stretch: Stretch) -> float:
        """The last from which it lands with room to stop. Failing that, the very end."""
        end = stretch.high - self.speed_at(context, stretch.high) * _LAST_MOMENT
        every = _TRIED_EVERY * self.grip.size
        places = [end - index * every for index in range(int((end - self.grip.along) / every) + 1)]
        tries = ((along, run_out) for run_out in _RUN_OUTS for along in places)
        return next((each[0] for each in tries if self._lands_from(context, *each)), end)

    def _lands_from(self, context: CharacterContext, along: float, seconds: float) -> bool:
        capsule, settings = context.capsule, context.settings
        position = start = self.grip._replace(along=along).feet
        velocity = self.grip.rail.tangent(along) * self.speed_at(context, along)
        run_out = flat(velocity) * seconds
        for _ in range(_MOST_FLIGHT_STEPS):
            travel, velocity = ballistic(velocity, settings.gravity, _FLIGHT_STEP)
            position, contact, pushes = capsule.fly(position, travel)
            fall = start.z - position.z
            if fall > _DEEPEST_FALL * settings.size or is_fatal(settings, fall):
                return False
            if contact:
                if contact.collider and contact.collider.has_tag(KILL):
                    return False
                _, stop, walls = capsule.walk(contact, run_out)
                step = capsule.step_height
                return bool(
                    stop and not walls and capsule.ground(stop.position + UP * step, step * 2)
                )
            if pushes:  # it would hit a wall
                return False
        return False


def _limited(context: CharacterContext, speed: float) -> float:
    settings = tuning(context.settings)
    return clamp(speed, settings.zip_speed_min, max(settings.zip_speed_min, settings.zip_speed_max))
