"""Fits a pose made on flat ground, at a steady speed, to the real ground and the real motion."""

import math
from collections.abc import Callable, Sequence

from mathutils import Matrix, Quaternion, Vector

from ...animation.gait_change import Flight
from ...animation.humanoid import FEET, HEAD, HIPS, NECK
from ...animation.mass import centre_of_mass
from ...animation.pose import Figure, Pose
from ...geometry import (
    UP,
    ZERO,
    at_height,
    decay,
    flat,
    lerp,
    yaw_rotation,
)
from ..context import CharacterContext
from ..inputs import STEP
from ..state import State
from ..stride import is_standing, support_of
from .foot import Foot
from .suspension import Suspension
from .underfoot import Underfoot

# Lengths are for a character of size 1.
_HIPS_KEPT = decay(STEP, 0.25)  # of a gap, after a step
_LEAN_KEPT = decay(STEP, 0.4)
_LEAN_SHARE = 0.22  # of the angle at which the acceleration would balance gravity
_HARDEST_FELT = 25.0  # m/s²: the trunk cannot answer a harder change of speed any sooner
_LEAN_BACK = 0.75  # of that, when braking
_DEEPEST_LEAN = math.radians(15.0)
_FEET_OUT = 0.4  # of the way to where that lean would put the feet
_HEAD_LEVELLING = 0.35  # of the lean, taken back by the neck and again by the head
_WALKER_LOOKS = 0.25  # seconds ahead, for the slope of the ground
_SLOPE_GIVE = 0.4  # of the ground's rise during a stance: a runner keeps that much lower
_CAUGHT = 0.07  # a body that has sunk this far under its landing is on its legs, whatever the gait
_DEEPEST_SQUAT = 0.68  # the hips' height, in leg lengths, at which the legs stop any fall
_HELD_LEGS = 0.85  # of a shift of the hips, that the centre of mass makes while the feet stay
_FAR_OFF = 0.004  # that share is only an estimate, so after such a shift a second is needed
_UNSEEN = 1e-3  # metres, m/s or radians: too little to be worth posing


