"""Holds planted hands and feet on their spots, and hands each limb on to the clearance."""

import math
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from mathutils import Quaternion, Vector

from ..geometry import UP, ZERO, ease, flat, progress, yaw_rotation
from . import ik
from .clearance import Clearance
from .clip import SAME_TIME
from .humanoid import FEET, HANDS, LIMBS, Limb
from .limb_colliders import sole_points
from .pose import Figure

_FURTHEST_PULL = 0.08  # metres at size 1: how far the body follows an arm towards its hold
_EASY_BEND = math.radians(42.0)
_ROLL_SECONDS = 0.14  # the least in which a foot rolls from flat onto its toes
_CLOSING = 0.8  # of a pin's weight: from here on, the hand is at its hold
# A step to a spot: its longest time, its height in metres at size 1, and how steeply it comes down.
_STEP_SECONDS, _STEP_HEIGHT, _STEP_SLOPE = 0.3, 0.08, 0.35
_LIFTING = 1.5  # m/s at size 1


class Pin(NamedTuple):
    limb: Limb
    start: float  # seconds since the move began
    end: float
    point: Vector
    tilt: Quaternion  # from the surface that the clip was made on to the real one
    yaw: float | None = None  # if given, the hand or foot keeps this yaw while the body turns
    # From where the clip has the limb to the point, on arriving and on leaving.
    arrival: Vector = ZERO
    departure: Vector = ZERO
    bends: tuple[float, float] = (0.0, 0.0)  # of the knee or elbow, at those two times
    fade_in: float = 0.12
    fade_out: float = 0.18
    glide: bool = False  # fading draws the limb to the point, and does not shift the clip's path
    # Given, a foot glides in from wherever a stride has it, and comes down with this rotation.
    footfall: Quaternion | None = None
    rotation: Quaternion | None = None  # if given, the hand or foot has it, whatever the clip's
    is_underfoot: bool = False  # it is on ground that the foot has to stay off until then

    def holds(self, time: float) -> bool:
        return self.start - SAME_TIME <= time <= self.end + SAME_TIME

    def weight(self, time: float) -> float:
        if time < self.start:
            return ease(progress(time, max(0.0, self.start - self.fade_in), self.start))
        return 1.0 if time <= self.end else ease(progress(time, self.end + self.fade_out, self.end))

    def turned(self, body_yaw: float, played: Quaternion) -> Quaternion:
        """The rotation of the hand or foot, from the one that the clip gives it."""
        turn = self.tilt if self.yaw is None else self.tilt @ yaw_rotation(self.yaw - body_yaw)
        return self.rotation or turn @ played


def hold(limb: Limb, point: Vector) -> Pin:
    """A pin with no end."""
    return Pin(limb, 0.0, math.inf, point, Quaternion())


def _make_room(figure: Figure, foot: Limb, ankle: Vector) -> None:
    """A leg folds only so far, so a foothold that is too near pushes the body off."""
    leg, skeleton = figure.positions[foot.upper] - ankle, figure.skeleton
    if (crush := ik.shortest(skeleton, foot) - leg.length) > 0.0:
        figure.shift(leg.normalized() * min(crush, _FURTHEST_PULL * skeleton.size))


def _hang_on(figure: Figure, hand: Limb, wrist: Vector) -> None:
    """A blend can leave a hold just out of reach. The body then follows the arm."""
    skeleton, arm = figure.skeleton, wrist - figure.positions[hand.upper]
    if (shortfall := arm.length - skeleton.limb_length(hand)) > 0.0:
        figure.shift(arm.normalized() * min(shortfall, _FURTHEST_PULL * skeleton.size))


