"""One step on a zip line."""

import math
from dataclasses import dataclass, replace
from typing import Self

from mathutils import Vector

from ...collision.protocol import KILL
from ...features.grip import normal_for
from ...features.rail_rules import Stretch
from ...geometry import UP, ZERO, ballistic, clamp, flat, speed_after
from ...sim.context import CharacterContext
from ...sim.inputs import STEP
from ...sim.state import State
from ..air.mode import is_fatal
from .mode import OnRail
from .settings import tuning

_LOOK_AHEAD = 1.6  # seconds before the end, from which it looks for the place to let go
_LAST_MOMENT = 2 * STEP
_FLIGHT_STEP, _MOST_FLIGHT_STEPS = 2 * STEP, 60
_RUN_OUTS = (0.5, 0.25, 0.05)  # seconds at the landing speed: the ground to stop on, ample to bare
_BRAKING, _ARRIVING = 8.0, 3.5  # m/s² and m/s at size 1: a rider slows to a jog for a landing
# Metres at size 1.
_TRIED_EVERY = 0.3
_DEEPEST_FALL = 8.0


@dataclass(frozen=True)
class Zipping(OnRail):
    last: float | None = None  # the place at which it lets go by itself, once that is near
    final: float = math.inf  # the speed to which it brakes by then

    def entered(self, context: CharacterContext, hips: Vector, velocity: Vector) -> Self:
        return replace(self, speed=_limited(context, velocity.dot(self._tangent)))

    @property
    def _tangent(self) -> Vector:
        return self.grip.rail.tangent(self.grip.along)

    def coasted(self, context: CharacterContext) -> Self:
        speed = _limited(context, self.speed - context.settings.gravity * self._tangent.z * STEP)
        if self.last is not None:
            speed = min(speed, self._braked(self.last - self.grip.along - speed * STEP, self.final))
        along = self.grip.along + (self.speed + speed) * (STEP / 2)
        if stretch := context.rails.stretch(self.rail, self.grip.along):
            along = min(along, stretch.high)
        mode = self.at(context, along)
        grip = mode.grip._replace(normal=normal_for(self.grip.rail, along, ZERO))
        return replace(mode, speed=speed, grip=grip)

    def controlled(self, context: CharacterContext, state: State, stretch: Stretch) -> State:
        along, mode = self.grip.along, self
        if self.last is None and stretch.high - along < self.speed * _LOOK_AHEAD:
            last, final = self._place_to_let_go(context, stretch)
            mode = replace(self, last=last, final=final)
        is_last = along + self.speed * STEP / 2 >= min(
            stretch.high, math.inf if mode.last is None else mode.last
        )
        if state.presses.drop or state.presses.jump or is_last:
            return self.let_go(context, state, self._tangent * self.speed)
        return mode.coasted(context).placed(state)

    def _braked(self, distance: float, final: float) -> float:
        """The speed from which the rider can brake to `final` in this distance."""
        return speed_after(final, _BRAKING * self.grip.size, max(0.0, distance))

    def speed_at(self, context: CharacterContext, along: float) -> float:
        fall = self.grip.rail.at(self.grip.along).z - self.grip.rail.at(along).z
        return _limited(context, speed_after(self.speed, context.settings.gravity, fall))

    def _place_to_let_go(self, context: CharacterContext, stretch: Stretch) -> tuple[float, float]:
        """The last from which it lands with room to stop, and the speed to brake to.

        It does not brake if only full speed gets to the landing. With none, it rides to the end.
        """
        end = stretch.high - self.speed_at(context, stretch.high) * _LAST_MOMENT
        every, here = _TRIED_EVERY * self.grip.size, self.grip.along
        places = [end - index * every for index in range(int((end - here) / every) + 1)]
        jog = _limited(context, _ARRIVING * self.grip.size)
        slow = [(along, jog) for along in places if self._braked(along - here, jog) >= self.speed]
        fast = [(along, math.inf) for along in places]
        tries = ((way, run_out) for ways in (slow, fast) for run_out in _RUN_OUTS for way in ways)
        found = (way for way, run_out in tries if self._lands_from(context, *way, run_out))
        return next(found, (end, math.inf))

    def _lands_from(
        self, context: CharacterContext, along: float, most: float, seconds: float
    ) -> bool:
        capsule, settings = context.capsule, context.settings
        position = start = self.grip._replace(along=along).feet
        velocity = self.grip.rail.tangent(along) * min(most, self.speed_at(context, along))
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