class Footwork:
    """Lasts for one stay on the ground. Poses and figures are in character space."""

    def __init__(self, context: CharacterContext, state: State) -> None:
        self._context, self._size = context, context.settings.size
        self._skeleton = context.character.skeleton
        self._dip = self._climb = 0.0
        self._turn = self._back = Quaternion()  # from character space to the world, and back
        self._last = state
        self._push = self._acceleration = ZERO  # of the root: in this step, and smoothed
        self._feet = [Foot(limb, self._skeleton, "land" in state.events) for limb in FEET]
        self._feet_out = ZERO  # from their place in the pose, against the lean
        self._suspension: Suspension | None = None
        self._counterweight = ZERO  # the hips' shift that made up for the legs, in the last step

    @property
    def is_striding(self) -> bool:
        return self._suspension is not None

    def adapt(self, pose: Pose, state: State, planted: Pose | None = None) -> Figure:
        """For a motion that moves its own centre of mass.

        With `planted`, the feet go where that pose has them and not where a blend does.
        """
        self._suspension = None
        figure = self._begin(pose, state)
        source = Figure(self._skeleton, planted) if planted else figure
        bearing = (True, True) if planted else support_of(self._context, state).planted
        self._place_feet(source, ZERO, state, bearing, self._underfoot(state))
        self._dip = lerp(min(0.0, *(foot.lift for foot in self._feet)), self._dip, _HIPS_KEPT)
        figure.shift(UP * self._dip)
        for foot in self._feet:
            foot.reach(figure)
        self._last = state
        return figure

    def stride(
        self, pose: Pose, state: State, shown: Callable[[], tuple[Vector, Vector] | None]
    ) -> Figure:
        """For a gait, whose centre of mass rides on the legs.

        `shown` gives the place and the velocity that it had in the last step, in world space.
        """
        figure, ground = self._begin(pose, state), self._underfoot(state)
        planted, flight = support_of(self._context, state)
        posed = centre_of_mass(figure)
        body = self._suspension = self._suspension or self._taken_over(posed, state, shown())
        body.follow(
            self._turn @ posed,
            self._push,
            (flight.wait + STEP if flight else math.inf) if any(planted) else 0.0,
        )
        sway = self._back @ body.sway
        self._place_feet(figure, sway - flat(posed) + self._feet_out, state, planted, ground)
        folded = max(0.0, figure.positions[HIPS].z - self._skeleton.leg_length * _DEEPEST_SQUAT)
        body.keep_over(
            state.position.z + posed.z - max(folded, _CAUGHT * self._size), state.stride.climb
        )
        if flight is None:
            self._walk(body, posed, state, ground)
        else:
            self._run(body, flight, state, ground)

        centre = at_height(sway, body.height - state.position.z)
        shift = centre - posed + self._counterweight
        for foot in self._feet:
            foot.keep_in_reach(figure, shift)
        figure.shift(shift)
        for foot in self._feet:
            foot.reach(figure)
        # Legs have mass, so where IK moves them, the hips move a little the other way.
        if self._balanced(figure, centre) > _FAR_OFF * self._size:
            self._balanced(figure, centre)
        self._last = state
        return figure

    def _balanced(self, figure: Figure, centre: Vector) -> float:
        """Brings the centre of mass nearly to its place, and gives how far off it was."""
        miss = centre - centre_of_mass(figure)
        self._counterweight = self._counterweight + miss / _HELD_LEGS
        if miss.length > _UNSEEN * self._size:
            figure.shift(miss / _HELD_LEGS)
            for foot in self._feet:
                foot.reach(figure)
        else:
            figure.shift(miss)
        return miss.length

    def carry(self, motion: Matrix) -> None:
        """The ground has moved, and the feet go with it."""
        position = motion @ self._last.position
        if self._suspension:
            self._suspension.carry(motion, position.z - self._last.position.z)
        self._last = self._last._replace(position=position)
        for foot in self._feet:
            foot.lock.carry(motion)

    def _begin(self, pose: Pose, state: State) -> Figure:
        self._turn = yaw_rotation(state.yaw)
        self._back = self._turn.conjugated()
        self._push = flat(state.velocity - self._last.velocity) / STEP
        felt = min(1.0, _HARDEST_FELT * self._size / (self._push.length or 1.0))
        self._acceleration = (self._push * felt).lerp(self._acceleration, _LEAN_KEPT)
        return Figure(self._skeleton, self._leaning(pose))

    def _underfoot(self, state: State) -> Underfoot:
        return Underfoot(self._context, state, state.position.z - self._last.position.z)

    def _taken_over(
        self, posed: Vector, state: State, shown: tuple[Vector, Vector] | None
    ) -> Suspension:
        travel = flat(state.velocity)
        root = state.position - travel * STEP
        centre, velocity = shown or (root + self._turn @ posed, travel)
        return Suspension(self._context.settings, centre, velocity - travel, root)

    def _walk(self, body: Suspension, posed: Vector, state: State, ground: Underfoot) -> None:
        """The body keeps to the lower foot's ground, so that both legs reach."""
        travel, climb = ground.velocity * _WALKER_LOOKS, 0.0
        if travel.length > _UNSEEN:
            climb = ground.height_ahead(travel) / _WALKER_LOOKS
        self._climb = lerp(climb, self._climb, _HIPS_KEPT)
        lowest = min(self._feet[0].lift, self._feet[1].lift, max(0.0, climb * _WALKER_LOOKS))
        # The ground rises ahead before the foot behind has left its own.
        waits = any(
            foot.lock.is_locked and foot.lift < -_CAUGHT * self._size for foot in self._feet
        )
        body.stand(
            state.position.z + lowest + posed.z, min(0.0, self._climb) if waits else self._climb
        )

    def _run(self, body: Suspension, flight: Flight, state: State, ground: Underfoot) -> None:
        """Each step throws the body at the next foothold."""
        root, wait = state.position.z, flight.wait + STEP  # from the last step, where the body is
        is_short = self._feet[0].is_short or self._feet[1].is_short
        if flight.wait < -STEP / 2 or (is_short and self._climb < -_UNSEEN):
            landing = root + min(foot.lift for foot in self._feet) + flight.landing
            if body.height + body.rise * STEP > landing - _CAUGHT * self._size - abs(self._climb):
                body.fly()
            else:
                body.stand(landing - abs(self._climb), 0.0)
            return
        travel = ground.velocity
        foothold = travel * (wait + flight.seconds) + travel.normalized() * flight.reach
        here = min(self._feet, key=lambda foot: (not foot.lock.is_locked, foot.clearance)).lift
        there = ground.height_ahead(foothold)
        self._climb = give = (there - here) * flight.stance / (flight.stance + flight.seconds)
        # The body follows the slope, and low enough for a leg to reach at its downhill end.
        low = root - abs(give) * _SLOPE_GIVE
        take_off, landing = here + flight.take_off + give / 2, there + flight.landing - give / 2
        body.spring(wait, low + take_off, flight.seconds, low + landing)

    def _place_feet(
        self, source: Figure, sway: Vector, state: State, planted: Sequence[bool], ground: Underfoot
    ) -> None:
        locks = [foot.lock for foot in self._feet]
        # After a stop or a turn, they step into place one at a time.
        if is_standing(self._context, state.stride) and all(lock.is_locked for lock in locks):
            worst = max(locks, key=lambda lock: lock.unrest)
            if worst.unrest > 1.0:
                worst.begin_step()
        for foot, bears_weight in zip(self._feet, planted, strict=True):
            foot.place(source, sway, bears_weight, ground)

    def _leaning(self, pose: Pose) -> Pose:
        """Into a turn or a start, and back from a stop. The head stays level."""
        push = self._back @ self._acceleration / self._context.settings.gravity
        push.y = max(push.y, push.y * _LEAN_BACK)
        angle = min(math.atan(push.length) * _LEAN_SHARE, _DEEPEST_LEAN)
        if angle < _UNSEEN:
            self._feet_out = ZERO
            return pose
        axis, rotations = UP.cross(push), list(pose.rotations)
        pelvis = rotations[HIPS] = Quaternion(axis, angle) @ pose.rotations[HIPS]
        self._feet_out = push.normalized() * (-angle * _FEET_OUT * self._skeleton.leg_length)
        legs = pelvis.conjugated() @ pose.rotations[HIPS]
        for foot in FEET:
            rotations[foot.upper] = legs @ rotations[foot.upper]
        for joint in (NECK, HEAD):
            rotations[joint] = Quaternion(axis, -angle * _HEAD_LEVELLING) @ rotations[joint]
        return pose._replace(rotations=tuple(rotations))
