"""Carries the centre of mass over the ground: legs push while they are down, and never pull."""

import math

from mathutils import Matrix, Vector

from ...geometry import at_most, flat, lerp, progress
from ..inputs import STEP
from ..settings import Settings

# Speeds are in m/s and accelerations in m/s², at size 1.
_HARDEST_PUSH = 60.0  # of the legs, upwards
_HARDEST_CATCH = 90.0  # of legs that are folded as far as they go
_CATCHING_UP = 12.0  # per second: as _STIFFNESS, for a body that steep ground has overtaken
_FIRM, _LEAST_ROOM = 25.0, 0.02  # a fall that needs a firmer push is met at once; and metres
_STIFFNESS = 14.0  # per second: the speed at which a gap in height closes, for each metre of it
_RESPONSE = 0.035  # seconds in which the legs bring the body to that speed
_BRAKING = 0.6  # of gravity: the body nears its height no faster than this could stop it
_QUICKEST_BOB = (0.5, 1.0)  # a pose that rises or sinks faster is changing posture, not bobbing
_SPARE_LAUNCH = 0.15  # beyond the speed that a flight needs
_SHORTEST_PLAN = 2.5 * STEP  # a take-off that is nearer than this is aimed at its flight instead

_CENTRING, _SWAY_RESPONSE = (2.5, 8.0), 0.05  # as _STIFFNESS and _RESPONSE, along the ground
_SHORT_STANCE = (0.15, 0.3)  # seconds on the ground, for each of those
_GRIP = 8.8  # the most that the feet push along the ground, the root's own acceleration included
_SPARE_GRIP = 1.5  # what is left for centring, however hard the root accelerates
_QUICKEST_SWAY = 0.12
# Metres at size 1 from its place, beyond which the body is drawn back regardless: while it drifts
# away, and once it is on its way back.
_FURTHEST = (0.12, 0.2)


class Suspension:
    """Heights are in world space. The sway is from the root, in world axes."""

    def __init__(self, settings: Settings, centre: Vector, velocity: Vector, root: Vector) -> None:
        """`velocity` is the centre's own upwards, and along the ground it is from the root's."""
        self._gravity, self._size = settings.gravity, settings.size
        self.height, self.rise = centre.z, velocity.z
        self.sway, self._drift = flat(centre - root), flat(velocity)
        self._posed: Vector | None = None  # the pose's own centre in the last step
        self._posed_rate = Vector()
        self._least = -self._gravity  # acceleration upwards, in this step

    def carry(self, motion: Matrix, lift: float) -> None:
        turn = motion.to_quaternion()
        self.height += lift
        self.sway, self._drift = flat(turn @ self.sway), flat(turn @ self._drift)

    def follow(self, posed: Vector, root_push: Vector, grounded: float) -> None:
        """Begins a step, by swaying towards where the pose has its centre.

        The feet stay on the ground for `grounded` seconds, and no sway can be stopped after that.
        """
        size = self._size
        self._posed_rate = (posed - (self._posed or posed)) / STEP
        self._posed, gap, rate = posed, flat(posed) - self.sway, flat(self._posed_rate)
        if rate.length > _QUICKEST_SWAY * size:
            rate.length = _QUICKEST_SWAY * size
        push = (
            gap * lerp(*_CENTRING, progress(grounded, *_SHORT_STANCE)) + rate - self._drift
        ) / _SWAY_RESPONSE
        if gap.length < _FURTHEST[gap.dot(self._drift) >= 0.0] * size:
            along = root_push.dot(push.normalized())
            room = along * along + (_GRIP * size) ** 2 - root_push.length_squared
            most = max(math.sqrt(max(room, 0.0)) - along, _SPARE_GRIP * size) * (grounded > 0.0)
            push = at_most(push, most)
        self._drift += push * STEP
        self.sway += self._drift * STEP

    def keep_over(self, height: float, climb: float) -> None:
        """The legs fold no further than this height, which itself rises at `climb`."""
        climb += max(0.0, height - self.height) * _CATCHING_UP
        sinking, room = climb - self.rise, max(self.height - height, _LEAST_ROOM * self._size)
        needed = min(sinking * sinking / (2 * room), _HARDEST_CATCH * self._size)
        self._least = needed if sinking > 0.0 and needed > _FIRM * self._size else -self._gravity

    def stand(self, height: float, climb: float) -> None:
        """On legs that stay down. `climb` is how fast the ground rises under the body."""
        gap, bob = height - self.height, self._posed_rate.z
        follows = climb + bob * (1.0 - progress(abs(bob) / self._size, *_QUICKEST_BOB))
        gap -= follows * STEP
        closing = min(abs(gap) * _STIFFNESS, math.sqrt(2 * _BRAKING * self._gravity * abs(gap)))
        self._push((follows + math.copysign(closing, gap) - self.rise) / _RESPONSE)

    def spring(self, wait: float, take_off: float, seconds: float, landing: float) -> None:
        """On a leg that leaves the ground after `wait`, for a flight between two heights."""
        gravity, plan = self._gravity, max(wait, _SHORTEST_PLAN)
        launch, flown = (landing - take_off) / seconds + gravity * seconds / 2, plan - wait
        gap = take_off + (launch - gravity * flown / 2) * flown - self.height
        launch -= gravity * flown
        # The cubic that gets there with the least force, read at the middle of this step.
        first = 6 * gap / plan**2 - (4 * self.rise + 2 * launch) / plan
        last = -6 * gap / plan**2 + (2 * self.rise + 4 * launch) / plan
        # A body that is too low to get there lands low, and is not thrown.
        most = (launch + _SPARE_LAUNCH * self._size - self.rise) / STEP
        self._push(min(first + (last - first) * STEP / plan / 2, most))

    def fly(self) -> None:
        self._push(-self._gravity)

    def _push(self, acceleration: float) -> None:
        gain = max(min(acceleration, _HARDEST_PUSH * self._size), self._least) * STEP
        self.height += (self.rise + gain / 2) * STEP
        self.rise += gain