class LimbSolver:
    def __init__(self, clearance: Clearance, pins: Sequence[Pin]) -> None:
        self._clearance = clearance
        # Each limb's last hold, and how far that was from where the pose had the limb.
        self._left: dict[Limb, tuple[Pin, Vector]] = {}
        self.use(pins)

    def use(self, pins: Sequence[Pin]) -> None:
        self._pins = {name: [pin for pin in pins if pin.limb.name == name] for name in LIMBS}

    def solve(self, figure: Figure, time: float, yaw: float, planted: Container[str]) -> None:
        """`figure` is in the pins' frame, turned by `yaw`. Only the `planted` limbs never slip."""
        for hand, wrist in self.wrists(figure, time, yaw):
            _hang_on(figure, hand, wrist)
        # A bulky body passes so low over its feet that their push would flip from back to front.
        for foot in () if figure.skeleton.volumes.is_bulky else FEET:
            if foot.name in planted and (held := self._held(foot, time)):
                rotation = held.turned(yaw, figure.rotations[foot.end])
                _make_room(
                    figure, foot, held.point - rotation @ figure.skeleton.contact_offset(foot)
                )
        for limb in LIMBS.values():
            if self._pin(figure, limb, time, yaw):
                self._clearance.clear_held(figure, limb, limb.name not in planted)
            else:
                if limb.is_leg:
                    self._step_over(figure, limb, time)
                self._clearance.clear_free(figure, limb, *self._approach(limb, time))

    def _step_over(self, figure: Figure, foot: Limb, time: float) -> None:
        """A foot that still has a way to go to its spot is off the ground, and does not skate."""
        coming = (pin for pin in self._pins[foot.name] if 0.0 < pin.start - time < _STEP_SECONDS)
        if (pin := next((each for each in coming if each.is_underfoot), None)) is None:
            return
        size, normal = figure.skeleton.size, pin.tilt @ UP
        height = min((point - pin.point).dot(normal) for point in sole_points(figure, foot))
        away = flat(figure.contact_point(foot) - pin.point).length
        since = min(time, time - pin.start + _STEP_SECONDS)
        wanted = min(away * _STEP_SLOPE, _STEP_HEIGHT * size, since * _LIFTING * size)
        # One that is on its way up to a top has that edge to get round, which the clearance does.
        if (lift := (wanted - height) * progress(height, -_STEP_HEIGHT * size, 0.0)) > 0.0:
            ik.reach(figure, foot, figure.positions[foot.end] + normal * lift)

    def _held(self, limb: Limb, time: float) -> Pin | None:
        return next((pin for pin in self._pins[limb.name] if pin.holds(time)), None)

    def wrists(self, figure: Figure, time: float, yaw: float) -> Iterator[tuple[Limb, Vector]]:
        """Each hand that holds on, and where its wrist has to be."""
        for hand in HANDS:
            if held := self._held(hand, time):
                rotation = held.turned(yaw, figure.rotations[hand.end])
                yield hand, held.point - rotation @ figure.skeleton.contact_offset(hand)

    def _approach(self, limb: Limb, time: float) -> tuple[float, float]:
        """How far a free limb has arrived at its next pin, and how far a hand has closed on it."""
        arrived = closed = 0.0
        for pin in self._pins[limb.name]:
            if time < pin.start and (weight := pin.weight(time)):
                arrived = max(arrived, weight)
                if pin.glide and not limb.is_leg:
                    closed = max(closed, progress(weight, _CLOSING, 1.0))
        return arrived, closed

    def _pin(self, figure: Figure, limb: Limb, time: float, yaw: float) -> bool:
        pins, held = self._pins[limb.name], self._held(limb, time)
        near = [held] if held else [pin for pin in pins if pin.weight(time) > 0.0]
        if not near:
            return False
        point = played = figure.contact_point(limb)
        rotation = figure.rotations[limb.end]
        if held:
            self._left[limb] = held, held.point - played
        left, gap = self._left.get(limb, (None, ZERO))
        for pin in near:
            weight = pin.weight(time)
            # The pose may not be the one that the pin was fitted to, and the limb must not jump.
            if time < pin.start:
                shift = pin.arrival.lerp(pin.point - played, weight**4)
            else:
                shift = gap if pin is left else pin.departure
            glides = pin.glide or (pin.footfall and time < pin.start)
            point = point + (pin.point - played if glides else shift) * weight
            turned = pin.turned(yaw, rotation)
            if pin.footfall:
                turned = pin.footfall.slerp(
                    turned, progress(time, pin.start, max(pin.end, pin.start + _ROLL_SECONDS))
                )
            rotation = rotation.slerp(turned, weight)
        ik.turn_end(figure, limb, rotation)
        point = held.point if held else point
        if step := next((pin for pin in near if pin.footfall), None):
            ik.stand_on_ball(figure, limb, point, step.weight(time) ** 3)
            ik.level_toes(figure, limb, step.weight(time) ** 3)
        elif held and limb.is_leg and not figure.skeleton.volumes.is_bulky:  # big boots dig in
            ik.stand_on_ball(figure, limb, point, 1.0)
        offset = figure.rotations[limb.end] @ figure.skeleton.contact_offset(limb)
        # A limb that straightens to follow a spot that it is not on would snap back afterwards.
        bends = (min(p.bends[time > p.end], _EASY_BEND) * math.sqrt(p.weight(time)) for p in near)
        ik.reach(figure, limb, point - offset, 0.0 if held else max(bends))
        return held is not None
