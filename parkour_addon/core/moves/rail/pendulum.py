"""A weight on a straight rod: the hips under a bar, or on a rope."""

from typing import NamedTuple

from mathutils import Quaternion, Vector

from ...geometry import DOWN, NEGLIGIBLE, ZERO, at_most, lift_for
from ...sim.inputs import STEP

# Both are too small to change the period by 1%. The second brings a swing to a full stop.
_DRAG = 0.2  # of the speed, each second
_FRICTION = 0.01  # of gravity


class Pendulum(NamedTuple):
    direction: Vector = DOWN  # from the pivot
    velocity: Vector = ZERO  # square to it

    @property
    def tilt(self) -> Quaternion:
        return DOWN.rotation_difference(self.direction)

    def rise(self, length: float) -> float:
        return length * (1.0 + self.direction.z)

    def highest(self, length: float, gravity: float) -> float:
        """How far over its lowest point it will swing."""
        return self.rise(length) + self.velocity.length_squared / (2 * gravity)

    def capped(self, length: float, gravity: float, highest: float) -> "Pendulum":
        most = lift_for(gravity, max(0.0, highest - self.rise(length)))
        return self._replace(velocity=at_most(self.velocity, most))

    def about(self, axis: Vector) -> "Pendulum":
        """Held to the plane that is square to a level bar."""
        direction, velocity = (each - axis * each.dot(axis) for each in self)
        return Pendulum(direction.normalized(), velocity)

    def stepped(self, length: float, gravity: float, push: Vector = ZERO) -> "Pendulum":
        """A leapfrog step, which neither gains nor loses energy by itself."""
        pull = DOWN * gravity + push
        direction, velocity = self.direction, self.velocity + _across(self.direction, pull)
        if (speed := velocity.length) > 0.0:
            turn = Quaternion(direction.cross(velocity), speed * STEP / length)
            direction, velocity = (turn @ direction).normalized(), turn @ velocity
        velocity = velocity + _across(direction, pull)
        speed = velocity.length * (1.0 - _DRAG * STEP) - gravity * _FRICTION * STEP
        if speed < NEGLIGIBLE and direction.xy.length < _FRICTION * 2 and not push.length:
            return Pendulum(self.direction)
        return Pendulum(direction, velocity.normalized() * max(0.0, speed))


def _across(direction: Vector, pull: Vector) -> Vector:
    """The speed that a pull adds in half a step."""
    return (pull - direction * pull.dot(direction)) * (STEP / 2)
