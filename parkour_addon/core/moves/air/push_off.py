"""The planted take-off of a free jump. The capsule leaves at once, and the body catches it up."""

from mathutils import Vector

from ...animation.humanoid import FEET
from ...animation.mass import centre_of_mass
from ...animation.pose import Figure, Pose
from ...geometry import UP, clamp, flat
from ...sim.context import CharacterContext
from ...sim.inputs import STEP
from ...sim.mode import LastShown
from ...sim.posing.footholds import Foothold, Footholds
from ...sim.state import State

# Lengths are in metres and speeds in m/s, for a character of size 1.
_GATHER_SECONDS = 0.067  # in which the knees give
_STAMP_SECONDS = (0.067, 0.084)  # the least and the most in which a swinging foot comes down
_STAMP = 5.0  # how fast a swinging foot comes down
_QUICKEST_PUSH, _SLOWEST_PUSH = 0.05, 0.1  # seconds
_FURTHEST_BEHIND = 0.7  # how far the capsule may rise before the feet have left
_TWO_FOOTED = 0.8  # any slower, the jump is off both feet
_TRAILING = 0.48  # how far behind the body a foot can still push


class PushOff:
    """The body gathers, and then one even push takes it to the height of its toe-off pose.

    It leaves on the parabola that comes down with the capsule, `target` from it in `left` seconds.
    """

    def __init__(
        self,
        context: CharacterContext,
        state: State,
        pose: Pose,
        body: LastShown,
        target: Vector,
        left: float,
    ) -> None:
        size, self._gravity = context.settings.size, context.settings.gravity
        figure = Figure(context.character.skeleton, pose)
        foot = min(FEET, key=lambda each: figure.contact_point(each).z)
        figure.shift(UP * -figure.contact_point(foot).z)
        self.source = figure
        toe_off = centre_of_mass(figure) - figure.contact_point(foot)
        speed, self._lift = flat(state.velocity).length, body.travel.z / STEP
        self._lift += self._gravity * STEP / 2
        self._start, self._speed = body.centre, body.velocity.z

        way = flat(state.velocity).normalized()
        self.footholds, holds = Footholds(context), []
        for each in FEET if speed < _TWO_FOOTED * size else (foot,):
            ahead = (body.figure.contact_point(each) - body.centre).dot(way)
            hold = Foothold(each, 0.0, 0.0)
            has_time = ahead - speed * _QUICKEST_PUSH > -_TRAILING * size
            if has_time and self.footholds.keep(hold, state, body):
                holds.append(hold)
        if speed >= _TWO_FOOTED * size:  # the other foot may still be finishing its step
            other = next(each for each in FEET if each is not foot)
            self.footholds.keep(Foothold(other, 0.0, _QUICKEST_PUSH / 2), state, body)
        gather, self._pull = _GATHER_SECONDS * (speed < _TWO_FOOTED * size), self._gravity
        if not holds:
            height = body.figure.contact_point(foot).z
            gather = clamp(height / (_STAMP * size), *_STAMP_SECONDS)
        self._gather = round(gather / STEP) * STEP

        def miss(seconds: float) -> float:
            self._fit(seconds, target.z, left)
            return abs(self._height(self.seconds) - toe_off.z)

        steps = range(round(_QUICKEST_PUSH / STEP), round(_SLOWEST_PUSH / STEP) + 1)
        longest = max(_QUICKEST_PUSH, _FURTHEST_BEHIND * size / max(self._lift, STEP) - gather)
        push = min((n * STEP for n in steps if n == steps[0] or n * STEP <= longest), key=miss)
        self._fit(push, target.z, left)
        if not holds:
            ahead = speed * push / 2
            holds = [Foothold(foot, self._gather, 0.0, Vector((-toe_off.x, ahead, 0.0)))]
            self.footholds.add(holds[0])
        for hold in holds:
            hold.end = self.seconds

    def _fit(self, push: float, target: float, left: float) -> None:
        """Finds the acceleration of a push that lasts this long."""
        self.seconds, self._push = self._gather + push, 0.0
        flight = max(left + STEP - self.seconds, _SLOWEST_PUSH)
        total = self.seconds + flight
        speed = self._speed - self._pull * self._gather
        coasted = self._height(self.seconds) + (speed - self._gravity * flight / 2) * flight
        self._push = (self._capsule(total) + target - coasted) / (push * (push / 2 + flight))

    def _capsule(self, time: float) -> float:
        return (self._lift - self._gravity * time / 2) * time

    def _height(self, time: float) -> float:
        early, late = min(time, self._gather), max(0.0, time - self._gather)
        sunk = self._pull * early * (early / 2 + late)
        return self._start.z + self._speed * time - sunk + self._push * late * late / 2

    def offset(self, time: float) -> Vector:
        """Of the centre of mass from the capsule."""
        return flat(self._start) + UP * (self._height(time) - self._capsule(time))

    @property
    def drift(self) -> Vector:
        """The body's velocity from the capsule, as the feet leave."""
        speed = self._speed - self._pull * self._gather + self._push * (self.seconds - self._gather)
        return UP * (speed - self._lift + self._gravity * self.seconds)
